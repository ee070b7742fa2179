// Package world holds the kernels of rigid.World, which asm/kernel/world generates from package step. Its bundles are
// those of package internal/kernel/rigid.
package world
