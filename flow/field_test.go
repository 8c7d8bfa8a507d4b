package flow_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func fieldTo(m *terrain.Map, body flow.Body, goals ...flow.Goal) *flow.Field {
	field := new(flow.Field)
	check(field.Build(must(flow.NewGround(m, body)), goals...))
	return field
}

func degrees(a, b geom.Vec2) float64 {
	return math.Abs(math.Atan2(float64(a.Cross(b)), float64(a.Dot(b)))) * 180 / math.Pi
}

// clutter returns a map strewn with walls and, if maxCost is above 1, dear ground.
func clutter(rng *rand.Rand, side, count, size, maxCost int) *terrain.Map {
	m := mapWith(side, side)
	for range count {
		cost := terrain.Blocked
		if maxCost > 1 && rng.IntN(2) == 0 {
			cost = uint8(1 + rng.IntN(maxCost))
		}
		check(m.Fill(0, randomCells(rng, m, size), cost))
	}
	return m
}

func randomCells(rng *rand.Rand, m *terrain.Map, size int) image.Rectangle {
	at := image.Pt(rng.IntN(m.Width()), rng.IntN(m.Height()))
	return image.Rectangle{at, at.Add(image.Pt(1+rng.IntN(size), 1+rng.IntN(size)))}.Intersect(m.Cells())
}

func randomOpenCell(rng *rand.Rand, m *terrain.Map) image.Point {
	for {
		if cell := randomCells(rng, m, 1).Min; m.Cost(terrain.Ground, cell) != terrain.Blocked {
			return cell
		}
	}
}

// eightWay is the oracle: Bellman and Ford's distances to a cell, without corner cutting.
func eightWay(m *terrain.Map, goal image.Point) map[image.Point]float64 {
	dist := map[image.Point]float64{goal: 0}
	open := func(x, y int) bool { return m.Cost(terrain.Ground, image.Pt(x, y)) != terrain.Blocked }
	for todo := []image.Point{goal}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		for k := range 9 {
			step := image.Pt(k%3-1, k/3-1)
			next := at.Add(step)
			d := dist[at] + math.Hypot(float64(step.X), float64(step.Y))*float64(m.Cost(terrain.Ground, next))
			if old, seen := dist[next]; open(next.X, next.Y) && open(at.X, next.Y) && open(next.X, at.Y) && (!seen || d < old-1e-9) {
				dist[next], todo = d, append(todo, next)
			}
		}
	}
	return dist
}

func TestFieldIsStraightOnOpenGround(t *testing.T) {
	goal := geom.V(100.3, 99.1)
	field := fieldTo(mapWith(200, 200), soldier, flow.Point(goal))
	for angle := 0.0; angle < 2*math.Pi; angle += 0.01 {
		for reach, limit := range map[float32]float64{0.4: 0.01, 20: 3, 90: 2} {
			away := geom.V(float32(math.Cos(angle)), float32(math.Sin(angle)))
			h := field.At(goal.Add(away.Scale(reach)))
			if off := degrees(h.Dir, away.Neg()); off > limit || geom.Abs(h.Distance-reach) > 0.02*reach {
				t.Fatalf("%v from the goal at angle %.2f: %+v, off by %.2f degrees", reach, angle, h, off)
			}
		}
	}
}

func TestFieldAgreesWithEightWaySearch(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := clutter(rng, 70, 150, 6, 1)
		goal := randomOpenCell(rng, m)
		field, oracle := fieldTo(m, soldier, flow.Point(m.CellCenter(goal))), eightWay(m, goal)
		for range 1000 {
			cell := randomOpenCell(rng, m)
			want, reachable := oracle[cell]
			h := field.At(m.CellCenter(cell))
			// An 8-way path is at most 8.3% longer than the line that it stands for.
			if d := float64(h.Distance); reachable != (h.Status == flow.Ready) || reachable && (d > want*1.01+0.01 || d < want/1.09) {
				t.Fatalf("seed %d, cell %v: %+v, want about %v", seed, cell, h, want)
			}
		}
	}
}

func TestFieldLeadsFromAnyPointWithoutCrossingWalls(t *testing.T) {
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m := clutter(rng, 50, 300, 2, 1+int(seed%2)*9)
		goal := m.CellCenter(randomOpenCell(rng, m))
		field := fieldTo(m, soldier, flow.Point(goal))
		for range 40 {
			path := []geom.Vec2{m.CellCenter(randomOpenCell(rng, m)).Add(geom.V(rng.Float32()-0.5, rng.Float32()-0.5))}
			for p := path[0]; field.At(p).Status == flow.Ready && p.Sub(goal).Len() > 0.2; path = append(path, p) {
				if p = p.Add(field.At(p).Dir.Scale(0.2)); len(path) > 3000 {
					t.Fatalf("seed %d: stuck at %v on the way from %v", seed, p, path[0])
				}
			}
			checkClear(t, m, path)
		}
	}
}

