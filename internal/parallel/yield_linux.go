package parallel

import "syscall"

// yieldThread lets another thread that is waiting for this core have it.
func yieldThread() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) } // it cannot fail
