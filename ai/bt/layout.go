package bt

import (
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
)

// Layout describes all that gives an agent's state its meaning. State that was saved with one tree
// suits another whose Layout has all the same items, and perhaps more. Snapshots hold these texts.
func (t *Tree) Layout() []string {
	sum, hasText := crc32.NewIEEE(), false
	for _, e := range t.board.entries {
		if e.at < t.boardWords {
			fmt.Fprintf(sum, "%q", e.name)
			hasText = writeShape(sum, e.typ) || hasText
		}
	}
	for i := range t.nodes {
		n := &t.nodes[i]
		fmt.Fprintf(sum, "%d %d %d %d %q", n.kind, n.goOn, len(n.children), n.held, n.lock)
		if n.kind == kindAction {
			fmt.Fprintf(sum, "%q", n.name)
		}
	}
	layout := []string{fmt.Sprintf("tree %08x", sum.Sum32())}
	for i := 1; hasText && i < len(t.board.texts); i++ {
		layout = append(layout, fmt.Sprintf("text %d %s", i, t.board.texts[i]))
	}
	return layout
}

// writeShape writes the numbers that a type is made of, without any names. It reports whether one is a Text.
func writeShape(to io.Writer, typ reflect.Type) (hasText bool) {
	switch typ.Kind() {
	case reflect.Array:
		fmt.Fprintf(to, "[%d]", typ.Len())
		return writeShape(to, typ.Elem())
	case reflect.Struct:
		for field := range typ.Fields() {
			hasText = writeShape(to, field.Type) || hasText
		}
		return hasText
	default:
		fmt.Fprintf(to, "%v;", typ.Kind())
		return typ == reflect.TypeFor[Text]()
	}
}
