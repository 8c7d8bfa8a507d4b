package mesh

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
	"github.com/throng/throng/nav/mesh/internal/voxel"
	"github.com/throng/throng/terrain"
)

// levelSource cuts tiles from voxels. It parts each tile's floors into layers, in which two voxels are
// side by side only if one can step between them. A layer is then cut as flat ground is.
type levelSource struct {
	*voxel.Floors
	mesh              *Mesh
	width, depth      int
	base, voxelHeight float32

	layers []*layerGrid // of one tile
	used   int
	run    [tileCells]int32
	layer  uint8 // being cut
}

// layerGrid holds a spot or 0 for each column of a tile, with an empty border.
type layerGrid struct {
	spots [tileCells + 2][tileCells + 2]int32
	used  image.Rectangle // of the tile's columns
}

// In a spot, Layer counts from 1, and 0 means none yet.
const maxLayers = math.MaxUint8

func (s *levelSource) cellsOf(index int32) image.Rectangle {
	first := image.Pt(int(index)%s.mesh.size.X, int(index)/s.mesh.size.X).Mul(tileCells)
	return image.Rect(first.X, first.Y, min(first.X+tileCells, s.width), min(first.Y+tileCells, s.depth))
}

// separateLayers gives every spot a layer, and every tile its floors.
func (s *levelSource) separateLayers() error {
	for index := range int32(len(s.mesh.tiles)) {
		cells, t := s.cellsOf(index), &s.mesh.tiles[index]
		s.used = 0
		for y := range cells.Dy() {
			if err := s.separateRow(cells, y); err != nil {
				return err
			}
		}
		for _, g := range s.layers[:s.used] {
			t.floors = append(t.floors, floor{g.used.Add(cells.Min), s.takeHeights(g)})
		}
	}
	return nil
}

// separateRow keeps whole runs along x together, so that seams are straight.
func (s *levelSource) separateRow(cells image.Rectangle, y int) error {
	spots, x := s.Spots, 0
	first, _ := s.Column(cells.Min.X, cells.Min.Y+y)
	_, end := s.Column(cells.Max.X-1, cells.Min.Y+y)
	for ; first < end; first++ {
		if spot := &spots[first]; !spot.Standable() || spot.Layer != 0 {
			continue
		}
		for _, next := s.Column(cells.Min.X+x, cells.Min.Y+y); next <= first; _, next = s.Column(cells.Min.X+x, cells.Min.Y+y) {
			x++
		}
		run := s.run[:0]
		for at := first; at < end && spots[at].Standable(); at = spots[at].Next[voxel.East] {
			run = append(run, at)
		}
		layer := s.layerFor(run, x+1, y+1)
		if layer == maxLayers {
			near := s.mesh.toWorld(vec{float64(cells.Min.X + x), float64(cells.Min.Y + y)}.scale(cellSteps))
			return fmt.Errorf("more than %d floors lie above one another near (%v, %v)", maxLayers, near.X, near.Y)
		}
		if s.used = max(s.used, layer+1); layer == len(s.layers) {
			s.layers = append(s.layers, new(layerGrid))
		}
		g := s.layers[layer]
		copy(g.spots[y+1][x+1:], run)
		g.used = g.used.Union(image.Rect(x, y, x+len(run), y+1))
		for _, at := range run {
			spots[at].Layer = uint8(layer + 1)
		}
	}
	return nil
}

// takeHeights empties a layer.
func (s *levelSource) takeHeights(g *layerGrid) []float32 {
	heights := make([]float32, g.used.Dx()*g.used.Dy())
	for y := range g.used.Dy() {
		row, out := g.spots[g.used.Min.Y+y+1][g.used.Min.X+1:][:g.used.Dx()], heights[y*g.used.Dx():]
		for x, at := range row {
			if out[x] = noFloor; at != 0 {
				out[x] = s.base + float32(s.Spots[at].Surface()*s.voxelHeight)
			}
		}
		clear(row)
	}
	g.used = image.Rectangle{}
	return heights
}

// layerFor prefers the layer that a run continues, and then the lowest in which it fits.
func (s *levelSource) layerFor(run []int32, x, y int) int {
	for _, at := range run {
		if layer := int(s.Spots[s.Spots[at].Next[voxel.South]].Layer) - 1; y > 1 && layer >= 0 {
			if s.fits(s.layers[layer], run, x, y) {
				return layer
			}
			break
		}
	}
	if layer := slices.IndexFunc(s.layers[:s.used], func(g *layerGrid) bool { return s.fits(g, run, x, y) }); layer >= 0 {
		return layer
	}
	return s.used
}

func (s *levelSource) fits(layer *layerGrid, run []int32, x, y int) bool {
	g := &layer.spots
	for i, at := range run {
		if below := g[y-1][x+i]; g[y][x+i] != 0 || below != 0 && below != s.Spots[at].Next[voxel.South] {
			return false
		}
	}
	// Voxels that touch at a corner share a height there, so they too must be on one floor.
	free := func(end int32, beside int) bool {
		corner := g[y-1][beside]
		return g[y][beside] == 0 && (corner == 0 || geom.Abs(s.Spots[corner].Surface()-s.Spots[end].Surface())*s.voxelHeight <= s.mesh.climb)
	}
	return free(run[0], x-1) && free(run[len(run)-1], x+len(run))
}

func (s *levelSource) cutTile(index int32, t *tile) {
	c, first := &s.mesh.cutter, s.cellsOf(index).Min
	c.cells = carve.Resize(c.cells, tileCells*tileCells)
	for layer, f := range t.floors {
		clear(c.cells)
		box := f.cells.Sub(first)
		for y := range box.Dy() {
			row := c.cells[(box.Min.Y+y)*tileCells+box.Min.X:]
			for x, height := range f.heights[y*box.Dx():][:box.Dx()] {
				if height != noFloor {
					row[x] = 1
				}
			}
		}
		s.layer = uint8(layer)
		c.cellBorders(c.cells, func(low, high uint8) (int32, bool) { return int32(low) - int32(high), true })
		c.cut(t, s, s.layer)
	}
}

func (s *levelSource) solids(p vec) int {
	c := &s.mesh.cutter
	return 1 - int(c.cells[c.cellIndex(p)])
}

func (*levelSource) cost(vec) uint8 { return terrain.Open }

func (s *levelSource) openings(a, b vec, visit func(a, b vec, layer uint8)) {
	along := b.sub(a).unit()
	outwards, stride := int(newRim(a, b, 0, 0, 0).facing), along.scale(cellSteps)
	inward := along.sub(along.right()).scale(cellSteps / 2) // from a corner to the middle of the voxel on the left
	from, open := a, uint8(0)
	for at := a; ; at = at.add(stride) {
		beyond := uint8(0)
		if at != b {
			middle := at.add(inward)
			spot, _ := s.Column(int(middle.x)/cellSteps, int(middle.y)/cellSteps)
			for s.Spots[spot].Layer != s.layer+1 {
				spot++
			}
			beyond = s.Spots[s.Spots[spot].Next[outwards]].Layer
		}
		if beyond != open {
			if open != 0 {
				visit(from, at, open-1)
			}
			from, open = at, beyond
		}
		if at == b {
			return
		}
	}
}
