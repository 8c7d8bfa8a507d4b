package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/steer/internal/kernels"
)

// Times are in beats: see Memory.Stalled. Where agents would all act at once,
// each waits between one and two times as long, by luck.
const (
	// Against an opposer, an agent claims the way as soon as it lags in a passage that is too
	// narrow for two. Elsewhere it waits for lanes to form, which claims would break up.
	hemmedLag, deadlockBeats = kernels.HemmedLag, 50
	// A passage is narrow if both walls are within so many radii. In a tight one it waits a little.
	narrowRadii, tightRadii, tightBeats = 3, 4, 6
	// A gate is wider, but too short for lanes to form in: the walls end within gateLength radii either way.
	gateRadii, gateLength = 10, 16
	// Luck is drawn anew after so many decisions, so that no standoff repeats for ever.
	luckyDecisions         = 64
	claimBeats, yieldBeats = 12, 3
	maxHops                = 12
	// One that cannot back away, as in a dead end, claims the way itself. If a queue is what stops it, it waits for frozenAfter.
	corneredBeats = 24
	// So does one that is stalled against a group that is within nearlyThere radii of its goal.
	// Else those who have been served at a building would be pinned to it by those who wait.
	leaveAfter, nearlyThere = 4, 10
	// One that is stalled by idlers, or on the way to a goal of its own, outweighs everyone for a moment.
	shoveAfter, shoveBeats = kernels.ShoveAfter, 6
	// One that is wedged at the head of a jam backs off, and makes those behind it. That breaks
	// an arch. In case the jam has no head, anyone does so after much longer.
	wedgedAfter, frozenAfter, releaseBeats = kernels.WedgedAfter, kernels.FrozenAfter, 4
)

// The ranks of claims: those that loose ranks lay, by age; orders'; then the same for the cornered; then those drawn by luck.
const (
	// Claims that are laid within ageDecisions are of one age. Ages come round again after nearly two hours.
	ages, ageDecisions, tiebreaks = 4096, 16, 64
	seniorRanks                   = ages * LooseRanks * tiebreaks
	corneredRanks                 = 1<<(30-kernels.HopBits) - 1 - luckyRanks
	firstLuckyRank                = 2*corneredRanks + 1
	luckyRanks                    = 256
)

func isLucky(claim int32) bool { return claim>>kernels.HopBits >= firstLuckyRank }

// standing returns the rank of a claim that an agent lays now.
func (c *Crowd) standing(purpose Purpose, luck uint32) uint32 {
	if !purpose.isLoose() {
		return purpose.rank()
	}
	age := ages - 1 - uint32(c.round/ageDecisions%ages)
	return LooseRanks + 1 + (age*LooseRanks+max(purpose.rank(), 1)-1)*tiebreaks + luck%tiebreaks
}

