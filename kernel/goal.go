package kernel

import (
	"cmp"

	"github.com/throng/throng/geom"
)

// Goal is what agents are told to do. The zero Goal is Stop.
type Goal struct {
	kind goalKind
	vec  geom.Vec2 // the point, or the velocity
	area geom.Rect
}

type goalKind uint8

const (
	goalStop goalKind = iota
	goalHold
	goalDrive
	goalPoint // from here on, a goal is a place
	goalExit
)

// To sends agents to one shared point. They gather round it and stop.
func To(point geom.Vec2) Goal { return Goal{kind: goalPoint, vec: point} }

// Exit sends agents to an area, and removes each when its centre is inside.
func Exit(area geom.Rect) Goal { return Goal{kind: goalExit, area: area} }

// Drive gives agents a constant preferred velocity, with no routing and no arrival.
func Drive(velocity geom.Vec2) Goal { return Goal{kind: goalDrive, vec: velocity} }

// Hold keeps agents where they are, whatever pushes them.
func Hold() Goal { return Goal{kind: goalHold} }

// Stop makes agents idle.
func Stop() Goal { return Goal{} }

func (g *Goal) isPlace() bool { return g.kind >= goalPoint }

func (g *Goal) check() error {
	switch g.kind {
	case goalDrive:
		return checkVelocity(g.vec)
	case goalPoint:
		return checkGoalPoint(g.vec)
	case goalExit:
		return checkArea(g.area)
	default:
		return nil
	}
}

// checkPlace is check for the goal of an Order.
func (g *Goal) checkPlace() error {
	if !g.isPlace() {
		return invalid("an order needs a place to go to: give Drive, Hold and Stop to Move")
	}
	return g.check()
}

func checkGoalPoint(p geom.Vec2) error { return checkVec("goal", p, MaxCoord) }

func checkArea(area geom.Rect) error {
	err := cmp.Or(checkVec("an area's corner", area.Min, MaxCoord), checkVec("an area's corner", area.Max, MaxCoord))
	if err == nil && (area.Min.X >= area.Max.X || area.Min.Y >= area.Max.Y) {
		return invalid("the area from %v to %v is empty: its first corner must be the lower in x and y", area.Min, area.Max)
	}
	return err
}

// aim returns the point that an agent heads for when nothing is in its way.
func (g *Goal) aim(pos geom.Vec2, radius float32) geom.Vec2 {
	if g.kind == goalPoint {
		return g.vec
	}
	// Aiming at the very edge would approach it for ever.
	size := g.area.Size()
	return g.area.Grow(-min(radius, size.X/2, size.Y/2)).Clamp(pos)
}
