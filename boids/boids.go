// Package boids is flocking after Reynolds ("Flocks, herds, and schools", 1987), with one boid in each vector lane.
package boids

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/boids/internal/kernels"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Flock numbers a set of Rules, from 1. Zero is none.
type Flock uint8

// MaxFlocks is how many flocks there can be.
const MaxFlocks = kernels.FlockBits

// Rules is how a flock behaves. Start from [Usual].
//
// Each urge asks for an acceleration. They are granted in the order of their fields until
// their magnitudes add up to the budget, so two that disagree cannot cancel out in a crisis.
// Rates are per second, and but for Alignment and Seek, in units of the boid's top speed.
type Rules struct {
	Range float32 // within which, between centres, a boid heeds its own flock
	Space float32 // within which it keeps away from boids of any flock; at most Range

	Separation float32 // times the sum of the unit vectors from those in its space, each times Space / distance
	Alignment  float32 // times its mates' mean velocity less its own
	Cohesion   float32 // times the way to its mates' middle / Range
	Seek       float32 // times its preferred velocity less its own
	Budget     float32

	// Cruise is the share of its top speed at which a boid with no preferred velocity flies on.
	Cruise float32
}

// Usual returns rules that suit bodies of a radius.
func Usual(radius float32) Rules {
	return Rules{Range: 8 * radius, Space: 3.5 * radius, Separation: 1.5, Alignment: 1.5, Cohesion: 1, Seek: 1.5, Budget: 4}
}

// Check names the field that is out of range, if there is one.
func (r *Rules) Check() error {
	const most = 1e3
	for _, f := range [...]struct {
		name             string
		value, low, high float32
	}{
		{"Range", r.Range, 1e-4, 1e7}, {"Space", r.Space, 0, r.Range}, {"Separation", r.Separation, 0, most},
		{"Alignment", r.Alignment, 0, most}, {"Cohesion", r.Cohesion, 0, most}, {"Seek", r.Seek, 0, most},
		{"Budget", r.Budget, 1e-3, most}, {"Cruise", r.Cruise, 0, 1},
	} {
		if inside := f.value >= f.low && f.value <= f.high; !inside {
			return fmt.Errorf("%s is %v, and must be from %v to %v", f.name, f.value, f.low, f.high)
		}
	}
	return nil
}

// Agents is columns of equal length, one row per agent, all finite.
type Agents struct {
	X, Y, VX, VY []float32
	MaxSpeed     []float32
	PrefX, PrefY []float32 // the velocity that it seeks
	Flock        []Flock
	Class        []terrain.Class // boids in the air never meet the others
	// A row whose Flags have a bit of Hide takes no part. Flags may be nil if Hide is zero.
	Flags []uint8
	Hide  uint8
}

// Solver steers boids. A tick is Bin and then Steer. No result depends on the Runner or on the back end.
type Solver struct {
	set     isa.Set
	dt      float32
	run     soa.Runner
	rules   []kernels.Rules
	reach   float32
	index   grid.Index
	workers []*worker

	agents     Agents
	newX, newY []float32
	vx, vy     []float32 // by rank
	kinds      []int32
	mixed      []bool // by chunk
	anyMixed   int

	gatherJob, steerJob func(chunk, worker int)
}

type worker struct {
	patches []grid.Patch
	kernel  kernels.Flocking
}

// NewSolver returns a Solver for ticks of dt seconds, or an error if the CPU lacks the back end.
func NewSolver(set isa.Set, dt float32, run soa.Runner) (*Solver, error) {
	set, err := set.Resolve()
	if usable := dt >= 1e-6 && dt <= 1e6; !usable {
		err = fmt.Errorf("boids: dt is %v; it must be from 1e-6 to 1e6", dt)
	}
	if err != nil {
		return nil, err
	}
	s := &Solver{set: set, dt: dt, run: run, rules: make([]kernels.Rules, MaxFlocks+1)}
	s.gatherJob, s.steerJob = s.gather, s.steer
	s.SetRules(nil)
	floats := func() []float32 { return make([]float32, kernels.Stride) }
	for range run.Workers() {
		s.workers = append(s.workers, &worker{make([]grid.Patch, 0, kernels.Chunk), kernels.Flocking{
			Patches:  make([]kernels.Patch, 0, 3*kernels.Chunk),
			MaxSpeed: floats(), WantX: floats(), WantY: floats(), NewX: floats(), NewY: floats(),
		}})
	}
	return s, nil
}

