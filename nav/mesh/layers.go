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
	layer  uint8        // being cut
}

// layerGrid holds a spot or 0 for each column of a tile, with an empty border.
type layerGrid [tileCells + 2][tileCells + 2]int32

// In a spot, Layer counts from 1, and 0 means none yet.
const maxLayers = math.MaxUint8

func (s *levelSource) cellsOf(index int32) image.Rectangle {
	first := image.Pt(int(index)%s.mesh.size.X, int(index)/s.mesh.size.X).Mul(tileCells)
	return image.Rect(first.X, first.Y, min(first.X+tileCells, s.width), min(first.Y+tileCells, s.depth))
}

// separateLayers gives every spot a layer. Whole runs along x stay together, so that seams are straight.
func (s *levelSource) separateLayers() error {
	var run []int32
	for index := range int32(len(s.mesh.tiles)) {
		cells, used := s.cellsOf(index), 0
		for y := range cells.Dy() {
			for x := range cells.Dx() {
				for first, end := s.Column(cells.Min.X+x, cells.Min.Y+y); first < end; first++ {
					if spot := &s.Spots[first]; !spot.Standable() || spot.Layer != 0 {
						continue
					}
					run = run[:0]
					for at := first; s.Spots[at].Standable() && x+len(run) < cells.Dx(); at = s.Spots[at].Next[voxel.East] {
						run = append(run, at)
					}
					layer := s.layerFor(run, x+1, y+1, used)
					if layer == maxLayers {
						near := s.mesh.toWorld(vec{float64(cells.Min.X + x), float64(cells.Min.Y + y)}.scale(cellSteps))
						return fmt.Errorf("more than %d floors lie above one another near (%v, %v)", maxLayers, near.X, near.Y)
					}
					if layer == used {
						s.clearLayer(layer)
						used++
					}
					copy(s.layers[layer][y+1][x+1:], run)
					for _, at := range run {
						s.Spots[at].Layer = uint8(layer + 1)
					}
				}
			}
		}
		s.mesh.tiles[index].floors = make([]floor, used)
	}
	return nil
}

func (s *levelSource) clearLayer(layer int) {
	if layer == len(s.layers) {
		s.layers = append(s.layers, new(layerGrid))
	} else {
		*s.layers[layer] = layerGrid{}
	}
}

// layerFor prefers the layer that a run continues, and then the lowest in which it fits.
func (s *levelSource) layerFor(run []int32, x, y, used int) int {
	for _, at := range run {
		if layer := int(s.Spots[s.Spots[at].Next[voxel.South]].Layer) - 1; y > 1 && layer >= 0 {
			if s.fits(s.layers[layer], run, x, y) {
				return layer
			}
			break
		}
	}
	if layer := slices.IndexFunc(s.layers[:used], func(g *layerGrid) bool { return s.fits(g, run, x, y) }); layer >= 0 {
		return layer
	}
	return used
}

func (s *levelSource) fits(g *layerGrid, run []int32, x, y int) bool {
	for i, at := range run {
		if below := g[y-1][x+i]; g[y][x+i] != 0 || below != 0 && below != s.Spots[at].Next[voxel.South] {
			return false
		}
	}
	// Voxels that touch at a corner share a height there, so they too must be on one floor.
	free := func(end int32, beside int) bool {
		corner := g[y-1][beside]
		return g[y][beside] == 0 && (corner == 0 || geom.Abs(s.Spots[corner].Surface-s.Spots[end].Surface)*s.voxelHeight <= s.mesh.climb)
	}
	return free(run[0], x-1) && free(run[len(run)-1], x+len(run))
}

func (s *levelSource) cutTile(index int32, t *tile) {
	c, cells := &s.mesh.cutter, s.cellsOf(index)
	for layer := range t.floors {
		s.clearLayer(layer)
		t.floors[layer].cells = image.Rectangle{Min: cells.Max, Max: cells.Min}
	}
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			for at, end := s.Column(x, y); at < end; at++ {
				if layer := int(s.Spots[at].Layer) - 1; layer >= 0 {
					s.layers[layer][y-cells.Min.Y+1][x-cells.Min.X+1] = at
					box := &t.floors[layer].cells
					box.Min, box.Max = image.Pt(min(box.Min.X, x), min(box.Min.Y, y)), image.Pt(max(box.Max.X, x+1), y+1)
				}
			}
		}
	}
	c.cells = carve.Resize(c.cells, tileCells*tileCells)
	for layer := range t.floors {
		f := &t.floors[layer]
		f.heights = make([]float32, 0, f.cells.Dx()*f.cells.Dy())
		clear(c.cells)
		box := f.cells.Sub(cells.Min)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				height := float32(noFloor)
				if at := s.layers[layer][y+1][x+1]; at != 0 {
					height, c.cells[y*tileCells+x] = s.base+float32(s.Spots[at].Surface*s.voxelHeight), 1
				}
				f.heights = append(f.heights, height)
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
			cell := s.mesh.cutter.cellIndex(at.add(inward))
			spot := &s.Spots[s.layers[s.layer][cell/tileCells+1][cell%tileCells+1]]
			beyond = s.Spots[spot.Next[outwards]].Layer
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
