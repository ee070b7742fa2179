// Package rigid moves rigid bodies that are held by contacts and joints.
//
// A [World] is a whole physics engine's step: it owns the objects, finds their contacts, solves them, and lets what is
// at rest sleep.
//
// A [Solver] is for a caller that finds the contacts itself and owns all the state. It leaves each constraint's impulse
// in the constraint. Hand that back in the next step, and the solver starts from it: tall stacks need this warm start.
//
// # Conventions
//
// Everything is in world coordinates, except a body's inertia and a joint's anchors and frames. The origin of a [Body] is
// its centre of mass, and its axes are its principal axes; an [Object] has those of its shape. Any consistent units work;
// the default options suit metres and seconds.
//
// # Limits
//
// A step is a few sub-steps. A chain of joints is solved exactly. So are up to 1,024 connected joints that branch, with up
// to eight loops, in a [World] or if a body has more than eight of them. Other joints are solved by iteration, and stretch.
// So are contacts: a heavy body sinks a little into a light one, and springs back if it lands on it. There is no gyroscopic
// torque.
//
// The backends visit the constraints in different orders, so they agree only as far as they have converged.
package rigid
