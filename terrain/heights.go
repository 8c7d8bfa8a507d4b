package terrain

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/throng/throng/internal/state"
)

// heights is what a Map has been told of how high its cells are.
type heights struct {
	tiles    map[image.Point]*tileHeights // replaced and never changed, so clones share them
	checksum uint64
}

type tileHeights [tileCells]float32

// natural marks a cell that has been given no height.
const natural = -1

var endlessHeight = float32(math.Inf(1))

func checkHeight(height float32) error {
	if height >= 0 {
		return nil
	}
	return fmt.Errorf("a height of %v is not zero or more", height)
}

// heightOf gives a footprint or a polygon its default.
func heightOf(given float32, solid bool, classes Classes) float32 {
	if given == 0 && solid && classes&Surface == Surface {
		return endlessHeight
	}
	return given
}

func (f Footprint) heightHash() uint64 {
	if f.Height == 0 {
		return 0
	}
	return state.Mix(state.Mix(pack(f.Cells)) + uint64(math.Float32bits(f.Height)))
}

func pack(cells image.Rectangle) uint64 {
	return uint64(cells.Min.X)<<48 | uint64(cells.Min.Y)<<32 | uint64(cells.Max.X)<<16 | uint64(cells.Max.Y)
}

// SetHeight sets how high some cells block sight, whatever they cost: a low wall, tall grass, or with zero a chasm.
// Until then, a cell that is Blocked for every surface class is endlessly high, and any other is flat.
func (m *Map) SetHeight(cells image.Rectangle, height float32) error {
	return m.setHeight(cells, max(height, 0), checkHeight(height))
}

// ClearHeight undoes SetHeight.
func (m *Map) ClearHeight(cells image.Rectangle) error { return m.setHeight(cells, natural, nil) }

func (m *Map) setHeight(cells image.Rectangle, height float32, heightErr error) error {
	cells, err := m.checkEdit(Surface, cells)
	if err := cmp.Or(err, heightErr); err != nil {
		return err
	}
	m.giveHeights(cells, func(image.Point) float32 { return height })
	return nil
}

func (m *Map) giveHeights(cells image.Rectangle, heightAt func(image.Point) float32) {
	if m.heights.tiles == nil {
		m.heights.tiles = map[image.Point]*tileHeights{}
	}
	for tile, part := range tiles(cells) {
		given := new(*cmp.Or(m.heights.tiles[tile], naturalTile))
		for cell := range points(part) {
			at, index, height := &given[indexInTile(cell)], uint64(cell.Y*m.size.X+cell.X)<<32, heightAt(cell)
			m.heights.checksum += state.Mix(index|uint64(math.Float32bits(height))) - state.Mix(index|uint64(math.Float32bits(*at)))
			*at = height
		}
		m.heights.tiles[tile] = given
	}
	m.record(Surface, cells)
}

var naturalTile = func() *tileHeights {
	var tile tileHeights
	for i := range tile {
		tile[i] = natural
	}
	return &tile
}()

// heightsIn works out how high sight is blocked in the cells of a tile, footprints included.
func (m *Map) heightsIn(tile image.Point, cells image.Rectangle, out *tileHeights) {
	given := cmp.Or(m.heights.tiles[tile], naturalTile)
	surface := m.layers[:Air]
	var covers [Air]*cover
	for class, l := range surface {
		covers[class] = l.covers[tile]
	}
	for cell := range points(cells) {
		i := indexInTile(cell)
		if out[i] = given[i]; out[i] != natural {
			continue
		}
		out[i] = endlessHeight
		for class, l := range surface {
			base := l.cost[cell.Y*m.size.X+cell.X]
			if covers[class] != nil {
				base = covers[class].base[i]
			}
			if base != Blocked {
				out[i] = 0
				break
			}
		}
	}
	for _, id := range m.footprintsIn[tile] {
		f := m.footprints[id]
		for cell := range points(f.Cells.Intersect(cells)) {
			out[indexInTile(cell)] = max(out[indexInTile(cell)], heightOf(f.Height, f.Solid(), f.Classes))
		}
	}
}
