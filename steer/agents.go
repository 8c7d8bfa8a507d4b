package steer

import (
	"unsafe"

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
	// Hindered agents may be touching others: see Memory. The Crowd sets and clears it.
	Hindered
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
	// Remaining is how far each has to go. Near its goal an agent no longer joins streams.
	Remaining []float32
	Goal      []geom.Vec2 // of those that are not Grouped
	Memory    []Memory    // zero for a new agent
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

func (t *Traits) layers() Layers { return max(t.Layers, 1) }

// Purpose is what the caller knows about why an agent has its preferred velocity: Ranked, and any of the bits below.
type Purpose int32

// The bits of a Purpose.
const (
	// Grouped agents share their goal with the others of their rank.
	Grouped Purpose = kernels.PurposeGrouped
	// Pressing agents mean to stay pressed against whatever stops them.
	Pressing Purpose = kernels.PurposePressing
	// Passing agents will not stop at their goal, as at an exit.
	Passing Purpose = kernels.PurposePassing
	// Endless agents have no goal, so Agents.Remaining means nothing.
	Endless Purpose = kernels.PurposeEndless
)

const (
	// MaxRank is the greatest rank.
	MaxRank = corneredRanks - seniorRanks
	// LooseRanks are the lowest. They tell only roughly which way an agent goes, so those in one
	// stream may differ in them, and those who meet may not. Among them the older claim wins.
	LooseRanks = 16
)

// Ranked returns the Purpose of a rank, which decides who has the right of way when agents block each other.
// Those who go the same way should share one. It is from 1 to MaxRank for an agent with a preferred velocity.
func Ranked(rank uint32) Purpose {
	if rank > LooseRanks {
		rank += seniorRanks
	}
	return Purpose(rank << kernels.RankShift)
}

func (p Purpose) isLoose() bool { return p.rank() <= LooseRanks }

func (p Purpose) rank() uint32 { return uint32(p) >> kernels.RankShift }

// Memory is what an agent carries from tick to tick.
type Memory struct{ of kernels.Memory }

func unwrapped(memories []Memory) []kernels.Memory {
	return unsafe.Slice((*kernels.Memory)(unsafe.Pointer(unsafe.SliceData(memories))), len(memories))
}

// Stalled returns for how long the agent has made little progress, in beats.
// A beat is the time that it takes to go its own radius at full speed.
func (m *Memory) Stalled() float32 { return m.of.Stalled }

// Lag returns how much of its preferred progress the agent has failed to make lately, from 0 to 1.
func (m *Memory) Lag() float32 { return m.of.Lag }

// Jam is Lag, except where streams meet. Routing those round their own queue would lead them into the other's lane.
func (m *Memory) Jam() float32 { return m.of.Lag * max(1-float32(3*m.of.Bias), 0) }

// TouchesGathered reports whether it touches one who has arrived, and who is of its group
// or has taken its own goal. This and the next two hold only for an agent that is Hindered.
func (m *Memory) TouchesGathered() bool { return m.of.Notes&kernels.SeenGathered != 0 }

// TouchesArrived reports whether its way is barred by one who has arrived at any goal.
func (m *Memory) TouchesArrived() bool { return m.of.Notes&kernels.SeenArrived != 0 }

// TouchesImmovable reports whether its way is barred by an agent that it may not push.
func (m *Memory) TouchesImmovable() bool { return m.of.Notes&kernels.SeenImmovable != 0 }
