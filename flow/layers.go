package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// MaxExtraCost is the most that a cell can cost with its layers. Open ground costs 1.
const MaxExtraCost = 4095

// LayerID names a cost layer. Zero is none.
type LayerID int32

// Weight adds a layer's costs, times Scale, to those of the terrain.
type Weight struct {
	Layer LayerID
	Scale float32
}

// Grid is a patch of costs on squares of any size.
type Grid struct {
	Origin geom.Vec2 // the least corner of the first square
	Step   float32   // the side of a square, in world units
	Width  int
	Values []float32 // by rows. What is negative or not a number counts as 0
}

// layer holds extra costs by cell, for the sectors that have any. Cell n is on node n+1.
type layer struct {
	sheets  []*sheet // by sector
	spare   []*sheet
	made    int     // sheets, spare or not
	touched []int32 // sectors written since the last commit
	changed []int32 // sectors that the last commit found different
}

type sheet struct {
	costs   [tileSize]uint16 // in sixteenths
	digest  uint64           // as of the last commit; 0 for no costs
	touched bool
}

// NewLayer returns an empty cost layer, for such things as congestion or danger. Routes that weigh
// it follow its changes in turn, on a small share of the budget.
func (r *Router) NewLayer() LayerID {
	size := sectorsOf(r.terrain)
	k := slices.Index(r.layers, nil)
	if k < 0 {
		k, r.layers = len(r.layers), append(r.layers, nil)
	}
	r.layers[k] = &layer{sheets: make([]*sheet, size.X*size.Y)}
	return LayerID(k + 1)
}

func (r *Router) layer(id LayerID) (*layer, error) {
	if id < 1 || int(id) > len(r.layers) || r.layers[id-1] == nil {
		return nil, invalid("no layer %d", id)
	}
	return r.layers[id-1], nil
}

// RemoveLayer frees a layer that no open route weighs. Its id may be given out again.
func (r *Router) RemoveLayer(id LayerID) error {
	l, err := r.layer(id)
	if err != nil {
		return err
	}
	for _, g := range r.grounds {
		if slices.ContainsFunc(g.tolls, func(t *tolls) bool { return t.layer == l }) {
			return invalid("layer %d is in use", id)
		}
	}
	r.layers[id-1] = nil
	return nil
}

// ClearLayer sets a layer's costs to 0. What is drawn again before the next Update costs no work.
func (r *Router) ClearLayer(id LayerID) error {
	l, err := r.layer(id)
	if err != nil {
		return err
	}
	for sector, s := range l.sheets {
		if s != nil {
			clear(l.write(sector).costs[:])
		}
	}
	return nil
}

// Stamp adds a cost to the cells of a layer whose centres lie within radius of center.
func (r *Router) Stamp(id LayerID, center geom.Vec2, radius, cost float32) error {
	l, err := r.layer(id)
	if err != nil {
		return err
	}
	if !inRange(center) || !(radius >= 0 && radius <= maxCoord) || !(cost >= 0) {
		return invalid("stamp at %v with radius %v and cost %v", center, radius, cost)
	}
	size, across, amount := r.terrain.CellSize(), sectorsOf(r.terrain), uint32(sixteenths(cost))
	middle, reach := center.Scale(1/size).Add(geom.V(0.5, 0.5)), radius/size
	nodes := nodesIn(geom.Rect{Min: middle, Max: middle}.Grow(reach))
	for sector, box := range overlaps(nodes, across) {
		s, origin := l.write(sector), image.Pt(sector%across.X, sector/across.X).Mul(sectorSide)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				if c := &s.costs[tileIndex(x-origin.X, y-origin.Y)]; vec(image.Pt(x, y)).Sub(middle).LenSq() <= reach*reach {
					*c = uint16(min(uint32(*c)+amount, MaxExtraCost*costScale))
				}
			}
		}
	}
	return nil
}

