// Package steer is the crowd model: ORCA decided a few times a second, with the manners that keep
// it from jamming, and then contacts and walls, which hold in every tick whatever was decided.
package steer

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer/internal/kernels"
	"github.com/throng/throng/terrain"
)

const (
	// decisionTime is how many seconds a decision lasts.
	decisionTime = 0.1
	// sink is the share of its radius by which a body may enter a wall.
	// Without it, a gap of exactly one diameter wedges an agent for good.
	sink   = 0.03
	stride = orca.Stride
)

// Config holds what all agents have in common. Horizons that are set replace the longest
// that the model uses; it still shortens them in a crush.
type Config struct {
	orca.Config
	// Along returns the direction at p of someone else's Purpose.Route, or zero. It is called from
	// the workers, for agents that back out of a passage. It may be nil.
	Along func(worker int, route uint32, p geom.Vec2) geom.Vec2
}

// Crowd moves agents. A tick is Bin, Decide and Move, in that order.
// No result depends on the Runner or on the back end.
type Crowd struct {
	config  Config
	run     soa.Runner
	period  int // ticks between decisions
	workers []*worker
	index   grid.Index
	waking  waking

	agents    Agents
	ground    *terrain.Map
	tick      uint64
	round     uint64  // of decisions
	pushes    []int32 // tabulated, as the kernels read it
	tabulated [Teams]uint64

	// By rank.
	bodies       []orca.Body
	discs        []kernels.Disc
	minds        []kernels.Mind
	steps, spare []kernels.Step
	claimRoutes  []uint32 // set only where there is a claim
	layers       []uint32 // by row
	// By block.
	neighbors []int32
	extras    []extra

	gatherJob, decideJob, pushJob, moveJob func(chunk, worker int)
}

// extra is what the kernels need of a block's agents besides their ranks' rows: see kernels.Block.
type extra struct {
	radius, speed, limit, blind, waited, remaining [stride]float32
	mask                                           [stride]int32
	deciders                                       []uint8 // those whose turn it is, in room
	room                                           [orca.MaxBlock]uint8
}

type worker struct {
	number    int
	avoider   *orca.Block
	searcher  *grid.Searcher
	query     grid.Query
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
	config.MaxNeighbors = config.Neighbors()
	c := &Crowd{config: config, run: run, period: int(min(max(decisionTime/config.Dt+0.5, 1), 100))}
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

func newWorker(number int, config Config) (w *worker, err error) {
	k := config.MaxNeighbors
	w = &worker{number: number}
	if w.searcher, err = grid.NewSearcher(config.ISA); err != nil {
		return nil, err
	}
	if w.avoider, err = orca.NewBlock(config.ISA, k, orca.Options{Soft: true, PairHorizons: true, Sink: sink}); err != nil {
		return nil, err
	}
	floats := func() []float32 { return make([]float32, stride) }
	ints := func() []int32 { return make([]int32, stride) }
	w.query = grid.Query{K: k, Stride: stride, Range: floats()}
	w.survey = kernels.Survey{
		Due: ints(), Range: w.query.Range, WallUrgency: w.avoider.WallUrgency, WallReach: w.avoider.WallReach,
		Avoided: w.avoider.Neighbors, Shares: w.avoider.Shares, Urgency: w.avoider.Urgency,
		Bias: floats(), WantX: floats(), WantY: floats(), Beats: floats(), Lag: floats(),
		Seen: ints(), Claim: ints(), Claimer: ints(),
	}
	w.contacts = kernels.Contacts{X: floats(), Y: floats()}
	w.following = kernels.Following{Headway: floats()}
	w.sampling = kernels.Sampling{
		Shares: w.avoider.Shares, Candidates: kernels.Candidates(), Horizon: floats(), HeadingX: floats(), HeadingY: floats(),
		VX: w.avoider.VX, VY: w.avoider.VY,
	}
	return w, nil
}

// Index returns the order that Bin put the agents in. It lacks those that are absent,
// and may lack sleepers that have no waking agent near them.
func (c *Crowd) Index() *grid.Index { return &c.index }

// Bin sorts the agents in space.
func (c *Crowd) Bin(agents *Agents) {
	c.agents = *agents
	c.waking.markDormant()
	points := grid.Points{X: agents.X, Y: agents.Y, Key: agents.Key, Flags: agents.Flags, Hide: Absent | dormant}
	if agents.Mixed {
		points.Radius, points.Layer = agents.Radius, c.layers
	}
	c.index.Build(c.run, points, agents.StripHeight)
}

// Decide finds neighbours, and lets the agents whose turn it is choose a velocity. ground may be nil.
func (c *Crowd) Decide(agents *Agents, ground *terrain.Map, tick uint64) {
	c.agents, c.ground, c.tick, c.round = *agents, ground, tick, tick/uint64(c.period)
	c.tabulatePushes()
	n, room := c.index.Len()+grid.Padding, len(agents.X)+grid.Padding
	c.bodies, c.discs, c.minds = resized(c.bodies, n, room), resized(c.discs, n, room), resized(c.minds, n, room)
	c.steps, c.spare = resized(c.steps, n, room), resized(c.spare, n, room)
	c.claimRoutes = resized(c.claimRoutes, n, room)
	room = soa.Chunks(room, orca.MaxBlock)
	c.extras, c.neighbors = resized(c.extras, room, 0), resized(c.neighbors, room*stride*c.config.MaxNeighbors, 0)
	for _, w := range c.workers {
		w.survey.Settings = c.settings()
	}
	c.run.For(c.blocks(), c.gatherJob)
	c.run.For(c.blocks(), c.decideJob)
}

func (c *Crowd) settings() kernels.Settings {
	s := kernels.Settings{
		NeighborDist: c.config.NeighborDist, MostUrgency: 0.5 / float32(c.config.Dt*float32(c.period)),
		AsIfTen: geom.Sqrt(10 / float32(c.config.MaxNeighbors)), OwnRadii: 2,
	}
	if c.config.TimeHorizon != 0 {
		s.AgentUrgency = 1 / c.config.TimeHorizon
	}
	if c.config.ObstacleHorizon != 0 {
		s.ObstacleUrgency = 1 / c.config.ObstacleHorizon
	}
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
		c.run.For(c.blocks(), c.pushJob)
		c.steps, c.spare = c.spare, c.steps
	}
	c.run.For(c.blocks(), c.moveJob)
}

func (c *Crowd) blocks() int { return soa.Chunks(c.index.Len(), orca.MaxBlock) }

// block describes a chunk to the kernels.
func (c *Crowd) block(chunk int) kernels.Block {
	lo, hi := soa.Span(chunk, orca.MaxBlock, c.index.Len())
	k, e := c.config.MaxNeighbors, &c.extras[chunk]
	return kernels.Block{
		Discs: c.discs, Bodies: c.bodies, First: lo, Size: hi - lo, K: k, Neighbors: c.neighbors[chunk*k*stride:][:k*stride], Pushes: c.pushes,
		Dt: c.config.Dt, Radius: e.radius[:], Speed: e.speed[:], Limit: e.limit[:], Blind: e.blind[:],
	}
}

func resized[T any](s []T, n, room int) []T { return slices.Grow(s[:0], max(n, room))[:n] }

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
	c.pushes, c.tabulated = resized(c.pushes, Teams*Teams, 0), c.agents.Unpushable
	for i := range c.pushes {
		c.pushes[i] = int32(^c.agents.Unpushable[i/Teams] >> (i % Teams) & 1)
	}
}
