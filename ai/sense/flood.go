package sense

import (
	"image"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// The costs of steps between cells, whose ratio is within 0.2% of the square root of 2.
const (
	straight = 12
	diagonal = 17
)

// The marks of cells that have no distance.
const (
	unreached = math.MaxInt32
	closed    = -1
)

// planeCells is how many cells a noise carries on a plane, which has none of its own.
const planeCells = 64

// flood measures how much further than in a straight line a noise must go to get round walls.
// It is Dijkstra's search with a ring of buckets, and goes only as far as it is asked to.
type flood struct {
	ground *terrain.Map
	open   bool // no wall is near
	corner geom.Vec2
	size   float32 // of a cell
	window image.Rectangle
	source image.Point

	distance []int32 // by cell of the window, whose border is closed
	buckets  [diagonal + 1][]int32
	reached  int32 // distances below this are final
	waiting  int
	walls    []terrain.Wall
}

func (f *flood) cellAt(p geom.Vec2) image.Point {
	p = p.Sub(f.corner)
	return image.Pt(int(math.Floor(float64(p.X/f.size))), int(math.Floor(float64(p.Y/f.size))))
}

func (f *flood) index(cell image.Point) int {
	return (cell.Y-f.window.Min.Y)*f.window.Dx() + cell.X - f.window.Min.X
}

func (f *flood) start(ground *terrain.Map, from geom.Vec2, loudness float32) {
	f.ground, f.corner, f.size = ground, geom.Vec2{}, ground.CellSize()
	if ground.Endless() {
		f.corner, f.size = from, max(loudness, 1e-6)/planeCells
	}
	// Steps in eight directions make a way up to 8.3% longer than it is.
	reach := int(loudness/f.size*1.09) + 4
	f.source = f.cellAt(from)
	f.window = image.Rectangle{Min: f.source, Max: f.source.Add(image.Pt(1, 1))}.Inset(-reach)
	if ground.Endless() {
		f.closePolygons(from, reach)
	} else {
		f.window = f.window.Intersect(ground.Cells().Inset(-1))
		f.closeCells()
	}
	for i := range f.buckets {
		f.buckets[i] = f.buckets[i][:0]
	}
	f.reached, f.waiting = 0, 0
	if !f.open {
		f.eachDoor(from, f.offer)
	}
}

func (f *flood) clear() {
	width, cells := f.window.Dx(), f.window.Dx()*f.window.Dy()
	f.distance = resized(f.distance, cells)
	for x := range width {
		f.distance[x], f.distance[cells-1-x] = closed, closed
	}
	for row := width; row < cells-width; row += width {
		line := f.distance[row:][:width]
		for x := range line {
			line[x] = unreached
		}
		line[0], line[width-1] = closed, closed
	}
}

// closeCells closes those that no surface class can enter, so water carries sound. A noise
// that is made inside a footprint gets out of it.
func (f *flood) closeCells() {
	f.clear()
	f.open = true
	m, inner := f.ground, f.window.Inset(1)
	id, _ := m.FootprintAt(terrain.Ground, f.source)
	own, _ := m.Footprint(id)
	if !own.Solid() {
		own = terrain.Footprint{}
	}
	for y := inner.Min.Y; y < inner.Max.Y; y++ {
		for i, cost := range m.Costs(terrain.Ground)[y*m.Width():][inner.Min.X:inner.Max.X] {
			cell := image.Pt(inner.Min.X+i, y)
			if shut(m, terrain.Ground, cell, cost) && !cell.In(own.Cells) && f.shutToAll(cell) {
				f.distance[f.index(cell)], f.open = closed, false
			}
		}
	}
}

func shut(m *terrain.Map, class terrain.Class, cell image.Point, cost uint8) bool {
	return cost == terrain.Blocked || m.SolidCell(class, cell)
}

func (f *flood) shutToAll(cell image.Point) bool {
	for _, class := range [...]terrain.Class{terrain.Hover, terrain.Water} {
		if !f.ground.Shares(terrain.Ground, class) && !shut(f.ground, class, cell, f.ground.Cost(class, cell)) {
			return false
		}
	}
	return true
}

// closePolygons closes the cells that the edges of polygons pass through.
func (f *flood) closePolygons(from geom.Vec2, reach int) {
	area := geom.Rect{Min: from, Max: from}.Grow(float32(float32(reach) * f.size))
	f.walls = f.ground.Walls(terrain.Hover, area, f.walls[:0])
	if f.open = len(f.walls) == 0; f.open {
		return
	}
	f.clear()
	for _, wall := range f.walls {
		// Marks half a cell apart make a chain that no step gets through, as none cuts a corner.
		nearest := from.OnSegment(wall.A, wall.B)
		for _, end := range [...]geom.Vec2{wall.A, wall.B} {
			span := end.Sub(nearest).Limit(area.Size().X)
			marks := int(2*span.Len()/f.size) + 1
			for i := range marks + 1 {
				if p := nearest.Add(span.Scale(float32(i) / float32(marks))); area.Contains(p) && f.cellAt(p).In(f.window) {
					f.distance[f.index(f.cellAt(p))] = closed
				}
			}
		}
	}
}

// eachDoor visits the cell of a point or, if that is closed, the open ones round it that no wall parts it from.
func (f *flood) eachDoor(p geom.Vec2, visit func(index int, cost int32)) {
	own := f.cellAt(p)
	if own.In(f.window) && f.distance[f.index(own)] != closed {
		visit(f.index(own), 0)
		return
	}
	for i := range 9 {
		cell := own.Add(image.Pt(i%3-1, i/3-1))
		center := f.corner.Add(geom.V(float32(cell.X)+0.5, float32(cell.Y)+0.5).Scale(f.size))
		if cell.In(f.window) && f.distance[f.index(cell)] != closed && !f.ground.Crosses(terrain.Hover, p, center) {
			visit(f.index(cell), unhindered(own, cell))
		}
	}
}

// unhindered returns the cost from one cell to another if nothing is in the way.
func unhindered(a, b image.Point) int32 {
	x, y := max(a.X-b.X, b.X-a.X), max(a.Y-b.Y, b.Y-a.Y)
	return int32(straight*max(x, y) + (diagonal-straight)*min(x, y))
}

func (f *flood) offer(index int, distance int32) {
	if distance < f.distance[index] {
		f.distance[index] = distance
		bucket := &f.buckets[uint32(distance)%uint32(len(f.buckets))]
		*bucket = append(*bucket, int32(index))
		f.waiting++
	}
}

// advance settles the cells at the next distance.
func (f *flood) advance() {
	bucket, width, here := &f.buckets[uint32(f.reached)%uint32(len(f.buckets))], f.window.Dx(), f.reached
	for _, cell := range *bucket {
		i := int(cell)
		if f.distance[i] != here {
			continue
		}
		for _, x := range [...]int{-1, 1} {
			f.offer(i+x, here+straight)
			f.offer(i+x*width, here+straight)
			for _, y := range [...]int{-width, width} {
				if f.distance[i+x+y] > here+diagonal && f.distance[i+x] != closed && f.distance[i+y] != closed {
					f.offer(i+x+y, here+diagonal)
				}
			}
		}
	}
	f.waiting -= len(*bucket)
	*bucket = (*bucket)[:0]
	f.reached++
}

// detour returns how much walls add to the way to a point, or anything above most if it is more than that.
func (f *flood) detour(to geom.Vec2, most float32) float32 {
	if f.open {
		return 0
	}
	direct, best := unhindered(f.source, f.cellAt(to)), int32(unreached)
	limit := direct + int32(most/f.size*straight) + 1
	f.eachDoor(to, func(index int, cost int32) {
		for f.waiting > 0 && f.reached < min(f.distance[index], limit) {
			f.advance()
		}
		if f.distance[index] <= limit {
			best = min(best, f.distance[index]+cost)
		}
	})
	return float32(float32(best-direct) * (f.size / straight))
}
