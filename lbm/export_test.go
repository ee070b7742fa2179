package lbm

// UseMasks makes a new simulation on the CPU bounce by masks, whatever its grid and instruction set.
func (s *Simulation[T]) UseMasks() {
	s.cpu.starts, s.cpu.masks = nil, kernelMasks(s.grid, s.geometry.links())
}
