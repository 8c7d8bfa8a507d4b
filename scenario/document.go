package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/throng/throng/internal/textfile"
)

// Error is a fault in a scenario or in a file that it names.
type Error = textfile.Error

// node is a TOML value. Decoding into structs would lose two things that it keeps: the
// line, and a number's own digits, without which a float32 would be rounded twice.
type node struct {
	kind     unstable.Kind // Table, Array, or a scalar's kind
	line     int
	lastLine int    // of a scalar, as a text may have many
	key      string // in the table that holds it
	text     string // of a scalar
	items    []*node
}

// maxKeys bounds one table, as finding a key takes time in proportion to them.
const maxKeys = 1024

// parseDocument returns the root table of a TOML text.
func parseDocument(file string, text []byte) (*node, error) {
	b := treeBuilder{text: text, line: 1, named: map[childName]*node{}}
	root := &node{kind: unstable.Table}
	current := root
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		switch expr := parser.Expression(); expr.Kind {
		case unstable.Table:
			current = b.descend(root, expr.Key())
		case unstable.ArrayTable:
			list := b.descend(root, expr.Key())
			current = &node{kind: unstable.Table, line: b.line}
			list.kind, list.items = unstable.Array, append(list.items, current)
		default:
			b.fill(b.descend(current, expr.Key()), expr.Value())
		}
	}
	if b.crowded > 0 {
		return nil, textfile.Errorf(file, b.crowded, "a table has more than the limit of %d keys", maxKeys)
	}
	// The parser checks syntax only. The decoder also refuses keys that are defined twice.
	if err := toml.Unmarshal(text, &struct{}{}); err != nil {
		fault := &Error{File: file, Err: fmt.Errorf("not valid TOML: %s", strings.TrimPrefix(err.Error(), "toml: "))}
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			fault.Line, _ = at.Position()
			// Quoting shows characters that an editor does not, such as a no-break space.
			fault.Err = fmt.Errorf("%w, in %.60q", fault.Err, bytes.SplitN(text, []byte("\n"), fault.Line+1)[fault.Line-1])
		}
		return nil, fault
	}
	return root, parser.Error()
}

type treeBuilder struct {
	text         []byte
	offset, line int // how far the text has been read
	crowded      int // the line of a key past maxKeys
	named        map[childName]*node
}

type childName struct {
	parent *node
	key    string
}

// reach moves forward to a node and returns its line.
func (b *treeBuilder) reach(n *unstable.Node) int {
	if offset := int(n.Raw.Offset); offset > b.offset {
		b.line += bytes.Count(b.text[b.offset:offset], []byte("\n"))
		b.offset = offset
	}
	return b.line
}

// descend follows a dotted key, making the tables that it passes through.
func (b *treeBuilder) descend(at *node, key unstable.Iterator) *node {
	for key.Next() {
		if at.kind == unstable.Array && len(at.items) > 0 {
			at = at.items[len(at.items)-1]
		}
		name, line := childName{at, string(key.Node().Data)}, b.reach(key.Node())
		if b.named[name] == nil {
			b.named[name] = &node{kind: unstable.Table, line: line, key: name.key}
			if at.items = append(at.items, b.named[name]); len(at.items) == maxKeys+1 {
				b.crowded = line
			}
		}
		at = b.named[name]
	}
	return at
}

func (b *treeBuilder) fill(n *node, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		n.kind = unstable.Table
		for entry := value.Children(); entry.Next(); {
			b.fill(b.descend(n, entry.Node().Key()), entry.Node().Value())
		}
	case unstable.Array:
		n.kind = unstable.Array
		for element := value.Children(); element.Next(); {
			item := &node{line: b.reach(element.Node())}
			b.fill(item, element.Node())
			if len(item.items) > 0 { // The parser gives an array no position of its own.
				item.line = item.items[0].line
			}
			n.items = append(n.items, item)
		}
	default:
		n.kind, n.text = value.Kind, string(value.Data)
		n.lastLine = n.line + bytes.Count(b.text[value.Raw.Offset:][:value.Raw.Length], []byte("\n"))
	}
}

