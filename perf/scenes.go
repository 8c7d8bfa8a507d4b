package perf

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// The agents of every Scene, and their avoidance settings.
const (
	Dt           = 0.1
	Radius       = 0.5
	MaxSpeed     = 1.5
	NeighborDist = 5
	MaxNeighbors = 10
	TimeHorizon  = 2
)

// Scene is a crowd of any size on the open plane, plain enough for any ORCA library to run.
type Scene struct {
	Warmup int // ticks that pass before timing starts
	// Layout returns where each agent starts and where it heads, the same on every call.
	Layout func(agents int) (starts, goals []geom.Vec2)
}

// The scenes.
var (
	// Uniform is a jittered lattice of 0.3 agents to the square unit, with random goals in the same square.
	Uniform = Scene{Warmup: 50, Layout: uniform}
	// Cross is two square blocks at spacing 1.2 that march through each other.
	Cross = Scene{Warmup: 250, Layout: cross}
	// Shuffled is Uniform spawned in random order.
	Shuffled = Scene{Warmup: Uniform.Warmup, Layout: shuffled}
	// Apart is two Uniform crowds a million units apart.
	Apart = Scene{Warmup: Uniform.Warmup, Layout: apart}
	// Stack is every agent on one point, which is also its goal. Timing starts before it can spread.
	Stack = Scene{Warmup: 2, Layout: func(agents int) (starts, goals []geom.Vec2) {
		return make([]geom.Vec2, agents), make([]geom.Vec2, agents)
	}}
)

// Start builds the scene at tick 0 with the model, workers, back end and, if it has one, Dt of config.
// The crowd model keeps its own avoidance settings.
func (s Scene) Start(agents int, config kernel.Config) (*kernel.World, error) {
	config.Dt, config.Capacity = cmp.Or(config.Dt, Dt), agents
	if config.Model == kernel.ORCA {
		config.NeighborDist, config.MaxNeighbors = NeighborDist, MaxNeighbors
		config.TimeHorizon, config.ObstacleHorizon = TimeHorizon, TimeHorizon
	}
	world, err := kernel.New(config)
	if err != nil {
		return nil, err
	}
	starts, goals := s.Layout(agents)
	ids, err := spawn(world, starts, kernel.Agent{Radius: Radius, MaxSpeed: MaxSpeed})
	if err == nil {
		err = world.MoveEach(ids, goals)
	}
	if err != nil {
		world.Close()
		return nil, err
	}
	return world, nil
}

func spawn(world *kernel.World, places []geom.Vec2, agent kernel.Agent) (ids []kernel.ID, err error) {
	ids = make([]kernel.ID, len(places))
	for i, place := range places {
		agent.Pos = place
		if ids[i], err = world.Spawn(agent); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// lattice returns points row by row from the origin, and the side of the square that they fill.
func lattice(count int, spacing float32) (points []geom.Vec2, side float32) {
	across := int(math.Ceil(math.Sqrt(float64(count))))
	points = make([]geom.Vec2, count)
	for i := range points {
		points[i] = geom.V(float32(i%across), float32(i/across)).Scale(spacing)
	}
	return points, float32(across) * spacing
}

const uniformDensity = 0.3

func uniform(agents int) (starts, goals []geom.Vec2) {
	const jitter = 0.35
	random := rand.New(rand.NewPCG(1, 1))
	starts, side := lattice(agents, 1/geom.Sqrt(uniformDensity))
	goals = make([]geom.Vec2, agents)
	for i := range starts {
		starts[i] = starts[i].Add(geom.V(random.Float32()-0.5, random.Float32()-0.5).Scale(2 * jitter))
		goals[i] = geom.V(random.Float32(), random.Float32()).Scale(side)
	}
	return starts, goals
}

func cross(agents int) (starts, goals []geom.Vec2) {
	const (
		spacing = 1.2
		gap     = 4
		beyond  = 100 // so that nobody arrives while a small scene is timed
	)
	west, side := lattice(agents-agents/2, spacing)
	march := geom.V(2*side+gap+beyond, 0)
	for _, p := range west {
		starts, goals = append(starts, p), append(goals, p.Add(march))
	}
	for _, p := range west[:agents/2] {
		p = p.Add(geom.V(side+gap, spacing/4)) // Plain ORCA stands still when files meet exactly head on.
		starts, goals = append(starts, p), append(goals, p.Sub(march))
	}
	return starts, goals
}

func shuffled(agents int) (starts, goals []geom.Vec2) {
	starts, goals = uniform(agents)
	rand.New(rand.NewPCG(2, 2)).Shuffle(agents, func(i, j int) {
		starts[i], starts[j], goals[i], goals[j] = starts[j], starts[i], goals[j], goals[i]
	})
	return starts, goals
}

func apart(agents int) (starts, goals []geom.Vec2) { return twice(agents, geom.V(8e5, 6e5)) }

// twice is two Uniform crowds, the second shifted away.
func twice(agents int, away geom.Vec2) (starts, goals []geom.Vec2) {
	starts, goals = uniform(agents - agents/2)
	for i := range agents / 2 {
		starts, goals = append(starts, starts[i].Add(away)), append(goals, goals[i].Add(away))
	}
	return starts, goals
}
