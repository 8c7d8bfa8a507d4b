package htn

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/ai/internal/check"
)

// term is an argument in a rule. Whether a variable has a value by then is settled when the rule is compiled.
type term struct {
	role  role
	value Value // a constant, or the number of a variable
}

type role uint8

const (
	constant role = iota
	bound
	binding
	anything
)

func (t term) in(variables []Value) Value {
	if t.role == bound {
		return variables[t.value]
	}
	return t.value
}

// pattern is a predicate or a kind of task, with terms.
type pattern struct {
	name  uint16
	terms []term
	open  uint8 // a bit for each term that any value matches
	wild  uint8 // and for those of them that are "_"
}

// ground leaves the open terms zero.
func (p *pattern) ground(variables []Value) (args [MaxArgs]Value) {
	for i, t := range p.terms {
		if p.open>>i&1 == 0 {
			args[i] = t.in(variables)
		}
	}
	return args
}

// bind reports whether arguments fit the pattern, and sets the variables that it binds.
func (p *pattern) bind(args *[MaxArgs]Value, variables []Value) bool {
	for i, t := range p.terms {
		switch t.role {
		case binding:
			variables[t.value] = args[i]
		case constant, bound:
			if t.in(variables) != args[i] {
				return false
			}
		default:
		}
	}
	return true
}

type conditionKind uint8

const (
	present conditionKind = iota
	absent
	counting   // result = the facts that match
	comparing  // left sign right
	arithmetic // result = left sign right
)

type condition struct {
	kind                conditionKind
	fact                pattern
	left, right, result term
	sign                string
	text                string
}

const (
	nameSyntax = `\pL[\pL\pN_-]*`
	termSyntax = `\s*(\?[\pL\pN_]+|-?\d+|` + nameSyntax + `)\s*`
)

var (
	atomForm       = regexp.MustCompile(`^\s*(` + nameSyntax + `)\s*(?:\(([^()]*)\))?\s*$`)
	variableForm   = regexp.MustCompile(`^\?[\pL\pN_]+$`)
	negationForm   = regexp.MustCompile(`(?s)^not\s+(.*)$`)
	countForm      = regexp.MustCompile(`(?s)^` + termSyntax + `=\s*count\s+(.*)$`)
	comparisonForm = regexp.MustCompile(`^` + termSyntax + `(=|!=|<=|>=|<|>)` + termSyntax + `$`)
	arithmeticForm = regexp.MustCompile(`^` + termSyntax + `=` + termSyntax + `([-+*/])` + termSyntax + `$`)
)