// describe quotes a value for an error message.
func (n *node) describe() string {
	switch n.kind {
	case unstable.Table:
		return "a table"
	case unstable.Array:
		return fmt.Sprintf("a list of %d", len(n.items))
	case unstable.String:
		return fmt.Sprintf("the text %q", n.text)
	default:
		return n.text
	}
}

// reader reads a document to its end and remembers the first fault, so that the code
// that names the keys need not check after each.
type reader struct {
	file   string
	fault  error
	tables []*table
	// landmarks finds the places that the map names. Its error completes the sentence "NAME ...".
	landmarks func(name string) ([]landmark, error)
}

func (r *reader) failf(line int, format string, args ...any) {
	if r.fault == nil {
		r.fault = textfile.Errorf(r.file, line, format, args...)
	}
}

// err reports an unknown key before any other fault, which a misspelling may have caused.
func (r *reader) err() error {
	for _, t := range r.tables {
		for _, n := range t.items {
			if !slices.Contains(t.known, n.key) {
				return textfile.Errorf(r.file, n.line, "unknown key %q %s; the keys there are %s",
					n.key, t.where, strings.Join(t.known, ", "))
			}
		}
	}
	return r.fault
}

// table is a TOML table being read. Each key that is asked for becomes a known one.
type table struct {
	*reader
	*node
	where string // for messages: "in [terrain]"
	known []string
}

func (r *reader) open(n *node, where string) *table {
	t := &table{reader: r, node: n, where: where}
	r.tables = append(r.tables, t)
	return t
}

// get returns the value of a key, or nil.
func (t *table) get(key string) *node {
	if !slices.Contains(t.known, key) {
		t.known = append(t.known, key)
	}
	if i := slices.IndexFunc(t.items, func(n *node) bool { return n.key == key }); i >= 0 {
		return t.items[i]
	}
	return nil
}

func (t *table) has(key string) bool { return t.get(key) != nil }

// lineOf returns the line of a key, or the table's own without it.
func (t *table) lineOf(key string) int {
	if n := t.get(key); n != nil {
		return n.line
	}
	return t.line
}

// require fails unless the key is there.
func (t *table) require(key string) {
	if !t.has(key) {
		t.failf(t.line, "%s is missing %s", key, t.where)
	}
}

// oneOf returns which of some keys that exclude each other is there, or "".
func (t *table) oneOf(keys ...string) (found string) {
	for _, key := range keys {
		if !t.has(key) {
			continue
		}
		if found != "" {
			t.failf(max(t.lineOf(found), t.lineOf(key)), "%s conflicts with %s %s: give only one of %s",
				key, found, t.where, strings.Join(keys, ", "))
		}
		found = key
	}
	return found
}

// sub returns the table under a key, which is empty if the key is absent.
func (t *table) sub(key, header string) *table {
	n := t.get(key)
	if n != nil && n.kind != unstable.Table {
		t.failf(n.line, "%s must be one table, written %s, not %s", key, header, n.describe())
	}
	if n == nil || n.kind != unstable.Table {
		n = &node{line: t.line}
	}
	return t.open(n, "in "+header)
}

// subs reads each table in the list under a key.
func subs[T any](t *table, key, header string, read func(*table) T) []T {
	n := t.get(key)
	if n == nil {
		return nil
	}
	if n.kind != unstable.Array || slices.ContainsFunc(n.items, func(n *node) bool { return n.kind != unstable.Table }) {
		t.failf(n.line, "%s must be a list of tables, written %s", key, header)
		return nil
	}
	all := make([]T, len(n.items))
	for i, item := range n.items {
		all[i] = read(t.open(item, "in "+header))
	}
	return all
}
