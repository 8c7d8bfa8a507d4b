package grid

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
)

// layOut makes room for n rows and some newcomers.
func (t *Tree) layOut(n int) {
	needed := (soa.Chunks(n, group) + 1 + n/16/group) * group
	if needed <= t.room && t.room <= 2*needed {
		return
	}
	t.room = needed + n/16/group*group
	t.curve.reserve(t.room)
	t.starts = append(t.starts[:0], 0)
	end := t.room / fan * t.tree.LeafWords
	t.tree.Nodes = end
	for nodes := t.room / fan; ; nodes = soa.Chunks(nodes, fan) {
		t.starts = append(t.starts, end)
		end += soa.Chunks(nodes, group) * fan * kernels.NodeWords // fitting reads whole sets of blocks
		if nodes == 1 {
			break
		}
	}
	t.tree.Root, t.tree.Height = t.starts[len(t.starts)-1], len(t.starts)-2
	t.tree.Words = resized(t.tree.Words, end, 0)
	clear(t.tree.Words)
}

func (t *Tree) blockWords(level int) int {
	if level == 0 {
		return t.tree.LeafWords
	}
	return kernels.NodeWords
}

// item returns the offset of the i-th item of a level.
func (t *Tree) item(level, i int) int {
	return t.starts[level] + int(uint(i)/fan)*t.blockWords(level) + int(uint(i)%fan)
}

func (t *Tree) box(item int) geom.Rect {
	w := t.tree.Words[item:]
	low := geom.V(lanes.FromBits(w[kernels.MinX]), lanes.FromBits(w[kernels.MinY]))
	if item < t.tree.Nodes && t.tree.LeafWords == kernels.MaxX {
		return geom.Rect{Min: low, Max: low}
	}
	return geom.Rect{Min: low, Max: geom.V(lanes.FromBits(w[kernels.MaxX]), lanes.FromBits(w[kernels.MaxY]))}
}

func (t *Tree) setBox(item int, box geom.Rect) {
	w := t.tree.Words[item:]
	w[kernels.MinX], w[kernels.MinY] = lanes.Bits(box.Min.X), lanes.Bits(box.Min.Y)
	if item >= t.tree.Nodes || t.tree.LeafWords > kernels.MaxX {
		w[kernels.MaxX], w[kernels.MaxY] = lanes.Bits(box.Max.X), lanes.Bits(box.Max.Y)
	}
}

func (t *Tree) radius(item int) float32 { return lanes.FromBits(t.tree.Words[item+kernels.Radius]) }

func kindsOf(teams uint64, layers uint8) kernels.Kinds {
	return kernels.Kinds{LowTeams: int32(teams), HighTeams: int32(teams >> 32), Layers: int32(layers) << kernels.RowBits}
}

func (t *Tree) put(e, row int, body Body) {
	item, kinds := t.item(0, e), kindsOf(1<<body.Team, body.Layers)
	t.setBox(item, body.Core)
	w := t.tree.Words[item:]
	w[kernels.Radius], w[kernels.Tag] = lanes.Bits(body.Radius), kinds.Layers|int32(row)
	w[kernels.LowTeams], w[kernels.HighTeams] = kinds.LowTeams, kinds.HighTeams
	t.entry[row] = int32(e)
}

// summary is what a node knows of the bodies beneath it, other than their box.
type summary struct {
	kinds       kernels.Kinds
	radius, row int32
}

// add takes in the item that w starts with.
func (s summary) add(w []int32) summary {
	if tag := w[kernels.Tag]; tag&^kernels.RowMask != 0 {
		s.kinds.LowTeams |= w[kernels.LowTeams]
		s.kinds.HighTeams |= w[kernels.HighTeams]
		s.kinds.Layers |= tag &^ kernels.RowMask
		s.radius, s.row = max(s.radius, w[kernels.Radius]), min(s.row, tag&kernels.RowMask)
	}
	return s
}

func (s summary) store(w []int32) {
	w[kernels.Radius], w[kernels.Tag] = s.radius, s.kinds.Layers|s.row
	w[kernels.LowTeams], w[kernels.HighTeams] = s.kinds.LowTeams, s.kinds.HighTeams
}

func (t *Tree) summarize(level, node int) {
	block, sum := t.item(level-1, node*fan), summary{row: kernels.RowMask}
	for item := block; item < block+fan; item++ {
		sum = sum.add(t.tree.Words[item:])
	}
	w := t.tree.Words[t.item(level, node):]
	sum.store(w)
	w[kernels.Child] = int32(block)
}

// widenAbove makes the nodes above an entry cover it.
func (t *Tree) widenAbove(e int) {
	item := t.item(0, e)
	core := t.box(item)
	for level := 1; level < len(t.starts); level++ {
		e /= fan
		node := t.item(level, e)
		summary{row: kernels.RowMask}.add(t.tree.Words[node:]).add(t.tree.Words[item:]).store(t.tree.Words[node:])
		t.setBox(node, t.box(node).Include(core.Min).Include(core.Max))
	}
}

func (t *Tree) fillGroups(chunk, _ int) {
	lo, hi := soa.Span(chunk, group*groupsPerChunk, t.fill.hi-t.fill.lo)
	for i := lo; i < hi; i++ {
		e := t.fill.lo + i
		t.tree.Words[t.item(0, e)+kernels.Tag] = 0
		if i < len(t.order) {
			row := int(t.order[i])
			t.entry[row] = -1
			if body := t.bodies.Body(row); body.Layers != 0 {
				t.put(e, row, body)
			}
		}
		if e%fan == fan-1 {
			t.summarize(1, e/fan)
		}
		if e%group == group-1 {
			t.fit(1, e/group)
		}
	}
}

func (t *Tree) moveGroups(chunk, _ int) {
	lo, hi := soa.Span(chunk, groupsPerChunk, soa.Chunks(t.used, group))
	x, y := t.x, t.y[:len(t.x)]
	for g := lo; g < hi; g++ {
		for leaf := g * fan; leaf < (g+1)*fan; leaf++ {
			w := (*[kernels.MaxX]int32)(t.tree.Words[leaf*kernels.MaxX:])
			for i := range fan {
				if row := int(w[kernels.Tag+i] & kernels.RowMask); row < len(x) {
					w[kernels.MinX+i], w[kernels.MinY+i] = lanes.Bits(x[row]), lanes.Bits(y[row])
				}
			}
		}
		t.fit(1, g)
	}
}

// fit works out the boxes in one block of nodes.
func (t *Tree) fit(level, block int) {
	f := kernels.Fit{Tree: t.tree, Block: t.item(level, block*fan), From: t.item(level-1, block*group), Step: t.blockWords(level - 1)}
	f.Enclose(t.set)
}

func (t *Tree) fitTop() {
	for level, nodes := 2, t.room/group; level < len(t.starts); level, nodes = level+1, soa.Chunks(nodes, fan) {
		for block := range soa.Chunks(nodes, fan) {
			t.fit(level, block)
		}
	}
}
