package regalloc

import (
	"fmt"
	"strconv"
	"strings"
)

// The tests have an instruction set of their own. A line is an operation, a number and operands such as r:v3, which
// reads register 3 of class v. The letters w and m write and modify. A place is a register, a stack slot, const7,
// or mem@i2, the memory that register i2 points at. Reading a register or slot that was never set is an error.

const memoryWords = 4 // so few that loads and stores often meet

// mix is a hash, after which any wrong input shows.
func mix(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

type interpreter struct {
	places map[string]uint64
	flag   bool
	output []uint64
	err    error
}

func (p *interpreter) resolve(place string) string {
	if register, ok := strings.CutPrefix(place, "mem@"); ok {
		return fmt.Sprint("mem", p.read(register)>>32%memoryWords)
	}
	return place
}

func (p *interpreter) read(place string) uint64 {
	if number, ok := strings.CutPrefix(place, "const"); ok {
		n, _ := strconv.ParseUint(number, 10, 64)
		return mix(n)
	}
	x, set := p.places[p.resolve(place)]
	if !set && !strings.HasPrefix(place, "mem") && p.err == nil {
		p.err = fmt.Errorf("%s is read before it is set", place)
	}
	return x
}

// interpret runs a program, and returns what it prints.
func interpret(lines []string) ([]uint64, error) {
	labels := map[string]int{}
	for i, line := range lines {
		if number, ok := strings.CutPrefix(line, "label "); ok {
			labels[number] = i
		}
	}
	p := interpreter{places: map[string]uint64{}}
	for next, steps := 0, 0; next < len(lines) && p.err == nil; next, steps = next+1, steps+1 {
		if steps > 100_000 {
			return nil, fmt.Errorf("it does not end")
		}
		words := strings.Fields(lines[next])
		if words[0] == "jump" || words[0] == "branch" && p.flag {
			next = labels[words[1]]
		}
		number, _ := strconv.ParseUint(words[1], 10, 64)
		p.execute(words[0], number, words[2:])
	}
	return p.output, p.err
}

func (p *interpreter) execute(operation string, number uint64, operands []string) {
	var inputs []uint64
	var results []string
	for _, op := range operands {
		if operation == "early" && op[0] == 'w' {
			p.places[op[2:]] = 0
		}
	}
	for _, op := range operands {
		if op[0] != 'w' {
			inputs = append(inputs, p.read(op[2:]))
		}
		if op[0] != 'r' {
			results = append(results, p.resolve(op[2:]))
		}
	}
	x := number
	switch operation {
	case "move":
		x = inputs[0]
	case "hash", "early":
		for _, input := range inputs {
			x = mix(x) ^ input
		}
		x = mix(x)
	case "sum": // its inputs may come in any order
		for _, input := range inputs {
			x += mix(input)
		}
	case "decrement":
		x = inputs[0] - 1
		p.flag = x > 0
	case "test":
		p.flag = inputs[0]>>40&1 == 1
	case "print":
		p.output = append(p.output, inputs[0])
	}
	for i, place := range results {
		p.places[place] = x + uint64(i)
	}
}
