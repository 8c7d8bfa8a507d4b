package bt

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

// The part of BehaviorTree.CPP's scripts that is supported: assignments, and one comparison.
const (
	namePattern    = `(@?[A-Za-z_]\w*)`
	operandPattern = `('[^']*'|"[^"]*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|@?[A-Za-z_]\w*)`
)

var (
	assignmentPattern = regexp.MustCompile(`^\s*` + namePattern + `\s*:?=\s*` + operandPattern + `\s*(?:;\s*|$)`)
	comparisonPattern = regexp.MustCompile(`^\s*(?:(!?)\s*` + namePattern + `|` + namePattern + `\s*(==|!=|<=|>=|<|>)\s*` + operandPattern + `)\s*;?\s*$`)
)

// operand is a key or a constant whose type only the file knows.
type operand struct {
	entry *entry
	fixed []byte
}

func (o *operand) bytes(a *Agent) []byte {
	if o.entry == nil {
		return o.fixed
	}
	return o.entry.bytes(a)
}

// scriptTerm reads a term of a script, and gives the type that it has if it is a constant and nothing asks for another.
func scriptTerm(s *scope, term string) (binding, reflect.Type) {
	to := binding{constant: term}
	switch {
	case term[0] == '\'' || term[0] == '"':
		return binding{constant: term[1 : len(term)-1]}, reflect.TypeFor[Text]()
	case term != "true" && term != "false" && !strings.ContainsAny(term[:1], "-0123456789"):
		to = s.resolve(term)
	}
	if _, err := strconv.ParseFloat(to.constant, 64); err == nil {
		return to, reflect.TypeFor[float64]()
	} else if to.constant == "true" || to.constant == "false" {
		return to, reflect.TypeFor[bool]()
	}
	return to, reflect.TypeFor[Text]()
}

// typeOf returns the type of the first binding that is a key on the board, or otherwise.
func (b *Board) typeOf(otherwise reflect.Type, bindings ...binding) reflect.Type {
	for _, to := range bindings {
		if e := b.byName[to.key]; e != nil {
			return e.typ
		}
	}
	return otherwise
}

// operand binds something to read.
func (b *Board) operand(to binding, typ reflect.Type) (o operand, err error) {
	switch {
	case to.key == "":
		value := reflect.New(typ)
		o.fixed, err = unsafe.Slice((*byte)(value.UnsafePointer()), typ.Size()), b.parse(value.Elem(), to.constant)
	case b.byName[to.key] == nil:
		err = fmt.Errorf("there is no key %q: the game, a port or an earlier script must make it", to.key)
	default:
		o.entry, err = b.entry(to.key, typ)
	}
	return o, err
}

// assignment copies a value to a key.
type assignment struct {
	to   *entry
	from operand
}

func assigning(p *Ports, to, from []binding, types []reflect.Type) Node {
	var assignments []assignment
	board := p.builder.board
	p.builder.assignments = append(p.builder.assignments, func() error {
		for i := range to {
			if to[i].key == "" {
				p.fail("it writes to a port that was given the constant %q, and not a {key}", to[i].constant)
				break
			}
			typ := board.typeOf(types[i], to[i], from[i])
			source, sourceErr := board.operand(from[i], typ)
			target, targetErr := board.entry(to[i].key, typ)
			p.Refuse(cmp.Or(sourceErr, targetErr))
			assignments = append(assignments, assignment{target, source})
		}
		return p.err
	})
	return Do("", func(a *Agent) Status {
		for i := range assignments {
			assignments[i].to.write(a, assignments[i].from.bytes(a))
		}
		return Success
	})
}

func script(p *Ports) Node {
	var to, from []binding
	var types []reflect.Type
	code := p.word("code")
	for rest := code; rest != "" || to == nil; {
		match := assignmentPattern.FindStringSubmatch(rest)
		if match == nil {
			p.fail("the script %q is not supported: it may only assign constants and keys, as in a := 1; b := a", code)
			break
		}
		source, typ := scriptTerm(p.scope, match[2])
		to, from, types, rest = append(to, p.scope.resolve(match[1])), append(from, source), append(types, typ), rest[len(match[0]):]
	}
	return assigning(p, to, from, types)
}

func setBlackboard(p *Ports) Node {
	to, from := p.scope.resolve(strings.TrimSpace(p.word("output_key"))), p.scope.bind("value", p.word("value"))
	if strings.Contains(p.element.attributes["output_key"], "{") {
		p.fail("output_key must be a key's name without braces, which would look the name up as the tree runs")
	}
	return assigning(p, []binding{to}, []binding{from}, []reflect.Type{reflect.TypeFor[Text]()})
}

func scriptCondition(p *Ports) Node {
	code := p.word("code")
	match := comparisonPattern.FindStringSubmatch(code)
	if match == nil {
		p.fail("the script %q is not supported: it may only be a key, a !key, or one comparison, as in hp < 30", code)
		return always(false)
	}
	name, operator, term := match[3], match[4], match[5]
	if name == "" {
		name, operator, term = match[2], map[string]string{"": "!=", "!": "=="}[match[1]], "0"
	}
	p.bindKeys = func(n Node) error {
		left, leftType := scriptTerm(p.scope, name)
		right, _ := scriptTerm(p.scope, term)
		board := p.builder.board
		typ := board.typeOf(leftType, left, right)
		first, firstErr := board.operand(left, typ)
		second, secondErr := board.operand(right, typ)
		if err := cmp.Or(firstErr, secondErr); err != nil {
			return err
		}
		order := orderOf(typ)
		if !isNumber(typ) && (match[3] == "" || operator != "==" && operator != "!=") {
			return fmt.Errorf("in the script %q, a %v can only be compared by == or !=", code, typ)
		}
		holds := map[string][4]bool{
			"<": {0: true}, "<=": {true, true}, "==": {1: true}, ">=": {1: true, true}, ">": {2: true}, "!=": {0: true, 2: true, true},
		}[operator]
		n.test = func(a *Agent) bool { return holds[1+order(first.bytes(a), second.bytes(a))] }
		return nil
	}
	return always(false)
}

func isNumber(typ reflect.Type) bool {
	return typ.Kind() <= reflect.Float64 && typ != reflect.TypeFor[Text]()
}

// orderOf returns how values of a type compare. For all but numbers it tells only whether they are equal.
func orderOf(typ reflect.Type) func(a, b []byte) int {
	order := map[reflect.Kind]func(a, b []byte) int{
		reflect.Int: compare[int], reflect.Int8: compare[int8], reflect.Int16: compare[int16], reflect.Int32: compare[int32],
		reflect.Int64: compare[int64], reflect.Uint: compare[uint], reflect.Uint16: compare[uint16], reflect.Uint32: compare[uint32],
		reflect.Uint64: compare[uint64], reflect.Float32: compare[float32], reflect.Float64: compare[float64],
	}[typ.Kind()]
	if order == nil {
		return bytes.Compare
	}
	return order
}

// compare gives 2 if either is NaN.
func compare[T cmp.Ordered](a, b []byte) int {
	x, y := *(*T)(unsafe.Pointer(&a[0])), *(*T)(unsafe.Pointer(&b[0]))
	if x <= y || x > y {
		return cmp.Compare(x, y)
	}
	return 2
}