// SetLayer replaces the costs of the cells whose centres lie under a grid.
func (r *Router) SetLayer(id LayerID, grid Grid) error {
	l, err := r.layer(id)
	if err != nil {
		return err
	}
	if grid.Width <= 0 || len(grid.Values)%grid.Width != 0 || !(grid.Step > 0 && grid.Step <= maxCoord) || !inRange(grid.Origin) {
		return invalid("grid of %d values, %d wide, with step %v, at %v", len(grid.Values), grid.Width, grid.Step, grid.Origin)
	}
	size, across, height := r.terrain.CellSize(), sectorsOf(r.terrain), len(grid.Values)/grid.Width
	first, step := grid.Origin.Scale(1/size).Add(geom.V(0.5, 0.5)), grid.Step/size
	last := first.Add(vec(image.Pt(grid.Width, height)).Scale(step))
	nodes := image.Rectangle{nodesIn(geom.Rect{Min: first}).Min, nodesIn(geom.Rect{Min: last}).Min}
	for sector, box := range overlaps(nodes, across) {
		origin := image.Pt(sector%across.X, sector/across.X).Mul(sectorSide)
		var columns [sectorSide + 1]int
		for k := range box.Dx() {
			columns[k] = min(floor((float32(box.Min.X+k)-first.X)/step), grid.Width-1)
		}
		var costs [sectorSide + 1]uint16
		lastRow, anyCost := -1, false
		for y := box.Min.Y; y < box.Max.Y; y++ {
			if row := min(floor((float32(y)-first.Y)/step), height-1); row != lastRow {
				lastRow = row
				for k, column := range columns[:box.Dx()] {
					costs[k] = sixteenths(grid.Values[row*grid.Width+column])
					anyCost = anyCost || costs[k] != 0
				}
			}
			if anyCost || l.sheets[sector] != nil {
				copy(l.write(sector).costs[tileIndex(box.Min.X-origin.X, y-origin.Y):], costs[:box.Dx()])
			}
		}
	}
	return nil
}

func sixteenths(cost float32) uint16 {
	if !(cost > 0) {
		return 0
	}
	return uint16(float32(min(cost, MaxExtraCost)*costScale) + 0.5)
}

// overlaps yields each sector that holds some of the nodes, and those nodes.
func overlaps(nodes image.Rectangle, size image.Point) func(yield func(int, image.Rectangle) bool) {
	return func(yield func(int, image.Rectangle) bool) {
		span := sectorSpan(nodes, size)
		for y := span.Min.Y; y < span.Max.Y; y++ {
			for x := span.Min.X; x < span.Max.X; x++ {
				box := image.Rect(0, 0, sectorSide+1, sectorSide+1).Add(image.Pt(x, y).Mul(sectorSide)).Intersect(nodes)
				if !box.Empty() && !yield(y*size.X+x, box) {
					return
				}
			}
		}
	}
}

// write returns a sector's sheet, to be changed.
func (l *layer) write(sector int) *sheet {
	s := l.sheets[sector]
	if s == nil {
		if len(l.spare) == 0 {
			// Several at once, so that a spreading crowd seldom allocates.
			slab := make([]sheet, min(max(l.made, 16), len(l.sheets)-l.made))
			l.made += len(slab)
			l.spare = slices.Grow(l.spare, l.made)
			for i := range slab {
				l.spare = append(l.spare, &slab[i])
			}
		}
		s, l.spare = l.spare[len(l.spare)-1], l.spare[:len(l.spare)-1]
		l.sheets[sector] = s
	}
	if !s.touched {
		s.touched, l.touched = true, append(l.touched, int32(sector))
	}
	return s
}

func (s *sheet) sum() (digest uint64) {
	for i := 0; i+4 <= tileSize; i += 4 {
		if c := s.costs[i : i+4]; c[0]|c[1]|c[2]|c[3] != 0 {
			digest = mix(digest+uint64(i), uint64(c[0])|uint64(c[1])<<16|uint64(c[2])<<32|uint64(c[3])<<48) | 1
		}
	}
	return digest
}

// commit finds the sectors whose costs really changed, and takes back the sheets that are empty.
func (l *layer) commit() {
	l.changed = l.changed[:0]
	for _, sector := range l.touched {
		s := l.sheets[sector]
		digest := s.sum()
		if digest != s.digest {
			l.changed = append(l.changed, sector)
		}
		s.digest, s.touched = digest, false
		if digest == 0 {
			l.sheets[sector], l.spare = nil, append(l.spare, s)
		}
	}
	l.touched = l.touched[:0]
}
