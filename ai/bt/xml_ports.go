package bt

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Ports is one use of a node in a file. A fault in it makes the load fail, so the function that builds the node
// need check nothing.
type Ports struct {
	builder  *builder
	element  *element
	scope    *scope
	children []Node

	asked    []port
	category string           // "Decorator" or "Control", once the children are taken
	bindKeys func(Node) error // called when all keys have their types
	err      error
}

type port struct{ name, direction, typ, otherwise string }

// Refuse makes the load fail, with the node's name and line, if err is not nil.
func (p *Ports) Refuse(err error) {
	if err != nil && p.err == nil {
		p.err = p.element.errorf("%s: %w", p.element.id(), err)
	}
}

func (p *Ports) fail(format string, args ...any) { p.Refuse(fmt.Errorf(format, args...)) }

// Children returns the node's children.
func (p *Ports) Children() []Node {
	p.category = "Control"
	return p.children
}

// Child returns the one child of a decorator.
func (p *Ports) Child() Node {
	defer func() { p.category = "Decorator" }()
	return p.exactly(1)[0]
}

func (p *Ports) exactly(count int) []Node {
	if len(p.Children()) != count {
		p.fail("it has %d children, and must have %d", len(p.children), count)
		return make([]Node, count)
	}
	return p.children
}

// text returns a port as it is written. It must be there, unless it has a default.
func (p *Ports) text(asked port) string {
	p.asked = append(p.asked, asked)
	value, given := p.element.attributes[asked.name]
	if !given && asked.otherwise == "" && asked.direction != "output" {
		p.fail("it needs its port %q", asked.name)
	}
	return cmp.Or(value, asked.otherwise)
}

func (p *Ports) word(name string) string { return p.text(port{name, "input", "string", ""}) }

// Input returns a port that must be given: a {key}, or a constant. A constant may be a number, a boolean,
// a [Text], an [encoding.TextUnmarshaler], or a struct or an array of those with semicolons between them.
func Input[T any](p *Ports, name string) Key[T] { return connect[T](p, name, "input", "") }

// InputOr is Input with a default, which is written as in a file.
func InputOr[T any](p *Ports, name, otherwise string) Key[T] {
	return connect[T](p, name, "input", otherwise)
}

// Output returns a port to write, and to read back. If the file leaves it out, what is written is dropped.
func Output[T any](p *Ports, name string) Key[T] { return connect[T](p, name, "output", "") }

// Constant is InputOr for a value that is needed to build the node, and so cannot be a key.
// With no default, it must be given.
func Constant[T any](p *Ports, name, otherwise string) T {
	key := InputOr[T](p, name, otherwise)
	if key.entry != nil {
		p.fail("its port %q must be a constant", name)
	}
	return key.fixed
}

func connect[T any](p *Ports, name, direction, otherwise string) (key Key[T]) {
	var err error
	typ, board := reflect.TypeFor[T](), p.builder.board
	switch to := p.scope.bind(name, p.text(port{name, direction, typ.String(), otherwise})); {
	case to.key != "":
		key.entry, err = board.entry(to.key, typ)
	case direction != "output":
		err = board.parse(reflect.ValueOf(&key.fixed).Elem(), to.constant)
	case to.constant != "":
		err = fmt.Errorf("it is written to, so it needs a {key} and not the constant %q", to.constant)
	}
	if err != nil {
		p.fail("its port %q: %w", name, err)
	}
	return key
}

// parse sets a value from a constant of a file.
func (b *Board) parse(value reflect.Value, text string) (err error) {
	trimmed := strings.TrimSpace(text)
	if strings.ContainsRune(text, utf8.RuneError) {
		return fmt.Errorf("%q has a character that is not UTF-8: save the file as that", text)
	}
	switch own, custom := reflect.TypeAssert[encoding.TextUnmarshaler](value.Addr()); {
	case custom:
		return own.UnmarshalText([]byte(trimmed))
	case value.Type() == reflect.TypeFor[Text]():
		value.SetUint(uint64(b.Text(text)))
	case value.Kind() == reflect.String:
		value.SetString(text)
	case value.Kind() == reflect.Struct || value.Kind() == reflect.Array:
		return b.parseParts(value, trimmed)
	case !parseNumber(value, trimmed):
		return fmt.Errorf("%q is not a %v", text, value.Type())
	}
	return nil
}

func parseNumber(value reflect.Value, text string) bool {
	switch {
	case value.Kind() == reflect.Bool:
		parsed, err := strconv.ParseBool(text)
		value.SetBool(parsed)
		return err == nil
	case value.CanInt():
		parsed, err := strconv.ParseInt(text, 10, value.Type().Bits())
		value.SetInt(parsed)
		return err == nil
	case value.CanUint():
		parsed, err := strconv.ParseUint(text, 10, value.Type().Bits())
		value.SetUint(parsed)
		return err == nil
	case value.CanFloat():
		parsed, err := strconv.ParseFloat(text, value.Type().Bits())
		value.SetFloat(parsed)
		return err == nil && !math.IsNaN(parsed) && !math.IsInf(parsed, 0)
	}
	return false
}

func (b *Board) parseParts(value reflect.Value, text string) error {
	count, part := value.Len, value.Index
	if value.Kind() == reflect.Struct {
		count, part = value.NumField, value.Field
	}
	parts := strings.Split(text, ";")
	if len(parts) != count() {
		return fmt.Errorf("%q is not a %v, which has %d parts with semicolons between them", text, value.Type(), count())
	}
	for i, text := range parts {
		if !part(i).CanSet() {
			return fmt.Errorf("a %v has hidden fields, so it needs a {key} or an UnmarshalText method", value.Type())
		}
		if err := b.parse(part(i), text); err != nil {
			return err
		}
	}
	return nil
}
