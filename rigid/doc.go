// Package rigid moves rigid bodies that are held by contacts and joints. It is the solver of a physics engine: the
// caller finds the contacts, with package collide or otherwise, and owns all the state.
//
// Each [Solver.Step] is a few sub-steps, which add gravity, find impulses that satisfy the constraints, and move the
// bodies. It leaves each constraint's impulse in the constraint. Hand that back in the next step, and the solver starts
// from it: tall stacks need this warm start.
//
// # Conventions
//
// Everything is in world coordinates, except a body's inertia and a joint's anchors. A body's origin is its centre of
// mass, and its axes are its principal axes. Any consistent units work; the default options suit metres and seconds.
//
// # Limits
//
// A chain of joints is solved exactly. Contacts are solved by iteration, so a heavy body sinks a little into a light
// one, and less with more iterations. There is no gyroscopic torque.
//
// The backends visit the constraints in different orders, so they agree only as far as they have converged.
package rigid
