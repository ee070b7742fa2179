package mpi

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
)

// A Launcher is the program, such as mpirun or srun, that started this process as one of several.
type Launcher struct {
	Sign string // the variable that shows it, with its value
	Size int    // the number of processes, or 0 if it does not say

	pmix bool // it speaks PMIx, as Open MPI does, rather than MPICH's PMI
}

// FindLauncher reports false if there is no launcher, or if it started only this process.
func FindLauncher() (l Launcher, found bool) {
	l.pmix = os.Getenv("OMPI_COMM_WORLD_SIZE") != "" || os.Getenv("PMIX_RANK") != "" && os.Getenv("PMI_SIZE") == ""

	// Slurm's comes last, since mpirun starts its own daemons as a step of a Slurm job.
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		if size, err := strconv.Atoi(os.Getenv(name)); err == nil {
			l.Sign, l.Size = name+"="+os.Getenv(name), size
			return l, size > 1
		}
	}
	for _, name := range []string{"PMIX_RANK", "PMI_RANK", "PMI_ID"} {
		if value := os.Getenv(name); value != "" {
			l.Sign = name + "=" + value
			return l, true
		}
	}
	return l, false
}

// libraryVariable names the library to load, in place of the search.
const libraryVariable = "THROUGHPUT_MPI"

// libraries returns the names to try, the launcher's own family first.
func (l Launcher) libraries() []string {
	if name := os.Getenv(libraryVariable); name != "" {
		return []string{name}
	}
	file := func(name, version string) string {
		if runtime.GOOS == "darwin" {
			return name + "." + version + ".dylib"
		}
		return name + ".so." + version
	}
	openMPI := []string{file("libmpi", "40")}
	if folder := os.Getenv("OMPI_LIBDIR_LOC"); folder != "" {
		openMPI = []string{filepath.Join(folder, openMPI[0]), openMPI[0]}
	}
	others := []string{file("libmpi", "12"), file("libmpich", "12"), file("libmpi_abi", "1")}
	if l.pmix {
		return append(openMPI, others...)
	}
	return append(others, openMPI...)
}
