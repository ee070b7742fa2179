package vec

import "testing"

// StreamAlways makes every output bypass the cache, until the test ends.
func StreamAlways(t *testing.T) {
	usual := streamingBytes
	streamingBytes = func() int { return 0 }
	t.Cleanup(func() { streamingBytes = usual })
}
