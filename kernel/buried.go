package kernel

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// footing is how deep in a wall, as a share of its radius, an agent may be and still walk on.
const footing = 0.05

// findBuried is the stage that marks the agents that edits of the terrain have built upon.
func (w *World) findBuried() func() {
	ground := w.config.Terrain
	var changes []terrain.Change
	var covered []Hit
	return func() {
		if !w.edits.Behind(ground) {
			return
		}
		changes = w.edits.Take(ground, changes[:0])
		for _, change := range changes {
			covered = w.Find(Box(ground.Area(change.Cells)), Filter{}, covered[:0])
			for _, hit := range covered {
				w.checkFooting(hit.Row)
			}
		}
	}
}

// checkFooting marks an agent that is in a wall, so that it steps out.
func (w *World) checkFooting(row int) {
	a := &w.agents
	radius := a.radius.Rows()[row]
	if w.config.Model == Crowd && w.config.Terrain.Depth(a.class.Rows()[row], a.pos(row), radius) > footing*radius {
		a.marks.Rows()[row] |= markBuried
	}
}

// stepOut returns the velocity that takes a buried agent into the open, and ends its burial there.
func (w *World) stepOut(s span, row int) geom.Vec2 {
	a := &w.agents
	w.buried.Put(s.chunk, s.worker, a.table.IDs()[row])
	radius := a.radius.Rows()[row]
	way := w.config.Terrain.WayOut(a.class.Rows()[row], a.pos(row), radius)
	if way.Len() <= footing*radius {
		a.marks.Rows()[row] &^= markBuried
	}
	return way.Scale(1 / w.config.Dt).Limit(a.maxSpeed.Rows()[row])
}

// confineBuried keeps others from pushing an agent off the map under a footprint, where no wall stops it.
func (w *World) confineBuried() {
	w.buried.Drain(func(id ID) {
		if row, _ := w.Row(id); !w.config.Terrain.Endless() {
			bounds := w.config.Terrain.Bounds()
			inset := min(footing*w.agents.radius.Rows()[row], w.config.Terrain.CellSize()/4) // the edge does not hold a centre that is on it
			w.agents.setPos(row, bounds.Grow(-inset).Clamp(w.agents.pos(row)))
		}
	})
}
