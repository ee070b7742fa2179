package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/machine"
)

// commit is set by the linker in bundle.sh, for machines without the repository.
var commit string

// openRecord prepares this program's file in a machine's folder.
func (t *Table) openRecord(folder string) error {
	if commit == "" {
		out, err := exec.Command("git", "describe", "--always", "--dirty", "--exclude=*").Output()
		if err != nil {
			return fmt.Errorf("-record needs the commit, so run it in the repository: git describe: %w", err)
		}
		commit = strings.TrimSpace(string(out))
	}
	if t.ISA != backend.Best {
		return fmt.Errorf("-record takes only -isa best, not %v", t.ISA)
	}
	t.path = filepath.Join(folder, filepath.Base(os.Args[0])+".json")
	var err error
	t.file, err = record.Open(t.path, record.Hardware{
		Processor: machine.Name(), Cores: runtime.NumCPU(), System: runtime.GOOS + "/" + runtime.GOARCH,
	})
	if err != nil {
		return err
	}
	return os.MkdirAll(folder, 0o755)
}

// result returns a measured row as it is recorded.
func (t *Table) result(row Row, e *Env, pair Pair, o outcome) record.Row {
	return record.Row{
		Kernel: t.Kernel, Work: row.Work, Sweep: row.Sweep, Size: row.Size, Threads: e.Threads, Backend: e.Backend.String(),
		Peer: row.Peer, Version: e.version, Unit: row.Unit, Amount: rounded(pair.Amount),
		Seconds: rounded(o.ours), PeerSeconds: rounded(o.peer), Ratio: rounded(o.ratio),
		Target: row.Target, Within: row.Within.Seconds(),
		Pairs: o.pairs, Busy: o.busy, Commit: commit, Go: runtime.Version(),
	}
}

// keep saves the file after each row, so that an interrupted run loses only one.
func (t *Table) keep(r record.Row) error {
	t.Results = append(t.Results, r)
	if t.path == "" {
		return nil
	}
	t.file.Put(r)
	return t.file.Write(t.path)
}

// rounded keeps five digits, which is more than any timing has.
func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 5, 64), 64)
	return x
}
