package mesh_test

import (
	"image"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/queue"
	"github.com/throng/throng/terrain"
)

// anyAngle finds true shortest paths between the cells of a map, by A* on the graph of corners that see
// each other. It shares no geometry with the mesh. Its points are in half cells, so that centres are whole.
type anyAngle struct {
	*terrain.Map
	costs   []uint8
	corners []image.Point
	blocked []image.Point // by corner: towards its blocked cell
	index   []int32       // by grid point: a corner, or -1
	sees    map[int32][]int32
	best    []float64
	open    queue.Heap
}

func newAnyAngle(m *terrain.Map) *anyAngle {
	o := &anyAngle{Map: m, costs: m.Costs(terrain.Ground), sees: map[int32][]int32{}}
	for y := range m.Height() + 1 {
		for x := range m.Width() + 1 {
			count, towards := 0, image.Point{}
			for _, d := range [4]image.Point{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
				if o.solid(2*x+d.X, 2*y+d.Y) {
					count, towards = count+1, d
				}
			}
			if o.index = append(o.index, -1); count == 1 {
				o.index[len(o.index)-1] = int32(len(o.corners))
				o.corners, o.blocked = append(o.corners, image.Pt(2*x, 2*y)), append(o.blocked, towards)
			}
		}
	}
	o.best = make([]float64, len(o.corners))
	return o
}

func (o *anyAngle) solid(x, y int) bool {
	return x < 0 || y < 0 || x >= 2*o.Width() || y >= 2*o.Height() || o.costs[y/2*o.Width()+x/2] == terrain.Blocked
}

// pinched reports whether a grid point lies between two blocked cells that touch only there.
func (o *anyAngle) pinched(x, y int) bool {
	return o.solid(x-1, y-1) && o.solid(x+1, y+1) || o.solid(x+1, y-1) && o.solid(x-1, y+1)
}

// look visits the points with whole coordinates that can be seen from p. It sweeps row by row, keeping the
// ranges of slope that are still lit. A ray that only squeezes between two corners is left out: a path along
// it bends at them, if by nothing.
func (o *anyAngle) look(p image.Point, visit func(x, y int)) {
	for _, d := range [4]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		for at := p; ; {
			left, right := at.Add(image.Pt(min(d.X, 0)-d.Y*d.Y, min(d.Y, 0)-d.X*d.X)), at.Add(image.Pt(min(d.X, 0), min(d.Y, 0)))
			across := at.X*d.Y + at.Y*d.X
			if o.solid(right.X, right.Y) && (across%2 != 0 || o.solid(left.X, left.Y)) {
				break
			}
			at = at.Add(d)
			if visit(at.X, at.Y); at.X%2 == 0 && at.Y%2 == 0 && o.pinched(at.X, at.Y) {
				break
			}
		}
	}
	for _, up := range [2]int{1, -1} {
		first := [2]float64{float64(p.X), float64(p.X)}
		row := p.Y + min(up, 0)
		for !o.solid(int(first[0])-1, row) {
			first[0]--
		}
		for !o.solid(int(first[1]), row) {
			first[1]++
		}
		lit, next := [][2]float64{{first[0] - float64(p.X), first[1] - float64(p.X)}}, [][2]float64(nil)
		for rows := 1.0; len(lit) > 0; rows++ {
			y := p.Y + up*int(rows)
			next = next[:0]
			for _, slopes := range lit {
				if slopes[0] >= slopes[1] {
					continue
				}
				from, to := float64(p.X)+slopes[0]*rows, float64(p.X)+slopes[1]*rows
				for x := int(math.Ceil(from - 1e-9)); float64(x) <= to+1e-9; x++ {
					visit(x, y)
				}
				next = o.lightRow(next, p.X, y+min(up, 0), rows, slopes)
			}
			lit, next = next, lit
		}
	}
}

