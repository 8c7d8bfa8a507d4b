package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Fan is how many items a block of a tree holds.
const Fan = 16

// A block is a row of Fan words for each of these fields. An item is named by the offset of its
// first word. It is a body in a leaf, and elsewhere a node that sums up the block at Child.
const (
	MinX = iota * Fan
	MinY
	Radius
	Tag // the row, or a node's lowest, and above RowBits the layers; an empty item has no layers
	LowTeams
	HighTeams
	MaxX // leaves of discs end before this
	MaxY
	Child
	NodeWords
)

// The parts of a Tag.
const (
	RowBits = 24
	RowMask = 1<<RowBits - 1
	NoRow   = RowMask + 1 // after every row
)

// huge is beyond every coordinate, yet sums of its square are finite.
const huge = 1e18

// Tree is a hierarchy of bounding boxes.
type Tree struct {
	Words     []int32
	LeafWords int // the size of a leaf: MaxX for discs, and otherwise Child
	Nodes     int // where the leaves end
	Root      int
	Height    int // how many levels of nodes lie beneath the root
}

// Kinds is a set of teams and a set of layers, the latter placed as in a Tag.
type Kinds struct{ LowTeams, HighTeams, Layers int32 }

func (a Kinds) meets(b Kinds) bool {
	return a.LowTeams&b.LowTeams|a.HighTeams&b.HighTeams != 0 && a.Layers&b.Layers != 0
}

// item is the points within radius of a box.
type item struct {
	low, high geom.Vec2
	radius    float32
	row       int32
	kinds     Kinds
}

// word reads a field of consecutive items, or with spread of one item for all lanes.
func (t *Tree) word(at int, spread bool) int32 {
	if spread {
		return t.Words[at]
	}
	return lanes.Load(t.Words, at)
}

func (t *Tree) point(at int, spread bool) geom.Vec2 {
	return geom.V(lanes.FromBits(t.word(at, spread)), lanes.FromBits(t.word(at+Fan, spread)))
}

func (t *Tree) item(at int, spread, boxed bool) item {
	tag, low := t.word(at+Tag, spread), t.point(at+MinX, spread)
	high := low
	if boxed {
		high = t.point(at+MaxX, spread)
	}
	kinds := Kinds{t.word(at+LowTeams, spread), t.word(at+HighTeams, spread), tag}
	return item{low, high, lanes.FromBits(t.word(at+Radius, spread)), tag & RowMask, kinds}
}

// apart returns the shortest way between an item's box and another box.
func (i item) apart(low, high geom.Vec2) geom.Vec2 {
	return geom.V(
		lanes.Max(lanes.Max(i.low.X-high.X, low.X-i.high.X), 0),
		lanes.Max(lanes.Max(i.low.Y-high.Y, low.Y-i.high.Y), 0),
	)
}

// gapFrom returns the distance from a point to an item's surface. Each step of it rounds monotonically,
// so a node's gap is never more than that of a body beneath it, and pruning needs no slack.
func (i item) gapFrom(p geom.Vec2, boxed bool) float32 {
	if boxed {
		return i.apart(p, p).Len() - i.radius
	}
	return i.low.Sub(p).Len() - i.radius
}

// region is the points within reach of a box.
type region struct {
	low, high geom.Vec2
	reach     float32
}

// touches may err towards yes.
func (r region) touches(i item) bool {
	reach := r.reach + i.radius + float32((geom.Abs(r.reach)+i.radius)*1e-5)
	return i.apart(r.low, r.high).LenSq() <= reach*reach
}

// wide is the most nodes that sweep opens on one level.
const wide = 6

// StackSize is enough for 1 << RowBits bodies and their spare room, which make seven levels of nodes.
const StackSize = 6*Fan + wide*Fan + 1 + lanes.MaxWidth

// sweep starts a search. It goes down a level at a time, which lets the CPU work on several blocks
// at once, and stops at the nodes of leaves or where there are too many. It leaves those that touch
// a region in stack[from:to], and height is how far they are above the nodes of leaves.
func (t *Tree) sweep(stack []int32, r region, wanted Kinds) (from, to, height int) {
	lanes.Pack(stack, 0, true, int32(t.Root))
	from, to, height = 0, 1, t.Height
	for height > 0 && to-from <= wide && to > from {
		end := to
		for ; from < end; from++ {
			to = t.collect(stack, to, lanes.Shared(t.Words[lanes.Shared(stack[from])+Child]), r, wanted, true)
		}
		height--
	}
	return from, to, height
}

