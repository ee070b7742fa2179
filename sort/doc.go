// Package sort sorts numbers, alone or with values, and searches sorted numbers.
//
// [Keys], [Pairs], [Argsort] and [By] are radix sorts and vector quicksorts, and no input takes them
// quadratic time. [TopK] and [Kth] find the first few keys, or a percentile, without a sort.
// A [Tree] is a static index over sorted keys that answers queries singly or, much
// faster, in batches.
//
// # Order
//
// Keys are in the order of [cmp.Compare]: NaNs are equal and come before everything else, and -0
// equals +0. [Descending] is the reverse. Every sort but Keys is stable in both directions, and all
// keep the bits of every key.
//
// # Memory
//
// A sort borrows at most one copy of its arguments from a pool that empties when idle. By also
// borrows memory for the keys, and Argsort on a GPU a second copy of them. A large Tree takes 1.07 times
// the memory of its keys.
//
// # Backends
//
// The plain functions take slices and run on [backend.Default]. Those that end in On take a backend
// and buffers. On a GPU, Pairs takes no values that hold pointers, and a sort has at most 2³¹-1 keys.
package sort
