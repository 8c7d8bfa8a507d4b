package mesh

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
	"github.com/throng/throng/terrain"
)

// cutter holds the scratch memory for building a tile.
type cutter struct {
	origin    vec // of the tile
	segments  []carve.Segment
	tangled   bool // whether the segments may cross
	onlyCells bool // whether every wall is made of the faces of cells
	carver    carve.Carver
	pieces    carve.Polygons
	buckets   carve.Groups

	walls   []terrain.Wall
	margins []vec // closed loops, one for each wall
	ends    []int32
	cells   []uint8

	degrees, queue []int32
	chain, bends   []gate
}

// begin empties a tile and the cutter.
func (c *cutter) begin(m *Mesh, index int32) *tile {
	c.origin, c.segments, c.tangled = m.tileOrigin(index), c.segments[:0], false
	c.margins, c.ends = c.margins[:0], c.ends[:0]
	t := &m.tiles[index]
	t.polys, t.corners, t.beyond, t.rims = t.polys[:0], t.corners[:0], t.beyond[:0], t.rims[:0]
	return t
}

// line adds the part of a segment that lies in the tile. Its ends must be lattice points.
func (c *cutter) line(a, b vec, rise int32) {
	a, b = a.sub(c.origin), b.sub(c.origin)
	if min(a.x, a.y, b.x, b.y) <= 0 || max(a.x, a.y, b.x, b.y) >= tileSteps {
		d, enter, leave := b.sub(a), 0.0, 1.0
		for _, axis := range [2][2]float64{{a.x, d.x}, {a.y, d.y}} {
			if at, speed := axis[0], axis[1]; speed != 0 {
				low, high := -at/speed, (tileSteps-at)/speed
				enter, leave = max(enter, min(low, high)), min(leave, max(low, high))
			} else if at <= 0 || at >= tileSteps {
				return
			}
		}
		if enter >= leave {
			return
		}
		a, b = a.towards(b, enter).rounded(), a.towards(b, leave).rounded()
	}
	if a != b {
		c.segments = append(c.segments, carve.Segment{A: onLattice(a), B: onLattice(b), Rise: rise})
	}
}

func onLattice(p vec) carve.Point  { return carve.Point{X: int32(p.x), Y: int32(p.y)} }
func offLattice(p carve.Point) vec { return vec{float64(p.X), float64(p.Y)} }

// A sheet is one layer of ground in a tile, which nowhere lies over itself.
type sheet interface {
	// solids counts the shapes, of those whose outlines were added, that cover a point.
	solids(p vec) int
	cost(p vec) uint8
	// openings calls visit for each stretch of an outer edge that may lead on to another sheet.
	openings(a, b vec, visit func(a, b vec, layer uint8))
}

// flat supplies the openings of ground with one layer: its edges along the tile's border.
type flat struct{}

func (flat) openings(a, b vec, visit func(a, b vec, layer uint8)) {
	if a.x == b.x && int(a.x)%tileSteps == 0 || a.y == b.y && int(a.y)%tileSteps == 0 {
		visit(a, b, 0)
	}
}

// cut adds to the tile the polygons of what the segments leave uncovered, and forgets the segments.
func (c *cutter) cut(t *tile, ground sheet, layer uint8) {
	c.splitBorders()
	segments := c.segments
	if c.segments = c.segments[:0]; c.tangled {
		segments = c.carver.Untangle(tileSteps, segments)
	}
	c.carver.Triangulate(tileSteps, segments)
	c.carver.Label(func(x, y float64) int {
		p := c.origin.add(vec{x, y})
		return ground.solids(p) + c.marginsOver(p)
	}, func(depth int, x, y float64) uint8 {
		if depth > 0 {
			return 0
		}
		return ground.cost(c.origin.add(vec{x, y}))
	})
	c.carver.Merge(&c.pieces)

	firstPoly, firstCorner := int32(len(t.polys)), int32(len(t.corners))
	t.polys = slices.Grow(t.polys, len(c.pieces.Labels))
	t.corners, t.beyond = slices.Grow(t.corners, len(c.pieces.Corners)), slices.Grow(t.beyond, len(c.pieces.Corners))
	for i, corner := range c.pieces.Corners {
		beyond := c.pieces.Beyond[i]
		if beyond >= 0 {
			beyond += firstPoly
		}
		t.corners, t.beyond = append(t.corners, c.origin.add(offLattice(corner)).narrow()), append(t.beyond, beyond)
	}
	addRim := func(a, b vec, other uint8) { t.rims = append(t.rims, newRim(a, b, int32(len(t.polys)), layer, other)) }
	corners := span{to: firstCorner}
	for i, cost := range c.pieces.Labels {
		corners = span{corners.to, firstCorner + c.pieces.Ends[i]}
		for at := corners.from; at < corners.to; at++ {
			if t.beyond[at] < 0 {
				edge := t.edge(corners, at)
				ground.openings(widen(edge.right), widen(edge.left), addRim)
			}
		}
		t.polys = append(t.polys, polygon{corners: corners, cost: cost, layer: layer})
	}
}

