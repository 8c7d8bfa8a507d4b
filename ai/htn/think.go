package htn

import "slices"

// Situation is what Sense is given: an empty set of facts to fill, but for member(?who), and whom they are about.
type Situation struct {
	*Facts
	Task    Task
	Members []Who // valid until Sense returns
}

// progress is how far a node of a plan has come.
type progress uint8

const (
	compound progress = iota
	waiting
	begun
	done
	failed
)

// review is scratch for one node.
type review struct{ hasLeaves, unfinished bool }

// thinker is the scratch memory of one goroutine. It writes only the team that it thinks for, and leaves
// what must be done one at a time in its lists.
type thinker struct {
	roster    *roster
	search    search
	situation Situation
	places    []int32 // the seats of the situation's members
	changes   *Facts
	reviews   []review
	loads     []load

	ends, starts []int32
}

// load is what has been dealt to a member.
type load struct{ tasks, first, last int32 }

func newThinker(r *roster) *thinker {
	return &thinker{roster: r, search: search{Domain: r.Domain, forTeam: true}, situation: Situation{Facts: r.NewFacts()}, changes: r.NewFacts()}
}

// think takes the team's first member. It reports whether there is a new plan, in the search, to install.
func (k *thinker) think(t *team, leader Who) (planned bool) {
	r := k.roster
	k.ends, k.starts = k.ends[:0], k.starts[:0]
	if t.phase == Finished {
		return false
	}
	k.sense(t, leader)
	digest := k.situation.digest()
	same := digest == t.digest
	switch t.digest = digest; {
	case t.phase == Stuck && same:
		return false
	case t.phase == Stuck:
		t.cause = factsChanged
	case t.phase == Acting:
		nodes, premises := part(r.nodes, t.nodes), part(r.premises, t.premises)
		unfinished := same || k.review(t, nodes, premises)
		switch {
		case !unfinished && !r.repeat:
			t.phase = Finished
			return false
		case !unfinished:
			t.cause = repeated
		case !t.fresh && float32(t.broken) > r.threshold*float32(t.watched):
			t.cause = tooBroken
		case k.act(t, nodes, premises):
			t.fresh = false
			return false
		default:
			t.cause = stalled
		}
	}
	k.plan(t)
	return true
}

func (k *thinker) sense(t *team, leader Who) {
	r, s := k.roster, &k.situation
	s.Clear()
	s.Task, s.Members, k.places = t.task, s.Members[:0], k.places[:0]
	for place := t.first; place != none; place = r.seats[place].next {
		who := leader
		if place != t.first {
			who = r.whoIs(r.seats[place].who)
			who.Tick, who.Batch = leader.Tick, leader.Batch
		}
		if who.Row >= 0 {
			s.Members, k.places = append(s.Members, who), append(k.places, place)
			s.include(&atom{args: [MaxArgs]Value{r.seats[place].who}, predicate: r.member})
		}
	}
	if r.sense != nil {
		r.sense(s)
	}
}

// review counts the premises that should hold now, and those of them that do not. It reports whether any task is left.
func (k *thinker) review(t *team, nodes []node, premises []premise) bool {
	k.reviews = slices.Grow(k.reviews[:0], len(nodes))[:len(nodes)]
	clear(k.reviews)
	for i := len(nodes) - 1; i >= 0; i-- {
		n, own := &nodes[i], &k.reviews[i]
		if n.progress != compound {
			*own = review{true, n.progress != done}
		}
		if n.parent != none {
			above := &k.reviews[n.parent]
			*above = review{above.hasLeaves || own.hasLeaves, above.unfinished || own.unfinished}
		}
	}
	t.broken, t.watched, t.culprit = t.upsets, t.upsets, premise{node: none}
	for i := range premises {
		p, at := &premises[i], premises[i].node
		for !k.reviews[at].hasLeaves && nodes[at].parent != none { // "nothing to do" is a premise of the task above
			at = nodes[at].parent
		}
		if p.unwatched || !k.reviews[at].unfinished ||
			p.maker != none && nodes[p.maker].progress != done || p.spoiler != none && nodes[p.spoiler].progress != waiting {
			continue
		}
		if t.watched++; !p.holds(k.situation.Facts) {
			if t.broken++; t.culprit.node == none {
				t.culprit = *p
			}
		}
	}
	return len(nodes) > 0 && k.reviews[0].unfinished
}

