//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// outliveReaders keeps the process going when whatever reads its output has ended, as head does.
func outliveReaders() { signal.Ignore(syscall.SIGPIPE) }
