package arena

import (
	"errors"
	"strings"
	"testing"

	"github.com/throng/throng/kernel"
)

// RollsBack fails the test unless a game, saved after some ticks, plays as many more in the same way
// after a restore: both in its own World, and from the file form in a new one with other workers.
func RollsBack(t *testing.T, ticks int, setUp func(*kernel.World)) {
	t.Helper()
	own, other := New(t, 1, 0), New(t, 2, 0)
	setUp(own.World)
	setUp(other.World)
	play := func(a Arena) uint64 {
		for range ticks {
			a.Step()
		}
		return a.Hash()
	}
	var saved, loaded kernel.Snapshot
	play(own)
	Check(own.Save(&saved))
	Check(loaded.UnmarshalBinary(Must(saved.MarshalBinary())))
	want := play(own)
	Check(other.Restore(&loaded))
	if play(other) != want {
		t.Errorf("from a file: %v", kernel.DiffWorlds(own.World, other.World))
	}
	if Check(own.Restore(&saved)); play(own) != want {
		t.Errorf("after a rollback: %v", kernel.DiffWorlds(own.World, other.World))
	}
}

// Carried returns what comes of restoring one game's file, saved after some ticks, into another game.
// It fails the test if a refusal changes the World.
func Carried(t *testing.T, ticks int, saver, loader func(*kernel.World)) error {
	t.Helper()
	from, to := New(t, 1, 0), New(t, 1, 0)
	saver(from.World)
	loader(to.World)
	for range ticks {
		from.Step()
	}
	var saved, loaded kernel.Snapshot
	Check(from.Save(&saved))
	Check(loaded.UnmarshalBinary(Must(saved.MarshalBinary())))
	before, err := to.Hash(), to.Restore(&loaded)
	if err != nil && to.Hash() != before {
		t.Errorf("the World has changed, after %v", err)
	}
	return err
}

// WantMismatch fails the test unless an error is an ErrMismatch that names something.
func WantMismatch(t *testing.T, err error, name string) {
	t.Helper()
	if !errors.Is(err, kernel.ErrMismatch) || !strings.Contains(err.Error(), name) {
		t.Errorf("got %v, want a mismatch of %s", err, name)
	}
}
