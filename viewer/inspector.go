package viewer

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/orca"
)

// subject is the one agent that is selected.
type subject struct {
	Name      string           `json:"name"`
	Pos       geom.Vec2        `json:"pos"`
	Vel       geom.Vec2        `json:"vel"`
	MaxSpeed  float32          `json:"maxSpeed"`
	Wanted    geom.Vec2        `json:"wanted"`
	Chosen    geom.Vec2        `json:"chosen"`
	Planes    []orca.HalfPlane `json:"planes,omitempty"`
	Walls     []orca.HalfPlane `json:"walls,omitempty"`
	Hindrance string           `json:"hindrance,omitempty"`
	Rows      []panelRow       `json:"rows"`
}

// inspect describes the selected agent, if there is just one, and draws its neighbours and its route.
func (v *Viewer) inspect(c *Canvas, s *session) *subject {
	if len(s.selected) != 1 {
		return nil
	}
	id, view := s.selected[0], v.world.View()
	row, _ := v.world.Row(id)
	agent, _ := v.world.Agent(id)
	why, err := v.world.Explain(id)
	if err != nil || view.State[row].InSpace() && !v.canSee(s, &view, row) {
		return nil
	}
	sub := &subject{
		Name: "Agent " + id.String(), Pos: agent.Pos, Vel: agent.Vel, MaxSpeed: agent.MaxSpeed,
		Wanted: why.Wanted.Limit(agent.MaxSpeed), Chosen: why.Chosen, Walls: why.Walls,
	}
	if why.Hindrance != kernel.Unhindered {
		sub.Hindrance = why.Hindrance.String()
	}
	if view.State[row] == kernel.Moving || view.State[row] == kernel.Unreachable {
		v.drawWay(c, id, agent.Pos)
	}
	for i, other := range why.Neighbors {
		shade := Grey
		if plane := why.Planes[i]; plane != (orca.HalfPlane{}) {
			sub.Planes, shade = append(sub.Planes, plane), Yellow
		}
		way := view.Pos(other).Sub(agent.Pos).Unit()
		c.Line(agent.Pos.Add(way.Scale(agent.Radius)), view.Pos(other).Sub(way.Scale(view.Radius[other])), 0, shade)
		c.Ring(view.Pos(other), view.Radius[other], shade)
	}
	c.Ring(agent.Pos, max(1.3*agent.Radius, 9*s.look.Pixel), White)

	var p Panel
	p.Add("State", view.State[row])
	p.Addf("Team, class", "%d, %v", agent.Team, agent.Class)
	p.Addf("Position", "%.2f, %.2f", agent.Pos.X, agent.Pos.Y)
	p.Addf("Speed", "%.2f of %.3g", agent.Vel.Len(), agent.MaxSpeed)
	if h, _ := v.world.Heading(id); h.Status != flow.NoRoute && h.Distance < flow.Far {
		p.Addf("Route", "%v, %.1f to go", h.Status, h.Distance)
	}
	if view.State[row] == kernel.Moving {
		p.Addf("Progress", "%.0f%%", 100*why.Progress)
		p.Addf("Stalled for", "%.1f s", why.Stalled)
	}
	if len(why.Neighbors) > 0 {
		p.Addf("Neighbours", "avoids %d of %d", len(sub.Planes), len(why.Neighbors))
	} else {
		p.Add("Neighbours", "avoids none")
	}
	if v.config.Inspect != nil {
		v.config.Inspect(id, &p)
	}
	sub.Rows = p.rows
	return sub
}

// drawWay follows an agent's route for as far as it is known.
func (v *Viewer) drawWay(c *Canvas, id kernel.ID, from geom.Vec2) {
	const mostSteps = 2000
	step, shade := v.world.Config().Terrain.CellSize()/2, Fade(Green, 0.8)
	if corners := v.world.AppendPath(nil, id); len(corners) > 0 {
		for _, to := range corners {
			c.Line(from, to, 0, shade)
			from = to
		}
		return
	}
	if h, _ := v.world.Heading(id); h.Status == flow.Ready && h != v.world.HeadingAt(id, from) { // it goes straight
		c.Arrow(from, from.Add(h.Dir.Scale(h.Distance)), 0, shade)
		return
	}
	for range mostSteps {
		h := v.world.HeadingAt(id, from)
		if h.Status != flow.Ready && h.Status != flow.Coarse && h.Status != flow.Stranded || h.Distance < step || h.Dir == (geom.Vec2{}) {
			return
		}
		to := from.Add(h.Dir.Scale(step))
		c.Line(from, to, 0, shade)
		from = to
	}
}
