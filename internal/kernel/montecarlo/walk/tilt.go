package walk

// Importance sampling adds a shift to each normal number of a path. The shift of step j, counted from 0, is
// ShiftFirst + j·ShiftSlope while j is below ShiftTurn, and ShiftLater from there on.
const (
	ShiftFirst = iota
	ShiftSlope
	ShiftTurn
	ShiftLater
	ShiftFields
)

// MaxShifts is the most fixed shifts in a mixture.
const MaxShifts = 4

// The rows of a tilt's state. The first ShiftFields rows hold each path's own shift.
const (
	TiltDots   = ShiftFields          // for each fixed shift, its dot product with the shifted normal numbers
	TiltX      = TiltDots + MaxShifts // the logarithm of the stock's price over its expectation
	TiltSumExp = TiltX + 1            // the sum of eˣ over the steps
	TiltRows   = TiltSumExp + 1
)

// The indices of a tilt's parameters.
const (
	TiltStep       = iota // the number of the first step
	TiltMirror            // 1, or -1 for the mirrored path
	TiltDiffusion         // the standard deviation of x in one step
	TiltShifts            // the fixed shifts, ShiftFields numbers each
	TiltParameters = TiltShifts + MaxShifts*ShiftFields
)