// act ticks or starts each member's task, and reports whether anyone had one to get on with.
// After a task, the next waits for the next think, by when End has run and the facts are fresh.
func (k *thinker) act(t *team, nodes []node, premises []premise) (busy bool) {
	for i, place := range k.places {
		switch s := &k.roster.seats[place]; {
		case s.activity == working:
			k.tick(t, place, k.situation.Members[i], nodes)
		case s.node != none && k.mayStart(s.node, nodes, premises):
			nodes[s.node].progress, s.doing, s.how, s.activity = begun, nodes[s.node].task, Halted, working
			if t.digest = stale; k.roster.operatorOf(&s.doing).Start != nil {
				s.activity, k.starts = starting, append(k.starts, place)
			}
		default:
			continue
		}
		busy = true
	}
	return busy
}

func (k *thinker) mayStart(at int32, nodes []node, premises []premise) bool {
	for i := int(nodes[at].premise); i < len(premises) && premises[i].node == at; i++ {
		if !premises[i].holds(k.situation.Facts) {
			return false
		}
	}
	return true
}

func (k *thinker) tick(t *team, place int32, who Who, nodes []node) {
	s, status := &k.roster.seats[place], Success
	if tick := k.roster.operatorOf(&s.doing).Tick; tick != nil {
		status = tick(who, s.doing)
	}
	switch status {
	case Running:
	case Success:
		nodes[s.node].progress, s.node, t.digest = done, nodes[s.node].next, stale
		k.stop(place, Success)
	default:
		t.giveUp(s, nodes)
		k.stop(place, Failure)
	}
}

func (k *thinker) stop(place int32, how Status) {
	s := &k.roster.seats[place]
	if s.activity, s.how = idle, how; k.roster.operatorOf(&s.doing).End != nil {
		s.activity, k.ends = ending, append(k.ends, place)
	}
}

func (k *thinker) plan(t *team) {
	s := &k.search
	k.loads = slices.Grow(k.loads[:0], len(k.places))[:len(k.places)]
	for i := range k.loads {
		k.loads[i] = load{first: none}
	}
	t.plans, t.upsets, t.phase, t.fresh, t.unshelved = t.plans+1, 0, Acting, true, true
	if t.outcome = s.solve(k.situation.Facts, t.task); t.outcome == Found {
		k.deal()
		k.trace()
		t.digest = stale
	} else {
		t.phase = Stuck
	}
	for i, place := range k.places {
		member := &k.roster.seats[place]
		member.node = k.loads[i].first
		switch {
		case member.activity != working:
		case member.node != none && s.nodes[member.node].task == member.doing: // it carries on
			s.nodes[member.node].progress = begun
		default:
			k.stop(place, Halted)
		}
	}
}

// deal links each member's tasks, in the plan's order.
func (k *thinker) deal() {
	s, premise := &k.search, 0
	for at := range s.nodes {
		n := &s.nodes[at]
		r, to := &s.rules[n.rule], 0
		if r.operator == nil {
			continue
		}
		if r.by >= 0 {
			to = int(s.memberIndex(n.task.Args[r.by]))
		}
		for i := 1; r.by < 0 && i < len(k.loads); i++ {
			if k.loads[i].tasks < k.loads[to].tasks {
				to = i
			}
		}
		for premise < len(s.premises) && int(s.premises[premise].node) < at {
			premise++
		}
		n.progress, n.next, n.premise = waiting, none, int32(premise)
		l := &k.loads[to]
		if l.tasks == 0 {
			l.first = int32(at)
		} else {
			s.nodes[l.last].next = int32(at)
		}
		l.tasks, l.last = l.tasks+1, int32(at)
	}
}

// trace finds the plan's own tasks that make and spoil each premise, so that it is watched only between them.
func (k *thinker) trace() {
	s, changes := &k.search, k.changes
	changes.Clear()
	for _, c := range s.trail {
		changes.spread()
		changes.push(&s.facts.atoms[c.fact])
	}
	for i := range s.premises {
		p := &s.premises[i]
		p.maker, p.spoiler = none, none
		touches := 0
		for list, c := changes.candidates(&p.atom); c >= 0; c = list.after(c) {
			if !p.covers(&changes.atoms[c]) {
				continue
			}
			if touches++; s.trail[c].node < p.node {
				p.maker = s.trail[c].node
			} else if p.spoiler == none {
				p.spoiler = s.trail[c].node
			}
		}
		p.unwatched = p.open != 0 && touches > 1
	}
}
