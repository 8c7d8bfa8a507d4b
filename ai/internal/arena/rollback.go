package arena

import (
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

// RefusesFile fails the test unless one game's file, saved after some ticks, is refused by another game.
func RefusesFile(t *testing.T, ticks int, saver, loader func(*kernel.World)) {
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
	if before := to.Hash(); to.Restore(&loaded) == nil || to.Hash() != before {
		t.Error("the file was taken, or changed the World")
	}
}
