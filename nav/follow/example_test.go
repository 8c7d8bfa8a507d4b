package follow_test

import (
	"fmt"
	"image"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/nav/follow"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const stride = 0.25

// hero is a crowd of one.
type hero struct{ astar.Trip }

func (h *hero) Walker(soa.ID) follow.Walker { return follow.Walker{Trip: h.Trip, Stride: stride} }

func (h *hero) Blockers(_ int, _ soa.ID, _ geom.Rect, dst []astar.Blocker) []astar.Blocker {
	return dst
}

func Example() {
	m, _ := terrain.New(60, 30, 1)
	_ = m.Fill(0, image.Rect(30, 0, 32, 20), terrain.Blocked)
	router, _ := flow.NewRouter(m, nil, flow.Config{})
	h := &hero{Trip: astar.Trip{From: geom.V(5.5, 5.5), Goal: flow.Point(geom.V(55.5, 5.5))}}
	planner := follow.NewPlanner(router, nil, h, follow.Config{})
	path, _ := planner.Open(1, flow.Body{Radius: 0.5})

	for range 260 {
		router.Update()
		planner.Prepare()
		if planner.Due(path) || planner.Near(path, h.From) {
			planner.LookAll(0, 0, []follow.Look{{Walker: h.Walker(1), Path: path}})
		}
		planner.Update()
		heading := planner.Heading(path, h.From, flow.Heading{}) // with no layers, it borrows no field
		h.From = h.From.Add(heading.Dir.Scale(min(stride, heading.Distance)))
	}
	fmt.Printf("%.1f after %d search\n", h.From, planner.Stats().Searches)
	// Output: {55.5 5.5} after 1 search
}
