package opencl

import (
	_ "embed"
	"errors"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/throughput/throughput/internal/opencl/cl"
)

//go:embed prelude.cl
var prelude string

// A Kernel is a compiled OpenCL kernel. It is valid on its own backend, until that is closed.
type Kernel struct {
	MaxGroup    int // the most work-items in a group: at least 1, and often below the device's limit
	Multiple    int // groups run best at a multiple of this
	LocalMemory int // bytes that the kernel declares

	maxDims [3]int // the device's limits along each dimension
	name    string
	kernel  *cl.Kernel
}

// RequiredGroup returns the size of a group that the kernel's source demands, or zeros.
func (k *Kernel) RequiredGroup() [3]int { return k.kernel.RequiredGroup }

// failedKernel lets a caller size its launch without first checking for an error.
var failedKernel = Kernel{MaxGroup: 1, Multiple: 1, maxDims: [3]int{1, 1, 1}}

// Group returns the largest power of two up to want that a group along one dimension may have, and at least 1.
func (k *Kernel) Group(want int) int { return floorPower(min(want, k.MaxGroup, k.maxDims[0])) }

// Group2 returns the sides, both powers of two, of a group with at most so many items, and so many of them across.
func (k *Kernel) Group2(items, across int) (x, y int) {
	x = k.Group(min(items, across))
	return x, floorPower(min(min(items, k.MaxGroup)/x, k.maxDims[1]))
}

