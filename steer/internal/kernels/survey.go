package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
)

// Cosines that divide directions into the same, across and opposite.
const along, against = 0.5, -0.3

// The default time horizons, in beats: in the open, in a crush or behind a leader, and for walls.
const longHorizon, shortHorizon, wallHorizon = 4, 0.5, 1

// Settings are the same for all agents. The first three are zero for their defaults.
type Settings struct {
	NeighborDist, AgentUrgency, ObstacleUrgency float32
	MostUrgency                                 float32 // a horizon must span two decisions
	AsIfTen                                     float32 // scales the distance of the K-th neighbour to that of a tenth
	AlwaysFar                                   int32   // not 0 if more than contacts need neighbours between decisions
	OwnRadii                                    float32 // how many of its radii the search's distances have in them, beyond the gap
	Tick, Round                                 int32   // the low bits of the tick, and of the number of decisions so far
}

// Survey is an agent's look round, and its decision on a velocity.
type Survey struct {
	Block
	Settings
	Memory []Memory // by row

	Sight               []float32 // see Intake
	Range, Guess, Clear []float32 // as the search takes and gives them

	Planes                 halfplane.Table // one for each neighbour that is heeded
	Walls                  halfplane.Walls
	WallUrgency, WallReach []float32

	WantX, WantY   []float32 // the velocity that it would like
	Claim, Claimer []int32   // the strongest claim upon it, and the rank that it came from

	// The agents that need more than a kernel can do, side by side.
	Cares int
	Care  []int32 // rank - First, and above that the reasons
}

