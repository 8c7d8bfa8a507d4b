package smart

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
)

// Site has objects and their users without a World, on one goroutine.
// An agent is a row of the caller's own, and the caller moves it.
type Site struct {
	usage  usage
	seeker Seeker    // kept here so that it need not be allocated
	levels []float32 // of the agent that is being advanced
}

// NewSite returns an empty Site, for ticks of dt seconds.
func NewSite(c *Catalog, dt float32) (*Site, error) {
	if err := check.Range("dt", dt, kernel.MinTime, kernel.MaxTime); err != nil {
		return nil, err
	}
	s := &Site{}
	s.usage.setUp(c, dt, 0, func() error { return nil })
	s.usage.reward = func(_ Who, effects []float32) {
		if s.levels != nil {
			c.needs.Apply(s.levels, effects)
		}
	}
	s.usage.ended, s.usage.whoIs = func(Who, Happening) {}, func(who Who) Who { return who }
	return s, nil
}

// Objects returns the objects.
func (s *Site) Objects() *Objects { return &s.usage.objects }

// Find returns the free slot whose offer leaves a seeker least discontented, if any is worth taking.
// It panics if the seeker has fewer levels or rates than there are needs.
func (s *Site) Find(seeker Seeker) (Choice, bool) {
	s.seeker = seeker
	s.Objects().tidy()
	return s.Objects().find(&s.seeker)
}

// Claim reserves a slot for the agent in a row, in place of any that it had.
func (s *Site) Claim(who Who, choice Choice) error {
	if err := cmp.Or(s.usage.checkFree(), check.Range("the row", who.Row, 0, kernel.MaxAgents-1)); err != nil {
		return err
	}
	s.usage.makeRoom(who.Row)
	return s.usage.replace(who.Row, who, choice)
}

// Use returns what the agent in a row is doing, and where it must go for that.
func (s *Site) Use(row int) (Use, bool) {
	if s.status(row) != Running {
		return Use{}, false
	}
	return s.usage.describe(&s.usage.users[row], Who{Row: row}), true
}

func (s *Site) status(row int) Status {
	if row < 0 || row >= len(s.usage.users) {
		return Idle
	}
	return s.usage.users[row].status()
}

// Advance carries on an agent's use, whose steps begin once it has arrived at the slot. It returns Running,
// or how the last use ended. When one is finished, its effects are added to levels, unless that is nil.
func (s *Site) Advance(who Who, arrived bool, levels []float32) Status {
	if s.status(who.Row) != Running || s.usage.inTree {
		return s.status(who.Row)
	}
	u := &s.usage.users[who.Row]
	what := s.usage.lost(u)
	switch {
	case what != nothing, u.step == 0 && !arrived:
	case u.step == 0:
		what = Began
	case s.usage.stepOf(u).Tree != nil:
		what = s.usage.tickTree(who.Row, who)
	default:
		what = s.usage.watch(u, who)
	}
	if outer := s.levels; what != nothing && s.status(who.Row) == Running {
		s.levels = levels
		s.usage.proceed(who.Row, who, what)
		s.levels = outer
	}
	return s.status(who.Row)
}

// Release halts an agent's use, if it has one, and frees the slot.
func (s *Site) Release(who Who) error {
	err := s.usage.checkFree()
	if err == nil && s.status(who.Row) == Running {
		s.usage.finish(who.Row, who, Released)
	}
	return err
}

// Why returns the trace of the agent in a row, and what is on offer to it as a seeker.
func (s *Site) Why(row int, seeker Seeker) Explanation { return s.usage.explain(row, &seeker) }
