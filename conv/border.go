package conv

import "strconv"

// A Border says what lies beyond an image's edges. Each pattern repeats as far as a filter reaches.
type Border int

// The borders, as they continue the row abc, with OpenCV's names.
const (
	Mirror  Border = iota // cb|abc|ba, BORDER_REFLECT_101
	Reflect               // ba|abc|cb, BORDER_REFLECT
	Clamp                 // aa|abc|cc, BORDER_REPLICATE
	Wrap                  // bc|abc|ab, BORDER_WRAP
	Zero                  // 00|abc|00, BORDER_CONSTANT
)

// String returns the name of the constant.
func (b Border) String() string {
	if b < Mirror || b > Zero {
		return "Border(" + strconv.Itoa(int(b)) + ")"
	}
	return [...]string{"Mirror", "Reflect", "Clamp", "Wrap", "Zero"}[b]
}

// locate returns which of n pixels appears at position i, or -1 for a zero.
func (b Border) locate(i, n int) int {
	if uint(i) < uint(n) {
		return i
	}
	return b.beyond(i, n)
}

func (b Border) beyond(i, n int) int {
	switch b {
	case Zero:
		return -1
	case Clamp:
		return min(max(i, 0), n-1)
	case Wrap:
		if i %= n; i < 0 {
			i += n
		}
		return i
	}
	// Both reflections alternate forward and backward runs. Mirror's runs share their end pixels.
	shared := 0
	if b == Mirror && n > 1 {
		shared = 1
	}
	if i < 0 {
		i = shared - 1 - i
	}
	run := n - shared
	if i-run >= run { // a division is slow, and seldom needed
		i %= 2 * run
	}
	if i >= run {
		return n - 1 - (i - run)
	}
	return i
}
