package kernel_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// meddle changes agents at random in every tick, up to the limits of each setting, and returns the last hash.
func meddle(t *testing.T, seed uint64, config kernel.Config) uint64 {
	t.Helper()
	config.Terrain = must(terrain.New(40, 40, 1))
	check(config.Terrain.Fill(terrain.Surface, image.Rect(5, 25, 30, 35), 200))
	check(config.Terrain.Fill(terrain.Surface, image.Rect(24, 5, 26, 20), terrain.Blocked))
	w, random := newWorld(t, config), rand.New(rand.NewPCG(seed, 1))
	pick := func(values ...float32) float32 { return values[random.IntN(len(values))] }
	point := func() geom.Vec2 { return geom.V(random.Float32(), random.Float32()).Scale(39) }
	must(w.NewFlock(boids.Usual(0.5)))
	must(w.NewFlock(boids.Rules{Range: 1e7, Space: 1e7, Separation: 1e3, Alignment: 1e3, Cohesion: 1e3, Seek: 1e3, Budget: 1e3, Cruise: 1}))
	ids := spawnBlock(w, geom.V(1, 1), 10, 80)
	changes := []func(kernel.ID) error{
		func(id kernel.ID) error {
			return w.SetHandling(id, kernel.Handling{
				Accel: pick(0, 3, kernel.MinAccel, kernel.MaxAccel), TurnRate: pick(0, 2, kernel.MinTurnRate, kernel.MaxTurnRate),
				TimeGap: pick(0, 0.5, kernel.MinTime, kernel.MaxTime), Sampled: random.IntN(2) == 0,
			})
		},
		func(id kernel.ID) error {
			return w.SetTraits(id, kernel.Traits{
				Mass: pick(0, kernel.MinMass, kernel.MaxMass), Priority: int8(pick(-8, 0, 8)),
				Layers: kernel.Layers(random.IntN(8)), Ignores: kernel.Layers(pick(0, 0, 1, 255)),
			})
		},
		func(id kernel.ID) error { return w.Impulse(id, point().Sub(point()).Scale(pick(1e-30, 1, 1e4))) },
		func(id kernel.ID) error { return w.Guide(id, point()) },
		func(id kernel.ID) error { return w.SetFlock(id, kernel.Flock(random.IntN(3))) },
		func(id kernel.ID) error { return w.SetMaxSpeed(id, pick(0, 1e-20, 4, 4, 100)) },
		func(id kernel.ID) error { return w.SetRadius(id, pick(0.1, 0.5, 1.5)) },
		func(id kernel.ID) error { return w.Move([]kernel.ID{id}, kernel.To(point())) },
		func(id kernel.ID) error { return w.MoveEach([]kernel.ID{id}, []geom.Vec2{point()}) },
		func(id kernel.ID) error { return w.Resume(id, point()) },
		func(kernel.ID) error { return w.SetDrag(terrain.Ground, pick(0, 1)) },
		w.Suspend,
	}
	for range 200 {
		for range 6 {
			check(changes[random.IntN(len(changes))](ids[random.IntN(len(ids))]))
		}
		w.Step()
		for _, id := range ids {
			if a := must(w.Agent(id)); !config.Terrain.Bounds().Contains(a.Pos) || !a.Vel.Finite() || !a.Heading.Finite() {
				t.Fatalf("seed %d, tick %d: %+v", seed, w.Tick(), a)
			}
		}
	}
	return w.Hash()
}

func TestAnyMixOfSteeringStaysSaneAndAlike(t *testing.T) {
	for seed := range uint64(3) {
		want := meddle(t, seed, kernel.Config{ISA: isa.Portable, Workers: 1})
		for _, set := range isa.Available() {
			if got := meddle(t, seed, kernel.Config{ISA: set, Workers: 3}); got != want {
				t.Errorf("seed %d: %v ends with hash %x, and the portable back end with %x", seed, set, got, want)
			}
		}
	}
}
