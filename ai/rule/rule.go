// Package rule runs state machines that are written as tables: a row for each state, a column for each
// condition, and the next state in the cell. [Attach] runs one in a World, and a [Runner] without.
package rule

import (
	"cmp"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
)

// The limits of a Definition.
const (
	MaxStates  = 1024
	MaxEvents  = 32
	MaxColumns = 64 // in all its tables together
)

const maxFileSize = 4 << 20

// Input is a number that agents decide by. NaN meets no threshold, and differs from every value.
// [ai.Input] has the fields.
type Input = ai.Input

// Agent is whom a hook is about.
// [ai.Agent] has the fields.
type Agent = ai.Agent

// State is one that an agent can be in.
type State struct {
	Name string
	// Enter and Exit, if set, run after the thinking, one at a time, and may change the World.
	// Each Enter is followed by exactly one Exit.
	Enter, Exit func(Agent)
}

// Table is a table as a spreadsheet saves it. docs/rules.md describes its cells.
type Table struct {
	Name string // tells it from the machine's other tables, and stands in errors
	CSV  string
}

// LoadTable reads a file, whose path is then the table's name.
func LoadTable(path string) (Table, error) {
	text, err := textfile.Load(path, maxFileSize)
	return Table{Name: path, CSV: text}, err
}

// Definition describes a machine. In tables, names may differ in letter case, spaces, hyphens and underscores.
type Definition struct {
	States    []State // agents begin in the first
	Inputs    []Input
	Events    []string
	Constants []Constant
	// Tables are applied in order at each think, each to the state that the one before has given.
	Tables []Table
}

// Constant names a value that tables may compare inputs with, as in "key = jump".
type Constant struct {
	Name  string
	Value float32
}

// Machine is a compiled Definition. It never changes, and may be shared by any number of agents and goroutines.
type Machine struct {
	words  *vocabulary
	tables []*sheet
	program
}

// vocabulary is what tables may speak of.
type vocabulary struct {
	Definition
	modes                             []mind.Mode
	states, inputs, events, constants map[string]int // by folded name
}

// Compile checks a definition. An error in a table names its cell.
func Compile(d Definition) (*Machine, error) {
	d.States, d.Inputs, d.Events, d.Constants = slices.Clone(d.States), slices.Clone(d.Inputs), slices.Clone(d.Events), slices.Clone(d.Constants)
	err := cmp.Or(
		check.Range("the number of states", len(d.States), 1, MaxStates), check.Range("the number of events", len(d.Events), 0, MaxEvents),
		check.Range("the number of tables", len(d.Tables), 1, MaxColumns), mind.CheckInputs(d.Inputs),
		check.Names("table", d.Tables, func(t Table) string { return t.Name }),
	)
	v := &vocabulary{
		Definition: d,
		states:     index(&err, "state", d.States, func(s State) string { return s.Name }),
		inputs:     index(&err, "input", d.Inputs, func(in Input) string { return in.Name }),
		events:     index(&err, "event", d.Events, func(name string) string { return name }),
		constants:  index(&err, "constant", d.Constants, func(c Constant) string { return c.Name }),
	}
	if err == nil {
		err = v.check()
	}
	if err != nil {
		return nil, err
	}
	for _, s := range d.States {
		v.modes = append(v.modes, mind.Mode{Enter: s.Enter, Exit: s.Exit})
	}
	tables := make([]*sheet, len(d.Tables))
	for i, table := range d.Tables {
		if tables[i], err = v.read(table); err != nil {
			return nil, err
		}
	}
	return v.link(tables)
}

func index[T any](err *error, kind string, things []T, nameOf func(T) string) map[string]int {
	folded := func(thing T) string { return textfile.Fold(nameOf(thing)) }
	*err = cmp.Or(*err, check.Names(kind, things, folded))
	places := make(map[string]int, len(things))
	for i, thing := range things {
		places[folded(thing)] = i
	}
	return places
}

func (v *vocabulary) check() error {
	for _, s := range v.States {
		if name := textfile.Fold(s.Name); name == "*" || name[0] == '#' {
			return check.Invalid("a table could not tell the state %q from the row of all states, or from a comment", s.Name)
		}
	}
	for i, in := range v.Inputs {
		if c, err := v.condition(in.Name, nil); err != nil || len(c.tests) != 1 || c.tests[0] != (test{i, "!=", 0}) || isReserved(in.Name) {
			return check.Invalid("a table could not tell the input %q from an event, a word of its own or a condition", in.Name)
		}
	}
	for i, name := range v.Events {
		if c, err := v.condition(name, nil); err != nil || c.events != 1<<i || isReserved(name) {
			return check.Invalid("a table could not tell the event %q from a word of its own or a condition", name)
		}
	}
	for _, c := range v.Constants {
		if !geom.Finite(c.Value) {
			return check.Invalid("the constant %q is %v", c.Name, c.Value)
		}
	}
	return nil
}

// With returns the machine with a table in place of the one of the same name. Agents' memories suit both.
func (m *Machine) With(table Table) (*Machine, error) {
	at := slices.IndexFunc(m.tables, func(s *sheet) bool { return s.name == table.Name })
	if at < 0 {
		return nil, check.Invalid("the machine has no table named %q", table.Name)
	}
	tables := slices.Clone(m.tables)
	read, err := m.words.read(table)
	if err != nil {
		return nil, err
	}
	tables[at] = read
	return m.words.link(tables)
}

// Table returns a table as the machine has understood it, in plain CSV.
func (m *Machine) Table(index int) Table { return Table{m.tables[index].name, m.tables[index].plain} }

func (v *vocabulary) state(name string) (int, error) {
	if index := slices.IndexFunc(v.States, func(s State) bool { return s.Name == name }); index >= 0 {
		return index, nil
	}
	return 0, check.Invalid("there is no state named %q", name)
}

func (v *vocabulary) event(name string) (bit uint32, err error) {
	if index := slices.Index(v.Events, name); index >= 0 {
		return 1 << index, nil
	}
	return 0, check.Invalid("there is no event named %q", name)
}
