package flow_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

func TestCongestionBuildsUpSlowlyAndFades(t *testing.T) {
	const round = 4
	m := mapWith(80, 60, image.Rect(40, 0, 41, 14), image.Rect(40, 17, 41, 30), image.Rect(40, 33, 41, 60))
	r, from := newRouter(m), geom.V(20, 15.5)
	jam := r.NewCongestion(3, round)
	req := flow.Request{Body: soldier, Goals: []flow.Goal{flow.Point(geom.V(60, 15.5))}, Weights: []flow.Weight{{Layer: jam.Layer, Scale: 1}}}
	route := must(r.Open(req))
	takesNearDoor := func(rounds, stalled int) bool {
		for tick := range uint64(rounds * round) {
			for k := int(tick % round); k < stalled; k += round {
				jam.Report(geom.V(39.5-float32(k/8), 12+float32(k%8)), 0.5, 1)
			}
			jam.Update(tick)
		}
		path, _ := r.Trace(route, from, nil)
		return visits(path, geom.R(40, 14, 41, 17))
	}
	if !takesNearDoor(1, 48) {
		t.Error("one round's queue turns the route")
	}
	if takesNearDoor(10, 48) {
		t.Error("a lasting queue does not turn the route")
	}
	if takesNearDoor(1, 0) {
		t.Error("the route turns back at once")
	}
	if !takesNearDoor(20, 0) || geom.Abs(r.Sample(0, route, from).Distance-40) > 0.1 {
		t.Error("the cost stays")
	}
}

func TestLayersThatKeepChangingTakeLittleWorkAndReachEveryRoute(t *testing.T) {
	const budget, ticks = 24_000, 300
	rng := rand.New(rand.NewPCG(1, 17))
	m := mapWith(200, 200)
	r, b := must(flow.NewRouter(m, nil, flow.Config{Budget: budget})), batchOf(10)
	layer := r.NewLayer()
	for i := range b.X {
		goals := []flow.Goal{flow.Point(geom.V(190, float32(10+20*i)))}
		b.Routes[i] = must(r.Open(flow.Request{Body: soldier, Goals: goals, Weights: []flow.Weight{{Layer: layer, Scale: 1}}}))
		b.X[i], b.Y[i] = 10, float32(10+20*i)
		settle(r, b.Routes[i], geom.V(b.X[i], b.Y[i]))
	}
	check(r.SetLayer(layer, flow.Grid{Origin: geom.V(80, 0), Step: 40, Width: 1, Values: []float32{1, 1, 1, 1, 1}}))
	before := r.Stats().Work
	for range ticks {
		check(r.Stamp(layer, geom.V(100, 200*rng.Float32()), 1, 0.1))
		r.Update()
		r.SampleAll(0, &b)
	}
	if work := (r.Stats().Work - before) / ticks; work > budget/8 {
		t.Errorf("%d of work a tick", work)
	}
	for i, distance := range b.Distance {
		if geom.Abs(distance-220) > 4 {
			t.Errorf("route %d has %v to go, want 220", i, distance)
		}
	}
}
