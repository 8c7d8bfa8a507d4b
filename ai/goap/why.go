package goap

import (
	"fmt"
	"slices"
	"strings"
)

// Explanation is why an agent is doing what it is.
type Explanation struct {
	Goal    string
	Phase   Phase
	Cause   string   // why it last needed a plan
	Facts   []string // those that are true and matter to the goal
	Banned  []string // the actions that have failed since a fact last changed
	Steps   []Step   // what is left of its plan
	Problem string   // why it is stuck
}

// Step is an action of a plan.
type Step struct {
	Action string
	Cost   int64
	// It brings about the condition Gives, which the later action or the goal named For needs.
	// Both are empty if that is beyond the part of a long plan that the agent keeps.
	Gives, For string
}

// String writes the explanation in a few lines.
func (e Explanation) String() string {
	if e.Phase == Idle {
		return "no goal"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "goal %s: %v\nplanned because %s", e.Goal, e.Phase, e.Cause)
	for _, line := range [][2]string{{"true", strings.Join(e.Facts, ", ")}, {"failed", strings.Join(e.Banned, ", ")}, {"problem", e.Problem}} {
		if line[1] != "" {
			fmt.Fprintf(&text, "\n%s: %s", line[0], line[1])
		}
	}
	for i, step := range e.Steps {
		if fmt.Fprintf(&text, "\n%d. %s (cost %d)", i+1, step.Action, step.Cost); step.For != "" {
			fmt.Fprintf(&text, " gives %s for %s", step.Gives, step.For)
		}
	}
	return text.String()
}

func (d *Domain) explain(p *progress) Explanation {
	if p.phase == Idle {
		return Explanation{}
	}
	g := &d.goals[p.goal]
	e := Explanation{Goal: g.name, Phase: p.phase, Cause: d.causeOf(p)}
	for i, name := range d.facts {
		if p.facts.Has(Fact(i)) && g.relevant.Has(Fact(i)) {
			e.Facts = append(e.Facts, name)
		}
	}
	for _, action := range p.banned {
		if action != 0 {
			e.Banned = append(e.Banned, d.actions[action-1].name)
		}
	}
	switch p.phase {
	case Ready, Acting:
		for i := p.at; i < p.plan.length; i++ {
			e.Steps = append(e.Steps, d.purpose(p.plan.steps[i:p.plan.length], g))
		}
	case Stuck:
		e.Problem = d.problemOf(p)
	default:
	}
	return e
}

func (d *Domain) causeOf(p *progress) string {
	switch p.cause {
	case broken:
		return fmt.Sprintf("%s needed %s", d.actions[p.culprit].name, d.condition(p.unmet))
	case failed:
		return d.actions[p.culprit].name + " failed"
	case ranOut:
		return "the last plan ran out"
	case changed:
		return "a fact changed"
	default:
		return "the goal was new"
	}
}

// purpose finds the first later use of an effect of the first of some steps.
func (d *Domain) purpose(steps []uint16, g *goal) Step {
	first := &d.actions[steps[0]]
	step, lasting := Step{Action: first.name, Cost: first.cost}, slices.Clone(first.effects)
	for i := 1; i <= len(steps); i++ {
		user := &action{name: "the goal", needs: g.wants}
		if i < len(steps) {
			user = &d.actions[steps[i]]
		}
		if used := slices.IndexFunc(lasting, func(l literal) bool { return slices.Contains(user.needs, l) }); used >= 0 {
			step.Gives, step.For = d.condition(lasting[used]), user.name
			break
		}
		lasting = slices.DeleteFunc(lasting, func(l literal) bool { return slices.Contains(user.effects, l.opposite()) })
	}
	return step
}

func (d *Domain) problemOf(p *progress) string {
	switch p.plan.outcome {
	case Found:
		return "too many actions have failed"
	case OverBudget:
		return fmt.Sprintf("the search passed its budget of %d", d.budget)
	default:
	}
	// Follow what is unmet back to the conditions that no action brings about.
	var missing []string
	wanted := slices.Clone(d.goals[p.goal].wants)
	for i := 0; i < len(wanted); i++ {
		l, made := wanted[i], false
		if l.holdsIn(&p.facts) || slices.Index(wanted, l) < i {
			continue
		}
		for number, a := range d.actions {
			if slices.Contains(a.effects, l) && !p.banned.has(uint16(number)) {
				wanted, made = append(wanted, a.needs...), true
			}
		}
		if !made {
			missing = append(missing, d.condition(l))
		}
	}
	if len(missing) == 0 {
		return "no order of actions meets the goal"
	}
	return "nothing gives " + strings.Join(missing, " or ")
}

func (d *Domain) condition(l literal) string {
	if l.value() {
		return d.facts[l.fact()]
	}
	return "!" + d.facts[l.fact()]
}
