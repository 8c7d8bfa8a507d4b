package sense_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// walk relaxes steps between cells until nothing changes.
func walk(ground *terrain.Map, from image.Point) (distance [ruinsSide][ruinsSide]float64) {
	open := func(x, y int) bool { return !ground.SolidCell(terrain.Hover, image.Pt(x, y)) }
	for i := range ruinsSide * ruinsSide {
		distance[i/ruinsSide][i%ruinsSide] = 99
	}
	distance[from.Y][from.X] = 0
	for todo := []image.Point{from}; len(todo) > 0; todo = todo[1:] {
		c := todo[0]
		for i := range 9 {
			x, y := c.X+i%3-1, c.Y+i/3-1
			via := distance[c.Y][c.X] + math.Hypot(float64(x-c.X), float64(y-c.Y))
			if open(x, y) && open(x, c.Y) && open(c.X, y) && via < distance[y][x]-1e-9 {
				distance[y][x], todo = via, append(todo, image.Pt(x, y))
			}
		}
	}
	return distance
}

func TestHearingAgainstWalking(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	s := newScene(t, kernel.Config{Terrain: ruins(r)}, sense.Config{Profiles: []sense.Profile{{}}})
	for i := range 300 {
		p := s.openSpot(r)
		s.stand(p.X, p.Y, kernel.Team(i%3))
	}
	empty, muffled := must(terrain.New(ruinsSide, ruinsSide, 1)), 0
	for tag := range int32(25) {
		noise := sense.Noise{Pos: s.openSpot(r), Loudness: 40 * r.Float32(), Ignore: kernel.TeamsOf(2), Tag: tag}
		check(s.senses.MakeNoise(noise))
		s.Step()
		heard := map[kernel.ID]sense.Event{}
		for _, e := range s.senses.Events() {
			heard[e.Agent] = e
		}
		view, from := s.View(), s.ground.CellAt(noise.Pos)
		round, direct := walk(s.ground, from), walk(empty, from)
		for row, id := range view.IDs {
			cell, straight := s.ground.CellAt(view.Pos(row)), float64(view.Pos(row).Sub(noise.Pos).Len())
			left := float64(noise.Loudness) - straight - (round[cell.Y][cell.X] - direct[cell.Y][cell.X])
			e, ok := heard[id]
			if ok && (view.Team[row] == 2 || math.Abs(float64(e.Loudness)-left) > 0.05 || e.Tag != tag) || !ok && left > 0.05 && view.Team[row] != 2 {
				t.Fatalf("%v at %v heard %+v of %+v, want %v left", id, view.Pos(row), e, noise, left)
			}
			if trace, _ := s.senses.LastKnown(id); ok && trace.Pos != noise.Pos {
				t.Fatalf("%v remembers %+v", id, trace)
			}
			if left < 0 && straight < float64(noise.Loudness) {
				muffled++
			}
		}
	}
	if muffled < 100 {
		t.Errorf("walls muffled only %d", muffled)
	}
}

func TestHearingRoundAPolygon(t *testing.T) {
	for _, ground := range []*terrain.Map{terrain.Plane(), must(terrain.New(100, 100, 0.5))} {
		check(ground.AddObstacle([]geom.Vec2{geom.V(25.1, 17), geom.V(25.1, 33)}, 0))
		s := newScene(t, kernel.Config{Terrain: ground}, sense.Config{Profiles: []sense.Profile{{}, {Deaf: true}, {Flying: true}}})
		source, behind, deaf, bird := s.stand(24, 25, 0), s.stand(26, 25, 1), s.stand(22, 25, 1), s.stand(27, 26, 1)
		check(s.senses.SetProfile(deaf, 1))
		check(s.senses.SetProfile(bird, 2))
		for _, c := range []struct {
			who      kernel.ID
			loudness float32
			events   int
		}{{behind, 15, 0}, {behind, 19, 1}, {source, 19, 0}, {deaf, 19, 0}, {bird, 4, 1}} {
			check(s.senses.MakeNoise(sense.Noise{Pos: geom.V(24.9, 25), Loudness: c.loudness, Source: source}))
			if events := s.run(2, c.who); len(events) != c.events {
				t.Errorf("%+v: %v", c, events)
			}
		}
	}
}

func TestANoiseGetsOutOfItsBuilding(t *testing.T) {
	s := field(t, sense.Config{})
	must(s.Place(terrain.Footprint{Cells: image.Rect(10, 10, 16, 16)}))
	listener := s.stand(20, 13, 0)
	check(s.senses.MakeNoise(sense.Noise{Pos: geom.V(13, 13), Loudness: 10}))
	if events := s.run(1, listener); len(events) != 1 || events[0].Loudness != 3 {
		t.Errorf("%v, want one noise with 3 left", events)
	}
}
