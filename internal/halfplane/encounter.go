package halfplane

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Encounter is another agent as one that avoids it sees it.
type Encounter struct {
	Offset  geom.Vec2 // its position less the agent's
	Closing geom.Vec2 // the agent's velocity less its own
	Radius  float32   // of the two together
	Apart   int32     // its rank less the agent's; zero if there is nobody
}

// Avoid returns the velocities that do a share of avoiding the other for 1 / urgency seconds.
// If the two overlap they part in 1 / parting seconds or, with soft set, only keep from closing in.
//
// The relative velocities that collide within the horizon make a cone with a round tip. The
// half-plane is tangent to it at the point nearest to the present relative velocity.
func (e Encounter) Avoid(velocity geom.Vec2, share, urgency, parting float32, soft bool) Plane {
	distSq, radiusSq := e.Offset.LenSq(), float32(e.Radius*e.Radius)
	overlapping := distSq <= radiusSq
	if overlapping && !soft {
		urgency = parting
	}
	fromTip := e.Closing.Sub(e.Offset.Scale(urgency))
	if overlapping && soft {
		fromTip = e.Offset.Neg()
	}
	fromTipSq, ahead := fromTip.LenSq(), fromTip.Dot(e.Offset)
	onTip := overlapping || ahead < 0 && ahead*ahead > radiusSq*fromTipSq

	// Tip and legs share one square root and one division, and neither waits for the other.
	square, divisor, out, back := distSq-radiusSq, distSq, e.Offset.Right(), e.Offset.Scale(e.Radius)
	if e.Offset.X*fromTip.Y > e.Offset.Y*fromTip.X {
		out = e.Offset.Left()
	}
	if onTip {
		square, divisor, out, back = fromTipSq, fromTipSq, fromTip, geom.Vec2{}
	}
	root := geom.Sqrt(square)
	normal := out.Scale(root).Sub(back).Scale(1 / divisor)
	if centered := e.Apart != 0 && divisor < 1e-30; lanes.Any(centered) {
		if centered {
			normal = Parting(e.Apart)
		}
	}
	correction := -e.Closing.Dot(normal)
	if onTip && (!soft || !overlapping) {
		correction = float32(e.Radius*urgency) - root
	}
	plane := Plane{Normal: normal, Offset: normal.Dot(velocity) + float32(share*correction)}
	if e.Apart == 0 {
		plane = Plane{}
	}
	return plane
}

// Parting returns a way out for agents that coincide: opposite for the two of a pair,
// and different for each pair in a pile.
func Parting(apart int32) geom.Vec2 {
	n := float32(apart)
	return geom.V(-n, n*(3-geom.Abs(n))).Unit()
}
