package kernel

import (
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const (
	// Stalled agents are counted once in congestionTime seconds, and held ones in heldTime.
	congestionTime, heldTime = 1, 0.25
	// congestionSquare is the side of a square of the congestion layer, in cells.
	congestionSquare = 3
	// leastJam is how much an agent must be held up to count.
	leastJam = 0.12
	// heldCost is what a cell costs in which a held agent would be in the way.
	heldCost = 60
)

// traffic is the cost layers through which agents affect each other's routes. Flyers neither
// cause nor pay them.
type traffic struct {
	congestion *flow.Congestion
	heldLayer  CostLayer
	held, seen []heldBody    // as drawn, and as they are now
	weights    []flow.Weight // scratch
}

type heldBody struct {
	x, y, radius float32
}

func (w *World) ticksIn(seconds float32) uint64 {
	return uint64(min(max(seconds/w.config.Dt+0.5, 1), 1e4))
}

// weigh returns an order's own weights and those of the traffic. It is valid until the next call.
func (t *traffic) weigh(own []flow.Weight, class terrain.Class) []flow.Weight {
	t.weights = append(t.weights[:0], own...)
	if class != terrain.Air {
		t.weights = append(t.weights, flow.Weight{Layer: t.heldLayer, Scale: 1})
	}
	if class != terrain.Air && t.congestion != nil {
		t.weights = append(t.weights, flow.Weight{Layer: t.congestion.Layer, Scale: 1})
	}
	return t.weights
}

// watchTraffic is the stage that keeps the traffic's layers up to date.
func (w *World) watchTraffic() func() {
	if w.router == nil {
		return func() {}
	}
	w.traffic.heldLayer = w.router.NewLayer()
	drawHeld, countStalled := w.drawHeld(), func() {}
	if !w.config.NoCongestion {
		countStalled = w.countStalled()
	}
	return func() {
		countStalled()
		if w.tick%w.ticksIn(heldTime) == 0 {
			drawHeld()
		}
	}
}

func (w *World) countStalled() func() {
	a, round := &w.agents, w.ticksIn(congestionTime)
	w.traffic.congestion = w.router.NewCongestion(congestionSquare, int(round))
	stalled := soa.NewOutbox[int](w.config.Workers)
	// Rows are in spatial order, and change it seldom, so turns by row are both cheap and fair.
	find := w.overRows(func(s span) {
		memory, class, states := w.motion.memory.Rows(), a.class.Rows(), a.state.Rows()
		for row := s.lo + int((w.tick+uint64(s.chunk))%round); row < s.hi; row += int(round) {
			if states[row] == Moving && memory[row].Jam() > leastJam && class[row] != terrain.Air {
				stalled.Put(s.chunk, s.worker, row)
			}
		}
	})
	report := func(row int) {
		w.traffic.congestion.Report(a.pos(row), a.radius.Rows()[row], w.motion.memory.Rows()[row].Jam())
	}
	return func() {
		find()
		stalled.Drain(report)
		w.traffic.congestion.Update(w.tick)
	}
}

func (w *World) drawHeld() func() {
	a, t := &w.agents, &w.traffic
	found := soa.NewOutbox[heldBody](w.config.Workers)
	find := w.overRows(func(s span) {
		states, class := a.state.Rows(), a.class.Rows()
		for row := s.lo; row < s.hi; row++ {
			if states[row] == Held && class[row] != terrain.Air && w.config.Terrain.Bounds().Contains(a.pos(row)) {
				found.Put(s.chunk, s.worker, heldBody{a.x.Rows()[row], a.y.Rows()[row], a.radius.Rows()[row] + w.motion.census.smallest})
			}
		}
	})
	note := func(body heldBody) { t.seen = append(t.seen, body) }
	return func() {
		w.motion.census.update()
		find()
		t.seen = t.seen[:0]
		if found.Drain(note); slices.Equal(t.seen, t.held) {
			return
		}
		t.held, t.seen = t.seen, t.held
		mustSucceed(w.router.ClearLayer(t.heldLayer))
		for _, body := range t.held {
			mustSucceed(w.router.Stamp(t.heldLayer, geom.V(body.x, body.y), body.radius, heldCost))
		}
	}
}
