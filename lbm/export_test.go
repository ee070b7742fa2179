package lbm

// UseMasks makes a new simulation on the CPU bounce by masks, whatever its grid and instruction set.
func (s *Simulation[T]) UseMasks() {
	s.cpu.starts, s.cpu.masks = nil, kernelMasks(s.grid, s.linkMasks())
}

// UseTiles makes a simulation on the CPU take its next steps in one burst, with the given tiling.
func (s *Simulation[T]) UseTiles(tiles, depth int) {
	s.cpu.forced, s.burst = tiling{tiles: tiles, depth: depth}, maxBurst
}

// Tiling returns the tiles and the depth of a long burst, or zeros for single steps.
func (s *Simulation[T]) Tiling(workers int) (tiles, depth int) {
	if t, ok := s.chooseTiling(workers, blockedBurst); ok {
		return t.tiles, t.depth
	}
	return 0, 0
}

// Slab returns this rank's simulation, for the methods above.
func (d *Distributed[T]) Slab() *Simulation[T] { return d.sim }