// collect appends to list[:count] those items of a block that touch a region, and returns the new count.
func (t *Tree) collect(list []int32, count, block int, r region, wanted Kinds, boxed bool) int {
	end := count
	for at := block; at < block+Fan; at += lanes.Width() {
		i := t.item(at, false, boxed)
		near := i.kinds.meets(wanted) && r.touches(i)
		lanes.Pack(list, end, near, lanes.Index(at))
		end += lanes.Count(near)
	}
	return end
}

// Place is where a body comes among those found: by gap, and then by row.
type Place struct {
	Gap float32
	Row int32
}

// Before reports whether p comes before q.
func (p Place) Before(q Place) bool { return p.Gap < q.Gap || p.Gap == q.Gap && p.Row < q.Row }

// promise orders the nodes of a block by how soon a search from p should visit them.
// The low bits are the node's number in its block.
func (i item) promise(p geom.Vec2, number int32) float32 {
	toMiddle := i.low.Add(i.high).Scale(0.5).Sub(p).Scale(0.125)
	return lanes.FromBits(lanes.Bits(i.apart(p, p).LenSq()+toMiddle.LenSq()+1e-20)&^(Fan-1) | number)
}

// raise moves the most promising node of a block to the top of stack[from:to], which holds it.
func raise(stack []int32, from, to, block int, promise float32) {
	first := int32(block) + lanes.Bits(lanes.Lowest(promise))&(Fan-1)
	kept := from
	for at := from; at < to; at += lanes.Width() {
		node := lanes.Load(stack, at)
		other := lanes.Index(at) < int32(to) && node != first
		lanes.Pack(stack, kept, other, node)
		kept += lanes.Count(other)
	}
	lanes.Store(stack, kept, first)
}

// Fit is the fitting of one block's boxes round the Fan blocks that start at From.
type Fit struct {
	Tree        Tree
	Block, From int
	Step        int // the size of those blocks
}

//lanes:kernel
func (f *Fit) enclose() {
	if f.Step > MaxX {
		f.encloseAll(true)
	} else {
		f.encloseAll(false)
	}
}

func (f *Fit) encloseAll(boxed bool) {
	from := f.From
	for first := 0; first < Fan; first += lanes.Width() {
		var low, high geom.Vec2
		for lane := 0; lane < lanes.Width(); lane++ {
			least, most := f.bounds(from, boxed)
			if lanes.Index(0) == int32(lane) {
				low, high = least, most
			}
			from += f.Step
		}
		lanes.Store(f.Tree.Words, f.Block+first+MinX, lanes.Bits(low.X))
		lanes.Store(f.Tree.Words, f.Block+first+MinY, lanes.Bits(low.Y))
		lanes.Store(f.Tree.Words, f.Block+first+MaxX, lanes.Bits(high.X))
		lanes.Store(f.Tree.Words, f.Block+first+MaxY, lanes.Bits(high.Y))
	}
}

func (f *Fit) bounds(block int, boxed bool) (least, most geom.Vec2) {
	low, high := geom.V(huge, huge), geom.V(-huge, -huge)
	for at := block; at < block+Fan; at += lanes.Width() {
		i := f.Tree.item(at, false, boxed)
		if i.kinds.Layers&^RowMask != 0 {
			low = geom.V(lanes.Min(low.X, i.low.X), lanes.Min(low.Y, i.low.Y))
			high = geom.V(lanes.Max(high.X, i.high.X), lanes.Max(high.Y, i.high.Y))
		}
	}
	return geom.V(lanes.Lowest(low.X), lanes.Lowest(low.Y)), geom.V(lanes.Highest(high.X), lanes.Highest(high.Y))
}

// CurveBits is how many bits of each coordinate a place on the curve tells.
const CurveBits = 11

// Curve maps points to their places along a Hilbert curve through a square.
type Curve struct {
	Size   int
	X, Y   []float32 // padded, like Places
	Places []int32
	Corner geom.Vec2
	Scale  float32 // makes coordinates from Corner less than 1 << CurveBits
}

//lanes:kernel
func (c *Curve) trace() {
	for i := 0; i < c.Size; i += lanes.Width() {
		p := geom.V(lanes.Load(c.X, i), lanes.Load(c.Y, i)).Sub(c.Corner).Scale(c.Scale)
		x, y, place := int32(p.X), int32(p.Y), int32(0)
		for level := range CurveBits {
			// These are all ones or all zeros, so that the portable back end does not branch either.
			right, up := x<<(32-CurveBits+level)>>31, y<<(32-CurveBits+level)>>31
			place = place<<2 | right&3 ^ up&1
			turn := (x^y)&^up ^ right&^up
			x, y = x^turn, y^turn
		}
		lanes.Store(c.Places, i, place)
	}
}