// settleRightOfWay lets an agent that is stuck against an opposer claim the way. Those of lower
// rank give way, and pass the claim on to whoever is behind them.
func (c *Crowd) settleRightOfWay(w *worker, i int, row uint32, way geom.Vec2, inFile bool) {
	s, m, purpose := &w.survey, &c.agents.Memory[row].of, c.agents.Purpose[row]
	luck := (c.agents.Key[row]*0x9e3779b1 ^ uint32(c.round/luckyDecisions)) * 0x85ebca77 >> 24
	wait, rank := 1+float32(float32(luck)/luckyRanks), uint32(m.Claim>>kernels.HopBits)
	wedgedInFile := inFile && m.Frozen > corneredBeats*wait // at a bend, each of two may take the other for its leader
	wedged := wedgedInFile || m.Frozen > frozenAfter*wait || m.Frozen > wedgedAfter*wait && m.Notes&kernels.SeenLeader == 0
	standing, asked, looseFile := c.standing(purpose, luck), s.Claim[i], inFile && purpose.isLoose()
	switch {
	case purpose&Grouped != 0 && c.agents.Flags[row]&Gathered != 0:
	case m.Yielding() && m.Claim&kernels.HopMask == maxHops: // it backs off of its own accord
	case inFile && m.Yielding() && m.Frozen > deadlockBeats*wait && c.isBackedUp(s, i, m.Retreat) && !c.wallWithin(row, m.Retreat.Scale(narrowRadii*c.agents.Radius[row])),
		inFile && m.Yielding() && m.Frozen > 2*frozenAfter: // cornered, and outranked even so
		c.release(m, row, m.Retreat, luck, inFile)
	case m.Yielding() && m.Frozen > corneredBeats && rank < corneredRanks+standing && (m.Frozen > frozenAfter || !c.isBackedUp(s, i, m.Retreat)),
		max(m.Claim, asked)>>kernels.HopBits <= corneredRanks && m.Stalled > leaveAfter && m.Notes&kernels.SeenOpposer != 0 && c.isLeaving(s, i, row):
		lay(m, corneredRanks+standing, c.routeOut(row), claimBeats)
		yield(m, geom.Vec2{})
		m.InPassage = int32(lanes.Count(c.hemmedIn(row, way)))
	case asked != 0 && (m.Yielding() || way.Dot(c.scratch.minds[s.Claimer[i]].Way) < 0.3) &&
		(inFile && m.Stalled > deadlockBeats || !c.standsAside(row, int(s.Claimer[i]))):
		c.giveWay(w, i, row, inFile)
	case m.Yielding():
		m.Claim &^= kernels.HopMask // no one asks it any more, so it asks no one
	case looseFile && asked > m.Claim && asked&kernels.HopMask == maxHops && !isLucky(asked) && way.Dot(c.scratch.minds[s.Claimer[i]].Way) >= 0.3:
		m.Claim, m.ClaimBeats, m.ClaimRoute, m.InPassage = asked, claimBeats, 0, 1 // it leads the claimer
	case looseFile && !wedgedInFile && m.Notes&kernels.SeenImmovable == 0 &&
		(wedged || m.Stalled > shoveAfter*wait || m.Claim != 0 && m.InPassage != 0):
		contestFile(m, standing)
	case wedged && purpose&Pressing == 0 && m.Notes&kernels.SeenImmovable == 0 && (m.Notes&kernels.SeenAhead != 0 || inFile && m.Claim != 0):
		c.release(m, row, way, luck, inFile)
	case m.Claim != 0:
		if m.Notes&kernels.SeenYielder != 0 && m.InPassage != 0 {
			m.ClaimBeats = claimBeats
		}
	case m.Stalled > shoveAfter*wait && m.Notes&kernels.SeenAhead != 0 && (purpose&Grouped == 0 || m.Notes&(kernels.Shoved-1)&^kernels.SeenArrived == kernels.SeenAhead):
		m.Claim, m.ClaimBeats, m.InPassage = int32(firstLuckyRank+luck)<<kernels.HopBits, shoveBeats, 0
	case m.Notes&kernels.SeenOpposer != 0 && m.Lag > hemmedLag:
		if c.hemmedIn(row, way) {
			lay(m, standing, c.routeOut(row), claimBeats)
			m.InPassage = 1
		} else if m.Stalled > deadlockBeats {
			lay(m, purpose.rank(), c.routeOf(row), claimBeats)
		}
	}
}

// giveWay has an agent yield to the strongest claim upon it, and pass that on.
func (c *Crowd) giveWay(w *worker, i int, row uint32, inFile bool) {
	m, asked, claimer := &c.agents.Memory[row].of, w.survey.Claim[i], int(w.survey.Claimer[i])
	m.Claim, m.ClaimBeats, m.ClaimRoute = asked-1, yieldBeats, c.scratch.claimRoutes[claimer]
	if inFile && !isLucky(asked) { // all of a file must back out, however long it is
		m.Claim = min(asked, asked&^kernels.HopMask|(maxHops-1))
	}
	yield(m, c.retreat(w, row, claimer, inFile))
}

// release has an agent that is wedged back off from a way for a while, and make those behind it.
func (c *Crowd) release(m *kernels.Memory, row uint32, way geom.Vec2, luck uint32, inFile bool) {
	if way = way.Neg(); inFile {
		way = c.backOut(row, way)
	}
	lay(m, firstLuckyRank+luck, 0, releaseBeats*float32(1+luck%4))
	m.Retreat, m.Frozen = way, 0
}

func lay(m *kernels.Memory, rank, route uint32, beats float32) {
	m.Claim, m.ClaimBeats, m.ClaimRoute, m.InPassage = int32(rank)<<kernels.HopBits|maxHops, beats, int32(route), 0
}

// yield sets the way in which the agent backs off, or with the zero vector ends that.
func yield(m *kernels.Memory, retreat geom.Vec2) {
	if m.Yielding() != (retreat != geom.Vec2{}) {
		m.Frozen = 0
	}
	m.Retreat = retreat
}

func (c *Crowd) routeOf(row uint32) uint32 {
	if c.config.Route == nil {
		return 0
	}
	return c.config.Route(int(row))
}

