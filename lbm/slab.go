package lbm

// A slab places a simulation's grid in the whole one, of which a rank holds some planes of z. The grid then has a ghost
// plane at each end. Those cells have their true kinds, but are the neighbouring ranks' to update.
type slab struct {
	ghosts     int // at each end: 1, or 0 if the grid is whole
	firstPlane int // the z of the first own plane, in the whole grid
	allPlanes  int // of the whole grid
}

// owns reports whether a plane of the grid is no ghost.
func (g *geometry[T]) owns(z int) bool { return g.ghosts <= z && z < g.grid[2]-g.ghosts }

func (g *geometry[T]) ownsCell(cell int) bool {
	return g.firstOwnCell() <= cell && cell < len(g.kinds)-g.firstOwnCell()
}

func (g *geometry[T]) ownPlanes() int  { return g.grid[2] - 2*g.ghosts }
func (g *geometry[T]) planeCells() int { return g.grid[0] * g.grid[1] }

func (g *geometry[T]) ownRows() (first, end int) {
	return g.ghosts * g.grid[1], g.rows() - g.ghosts*g.grid[1]
}

func (g *geometry[T]) firstOwnCell() int { return g.ghosts * g.planeCells() }
func (g *geometry[T]) ownCells() int     { return g.ownPlanes() * g.planeCells() }
func (g *geometry[T]) ownKinds() []Cell  { return g.kinds[g.firstOwnCell():][:g.ownCells()] }

// planeKinds returns the kinds of one plane's cells.
func (g *geometry[T]) planeKinds(z int) []Cell { return g.kinds[z*g.planeCells():][:g.planeCells()] }

// global returns a position in the whole grid, which is what the user's functions and messages have. Its z may lie up
// to a whole grid's length outside the slab.
func (s slab) global(at [3]int) [3]int {
	z := int64(at[2]) + int64(s.firstPlane-s.ghosts) + 2*int64(s.allPlanes)
	at[2] = int(z % int64(s.allPlanes))
	return at
}