func floorPower(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// An Option changes how a program is compiled.
type Option struct {
	name  string // a macro, or a compiler flag if flag is set
	value int
	typ   reflect.Type // the macro's value, if not nil
	flag  bool
}

// Define defines a macro as an integer.
func Define(name string, value int) Option { return Option{name: name, value: value} }

// DefineBool defines a macro as 1 or 0.
func DefineBool(name string, value bool) Option {
	if value {
		return Define(name, 1)
	}
	return Define(name, 0)
}

// DefineType defines a macro as the OpenCL name of the number type T.
func DefineType[T any](name string) Option { return Option{name: name, typ: reflect.TypeFor[T]()} }

// Flag passes a flag such as "-cl-mad-enable" to the compiler.
func Flag(flag string) Option { return Option{name: flag, flag: true} }

// programCache holds one backend's kernels. Their programs belong to its context.
type programCache struct {
	programs map[programKey]*program
	refused  map[programKey]error // see buildOptional
	options  []byte               // reused, so that a look-up does not allocate
	joined   []joined
}

type joined struct {
	parts []string
	text  string
}

// Join returns the parts of a source as one, and allocates only the first time. To join them in an initializer
// would keep them in binaries that are built without OpenCL.
func (c *Call) Join(parts ...string) string {
	if !c.OK() {
		return ""
	}
	cache := &c.device.cache
	for _, j := range cache.joined {
		if slices.Equal(j.parts, parts) {
			return j.text
		}
	}
	text := strings.Join(parts, "")
	cache.joined = append(cache.joined, joined{slices.Clone(parts), text})
	return text
}

type programKey struct {
	source, options string
	warps           bool // the source uses warp.cl
	plain           bool // the source is a user's, and has no prelude
}

// text returns what the compiler reads. Its messages count lines from the start of the source.
func (key programKey) text() string {
	if key.plain {
		return key.source
	}
	if key.warps {
		return prelude + warpSource + "#line 1\n" + key.source
	}
	return prelude + "#line 1\n" + key.source
}

type program struct {
	cl.Program
	kernels map[string]*Kernel
}

// Build returns the named kernel of source, which is compiled after prelude.cl on first use with each set of options.
// The number type T becomes elem, and for floats and complex numbers also sets real; a type that the device lacks
// is errors.ErrUnsupported. The result is never nil: if the call fails, it is a kernel with groups of one.
func Build[T any](c *Call, source, name string, options ...Option) *Kernel {
	return c.build(reflect.TypeFor[T](), source, name, grouping{}, options)
}

func (c *Call) build(elem reflect.Type, source, name string, g grouping, options []Option) *Kernel {
	if !c.OK() {
		return &failedKernel
	}
	cache := &c.device.cache
	cache.options = c.appendOptions(cache.options[:0], elem, g, options)
	p := cache.programs[programKey{source, string(cache.options), g.group > 0, false}]
	if p == nil && c.OK() {
		p = c.compile(programKey{source, string(cache.options), g.group > 0, false})
	}
	return c.kernelOf(p, name, g)
}

// kernelOf returns a kernel of a program, which is nil if the call has failed.
func (c *Call) kernelOf(p *program, name string, g grouping) *Kernel {
	if !c.OK() {
		return &failedKernel
	}
	if k := p.kernels[name]; k != nil {
		return k
	}
	built, err := p.NewKernel(name)
	if !c.check(err) {
		return &failedKernel
	}
	k := &Kernel{
		MaxGroup:    c.maxGroup(p.Program, built, g),
		Multiple:    built.Multiple,
		LocalMemory: built.LocalMemory,
		maxDims:     c.device.info.MaxGroupDims,
		name:        name,
		kernel:      built,
	}
	if !c.OK() {
		c.check(built.Release())
		return &failedKernel
	}
	p.kernels[name] = k
	return k
}

func (c *Call) compile(key programKey) *program {
	built, err := c.device.context.program(&c.device.info, key)
	if !c.check(err) {
		return nil
	}
	cache := &c.device.cache
	if cache.programs == nil {
		cache.programs = map[programKey]*program{}
	}
	p := &program{Program: built, kernels: map[string]*Kernel{}}
	cache.programs[key] = p
	return p
}

func (cache *programCache) release() error {
	var err error
	for _, p := range cache.programs {
		for _, k := range p.kernels {
			err = errors.Join(err, k.kernel.Release())
		}
	}
	cache.programs = nil
	return err
}

// wideIndex reports whether the prelude's idx has 64 bits.
func (d *Device) wideIndex() bool { return d.info.Int64 && d.info.AddressBits == 64 }

// appendOptions writes the compiler's command line: the prelude's macros, then the kernel's.
func (c *Call) appendOptions(line []byte, elem reflect.Type, g grouping, options []Option) []byte {
	define := func(name, value string) {
		line = append(append(append(append(line, " -D "...), name...), '='), value...)
	}
	bit := func(set bool) string {
		if set {
			return "1"
		}
		return "0"
	}
	elemName, realName := c.typeName(elem)
	define("ELEM", elemName)
	if realName != "" {
		define("REAL", realName)
	}
	if c.device.wideIndex() {
		define("INDEX", "long")
	} else {
		define("INDEX", "int")
	}
	doubles := realName == "double"
	for _, o := range options {
		switch {
		case o.flag:
			line = append(append(line, ' '), o.name...)
		case o.typ != nil:
			name, part := c.typeName(o.typ)
			doubles = doubles || part == "double"
			define(o.name, name)
		default:
			define(o.name, "")
			line = strconv.AppendInt(line, int64(o.value), 10)
		}
	}
	if g.group > 0 {
		define("GROUP", "")
		line = strconv.AppendInt(line, int64(g.group), 10)
		define("WARP_FORM", strconv.Itoa(int(g.form)))
	}
	if g.form == SubGroupWarps && c.Info().Version >= "OpenCL 3.0" {
		line = append(line, " -cl-std=CL3.0"...)
	} else if g.form == SubGroupWarps {
		line = append(line, " -cl-std=CL2.0"...)
	}
	define("FLOAT64", bit(doubles))
	define("FAST_FMA", bit(c.device.info.FastFMA))
	define("CUT_LAUNCHES", bit(CutsLaunches(&c.device.info)))
	return line
}

// typeName returns the OpenCL name of a number type, and that of its real part if it has one.
func (c *Call) typeName(t reflect.Type) (name, part string) {
	info := &c.device.info
	switch kind := t.Kind(); {
	case kind == reflect.Float32:
		name, part = "float", "float"
	case kind == reflect.Float64:
		name, part = "double", "double"
	case kind == reflect.Complex64:
		name, part = "float2", "float"
	case kind == reflect.Complex128:
		name, part = "double2", "double"
	case kind >= reflect.Int && kind <= reflect.Int64:
		name = [...]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Size()]
	case kind >= reflect.Uint && kind <= reflect.Uintptr:
		name = [...]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[t.Size()]
	default:
		c.failf(errors.ErrUnsupported, "OpenCL has no type for %v", t)
	}
	if part == "double" && !info.Float64 {
		c.failf(errors.ErrUnsupported, "%s has no float64", info.Name)
	}
	if (name == "long" || name == "ulong") && !info.Int64 {
		c.failf(errors.ErrUnsupported, "%s has no 64-bit integers", info.Name)
	}
	return name, part
}

// A Program is a text that a device has compiled, for checking it against the oldest language.
type Program struct {
	Source, Options string
	Kernels         []string // those that were used
}

// Programs lists what a device has compiled, in no order.
func (d *Device) Programs() []Program {
	d.mu.Lock()
	defer d.mu.Unlock()
	var all []Program
	for key, built := range d.cache.programs {
		p := Program{Source: key.text(), Options: key.options}
		for name := range built.kernels {
			p.Kernels = append(p.Kernels, name)
		}
		all = append(all, p)
	}
	return all
}
