package regalloc

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var programs = flag.Int("programs", 1000, "the number of random programs")

// machineWith returns a machine with n registers of each class, which have odd numbers.
func machineWith(n int, maySpill bool) Machine {
	m := Machine{MaySpill: maySpill, Slot: func(slot int) string { return fmt.Sprint("slot", slot) }}
	for class := range m.Registers {
		for r := range n {
			m.Registers[class] = append(m.Registers[class], 2*r+1)
		}
	}
	m.Move = func(c Class, dst, src int) string {
		return fmt.Sprintf("move 0 r:%s%d w:%[1]s%[3]d", prefixes[c], src, dst)
	}
	m.Spill = func(c Class, slot, src int) string {
		return fmt.Sprintf("move 0 r:%s%d w:slot%d", prefixes[c], src, slot)
	}
	m.Fill = func(c Class, dst, slot int) string {
		return fmt.Sprintf("move 0 r:slot%d w:%s%d", slot, prefixes[c], dst)
	}
	return m
}

var placePattern = regexp.MustCompile(`[:@]([ivk]|slot)(-?\d+)`)

// checkPlaces checks that lines use only the machine's registers and the declared slots.
func checkPlaces(lines []string, m Machine, slots int) error {
	if slots > 0 && !m.MaySpill {
		return fmt.Errorf("it spills")
	}
	for _, match := range placePattern.FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		n, _ := strconv.Atoi(match[2])
		class := slices.Index(prefixes[:], match[1])
		if class < 0 && n >= slots || class >= 0 && !slices.Contains(m.Registers[class], n) {
			return fmt.Errorf("there is no %s%d", match[1], n)
		}
	}
	return nil
}

// A program prints the same before and after allocation. With spills, allocation succeeds as long as the
// operands of one instruction fit in the registers.
func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	seeds := []uint64{6113} // it needs more than one register kept from the pinned values
	for seed := range uint64(*programs) {
		seeds = append(seeds, seed)
	}
	var spilled, refused int
	for _, seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		m := machineWith(maxSpare+random.IntN(5), random.IntN(4) > 0)
		code, before := randomProgram(random)
		want, err := interpret(before)
		if err != nil {
			t.Fatalf("seed %d: the program itself is wrong: %v", seed, err)
		}

		after, slots, err := Allocate(code, m)
		if err != nil && !m.MaySpill && strings.Contains(err.Error(), "needs more than") {
			refused++
			continue
		}
		var got []uint64
		if err == nil {
			err = checkPlaces(after, m, slots)
		}
		if err == nil {
			got, err = interpret(after)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %d registers, %d lines: error %v, or the output differs\nbefore:\n%s\nafter:\n%s",
				seed, len(m.Registers[Vector]), len(before), err, strings.Join(before, "\n"), strings.Join(after, "\n"))
		}
		spilled += min(slots, 1)
	}
	if spilled < *programs/10 || refused == 0 {
		t.Errorf("%d programs spilled and %d were refused, which leaves too much untested", spilled, refused)
	}
}
