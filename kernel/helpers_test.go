package kernel_test

import (
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// must and check panic, which fails the test with the line that went wrong.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(t testing.TB, config kernel.Config) *kernel.World {
	w := must(kernel.New(config))
	t.Cleanup(w.Close)
	return w
}

func walker(x, y float32) kernel.Agent {
	return kernel.Agent{Pos: geom.V(x, y), Radius: 0.5, MaxSpeed: 4}
}

// spawnBlock spawns n walkers, two units apart, in rows of the given width.
func spawnBlock(w *kernel.World, corner geom.Vec2, width, n int) []kernel.ID {
	ids := make([]kernel.ID, n)
	for i := range ids {
		ids[i] = must(w.Spawn(walker(corner.X+float32(i%width*2), corner.Y+float32(i/width*2))))
	}
	return ids
}

// run steps a world and returns all its events.
func run(w *kernel.World, ticks int) (events []kernel.Event) {
	for range ticks {
		w.Step()
		events = append(events, w.Events()...)
	}
	return events
}

func ofKind(events []kernel.Event, kind kernel.EventKind) []kernel.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e kernel.Event) bool { return e.Kind != kind })
}

func posOf(w *kernel.World, id kernel.ID) geom.Vec2 { return must(w.Agent(id)).Pos }

func wantNear(t *testing.T, w *kernel.World, id kernel.ID, point geom.Vec2, distance float32) {
	t.Helper()
	if pos := posOf(w, id); !(pos.Sub(point).Len() <= distance) {
		t.Errorf("agent %v is at %v, want within %v of %v", id, pos, distance, point)
	}
}

func wantState(t *testing.T, w *kernel.World, want kernel.State, ids ...kernel.ID) {
	t.Helper()
	for _, id := range ids {
		if got := must(w.State(id)); got != want {
			t.Fatalf("agent %v at %v is %v, want %v", id, posOf(w, id), got, want)
		}
	}
}

func wantEvents(t *testing.T, events []kernel.Event, kind kernel.EventKind, count int) []kernel.Event {
	t.Helper()
	events = ofKind(events, kind)
	if len(events) != count {
		t.Fatalf("%d %v events, want %d", len(events), kind, count)
	}
	return events
}
