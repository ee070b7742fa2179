package gpu

import (
	"testing"
	"time"
)

func TestWhenContextsAreTried(t *testing.T) {
	const ms, us = time.Millisecond, time.Microsecond
	for _, c := range []struct {
		device string
		timings
		want bool
	}{
		{"an Adreno 330, whose queues take turns", timings{serial: 65 * ms, queues: 64 * ms, slowest: 29 * ms}, true},
		{"a card that overlaps", timings{serial: 1900 * us, queues: 800 * us, slowest: 640 * us}, false},
		{"a stage that dwarfs its transfers", timings{serial: 100 * ms, queues: 100 * ms, slowest: 95 * ms}, false},
		{"tiny frames", timings{serial: 60 * us, queues: 70 * us, slowest: 25 * us}, false},
	} {
		if got := c.contextsMayHelp(); got != c.want {
			t.Errorf("%s: got %v", c.device, got)
		}
	}
}
