package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// A claim to the right of way is a rank, then HopBits for how many more agents may pass it on.
const (
	HopBits = 5
	HopMask = 1<<HopBits - 1
)

// The bits of Survey.Seen.
const (
	SeenAhead     = 1 << iota // it is up against someone
	SeenOpposer               // who comes the other way
	SeenImmovable             // or whom it may not push
	SeenArrived               // or who has arrived somewhere
	SeenGathered              // it touches one of its group who has arrived
	SeenYielder               // it is close behind one who gives way to it
)

// Cosines that divide directions into the same, across and opposite.
const along, against = 0.5, -0.3

// Mind is what an agent's neighbours know of its intentions.
type Mind struct {
	Way    geom.Vec2 // the unit vector along which it wants to go, or zero
	Weight float32
	Pace   float32 // how much of its preferred progress it makes, from 0 to 1
	Speed  float32 // at which it wants to go
	Bias   float32 // how much it is in a stream that meets another, from 0 to 1
	Claim  int32   // its own, or the one that it gives way to; 0 if none
	Rank   int32   // its standing when claims meet
}

// Survey is an agent's look round before it decides on a velocity.
type Survey struct {
	Block
	Minds []Mind // by rank, with padding

	Due               []int32   // not 0 for those who decide now
	Crowding          []float32 // from 0, in the open, to 1
	Relaxed, Pressing []float32 // 1 / the longest and the shortest time horizon

	// The terms of avoidance, as orca.Block takes them.
	Avoided         []int32
	Shares, Urgency []float32

	Bias           []float32
	NudgeX, NudgeY []float32 // a change of velocity, in units of the agent's speed
	Seen           []int32
	Claim, Claimer []int32 // the strongest claim upon it, and the rank that it came from
}

// meeting is a pair, and how the two mean to move.
type meeting struct {
	pair
	own, other  *Mind
	ahead, left float32 // the parts of toward, along and across the agent's way
	alike       float32 // the cosine between their ways
	movable     bool    // the agent may push the other
}

// findings is what an agent gathers from all its neighbours.
type findings struct {
	bias                 float32
	nudge                geom.Vec2
	seen, claim, claimer int32
}

//lanes:kernel
func (s *Survey) survey() {
	for i := 0; i < s.Size; i += lanes.Width() {
		rank, due := lanes.Index(s.First+i), lanes.Load(s.Due, i) != 0
		lanes.Store(s.Avoided, i, rank)
		if lanes.Any(due) {
			s.surveyBatch(i, rank, due)
		}
	}
}

func (s *Survey) surveyBatch(i int, rank int32, due bool) {
	self, own, crowding := &s.Discs[rank], &s.Minds[rank], lanes.Load(s.Crowding, i)
	relaxed, pressing := lanes.Load(s.Relaxed, i), lanes.Load(s.Pressing, i)
	idle := self.Bits&Moving == 0
	var found findings
	for at := i; at < s.K*stride; at += stride {
		neighbor := lanes.Load(s.Neighbors, at)
		if !due {
			neighbor = rank
		}
		p, other := s.pair(self, rank, neighbor), &s.Minds[neighbor]
		m := meeting{
			p, own, other, own.Way.Dot(p.toward), own.Way.Cross(p.toward), own.Way.Dot(other.Way),
			!p.aloof && s.mayPush(self.Bits, p.bits),
		}
		if neighbor != rank {
			found.keepStream(&m, crowding)
			found.note(&m, neighbor)
		}
		if lanes.Any(due && idle) {
			if idle && neighbor != rank && s.mayPush(p.bits, self.Bits) {
				found.makeWay(&m)
			}
		}
		if idle {
			neighbor = rank
		}
		urgency := relaxed + float32((pressing-relaxed)*crowding)
		if m.alike > along {
			urgency = pressing
		}
		lanes.Store(s.Avoided, at, neighbor)
		lanes.Store(s.Shares, at, m.share(crowding))
		lanes.Store(s.Urgency, at, urgency)
	}
	lanes.Store(s.Bias, i, found.bias)
	storeVec(s.NudgeX, s.NudgeY, i, found.nudge)
	lanes.Store(s.Seen, i, found.seen)
	lanes.Store(s.Claim, i, found.claim)
	lanes.Store(s.Claimer, i, found.claimer)
}
