package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

// Cells is brush for bodies that reach no further than the eight cells round their own, as most do.
// It reads the planes off those cells, and needs no list of walls.
type Cells struct {
	Bodies
	CellSize, Columns, Rows, Shrink float32

	Around []int32 // as terrain.Map.OpenAround takes and gives them
	Boxes  []Box
	Walls  halfplane.Walls
	Left   int // how many bodies still have a Reach
}

// Box is a rectangle of cells that includes both corners. It is empty if Left > Right.
type Box struct{ Left, Top, Right, Bottom int }

// AllOpen is Around with nothing solid.
const AllOpen = 1<<9 - 1

const centerOpen = 1 << 4

// cell returns the cell of the map that is nearest to a body, and whether that holds it.
func (c *Cells) cell(i int) (column, row int32, holds bool) {
	x, y := lanes.Load(c.X, i)/c.CellSize, lanes.Load(c.Y, i)/c.CellSize
	holds = x >= 0 && x < c.Columns && y >= 0 && y < c.Rows
	if holds {
		column, row = int32(x), int32(y)
	}
	return column, row, holds
}

// locate gives each body's cell, and at each batch's first body the corners of the box of those that have a Reach.
//
//lanes:kernel
func (c *Cells) locate() {
	for i := 0; i < c.Size; i += lanes.Width() {
		column, row, _ := c.cell(i)
		lanes.Store(c.Around, i, row<<16|column)
		low, high := geom.V(c.Columns, c.Rows), geom.V(-1, -1)
		if lanes.Load(c.Reach, i) > 0 && lanes.Index(i) < int32(c.Size) {
			low, high = geom.V(float32(column), float32(row)), geom.V(float32(column), float32(row))
		}
		box := &c.Boxes[i]
		box.Left, box.Top = lanes.Shared(int32(lanes.Lowest(low.X))), lanes.Shared(int32(lanes.Lowest(low.Y)))
		box.Right, box.Bottom = lanes.Shared(int32(lanes.Highest(high.X))), lanes.Shared(int32(lanes.Highest(high.Y)))
	}
}

// skirt sets the Reach of those that it serves to zero.
//
//lanes:kernel
func (c *Cells) skirt() {
	left := 0
	for i := 0; i < c.Size; i += lanes.Width() {
		column, row, holds := c.cell(i)
		open, reach := lanes.Load(c.Around, i), lanes.Load(c.Reach, i)
		if lanes.Index(i) >= int32(c.Size) {
			reach = 0
		}
		served := holds && open&centerOpen != 0 && reach <= c.CellSize
		left += lanes.Count(reach > 0 && !served)
		if served {
			lanes.Store(c.Reach, i, 0)
		} else {
			reach = 0
		}
		count := 0
		if lanes.Any(open != AllOpen && reach > 0) {
			pos := geom.V(lanes.Load(c.X, i), lanes.Load(c.Y, i))
			low := pos.Sub(geom.V(float32(column), float32(row)).Scale(c.CellSize))
			high := pos.Sub(geom.V(float32(column+1), float32(row+1)).Scale(c.CellSize))
			// Each side sees to one of its corners.
			count = c.side(i, count, reach, open, 1<<3, 1<<0, 1<<1, geom.V(1, 0), low)
			count = c.side(i, count, reach, open, 1<<1, 1<<2, 1<<5, geom.V(0, 1), geom.V(high.X, low.Y))
			count = c.side(i, count, reach, open, 1<<5, 1<<8, 1<<7, geom.V(-1, 0), high)
			count = c.side(i, count, reach, open, 1<<7, 1<<6, 1<<3, geom.V(0, -1), geom.V(low.X, high.Y))
		}
		c.Walls.Counts[i] = count
	}
	c.Left = left
}

// side adds the plane of one side of the cell, or else that of a corner that juts out between it and the next.
// away leads from the corner to the body. It returns the new count.
func (c *Cells) side(i, count int, reach float32, open, side, corner, next int32, normal, away geom.Vec2) int {
	distance, solid := normal.Dot(away), open&side == 0
	if length := away.Len(); !solid && length > 0 {
		normal, distance, solid = away.Scale(1/length), length, open&(corner|next) == next
	}
	solid = solid && distance < reach && reach > 0
	plane := c.slowed(i, halfplane.Plane{Normal: normal, Offset: float32(lanes.Load(c.Radius, i)*c.Shrink) - distance})
	if !solid {
		plane = halfplane.Plane{}
	}
	c.Walls.Planes.Store(count, i, plane)
	return count + lanes.Some(solid)
}
