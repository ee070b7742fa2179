package mpi

import "slices"

// A rank's two neighbours, in a ring that joins the last rank to the first.
const (
	Previous = iota
	Next
)

// A Ring exchanges messages of one size with both neighbours, again and again, while its rank does other work.
// A world has one exchange in flight at a time.
type Ring struct {
	Out, In []byte // each holds the previous rank's message, and then the next one's

	world *World
}

// NewRing returns a ring of at least two ranks, for messages of at least one byte.
func (w *World) NewRing(size int) *Ring {
	r := &Ring{w.transport.Alloc(2 * size), w.transport.Alloc(2 * size), w}
	clear(r.Out)
	return r
}

// Message returns one neighbour's half of Out or In.
func Message(both []byte, side int) []byte { return both[side*len(both)/2:][:len(both)/2] }

// Ranks returns the length of the ring.
func (r *Ring) Ranks() int { return r.world.size }

// Start begins an exchange.
func (r *Ring) Start() {
	w := r.world
	ranks := [2]int{Previous: (w.rank + w.size - 1) % w.size, Next: (w.rank + 1) % w.size}
	tags := [2]int{Previous: tagToPrevious, Next: tagToNext}
	for side, rank := range ranks {
		for piece := range slices.Chunk(Message(r.In, side), maxTransfer) {
			w.transport.Receive(piece, rank, tags[1-side])
		}
		for piece := range slices.Chunk(Message(r.Out, side), maxTransfer) {
			w.transport.Send(piece, rank, tags[side])
		}
	}
}

// Poll advances the exchange. It costs almost nothing once that is done.
func (r *Ring) Poll() { r.world.transport.Poll() }

// Wait returns when the exchange is done.
func (r *Ring) Wait() { r.world.transport.Wait() }

// Close frees the messages.
func (r *Ring) Close() {
	if r.world.open {
		r.world.transport.Free(r.Out)
		r.world.transport.Free(r.In)
	}
	*r = Ring{}
}
