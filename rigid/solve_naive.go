package rigid

import (
	"github.com/throughput/throughput/internal/dev"
	"github.com/throughput/throughput/internal/kernel/rigid/impulse"
)

func (w *world) stepNaive(call *dev.Call) {
	resize(call, &w.frames, len(w.bodies))
	resize(call, &w.motions, len(w.bodies))
	resize(call, &w.constraints, len(w.contacts)+len(w.joints))
	if !w.check(call) {
		return
	}
	frames, motions, all := w.frames, w.motions, w.constraints
	contacts, joints := all[:len(w.contacts)], all[len(w.contacts):]

	for i := range w.bodies {
		w.bodies[i].begin(&frames[i], &motions[i], w.rules.Fall)
	}
	for i := range contacts {
		c, k := &contacts[i], (*impulse.Contact)(&w.contacts[i])
		c.A, c.B = k.A, k.B
		c.SetContact(k, &frames[k.A], &frames[k.B], &w.rules)
	}
	for i := range joints {
		c, j := &joints[i], &w.joints[i]
		c.A, c.B = j.A, j.B
		j.prepare(c, w.bodies, frames, &w.rules)
	}

	for i := range all {
		all[i].Warm(&motions[all[i].A], &motions[all[i].B])
	}
	for range w.options.forward() {
		for i := range all {
			all[i].Relax(&motions[all[i].A], &motions[all[i].B])
		}
	}
	for range w.options.Iterations - w.options.forward() {
		for i := len(all) - 1; i >= 0; i-- {
			all[i].Relax(&motions[all[i].A], &motions[all[i].B])
		}
	}

	for i := range contacts {
		w.contacts[i].Impulse = contacts[i].Total()
	}
	for i := range joints {
		w.joints[i].Impulse = joints[i].Total()
	}
	for i := range w.bodies {
		w.bodies[i].end(&frames[i], &motions[i], w.travel)
	}
}