// splitList cuts at the commas that are outside brackets.
func splitList(text string) (items []string) {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	depth, from := 0, 0
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			items, from = append(items, strings.TrimSpace(text[from:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(text[from:]))
}

func splitAtom(text string) (name string, args []string, err error) {
	parts := atomForm.FindStringSubmatch(text)
	if parts == nil {
		return "", nil, check.Invalid("cannot read %q: expected name(argument, ...)", text)
	}
	if args = splitList(parts[2]); len(args) > MaxArgs {
		return "", nil, check.Invalid("%q has more than %d arguments", text, MaxArgs)
	}
	return parts[1], args, nil
}

// place is what may stand as a term somewhere.
type place uint8

const (
	known    place = 0
	mayBind  place = 1
	mayBeAny place = 2
)

// parser reads the texts of one rule, in the order in which they are evaluated, and keeps the first error.
type parser struct {
	*Domain
	variables []string
	err       error
}

func (p *parser) fail(format string, args ...any) {
	p.err = cmp.Or(p.err, check.Invalid(format, args...))
}

func (p *parser) term(text, within string, allowed place) term {
	variable, symbol := slices.Index(p.variables, text), slices.Index(p.symbols, text)
	number, err := strconv.ParseInt(text, 10, 62)
	switch {
	case variable >= 0:
		return term{bound, Value(variable)}
	case variableForm.MatchString(text) && allowed&mayBind != 0:
		p.variables = append(p.variables, text)
		return term{binding, Value(len(p.variables) - 1)}
	case text == "_" && allowed&mayBeAny != 0:
		return term{role: anything}
	case err == nil:
		return term{constant, Value(number)}
	case symbol >= 0:
		return term{constant, Symbol(symbol)}
	case text == "_" || variableForm.MatchString(text):
		p.fail("%s has no value in %q", text, within)
	default:
		p.fail("%q in %q is no variable, whole number or declared symbol", text, within)
	}
	return term{}
}

func (p *parser) fact(text string, allowed place) pattern {
	name, args, err := splitAtom(text)
	p.err = cmp.Or(p.err, err)
	i := p.predicateNamed(name)
	if i < 0 {
		p.fail("no predicate is named %q", name)
		return pattern{}
	}
	return p.pattern(text, i, p.predicates[i].arity, args, allowed)
}

func (p *parser) task(text string, allowed place) pattern {
	name, args, err := splitAtom(text)
	p.err = cmp.Or(p.err, err)
	i := p.kindNamed(name)
	if i < 0 {
		p.fail("no operator or method does the task %q", name)
		return pattern{}
	}
	return p.pattern(text, i, p.kinds[i].arity, args, allowed)
}

func (p *parser) pattern(text string, name, arity int, args []string, allowed place) pattern {
	if len(args) != arity {
		p.fail("%q has %d arguments, and must have %d", text, len(args), arity)
	}
	made, before := pattern{name: uint16(name)}, Value(len(p.variables))
	for i, arg := range args {
		t := p.term(arg, text, allowed)
		if t.role == anything {
			made.wild |= 1 << i
		}
		if t.role == anything || t.role != constant && t.value >= before {
			made.open |= 1 << i
		}
		made.terms = append(made.terms, t)
	}
	return made
}

func (p *parser) condition(text string) condition {
	c := condition{text: text}
	if parts := negationForm.FindStringSubmatch(text); parts != nil {
		c.kind, c.fact = absent, p.fact(parts[1], mayBeAny)
	} else if parts := countForm.FindStringSubmatch(text); parts != nil {
		c.kind, c.fact = counting, p.fact(parts[2], mayBeAny)
		c.result = p.term(parts[1], text, mayBind)
	} else if parts := comparisonForm.FindStringSubmatch(text); parts != nil {
		c.kind, c.left, c.sign, c.right = comparing, p.term(parts[1], text, known), parts[2], p.term(parts[3], text, known)
	} else if parts := arithmeticForm.FindStringSubmatch(text); parts != nil {
		c.kind, c.left, c.sign, c.right = arithmetic, p.term(parts[2], text, known), parts[3], p.term(parts[4], text, known)
		c.result = p.term(parts[1], text, mayBind)
	} else {
		c.fact = p.fact(text, mayBind|mayBeAny)
	}
	return c
}

func (p *parser) rule(name, head, conditions string) rule {
	r := rule{name: name, head: p.task(head, mayBind|mayBeAny), by: -1}
	for _, text := range splitList(conditions) {
		r.conditions = append(r.conditions, p.condition(text))
	}
	r.variables = len(p.variables)
	p.err = cmp.Or(p.err, check.Range("the number of conditions", len(r.conditions), 0, MaxConditions))
	return r
}

func (d *Domain) compileMethod(m Method) (rule, error) {
	p := parser{Domain: d}
	r := p.rule(m.Name, m.Task, m.If)
	for _, text := range splitList(m.Do) {
		r.subtasks = append(r.subtasks, p.task(text, known))
	}
	return r, p.err
}

func (d *Domain) compileOperator(op *Operator) (rule, error) {
	p := parser{Domain: d}
	name, args, _ := splitAtom(op.Task) // declareTasks has read it
	r := p.rule(name, op.Task, op.If)
	r.operator = op
	if r.by = slices.Index(args, op.By); op.By != "" && (r.by < 0 || !variableForm.MatchString(op.By)) {
		p.fail("By is %q, which is no variable of the task", op.By)
	}
	var additions []effect
	for _, text := range splitList(op.Effects) {
		if parts := negationForm.FindStringSubmatch(text); parts != nil {
			r.effects = append(r.effects, effect{p.fact(parts[1], known), true})
		} else {
			additions = append(additions, effect{p.fact(text, known), false})
		}
	}
	r.effects = append(r.effects, additions...)
	if slices.ContainsFunc(r.effects, func(e effect) bool { return e.name == d.member }) {
		p.fail("an effect cannot change who is a member")
	}
	return r, p.err
}
