package flow_test

import (
	"flag"
	"image"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

var soldier = flow.Body{Radius: 0.5}

var rounds = flag.Int("rounds", 40, "random maps in each property test")

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// mapWith returns a map of unit cells with some of them blocked.
func mapWith(width, height int, walls ...image.Rectangle) *terrain.Map {
	m := must(terrain.New(width, height, 1))
	for _, wall := range walls {
		check(m.Fill(0, wall, terrain.Blocked))
	}
	return m
}

func newRouter(m *terrain.Map) *flow.Router { return must(flow.NewRouter(m, nil, flow.Config{})) }

func open(r *flow.Router, goals ...flow.Goal) flow.Route {
	return must(r.Open(flow.Request{Body: soldier, Goals: goals}))
}

// settle samples the points until the Router has nothing left to do for them.
func settle(r *flow.Router, route flow.Route, points ...geom.Vec2) []flow.Heading {
	headings := make([]flow.Heading, len(points))
	for quiet := 0; quiet < 2; {
		before := r.Stats()
		r.Update()
		for i, p := range points {
			headings[i] = r.Sample(0, route, p)
		}
		if quiet++; r.Stats() != before || before.Waiting > 0 {
			quiet = 0
		}
	}
	return headings
}

func length(path []geom.Vec2) (total float64) {
	for i := 1; i < len(path); i++ {
		total += float64(path[i].Sub(path[i-1]).Len())
	}
	return total
}

func checkClear(t testing.TB, m *terrain.Map, path []geom.Vec2) {
	t.Helper()
	for i := 1; i < len(path); i++ {
		if m.Crosses(terrain.Ground, path[i-1], path[i]) {
			t.Fatalf("the path from %v to %v crosses a wall between %v and %v", path[0], path[len(path)-1], path[i-1], path[i])
		}
	}
}
