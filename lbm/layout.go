package lbm

// The CPU and OpenCL backends keep one lattice, as an array for each direction, and update it in place by the
// AA pattern (Bailey and others, 2009). In every step a cell reads nineteen slots that no other cell touches,
// and writes into each the population that leaves the way the old one came:
//
//	even steps   population i is in array i, at the cell itself
//	odd steps    population i is in the opposite array, at the neighbour that sent it
//
// So the two cells of a link swap slots at every step. Beside a boundary, a cell must instead get back what it wrote
// one step before: half-way bounce-back. On a device it reads that slot again, which the cell without fluid has left
// alone. The CPU would stall on each such cache line, so it keeps those populations in a list, unless they are so
// many that masked loads and stores are faster (masked_cpu.go).

// arrayStride returns the distance between the arrays of two directions. The extra 64 elements keep the nineteen
// arrays from conflicting in the same cache sets, and keep every array aligned.
func arrayStride(cells int) int { return (cells+1023)&^1023 + 64 }
