package gauntlet

import (
	"errors"
	"slices"
	"testing"

	"github.com/throng/throng/internal/snapedit"
	"github.com/throng/throng/kernel"
)

var alone = kernel.Config{Workers: 1}

func (g *game) file() []byte {
	var s kernel.Snapshot
	check(g.Save(&s))
	return must(s.MarshalBinary())
}

func TestEverySubsystemActsAndSurvivesRestore(t *testing.T) {
	steady, troubled := must(start(alone)), must(start(alone))
	defer steady.Close()
	defer func() { troubled.Close() }()
	var saved kernel.Snapshot
	for tick := range Ticks {
		switch tick % 10 {
		case 0:
			check(saved.UnmarshalBinary(troubled.file()))
			troubled.Close()
			troubled = must(resume(&saved, kernel.Config{Workers: 1 + tick%3}))
		case 3, 6, 9:
			check(troubled.Save(&saved))
			troubled.step()
			troubled.step()
			check(troubled.Restore(&saved))
		default: // no check may refuse a state that the game has reached
			check(saved.UnmarshalBinary(troubled.file()))
			check(troubled.Restore(&saved))
		}
		steady.step()
		if troubled.step(); steady.Hash() != troubled.Hash() {
			t.Fatalf("tick %d: %v", tick, kernel.DiffWorlds(steady.World, troubled.World))
		}
	}
	if !slices.Equal(steady.file(), troubled.file()) {
		t.Errorf("the files differ: %v", kernel.DiffWorlds(steady.World, troubled.World))
	}
	if slices.Contains(steady.tally, 0) {
		t.Errorf("some subsystem did nothing: the deeds are %d", steady.tally)
	}
}

// FuzzRestore puts nonsense in the state of the game and of the packages under ai.
// A file must be refused and change nothing, or else the game must be able to go on.
func FuzzRestore(f *testing.F) {
	g := must(start(alone))
	defer g.Close()
	for range Ticks / 3 {
		g.step()
	}
	var own kernel.Snapshot
	check(g.Save(&own))
	body, hash := snapedit.Body(g.file()), g.Hash()
	for seed := range 20 {
		f.Add(snapedit.Edits(seed, 1+seed%2))
	}
	f.Fuzz(func(t *testing.T, edits []byte) {
		check(g.Restore(&own))
		var s kernel.Snapshot
		err := s.UnmarshalBinary(snapedit.Seal(1, kernel.SimulationVersion, snapedit.Mutate(body, edits, isGames)))
		if err == nil {
			err = g.Restore(&s)
		}
		for i := 0; i < 12 && err == nil; i++ {
			g.step()
		}
		if err != nil && (!errors.Is(err, kernel.ErrCorrupt) && !errors.Is(err, kernel.ErrMismatch) || g.Hash() != hash) {
			t.Errorf("after %v, the hash is %x, and was %x", err, g.Hash(), hash)
		}
	})
}
