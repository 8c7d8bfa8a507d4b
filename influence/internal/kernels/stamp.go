package kernels

import "github.com/throng/throng/internal/lanes"

// Tile is the number of cells in a row that the stamping kernels take at once on the widest back end.
const Tile = 4 * lanes.MaxWidth

// Group is the number of a stencil's columns that Convolution sums in one pass.
const Group = 4

// Convolution adds to a run of cells what the piles round them contribute, whatever the walls.
//
// A stencil is the same when mirrored in either axis. So it adds the rows above and below to each
// other, sums each column of one quadrant, and then adds those sums from the left and the right.
type Convolution struct {
	Piles, Out []float32
	From, To   int // whole tiles
	Stride     int
	Reach      int
	Halo       int // Reach, rounded up to whole vectors

	Heights []int     // of each group of columns
	Weights []float32 // by group, row and column; halved on the axes, which are added twice
	Columns []float32 // scratch: Stride + Tile for each column
}

//lanes:kernel
func (c *Convolution) convolve() {
	pitch, start := c.Stride+Tile, c.From-c.Halo
	for i := start; i < c.To+c.Halo; i += 2 * lanes.Width() {
		weight, column := 0, i-start
		for group := 0; group < len(c.Heights); group++ {
			var sums [2 * Group]float32
			above, below := i, i
			for row := c.Heights[group]; row > 0; row-- {
				for v := range 2 {
					pair := lanes.Load(c.Piles, above+v*lanes.Width()) + lanes.Load(c.Piles, below+v*lanes.Width())
					for j := range Group {
						sums[v*Group+j] += float32(pair * c.Weights[weight+j])
					}
				}
				above, below, weight = above-c.Stride, below+c.Stride, weight+Group
			}
			for j := range Group {
				lanes.Store(c.Columns, column, sums[j])
				lanes.Store(c.Columns, column+lanes.Width(), sums[Group+j])
				column += pitch
			}
		}
	}
	for i := c.From; i < c.To; i += 4 * lanes.Width() {
		var sums [4]float32
		left, right := i-start, i-start
		for dx := 0; dx <= c.Reach; dx++ {
			for v := range 4 {
				sums[v] += lanes.Load(c.Columns, left+v*lanes.Width()) + lanes.Load(c.Columns, right+v*lanes.Width())
			}
			left, right = left+pitch-1, right+pitch+1
		}
		for v := range 4 {
			addTo(c.Out, i+v*lanes.Width(), sums[v])
		}
	}
}

func addTo(values []float32, i int, v float32) { lanes.Store(values, i, lanes.Load(values, i)+v) }

// Tap is a cell of a stencil, on a tree of lines that leads out from the middle.
type Tap struct {
	Offset, Parent int // from the middle, in memory
	Level          int // its parent's distance from the middle in steps, times Tile
	Descendants    int // the taps that follow it and hang from it
	Link           int32
	Weight         float32
}

// Walk is Convolution for cells near walls: a pile counts only if the line to it is linked all the way.
type Walk struct {
	Piles, Out []float32
	Links      []int32
	From, To   int // whole tiles
	Middle     float32
	Taps       []Tap   // depth first
	Clear      []int32 // scratch: a Tile for each level, with all bits set where the line has come through
}

//lanes:kernel
func (w *Walk) walk() {
	for i := w.From; i < w.To; i += 4 * lanes.Width() {
		var sums [4]float32
		for v := range 4 {
			sums[v] = float32(lanes.Load(w.Piles, i+v*lanes.Width()) * w.Middle)
			lanes.Store(w.Clear, v*lanes.Width(), -1)
		}
		for t := 0; t < len(w.Taps); t++ {
			tap, through := w.Taps[t], int32(0)
			for v := range 4 {
				lane, mask := v*lanes.Width(), int32(0)
				if lanes.Load(w.Clear, tap.Level+lane)&lanes.Load(w.Links, i+tap.Parent+lane)&tap.Link != 0 {
					mask = -1
				}
				lanes.Store(w.Clear, tap.Level+Tile+lane, mask)
				pile := lanes.FromBits(lanes.Bits(lanes.Load(w.Piles, i+tap.Offset+lane)) & mask)
				sums[v] += float32(pile * tap.Weight)
				through |= mask
			}
			if lanes.Count(through != 0) == 0 {
				t += tap.Descendants
			}
		}
		for v := range 4 {
			addTo(w.Out, i+v*lanes.Width(), sums[v])
		}
	}
}
