package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/terrain"
)

// corner is an end of a wall, as the agent sees it.
type corner struct {
	at      geom.Vec2 // relative to the agent
	outward geom.Vec2 // along the next wall, away from this one
	convex  bool
}

// facing returns the velocities that keep self off a wall until the horizon, or the zero
// Plane where a neighbouring wall has that duty.
func facing(self body, wall terrain.Wall, urgency float32) halfplane.Plane {
	left := corner{wall.A.Sub(self.Pos), wall.Before.Neg(), wall.Before.Cross(wall.Dir) >= 0}
	right := corner{wall.B.Sub(self.Pos), wall.After, wall.Dir.Cross(wall.After) >= 0}
	span, radiusSq := wall.B.Sub(wall.A), self.Radius*self.Radius
	foot := -left.at.Dot(span) / span.LenSq()
	endOn := left.at.Add(span.Scale(foot)).LenSq() <= radiusSq
	var touched geom.Vec2
	switch {
	case foot < 0 && left.at.LenSq() <= radiusSq:
		if left.convex {
			touched = left.at
		}
	case foot > 1 && right.at.LenSq() <= radiusSq:
		if right.convex && right.at.Cross(wall.After) >= 0 {
			touched = right.at
		}
	case endOn && foot >= 0 && foot <= 1:
		touched = wall.Dir.Left()
	default:
		// Seen end on, the nearer corner alone makes the cone.
		if endOn && foot < 0 {
			right = corner{left.at, wall.Dir, left.convex}
		}
		if endOn && foot > 1 {
			left = corner{right.at, wall.Dir.Neg(), right.convex}
		}
		if !endOn || left.convex {
			return tangent(self, wall.Dir, left, right, endOn, urgency)
		}
	}
	return halfplane.Plane{Normal: touched.Unit().Neg()}
}

// leg returns the side of the cone at a corner: side is 1 for the left and -1 for the right.
// It is foreign if it runs along the next wall, which would otherwise be inside the cone.
func (c corner) leg(radius, side float32, along geom.Vec2) (direction geom.Vec2, foreign bool) {
	distSq := c.at.LenSq()
	length := geom.Sqrt(lanes.Max(distSq-float32(radius*radius), 0))
	direction = c.at.Scale(length).Add(c.at.Left().Scale(side * radius)).Scale(1 / distSq)
	foreign = c.convex && side*direction.Cross(c.outward) >= 0
	if foreign {
		direction = c.outward
	}
	if !c.convex {
		direction = along.Scale(-side)
	}
	return direction, foreign
}

// tangent returns the half-plane that touches a wall's cone nearest to the present velocity.
func tangent(self body, along geom.Vec2, left, right corner, single bool, urgency float32) halfplane.Plane {
	leftLeg, leftForeign := left.leg(self.Radius, 1, along)
	rightLeg, rightForeign := right.leg(self.Radius, -1, along)
	leftTip, rightTip := left.at.Scale(urgency), right.at.Scale(urgency)
	fromLeft, fromRight, front := self.Vel.Sub(leftTip), self.Vel.Sub(rightTip), rightTip.Sub(leftTip)
	onFront, onLeft, onRight := fromLeft.Dot(front)/front.LenSq(), fromLeft.Dot(leftLeg), fromRight.Dot(rightLeg)

	toFront, toLeft, toRight := float32(never), float32(never), float32(never)
	if !single && onFront >= 0 && onFront <= 1 {
		toFront = fromLeft.Sub(front.Scale(onFront)).LenSq()
	}
	if onLeft >= 0 {
		toLeft = fromLeft.Sub(leftLeg.Scale(onLeft)).LenSq()
	}
	if onRight >= 0 {
		toRight = fromRight.Sub(rightLeg.Scale(onRight)).LenSq()
	}

	normal, tip := geom.Vec2{}, leftTip
	switch {
	case onLeft < 0 && (single && onRight < 0 || !single && onFront < 0): // the left corner's circle
		normal = fromLeft.Unit()
	case onRight < 0 && !single && onFront > 1: // the right corner's
		normal, tip = fromRight.Unit(), rightTip
	case toFront <= toLeft && toFront <= toRight:
		normal = along.Right()
	case toLeft <= toRight:
		if !leftForeign {
			normal = leftLeg.Left()
		}
	case !rightForeign:
		normal, tip = rightLeg.Right(), rightTip
	}
	if normal.LenSq() == 0 {
		return halfplane.Plane{}
	}
	return halfplane.Plane{Normal: normal, Offset: normal.Dot(tip) + float32(self.Radius*urgency)}
}
