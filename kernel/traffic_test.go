package kernel_test

import (
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// swing counts an agent's changes of mind: turns across the line between the doors, after which
// it goes further than it could be jostled.
type swing struct {
	furthest, way float32
	turns         int
}

func (s *swing) see(y float32) {
	const jostle = 5
	switch moved := y - s.furthest; {
	case moved*s.way > 0:
		s.furthest = y
	case geom.Abs(moved) > jostle:
		if s.way != 0 {
			s.turns++
		}
		s.furthest, s.way = y, moved
	}
}

func TestCrowdSharesTwoDoorsWithoutSwinging(t *testing.T) {
	const count, wall, window = 400, 40, 100
	w := onMap(t, 60, 50, image.Rect(wall, 0, wall+1, 12), image.Rect(wall, 15, wall+1, 34), image.Rect(wall, 37, wall+1, 50))
	ids := spawnBlock(w, geom.V(4, 2), 20, count)
	check(w.Move(ids, kernel.Exit(geom.R(56, 0, 60, 28))))
	swings, through := map[kernel.ID]*swing{}, map[kernel.ID]bool{}
	var windows [][2]int // who passed each door
	for tick := 0; len(through) < count; tick++ {
		if tick == 3000 {
			t.Fatalf("only %d got through", len(through))
		}
		if tick%window == 0 {
			windows = append(windows, [2]int{})
		}
		w.Step()
		view := w.View()
		for row, id := range view.IDs {
			switch y := view.Y[row]; {
			case through[id]:
			case view.X[row] > wall:
				through[id] = true
				windows[len(windows)-1][int(y/25)]++
			case swings[id] == nil:
				swings[id] = &swing{furthest: y}
			default:
				swings[id].see(y)
			}
		}
	}
	var turns [4]int
	for _, s := range swings {
		turns[min(s.turns, 3)]++
	}
	// A door that has fallen out of use is not taken up again.
	var total, revivals [2]int
	for k, passed := range windows {
		for door, n := range passed {
			if n > 0 && total[door] > 0 && windows[k-1][door] == 0 {
				revivals[door]++
			}
			total[door] += n
		}
	}
	t.Logf("by door and window: %v; agents by changes of mind: %v", windows, turns)
	if min(total[0], total[1]) < count/5 || revivals != [2]int{} || turns[2] > count/20 || turns[3] > 0 {
		t.Error("the crowd swings, or does not share")
	}
}

// A map that is solid all over has no walls to keep an agent on it.
func TestAnAgentFlungOffTheMapCanBeHeldAndChased(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(40, 30, image.Rect(0, 0, 40, 30)), Dt: kernel.MaxTime})
	ids := []kernel.ID{must(w.Spawn(kernel.Agent{Pos: geom.V(5, 5), Radius: 0.5, MaxSpeed: kernel.MaxSpeed}))}
	chaser := must(w.Spawn(kernel.Agent{Pos: geom.V(30, 20), Radius: 0.5, Class: terrain.Air}))
	check(w.Move(ids, kernel.Drive(geom.V(-kernel.MaxSpeed, 0))))
	check(w.Move([]kernel.ID{chaser}, kernel.Chase(ids[0], 1)))
	run(w, 20)
	check(w.Move(ids, kernel.Hold()))
	run(w, 2)
	if pos := posOf(w, ids[0]); !(pos.X < -10*kernel.MaxCoord) {
		t.Errorf("it got only to %v", pos)
	}
}
