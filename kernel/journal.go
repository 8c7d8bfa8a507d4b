package kernel

import (
	"github.com/throng/throng/geom"
)

// Observer is told of all that is done to a World between steps, which is what a replay must hold: the rest
// follows from it. Its methods may read the World and take snapshots, but not change it, and must not keep
// what they are given. Package replay has the usual one.
type Observer interface {
	// Called follows a call that has succeeded.
	Called(*Call)
	// Wrote tells what the game has written to one of its columns or states since the last step.
	Wrote(*Patch)
	// Replaced tells of a change that only a snapshot can describe: the World has been restored,
	// or its terrain or an influence map has been edited directly.
	Replaced()
	// Stepping and Stepped come before and after each step.
	Stepping()
	Stepped()
}

// journal is what a World needs while it is observed.
type journal struct {
	observer Observer
	busy     bool // a call is under way, so the calls that it makes in turn are not told
	call     Call
	patch    Patch

	// What the observer knows.
	terrainVersion uint64
	influenceHash  uint64
	known          [][]byte // by gameData
	restored       bool     // it knows nothing

	// Arguments are copied here, or every caller's would have to be on the heap.
	ids    []ID
	points []geom.Vec2
}

// Observe gives the World its one observer. With nil, it tells the present one what is outstanding, and drops it.
func (w *World) Observe(observer Observer) error {
	if observer == nil && w.access == betweenSteps {
		if w.journal != nil && !w.closed {
			w.tellWrites()
		}
		w.journal = nil
		return nil
	}
	if err := w.allow(betweenSteps); err != nil {
		return err
	}
	if w.journal != nil {
		return invalid("the world is being recorded already")
	}
	w.journal = &journal{observer: observer}
	w.remember()
	return nil
}

func (w *World) observed() bool {
	return w.journal != nil && w.access == betweenSteps && !w.journal.busy
}

func (j *journal) copyIDs(ids []ID) []ID {
	j.ids = append(j.ids[:0], ids...)
	return j.ids
}

func (j *journal) copyPoints(points []geom.Vec2) []geom.Vec2 {
	j.points = append(j.points[:0], points...)
	return j.points
}

func (w *World) tell(c Call) error {
	_, err := tellFor[uint64](w, c)
	return err
}

// tellFor makes a call by way of do, as a replay will, and tells the observer if it succeeds.
func tellFor[T handle](w *World, c Call) (T, error) {
	j := w.journal
	if w.groundReplaced() { // the call may depend on it
		w.tellReplaced()
	}
	row, _ := w.Row(c.ID)
	j.call, j.busy = c, true
	defer func() { j.call, j.busy = Call{}, false }()
	id, err := w.do(&j.call)
	if err == nil {
		j.terrainVersion = w.config.Terrain.Version()
		w.followRows(c.Op, row)
		j.observer.Called(&j.call)
	}
	return T(id), err
}

func (w *World) groundReplaced() bool {
	j := w.journal
	return j.restored || j.terrainVersion != w.config.Terrain.Version() || len(j.known) != len(w.gameData)
}

func (w *World) tellReplaced() {
	w.remember()
	w.journal.observer.Replaced()
}

func (w *World) tellWrites() {
	if w.groundReplaced() || w.journal.influenceHash != w.influenceHash() {
		w.tellReplaced()
	} else {
		w.tellPatches()
	}
}

func (w *World) tellStepping() {
	w.tellWrites()
	w.journal.observer.Stepping()
}

func (w *World) tellStepped() {
	w.remember()
	w.journal.observer.Stepped()
}

// remember notes the present value of all that a game can change without a call.
func (w *World) remember() {
	j := w.journal
	j.restored, j.terrainVersion, j.influenceHash = false, w.config.Terrain.Version(), w.influenceHash()
	for i, d := range w.gameData {
		if i == len(j.known) {
			j.known = append(j.known, nil)
		}
		j.known[i] = append(j.known[i][:0], d.bytes()...)
	}
}

func (w *World) influenceHash() uint64 { return w.visiting().Hash(w.visitInfluence) }
