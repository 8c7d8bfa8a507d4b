package scenario

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Group describes a group of the scenario, for drawing.
type Group struct {
	Name   string
	Size   int         // at the start
	Places []geom.Rect // the points and areas that it is sent to; both corners of a point are the same
}

// Groups returns the groups in file order.
func (r *Run) Groups() []Group {
	groups := make([]Group, len(r.scenario.groups))
	for i, g := range r.scenario.groups {
		groups[i] = Group{Name: g.name, Size: g.count}
		for _, p := range g.order.places {
			if p.kind == "goal" || p.kind == "into" || p.kind == "exit" {
				groups[i].Places = append(groups[i].Places, p.area)
			}
		}
	}
	return groups
}

// GroupOf returns the index of the group that one of the scenario's agents is in.
func (r *Run) GroupOf(id kernel.ID) int { return int(r.groupOf[id.Slot()]) }
