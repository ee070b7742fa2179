// Package lbm simulates fluid flow by the lattice Boltzmann method, on the D3Q19 lattice.
//
// Describe the grid and its boundaries in a [Config], make a [Simulation] with [New], advance it with
// [Simulation.Run], and read its density and velocity or write them for ParaView. For a wind tunnel, place a shape
// with [ReadSTL] and [Voxelize], and measure it with [Simulation.StartAveraging] and [Simulation.MeanForce].
// [NewDistributed] divides a grid among many machines.
//
// # Units and layout
//
// Everything is in lattice units: a cell is 1 wide, a step lasts 1, and fluid at rest has density 1. The
// pressure is a third of the density, and the kinematic viscosity is (Tau - ½)/3. [NewUnits] finds them for
// a physical flow. Speeds must stay under [MaxSpeed]; the error grows with their square, and is about 1% at 0.06.
//
// The cell at (x, y, z) is element x + NX·(y + NY·z) of a field, as [Config.Index] gives it. A velocity field
// has three values for each cell. For a 2-D flow make any axis one cell long. Speed is best when x is a long one.
//
// # Boundaries
//
// The grid is periodic along every axis until cells that hold no fluid close it. A boundary lies half-way
// between such a cell and its fluid neighbour, so a channel of n fluid cells is n wide. Walls and inlets bounce
// populations back, and add the momentum of their velocity at density 1 (Ladd, 1994). An outlet sends in the
// equilibrium of density 1 and of the velocity beside it. It disturbs a sheared flow over the last few cells,
// so keep it well downstream of what you measure. It also reflects sound, unless Config.OutletLayer absorbs that.
//
// A flat [Slip] wall is a mirror, and so also a plane of symmetry; its outer corners bounce populations back.
// Config.WallDistance moves the surface of solids from half-way to its true place, which keeps mass only approximately.
// It stays half-way across a gap of one cell, and along the diagonal links that touch a Slip wall.
//
// # Cost and accuracy
//
// A cell takes 77 bytes in float32, 153 in float64 and 39 with HalfStorage, and 4 more on a device. The naive backend
// takes twice as much, and saves nothing by HalfStorage. The CPU adds a population and 2 bytes for each of a fluid cell's
// neighbours that holds no fluid. A fluid cell beside an inlet, an outlet or a moving wall takes a cell's worth of T again.
// A grid has at most 2³¹-1 cells, and on an OpenCL device its populations must fit in one buffer.
//
// On the CPU, a large grid is fastest in calls of Run that take 24 steps or more.
//
// Backends agree to rounding. On one backend and instruction set, results have the same bits for any number of
// workers, for any division of the steps among calls of Run, and across a checkpoint.
package lbm
