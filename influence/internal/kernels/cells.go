// Package kernels holds the hot loops of influence maps, with one cell or agent in each lane.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// The links of a cell: the neighbours that no wall parts it from. South is towards greater y.
const (
	East = 1 << iota
	South
	West
	North
	SouthEast
	SouthWest
	NorthWest
	NorthEast
)

// Tiny is the magnitude below which a value becomes zero, so that decay ends and never meets a denormal.
const Tiny = 1e-9

// Nowhere is the cell of a point that is off the map.
const Nowhere = -1

// Lattice places cells in the world and in memory.
type Lattice struct {
	Origin        geom.Vec2
	CellSize      float32
	Size          geom.Vec2 // in cells
	First, Stride int32
}

// Cell returns the index of the cell that holds p, or Nowhere. The map includes its edges.
func (l Lattice) Cell(p geom.Vec2) int32 {
	x, y := (p.X-l.Origin.X)/l.CellSize, (p.Y-l.Origin.Y)/l.CellSize
	cell := int32(Nowhere)
	if x >= 0 && x <= l.Size.X && y >= 0 && y <= l.Size.Y {
		cell = l.First + int32(lanes.Min(y, l.Size.Y-1))*l.Stride + int32(lanes.Min(x, l.Size.X-1))
	}
	return cell
}

// Locator finds the cells of the agents from From to To, which must be a whole number of vectors.
type Locator struct {
	Lattice  Lattice
	From, To int
	X, Y     []float32
	Cells    []int32
	// Least and Most are widened to hold every cell found.
	Least, Most int
}

//lanes:kernel
func (l *Locator) locate() {
	lattice := l.Lattice
	least, most := int32(l.Least), int32(l.Most)
	for i := l.From; i < l.To; i += lanes.Width() {
		cell := lattice.Cell(geom.V(lanes.Load(l.X, i), lanes.Load(l.Y, i)))
		lanes.Store(l.Cells, i, cell)
		most = max(most, cell)
		if cell != Nowhere {
			least = min(least, cell)
		}
	}
	l.Least = lanes.Shared(int32(lanes.Lowest(float32(least))))
	l.Most = lanes.Shared(int32(lanes.Highest(float32(most))))
}

// Extent finds the first and the last column of a tile that hold something in a band of rows.
// Without any, First is greater than Last.
type Extent struct {
	Values                []float32 // from the tile's corner
	Rows, Stride          int
	First, Last, Negative int // Negative counts the lanes that met a value below zero
}

//lanes:kernel
func (e *Extent) measure() {
	first, last, least := int32(Tile), int32(-1), float32(0)
	for x := 0; x < Tile; x += lanes.Width() {
		var bits int32
		for row := 0; row < e.Rows; row++ {
			v := lanes.Load(e.Values, x+row*e.Stride)
			least, bits = lanes.Min(least, v), bits|lanes.Bits(v)
		}
		if bits != 0 {
			first, last = min(first, lanes.Index(x)), lanes.Index(x)
		}
	}
	e.First = lanes.Shared(int32(lanes.Lowest(float32(first))))
	e.Last = lanes.Shared(int32(lanes.Highest(float32(last))))
	e.Negative = lanes.Count(least < 0)
}
