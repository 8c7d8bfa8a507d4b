package goap

// Planner plans and runs agents without a World, on one goroutine. It takes all its memory at once.
type Planner struct {
	domain *Domain
	search searcher
	known  cache
	asked  entry
}

// State is an agent of a Planner. It is plain data, and the zero State has no goal and no fact that is true.
type State struct {
	progress progress
	owed     debt
}

// Agent gives access to the facts and the phase.
func (s *State) Agent() Agent { return Agent{own: &s.progress} }

// NewPlanner returns a Planner for a domain.
func NewPlanner(d *Domain) *Planner {
	return &Planner{domain: d, search: d.newSearcher(), known: newCache(usualCache)}
}

// Plan searches, with no cache, for a plan to the goal with an index in [Definition.Goals].
// Its Actions are valid until the Planner's next call.
func (p *Planner) Plan(facts Facts, goal int) (Plan, error) {
	if err := p.domain.checkGoal(goal); err != nil {
		return Plan{}, err
	}
	p.asked.question = p.domain.ask(&facts, goal, bans{})
	return p.search.solve(&p.asked.question), nil
}

// SetGoal gives an agent a goal, or NoGoal. If it had another, its action is halted.
func (p *Planner) SetGoal(s *State, who Who, goal int) error {
	if err := p.domain.checkGoal(goal); err != nil && goal != NoGoal {
		return err
	}
	p.domain.setGoal(Agent{Who: who, own: &s.progress}, &s.owed, goal)
	return nil
}

// Think senses, and then plans, starts an action or ticks one. All agents share the Planner's cache of plans,
// which changes no result.
func (p *Planner) Think(s *State, who Who) Phase {
	d, a := p.domain, Agent{Who: who, own: &s.progress}
	todo := d.think(a, &s.owed, p.known)
	if todo == toSearch {
		p.asked.question = d.ask(&a.own.facts, int(a.own.goal), a.own.banned)
		p.asked.answer = answerOf(p.search.solve(&p.asked.question))
		p.known.add(&p.asked)
		todo = d.adopt(a.own, &p.asked.answer)
	}
	a.Batch = nil
	switch todo {
	case toStart:
		s.owed = d.start(a)
	case toEnd:
		d.settle(a, &s.owed)
	default:
	}
	return a.own.phase
}

// Why explains what an agent is doing.
func (p *Planner) Why(s *State) Explanation { return p.domain.explain(&s.progress) }
