package htn_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/kernel"
)

// The oracle is SHOP as its paper has it: recursive, on lists of words that it copies at every step.

type words []string // a name and its arguments

func (w words) String() string { return w[0] + "(" + strings.Join(w[1:], ", ") + ")" }

type bindings map[string]string

func (b bindings) apply(w words) words {
	w = slices.Clone(w)
	for i, word := range w {
		if value, ok := b[word]; ok {
			w[i] = value
		}
	}
	return w
}

func (b bindings) unify(pattern, ground words) (bindings, bool) {
	b = maps.Clone(b)
	for i := range pattern {
		if word := b.apply(pattern)[i]; word[0] == '?' {
			b[word] = ground[i]
		} else if word != "_" && word != ground[i] {
			return nil, false
		}
	}
	return b, true
}

type test struct {
	kind string // "", "not", "count" into result, or "<" between the first two words
	words
	result string
}

type shopRule struct {
	head                  words
	tests                 []test
	subtasks, adds, drops []words
}

type job struct {
	words
	depth int
}

func satisfiers(tests []test, b bindings, state []words) (all []bindings) {
	if len(tests) == 0 {
		return []bindings{b}
	}
	var matches []bindings
	for _, fact := range state {
		if next, ok := b.unify(tests[0].words, fact); ok && tests[0].kind != "<" {
			matches = append(matches, next)
		}
	}
	switch t := tests[0]; {
	case t.kind == "count":
		next, _ := b.unify(words{t.result}, words{fmt.Sprint(len(matches))})
		matches = []bindings{next}
	case t.kind == "not" && len(matches) == 0, t.kind == "<" && b.apply(t.words)[1] < b.apply(t.words)[2]:
		matches = []bindings{b}
	case t.kind == "not":
		matches = nil
	}
	for _, next := range matches {
		all = append(all, satisfiers(tests[1:], next, state)...)
	}
	return all
}

const shopDepth = 3

func shop(rules []shopRule, state []words, jobs []job) ([]string, bool) {
	if len(jobs) == 0 {
		return nil, true
	}
	for _, r := range rules {
		primitive := r.head[0][0] == 'o'
		head, ok := bindings{}.unify(r.head[:min(len(r.head), len(jobs[0].words))], jobs[0].words)
		if !ok || !primitive && jobs[0].depth >= shopDepth {
			continue
		}
		for _, b := range satisfiers(r.tests, head, state) {
			var next []job
			for _, sub := range r.subtasks {
				next = append(next, job{b.apply(sub), jobs[0].depth + 1})
			}
			after := slices.Clone(state)
			for _, fact := range r.drops {
				after = slices.DeleteFunc(after, func(w words) bool { return slices.Equal(w, b.apply(fact)) })
			}
			for _, fact := range r.adds {
				after = with(after, b.apply(fact))
			}
			if plan, ok := shop(rules, after, append(next, jobs[1:]...)); ok && primitive {
				return append([]string{jobs[0].String()}, plan...), true
			} else if ok {
				return plan, true
			}
		}
	}
	return nil, false
}

func with(state []words, fact words) []words {
	if slices.ContainsFunc(state, func(w words) bool { return slices.Equal(w, fact) }) {
		return state
	}
	return append(state, fact)
}

// author makes up rules. Every predicate and task has two arguments, and every value is one digit.
type author struct {
	*rand.Rand
	bound []string
}

func (a *author) atom(names string, extra ...string) words {
	choices := strings.Fields(names)
	w, terms := words{choices[a.IntN(len(choices))]}, slices.Concat([]string{fmt.Sprint(a.IntN(3))}, a.bound, extra)
	w = append(w, terms[a.IntN(len(terms))], terms[a.IntN(len(terms))])
	for _, word := range w {
		if word[0] == '?' && !slices.Contains(a.bound, word) {
			a.bound = append(a.bound, word)
		}
	}
	return w
}

func (a *author) rule(name string) (r shopRule) {
	a.bound, r.head = []string{"?a", "?b"}, words{name, "?a", "?b"}
	if name[0] == 't' && a.IntN(5) == 0 {
		a.bound = nil
		r.head = a.atom(name, "?a", "?b", "_")
	}
	for i := range a.IntN(3) {
		switch fresh := fmt.Sprint("?v", i); a.IntN(8) {
		case 0:
			r.tests = append(r.tests, test{kind: "not", words: a.atom("p q r", "_")})
		case 1:
			r.tests, a.bound = append(r.tests, test{"count", a.atom("p q r", "_", "_"), fresh}), append(a.bound, fresh)
		case 2:
			r.tests = append(r.tests, test{kind: "<", words: a.atom("less")})
		default:
			r.tests = append(r.tests, test{words: a.atom("p q r", fresh, fresh, fresh+"x", "_")})
		}
	}
	for range 1 + a.IntN(2) {
		if name[0] == 't' {
			r.subtasks = append(r.subtasks, a.atom("o1 o2 o3 t1 t2"))
		} else {
			r.adds, r.drops = append(r.adds, a.atom("p q r")), append(r.drops, a.atom("p q r"))
		}
	}
	return r
}

func list[T any](items []T, text func(T) string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return strings.Join(texts, ", ")
}

func (t test) text() string {
	return map[string]string{"": t.String(), "not": "not " + t.String(), "count": t.result + " = count " + t.String(), "<": t.words[1] + "<" + t.words[2]}[t.kind]
}