// SetRules gives flock i+1 rules[i], which must pass Check. An agent in no flock takes
// its preferred velocity at once, and boids keep away from it.
func (s *Solver) SetRules(rules []Rules) {
	clear(s.rules)
	s.rules[0], s.reach = kernels.Rules{Seek: 1 / s.dt, Budget: 2 / s.dt}, 0
	for i, r := range rules {
		// A rate above one per tick would overshoot, and shake.
		s.rules[i+1] = kernels.Rules{
			RangeSq: r.Range * r.Range, SpaceSq: r.Space * r.Space, Separation: r.Separation * r.Space,
			Alignment: min(r.Alignment, 0.5/s.dt), Cohesion: r.Cohesion / r.Range, Seek: min(r.Seek, 0.5/s.dt),
			Budget: r.Budget, Cruise: r.Cruise,
		}
		s.reach = max(s.reach, r.Range)
	}
}

// Bin sorts the agents in space, and returns their order.
func (s *Solver) Bin(a *Agents) *grid.Index {
	s.reach = cmp.Or(s.reach, 1)
	s.index.Build(s.run, grid.Points{X: a.X, Y: a.Y, Flags: a.Flags, Hide: a.Hide}, s.reach)
	return &s.index
}

// Steer writes the next velocity of each binned agent to its row of newX and newY, which may be columns of a.
func (s *Solver) Steer(a *Agents, newX, newY []float32) {
	s.agents, s.newX, s.newY = *a, newX, newY
	n, room := s.index.Len()+grid.Padding, len(a.X)+grid.Padding
	chunks := soa.Chunks(s.index.Len(), kernels.Chunk)
	s.vx, s.vy, s.kinds = resized(s.vx, n, room), resized(s.vy, n, room), resized(s.kinds, n, room)
	s.mixed = resized(s.mixed, chunks, soa.Chunks(room, kernels.Chunk))
	s.run.For(chunks, s.gatherJob)
	s.anyMixed = lanes.Count(slices.Contains(s.mixed, true))
	s.run.For(chunks, s.steerJob)
}

func resized[T any](s []T, n, room int) []T { return slices.Grow(s[:0], room)[:n] }

func (a *Agents) kind(row uint32) int32 {
	return int32(a.Flock[row]) | int32(lanes.Count(a.Class[row] == terrain.Air))*(kernels.FlockBits+1)
}

func (s *Solver) gather(chunk, _ int) {
	lo, hi := soa.Span(chunk, kernels.Chunk, s.index.Len())
	a, rows := &s.agents, s.index.Rows()[lo:hi]
	vx, vy, kinds := s.vx[lo:][:len(rows)], s.vy[lo:][:len(rows)], s.kinds[lo:][:len(rows)]
	fromX, fromY := a.VX, a.VY[:len(a.VX)]
	first, differ := a.kind(s.index.Rows()[0]), int32(0)
	for i, row := range rows {
		kind := a.kind(row)
		vx[i], vy[i], kinds[i], differ = fromX[row], fromY[row], kind, differ|(kind^first)
	}
	s.mixed[chunk] = differ != 0
}

func (s *Solver) steer(chunk, worker int) {
	lo, hi := soa.Span(chunk, kernels.Chunk, s.index.Len())
	w, a, rows := s.workers[worker], &s.agents, s.index.Rows()[lo:hi]
	k := &w.kernel
	k.X, k.Y = s.index.Positions()
	k.VX, k.VY, k.Kind, k.Rules, k.Mixed, k.Dt, k.First = s.vx, s.vy, s.kinds, s.rules, s.anyMixed, s.dt, lo
	w.patches, k.Patches = s.index.AppendPatches(w.patches[:0], lo, hi, s.reach), k.Patches[:0]
	for i := range w.patches {
		p := &w.patches[i]
		for _, near := range &p.Near {
			step := 1 + (near.To-near.From)/kernels.Sight
			k.Patches = append(k.Patches, kernels.Patch{First: p.From, End: p.To, From: near.From, To: near.To, Step: step})
		}
	}
	speeds, wantX, wantY := k.MaxSpeed[:len(rows)], k.WantX[:len(rows)], k.WantY[:len(rows)]
	fromSpeed, fromX, fromY := a.MaxSpeed, a.PrefX[:len(a.MaxSpeed)], a.PrefY[:len(a.MaxSpeed)]
	for i, row := range rows {
		speeds[i], wantX[i], wantY[i] = fromSpeed[row], fromX[row], fromY[row]
	}
	k.Steer(s.set)
	x, y, toX, toY := k.NewX[:len(rows)], k.NewY[:len(rows)], s.newX, s.newY[:len(s.newX)]
	for i, row := range rows {
		toX[row], toY[row] = x[i], y[i]
	}
}
