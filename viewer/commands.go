package viewer

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// session is what a Viewer keeps for one browser.
type session struct {
	link      *link
	look      look
	selected  []kernel.ID
	notices   []string // refusals that it has yet to be told
	stale     bool     // its picture is out of date
	nextFrame time.Time
	frameTime time.Duration // that its last frame took to make

	told    told
	hover   hover
	preview []geom.Vec2 // the places of the formation that is being drawn; nil if they must be worked out
	canvas  Canvas
}

func (s *session) reset() { *s = session{link: s.link, look: s.look, stale: true} }

// look is what a browser wants to see.
type look struct {
	Area     geom.Rect
	Pixel    float32 // in world units
	Overlays []string
	Layer    int // of influence, counting through the World's maps
	Team     kernel.Team
	Tool     *int       // that is in hand
	Pointer  *geom.Vec2 // while it is over the map
	Stroke   *stroke    // that is being drawn
}

func (l *look) shows(overlay string) bool { return slices.Contains(l.Overlays, overlay) }

// stroke is a drag that lays out a formation.
type stroke struct {
	From, To geom.Vec2
	Shape    string
}

// command is a message from a browser. Do says which of the other fields count: see web/protocol.js.
type command struct {
	Do     string
	Look   look
	Area   geom.Rect
	At     geom.Vec2
	Reach  float32
	Add    bool
	Stroke stroke
	Tool   int
	Quiet  bool
	Paused bool
	Speed  float64
}

// The speeds that a browser may ask for, besides zero.
const leastSpeed, mostSpeed = 0.01, 1000

func (v *Viewer) obey(s *session, c *command) {
	if c.Do == "look" {
		if old := s.look.Stroke; old == nil || c.Look.Stroke == nil || *old != *c.Look.Stroke {
			s.preview = nil
		}
		s.look, s.stale = c.Look, true
		return
	}
	if err := v.carryOut(s, c); err != nil && !c.Quiet && !slices.Contains(s.notices, err.Error()) && len(s.notices) < 8 {
		s.notices = append(s.notices, err.Error())
	}
	v.touch()
}

func (v *Viewer) carryOut(s *session, c *command) error {
	move := func(goal kernel.Goal) error {
		return v.order(s, func(ids []kernel.ID) error { return v.world.Move(ids, goal) })
	}
	switch c.Do {
	case "pause":
		v.paused, v.steps = c.Paused, 0
	case "step":
		v.paused, v.steps = true, v.steps+1
	case "speed":
		if c.Speed != 0 && (c.Speed < leastSpeed || c.Speed > mostSpeed) {
			return fmt.Errorf("the speed must be from %v to %v, not %v", leastSpeed, mostSpeed, c.Speed)
		}
		v.speed = c.Speed
	case "restart":
		return v.restart()
	case "select":
		v.choose(s, v.agentsIn(s, c.Area), c.Add)
	case "pick":
		v.choose(s, v.agentAt(s, c.At, c.Reach), c.Add)
	case "deselect":
		v.choose(s, nil, false)
	case "move":
		return move(kernel.To(c.At))
	case "stop":
		return move(kernel.Stop())
	case "hold":
		return move(kernel.Hold())
	case "form":
		return v.order(s, func(ids []kernel.ID) error { return v.form(ids, c.Stroke) })
	case "use":
		if c.Tool < 0 || c.Tool >= len(v.config.Tools) {
			return fmt.Errorf("there is no tool %d", c.Tool)
		}
		tool := &v.config.Tools[c.Tool]
		s.hover = hover{}
		return tool.Use(v.click(s, tool, c.At))
	default:
		return fmt.Errorf("there is no command %q", c.Do)
	}
	return nil
}

func (v *Viewer) restart() error {
	if v.config.Restart == nil {
		return errors.New("this game cannot be restarted")
	}
	world, config, err := v.config.Restart()
	if err != nil {
		return err
	}
	return v.attach(world, config)
}

// canSee reports whether the agent in a row is drawn in a browser.
func (v *Viewer) canSee(s *session, view *kernel.View, row int) bool {
	return view.State[row].InSpace() && (v.config.Fog == nil || !s.look.shows("fog") || v.config.Fog.Visible(s.look.Team, view.Pos(row)))
}

