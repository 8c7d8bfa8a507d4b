package kernel

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Target is an agent or a footprint: set one of the two. The zero Target is none.
type Target struct {
	Agent     ID
	Footprint terrain.FootprintID
}

// Target returns what was hit.
func (h Hit) Target() Target { return Target{h.Agent, h.Footprint} }

// Within returns the goal of coming within reach of the target: a [Chase] or a [Near].
func (t Target) Within(reach float32) Goal {
	if t.Agent != 0 {
		return Chase(t.Agent, reach)
	}
	return Near(t.Footprint, reach)
}

// Extent is the ground that a target covers: all within Radius of Core.
type Extent struct {
	Core   geom.Rect // for an agent, both corners are its centre
	Radius float32
}

// Gap returns the distance between the surfaces of the extent and of a disc.
func (e Extent) Gap(center geom.Vec2, radius float32) float32 {
	return center.Sub(e.Core.Clamp(center)).Len() - e.Radius - radius
}

// Locate returns where a target is, or false if it has been removed, suspended or lifted. It only reads.
func (w *World) Locate(t Target) (Extent, bool) {
	p := place{kind: placeAgent, agent: t.Agent, footprint: t.Footprint}
	if t.Agent == 0 {
		p.kind = placeFootprint
	}
	found := w.locate(&p)
	return Extent{p.area, p.girth}, found
}

// CheckTarget returns an error unless the target names one living agent or one placed footprint.
func (w *World) CheckTarget(t Target) error {
	switch {
	case (t.Agent == 0) == (t.Footprint == 0):
		return invalid("a target is either an agent or a footprint")
	case t.Agent != 0:
		return w.checkIDs(t.Agent)
	}
	_, err := w.findFootprint(t.Footprint)
	return err
}
