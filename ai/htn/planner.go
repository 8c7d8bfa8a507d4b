package htn

import "github.com/throng/throng/ai/internal/check"

// Plan is the result of a search.
type Plan struct {
	Outcome Outcome
	Tasks   []Task // primitive, in order; valid until the Planner's next Plan
	Work    int    // as the budget counts it
}

// Planner makes plans on one goroutine. It allocates only for a search larger than any before.
type Planner struct {
	search  search
	outcome Outcome
	tasks   []Task
}

// NewPlanner returns a Planner for a domain.
func NewPlanner(d *Domain) *Planner { return &Planner{search: search{Domain: d}} }

// Plan returns the first plan for a task, by the order of the methods and of the facts. It changes the facts
// while it runs, and leaves them as they were.
func (p *Planner) Plan(facts *Facts, task Task) (Plan, error) {
	s := &p.search
	if facts.domain != s.Domain {
		return Plan{}, check.Invalid("the facts are of another domain")
	}
	if err := s.checkTask(task); err != nil {
		return Plan{}, err
	}
	p.outcome, p.tasks = s.solve(facts, task), p.tasks[:0]
	s.undo(0)
	for i := range s.nodes {
		if n := &s.nodes[i]; p.outcome == Found && s.rules[n.rule].operator != nil {
			p.tasks = append(p.tasks, n.task)
		}
	}
	return Plan{p.outcome, p.tasks, min(s.work, s.budget)}, nil
}

// Why writes the last plan as a tree of tasks, with the methods chosen and those passed over; or why there was none.
func (p *Planner) Why() string {
	return describer{Domain: p.search.Domain}.plan(p.outcome, p.search.nodes)
}
