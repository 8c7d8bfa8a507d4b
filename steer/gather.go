package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
)

const gatherChunk = 1024

// gather copies what neighbours need to know of each other into the order of ranks.
func (c *Crowd) gather(chunk, _ int) {
	lo, hi := soa.Span(chunk, gatherChunk, c.index.Len())
	a := &c.agents
	bodies, discs, minds := c.bodies[lo:hi], c.discs[lo:hi], c.minds[lo:hi]
	for i, row := range c.index.Rows()[lo:hi] {
		body, disc, mind := &bodies[i], &discs[i], &minds[i]
		traits, memory, purpose, flags := &a.Traits[row], &a.Memory[row], &a.Purpose[row], a.Flags[row]
		pos, radius, speed := geom.V(a.X[row], a.Y[row]), a.Radius[row], a.MaxSpeed[row]
		pref := geom.V(a.PrefX[row], a.PrefY[row])
		bits := int32(traits.layers()) | int32(^traits.Ignores)<<kernels.MaskShift | int32(a.Team[row])<<kernels.TeamShift
		if flags&Gathered != 0 {
			bits |= kernels.Gathered
		}
		if flags&Held != 0 || speed == 0 {
			bits, speed, pref = bits|kernels.Held, 0, geom.Vec2{}
		}
		weight := traits.weight(radius)
		mind.Way, mind.Speed = geom.Vec2{}, pref.Len()
		if mind.Speed > 0 {
			bits, weight, mind.Way = bits|kernels.Moving, 4*weight, pref.Scale(1/mind.Speed)
			if memory.yielding() {
				mind.Way, weight = memory.retreat, weight/2
			} else if memory.claim != 0 {
				weight *= 4
			}
		}
		body.Pos, body.Vel, body.Radius, body.MaxSpeed, body.Preferred = pos, geom.V(a.VX[row], a.VY[row]), radius, speed, pref
		disc.Pos, disc.Radius, disc.Bits = pos, radius, bits
		mind.Weight, mind.Bias, mind.Claim = weight, memory.bias, memory.claim
		mind.Rank, mind.Group, mind.Route = int32(purpose.Rank), int32(purpose.Group), int32(memory.claimRoute)
	}
}

func (t *Traits) layers() Layers { return max(t.Layers, 1) }

func (t *Traits) weight(radius float32) float32 {
	mass := t.Mass
	if mass == 0 {
		mass = radius * radius
	}
	const one, timesFour = 127 << 23, 2 << 23 // in the bits of a float32
	return mass * math.Float32frombits(uint32(one+int32(t.Priority)*timesFour))
}
