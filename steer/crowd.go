// Package steer is the crowd model: ORCA decided a few times a second, with the manners that keep
// it from jamming, and then contacts and walls, which hold in every tick whatever was decided.
package steer

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/walls"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
	"github.com/throng/throng/terrain"
)

const (
	// decisionTime is how many seconds a decision lasts.
	decisionTime = 0.1
	// usuallyHeeded is fewer than contacts know of. More made no crowd flow better.
	usuallyHeeded = 8
	// sink is the share of its radius by which a body may enter a wall.
	// Without it, a gap of exactly one diameter wedges an agent for good.
	sink      = 0.03
	stride    = halfplane.Stride
	blockSize = halfplane.Columns
)

// Config holds what all agents have in common. Horizons that are set replace the longest
// that the model uses; it still shortens them in a crush.
type Config struct {
	orca.Config
	// Route returns what Along needs to lead someone else the way that the agent in a row goes. Along returns
	// that route's direction at p, or zero. The workers call them for agents that contest a passage. Both may be nil.
	Route func(row int) uint32
	Along func(worker int, route uint32, p geom.Vec2) geom.Vec2
}

// Crowd moves agents. A tick is Bin, Decide and Move, in that order.
// No result depends on the Runner or on the back end.
type Crowd struct {
	config  Config
	run     soa.Runner
	period  int // ticks between decisions
	heeded  int // neighbours in a decision
	workers []*worker
	index   grid.Index
	waking  waking

	agents    Agents
	ground    *terrain.Map
	tick      uint64
	round     uint64  // of decisions
	pushes    []int32 // tabulated, as the kernels read it
	tabulated [Teams]uint64

	layers  []uint32 // by row
	scratch scratch
	// What gather reads, and what move writes.
	inputs, outputs []kernels.Column

	gatherJob, decideJob, pushJob, moveJob func(chunk, worker int)
}

type worker struct {
	number    int
	finder    *walls.Finder
	searcher  *grid.Searcher
	intake    kernels.Intake
	survey    kernels.Survey
	contacts  kernels.Contacts
	following kernels.Following
	sampling  kernels.Sampling
}

// NewCrowd returns a Crowd that works on run.
func NewCrowd(config Config, run soa.Runner) (*Crowd, error) {
	err := config.Check()
	if err == nil {
		config.ISA, err = config.ISA.Resolve()
	}
	if err != nil {
		return nil, err
	}
	heeded := cmp.Or(config.MaxNeighbors, usuallyHeeded)
	config.MaxNeighbors = config.Neighbors()
	c := &Crowd{config: config, heeded: heeded, run: run, period: int(min(max(decisionTime/config.Dt+0.5, 1), 100))}
	c.gatherJob, c.decideJob, c.pushJob, c.moveJob = c.gather, c.decide, c.push, c.move
	c.waking.init(c)
	for number := range run.Workers() {
		w, err := newWorker(number, config)
		if err != nil {
			return nil, err
		}
		c.workers = append(c.workers, w)
	}
	return c, nil
}

func newWorker(number int, config Config) (*worker, error) {
	searcher, err := grid.NewSearcher(config.ISA)
	if err != nil {
		return nil, err
	}
	floats := func() []float32 { return make([]float32, stride) }
	ints := func() []int32 { return make([]int32, stride) }
	planes := halfplane.NewTable(config.MaxNeighbors)
	return &worker{
		number: number, searcher: searcher, finder: walls.NewFinder(config.ISA, sink),
		intake: kernels.Intake{Mass: floats(), Traits: ints(), Labels: ints(), Purpose: ints()},
		survey: kernels.Survey{
			Range: floats(), Guess: floats(), Clear: floats(), Planes: planes, WallUrgency: floats(), WallReach: floats(),
			WantX: floats(), WantY: floats(), Claim: ints(), Claimer: ints(), Care: ints(),
		},
		contacts:  kernels.Contacts{Reach: floats(), StepX: floats(), StepY: floats(), Idle: ints()},
		following: kernels.Following{Headway: floats()},
		sampling:  kernels.Sampling{Planes: planes, Candidates: kernels.Candidates(), Horizon: floats(), HeadingX: floats(), HeadingY: floats()},
	}, nil
}