// lightRow appends the slopes that get through the next row.
func (o *anyAngle) lightRow(lit [][2]float64, origin, row int, rows float64, slopes [2]float64) [][2]float64 {
	from := origin + int(math.Floor(min(slopes[0]*rows, slopes[0]*(rows+1)))) - 1
	to := origin + int(math.Ceil(max(slopes[1]*rows, slopes[1]*(rows+1)))) + 1
	for x := max(from, 0); x < min(to, 2*o.Width()); x++ {
		start := x
		for x < to && !o.solid(x, row) {
			x++
		}
		left, right := float64(start-origin), float64(x-origin)
		if low, high := max(slopes[0], left/rows, left/(rows+1)), min(slopes[1], right/rows, right/(rows+1)); low < high {
			lit = append(lit, [2]float64{low, high})
		}
	}
	return lit
}

// cornersFrom lists the corners that a path from p can go round, and reports whether p sees a goal.
func (o *anyAngle) cornersFrom(p, goal image.Point) (corners []int32, seen bool) {
	o.look(p, func(x, y int) {
		seen = seen || x == goal.X && y == goal.Y
		if (x|y)&1 == 0 {
			if c := o.index[y/2*(o.Width()+1)+x/2]; c >= 0 && (x-p.X)*o.blocked[c].X*(y-p.Y)*o.blocked[c].Y <= 0 {
				corners = append(corners, c)
			}
		}
	})
	return corners, seen
}

func halfCells(a, b image.Point) float64 {
	d := a.Sub(b)
	return math.Sqrt(float64(d.X*d.X+d.Y*d.Y)) / 2
}

// length is infinite where there is no path.
func (o *anyAngle) length(start, goal image.Point) float64 {
	first, direct := o.cornersFrom(start, goal)
	if direct || start == goal {
		return halfCells(start, goal)
	}
	last := map[int32]bool{}
	ends, _ := o.cornersFrom(goal, start)
	for _, c := range ends {
		last[c] = true
	}
	for i := range o.best {
		o.best[i] = math.Inf(1)
	}
	o.open.Reset()
	relax := func(from image.Point, spent float64, corners []int32) {
		for _, c := range corners {
			if cost := spent + halfCells(from, o.corners[c]); cost < o.best[c]-1e-9 {
				o.best[c] = cost
				o.open.Push(queue.Key(cost+halfCells(o.corners[c], goal), 0), c)
			}
		}
	}
	relax(start, 0, first)
	for closed := make([]bool, len(o.corners)); !o.open.Empty(); {
		c := o.open.Pop()
		if last[c] {
			return o.best[c] + halfCells(o.corners[c], goal)
		}
		if !closed[c] {
			closed[c] = true
			relax(o.corners[c], o.best[c], o.neighbors(c))
		}
	}
	return math.Inf(1)
}

func (o *anyAngle) neighbors(c int32) []int32 {
	tangent, known := o.sees[c]
	if !known {
		all, _ := o.cornersFrom(o.corners[c], image.Pt(-1, -1))
		for _, other := range all {
			if d := o.corners[other].Sub(o.corners[c]); d.X*o.blocked[c].X*d.Y*o.blocked[c].Y <= 0 {
				tangent = append(tangent, other)
			}
		}
		o.sees[c] = tangent
	}
	return tangent
}

// entersBlockedCell reports whether a segment reaches into the inside of a blocked cell. Cells must be 1 wide.
func entersBlockedCell(m *terrain.Map, from, to geom.Vec2) bool {
	const margin = 1e-9
	if from.X > to.X {
		from, to = to, from
	}
	x0, y0, x1, y1 := float64(from.X), float64(from.Y), float64(to.X), float64(to.Y)
	for x := math.Floor(x0); x < x1; x++ {
		enter, leave := y0, y1
		if x0 != x1 {
			enter, leave = y0+(y1-y0)*(max(x, x0)-x0)/(x1-x0), y0+(y1-y0)*(min(x+1, x1)-x0)/(x1-x0)
		}
		for y := math.Floor(min(enter, leave) + margin); y < max(enter, leave)-margin; y++ {
			if m.SolidCell(terrain.Ground, image.Pt(int(x), int(y))) {
				return true
			}
		}
	}
	return false
}
