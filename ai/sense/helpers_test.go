package sense_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type scene struct {
	*kernel.World
	senses *sense.Senses
	ground *terrain.Map
}

func newScene(t testing.TB, world kernel.Config, config sense.Config) scene {
	w := must(kernel.New(world))
	t.Cleanup(w.Close)
	return scene{w, must(sense.New(w, config)), w.Config().Terrain}
}

func (s scene) stand(x, y float32, team kernel.Team) kernel.ID {
	id := must(s.Spawn(kernel.Agent{Pos: geom.V(x, y), Radius: 0.4, MaxSpeed: 3, Team: team}))
	check(s.Move([]kernel.ID{id}, kernel.Hold()))
	return id
}

// run steps, and returns the events of one agent.
func (s scene) run(ticks int, agent kernel.ID) (events []sense.Event) {
	for range ticks {
		s.Step()
		for _, e := range s.senses.Events() {
			if e.Agent == agent {
				events = append(events, e)
			}
		}
	}
	return events
}

const ruinsSide = 70

// ruins is a map strewn with walls, low walls and ponds.
func ruins(r *rand.Rand) *terrain.Map {
	ground := must(terrain.New(ruinsSide, ruinsSide, 1))
	for i := range 75 {
		cells := image.Rect(0, 0, 1, 7)
		if r.IntN(2) == 0 {
			cells = image.Rect(0, 0, 7, 1)
		}
		cells = cells.Add(image.Pt(r.IntN(ruinsSide), r.IntN(ruinsSide)))
		if i < 15 {
			check(ground.Fill(terrain.Only(terrain.Ground), cells, terrain.Blocked))
			continue
		}
		if check(ground.Fill(0, cells, terrain.Blocked)); i%2 == 0 {
			check(ground.SetHeight(cells, 0.5+r.Float32()))
		}
	}
	return ground
}

func (s scene) openSpot(r *rand.Rand) geom.Vec2 {
	for {
		if p := geom.V(r.Float32(), r.Float32()).Scale(ruinsSide); s.ground.Depth(terrain.Ground, p, 0.5) == 0 {
			return p
		}
	}
}
