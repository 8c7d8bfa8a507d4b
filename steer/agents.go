package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/steer/internal/kernels"
)

// The bits of Agents.Flags. The two highest are free for the caller.
const (
	// Absent agents are out of space.
	Absent uint8 = 1 << iota
	// Held agents never move.
	Held
	// Gathered agents have arrived at the goal of their group.
	Gathered
	// Asleep agents have been at rest for a while. The Crowd sets and clears it;
	// the caller clears it after changing the agent or its surroundings, except for its preferred velocity.
	Asleep
	// dormant sleepers have no waking agent near them, and are not even binned.
	dormant
)

// Team is a side, below Teams.
type Team uint8

// Teams is how many teams there can be.
const Teams = kernels.Teams

// Agents is the state of a crowd: columns of equal length, one row per agent, all finite.
type Agents struct {
	orca.Agents
	Key     []uint32 // distinct, and kept for life
	Flags   []uint8
	Team    []Team
	Traits  []Traits
	Purpose []Purpose
	Goal    []geom.Vec2 // of those that are not Grouped
	Memory  []Memory    // zero for a new agent
	// Handling and Course are both nil or both set.
	Handling []Handling
	Course   []Course

	// Mixed must be set unless all have the same radius, and default layers and masks.
	Mixed bool
	// StripHeight is grid.StripHeight of the commonest radius.
	StripHeight float32
	// Unpushable[a] is the set of teams that team a may not push.
	Unpushable [Teams]uint64
}

// Layers is a set of the eight layers.
type Layers uint8

// Traits is how an agent deals with others. The zero value is an ordinary agent.
type Traits struct {
	// Mass decides who gives way to whom, and who pushes whom. Zero means the square of the radius.
	Mass float32
	// Priority outweighs mass: each level counts as much as four times the mass.
	Priority int8
	// Layers are those that it is on. Zero means the first alone.
	Layers Layers
	// Ignores are the layers of the agents that it neither avoids nor feels. They may still avoid it.
	Ignores Layers
	_       uint8
}

// MaxPriority bounds Traits.Priority on either side of zero.
const MaxPriority = 8

// Purpose is what the caller knows about why an agent has its preferred velocity.
type Purpose struct {
	// Rank decides who has the right of way when agents block each other. Those who go the same
	// way should share one. It is from 1 to MaxRank for an agent with a preferred velocity.
	Rank uint32
	// Route is what Config.Along needs to lead someone else the way that this agent goes.
	Route uint32
	// Remaining is how far it has to go. Near its goal it no longer joins streams.
	Remaining float32
	// Grouped is set if it shares its goal with the others of its Rank.
	Grouped bool
	// Pressing is set if it means to stay pressed against whatever stops it.
	Pressing bool
	// Passing is set if it will not stop at its goal, as at an exit.
	Passing bool
}

// MaxRank is the greatest Purpose.Rank.
const MaxRank = 1<<(30-kernels.HopBits) - 1 - luckyRanks

// Memory is what an agent carries from tick to tick.
type Memory struct {
	wanted, chosen geom.Vec2 // its preferred velocity at its last decision, and the result
	retreat        geom.Vec2 // its way while it yields
	lag            float32   // how much of its preferred progress it has failed to make lately, from 0 to 1
	stalled        float32   // for how long it has made little, in beats
	bias           float32
	claim          int32
	claimBeats     float32 // how much longer the claim stands
	frozen         float32 // for how many beats it has hardly moved, forwards or in yielding
	claimRoute     uint32
	idleTicks      uint16
	waited         uint8 // ticks since its last decision
	seen           uint8
	open           bool // no wall is within a lane's width
	shoved         bool // it moved in the last tick without wanting to
	inPassage      bool // it laid its claim in one, and keeps it for as long as others yield
	_              uint8
}

// Stalled returns for how long the agent has made little progress, in beats.
// A beat is the time that it takes to go its own radius at full speed.
func (m *Memory) Stalled() float32 { return m.stalled }

// Lag returns how much of its preferred progress the agent has failed to make lately, from 0 to 1.
func (m *Memory) Lag() float32 { return m.lag }

// Jam is Lag, except where streams meet. Routing those round their own queue would lead them into the other's lane.
func (m *Memory) Jam() float32 { return m.lag * max(1-float32(3*m.bias), 0) }

// TouchesGathered reports whether it touches one who has arrived, and who is of its group
// or has taken its own goal.
func (m *Memory) TouchesGathered() bool { return m.seen&kernels.SeenGathered != 0 }

// Unhindered reports whether none of the three Touches methods holds.
func (m *Memory) Unhindered() bool {
	return m.seen&(kernels.SeenGathered|kernels.SeenArrived|kernels.SeenImmovable) == 0
}

// TouchesArrived reports whether its way is barred by one who has arrived at any goal.
func (m *Memory) TouchesArrived() bool { return m.seen&kernels.SeenArrived != 0 }

// TouchesImmovable reports whether its way is barred by an agent that it may not push.
func (m *Memory) TouchesImmovable() bool { return m.seen&kernels.SeenImmovable != 0 }

func (m *Memory) yielding() bool { return m.retreat != geom.Vec2{} }
