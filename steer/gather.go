package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
)

const (
	// How many times heavier an agent is while it moves, and again while it claims the way.
	movingWeight, claimWeight = 4, 24
	// tryBeats is for how long a stalled agent tries one side of an idler before the other.
	tryBeats = 3
	// coastTime is about how many seconds a shoved agent slides on. Without that,
	// pressure would only seep through a packed group.
	coastTime = 0.1
)

// gather copies a block of agents into the order of ranks, finds whose turn it is to decide,
// and proposes the steps of those who keep to their last decision.
func (c *Crowd) gather(chunk, _ int) {
	lo, hi := soa.Span(chunk, orca.MaxBlock, c.index.Len())
	a, rows, dt, extra := &c.agents, c.index.Rows()[lo:hi], c.config.Dt, &c.extras[chunk]
	n, size := len(a.X), len(rows)
	x, y, vx, vy, radii, speeds := a.X, a.Y[:n], a.VX[:n], a.VY[:n], a.Radius[:n], a.MaxSpeed[:n]
	prefX, prefY, allFlags, teams := a.PrefX[:n], a.PrefY[:n], a.Flags[:n], a.Team[:n]
	allTraits, memories, purposes := a.Traits[:n], a.Memory[:n], a.Purpose[:n]
	bodies, discs, minds, steps := c.bodies[lo:][:size], c.discs[lo:][:size], c.minds[lo:][:size], c.steps[lo:][:size]
	turns, deciders := c.newTurns(), extra.room[:0]
	for i, row := range rows {
		traits, memory, purpose, flags := &allTraits[row], &memories[row], &purposes[row], allFlags[row]
		pos, radius, speed, pref := geom.V(x[row], y[row]), radii[row], speeds[row], geom.V(prefX[row], prefY[row])
		bits := int32(traits.layers()) | int32(^traits.Ignores)<<kernels.MaskShift |
			int32(teams[row])<<kernels.TeamShift | int32(flags&(Gathered|Asleep))<<kernels.FlagShift
		if purpose.Grouped && flags&Gathered != 0 {
			bits |= kernels.Settled
		}
		if int32(memory.stalled*(1.0/tryBeats))&1 != 0 {
			bits |= kernels.Contrary
		}
		if memory.open {
			bits |= kernels.Open
		}
		if flags&Held != 0 || speed == 0 {
			bits, speed, pref = bits|kernels.Held, 0, geom.Vec2{}
		}
		mind, weight := &minds[i], traits.weight(radius)
		mind.Way, mind.Speed, mind.Rank = geom.Vec2{}, pref.Len(), int32(purpose.Rank)
		if mind.Speed > 0 {
			bits, weight, mind.Way = bits|kernels.Moving, weight*purpose.drive(radius), pref.Scale(1/mind.Speed)
		}
		if memory.claim != 0 {
			if c.claimRoutes[lo+i] = memory.claimRoute; memory.yielding() {
				mind.Way = memory.retreat
			} else {
				mind.Rank, weight = memory.claim>>kernels.HopBits, weight*claimWeight
			}
		}
		mind.Weight, mind.Pace, mind.Bias, mind.Claim = weight, 1-memory.lag, memory.bias, memory.claim
		body, disc, step := &bodies[i], &discs[i], &steps[i]
		body.Pos, body.Vel, body.Radius, body.MaxSpeed, body.Preferred = pos, geom.V(vx[row], vy[row]), radius, speed, pref
		disc.Pos, disc.Radius, disc.Bits = pos, radius, bits

		// Between decisions it follows its route's small turns; a large one does not wait.
		change := pref.Sub(memory.wanted)
		step.By, step.Weight = memory.carry(memory.chosen.Add(change), body.Vel, dt).Scale(dt), weight
		memory.waited++
		if speed > 0 && (turns.due(pos.Y, memory.waited) || change.LenSq() > 0.5*memory.wanted.LenSq()) {
			deciders = append(deciders, uint8(i))
			extra.waited[i], extra.remaining[i] = float32(memory.waited), purpose.Remaining
		}
		extra.radius[i], extra.speed[i], extra.mask[i] = radius, speed, int32(^traits.Ignores)
	}
	extra.deciders = deciders
}

// carry returns v, or if that is zero, what is left of a shove.
func (m *Memory) carry(v, previous geom.Vec2, dt float32) geom.Vec2 {
	if m.shoved && v == (geom.Vec2{}) {
		return previous.Scale(coastTime / (coastTime + dt))
	}
	return v
}

// turns says who decides in this tick. Whole strips take turns, which keeps the lanes of a batch
// together, and an agent that keeps changing strips has a deadline.
type turns struct {
	perStrip, strip float64
	period, phase   int64
	deadline        uint8
	stripIsDue      bool
}

func (c *Crowd) newTurns() turns {
	return turns{
		perStrip: 1 / float64(c.agents.StripHeight), strip: math.Inf(1),
		period: int64(c.period), phase: int64(c.tick % uint64(c.period)), deadline: uint8(c.period + (c.period+1)/2),
	}
}

func (t *turns) due(y float32, waited uint8) bool {
	if along := float64(float64(y) * t.perStrip); along < t.strip || along >= t.strip+1 {
		t.enter(along)
	}
	return t.stripIsDue || waited >= t.deadline
}

func (t *turns) enter(along float64) {
	t.strip = math.Floor(along)
	t.stripIsDue = (int64(t.strip)+t.phase)%t.period == 0
}

// drive returns how many times heavier an agent is for wanting to move. Near a goal of its own
// it is as light as an idle one, so that those with further to go get through a formation.
func (p *Purpose) drive(radius float32) float32 {
	if p.Grouped {
		return movingWeight
	}
	return lanes.Min(1+0.7*p.Remaining/radius, movingWeight)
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
