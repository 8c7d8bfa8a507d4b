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
	SeenLeader                // or who goes before it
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

// The default time horizons, in beats: in the open, in a crush or behind a leader, and for walls.
const longHorizon, shortHorizon, wallHorizon = 4, 0.5, 1

// haste is how much faster than its own speed an agent can be pushed.
const haste = 1.24

// Settings are the same for all agents. The first three are zero for their defaults.
type Settings struct {
	NeighborDist, AgentUrgency, ObstacleUrgency float32
	MostUrgency                                 float32 // a horizon must span two decisions
	AsIfTen                                     float32 // scales the distance of the K-th neighbour to that of a tenth
	AlwaysFar                                   int32   // not 0 if more than contacts need neighbours between decisions
	OwnRadii                                    float32 // how many of its radii the search's distances have in them, beyond the gap
}

// Survey is an agent's look round before it decides on a velocity.
type Survey struct {
	Block
	Minds []Mind // by rank, with padding

	Settings

	Due       []int32   // not 0 for those who decide now
	Range     []float32 // within which each looks for neighbours
	Waited    []float32 // ticks since its last decision
	Remaining []float32 // how far it has to go

	// The terms of avoidance, as orca.Block takes them.
	Avoided                []int32
	Shares, Urgency        []float32
	WallUrgency, WallReach []float32

	WantX, WantY   []float32 // the velocity that it would like, unless it yields
	Beats          []float32 // since its last decision
	Lag, Bias      []float32 // its next 1 - Pace and Bias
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

// reach sets Limit and Range, before the search.
//
//lanes:kernel
func (s *Survey) reach() {
	for i := 0; i < s.Size; i += lanes.Width() {
		radius, stride := lanes.Load(s.Radius, i), float32(lanes.Load(s.Speed, i)*s.Dt)
		if lanes.Index(i) >= int32(s.Size) {
			stride = 0
		}
		reach := s.NeighborDist
		if reach == 0 {
			reach = 10 * radius
		}
		if lanes.Load(s.Due, i)|s.AlwaysFar == 0 {
			reach = 0
		}
		lanes.Store(s.Limit, i, haste*stride)
		// Contacts must see whoever can be reached within a tick, whatever the setting.
		lanes.Store(s.Range, i, lanes.Max(reach, float32((s.OwnRadii+0.01)*radius)+float32(2.02*haste*stride)))
	}
}

// survey expects the search's clear distances in Blind.
//
//lanes:kernel
func (s *Survey) survey() {
	for i := 0; i < s.Size; i += lanes.Width() {
		rank, due, radius := lanes.Index(s.First+i), lanes.Load(s.Due, i) != 0, lanes.Load(s.Radius, i)
		if lanes.Index(i) >= int32(s.Size) { // so that spare lanes can fetch like the others
			for j := range s.K {
				lanes.Store(s.Neighbors, i+j*stride, rank)
			}
		}
		lastGap := lanes.Load(s.Blind, i) - float32(s.OwnRadii*radius)
		lanes.Store(s.Blind, i, lanes.Min(lastGap, 2*lanes.Load(s.Limit, i)))
		lanes.Store(s.Avoided, i, rank)
		lanes.Store(s.WallReach, i, 0)
		if lanes.Any(due) {
			// How near the last of its neighbours is tells how dense the crowd is.
			crowding := clamp((7-float32((lastGap/radius+2)*s.AsIfTen))/3, 0, 1)
			s.surveyBatch(i, rank, due, crowding)
		}
	}
}

// urgencies sets the terms for walls, and returns 1 / the longest and the shortest horizon for agents.
func (s *Survey) urgencies(i int, walking bool) (relaxed, pressing float32) {
	radius, speed := lanes.Load(s.Radius, i), lanes.Load(s.Speed, i)
	perBeat := speed / radius
	relaxed, pressing = lanes.Min(perBeat*(1.0/longHorizon), s.MostUrgency), lanes.Min(perBeat*(1.0/shortHorizon), s.MostUrgency)
	if s.AgentUrgency != 0 {
		relaxed, pressing = s.AgentUrgency, lanes.Max(pressing, s.AgentUrgency)
	}
	forWalls := s.ObstacleUrgency
	if forWalls == 0 {
		forWalls = lanes.Min(perBeat*(1.0/wallHorizon), s.MostUrgency)
	}
	lanes.Store(s.WallUrgency, i, forWalls)
	if walking {
		lanes.Store(s.WallReach, i, speed/forWalls+radius)
	}
	return relaxed, pressing
}

func (s *Survey) surveyBatch(i int, rank int32, due bool, crowding float32) {
	self, own := &s.Discs[rank], &s.Minds[rank]
	idle := self.Bits&Moving == 0
	relaxed, pressing := s.urgencies(i, due && !idle)
	var found findings
	for at := i; at < s.K*stride; at += stride {
		neighbor := lanes.Load(s.Neighbors, at)
		p, other := s.pair(self, rank, neighbor), &s.Minds[neighbor]
		m := meeting{
			p, own, other, own.Way.Dot(p.toward), own.Way.Cross(p.toward), own.Way.Dot(other.Way),
			!p.aloof && s.mayPush(self.Bits, p.bits),
		}
		if neighbor != rank {
			found.keepStream(&m, crowding, self.Bits&Contrary != 0)
			found.note(&m, neighbor)
		}
		if lanes.Any(due && idle) {
			if idle && neighbor != rank && s.mayPush(p.bits, self.Bits) {
				found.makeWay(&m)
			}
		}
		if idle || !due {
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
	s.conclude(i, self, own, &found, crowding)
	lanes.Store(s.Seen, i, found.seen)
	lanes.Store(s.Claim, i, found.claim)
	lanes.Store(s.Claimer, i, found.claimer)
}
