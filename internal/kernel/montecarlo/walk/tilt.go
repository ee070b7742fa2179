package walk

// Importance sampling adds a shift to each normal number of a path. The shift of step j, counted from 0, is
// ShiftFirst + j·ShiftSlope while j is below ShiftTurn and the path's TiltExtreme is below ShiftLevel, and ShiftLater
// from there on.
const (
	ShiftFirst = iota
	ShiftSlope
	ShiftTurn
	ShiftLevel
	ShiftLater
	ShiftFields
)

// MaxShifts is the most fixed shifts in a mixture.
const MaxShifts = 4

// The rows of a tilt's state. The first ShiftFields rows hold each path's own shift.
const (
	TiltDensities = ShiftFields               // for each fixed shift, the logarithm of its density over the plain one
	TiltX         = TiltDensities + MaxShifts // the logarithm of the stock's price over its expectation
	TiltExtreme   = TiltX + 1                 // the greatest TiltDirection·(x + TiltCarry·steps) so far
	TiltSumExp    = TiltExtreme + 1           // the sum of eˣ over the steps
	TiltRows      = TiltSumExp + 1
)

// The indices of a tilt's parameters.
const (
	TiltStep       = iota // the number of the first step
	TiltMirror            // 1, or -1 for the mirrored path
	TiltDiffusion         // the standard deviation of x in one step
	TiltCarry             // the growth of the logarithm of the stock's expectation in one step
	TiltDirection         // 1 if the shifts' levels lie above the spot, and -1 if below
	TiltShifts            // the fixed shifts, ShiftFields numbers each
	TiltParameters = TiltShifts + MaxShifts*ShiftFields
)
