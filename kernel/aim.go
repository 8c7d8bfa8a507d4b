package kernel

import (
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
)

// AimKind names the function that makes a simple goal.
type AimKind uint8

// The kinds of aim. Their numbers are stored in replays, and never change.
const (
	AimStop AimKind = iota
	AimHold
	AimDrive
	AimTo
	AimInto
	AimExit
	AimNear
	AimChase
)

var aimNames = []string{"Stop", "Hold", "Drive", "To", "Into", "Exit", "Near", "Chase"}

// String returns the name of the function.
func (k AimKind) String() string { return enum.Name(k, aimNames...) }

// Aim is a simple goal as plain data.
type Aim struct {
	Kind   AimKind
	Vec    geom.Vec2 // for AimDrive and AimTo
	Area   geom.Rect // for AimInto and AimExit
	Target Target    // for AimNear and AimChase, as is Reach
	Reach  float32
}

// Goal returns the goal that the aim describes. A World refuses that of an unknown kind.
func (a Aim) Goal() Goal {
	switch a.Kind {
	case AimStop:
		return Stop()
	case AimHold:
		return Hold()
	case AimDrive:
		return Drive(a.Vec)
	case AimTo:
		return To(a.Vec)
	case AimInto:
		return Into(a.Area)
	case AimExit:
		return Exit(a.Area)
	case AimNear:
		return Near(a.Target.Footprint, a.Reach)
	case AimChase:
		return Chase(a.Target.Agent, a.Reach)
	}
	return Any()
}

func (p *place) asAim() Aim {
	switch p.kind {
	case placePoint:
		return Aim{Kind: AimTo, Vec: p.area.Min}
	case placeArea:
		return Aim{Kind: AimInto, Area: p.area}
	case placeExit:
		return Aim{Kind: AimExit, Area: p.area}
	case placeFootprint:
		return Aim{Kind: AimNear, Target: Target{Footprint: p.footprint}, Reach: p.reach}
	case placeAgent:
		return Aim{Kind: AimChase, Target: Target{Agent: p.agent}, Reach: p.reach}
	}
	return Aim{}
}

// GoalParts is a goal taken apart, to be shown, checked or stored.
type GoalParts struct {
	Aims      []Aim // exactly one, unless Any is set
	Any       bool
	Breaching bool
	Avoiding  []flow.Weight // the goal's own, for reading only
}

// Parts takes the goal apart. The aims are appended to scratch[:0], which may be nil.
func (g Goal) Parts(scratch []Aim) GoalParts {
	aims := scratch[:0]
	switch g.kind {
	case goalHold:
		aims = append(aims, Aim{Kind: AimHold})
	case goalDrive:
		aims = append(aims, Aim{Kind: AimDrive, Vec: g.velocity})
	default:
		for _, p := range g.places() {
			aims = append(aims, p.asAim())
		}
	}
	return GoalParts{aims, g.kind == goalSeveral, g.breach, g.weights}
}

// Goal puts the parts together.
func (p GoalParts) Goal() Goal {
	g := Any()
	if len(p.Aims) == 1 && !p.Any {
		g = p.Aims[0].Goal()
	} else {
		for _, aim := range p.Aims {
			g.several = append(g.several, aim.Goal().only[0])
		}
	}
	g.breach, g.weights = p.Breaching, append([]flow.Weight(nil), p.Avoiding...)
	return g
}

func (g *Goal) clone() Goal {
	return Goal{g.kind, g.velocity, g.only, slices.Clone(g.several), g.breach, slices.Clone(g.weights)}
}
