package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/steer/internal/kernels"
)

// Times are in beats: see Memory.Stalled.
const (
	lagBeats    = 3 // over which progress is averaged
	stalledLag  = 0.7
	assertBeats = 12 // for which an agent claims the right of way
	yieldBeats  = 3  // for which one gives way after it was last asked to
	// bearing is the tangent of the angle by which an agent bears right when opposed.
	bearing = 0.3
)

// reflect updates the memory of an agent that has made its survey, and its preferred velocity.
func (c *Crowd) reflect(w *worker, i int, row uint32) {
	s, m := &w.survey, &c.agents.Memory[row]
	body, mind := &c.bodies[s.First+i], &c.minds[s.First+i]
	beats := float32(m.waited) * c.config.Dt * body.MaxSpeed / body.Radius
	nudge := geom.V(s.NudgeX[i], s.NudgeY[i]).Limit(0.5)
	if mind.Speed == 0 {
		*m = Memory{idleTicks: m.idleTicks, seen: uint8(s.Seen[i])}
		body.Preferred = nudge.Scale(body.MaxSpeed)
		return
	}
	m.waited, m.seen, m.bias = 0, uint8(s.Seen[i]), s.Bias[i]
	if m.bias < 0.1 {
		m.bias = 0
	}
	way := body.Preferred.Scale(1 / mind.Speed)
	lag := 1 - lanes.Min(lanes.Max(body.Vel.Dot(way)/mind.Speed, 0), 1)
	if m.lag += float32((lag - m.lag) * lanes.Min(beats/lagBeats, 1)); m.lag < 1e-3 {
		m.lag = 0
	}
	if m.stalled += float32(beats); m.lag < stalledLag {
		m.stalled = 0
	}
	c.settleRightOfWay(w, i, row, way, beats)
	if m.yielding() {
		body.Preferred = m.retreat.Scale(body.MaxSpeed)
		return
	}
	body.Preferred = way.Add(way.Right().Scale(bearing * m.bias)).Add(nudge).Unit().Scale(mind.Speed)
}

// settleRightOfWay lets an agent that is stuck against an opposer claim the way. Those of lower
// rank give way, and pass the claim on to whoever is behind them.
func (c *Crowd) settleRightOfWay(w *worker, i int, row uint32, way geom.Vec2, beats float32) {
	s, m, purpose := &w.survey, &c.agents.Memory[row], &c.agents.Purpose[row]
	if m.claimBeats -= float32(beats); m.claimBeats <= 0 {
		m.claim, m.claimBeats, m.retreat = 0, 0, geom.Vec2{}
	}
	if s.Claim[i] != 0 {
		claimer := &c.minds[s.Claimer[i]]
		if m.yielding() || way.Dot(claimer.Way) < 0.3 {
			m.claim, m.claimBeats, m.claimRoute = s.Claim[i]-1, yieldBeats, uint32(claimer.Route)
			m.retreat = c.retreat(w, s.First+i, int(s.Claimer[i]), m.claimRoute)
			return
		}
	}
	if m.yielding() {
		m.claim &^= 1<<kernels.HopBits - 1 // it no longer asks others to
		return
	}
	if m.stalled > 0 && m.seen&kernels.SeenOpposer != 0 || m.claim != 0 && m.seen&kernels.SeenYielder != 0 {
		m.claim, m.claimBeats, m.claimRoute = int32(purpose.Rank)<<kernels.HopBits|kernels.MaxHops, assertBeats, purpose.Route
	}
}

// retreat returns the way in which an agent yields: aside where there is room,
// and else ahead of the claimer along its route, as merely backing away deadlocks at a bend.
func (c *Crowd) retreat(w *worker, rank, claimer int, route uint32) geom.Vec2 {
	body, way := &c.bodies[rank], c.minds[claimer].Way
	if c.config.Along != nil {
		if along := c.config.Along(w.number, route, body.Pos); along != (geom.Vec2{}) {
			way = along
		}
	}
	aside := way.Left()
	if aside.Dot(body.Pos.Sub(c.bodies[claimer].Pos)) < 0 {
		aside = aside.Neg()
	}
	if c.ground != nil {
		class, beside := c.agents.Class[c.index.Rows()[rank]], body.Pos.Add(aside.Scale(2*body.Radius))
		if c.ground.Crosses(class, body.Pos, beside) {
			return way
		}
	}
	return aside.Add(way.Scale(0.5)).Unit()
}
