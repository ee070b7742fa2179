package simd

import (
	"bytes"
	"cmp"
	"testing"
)

func TestOnlyRepeatingConstantsAreBroadcast(t *testing.T) {
	p := pool{offsets: map[string]int{}}
	p.add(bytes.Repeat([]byte("abcd"), 16), 64)
	p.add(bytes.Repeat([]byte("abcdefgh"), 8), 64)
	p.add(bytes.Repeat([]byte("abcdefghijklmnop"), 4), 64)
	for line, want := range map[string]string{
		"VMULPS constants<>+0(SB), Z1, Z2":         "VMULPS.BCST constants<>+0(SB), Z1, Z2",
		"VPCMPQ $0x01, constants<>+64(SB), Z1, K1": "VPCMPQ.BCST $0x01, constants<>+64(SB), Z1, K1",
		"VANDPS constants<>+64(SB), Z1, Z2":        "VANDPD.BCST constants<>+64(SB), Z1, Z2",
		"VMOVUPS constants<>+64(SB), Z31":          "VBROADCASTSD constants<>+64(SB), Z31",
		"VMOVUPS constants<>+0(SB), Y1":            "",
		"VMOVUPS constants<>+128(SB), Z1":          "",
		"VPADDD constants<>+64(SB), Z1, Z2":        "",
		"VANDPS constants<>+64(SB), Z1, K1, Z2":    "",
		"VPADDW constants<>+0(SB), Z1, Z2":         "",
	} {
		if got := p.broadcast(line); got != cmp.Or(want, line) {
			t.Errorf("%s became %s", line, got)
		}
	}
}
