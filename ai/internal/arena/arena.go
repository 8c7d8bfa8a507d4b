// Package arena sets up Worlds for the tests of the packages under ai.
package arena

import (
	"image"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Second is the ticks in one, by default.
const Second = 20

// Must returns a value, or panics with the line that went wrong.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Arena is a World that closes with its test.
type Arena struct{ *kernel.World }

// New returns a square map with the given side and walls or, if side is 0, an endless plane.
func New(t testing.TB, workers, side int, walls ...image.Rectangle) Arena {
	config := kernel.Config{Workers: workers}
	if side > 0 {
		config.Terrain = Must(terrain.New(side, side, 1))
	}
	for _, wall := range walls {
		Check(config.Terrain.Fill(terrain.Surface, wall, terrain.Blocked))
	}
	w := Must(kernel.New(config))
	t.Cleanup(w.Close)
	return Arena{w}
}

// Block spawns n agents of team 0, radius 0.5 and speed 4, in rows of some width, 1.5 apart.
func (a Arena) Block(x, y float32, width, n int) []kernel.ID {
	ids := make([]kernel.ID, n)
	for i := range ids {
		pos := geom.V(x, y).Add(geom.V(float32(i%width), float32(i/width)).Scale(1.5))
		ids[i] = Must(a.Spawn(kernel.Agent{Pos: pos, Radius: 0.5, MaxSpeed: 4}))
	}
	return ids
}

// Enemy spawns an agent of team 1 and speed 3, which holds its ground.
func (a Arena) Enemy(x, y, radius float32) kernel.Target {
	id := Must(a.Spawn(kernel.Agent{Pos: geom.V(x, y), Radius: radius, MaxSpeed: 3, Team: 1}))
	a.Send(id, kernel.Hold())
	return kernel.Target{Agent: id}
}

// Building places a solid footprint.
func (a Arena) Building(cells image.Rectangle) kernel.Target {
	return kernel.Target{Footprint: Must(a.Place(terrain.Footprint{Cells: cells}))}
}

// Send gives one agent a goal.
func (a Arena) Send(id kernel.ID, goal kernel.Goal) { Check(a.Move([]kernel.ID{id}, goal)) }

// Pos returns where an agent is.
func (a Arena) Pos(id kernel.ID) geom.Vec2 { return Must(a.Agent(id)).Pos }

// Gap returns the distance between the surfaces of an agent and a target.
func (a Arena) Gap(id kernel.ID, target kernel.Target) float32 {
	extent, _ := a.Locate(target)
	return extent.Gap(a.Pos(id), Must(a.Agent(id)).Radius)
}

// Run steps for some seconds, and calls each function after every step.
func (a Arena) Run(seconds float32, each ...func()) {
	for range int(float32(seconds*Second) + 0.5) {
		a.Step()
		for _, f := range each {
			f()
		}
	}
}

// Until steps until done, and returns the seconds that it took. It fails the test after limit seconds.
func (a Arena) Until(t testing.TB, limit float32, what string, done func() bool) float32 {
	t.Helper()
	for tick := 1; float32(tick) <= limit*Second; tick++ {
		if a.Step(); done() {
			return float32(tick) / Second
		}
	}
	t.Fatalf("not within %v s: %s", limit, what)
	return 0
}

// SameForAnyWorkers fails the test unless a play gives the same hashes on one worker and on three.
func SameForAnyWorkers(t *testing.T, play func(workers int) []uint64) {
	t.Helper()
	if one, three := play(1), play(3); len(one) == 0 || !slices.Equal(one, three) {
		t.Error("the hashes depend on the number of workers")
	}
}
