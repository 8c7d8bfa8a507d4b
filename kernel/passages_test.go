package kernel_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// twoRooms returns rooms 20 cells wide, joined by a passage one cell wide with some corners.
func twoRooms(corners []image.Point) *terrain.Map {
	m := walledMap(70, 30, image.Rect(20, 0, 50, 30))
	for i := range corners[1:] {
		leg := image.Rectangle{corners[i], corners[i+1]}.Canon()
		check(m.Fill(terrain.Surface, image.Rectangle{leg.Min, leg.Max.Add(image.Pt(1, 1))}, terrain.Open))
	}
	return m
}

// wantSwap sends a crowd from each of twoRooms to the other, to a point each or on an order a side.
// Some cells may be the goals of agents who are there already.
func wantSwap(t *testing.T, corners, residents []image.Point, ownGoals bool, radii ...float32) {
	const each, ticks = 50, 6000
	w, random := newWorld(t, kernel.Config{Terrain: twoRooms(corners), Workers: 1}), rand.New(rand.NewPCG(1, 1))
	for _, cell := range residents {
		home := w.Config().Terrain.CellCenter(cell)
		check(w.MoveEach([]kernel.ID{must(w.Spawn(kernel.Agent{Pos: home, Radius: radii[0], MaxSpeed: 4}))}, []geom.Vec2{home}))
	}
	var sides [2][]kernel.ID
	for side := range sides {
		var goals []geom.Vec2
		spots := random.Perm(6 * 14)
		for i, cell := range random.Perm(18 * 28)[:each] {
			pos := geom.V(float32(side*50+cell%18)+1.5, float32(cell/18)+1.5)
			sides[side] = append(sides[side], must(w.Spawn(kernel.Agent{Pos: pos, Radius: radii[i%len(radii)], MaxSpeed: 4})))
			goals = append(goals, geom.V(float32((1-side)*57+spots[i]%6*2)+1.5, float32(spots[i]/6*2)+1.5))
		}
		if ownGoals {
			check(w.MoveEach(sides[side], goals))
		} else {
			check(w.Move(sides[side], kernel.To(geom.V(float32(64-side*58), 15))))
		}
	}
	for len(sides[0])+len(sides[1]) > 0 {
		if run(w, 50); w.Tick() > ticks {
			t.Fatalf("%d and %d have not got through", len(sides[0]), len(sides[1]))
		}
		for _, id := range slices.Concat(sides[:]...) {
			if x := posOf(w, id).X; x > 20 && x < 50 {
				wantState(t, w, kernel.Moving, id)
			}
		}
		sides[0] = slices.DeleteFunc(sides[0], func(id kernel.ID) bool { return posOf(w, id).X > 52 })
		sides[1] = slices.DeleteFunc(sides[1], func(id kernel.ID) bool { return posOf(w, id).X < 18 })
	}
}

func TestCrowdsPassAWindingSingleFileBothWays(t *testing.T) {
	for name, corners := range map[string][]image.Point{
		"doubling back": {{20, 10}, {40, 10}, {40, 16}, {26, 16}, {26, 22}, {50, 22}},
		"stairs":        {{20, 10}, {24, 10}, {24, 12}, {27, 12}, {27, 15}, {29, 15}, {29, 18}, {33, 18}, {33, 20}, {36, 20}, {36, 23}, {50, 23}},
	} {
		t.Run(name+"/own goals", func(t *testing.T) { wantSwap(t, corners, nil, true, 0.4) })
		t.Run(name+"/residents", func(t *testing.T) { wantSwap(t, corners, corners[2:4], true, 0.4) })
		t.Run(name+"/orders", func(t *testing.T) { wantSwap(t, corners, nil, false, 0.4) })
		t.Run(name+"/nearly two abreast", func(t *testing.T) { wantSwap(t, corners, nil, true, 0.27, 0.34, 0.41, 0.48) })
	}
}

// A crowd that queues at a corner is some 15 bodies deep, so the other stream must reach outside that.
func TestStreamSwingsWideOfACorner(t *testing.T) {
	w := onMap(t, 200, 130, image.Rect(100, 0, 102, 80))
	ids, goals := spawnBlock(w, geom.V(130, 30), 20, 300), []geom.Vec2{}
	for _, id := range ids {
		goals = append(goals, posOf(w, id).Sub(geom.V(100, 0)))
	}
	check(w.MoveEach(ids, goals))
	var berths []float32
	for len(ids) > 0 && w.Tick() < 1500 {
		run(w, 5)
		ids = slices.DeleteFunc(ids, func(id kernel.ID) bool {
			pos := posOf(w, id)
			if pos.X < 101 {
				berths = append(berths, pos.Y-80)
			}
			return pos.X < 101
		})
	}
	if slices.Sort(berths); len(ids) > 0 || berths[len(berths)*19/20] < 10 {
		t.Errorf("%d have not passed, and the others did at %.0f", len(ids), berths)
	}
}
