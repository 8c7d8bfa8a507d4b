package kernel

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
)

// Patch is new values for some elements of a column or a state of the game's, as they lie in memory.
type Patch struct {
	Name   string
	Column bool
	Size   int      // of one value, in bytes
	Len    int      // the new length of a state
	Keys   []uint64 // ids in a column, indices in a state
	Values []byte   // one for each key
}

// gameData is a column or a state, whatever its type.
type gameData struct {
	name   string
	size   int
	bytes  func() []byte
	resize func(n int) // nil for a column
}

func columnData[T any](c *soa.Column[T]) gameData {
	return gameData{name: c.Name(), size: int(unsafe.Sizeof(c.Rows()[0])), bytes: func() []byte { return state.BytesOf(c.Rows()) }}
}

func stateData[T any](name string, values *[]T) gameData {
	return gameData{
		name: name, size: int(unsafe.Sizeof((*values)[0])), bytes: func() []byte { return state.BytesOf(*values) },
		resize: func(n int) { *values = append((*values)[:min(n, len(*values))], make([]T, max(n-len(*values), 0))...) },
	}
}

func (w *World) findData(name string, column bool) int {
	return slices.IndexFunc(w.gameData, func(d gameData) bool { return d.name == name && column == (d.resize == nil) })
}

// followRows does to the known columns what a call has done to the real ones. row is where its agent was.
func (w *World) followRows(op Op, row int) {
	if op != OpSpawn && op != OpRemove {
		return
	}
	for i, d := range w.gameData {
		switch known := &w.journal.known[i]; {
		case d.resize != nil:
		case op == OpSpawn:
			*known = append(*known, make([]byte, d.size)...)
		default:
			last := len(*known) - d.size
			copy((*known)[row*d.size:], (*known)[last:])
			*known = (*known)[:last]
		}
	}
}

// followReset does likewise for a call that has set a value in a column to zero.
func (w *World) followReset(column string, row int) {
	if w.journal != nil && w.journal.busy {
		i := w.findData(column, true)
		clear(w.journal.known[i][row*w.gameData[i].size:][:w.gameData[i].size])
	}
}

func (w *World) tellPatches() {
	for i, d := range w.gameData {
		now, known := d.bytes(), w.journal.known[i]
		if bytes.Equal(now, known) {
			continue
		}
		p := &w.journal.patch
		*p = Patch{Name: d.name, Column: d.resize == nil, Size: d.size, Len: len(now) / d.size, Keys: p.Keys[:0], Values: p.Values[:0]}
		same := func(lo, hi int) bool {
			return hi*d.size <= len(known) && bytes.Equal(now[lo*d.size:hi*d.size], known[lo*d.size:hi*d.size])
		}
		const block = 64 // most are unchanged, and are passed over at once
		for lo := 0; lo < p.Len; lo += block {
			hi := min(lo+block, p.Len)
			if same(lo, hi) {
				continue
			}
			for k := lo; k < hi; k++ {
				if same(k, k+1) {
					continue
				}
				key := uint64(k)
				if p.Column {
					key = uint64(w.agents.table.IDs()[k])
				}
				p.Keys, p.Values = append(p.Keys, key), append(p.Values, now[k*d.size:][:d.size]...)
			}
		}
		w.journal.observer.Wrote(p)
	}
}

// Patch writes what an [Observer] of another World was told. The game's hooks then run as they do
// when a snapshot has been loaded from a file: first those of CheckRestored, and then those of OnRestore.
func (w *World) Patch(patches ...Patch) error {
	if err := w.allow(betweenSteps); err != nil {
		return err
	}
	for i := range patches {
		if err := w.checkPatch(&patches[i]); err != nil {
			return fmt.Errorf("writing to %q: %w", patches[i].Name, err)
		}
	}
	before := map[int][]byte{}
	for _, p := range patches {
		i := w.findData(p.Name, p.Column)
		if _, kept := before[i]; !kept && len(w.checks) > 0 {
			before[i] = slices.Clone(w.gameData[i].bytes())
		}
		w.write(w.gameData[i], &p)
	}
	if err := w.checkGame(); err != nil {
		for i, old := range before {
			d := w.gameData[i]
			if d.resize != nil {
				d.resize(len(old) / d.size)
			}
			copy(d.bytes(), old)
		}
		return err
	}
	w.rebuildDerived()
	return nil
}

func (w *World) write(d gameData, p *Patch) {
	if !p.Column {
		d.resize(p.Len)
	}
	for i, key := range p.Keys {
		at := int(key)
		if p.Column {
			at, _ = w.Row(ID(key))
		}
		copy(d.bytes()[at*p.Size:], p.Values[i*p.Size:][:p.Size])
	}
}

func (w *World) checkGame() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = invalid("the game's state: %v", cause)
		}
	}()
	for _, check := range w.checks {
		if err := check(); err != nil {
			return invalid("the game's state: %v", err)
		}
	}
	return nil
}

func (w *World) checkPatch(p *Patch) error {
	i := w.findData(p.Name, p.Column)
	if i < 0 {
		return invalid("this world has no such column or state")
	}
	d := w.gameData[i]
	if p.Size != d.size || p.Size == 0 || len(p.Values) != len(p.Keys)*p.Size {
		return invalid("%d bytes are not %d values of the %d bytes that they have in this world", len(p.Values), len(p.Keys), d.size)
	}
	if !p.Column && (p.Len < 0 || p.Len > len(d.bytes())/d.size+len(p.Keys)) {
		return invalid("%d values cannot bring its length to %d", len(p.Keys), p.Len)
	}
	for _, key := range p.Keys {
		if p.Column {
			if err := w.checkIDs(ID(key)); err != nil {
				return err
			}
		} else if key >= uint64(p.Len) {
			return invalid("index %d is beyond its length of %d", key, p.Len)
		}
	}
	return nil
}
