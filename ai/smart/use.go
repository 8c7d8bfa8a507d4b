package smart

import (
	"errors"
	"fmt"
	"slices"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// ErrTaken is the cause of an error from Claim when the slot or the offer has gone since the choice was made.
var ErrTaken = errors.New("the slot is taken, or the offer withdrawn")

// Use is what an agent is doing with an object.
type Use struct {
	Who
	Object          Object
	Kind, Offer     string
	Step, Animation string // empty while it is on its way
	Slot            int
	Pos, Facing     geom.Vec2 // of the slot
}

// user is all that is kept for an agent, but for its trace. It outlasts one that is removed, for End's sake.
type user struct {
	object      Object // zero while it has no claim
	pos, facing geom.Vec2
	until       uint64 // the tick on which its step ends, it runs out of patience, or it looks again
	turn        uint32 // counts its claims and their ends, to tell when a hook has changed them
	offer       uint16
	slot, step  uint8 // the step is plus one, and zero on the way
	started     bool  // the step's End is owed
	last        Status
	traced      uint8
}

// usage is the claims on some objects. Its methods run one at a time, but for those that say otherwise.
type usage struct {
	objects Objects
	dt      float32
	users   []user
	traces  []trace
	trees   []uint32 // by user, the state of its step's tree
	runners map[*bt.Tree]*bt.Runner
	inTree  bool

	// reward applies a finished use's effects, and ended is told of every end, before any hook of the game's.
	reward func(who Who, effects []float32)
	ended  func(who Who, how Happening)
	whoIs  func(Who) Who // afresh, after a hook
}

func (s *usage) setUp(c *Catalog, dt float32, seed uint64, writable func() error) {
	s.objects = Objects{catalog: c, indexes: make([]index, len(c.kinds)), writable: writable}
	s.dt, s.runners = dt, map[*bt.Tree]*bt.Runner{}
	for _, o := range c.offers {
		for _, step := range o.steps {
			if step.Tree != nil && s.runners[step.Tree] == nil {
				s.runners[step.Tree] = step.Tree.NewRunner(dt)
				s.runners[step.Tree].Seed = seed
			}
		}
	}
}

func (s *usage) makeRoom(place int) {
	s.users, s.traces = mind.Grown(s.users, place), mind.Grown(s.traces, place)
	s.trees = mind.Grown(s.trees, (place+1)*s.objects.catalog.treeWords-1)
}

// checkFree refuses what could halt a tree while one runs.
func (s *usage) checkFree() error {
	if s.inTree {
		return fmt.Errorf("a step's tree is running, and ends its use by failing: %w", kernel.ErrInStage)
	}
	return nil
}

func (s *usage) offerOf(u *user) *offer { return &s.objects.catalog.offers[u.offer] }
func (s *usage) stepOf(u *user) *Step   { return &s.offerOf(u).steps[u.step-1] }

func (s *usage) treeOf(place int) []uint32 {
	words := s.objects.catalog.treeWords
	return s.trees[place*words:][:words]
}

// describe only reads.
func (s *usage) describe(u *user, who Who) Use {
	o := s.offerOf(u)
	use := Use{
		Who: who, Object: u.object, Kind: s.objects.catalog.kinds[o.kind].name, Offer: o.Name,
		Slot: int(u.slot), Pos: u.pos, Facing: u.facing,
	}
	if u.step > 0 {
		use.Step, use.Animation = s.stepOf(u).Name, s.stepOf(u).Animation
	}
	return use
}

func (u *user) status() Status {
	if u.object != 0 {
		return Running
	}
	return u.last
}

// claim takes an available choice for an agent that has no claim.
func (s *usage) claim(place int, tick uint64, choice Choice) {
	u, thing := &s.users[place], s.objects.get(choice.Object)
	*u = user{object: choice.Object, offer: choice.offer, slot: choice.slot, turn: u.turn + 1, traced: u.traced}
	u.pos, u.facing = s.objects.placeOf(thing, int(choice.slot))
	thing.taken |= 1 << choice.slot
	s.objects.advertise(choice.Object.Number())
	s.record(place, tick, Claimed)
}

// lost only reads. It returns why a claim cannot go on, if it cannot.
func (s *usage) lost(u *user) Happening {
	switch thing := s.objects.get(u.object); {
	case thing == nil:
		return ObjectRemoved
	case !thing.makes(s.offerOf(u)):
		return Withdrawn
	default:
		return nothing
	}
}

// watch may run for many agents at once. It returns what has come of a step that has no tree: Began for its success.
func (s *usage) watch(u *user, who Who) Happening {
	switch step := s.stepOf(u); {
	case step.Tick != nil:
		return outcomeOf(step.Tick(s.describe(u, who)))
	case who.Tick >= u.until:
		return Began
	default:
		return nothing
	}
}

func outcomeOf(status Status) Happening {
	switch status {
	case Running:
		return nothing
	case Success:
		return Began
	default:
		return Failed
	}
}

func (s *usage) tickTree(place int, who Who) Happening {
	s.inTree = true
	defer func() { s.inTree = false }()
	return outcomeOf(s.runners[s.stepOf(&s.users[place]).Tree].Tick(s.treeOf(place), who))
}

// proceed acts on what has come of the way or of a step.
func (s *usage) proceed(place int, who Who, what Happening) {
	u := &s.users[place]
	if what == Began && u.started {
		turn := u.turn
		u.started = false
		if end := s.stepOf(u).End; end != nil {
			end(s.describe(u, who), Success)
			if u, who = &s.users[place], s.whoIs(who); u.turn != turn {
				return
			}
		}
	}
	switch lost := s.lost(u); {
	case what == nothing:
	case what != Began:
		s.finish(place, who, what)
	case lost != nothing:
		s.finish(place, who, lost)
	case who.Row < 0:
		s.finish(place, who, Dropped)
	case int(u.step) == len(s.offerOf(u).steps):
		s.finish(place, who, Finished)
	default:
		s.beginStep(place, who)
	}
}

func (s *usage) beginStep(place int, who Who) {
	u := &s.users[place]
	u.step++
	step, turn := s.stepOf(u), u.turn
	u.until = who.Tick + uint64(min(step.Seconds/s.dt+0.5, 1e15))
	clear(s.treeOf(place))
	s.record(place, who.Tick, Began)
	if step.Start == nil {
		u.started = true
		return
	}
	use := s.describe(u, who)
	started := step.Start(use)
	switch u, use.Who = &s.users[place], s.whoIs(who); {
	case u.turn == turn && started:
		u.started = true
	case u.turn == turn:
		s.finish(place, use.Who, Failed)
	case started && step.End != nil: // Start has ended the use
		step.End(use, Halted)
	}
}

// finish frees the slot first, so that the hooks find all in order.
func (s *usage) finish(place int, who Who, how Happening) {
	u := &s.users[place]
	if u.object == 0 {
		return
	}
	s.record(place, who.Tick, how)
	was, o, use, status := *u, s.offerOf(u), s.describe(u, who), how.status()
	*u = user{last: status, turn: u.turn + 1, traced: u.traced}
	if thing := s.objects.get(was.object); thing != nil {
		if thing.taken &^= 1 << was.slot; how == Finished && o.then >= 0 {
			thing.state = uint8(o.then)
		}
		s.objects.advertise(was.object.Number())
	}
	if how == Finished {
		s.reward(who, o.Effects)
	}
	s.ended(who, how)
	if was.started {
		step := s.stepOf(&was)
		if step.Tree != nil {
			s.inTree = true
			s.runners[step.Tree].Halt(s.treeOf(place), who)
			s.inTree = false
		}
		if use.Who = s.whoIs(who); step.End != nil {
			step.End(use, status)
		}
	}
	if o.end != nil {
		use.Who = s.whoIs(who)
		o.end(use, status)
	}
}

// replace ends an agent's claim, if it has one, in favour of a choice.
func (s *usage) replace(place int, who Who, choice Choice) error {
	if !s.objects.available(choice) {
		return ErrTaken
	}
	s.finish(place, who, Released)
	if !s.objects.available(choice) || s.users[place].object != 0 || s.whoIs(who).Row < 0 { // a hook has come between
		return ErrTaken
	}
	s.claim(place, who.Tick, choice)
	return nil
}

// fits reports whether restored state can be run. It may panic on an index out of range, which a World takes as a refusal.
func (s *usage) fits() bool {
	c := s.objects.catalog
	for _, thing := range s.objects.all {
		if int(thing.state) >= len(c.kinds[thing.kind].states) || !thing.pos.Finite() || !thing.facing.Finite() {
			return false
		}
	}
	for place := range s.users {
		if u := &s.users[place]; u.object != 0 && (int(u.step) > len(s.offerOf(u).steps) || u.started && u.step == 0) {
			return false
		}
		for _, r := range &s.traces[place] {
			if r.what != nothing && int(r.step) > len(c.offers[r.offer].steps) {
				return false
			}
		}
	}
	return len(s.trees) == len(s.users)*c.treeWords &&
		!slices.ContainsFunc(s.objects.free, func(number int32) bool { return s.objects.all[number].present })
}
