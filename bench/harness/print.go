package harness

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/throughput/throughput/backend"
	"github.com/throughput/throughput/bench/record"
	"github.com/throughput/throughput/internal/machine"
	"github.com/throughput/throughput/internal/measure/suite"
)

const line = "| %-30s | %-7s | %-14s | %15s | %15s | %6s | %-14s | %-9s |\n"

func (t *Table) report(row Row, threads int, pair Pair, result record.Row, err error) {
	switch {
	case errors.Is(err, ErrNoPeer), threads == 0 && errors.Is(err, backend.ErrUnavailable):
		t.print(row, threads, "", "", "", "skipped")
		t.note(fmt.Sprintf("Skipped: %v", err))
	case err != nil:
		t.failed++
		t.print(row, threads, "", "", "", "FAILED")
		t.note(fmt.Sprintf("Failed: %s beside %s: %v", row.Work, row.Peer, err))
	case row.Peer == "":
		t.print(row, threads, speed(pair.Amount, result.Seconds, row.Unit), "", "", "")
	default:
		peerAmount := pair.Amount
		if pair.PeerAmount != 0 {
			peerAmount = pair.PeerAmount
		}
		verdict := result.Verdict()
		if result.Busy {
			verdict = strings.TrimSpace(verdict + " busy")
			t.note("In rows marked busy, threads waited for cores: repeat them on an idle machine.")
		}
		t.print(row, threads, speed(pair.Amount, result.Seconds, row.Unit), speed(peerAmount, result.PeerSeconds, row.Unit),
			fmt.Sprintf("%.2f", result.Ratio), verdict)
	}
}

func (t *Table) print(row Row, threads int, ours, peer, ratio, verdict string) {
	if !t.started {
		t.started = true
		fmt.Fprintf(t.out, line, "work", "threads", "beside", "ours", "peer", "ratio", "target", "result")
		fmt.Fprintln(t.out, "|---|---|---|--:|--:|--:|---|---|")
	}
	where := strconv.Itoa(threads)
	if threads == 0 {
		where = "device"
	}
	fmt.Fprintf(t.out, line, row.Work, where, row.Peer, ours, peer, ratio, row.target(), verdict)
}

func speed(amount, seconds float64, unit string) string {
	if unit == "" {
		return suite.FormatSeconds(seconds)
	}
	return suite.FormatNumber(amount/seconds) + " " + unit
}

func (r Row) target() string {
	var parts []string
	if r.Target > 0 {
		parts = append(parts, fmt.Sprintf("%.2f", r.Target))
	}
	if r.Within > 0 {
		parts = append(parts, "under "+suite.FormatSeconds(r.Within.Seconds()))
	}
	return strings.Join(parts, ", ")
}

func (t *Table) note(text string) {
	text = strings.ReplaceAll(text, "\n", "; ")
	if !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

func (t *Table) printNotes() {
	if t.list {
		return
	}
	fmt.Fprintf(t.out, "\n- Processor: %s, %d threads; %s\n", machine.Name(), runtime.NumCPU(), runtime.Version())
	for _, text := range t.notes {
		fmt.Fprintf(t.out, "- %s\n", text)
	}
	var upTo string
	if t.plan.Budget > 0 {
		upTo = "up to "
	}
	fmt.Fprintf(t.out, "- Ratios are our speed over the peer's: the median of %s%d alternating pairs. Within %.0f%% of a target is a tie.\n",
		upTo, t.plan.Rounds, 100*record.Tie)
}
