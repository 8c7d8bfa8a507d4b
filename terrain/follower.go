package terrain

import (
	"image"

	"github.com/throng/throng/internal/state"
)

// Follower hands out a map's edits, each once. Use one in place of [Map.Version] where the moment
// at which an edit is noticed affects the simulation: what it has yet to hand out is part of a snapshot.
type Follower struct {
	version uint64
	backlog []Change // from before that version
	listed  []Change // scratch
}

// Follow returns a Follower of the edits from now on.
func (m *Map) Follow() Follower { return Follower{version: m.version} }

// Behind reports whether there are edits to take.
func (f *Follower) Behind(m *Map) bool { return f.version != m.version || len(f.backlog) > 0 }

// Peek appends the edits that are yet to be taken, as [Map.Changes] would.
func (f *Follower) Peek(m *Map, dst []Change) []Change {
	if uint64(len(f.backlog))+m.version-f.version > keptChanges {
		return append(dst, Change{Cells: m.Cells(), Classes: AllClasses})
	}
	return m.Changes(f.version, append(dst, f.backlog...))
}

// Take is Peek, after which the edits are gone.
func (f *Follower) Take(m *Map, dst []Change) []Change {
	dst = f.Peek(m, dst)
	f.version, f.backlog = m.version, f.backlog[:0]
	return dst
}

// Visit declares the Follower's state. Load the map first: the edits that this makes are not handed out.
func (f *Follower) Visit(v *state.Visitor, name string, m *Map) {
	if !v.Loading() {
		f.listed = f.Peek(m, f.listed[:0])
		state.Slice(v, name, &f.listed)
		return
	}
	f.version = m.version
	state.Slice(v, name, &f.backlog)
	for _, c := range f.backlog {
		v.Require(c.Cells == image.Rectangle{} || !c.Cells.Empty() && c.Cells.In(m.Cells()), "an edit is off the map")
	}
}
