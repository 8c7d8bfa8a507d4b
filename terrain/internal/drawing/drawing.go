// Package drawing is what maps of pixels and maps of characters share: a symbol in each cell.
package drawing

import (
	"image"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// MaxSymbols is the size of the largest legend.
const MaxSymbols = math.MaxUint16 - 256

// Drawing is a grid of symbols, each of which is an index into Legend.
type Drawing struct {
	Width  int
	Cells  []uint16 // row by row
	Legend []terrain.Soil
}

// Terrain returns the map that d shows.
func (d *Drawing) Terrain(cellSize float32) (*terrain.Map, error) {
	m, err := terrain.New(d.Width, len(d.Cells)/max(d.Width, 1), cellSize)
	if err != nil {
		return nil, err
	}
	return m, m.SetSoil(func(i int) terrain.Soil { return d.Legend[d.Cells[i]] })
}

// Find covers the cells of one symbol with rectangles, in reading order. A run of cells joins an
// equal one just above it, so a box that was drawn comes back whole.
func (d *Drawing) Find(symbol uint16, on *terrain.Map) []geom.Rect {
	var boxes []image.Rectangle
	latest := map[[2]int]int{} // by left and right edge
	for i := 0; i < len(d.Cells); i++ {
		if d.Cells[i] != symbol {
			continue
		}
		x, y := i%d.Width, i/d.Width
		run := image.Rect(x, y, x+1, y+1)
		for ; run.Max.X < d.Width && d.Cells[i+1] == symbol; i++ {
			run.Max.X++
		}
		edges := [2]int{run.Min.X, run.Max.X}
		if above, ok := latest[edges]; ok && boxes[above].Max.Y == y {
			boxes[above].Max.Y++
			continue
		}
		latest[edges], boxes = len(boxes), append(boxes, run)
	}
	areas := make([]geom.Rect, len(boxes))
	for i, box := range boxes {
		areas[i] = on.Area(box)
	}
	return areas
}
