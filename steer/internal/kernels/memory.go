package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Memory is what an agent carries from tick to tick. It fills one cache line,
// and kernels read and write it in these four parts.
type Memory struct {
	Choice
	Outlook
	Standing
	Aside
}

// Choice is an agent's last decision.
type Choice struct {
	Wanted, Chosen geom.Vec2 // its preferred velocity then, and the result
}

// Outlook is what an agent found at its last decision.
type Outlook struct {
	Lag   float32 // how much of its preferred progress it has failed to make lately, from 0 to 1
	Bias  float32 // how much it is in a stream that meets another, from 0 to 1
	Claim int32   // its own, or the one that it gives way to; 0 if none
	Notes int32
}

// Standing is an agent's timers, in beats.
type Standing struct {
	Stalled    float32 // for how long it has made little progress
	Frozen     float32 // for how long it has hardly moved, forwards or in yielding
	ClaimBeats float32 // how much longer the claim stands
	ClaimRoute int32
}

// Aside is what few agents need.
type Aside struct {
	Retreat   geom.Vec2 // its way while it yields
	IdleTicks int32
	InPassage int32 // not 0 if it laid its claim in one, and keeps it for as long as others yield
}

// The parts of Outlook.Notes.
const (
	SeenAhead     = 1 << iota // it is up against someone
	SeenOpposer               // who comes the other way
	SeenImmovable             // or whom it may not push
	SeenLeader                // or who goes before it
	SeenArrived               // or who has arrived somewhere
	SeenGathered              // it touches one of its group who has arrived
	SeenYielder               // it is close behind one who gives way to it
	Shoved                    // it moved in the last tick without wanting to

	SeenHindrance = SeenGathered | SeenArrived | SeenImmovable

	// Then come the low byte of the tick of the decision, and how far the last neighbour was,
	// which is never zero after a decision. Open and Contrary are in their places in Disc.Bits.
	tickShift, sightShift = 8, 16
	sightPerRadius        = 16
)

// A claim to the right of way is a rank, then HopBits for how many more agents may pass it on.
const (
	HopBits = 5
	HopMask = 1<<HopBits - 1
)

// Times are in beats: the time that an agent takes to go its own radius at full speed.
const (
	// stalledLag is the Lag from which an agent counts as stalled.
	stalledLag = 0.6
	// tryBeats is for how long a stalled agent tries one side of an idler before the other.
	tryBeats = 3
	// coastTime is about how many seconds a shoved agent slides on. Without that,
	// pressure would only seep through a packed group.
	coastTime = 0.1
)

// Yielding reports whether the agent backs off.
func (m *Memory) Yielding() bool { return !isZero(m.Retreat) }

// Backdate has the agent believe that it last decided in a tick.
func (m *Memory) Backdate(tick int32) {
	m.Notes = m.Notes&^(0xff<<tickShift) | tick&0xff<<tickShift | 1<<sightShift
}

func isZero(v geom.Vec2) bool { return v.X == 0 && v.Y == 0 }

// age runs the timers of one who lags or has a claim upon it, and lets its own claim run out.
func (m *Memory) age(vel geom.Vec2, speed, beats float32) {
	if m.Stalled = lanes.Min(m.Stalled+beats, 1e6); m.Lag < stalledLag {
		m.Stalled = 0
	}
	if m.ClaimBeats -= beats; m.ClaimBeats <= 0 {
		if m.Yielding() {
			m.Frozen = 0
		}
		m.Claim, m.ClaimBeats, m.ClaimRoute, m.Retreat = 0, 0, 0, geom.Vec2{}
	}
	moves := vel.LenSq() > 0.002*speed*speed
	if m.Yielding() {
		moves = vel.Dot(m.Retreat) > 0.2*speed
	}
	if m.Frozen += beats; moves {
		m.Frozen = 0
	}
	if int32(m.Stalled*(1.0/tryBeats))&1 != 0 {
		m.Notes |= Contrary
	}
}

// stepAt returns the step that goes with a velocity, or if that is zero, what is left of a shove.
func (b *Block) stepAt(i int, v geom.Vec2, notes int32) geom.Vec2 {
	if notes&Shoved != 0 && isZero(v) {
		v = loadVec(b.VX, b.VY, i).Scale(coastTime / (coastTime + b.Dt))
	}
	return v.Scale(b.Dt)
}

// Mind is what an agent's neighbours know of its intentions.
type Mind struct {
	Way   geom.Vec2 // the unit vector along which it wants to go, or zero
	Vel   geom.Vec2
	Speed float32 // at which it wants to go
	Mood  int32   // the leading halves of two floats: see pace and bias
	Claim int32
	Rank  int32 // its standing when claims meet
}

func moodOf(pace, bias float32) int32 {
	const half = 1 << 15
	return (lanes.Bits(pace)+half)&^0xffff | (lanes.Bits(bias)+half)>>16
}

// pace is 1 - Outlook.Lag.
func (m *Mind) pace() float32 { return lanes.FromBits(m.Mood &^ 0xffff) }

func (m *Mind) bias() float32 { return lanes.FromBits(m.Mood << 16) }
