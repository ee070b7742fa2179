package mpi

import "github.com/throughput/throughput/internal/native"

// An abi holds the values of mpi.h that differ between libraries. A test checks them against each one's header.
// Handles are pointers, except in MPICH, where they are ints; a C function reads either from a uintptr.
type abi struct {
	name                      string
	commWorld, byte, infoNull uintptr
	threadSerialized          int32
}

var (
	mpichABI    = abi{"MPICH", 0x44000000, 0x4c00010d, 0x1c000000, 2}
	standardABI = abi{"the standard ABI", 0x101, 0x247, 0x130, 2048}
)

const openMPIName = "Open MPI"

// statusWords is the room for an MPI_Status, in 8-byte words. The standard ABI's is the largest.
const statusWords = 4

func (l *Library) findABI() abi {
	// MPICH 5 has this function under its own ABI too, where it gives -1.
	if version := native.Symbol(l.handle, "MPI_Abi_get_version"); version != 0 {
		native.Call(version, []uintptr{address(&l.ints[0]), address(&l.ints[1])})
		if l.ints[0] >= 1 {
			return standardABI
		}
	}
	if world := native.Symbol(l.handle, "ompi_mpi_comm_world"); world != 0 {
		return abi{openMPIName, world, native.Symbol(l.handle, "ompi_mpi_byte"), native.Symbol(l.handle, "ompi_mpi_info_null"), 2}
	}
	return mpichABI
}
