package htn

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/internal/enum"
)

// Phase is how a team stands with its task.
type Phase uint8

// The phases.
const (
	NoTeam   Phase = iota
	Planning       // it plans in its next think
	Acting
	Finished
	Stuck // it has no plan, and waits for a fact to change
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	return enum.Name(p, "no team", "planning", "acting", "finished", "stuck")
}

// cause is why a team last planned.
type cause uint8

const (
	newTask cause = iota
	tooBroken
	stalled
	repeated
	factsChanged
)

// stale has a team look at its plan again, though the facts are the same.
const stale = 0

type team struct {
	task            Task
	digest          uint64  // of the facts at its last think, or stale
	culprit         premise // the first that was broken at the last review
	nodes, premises extent
	first, last     int32 // seats
	size            int32
	plans           int32
	upsets          int32 // members that have failed, left or joined since the plan was made
	broken, watched int32 // at the last review, upsets included
	phase           Phase
	outcome         Outcome
	cause           cause
	fresh           bool // the plan has yet to be acted on
	unshelved       bool // the plan is still in a thinker's memory
}

// seat is a member. It outlasts an agent that is removed, for End's sake.
type seat struct {
	doing    Task
	who      Value
	team     int32 // plus one
	next     int32 // the team's next seat
	node     int32 // the task that it is on, or waits to start
	activity activity
	how      Status
}

type activity uint8

const (
	idle activity = iota
	starting
	working
	ending
)

// extent is a team's part of a shelf.
type extent struct{ at, size, room int32 }

func part[T any](shelf []T, e extent) []T { return shelf[e.at : e.at+e.size] }

// shelve stores values in a team's extent, which moves to the end if it is too small.
func shelve[T any](shelf, spare *[]T, teams []team, extentOf func(*team) *extent, index int32, values []T) {
	e := extentOf(&teams[index])
	if len(values) > int(e.room) {
		*e = extent{}
		if n := len(*shelf); bits.Len(uint(n)) != bits.Len(uint(n+len(values))) {
			tidy(shelf, spare, teams, extentOf)
		}
		*e = extent{at: int32(len(*shelf)), room: int32(len(values))}
		*shelf = append(*shelf, values...)
	}
	e.size = int32(copy((*shelf)[e.at:], values))
}

// tidy closes the gaps in a shelf, if they are most of it.
func tidy[T any](shelf, spare *[]T, teams []team, extentOf func(*team) *extent) {
	used := 0
	for i := range teams {
		used += int(extentOf(&teams[i]).room)
	}
	if 2*used >= len(*shelf) {
		return
	}
	*spare = (*spare)[:0]
	for i := range teams {
		e := extentOf(&teams[i])
		*spare, e.at = append(*spare, (*shelf)[e.at:e.at+e.room]...), int32(len(*spare))
	}
	*shelf = append((*shelf)[:0], *spare...)
}

// roster is all teams and their plans, as plain data. Its methods run one at a time.
type roster struct {
	*Domain
	teams    []team
	free     []int32
	seats    []seat
	nodes    []node
	premises []premise

	spareNodes    []node
	sparePremises []premise
	whoIs         func(Value) Who
}

func (r *roster) teamOf(place int32) *team {
	if place < 0 || int(place) >= len(r.seats) || r.seats[place].team == 0 {
		return nil
	}
	return &r.teams[r.seats[place].team-1]
}

func checkSize(members int) error { return check.Range("the team's size", members, 1, MaxMembers) }

// found returns a team with no members yet.
func (r *roster) found(task Task) int32 {
	index := int32(len(r.teams))
	if n := len(r.free); n > 0 {
		index, r.free = r.free[n-1], r.free[:n-1]
	} else {
		r.teams = append(r.teams, team{})
	}
	r.teams[index] = team{task: task, first: none, last: none, phase: Planning}
	return index
}

func (r *roster) enlist(index, place int32, who Value) {
	t := &r.teams[index]
	r.seats = mind.Grown(r.seats, int(place))
	r.seats[place] = seat{who: who, team: index + 1, next: none, node: none}
	if t.size == 0 {
		t.first = place
	} else {
		r.seats[t.last].next = place
	}
	t.last, t.size = place, t.size+1
	t.upset()
}

