package terrain

import (
	"cmp"
	"slices"

	"github.com/throng/throng/geom"
)

const boxesPerLeaf = 4

type boxed[T any] struct {
	box  geom.Rect
	item T
}

// boxTree is an immutable bounding-volume hierarchy. Its nodes lie in depth-first order,
// so a search needs no stack and meets the items in one order whatever it looks for.
type boxTree[T any] struct {
	nodes []boxNode
	items []boxed[T]
}

type boxNode struct {
	box        geom.Rect
	next       int32 // the first node that is not beneath this one
	first, end int32 // the items of a leaf
}

// newBoxTree takes over items. Those whose boxes have one centre keep their order.
func newBoxTree[T any](items []boxed[T]) boxTree[T] {
	tree := boxTree[T]{items: items}
	if len(items) > 0 {
		order := make([]boxKey, len(items))
		for i := range items {
			order[i] = boxKey{items[i].box.Center(), int32(i)}
		}
		tree.split(order, 0)
		tree.items = make([]boxed[T], len(items))
		for i, key := range order {
			tree.items[i] = items[key.index]
		}
	}
	return tree
}

type boxKey struct {
	center geom.Vec2
	index  int32
}

// split adds the subtree of the items in keys, which will be stored from first on, and returns its box.
func (t *boxTree[T]) split(keys []boxKey, first int) geom.Rect {
	self := len(t.nodes)
	t.nodes = append(t.nodes, boxNode{})
	node := boxNode{box: t.items[keys[0].index].box}
	if len(keys) <= boxesPerLeaf {
		node.first, node.end = int32(first), int32(first+len(keys))
		for _, key := range keys {
			node.box = union(node.box, t.items[key.index].box)
		}
	} else {
		sortAlongLongerSide(keys)
		half := len(keys) / 2
		node.box = union(t.split(keys[:half], first), t.split(keys[half:], first+half))
	}
	node.next = int32(len(t.nodes))
	t.nodes[self] = node
	return node.box
}

func sortAlongLongerSide(keys []boxKey) {
	spread := geom.Rect{Min: keys[0].center, Max: keys[0].center}
	for _, key := range keys {
		spread = spread.Include(key.center)
	}
	size := spread.Size()
	slices.SortFunc(keys, func(a, b boxKey) int {
		if size.X >= size.Y {
			return cmp.Or(cmp.Compare(a.center.X, b.center.X), int(a.index-b.index))
		}
		return cmp.Or(cmp.Compare(a.center.Y, b.center.Y), int(a.index-b.index))
	})
}

func union(r, s geom.Rect) geom.Rect { return r.Include(s.Min).Include(s.Max) }

// search visits the items whose boxes meet area.
func (t *boxTree[T]) search(area geom.Rect, visit func(*T)) {
	for i := 0; i < len(t.nodes); {
		node := &t.nodes[i]
		if !node.box.Overlaps(area) {
			i = int(node.next)
			continue
		}
		for j := node.first; j < node.end; j++ {
			if t.items[j].box.Overlaps(area) {
				visit(&t.items[j].item)
			}
		}
		i++
	}
}
