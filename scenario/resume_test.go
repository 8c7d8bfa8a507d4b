package scenario

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/throng/throng/kernel"
)

func saveFile(t *testing.T, run *Run) *kernel.Snapshot {
	var saved, read kernel.Snapshot
	must(t, run.Save(&saved))
	file, err := saved.MarshalBinary()
	must(t, err)
	must(t, read.UnmarshalBinary(file))
	return &read
}

func TestResumedRunHasTheSameHashesAndResults(t *testing.T) {
	for _, path := range []string{
		"golden/crowd-edits.toml", "golden/crowd-handling.toml", "golden/crowd-influence.toml", "golden/crowd-routes.toml",
		"golden/orca-polygons.toml", "golden/boids-flocks.toml", "testdata/routes/breach.toml",
	} {
		s, err := Load(path)
		must(t, err)
		steady, resumed := start(t, s, Options{Workers: 1}), start(t, s, Options{Workers: 1})
		steady.Watch()
		resumed.Watch()
		for tick := range s.Ticks {
			if tick%(s.Ticks/4) == 1 {
				resumed, err = s.Resume(saveFile(t, resumed), Options{Workers: 1})
				must(t, err)
				t.Cleanup(resumed.Close)
			}
			for _, run := range []*Run{steady, resumed} {
				must(t, run.Step())
				run.Watch().Observe()
			}
			if steady.Hash() != resumed.Hash() {
				t.Fatalf("%s, tick %d: %v", path, tick, kernel.DiffWorlds(steady.World, resumed.World))
			}
		}
		if want, got := steady.Watch().Results(), resumed.Watch().Results(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: results %+v, want %+v", path, got, want)
		}
	}
}

func TestResumeRefusesAnotherScenarioButNotOtherExpectations(t *testing.T) {
	const text = "ticks = 9\n[[group]]\nat = [[0, 0], [0, 5]]\nshift = [4, 0]\n"
	run := start(t, parse(t, text), Options{Workers: 1})
	monitor := run.Watch()
	must(t, run.Step())
	monitor.Observe()
	saved := saveFile(t, run)
	for _, other := range []string{strings.Replace(text, "[4, 0]", "[4, 1]", 1), strings.Replace(text, ", [0, 5]", "", 1)} {
		if _, err := parse(t, other).Resume(saved, Options{}); !errors.Is(err, kernel.ErrMismatch) {
			t.Errorf("%q: %v", other, err)
		}
	}
	longer, err := parse(t, strings.Replace(text, "9", "90", 1)+"expect.arrive_by = 4").Resume(saved, Options{Workers: 1})
	must(t, err)
	defer longer.Close()
	results, err := longer.Check(t.Context())
	must(t, err)
	wantPassed(t, results)

	must(t, run.World.Save(saved))
	if _, err := parse(t, text).Resume(saved, Options{}); !errors.Is(err, kernel.ErrMismatch) {
		t.Errorf("a World's own snapshot: %v", err)
	}
}