// Index returns the order that Bin put the agents in. It lacks those that are absent,
// and may lack sleepers that have no waking agent near them.
func (c *Crowd) Index() *grid.Index { return &c.index }

// Bin sorts the agents in space.
func (c *Crowd) Bin(agents *Agents) {
	c.agents = *agents
	c.waking.markDormant()
	points := grid.Points{X: agents.X, Y: agents.Y, Flags: agents.Flags, Hide: Absent | dormant}
	if agents.Mixed {
		points.Radius, points.Layer = agents.Radius, c.layers
	}
	c.index.Build(c.run, points, agents.StripHeight)
}

// Decide finds neighbours, and lets the agents whose turn it is choose a velocity. ground may be nil.
func (c *Crowd) Decide(agents *Agents, ground *terrain.Map, tick uint64) {
	c.agents, c.ground, c.tick, c.round = *agents, ground, tick, tick/uint64(c.period)
	c.tabulatePushes()
	c.scratch.fit(len(agents.X), c.config.MaxNeighbors, c.config.ISA.Lanes())
	c.inputs = columnsOf(c.inputs, agents.VX, agents.VY, agents.Radius, agents.MaxSpeed, agents.PrefX, agents.PrefY, agents.Remaining)
	c.outputs = columnsOf(c.outputs, agents.X, agents.Y, agents.VX, agents.VY)
	for _, w := range c.workers {
		w.survey.Settings = c.settings()
	}
	c.run.For(c.blocks(), c.gatherJob)
	c.advance(c.decideJob)
}

// advance runs a job that writes every agent's next disc.
func (c *Crowd) advance(job func(chunk, worker int)) {
	c.run.For(c.blocks(), job)
	c.scratch.discs, c.scratch.next = c.scratch.next, c.scratch.discs
}

func (c *Crowd) settings() kernels.Settings {
	s := kernels.Settings{
		NeighborDist: c.config.NeighborDist, MostUrgency: 0.5 / float32(c.config.Dt*float32(c.period)),
		AsIfTen: geom.Sqrt(10 / float32(c.config.MaxNeighbors)), OwnRadii: 2, Tick: int32(c.tick), Round: int32(c.round),
	}
	s.AgentUrgency, s.ObstacleUrgency = c.config.Urgencies()
	if c.agents.Mixed {
		s.OwnRadii = 1
	}
	if c.agents.Handling != nil {
		s.AlwaysFar = 1
	}
	return s
}

// Move settles contacts and walls, and then moves the agents and sets their velocities.
func (c *Crowd) Move() {
	const roundsPerSecond = 40
	for range int(min(max(float32(roundsPerSecond*c.config.Dt)+0.5, 2), 6)) {
		c.advance(c.pushJob)
	}
	c.run.For(c.blocks(), c.moveJob)
}

func (c *Crowd) blocks() int { return soa.Chunks(c.index.Len(), blockSize) }

func (c *Crowd) anyUnpushable() bool {
	present := c.waking.teams.Load()
	for team, unpushable := range c.agents.Unpushable {
		if present>>team&1 != 0 && unpushable&present != 0 {
			return true
		}
	}
	return false
}

func (c *Crowd) tabulatePushes() {
	if !c.anyUnpushable() {
		c.pushes = c.pushes[:0]
		return
	}
	if len(c.pushes) > 0 && c.tabulated == c.agents.Unpushable {
		return
	}
	c.pushes, c.tabulated = resized(c.pushes, Teams*Teams), c.agents.Unpushable
	for i := range c.pushes {
		c.pushes[i] = int32(^c.agents.Unpushable[i/Teams] >> (i % Teams) & 1)
	}
}
