package htn

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/kernel"
)

// Explanation is why a member and its team are doing what they are.
type Explanation struct {
	Task  string // the team's
	Phase Phase
	Plans int    // how many it has made
	Cause string // why it made the last
	// Of the preconditions that should have held at the last think, how many did not, and the first of those.
	// A member that has failed, left or joined counts as one.
	Broken, Watched int
	FirstBroken     string
	Tasks           []string // what is left for the member, in order
	Methods         []string // that led to the first of those, outermost first
	Tree            string   // the team's whole plan, or why there is none
}

// String writes the explanation in a few lines, and then the tree.
func (e Explanation) String() string {
	if e.Phase == NoTeam {
		return e.Phase.String()
	}
	text := fmt.Sprintf("%s: %v\nplan %d, because %s\n%d of %d preconditions broken", e.Task, e.Phase, e.Plans, e.Cause, e.Broken, e.Watched)
	if e.FirstBroken != "" {
		text += ", such as " + e.FirstBroken
	}
	if len(e.Tasks) > 0 {
		text += "\nto do: " + strings.Join(e.Tasks, ", ")
	}
	return text + "\n" + e.Tree
}

var causes = [...]string{
	newTask: "the task was new", tooBroken: "too many preconditions were broken", stalled: "no member could go on",
	repeated: "the last was finished", factsChanged: "a fact changed",
}

func (r *roster) explain(place int32, alive func(kernel.ID) bool) Explanation {
	t, d := r.teamOf(place), describer{r.Domain, alive}
	nodes := part(r.nodes, t.nodes)
	e := Explanation{
		Task: d.task(t.task), Phase: t.phase, Plans: int(t.plans), Cause: causes[min(t.cause, factsChanged)],
		Broken: int(t.broken), Watched: int(t.watched), Tree: d.plan(t.outcome, nodes),
	}
	if t.broken > 0 && t.culprit.node != none {
		e.FirstBroken = d.premise(&t.culprit)
	}
	first := r.seats[place].node
	for at := first; at != none && len(e.Tasks) < len(nodes); at = nodes[at].next {
		e.Tasks = append(e.Tasks, d.task(nodes[at].task))
	}
	for at := first; at != none && nodes[at].parent != none; at = nodes[at].parent {
		e.Methods = append(e.Methods, r.rules[nodes[nodes[at].parent].rule].name)
	}
	slices.Reverse(e.Methods)
	return e
}

// Describe writes a task as [Domain.Task] reads it.
func (d *Domain) Describe(task Task) string {
	if d.checkTask(task) != nil {
		return "no task"
	}
	return describer{Domain: d}.task(task)
}

type describer struct {
	*Domain
	alive func(kernel.ID) bool // nil without a World
}

func (d describer) value(v Value) string {
	switch {
	case v >= firstSymbol && v < Symbol(len(d.symbols)):
		return d.symbols[v-firstSymbol]
	case d.alive != nil && d.alive(kernel.ID(v)):
		return kernel.ID(v).String()
	default:
		return strconv.FormatInt(int64(v), 10)
	}
}

func (d describer) atom(name string, args []Value, open uint8) string {
	if len(args) == 0 {
		return name
	}
	texts := make([]string, len(args))
	for i, arg := range args {
		if texts[i] = "_"; open>>i&1 == 0 {
			texts[i] = d.value(arg)
		}
	}
	return name + "(" + strings.Join(texts, ", ") + ")"
}

func (d describer) task(t Task) string {
	kind := &d.kinds[t.kind-1]
	return d.atom(kind.name, t.Args[:kind.arity], 0)
}

func (d describer) premise(p *premise) string {
	kind := d.predicates[p.predicate]
	switch text := d.atom(kind.name, p.args[:kind.arity], p.open); p.count {
	case atLeastOne:
		return text
	case 0:
		return "not " + text
	default:
		return fmt.Sprintf("%d = count %s", p.count, text)
	}
}

func (d describer) plan(outcome Outcome, nodes []node) string {
	if outcome != Found && len(nodes) > 0 {
		text := fmt.Sprintf("%v: got as far as %s", outcome, d.task(nodes[0].task))
		if outcome == Impossible {
			text += d.passedOver(&nodes[0], MaxRules)
		}
		return text
	}
	lines, depths := make([]string, len(nodes)), make([]int, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		if n.parent != none {
			depths[i] = depths[n.parent] + 1
		}
		lines[i] = strings.Repeat("  ", min(depths[i], 16)) + d.task(n.task)
		if r := &d.rules[n.rule]; r.operator == nil {
			lines[i] += " by " + strconv.Quote(r.name) + d.passedOver(n, n.rule)
		}
		lines[i] += [...]string{begun: ": running", done: ": done", failed: ": failed"}[min(n.progress, failed)]
	}
	return strings.Join(lines, "\n")
}

// passedOver says what was wrong with the first few rules for a task, up to the one chosen.
func (d describer) passedOver(n *node, chosen uint16) (text string) {
	for i, number := range d.kinds[n.task.kind-1].rules {
		if i == len(n.held) || number == chosen {
			break
		}
		r, reason := &d.rules[number], "leads to no plan"
		switch {
		case !r.head.bind(&n.task.Args, make([]Value, r.variables)):
			reason = "is for other arguments"
		case int(n.held[i]) < len(r.conditions):
			reason = "needs " + r.conditions[n.held[i]].text
		case r.operator != nil:
			reason = "names no member"
		}
		text += fmt.Sprintf("; %q %s", r.name, reason)
	}
	return text
}
