package machine

import (
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

func TestAvailable(t *testing.T) {
	all := Available()
	if all[0] != Portable || all[len(all)-1] != Best() {
		t.Errorf("Available() = %v with Best() = %v", all, Best())
	}
	if !assembly && len(all) != 1 {
		t.Errorf("a purego build offers %v", all)
	}
	if Has(NEON) != (assembly && runtime.GOARCH == "arm64") || Has(AVX512) && !Has(AVX2) || Has(NEON+1) {
		t.Errorf("%s offers %v", runtime.GOARCH, all)
	}
	if Name() == "" {
		t.Error("the processor has no name")
	}
}

func TestParseISA(t *testing.T) {
	for i, name := range []string{"portable", "avx2", "avx512", "neon"} {
		if got, ok := ParseISA(name); !ok || got != ISA(i) || got.String() != name {
			t.Errorf("ParseISA(%q) = %v, %v", name, got, ok)
		}
	}
	if got, _ := ParseISA(" AVX-512\n"); got != AVX512 {
		t.Errorf("AVX-512 parses as %v", got)
	}
	if _, ok := ParseISA("sse2"); ok {
		t.Error("sse2 parses")
	}
}

func TestCaches(t *testing.T) {
	if c := Caches(); !slices.IsSorted([]int{16, c.Line, c.L1, c.L2, c.L3}) {
		t.Errorf("Caches() = %+v", c)
	}
	for given, want := range map[CacheSizes]CacheSizes{
		{}:                          {32 << 10, 512 << 10, 4 << 20, 64},
		{-1, -1, -1, 0}:             {32 << 10, 512 << 10, 4 << 20, 64},
		{64 << 10, 4 << 20, 0, 128}: {64 << 10, 4 << 20, 4 << 20, 128},
	} {
		if got := given.withDefaults(); got != want {
			t.Errorf("%+v becomes %+v, want %+v", given, got, want)
		}
	}
}

func TestReadSysfs(t *testing.T) {
	dir := fstest.MapFS{}
	for index, fields := range map[string][3]string{
		"index0/": {"1", "Data", "64K"},
		"index1/": {"1", "Instruction", "128K"},
		"index2/": {"2", "Unified", "1024K"},
		"index3/": {"3", "Unified", "32M"},
	} {
		for i, name := range []string{"level", "type", "size"} {
			dir[index+name] = &fstest.MapFile{Data: []byte(fields[i] + "\n")}
		}
		dir[index+"coherency_line_size"] = &fstest.MapFile{Data: []byte("64\n")}
	}
	if got, want := readSysfs(dir), (CacheSizes{64 << 10, 1 << 20, 32 << 20, 64}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := readSysfs(fstest.MapFS{}); got != (CacheSizes{}) {
		t.Errorf("an empty folder gives %+v", got)
	}
}

func TestClockTicksFinely(t *testing.T) {
	least := time.Hour
	for range 100 {
		start := Now()
		var tick time.Duration
		for tick == 0 {
			tick = Since(start)
		}
		least = min(least, tick)
	}
	if least < 0 || least > 20*time.Microsecond {
		t.Errorf("the clock's least step is %v", least)
	}
}
