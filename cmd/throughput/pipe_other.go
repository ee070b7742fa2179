//go:build !unix

package main

// outliveReaders has nothing to do: only on Unix does a closed pipe end a process.
func outliveReaders() {}
