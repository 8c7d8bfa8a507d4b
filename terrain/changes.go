package terrain

import "image"

// keptChanges bounds the memory that a map spends on telling others of its edits.
const keptChanges = 4096

// Change names the cells whose cost or solidity one edit may have altered.
type Change struct {
	Cells   image.Rectangle // on the map; empty for a polygon that reaches no cell
	Classes Classes
}

// Version counts the edits so far.
func (m *Map) Version() uint64 { return m.version }

// Changes appends the edits made since the map had the given version, oldest first.
// If there were more than 4096, it appends one Change of the whole map instead.
func (m *Map) Changes(since uint64, dst []Change) []Change {
	if m.version-since > uint64(len(m.changes)) {
		return append(dst, Change{Cells: m.Cells(), Classes: AllClasses})
	}
	for version := since; version < m.version; version++ {
		dst = append(dst, m.changes[version%keptChanges])
	}
	return dst
}

func (m *Map) record(classes Classes, cells image.Rectangle) {
	if len(m.changes) < keptChanges {
		m.changes = append(m.changes, Change{})
	}
	m.changes[m.version%keptChanges] = Change{Cells: cells, Classes: classes.orSurface()}
	m.version++
}