// routeOut returns a route that leads right out of a passage. One of loose rank may end in it, and lead those beyond back in.
func (c *Crowd) routeOut(row uint32) uint32 {
	if c.agents.Purpose[row].isLoose() {
		return 0
	}
	return c.routeOf(row)
}

// isBackedUp reports whether an agent that yields is up against another who is on the move.
func (c *Crowd) isBackedUp(s *kernels.Survey, i int, retreat geom.Vec2) bool {
	for at := i; c.touches(s, i, at); at += stride {
		if other := &c.scratch.discs[s.Neighbors[at]]; other.Bits&kernels.Moving != 0 && other.Pos.Sub(c.scratch.discs[s.First+i].Pos).Dot(retreat) > 0 {
			return true
		}
	}
	return false
}

// isLeaving reports whether an agent with far to go touches one of another group who has little.
func (c *Crowd) isLeaving(s *kernels.Survey, i int, row uint32) bool {
	for at := i; c.touches(s, i, at); at += stride {
		other, otherRow := &c.scratch.discs[s.Neighbors[at]], c.index.Rows()[s.Neighbors[at]]
		theirs := c.agents.Purpose[otherRow]
		if theirs&(Grouped|Passing) == Grouped && theirs.rank() != c.agents.Purpose[row].rank() && other.Bits&(kernels.Moving|kernels.Gathered) == kernels.Moving &&
			c.agents.Remaining[otherRow] < min(nearlyThere*other.Radius, s.Remaining[i]/3) {
			return true
		}
	}
	return false
}

func (c *Crowd) hemmedIn(row uint32, way geom.Vec2) bool {
	radii := float32(narrowRadii)
	if c.agents.Memory[row].Stalled() > tightBeats {
		if c.inGate(row, way) {
			return true
		}
		radii = tightRadii
	}
	aside := way.Left().Scale(radii * c.agents.Radius[row])
	return c.wallWithin(row, aside) && c.wallWithin(row, aside.Neg())
}

func (c *Crowd) inGate(row uint32, way geom.Vec2) bool {
	a := &c.agents
	aside, along := way.Left().Scale(gateRadii*a.Radius[row]), way.Scale(gateLength*a.Radius[row])
	if !c.wallWithin(row, aside) || !c.wallWithin(row, aside.Neg()) {
		return false
	}
	for _, step := range [...]geom.Vec2{along, along.Neg()} {
		end := geom.V(a.X[row], a.Y[row]).Add(step)
		if c.wallWithin(row, step) || c.ground.Crosses(a.Class[row], end, end.Add(aside)) || c.ground.Crosses(a.Class[row], end, end.Sub(aside)) {
			return false
		}
	}
	return true
}

// standsAside reports whether an agent is out of a claimer's path, and by a wall on its own right.
// It has then done all that is needed, and backing away would only break up its lane.
func (c *Crowd) standsAside(row uint32, claimer int) bool {
	radius, other, aside := c.agents.Radius[row], &c.scratch.discs[claimer], c.scratch.minds[claimer].Way.Left()
	offset := geom.V(c.agents.X[row], c.agents.Y[row]).Sub(other.Pos)
	return !isLucky(c.scratch.minds[claimer].Claim) && offset.Dot(aside) > 0.7*(radius+other.Radius) &&
		c.wallWithin(row, aside.Scale(1.5*radius))
}

// retreat returns the way in which an agent yields: aside where there is room,
// and else ahead of the claimer along the passage or its route, as merely backing away deadlocks at a bend.
func (c *Crowd) retreat(w *worker, row uint32, claimer int, inFile bool) geom.Vec2 {
	pos, way := geom.V(c.agents.X[row], c.agents.Y[row]), c.scratch.minds[claimer].Way
	if inFile { // the claimer's way counts for more, as the two may be nearly abreast
		return c.backOut(row, pos.Sub(c.scratch.discs[claimer].Pos).Unit().Add(way.Scale(1.5)).Unit())
	}
	if c.config.Along != nil {
		if along := c.config.Along(w.number, uint32(c.scratch.claimRoutes[claimer]), pos); along != (geom.Vec2{}) {
			way = along
		}
	}
	aside := way.Left()
	if aside.Dot(pos.Sub(c.scratch.discs[claimer].Pos)) < 0 {
		aside = aside.Neg()
	}
	if c.wallWithin(row, aside.Scale(2*c.agents.Radius[row])) {
		return way
	}
	return aside.Add(way.Scale(0.6)).Unit()
}
