// Package python drives a peer that is written in Python as a child process, so that its samples
// alternate with ours. The child times its own calls, and the pipes cost it nothing.
//
// A peer is a script that defines
//
//	def version(): ...      # returns the libraries' names and versions
//	def synchronize(): ...  # waits for the device; a CPU peer leaves it out
//
// and one function for each kind of job. That function takes the arguments of [Peer.Prepare] by
// name, arrays as flat NumPy arrays, moves them to the device, and returns a function of no
// arguments that does the work once and returns its result as a NumPy, CuPy or PyTorch array. If the
// work uses up its input, that function has an attribute reset, which is called, untimed, before it.
//
// The interpreter is $PYTHON, or else python3.
package python

import (
	"bufio"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"
	"unsafe"

	"github.com/throughput/throughput/bench/harness"
	"github.com/throughput/throughput/internal/mem"
)

//go:embed serve.py
var server string

// A Peer is a running script. It holds one job at a time.
type Peer struct {
	Version string // what the script's version function returned

	child    *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

type request struct {
	Op       string                 `json:"op"`
	Source   string                 `json:"source,omitempty"`
	Function string                 `json:"function,omitempty"`
	Numbers  map[string]json.Number `json:"numbers,omitempty"`
	Arrays   []Argument             `json:"arrays,omitempty"`
	Times    int                    `json:"times"`
	Dtype    string                 `json:"dtype,omitempty"`
}

type reply struct {
	Error       string
	Version     string
	Nanoseconds time.Duration
	Bytes       int
}

// Interpreter returns the name of the Python to run.
func Interpreter() string { return cmp.Or(os.Getenv("PYTHON"), "python3") }

// running holds what [Use] has started, by script.
var running = map[string]func() (*Peer, error){}

// Use returns a script's peer and describes it for a row. Importing can take seconds, so the script is started once and
// serves until the program ends.
func Use(e *harness.Env, script string) (*Peer, error) {
	if running[script] == nil {
		running[script] = sync.OnceValues(func() (*Peer, error) { return Start(script) })
	}
	p, err := running[script]()
	if err == nil {
		e.Describe(p.Version)
	}
	return p, err
}

// Start runs a script. The error is [harness.ErrNoPeer] if Python, a module that the script imports
// or the device that it needs is missing.
func Start(script string) (*Peer, error) {
	p := &Peer{child: exec.Command(Interpreter(), "-c", server)}
	p.child.Stderr = os.Stderr
	var err error
	if p.requests, err = p.child.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := p.child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.replies = bufio.NewReader(replies)
	if err := p.child.Start(); err != nil {
		return nil, fmt.Errorf("%w: %w", harness.ErrNoPeer, err)
	}
	loaded, err := p.ask(request{Op: "load", Source: script})
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("%w: %w", harness.ErrNoPeer, err)
	}
	p.Version = loaded.Version
	return p, nil
}

// Close ends the child and waits for it. The child also ends when this program does.
func (p *Peer) Close() error {
	p.requests.Close()
	return p.child.Wait()
}

// Element is the types that Go and NumPy know by the same name.
type Element interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

// An Argument is a named array or number for a script's function.
type Argument struct {
	Name  string `json:"name"`
	Dtype string `json:"dtype"`
	Bytes int    `json:"bytes"`

	data   []byte
	number json.Number
}

// Array passes a copy of data.
func Array[T Element](name string, data []T) Argument {
	raw := mem.Cast[byte](data)
	return Argument{Name: name, Dtype: dtype[T](), Bytes: len(raw), data: raw}
}

// Int passes an integer.
func Int(name string, v int) Argument {
	return Argument{Name: name, number: json.Number(strconv.Itoa(v))}
}

// Float passes a finite floating-point number.
func Float(name string, v float64) Argument {
	return Argument{Name: name, number: json.Number(strconv.FormatFloat(v, 'e', -1, 64))}
}

// Prepare calls the script's function to set up a job, in place of the last one.
func (p *Peer) Prepare(function string, arguments ...Argument) error {
	r := request{Op: "prepare", Function: function, Numbers: map[string]json.Number{}}
	for _, a := range arguments {
		if a.number != "" {
			r.Numbers[a.Name] = a.number
		} else {
			r.Arrays = append(r.Arrays, a)
		}
	}
	_, err := p.ask(r)
	return err
}

// Run does the job n times and waits for the device. It is a [harness.Side].
func (p *Peer) Run(n int) (time.Duration, error) {
	r, err := p.ask(request{Op: "run", Times: n})
	return r.Nanoseconds, err
}

// Result does the job once and returns what it made, flattened and converted to T.
func Result[T Element](p *Peer) ([]T, error) {
	r, err := p.ask(request{Op: "result", Dtype: dtype[T]()})
	if err != nil {
		return nil, err
	}
	var zero T
	result := make([]T, r.Bytes/int(unsafe.Sizeof(zero)))
	if _, err := io.ReadFull(p.replies, mem.Cast[byte](result)); err != nil {
		return nil, fmt.Errorf("python: reading a result: %w", err)
	}
	return result, nil
}

func (p *Peer) ask(r request) (reply, error) {
	var answer reply
	err := p.exchange(r, &answer)
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("python: no answer to %s: %w", r.Op, err)
	case answer.Error != "":
		return reply{}, fmt.Errorf("python: %s", answer.Error)
	}
	return answer, nil
}

func (p *Peer) exchange(r request, answer *reply) error {
	if err := json.NewEncoder(p.requests).Encode(r); err != nil {
		return err
	}
	for _, a := range r.Arrays {
		if _, err := p.requests.Write(a.data); err != nil {
			return err
		}
	}
	line, err := p.replies.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, answer)
}

func dtype[T Element]() string {
	var zero T
	return fmt.Sprintf("%T", zero)
}
