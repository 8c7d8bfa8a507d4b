package carve

import "slices"

// Resize returns a slice of n elements, in the memory of s if they fit. They may hold anything.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Groups sorts items by a small key, keeping their order within each key.
type Groups struct {
	pairs [][2]int32
	Grouped
}

// Grouped is the result of [Groups.Sort].
type Grouped struct{ starts, items []int32 }

// Add files an item under a key.
func (g *Groups) Add(key int, item int32) { g.pairs = append(g.pairs, [2]int32{int32(key), item}) }

// Sort groups the items that were added since the last Sort. Their keys must be less than keys.
func (g *Groups) Sort(keys int) {
	g.starts, g.items = Resize(g.starts, keys+1), Resize(g.items, len(g.pairs))
	clear(g.starts)
	for _, pair := range g.pairs {
		g.starts[pair[0]]++
	}
	for key := range keys {
		g.starts[key+1] += g.starts[key]
	}
	for _, pair := range slices.Backward(g.pairs) {
		g.starts[pair[0]]--
		g.items[g.starts[pair[0]]] = pair[1]
	}
	g.pairs = g.pairs[:0]
}

// Of returns the items with a key.
func (g *Grouped) Of(key int) []int32 { return g.items[g.starts[key]:g.starts[key+1]] }

// Clone returns a copy that the next Sort leaves alone.
func (g *Grouped) Clone() Grouped { return Grouped{slices.Clone(g.starts), slices.Clone(g.items)} }