// longestBorder is the widest gate between grounds of different cost. The best place to cross depends on all
// that follows, so a search must be offered many.
const longestBorder = 6 * cellSteps

func (c *cutter) splitBorders() {
	for i, s := range c.segments {
		if s.Rise != 0 {
			continue
		}
		a, b := offLattice(s.A), offLattice(s.B)
		parts := int(a.distance(b)/longestBorder) + 1
		for part := 1; part < parts; part++ {
			at := onLattice(a.towards(b, float64(part)/float64(parts)).rounded())
			c.segments = append(c.segments, carve.Segment{A: c.segments[i].A, B: at})
			c.segments[i].A = at
		}
	}
}

// edge returns the edge of a polygon that starts at one of its corners, as seen from inside.
func (t *tile) edge(corners span, at int32) gate {
	if at+1 == corners.to {
		return gate{t.corners[corners.from], t.corners[at]}
	}
	return gate{t.corners[at+1], t.corners[at]}
}

// A tile is divided into buckets, each of which lists the polygons whose bounding boxes meet it.
const (
	bucketsAcross = 32
	bucketSteps   = tileSteps / bucketsAcross
)

func bucketOf(at float64) int { return min(max(int(at/bucketSteps), 0), bucketsAcross-1) }

// finish indexes a tile whose sheets have all been cut.
func (c *cutter) finish(t *tile) {
	t.sortedRims = append(t.sortedRims[:0], t.rims...)
	slices.SortFunc(t.sortedRims, compareRims)
	for i := range t.polys {
		corners := within(t.corners, t.polys[i].corners)
		box := geom.Rect{Min: corners[0], Max: corners[0]}
		for _, corner := range corners[1:] {
			box = box.Include(corner)
		}
		low, high := widen(box.Min).sub(c.origin), widen(box.Max).sub(c.origin)
		x0, x1, y1 := bucketOf(low.x), bucketOf(high.x), bucketOf(high.y)
		for y := bucketOf(low.y); y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				c.buckets.Add(y*bucketsAcross+x, int32(i))
			}
		}
	}
	c.buckets.Sort(bucketsAcross * bucketsAcross)
	t.buckets = c.buckets.Clone()
}

// cellBorders adds a segment along each run of borders between the tile's cells for which divide returns true.
// It is given the lower cell of a pair and the higher, and returns how much deeper the higher lies.
func (c *cutter) cellBorders(cells []uint8, divide func(low, high uint8) (rise int32, divided bool)) {
	type run struct {
		start, rise int32
		open        bool
	}
	// advance moves a run on to a border, and returns the run that has ended there, if any.
	advance := func(r *run, at int32, low, high uint8) (ended run) {
		now := run{start: at}
		if low != high {
			now.rise, now.open = divide(low, high)
		}
		if now.open != r.open || now.rise != r.rise {
			ended, *r = *r, now
		}
		return ended
	}
	add := func(x0, y0, x1, y1, rise int32) {
		c.segments = append(c.segments, carve.Segment{
			A: carve.Point{X: x0 * cellSteps, Y: y0 * cellSteps}, B: carve.Point{X: x1 * cellSteps, Y: y1 * cellSteps}, Rise: rise})
	}
	var columns [tileCells + 1]run
	var blank [tileCells + 1]uint8
	rows := [2][tileCells + 1]uint8{}
	for y := range int32(tileCells + 1) {
		row, below := &rows[y%2], &rows[(y+1)%2]
		if *row = blank; y < tileCells {
			copy(row[:], cells[y*tileCells:][:tileCells])
		}
		if y > 0 && *row == *below {
			continue
		}
		var across run
		for x := int32(0); x <= tileCells; x++ {
			// Where eight cells are as in the row below, nothing starts or ends between them.
			for !across.open && y > 0 && x > 0 && x+8 <= tileCells && [9]uint8(row[x-1:]) == [9]uint8(below[x-1:]) {
				x += 8
			}
			if y > 0 && y < tileCells && (across.open || below[x] != row[x]) {
				if ended := advance(&across, x, below[x], row[x]); ended.open {
					add(ended.start, y, x, y, ended.rise)
				}
			}
			if x > 0 && x < tileCells && (columns[x].open || row[x-1] != row[x]) {
				if ended := advance(&columns[x], y, row[x-1], row[x]); ended.open {
					add(x, y, x, ended.start, ended.rise)
				}
			}
		}
	}
}

// cellIndex returns which of the tile's cells holds a point.
func (c *cutter) cellIndex(p vec) int {
	return min(int(p.y-c.origin.y)/cellSteps, tileCells-1)*tileCells + min(int(p.x-c.origin.x)/cellSteps, tileCells-1)
}
