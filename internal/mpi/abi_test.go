//go:build mpi

package mpi

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/throughput/throughput/internal/native"
)

// .ci/mpi sets these for each MPI.
var (
	compiler = flag.String("mpicc", "", "the `command` that compiles C with that MPI's mpi.h")
	library  = flag.String("library", "", "its `library`")
)

// Open MPI's handles are addresses of symbols, so the program prints those as the symbols' names.
const constantsProgram = `#include <mpi.h>
#include <stdio.h>
#include <stdint.h>
#ifdef OPEN_MPI
#define HANDLE(handle, symbol) printf("%s ", (void *)(handle) == (void *)&symbol ? #symbol : "other")
#else
#define HANDLE(handle, symbol) printf("%lx ", (unsigned long)(uintptr_t)(handle))
#endif
int main(void) {
	HANDLE(MPI_COMM_WORLD, ompi_mpi_comm_world);
	HANDLE(MPI_BYTE, ompi_mpi_byte);
	HANDLE(MPI_INFO_NULL, ompi_mpi_info_null);
	printf("%d %d\n%zu %zu", MPI_THREAD_SERIALIZED, MPI_SUCCESS, sizeof(MPI_Status), sizeof(MPI_Request));
}
`

func TestConstantsAreThoseOfTheHeader(t *testing.T) {
	if *compiler == "" {
		t.Skip("there is no -mpicc")
	}
	program := filepath.Join(t.TempDir(), "constants")
	if err := os.WriteFile(program+".c", []byte(constantsProgram), 0o600); err != nil {
		t.Fatal(err)
	}
	args := append(strings.Fields(*compiler), "-o", program, program+".c")
	if output, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command(program).Output()
	if err != nil {
		t.Fatal(err)
	}
	want, sizes, _ := strings.Cut(string(output), "\n")

	defer native.KeepSignalHandlers()()
	l := new(Library)
	if err := l.load([]string{*library}); err != nil {
		t.Fatal(err)
	}
	a, got := l.findABI(), ""
	for n, handle := range []uintptr{a.commWorld, a.byte, a.infoNull} {
		if symbol := []string{"ompi_mpi_comm_world", "ompi_mpi_byte", "ompi_mpi_info_null"}[n]; native.Symbol(l.handle, symbol) == handle {
			got += symbol + " "
		} else {
			got += fmt.Sprintf("%x ", handle)
		}
	}
	if got += fmt.Sprint(a.threadSerialized, 0); got != want {
		t.Errorf("%s has %q, and its header %q", a.name, got, want)
	}
	var status, request int
	if _, err := fmt.Sscan(sizes, &status, &request); err != nil || status > 8*statusWords || request > 8 {
		t.Errorf("a status and a request take %s bytes", sizes)
	}
}
