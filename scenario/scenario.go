// Package scenario turns a scenario file into a World, and measures whether what the file
// expects comes true. The format is described in docs/scenarios.md.
package scenario

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Scenario is a file that has been read and checked. Start does not change it, so one
// Scenario can be run many times, also at once.
type Scenario struct {
	Name  string // the file's path, or a built-in scenario's name
	Ticks int    // how long the file says to run
	// Files are the paths that were read: the scenario's own, its map and its tables of agents.
	Files []string
	// Warnings are things in the file that have no effect, which its author may not know.
	Warnings []error

	config    kernel.Config // its Terrain is the bare map, of which each run gets a copy
	physics   physics
	blocks    []block
	obstacles []obstacle
	links     []link
	stamps    []stamp
	influence influenceMap
	groups    []group
	expect    limits
}

// never is the time of what does not happen.
var never = float32(math.Inf(1))

// agent is how one agent starts.
type agent struct {
	pos, vel, goal   geom.Vec2
	radius, maxSpeed float32
	line             int32 // in its group's source
	ownGoal          bool
}

type group struct {
	name     string
	source   string // the file that its agents' lines refer to
	template agent
	class    terrain.Class
	team     kernel.Team
	strength float32 // on influence layers
	manner

	count   int
	listed  []agent // nil if they are to be placed in the area
	area    geom.Rect
	within  *spawnArea // the part of area to use; nil is all
	spacing float32    // of ranks and files; 0 scatters

	order  order
	expect groupLimits
}

// limits are the expectations of a whole scenario. Nil is no limit.
type limits struct {
	overlap, wall, jitter *float32
	from                  float32
}

type groupLimits struct {
	arriveBy, within, restBy *float32
	endState                 string
	via                      []via
	events                   []eventLimit
}

type via struct {
	rect geom.Rect
	shares
}

type eventLimit struct {
	kind kernel.EventKind
	shares
}

// shares bound the part of a group to which something happens.
type shares struct{ min, max *float32 }

// Dt returns the length of a tick in seconds.
func (s *Scenario) Dt() float32 { return s.config.Dt }

// A time that is a whole number of ticks in decimal is not quite one in float32.
const timeTolerance = 0x1p-22

// maxTicks is the longest run, which fits an int32 with room for "never".
const maxTicks = 2_000_000_000

// tickFrom returns the first tick whose time is at least the given one.
func (s *Scenario) tickFrom(seconds float32) int {
	return int(min(math.Ceil(float64(seconds)/float64(s.Dt())*(1-timeTolerance)), maxTicks+1))
}

// tickBy returns the last tick whose time is at most the given one.
func (s *Scenario) tickBy(seconds float32) int {
	return int(min(math.Floor(float64(seconds)/float64(s.Dt())*(1+timeTolerance)), maxTicks))
}

func (s *Scenario) seconds(tick int) float32 { return float32(float64(tick) * float64(s.Dt())) }
