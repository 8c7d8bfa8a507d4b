package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

// between returns the velocities of self that do its share of avoiding other. Their ranks differ
// by apart, and if that is zero, other is nobody.
//
// The relative velocities that collide within the horizon make a cone with a round tip. The
// half-plane is tangent to it at the point nearest to the present relative velocity.
func (b *Block) between(self, other *Body, apart int32, urgency, share float32) halfplane.Plane {
	offset, closing := other.Pos.Sub(self.Pos), self.Vel.Sub(other.Vel)
	radius := self.Radius + other.Radius
	distSq, radiusSq := offset.LenSq(), float32(radius*radius)
	overlapping := distSq <= radiusSq
	if overlapping { // part within one step
		urgency = b.PerStep
	}
	fromTip := closing.Sub(offset.Scale(urgency))
	if b.Soft != 0 {
		if overlapping {
			fromTip = offset.Neg()
		}
	}
	fromTipSq, ahead := fromTip.LenSq(), fromTip.Dot(offset)
	onTip := overlapping || ahead < 0 && ahead*ahead > radiusSq*fromTipSq

	// Tip and legs share one square root and one division.
	square := distSq - radiusSq
	if onTip {
		square = fromTipSq
	}
	root := geom.Sqrt(square)
	leg := -root
	if offset.Cross(fromTip) > 0 {
		leg = root
	}
	normal, length := offset.Left().Scale(leg).Sub(offset.Scale(radius)), distSq
	if onTip {
		normal, length = fromTip, root
	}
	if centered := apart != 0 && length < 1e-15; lanes.Any(centered) {
		if centered {
			normal, length = halfplane.Parting(apart), 1
		}
	}
	normal = normal.Scale(1 / length)
	correction := -closing.Dot(normal)
	if b.Soft != 0 {
		onTip = onTip && !overlapping
	}
	if onTip {
		correction = float32(radius*urgency) - root
	}
	plane := halfplane.Plane{Normal: normal, Offset: normal.Dot(self.Vel) + float32(share*correction)}
	if apart == 0 || share < 0 {
		plane = halfplane.Plane{}
	}
	return plane
}