// agentsIn returns the player's agents in an area, or if there are none, the others.
func (v *Viewer) agentsIn(s *session, area geom.Rect) []kernel.ID {
	var ids []kernel.ID
	view := v.world.View()
	for row, id := range view.IDs {
		if area.Contains(view.Pos(row)) && v.canSee(s, &view, row) {
			ids = append(ids, id)
		}
	}
	if own := v.playersOf(ids); len(own) > 0 {
		return own
	}
	return ids
}

// agentAt returns the agent whose surface is nearest to a point, if one is within reach.
func (v *Viewer) agentAt(s *session, point geom.Vec2, reach float32) (nearest []kernel.ID) {
	view := v.world.View()
	for row, id := range view.IDs {
		if gap := view.Pos(row).Sub(point).Len() - view.Radius[row]; gap <= reach && v.canSee(s, &view, row) {
			nearest, reach = append(nearest[:0], id), gap
		}
	}
	return nearest
}

func (v *Viewer) choose(s *session, ids []kernel.ID, add bool) {
	if add {
		ids = append(ids, s.selected...)
		slices.Sort(ids)
		ids = slices.Compact(ids)
	}
	s.selected, s.preview = ids, nil
}

// playersOf returns those of some agents that live, and take the player's orders.
func (v *Viewer) playersOf(ids []kernel.ID) (own []kernel.ID) {
	teams := v.world.View().Team
	for _, id := range ids {
		if row, ok := v.world.Row(id); ok && v.config.Player.Has(teams[row]) {
			own = append(own, id)
		}
	}
	return own
}

func (v *Viewer) order(s *session, give func([]kernel.ID) error) error {
	ids := v.playersOf(s.selected)
	if len(ids) == 0 {
		return errors.New("no agent that takes your orders is selected")
	}
	err := give(ids)
	if err == nil && v.config.Ordered != nil {
		v.config.Ordered(ids)
	}
	return err
}

func (v *Viewer) form(ids []kernel.ID, line stroke) error {
	plan, err := v.plan(ids, line)
	if err != nil {
		return err
	}
	if v.config.Formations != nil {
		_, err = v.config.Formations.Move(ids, plan)
		return err
	}
	ids, places, err := formation.Arrange(v.world, ids, plan)
	if err != nil {
		return err
	}
	return v.world.MoveEach(ids, places)
}

// plan reads a stroke as a line's front rank, a ring's radius, or the way that another shape faces.
func (v *Viewer) plan(ids []kernel.ID, line stroke) (formation.Plan, error) {
	plan := formation.Plan{At: line.From, Facing: line.To.Sub(line.From)}
	switch line.Shape {
	case "line":
		// Whichever way it is drawn, it faces away from where its members come from.
		plan = formation.Dragged(line.From, line.To)
		view, ahead := v.world.View(), 0.0
		for _, id := range ids {
			row, _ := v.world.Row(id)
			ahead += float64(view.Pos(row).Sub(plan.At).Dot(plan.Facing))
		}
		if ahead > 0 {
			plan.Facing = plan.Facing.Neg()
		}
	case "box":
	case "wedge":
		plan.Shape = formation.Wedge()
	case "column":
		plan.Shape = formation.Column(max(int(math.Sqrt(float64(len(ids)))/3), 2))
	case "ring":
		plan.Shape = formation.Ring(plan.Facing.Len())
	default:
		return plan, fmt.Errorf("there is no formation %q", line.Shape)
	}
	return plan, nil
}

// click centres a tool's ghost on a point, as nearly as the cells allow.
func (v *Viewer) click(s *session, tool *Tool, at geom.Vec2) Click {
	c := Click{Pos: at, Selected: v.playersOf(s.selected)}
	if ground := v.world.Config().Terrain; !tool.Button && !ground.Endless() {
		size := image.Pt(max(tool.Cells.X, 1), max(tool.Cells.Y, 1))
		corner := func(center float32, cells int) int {
			return int(math.Round(min(max(float64(center/ground.CellSize()), -kernel.MaxCoord), kernel.MaxCoord) - float64(cells)/2))
		}
		c.Cells = image.Rectangle{Max: size}.Add(image.Pt(corner(at.X, size.X), corner(at.Y, size.Y)))
	}
	return c
}