// meeting is a pair, and how the two mean to move.
type meeting struct {
	pair
	self, them  *Disc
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

// reach sets Range and Guess, before the search.
//
//lanes:kernel
func (s *Survey) reach() {
	for i := 0; i < s.Size; i += lanes.Width() {
		radius, limit, sight := lanes.Load(s.Radius, i), lanes.Load(s.Limit, i), lanes.Load(s.Sight, i)
		reach := s.NeighborDist
		if reach == 0 {
			reach = 10 * radius
		}
		if lanes.Load(s.Waited, i) == 0 && s.AlwaysFar == 0 {
			reach = 0
		}
		// Contacts must see whoever can be reached within a tick, whatever the setting.
		lanes.Store(s.Range, i, lanes.Max(reach, float32((s.OwnRadii+0.01)*radius)+float32(2.02*limit)))
		if sight == 0 {
			sight = 8 * radius
		}
		lanes.Store(s.Guess, i, float32(1.08*sight)+limit)
	}
}

//lanes:kernel
func (s *Survey) survey() {
	cares := 0
	for i := 0; i < s.Size; i += lanes.Width() {
		rank, due := lanes.Index(s.First+i), lanes.Load(s.Waited, i) != 0
		if spare := lanes.Index(i) >= int32(s.Size); lanes.Any(spare) { // so that they can fetch like the others
			for j := range s.K {
				if spare {
					lanes.Store(s.Neighbors, i+j*stride, rank)
				}
			}
		}
		lanes.Store(s.WallReach, i, 0)
		s.prefetchContacts(i)
		s.prefetchBodies(i)
		s.prefetchWishes(i)
		lanes.Prefetch(s.Sight, nextBlock+i)
		lanes.Prefetch(s.Minds, s.First+s.Ahead+i)
		lanes.Prefetch(s.Next, s.First+i)
		if lanes.Any(due) {
			care := s.surveyBatch(i, rank, due)
			lanes.Pack(s.Care, cares, care != 0, care|lanes.Index(i))
			cares += lanes.Count(care != 0)
		} else {
			touching := 0
			for j := range s.K {
				s.prefetchNeighbor(i, j)
				touching += lanes.Some(lanes.Load(s.Neighbors, i+j*stride) != rank)
			}
			s.Touching[batch(i)] = touching
		}
	}
	s.Cares = cares
}

// urgencies sets the terms for walls, and returns 1 / the longest and the shortest horizon for agents.
func (s *Survey) urgencies(i int, walking bool) (relaxed, pressing float32) {
	radius, speed := lanes.Load(s.Radius, i), lanes.Load(s.Speed, i)
	perBeat := speed / radius
	relaxed, pressing = lanes.Min(perBeat*(1.0/longHorizon), s.MostUrgency), lanes.Min(perBeat*(1.0/shortHorizon), s.MostUrgency)
	if s.AgentUrgency != 0 {
		relaxed, pressing = s.AgentUrgency, lanes.Max(pressing, s.AgentUrgency)
	}
	forWalls, reach := lanes.Min(perBeat*(1.0/wallHorizon), s.MostUrgency), radius+lanes.Max(wallHorizon*radius, lanes.Load(s.Limit, i))
	if s.ObstacleUrgency != 0 {
		forWalls, reach = s.ObstacleUrgency, speed/s.ObstacleUrgency+radius
	}
	lanes.Store(s.WallUrgency, i, forWalls)
	if walking {
		lanes.Store(s.WallReach, i, reach)
	}
	return relaxed, pressing
}

// lastGap returns the gap within which the search has found everyone.
func (s *Survey) lastGap(i int) float32 {
	return lanes.Load(s.Clear, i) - float32(s.OwnRadii*lanes.Load(s.Radius, i))
}

func (s *Survey) surveyBatch(i int, rank int32, due bool) (care int32) {
	self, own := &s.Discs[rank], &s.Minds[rank]
	idle, limit := self.Bits&Moving == 0, lanes.Load(s.Limit, i)
	// How near the last of its neighbours is tells how dense the crowd is.
	crowding := clamp((7-float32((s.lastGap(i)/self.Radius+2)*s.AsIfTen))/3, 0, 1)
	relaxed, pressing := s.urgencies(i, due && !idle)
	var found findings
	lanes.PrefetchAt(s.Memory, lanes.Load(s.Rows, i))
	touching := 0
	for j := range s.Heeded {
		neighbor := lanes.Load(s.Neighbors, i+j*stride)
		s.prefetchNeighbor(i, j)
		them, other := &s.Discs[neighbor], &s.Minds[neighbor]
		p := pairOf(self, them, neighbor-rank)
		if neighbor == rank { // toward is zero, so no rule applies
			p.gap = endless
		}
		m := meeting{
			p, self, them, own, other, own.Way.Dot(p.toward), own.Way.Cross(p.toward), own.Way.Dot(other.Way),
			!p.aloof && s.mayPush(self.Bits, p.bits),
		}
		touching += lanes.Some(p.gap < 2*limit)
		found.keepStream(&m, crowding)
		found.note(&m, neighbor)
		if lanes.Any(due && idle) {
			if idle && s.mayPush(p.bits, self.Bits) {
				found.makeWay(&m)
			}
		}
		urgency, share := relaxed+float32((pressing-relaxed)*crowding), m.share(crowding)
		if m.alike > along {
			urgency = pressing
		}
		encounter := halfplane.Encounter{Offset: them.Pos.Sub(self.Pos), Closing: own.Vel.Sub(other.Vel), Radius: p.radius, Apart: neighbor - rank}
		if idle || share < 0 {
			encounter.Apart = 0
		}
		s.Planes.Store(j, i, encounter.Avoid(own.Vel, share, urgency, 0, true))
	}
	if touching == s.Heeded {
		touching = s.K
	}
	s.Touching[batch(i)] = touching
	lanes.Store(s.Claim, i, found.claim)
	lanes.Store(s.Claimer, i, found.claimer)
	return s.reflect(i, due, self, own, &found, crowding)
}

// choose finds the velocity nearest to what each decider would like. One that cannot avoid
// all its neighbours avoids as many of the nearest as it can. It writes every agent to Next.
//
//lanes:kernel
func (s *Survey) choose() {
	var planes halfplane.Set
	for i := 0; i < s.Size; i += lanes.Width() {
		rank, due := lanes.Index(s.First+i), lanes.Load(s.Waited, i) != 0
		disc := s.Discs[rank]
		if lanes.Any(due) {
			walls, row := s.Walls.Counts[i], lanes.Load(s.Rows, i)
			for j := range walls {
				planes[j] = s.Walls.Planes.Load(j, i)
			}
			for j := range s.Heeded {
				planes[walls+j] = s.Planes.Load(j, i)
			}
			v, _ := planes.Closest(walls+s.Heeded, lanes.Load(s.Speed, i), loadVec(s.WantX, s.WantY, i))
			memory := &s.Memory[row]
			choice := memory.Choice
			if step := s.stepAt(i, v, memory.Notes); due {
				choice, disc.Step = Choice{loadVec(s.PrefX, s.PrefY, i), v}, step
			}
			memory.Choice = choice
		}
		disc.Blind = lanes.Min(s.lastGap(i), 2*lanes.Load(s.Limit, i))
		s.Next[rank] = disc
	}
}
