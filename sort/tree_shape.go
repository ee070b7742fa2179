package sort

import (
	"slices"

	kernel "github.com/throughput/throughput/internal/kernel/sort"
	"github.com/throughput/throughput/internal/mem"
)

const (
	fanOut = kernel.NodeKeys + 1

	// maxLayers is the height of a tree of 2³¹-1 keys.
	maxLayers = 8
)

// A shape is the layout of an S+ tree: a B+ tree whose nodes are full and hold no pointers.
//
// The last layer holds all the keys. Above it, the children of node i are the nodes from i·fanOut on
// in the next layer, and its words are the first keys under each child but the first. The greatest
// word pads what is left. The root comes first, so the upper layers share a few pages.
type shape struct {
	keys   int
	layers int
	starts [maxLayers + 1]int32 // each layer's first node, and then the number of nodes
}

func shapeOf(keys int) shape {
	var buf [maxLayers]int
	sizes := append(buf[:0], mem.CeilDiv(keys, kernel.NodeKeys))
	for size := sizes[0]; size > 1; {
		size = mem.CeilDiv(size, fanOut)
		sizes = append(sizes, size)
	}
	slices.Reverse(sizes)
	s := shape{keys: keys, layers: len(sizes)}
	for layer, size := range sizes {
		s.starts[layer+1] = s.starts[layer] + int32(size)
	}
	return s
}

func (s *shape) nodes() int { return int(s.starts[s.layers]) }

// offset returns the number of words before a layer.
func (s *shape) offset(layer int) int { return int(s.starts[layer]) * kernel.NodeKeys }

// sources says which of the sorted keys a layer holds. The word of a given rank in a node is the key at index
// (node·perNode + skip + rank)·stride, or padding if that is beyond the last key.
func (s *shape) sources(layer int) (perNode, skip, stride int) {
	if layer == s.layers-1 {
		return kernel.NodeKeys, 0, 1
	}
	stride = kernel.NodeKeys
	for range s.layers - 2 - layer {
		stride *= fanOut
	}
	return fanOut, 1, stride
}
