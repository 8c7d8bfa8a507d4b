package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
)

const (
	gatherChunk = 1024
	// How many times heavier an agent is while it moves, and again while it claims the way.
	movingWeight, claimWeight = 4, 24
)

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
		if flags&Asleep != 0 {
			bits |= kernels.Asleep
		}
		if flags&Held != 0 || speed == 0 {
			bits, speed, pref = bits|kernels.Held, 0, geom.Vec2{}
		}
		weight := traits.weight(radius)
		mind.Way, mind.Speed = geom.Vec2{}, pref.Len()
		mind.Rank = int32(purpose.Rank)
		if mind.Speed > 0 {
			bits, weight, mind.Way = bits|kernels.Moving, weight*purpose.drive(flags, radius), pref.Scale(1/mind.Speed)
		}
		if memory.claim != 0 {
			if c.claimRoutes[lo+i] = memory.claimRoute; memory.yielding() {
				mind.Way = memory.retreat
			} else {
				mind.Rank, weight = memory.claim>>kernels.HopBits, weight*claimWeight
			}
		}
		body.Pos, body.Vel, body.Radius, body.MaxSpeed, body.Preferred = pos, geom.V(a.VX[row], a.VY[row]), radius, speed, pref
		disc.Pos, disc.Radius, disc.Bits = pos, radius, bits
		mind.Weight, mind.Pace, mind.Bias, mind.Claim = weight, 1-memory.lag, memory.bias, memory.claim
	}
}

// drive returns how many times heavier an agent is for wanting to move. Near a goal of its own
// it is as light as an idle one, so that those with further to go get through a formation.
func (p *Purpose) drive(flags uint8, radius float32) float32 {
	switch {
	case !p.Grouped:
		return lanes.Min(1+0.7*p.Remaining/radius, movingWeight)
	case flags&Gathered != 0:
		return 0.6 * movingWeight
	}
	return movingWeight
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
