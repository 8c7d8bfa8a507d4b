package kernel

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// Guide adjusts how a Moving agent walks while it keeps its goal, its route and its events, as in
// a formation. Any new goal resets it, so Active also tells whether the agent has had one since.
type Guide struct {
	Velocity geom.Vec2 // the preferred velocity, if Steers is set. One that is not finite is ignored
	Pace     float32   // if above zero, the most that the preferred speed may be
	Active   bool      // without it the rest is ignored
	Steers   bool
}

// Guides returns the column of guides, which the game writes like one of its own.
// The first call adds it, and must come between steps.
func (w *World) Guides() *soa.Column[Guide] {
	if w.guides == nil {
		w.guides = AddColumn[Guide](w, guideColumn)
		after := slices.IndexFunc(w.times, func(t StageTime) bool { return t.Name == "prefer" })
		w.insertStage(after+1, "guide", w.overRows(w.followGuides))
	}
	return w.guides
}

func (w *World) followGuides(s span) {
	a, guides := &w.agents, w.guides.Rows()
	states, marks, speeds := a.state.Rows(), a.marks.Rows(), a.maxSpeed.Rows()
	for row := s.lo; row < s.hi; row++ {
		g := &guides[row]
		if !g.Active || states[row] != Moving || marks[row]&markBuried != 0 {
			continue
		}
		pref, speed := a.pref(row), speeds[row]
		if g.Steers && geom.Finite(g.Velocity.LenSq()) {
			pref = g.Velocity
		}
		if g.Pace > 0 && g.Pace < speed {
			speed = g.Pace
		}
		pref = pref.Limit(speed)
		a.prefX.Rows()[row], a.prefY.Rows()[row] = pref.X, pref.Y
	}
}

func (w *World) dropGuide(row int) {
	if w.guides != nil {
		w.guides.Rows()[row] = Guide{}
		w.followReset(w.guides.Name(), row)
	}
}