// discharge halts a member's task. A team ends with its last member.
func (r *roster) discharge(place int32) {
	t := r.teamOf(place)
	if t == nil {
		return
	}
	gone, before, to := r.seats[place], int32(none), &t.first
	for *to != place {
		before, to = *to, &r.seats[*to].next
	}
	if *to = gone.next; t.last == place {
		t.last = before
	}
	if gone.node != none {
		t.upset()
	}
	if t.size--; t.size == 0 {
		*t, r.free = team{}, append(r.free, gone.team-1)
	}
	r.seats[place] = seat{}
	if gone.activity >= working {
		r.callEnd(&gone)
	}
}

func (t *team) setTask(task Task) { t.task, t.phase, t.cause = task, Planning, newTask }

func (r *roster) install(index int32, nodes []node, premises []premise) {
	if t := &r.teams[index]; t.unshelved {
		t.unshelved = false
		shelve(&r.nodes, &r.spareNodes, r.teams, func(t *team) *extent { return &t.nodes }, index, nodes)
		shelve(&r.premises, &r.sparePremises, r.teams, func(t *team) *extent { return &t.premises }, index, premises)
	}
}

func (r *roster) end(place int32) {
	if s := r.seats[place]; s.activity == ending {
		r.seats[place].activity = idle
		r.callEnd(&s)
	}
}

func (r *roster) callEnd(s *seat) {
	if end := r.operatorOf(&s.doing).End; end != nil {
		end(r.whoIs(s.who), s.doing, s.how)
	}
}

func (r *roster) start(place int32) {
	was := r.seats[place]
	if was.activity != starting {
		return
	}
	who := r.whoIs(was.who)
	if who.Row < 0 {
		return
	}
	started := r.operatorOf(&was.doing).Start(who, was.doing)
	switch s := &r.seats[place]; {
	case s.activity == starting && started:
		s.activity = working
	case s.activity == starting:
		t := r.teamOf(place)
		t.giveUp(s, part(r.nodes, t.nodes))
		s.activity = idle
	case started: // Start has dropped it
		r.callEnd(&was)
	}
}

// giveUp has a member wait for the next plan, since its later tasks may rest on the one that failed.
func (t *team) giveUp(s *seat, nodes []node) {
	nodes[s.node].progress, s.node = failed, none
	t.upset()
}

func (t *team) upset() { t.upsets, t.digest = t.upsets+1, stale }

// fits reports whether restored state can be run.
func (r *roster) fits() bool {
	isSeat := func(place int32) bool { return place >= 0 && int(place) < len(r.seats) }
	members := 0
	for i := range r.teams {
		t, place := &r.teams[i], r.teams[i].first
		if t.size > 0 && (r.checkTask(t.task) != nil || int(t.culprit.predicate) >= len(r.predicates)) || !r.planFits(t) {
			return false
		}
		for n := t.size; n > 0; n, place = n-1, r.seats[place].next {
			if !isSeat(place) || int(r.seats[place].team) != i+1 || !r.seatFits(&r.seats[place], t) ||
				n == 1 && (place != t.last || r.seats[place].next != none) {
				return false
			}
			members++
		}
	}
	for i := range r.seats {
		if r.seats[i].team != 0 || r.seats[i].activity != idle {
			members--
		}
	}
	return members == 0 && !slices.ContainsFunc(r.free, func(index int32) bool { return r.teams[index].size != 0 })
}

func (r *roster) seatFits(s *seat, t *team) bool {
	return r.leafFits(part(r.nodes, t.nodes), s.node) && (s.activity == idle || s.node != none && r.isPrimitive(s.doing))
}

func (r *roster) isPrimitive(task Task) bool {
	return r.checkTask(task) == nil && r.kinds[task.kind-1].primitive
}

func (r *roster) leafFits(nodes []node, at int32) bool {
	return at == none || r.isPrimitive(nodes[at].task)
}

// planFits may panic on an index out of range, which the World takes as a refusal.
func (r *roster) planFits(t *team) bool {
	nodes := part(slices.Clip(r.nodes), t.nodes)
	inPlan := func(at int32) bool { return at >= none && int(at) < len(nodes) }
	for i, n := range nodes {
		if r.checkTask(n.task) != nil || int(n.rule) >= len(r.rules) ||
			t.outcome == Found && (n.parent < none || int(n.parent) >= i || n.progress != compound && (n.premise < 0 || !r.leafFits(nodes, n.next))) {
			return false
		}
	}
	return !slices.ContainsFunc(part(slices.Clip(r.premises), t.premises), func(p premise) bool {
		return int(p.predicate) >= len(r.predicates) || p.node < 0 || !inPlan(p.node) || !inPlan(p.maker) || !inPlan(p.spoiler)
	})
}
