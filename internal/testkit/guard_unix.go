//go:build unix

package testkit

import (
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// spare holds the mappings of finished tests, by length. Tests use thousands, the same on each backend, and mapping
// them anew would take most of their time.
var spare struct {
	sync.Mutex
	mappings map[int][][]byte
	bytes    int
}

// maxSpareBytes also keeps the number of mappings well below the system's limit.
const maxSpareBytes = 128 << 20

// guardedPages returns at least size bytes of whole pages, between two that cannot be touched.
func guardedPages(tb testing.TB, size int) []byte {
	page := os.Getpagesize()
	size = (size/page + 1) * page
	all := takeSpare(size + 2*page)
	if all == nil {
		var err error
		all, err = unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
		Check(tb, err)
		Check(tb, unix.Mprotect(all[page:page+size], unix.PROT_READ|unix.PROT_WRITE))
	}
	tb.Cleanup(func() { putSpare(tb, all) })
	return all[page : page+size]
}

// takeSpare returns a mapping of the given length, or nil.
func takeSpare(length int) []byte {
	spare.Lock()
	defer spare.Unlock()
	list := spare.mappings[length]
	if len(list) == 0 {
		return nil
	}
	spare.mappings[length], spare.bytes = list[1:], spare.bytes-length
	return list[0]
}

// putSpare keeps a mapping. If there is no room, it first unmaps all the others.
func putSpare(tb testing.TB, mapping []byte) {
	spare.Lock()
	defer spare.Unlock()
	if spare.mappings == nil || spare.bytes+len(mapping) > maxSpareBytes {
		for _, list := range spare.mappings {
			for _, old := range list {
				Check(tb, unix.Munmap(old))
			}
		}
		spare.mappings, spare.bytes = map[int][][]byte{}, 0
	}
	spare.mappings[len(mapping)] = append(spare.mappings[len(mapping)], mapping)
	spare.bytes += len(mapping)
}
