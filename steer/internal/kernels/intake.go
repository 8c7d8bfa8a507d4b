package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// The parts of a purpose, as package steer defines them.
const (
	PurposeGrouped = 1 << iota
	PurposePressing
	PurposePassing
	PurposeEndless
	RankShift = iota
)

const (
	// How many times heavier an agent is while it moves, and again while it claims the way.
	movingWeight, claimWeight = 4, 24
	// haste is how much faster than its own speed an agent can be pushed.
	haste = 1.24
	// endless is how far one without a goal has to go.
	endless = 1e15
)

// Intake turns what is known of a block of agents into their Discs and Minds.
type Intake struct {
	Block
	Memory []Memory // by row

	X, Y, Mass []float32
	Traits     []int32 // from the lowest byte: the priority, the layers, and those that it ignores
	Labels     []int32 // the team and the flags, as in Disc.Bits
	Purpose    []int32
	Tick       int32
	Deadline   int32 // the most ticks between decisions

	Sight       []float32 // how far its last neighbour was at its last decision, or zero
	Mask        []int32
	ClaimRoutes []int32 // by rank; set only where there is a claim
	Deciders    int     // how many
}

// take expects Waited to be 1 for those whose strip has its turn.
//
//lanes:kernel
func (t *Intake) take() {
	deciders := 0
	for i := 0; i < t.Size; i += lanes.Width() {
		t.prefetch(i)
		rank, memory := lanes.Index(t.First+i), &t.Memory[lanes.Load(t.Rows, i)]
		disc, pref, speed := t.body(i, memory.Notes), loadVec(t.PrefX, t.PrefY, i), lanes.Load(t.Speed, i)
		if disc.Bits&Held != 0 || speed == 0 || lanes.Index(i) >= int32(t.Size) {
			disc.Bits, speed, pref = disc.Bits|Held, 0, geom.Vec2{}
		}
		mind := Mind{
			Vel: loadVec(t.VX, t.VY, i), Speed: pref.Len(), Mood: moodOf(1-memory.Lag, memory.Bias),
			Claim: memory.Claim, Rank: lanes.Load(t.Purpose, i) >> RankShift,
		}
		drive := t.drive(i, &disc)
		if mind.Speed > 0 {
			disc.Bits, disc.Weight, mind.Way = disc.Bits|Moving, disc.Weight*drive, pref.Scale(1/mind.Speed)
		}
		if lanes.Any(memory.Claim != 0) {
			t.claim(i, &disc, &mind)
		}
		// Between decisions it follows its route's small turns; a large one does not wait.
		change, waited := pref.Sub(memory.Wanted), (t.Tick-memory.Notes>>tickShift)&0xff
		disc.Step = t.stepAt(i, memory.Chosen.Add(change), memory.Notes)
		sight := memory.Notes >> sightShift & 0xff
		if sight == 0 {
			waited = 1
		}
		due := speed > 0 && (lanes.Load(t.Waited, i) != 0 || waited >= t.Deadline || change.LenSq() > 0.5*memory.Wanted.LenSq())
		if waited = max(min(waited, t.Deadline), 1); !due {
			waited = 0
		}
		deciders += lanes.Count(due)
		t.Discs[rank], t.Minds[rank] = disc, mind
		storeVec(t.PrefX, t.PrefY, i, pref)
		lanes.Store(t.Speed, i, speed)
		lanes.Store(t.Limit, i, haste*float32(speed*t.Dt))
		lanes.Store(t.Waited, i, float32(waited))
		lanes.Store(t.Sight, i, float32(sight)*(1.0/sightPerRadius)*disc.Radius)
		lanes.Store(t.Mask, i, disc.Bits>>MaskShift&LayerBits)
	}
	t.Deciders = deciders
}

func (t *Intake) prefetch(i int) {
	t.prefetchBodies(i)
	t.prefetchWishes(i)
	t.prefetchColumns(i)
	lanes.Prefetch(t.Memory, t.Upcoming+i)
	lanes.Prefetch(t.Limit, nextBlock+i)
	lanes.Prefetch(t.Sight, nextBlock+i)
	lanes.Prefetch(t.Discs, t.First+nextBlock+i)
	lanes.Prefetch(t.Minds, t.First+nextBlock+i)
}

func (t *Intake) body(i int, notes int32) Disc {
	traits, radius, mass := lanes.Load(t.Traits, i), lanes.Load(t.Radius, i), lanes.Load(t.Mass, i)
	if mass == 0 {
		mass = radius * radius
	}
	bits := max(traits>>8&LayerBits, 1) | ^traits>>16&LayerBits<<MaskShift | lanes.Load(t.Labels, i) | notes&(Open|Contrary)
	if lanes.Load(t.Purpose, i)&PurposeGrouped != 0 {
		bits |= Grouped
	}
	const one = 127 << 23 // in the bits of a float32, where each level of priority adds two to the exponent
	return Disc{Pos: loadVec(t.X, t.Y, i), Radius: radius, Bits: bits, Weight: mass * lanes.FromBits(one+traits<<24)}
}

// drive returns how many times heavier an agent is for wanting to move. Near a goal of its own
// it is as light as an idle one, so that those with further to go get through a formation.
func (t *Intake) drive(i int, disc *Disc) float32 {
	if lanes.Load(t.Purpose, i)&PurposeEndless != 0 {
		lanes.Store(t.Remaining, i, endless)
	}
	drive := lanes.Min(1+0.7*lanes.Load(t.Remaining, i)/disc.Radius, movingWeight)
	if disc.Bits&Grouped != 0 {
		drive = movingWeight
	}
	return drive
}

func (t *Intake) claim(i int, disc *Disc, mind *Mind) {
	memory := &t.Memory[lanes.Load(t.Rows, i)]
	lanes.Store(t.ClaimRoutes, t.First+i, memory.ClaimRoute)
	switch {
	case mind.Claim == 0:
	case memory.Yielding():
		mind.Way = memory.Retreat
	default:
		mind.Rank, disc.Weight = mind.Claim>>HopBits, disc.Weight*claimWeight
	}
}