func TestBodiesPassExactlyTheGapsThatTheyFit(t *testing.T) {
	for _, cell := range []float32{1, 0.1, 3} {
		for gap := 1; gap <= 7; gap++ {
			m := must(terrain.New(70, 40, cell))
			check(m.Fill(0, image.Rect(30, 0, 33, 15), terrain.Blocked))
			check(m.Fill(0, image.Rect(30, 15+gap, 33, 40), terrain.Blocked))
			for _, width := range []float32{-0.7, -0.3, 0, 0.1, 0.6} {
				field := fieldTo(m, flow.Body{Radius: (float32(gap) + width) * cell / 2}, flow.Point(geom.V(60, 20).Scale(cell)))
				if h := field.At(geom.V(10, 20).Scale(cell)); (h.Status == flow.Ready) != (width <= 0) {
					t.Errorf("cells of %v, gap of %d, body wider by %v: %v", cell, gap, width, h.Status)
				}
			}
		}
	}
}

func TestThinWallsBlockAndTheirDoorsAdmit(t *testing.T) {
	for _, x := range []float32{20, 20.25, 20.5, 31.5} {
		for _, radius := range []float32{0.1, 0.5, 1} {
			for _, door := range []float32{0, 2} {
				m := mapWith(60, 40)
				check(m.AddObstacle([]geom.Vec2{{X: x, Y: 0}, {X: x, Y: 30}}, 0))
				check(m.AddObstacle([]geom.Vec2{{X: x, Y: 30 + door}, {X: x, Y: 40}}, 0))
				h := fieldTo(m, flow.Body{Radius: radius}, flow.Point(geom.V(x+1, 5))).At(geom.V(x-0.05, 5))
				if (h.Status == flow.Ready) != (door > 0) || door > 0 && (h.Distance < 50 || h.Dir.X > 0.01) {
					t.Errorf("wall at %v, radius %v, door of %v: %+v", x, radius, door, h)
				}
			}
		}
	}
}

func TestCellsThatTouchAtCornersAreAWall(t *testing.T) {
	m := mapWith(40, 40)
	for i := range 40 {
		check(m.Fill(0, image.Rect(i, i, i+1, i+1), terrain.Blocked))
	}
	if h := fieldTo(m, flow.Body{Radius: 0.1}, flow.Point(geom.V(9.9, 10.1))).At(geom.V(10.1, 9.9)); h.Status != flow.Stranded {
		t.Errorf("%+v", h)
	}
}

func TestFieldSeesEditsAndLeadsOutOfFootprints(t *testing.T) {
	m := mapWith(60, 60)
	ground := must(flow.NewGround(m, soldier))
	must(m.Place(terrain.Footprint{Cells: image.Rect(10, 10, 30, 30)}))
	var field flow.Field
	check(field.Build(ground, flow.Area(geom.R(55, 0, 60, 60))))
	if h := field.At(geom.V(13, 20.5)); h.Status != flow.Ready || h.Dir != geom.V(-1, 0) {
		t.Errorf("inside the footprint: %+v", h)
	}
	if h := field.At(geom.V(57, 20)); h != (flow.Heading{Status: flow.Ready}) {
		t.Errorf("inside the goal: %+v", h)
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	m, nan := mapWith(10, 10), float32(math.NaN())
	for _, body := range []flow.Body{{}, {Radius: nan}, {Radius: 65}, {Radius: 1, Class: 9}} {
		if _, err := flow.NewGround(m, body); !errors.Is(err, flow.ErrInvalid) {
			t.Errorf("%+v: %v", body, err)
		}
	}
	if _, err := flow.NewGround(terrain.Plane(), soldier); !errors.Is(err, flow.ErrInvalid) {
		t.Errorf("endless plane: %v", err)
	}
	field := fieldTo(m, soldier, flow.Point(geom.V(5, 5)))
	for _, goals := range [][]flow.Goal{nil, {flow.Point(geom.V(nan, 0))}, {flow.Area(geom.R(2, 2, 1, 3))}, {{Range: -1}}} {
		if err := field.Build(must(flow.NewGround(m, soldier)), goals...); !errors.Is(err, flow.ErrInvalid) {
			t.Errorf("%+v: %v", goals, err)
		}
	}
	for p, want := range map[geom.Vec2]flow.Status{{X: 1, Y: 1}: flow.Ready, {X: nan}: flow.NoRoute, {X: 3e38, Y: -3e38}: flow.Stranded} {
		if h := field.At(p); h.Status != want {
			t.Errorf("at %v: %+v", p, h)
		}
	}
}
