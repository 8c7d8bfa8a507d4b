package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// A claim to the right of way is a rank, then HopBits for how many more agents may pass it on.
const (
	HopBits = 5
	MaxHops = 12
)

// The bits of Survey.Seen.
const (
	SeenOpposer   = 1 << iota // it touches one who comes the other way
	SeenYielder               // it is close behind one who gives way to it
	SeenGathered              // it touches one of its group who has arrived
	SeenImmovable             // it is up against one whom it may not push
	SeenInTheWay              // it is up against anyone
)

// Mind is what an agent's neighbours know of its intentions.
type Mind struct {
	Way    geom.Vec2 // the unit vector along which it wants to go, or zero
	Speed  float32   // at which it wants to
	Weight float32
	Bias   float32 // how hard it bears right, from 0 to 1
	Claim  int32   // its own, or the one that it gives way to; 0 if none
	Rank   int32   // its standing when claims meet
	Group  int32   // those who gather together; 0 if none
	Route  int32   // that of the claim
	_      int32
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
	NudgeX, NudgeY []float32 // a change of course, in units of the agent's speed
	Seen           []int32
	Claim, Claimer []int32 // the strongest claim upon it, and the rank that it came from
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
	pressing := lanes.Load(s.Pressing, i)
	urgency := lanes.Load(s.Relaxed, i) + float32((pressing-lanes.Load(s.Relaxed, i))*crowding)
	var found findings
	for at := i; at < s.K*stride; at += stride {
		neighbor := lanes.Load(s.Neighbors, at)
		if !due {
			neighbor = rank
		}
		p, other := s.pair(self, rank, neighbor), &s.Minds[neighbor]
		movable := !p.aloof && s.mayPush(self.Bits, p.bits)
		if neighbor != rank {
			found.steer(&p, own, other, crowding)
			found.note(&p, own, other, neighbor, movable)
			if self.Bits&Moving == 0 && s.mayPush(p.bits, self.Bits) {
				found.makeWay(&p, own, other)
			}
		}
		if self.Bits&Moving == 0 {
			neighbor = rank
		}
		pairUrgency := urgency
		if own.Way.Dot(other.Way) > 0.5 {
			pairUrgency = pressing
		}
		lanes.Store(s.Avoided, at, neighbor)
		lanes.Store(s.Shares, at, p.share(own, other, crowding, movable))
		lanes.Store(s.Urgency, at, pairUrgency)
	}
	lanes.Store(s.Bias, i, found.bias)
	storeVec(s.NudgeX, s.NudgeY, i, found.nudge)
	lanes.Store(s.Seen, i, found.seen)
	lanes.Store(s.Claim, i, found.claim)
	lanes.Store(s.Claimer, i, found.claimer)
}

// share returns an agent's part of the effort to avoid a neighbour, or -1 if it pushes on.
func (p *pair) share(own, other *Mind, crowding float32, movable bool) float32 {
	share := other.Weight / (own.Weight + other.Weight)
	if own.Way.Dot(other.Way) > 0.5 { // it is mostly up to the follower
		share += clamp(0.6*own.Way.Add(other.Way).Dot(p.toward), -0.3, 0.3)
	}
	share = clamp(share, 0.1, 0.9)
	if p.aloof || p.bits&Moving == 0 {
		share = 1
	}
	makesWay := p.bits&Moving == 0 && (crowding > 0.3 || p.gap < 0.5*p.radius) && other.Weight < own.Weight
	if movable && (makesWay || yieldsTo(other, own)) {
		share = -1
	}
	return share
}

func yieldsTo(m, to *Mind) bool { return m.Claim>>HopBits == to.Rank && m.Rank != to.Rank }

// steer breaks symmetry. Every rule is relative to the agent's own way, so none needs noise.
func (f *findings) steer(p *pair, own, other *Mind, crowding float32) {
	ahead, left, alike := own.Way.Dot(p.toward), own.Way.Cross(p.toward), own.Way.Dot(other.Way)
	aside := left * (p.gap + p.radius) // how far left of the agent's path the neighbour is
	if alike < -0.3 && ahead > 0.3 && aside > -0.5*p.radius && aside < 2*p.radius {
		f.bias = 1
	}
	if alike > 0.5 && ahead > 0.5 {
		f.bias = lanes.Max(f.bias, 0.9*other.Bias)
	}
	// It swerves round one who is slower, and keeps a little apart from one at its side.
	var away float32
	if ahead > 0.5 && geom.Abs(aside) < p.radius && alike >= -0.3 && alike*other.Speed < 0.8*own.Speed {
		away = 0.3 * (1 - crowding)
	}
	if alike > 0.5 && p.gap < 0.5*p.radius {
		away = lanes.Max(away, 0.2*geom.Abs(left)*(1-2*p.gap/p.radius))
	}
	if left < 0 {
		away = -away
	}
	f.nudge = f.nudge.Add(own.Way.Right().Scale(away))
}

// note records who the agent is up against, and who asks it to give way.
func (f *findings) note(p *pair, own, other *Mind, neighbor int32, movable bool) {
	touching, ahead := p.gap < 0.3*p.radius, own.Way.Dot(p.toward)
	if touching && ahead > 0 {
		f.seen |= SeenInTheWay
		if own.Way.Dot(other.Way) < -0.3 {
			f.seen |= SeenOpposer
		}
		if !movable {
			f.seen |= SeenImmovable
		}
	}
	if touching && p.bits&Gathered != 0 && other.Group == own.Group {
		f.seen |= SeenGathered
	}
	near := p.gap < p.radius
	if near && ahead > 0.3 && yieldsTo(other, own) {
		f.seen |= SeenYielder
	}
	claims := other.Claim>>HopBits > own.Rank && other.Claim&(1<<HopBits-1) > 0
	if near && claims && other.Way.Dot(p.toward) < -0.3 && other.Claim > f.claim {
		f.claim, f.claimer = other.Claim, neighbor
	}
}

// makeWay steps an idle agent out of the path of a heavier one that is about to reach it.
func (f *findings) makeWay(p *pair, own, other *Mind) {
	coming, left := -other.Way.Dot(p.toward), -other.Way.Cross(p.toward)
	inPath := geom.Abs(left)*(p.gap+p.radius) < 0.95*p.radius
	if coming > 0.3 && inPath && p.gap < 0.5*p.radius && other.Weight > own.Weight && p.bits&Gathered == 0 {
		side := float32(0.5)
		if left < 0 {
			side = -side
		}
		f.nudge = f.nudge.Add(other.Way.Left().Scale(side))
	}
}
