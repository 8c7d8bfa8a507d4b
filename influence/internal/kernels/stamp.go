package kernels

import "github.com/throng/throng/internal/lanes"

// Tile is the number of cells in a row that Convolution takes at once on the widest back end.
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
	stride, pitch, start := c.Stride, c.Stride+Tile, c.From-c.Halo
	for i := start; i < c.To+c.Halo; i += 2 * lanes.Width() {
		weight, column := 0, i-start
		for group := 0; group < len(c.Heights); group++ {
			var sums [2 * Group]float32
			above, below := i, i
			for row := c.Heights[group]; row > 0; row-- {
				var weights [Group]float32
				for j := range Group {
					weights[j] = c.Weights[weight+j]
				}
				for v := range 2 {
					pair := lanes.Load(c.Piles, above+v*lanes.Width()) + lanes.Load(c.Piles, below+v*lanes.Width())
					for j := range Group {
						sums[v*Group+j] += float32(pair * weights[j])
					}
				}
				above, below, weight = above-stride, below+stride, weight+Group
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

// Band is the number of rows that Walk and Extent take at once.
const Band = 8

// Tap is a cell of a stencil, on a tree of lines that leads out from the middle.
type Tap struct {
	Offset      int   // from the middle, among the piles
	Parent      int   // likewise, to the word of Walk.Links that holds the link from its parent
	Level       int   // its parent's distance from the middle in steps, times lanes.MaxWidth
	Descendants int   // the taps that follow it and hang from it
	Lift        int32 // the factor that brings that link's byte to the top of the word
	Weight      float32
}

// Walk is Convolution for a band of cells near walls: a pile counts only if the line to it is linked
// all the way. It follows the lines of all the band's rows at once, with a bit for each.
type Walk struct {
	Piles, Out       []float32
	Links            []int32 // each byte is one direction, in a cell and in those below it
	From, To, Stride int
	Middle           float32
	Taps             []Tap   // depth first
	Through          []int32 // scratch: for each level, the rows whose lines have come so far
}

// worthSkipping is the fewest taps that repay a branch that is hard to predict.
const worthSkipping = 12

//lanes:kernel
func (w *Walk) walk() {
	stride := w.Stride
	for i := w.From; i < w.To; i += lanes.Width() {
		var sums [Band]float32
		for row := range Band {
			sums[row] = float32(lanes.Load(w.Piles, i+row*stride) * w.Middle)
		}
		lanes.Store(w.Through, 0, 1<<Band-1)
		for t := 0; t < len(w.Taps); t++ {
			tap := w.Taps[t]
			through := lanes.Load(w.Through, tap.Level) & (lanes.Load(w.Links, i+tap.Parent) * tap.Lift >> (32 - Band))
			lanes.Store(w.Through, tap.Level+lanes.MaxWidth, through)
			for row := range Band {
				if through&(1<<row) == 1<<row {
					sums[row] += float32(lanes.Load(w.Piles, i+tap.Offset+row*stride) * tap.Weight)
				}
			}
			if tap.Descendants >= worthSkipping {
				if lanes.Count(through != 0) == 0 {
					t += tap.Descendants
				}
			}
		}
		for row := range Band {
			addTo(w.Out, i+row*stride, sums[row])
		}
	}
}
