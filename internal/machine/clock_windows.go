package machine

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32           = windows.NewLazySystemDLL("kernel32.dll")
	performanceCounter = kernel32.NewProc("QueryPerformanceCounter")
	ticksPerSecond     = sync.OnceValue(func() int64 { return query(kernel32.NewProc("QueryPerformanceFrequency")) })
)

// query calls one of the two functions, which cannot fail since Windows XP.
func query(f *windows.LazyProc) (ticks int64) {
	syscall.SyscallN(f.Addr(), uintptr(unsafe.Pointer(&ticks)))
	return ticks
}

func sinceStart() time.Duration {
	ticks, rate := query(performanceCounter), ticksPerSecond()
	return time.Duration(ticks/rate)*time.Second + time.Duration(ticks%rate)*time.Second/time.Duration(rate)
}