func TestPlansAreThoseOfPlainSHOP(t *testing.T) {
	outcomes, long := map[htn.Outcome]int{}, 0
	for seed := range uint64(300) {
		a := author{Rand: rand.New(rand.NewPCG(seed, 2))}
		def := htn.Definition{Predicates: []string{"p(?a, ?b)", "q(?a, ?b)", "r(?a, ?b)"}, Depth: shopDepth}
		var rules []shopRule
		for i, name := range strings.Fields("o1 o2 o3 t1 t1 t2 t2 t2") {
			r := a.rule(name)
			if rules = append(rules, r); name[0] == 't' {
				def.Methods = append(def.Methods, htn.Method{Name: fmt.Sprint(i), Task: r.head.String(), If: list(r.tests, test.text), Do: list(r.subtasks, words.String)})
			} else {
				effects := list(r.adds, words.String) + ", " + list(r.drops, func(w words) string { return "not " + w.String() })
				def.Operators = append(def.Operators, htn.Operator{Task: r.head.String(), If: list(r.tests, test.text), Effects: effects})
			}
		}
		var state []words
		for a.bound = []string{"0", "1", "2"}; len(state) < 6+int(seed%14); {
			state = with(state, a.atom("p q r"))
		}
		domain := arena.Must(htn.Compile(def))
		planner, facts := htn.NewPlanner(domain), domain.NewFacts()
		arena.Check(facts.Parse(list(state, words.String)))
		for range 3 { // on the same facts, which each search must leave as they were
			root := a.atom("t1 t2")
			got := arena.Must(planner.Plan(facts, arena.Must(domain.Task(root.String()))))
			want, exists := shop(rules, state, []job{{root, 0}})
			if exists != (got.Outcome == htn.Found) || list(got.Tasks, domain.Describe) != strings.Join(want, ", ") {
				t.Fatalf("seed %d, %v: want %v %v, got\n%s", seed, root, exists, want, planner.Why())
			}
			outcomes[got.Outcome]++
			long += min(len(want)/3, 1)
		}
	}
	if min(outcomes[htn.Found], outcomes[htn.Impossible], outcomes[htn.TooDeep], long) < 50 {
		t.Errorf("too few of some kind: %v, and %d long", outcomes, long)
	}
}

func TestLimitsAndArithmetic(t *testing.T) {
	for task, want := range map[string]string{
		"forever":      "too deep: got as far as forever",
		"split":        "over budget",
		"sum(7, 0, 0)": `impossible: got as far as sum(7, 0, 0); "sum" needs ?q = ?a / ?b`,
		"sum(7, 2, 9)": `"sum" needs ?c = ?p-1`,
		"sum(7, 2, 5)": `sum(7, 2, 5) by "sum"`,
	} {
		domain := arena.Must(htn.Compile(htn.Definition{Methods: []htn.Method{
			{Name: "loop", Task: "forever", Do: "forever"},
			{Name: "left", Task: "split", Do: "split"}, {Name: "right", Task: "split", Do: "split"},
			{Name: "sum", Task: "sum(?a, ?b, ?c)", If: "?q = ?a / ?b, ?p = ?q * ?b, ?c = ?p-1, ?c != ?a, ?c <= 5, ?c > -1, ?c = 5"},
		}}))
		planner := htn.NewPlanner(domain)
		if arena.Must(planner.Plan(domain.NewFacts(), arena.Must(domain.Task(task)))); !strings.Contains(planner.Why(), want) {
			t.Errorf("%s: got %s", task, planner.Why())
		}
	}
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*htn.Definition){
		`method "control all points": invalid value: ?a has no value in "take(?a, ?b, 3)"`: func(d *htn.Definition) { d.Methods[0].If = "" },
		`no predicate is named "our"`:            func(d *htn.Definition) { d.Methods[0].If = "our(1)" },
		`"ours(1, 2)" has 2 arguments`:           func(d *htn.Definition) { d.Methods[0].If = "ours(1, 2)" },
		`cannot read "ours(1) ours(2)"`:          func(d *htn.Definition) { d.Methods[0].If = "ours(1) ours(2)" },
		`?p has no value in "ours(?p)"`:          func(d *htn.Definition) { d.Methods[0].If = "not ours(?p)" },
		`"p" in "ours(p)" is no variable`:        func(d *htn.Definition) { d.Operators[0].Effects = "ours(p)" },
		`does the task "rest"`:                   func(d *htn.Definition) { d.Methods[0].Do = "rest" },
		`By is "?who"`:                           func(d *htn.Definition) { d.Operators[0].By = "?who" },
		`the task hunt has an operator`:          func(d *htn.Definition) { d.Methods[0].Task = "hunt(?bot)" },
		`more than 4 arguments`:                  func(d *htn.Definition) { d.Predicates[0] = "p(?a, ?b, ?c, ?d, ?e)" },
		`more than one predicate named "member"`: func(d *htn.Definition) { d.Predicates[0] = "member(?a)" },
		`the note "free"`:                        func(d *htn.Definition) { d.Notes = []string{"free"} },
		`Threshold is 2`:                         func(d *htn.Definition) { d.Threshold = 2 },
	} {
		def := new(domination).definition()
		spoil(&def)
		if _, err := htn.Compile(def); !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
