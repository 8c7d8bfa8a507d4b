package kernel

import (
	"cmp"
	"errors"
	"math"
	"runtime"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/terrain"
)

// The limits of a World. Anything beyond them is refused.
const (
	MaxAgents    = 1 << 24
	MaxCoord     = 1e8 // either side of zero
	MinRadius    = 1e-4
	MaxRadius    = 1e6 // and where there are routes, [flow.MaxRadius] cells
	MaxSpeed     = 1e6
	MaxNeighbors = 32
	MaxTeams     = 64
	MaxWorkers   = 256
	MaxPlaces    = 4096 // in one Any
	MinTime      = 1e-6 // seconds, for Dt and the horizons
	MaxTime      = 1e4
)

// Model is how agents get to their goals and round each other.
type Model uint8

const (
	// Crowd is everything that the kernel knows: routing, avoidance and arrival.
	Crowd Model = iota
	// ORCA is the algorithm of van den Berg et al. (2011) and nothing else.
	// Agents head straight for their goals, and never arrive.
	ORCA
	// Boids is flocking alone: see [World.NewFlock]. Goals are as for ORCA, and bodies may overlap.
	Boids
)

var modelNames = []string{Crowd: "crowd", ORCA: "orca", Boids: "boids"}

// String returns "crowd", "orca" or "boids".
func (m Model) String() string { return enum.Name(m, modelNames...) }

// MarshalText writes the model's name.
func (m Model) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a model's name.
func (m *Model) UnmarshalText(text []byte) error {
	return enum.Parse(m, text, "model", modelNames...)
}

// Config describes a World. A zero field means a default that works.
type Config struct {
	// Terrain is the ground; the default is an endless open plane. The World edits it,
	// so New refuses one that another open World has: see [terrain.Map.Clone].
	Terrain *terrain.Map
	// Dt is the length of a tick in seconds. The default is 1/20.
	Dt float32
	// Seed keys the random numbers of [Batch.Rand].
	Seed uint64
	// Model is Crowd by default.
	Model Model

	// The defaults of these four follow the agents' radius and speed.
	NeighborDist    float32 // how far an agent looks for neighbours
	MaxNeighbors    int     // how many of them it avoids
	TimeHorizon     float32 // how many seconds ahead it avoids agents
	ObstacleHorizon float32 // how many seconds ahead it avoids walls

	// These two decide on which tick an agent gets its field, so lockstep peers must agree on them.
	// Their defaults are those of [flow.Config].
	RouteBudget int // the route work done in a tick, in nodes solved
	RouteCache  int // the most memory that fields take, in bytes

	// NoCongestion keeps routes from going round places where agents are stalled.
	NoCongestion bool

	// The rest affect speed and memory, never a result.
	Workers  int     // the default is GOMAXPROCS
	ISA      isa.Set // the default is the fastest that the CPU has
	Capacity int     // room for this many agents is made at once; more can still be spawned
}

// resolve checks a config and fills in its defaults.
func (c Config) resolve() (Config, error) {
	var isaErr error
	c.ISA, isaErr = c.ISA.Resolve()
	c.Dt = cmp.Or(c.Dt, 1.0/20)
	c.Workers = cmp.Or(c.Workers, min(runtime.GOMAXPROCS(0), MaxWorkers))
	if c.Terrain == nil {
		c.Terrain = terrain.Plane()
	}
	return c, errors.Join(
		isaErr,
		checkRange("Model", c.Model, Crowd, Boids),
		checkRange("Dt", c.Dt, MinTime, MaxTime),
		checkRange("NeighborDist", c.NeighborDist, 0, MaxCoord),
		checkRange("MaxNeighbors", c.MaxNeighbors, 0, MaxNeighbors),
		checkRange("TimeHorizon", cmp.Or(c.TimeHorizon, 1), MinTime, MaxTime),
		checkRange("ObstacleHorizon", cmp.Or(c.ObstacleHorizon, 1), MinTime, MaxTime),
		checkRange("RouteBudget", c.RouteBudget, 0, math.MaxInt),
		checkRange("RouteCache", c.RouteCache, 0, math.MaxInt),
		checkRange("Workers", c.Workers, 1, MaxWorkers),
		checkRange("Capacity", c.Capacity, 0, MaxAgents),
	)
}

// checkRange refuses NaN too.
func checkRange[T cmp.Ordered](name string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return invalid("%s is %v, and must be from %v to %v", name, value, lo, hi)
}

func checkVec(name string, v geom.Vec2, limit float32) error {
	if geom.Abs(v.X) <= limit && geom.Abs(v.Y) <= limit {
		return nil
	}
	return invalid("%s is (%v, %v), and each part must be from %v to %v", name, v.X, v.Y, -limit, limit)
}
