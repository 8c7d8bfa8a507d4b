package kernel_test

import (
	"errors"
	"image"
	"math"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func vehicle(handling kernel.Handling) kernel.Agent {
	return kernel.Agent{Radius: 1, MaxSpeed: 6, Handling: handling}
}

func angleBetween(a, b geom.Vec2) float64 {
	return math.Abs(math.Atan2(float64(a.Cross(b)), float64(a.Dot(b))))
}

// A vehicle at full speed is sent to goals all round it, some inside its turning circle.
func TestLimitsHoldAndNobodyOrbits(t *testing.T) {
	for _, h := range []kernel.Handling{{Accel: 3}, {TurnRate: 1}, {Accel: 3, TurnRate: 1}, {Accel: 20, TurnRate: 0.5}, {Accel: 2, TurnRate: 40, Sampled: true}} {
		for _, dt := range []float32{0.1, 1.0 / 60} {
			for _, goal := range []geom.Vec2{{X: 30}, {Y: 2}, {X: 1, Y: -0.5}, {X: -3}, {X: 4, Y: 5}, {X: -20, Y: -20}} {
				w := newWorld(t, kernel.Config{Dt: dt, Workers: 1})
				start := vehicle(h)
				start.Vel = geom.V(6, 0)
				id := must(w.Spawn(start))
				sendTo(w, id, goal.X, goal.Y)
				var turned float64
				for last := must(w.Agent(id)); w.Tick() < uint64(22/dt); {
					w.Step()
					now := must(w.Agent(id))
					change, turn := now.Vel.Sub(last.Vel).Len(), angleBetween(last.Heading, now.Heading)
					if h.TurnRate > 0 {
						change = geom.Abs(now.Vel.Len() - last.Vel.Len())
					}
					// The last tenth of its speed goes at once, to friction.
					if h.Accel > 0 && change > 1.01*h.Accel*dt && (now.Vel != geom.Vec2{} || change > 0.6+h.Accel*dt) {
						t.Fatalf("%+v to %v: velocity went from %v to %v in %v s", h, goal, last.Vel, now.Vel, dt)
					}
					if h.TurnRate > 0 && (turn > float64(1.001*h.TurnRate*dt) || geom.Abs(now.Vel.Cross(now.Heading)) > 1e-3) {
						t.Fatalf("%+v to %v: turned by %v in %v s, and moves at %v facing %v", h, goal, turn, dt, now.Vel, now.Heading)
					}
					turned, last = turned+turn, now
				}
				if end := must(w.Agent(id)); must(w.State(id)) != kernel.Arrived || end.Vel != (geom.Vec2{}) || end.Pos.Sub(goal).Len() > 0.11 || turned > 2*math.Pi {
					t.Errorf("%+v to %v at dt %v: %v at %v with velocity %v, having turned by %.2f", h, goal, dt, must(w.State(id)), end.Pos, end.Vel, turned)
				}
			}
		}
	}
}

func TestFramesShowTheHeadingOfOneWhoTurnsOnTheSpot(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	frames, id := w.Publish(), must(w.Spawn(vehicle(kernel.Handling{TurnRate: 1})))
	check(w.SetHeading(id, geom.V(0, 5)))
	sendTo(w, id, 0.1, -30)
	run(w, 20)
	wantNear(t, w, id, geom.V(0, 0), 0)
	if got := frames.Latest().Heading[0]; angleBetween(got, geom.Direction(math.Pi/2-1)) > 0.01 {
		t.Errorf("after a second at a radian a second, it faces %v", got)
	}
}

func TestSamplingKeepsVehiclesFromTouching(t *testing.T) {
	bumps := func(sampled bool) (count int) {
		w := newWorld(t, kernel.Config{})
		var ids []kernel.ID
		for i := range 10 {
			agent := vehicle(kernel.Handling{Accel: 4, TurnRate: 1.5, Sampled: sampled})
			agent.Pos = geom.Direction(float32(i) * 0.61).Scale(40 + float32(i%3*2))
			agent.Heading = agent.Pos.Neg()
			ids = append(ids, must(w.Spawn(agent)))
			sendTo(w, ids[i], -agent.Pos.X, -agent.Pos.Y)
		}
		for range 600 {
			w.Step()
			for i, a := range ids {
				for _, b := range ids[:i] {
					if overlapOf(w, a, b) > 0 {
						count++
					}
				}
			}
		}
		wantState(t, w, kernel.Arrived, ids...)
		return count
	}
	with, without := bumps(true), bumps(false)
	if with > without/4 || without == 0 {
		t.Errorf("pairs touched for %d ticks with sampling, and %d without", with, without)
	}
}

func TestDragSlowsOneClassOnCostlyCells(t *testing.T) {
	ground := must(terrain.New(200, 20, 1))
	check(ground.Fill(terrain.Surface, image.Rect(0, 0, 100, 20), 5))
	w := newWorld(t, kernel.Config{Terrain: ground})
	check(w.SetDrag(terrain.Ground, 0.75))
	hover := walker(10, 15)
	hover.Class = terrain.Hover
	ids := []kernel.ID{must(w.Spawn(walker(10, 5))), must(w.Spawn(hover)), must(w.Spawn(walker(110, 5)))}
	check(w.Move(ids, kernel.Drive(geom.V(9, 0))))
	run(w, 40)
	for i, want := range []geom.Vec2{{X: 12, Y: 5}, {X: 18, Y: 15}, {X: 118, Y: 5}} {
		wantNear(t, w, ids[i], want, 0.01)
	}
}

func TestSpeedAndRadiusChangeAtAnyTick(t *testing.T) {
	ground := must(terrain.New(30, 30, 1))
	w := newWorld(t, kernel.Config{Terrain: ground})
	ids := spawnBlock(w, geom.V(0.5, 0.5), 5, 25)
	run(w, 30) // They sleep.
	check(w.SetRadius(ids[1], 2.5))
	run(w, 60)
	for _, id := range ids {
		if id != ids[1] && overlapOf(w, id, ids[1]) > 0.07 {
			t.Errorf("agent %v overlaps the grown one by %v", id, overlapOf(w, id, ids[1]))
		}
	}
	if depth := ground.Depth(terrain.Ground, posOf(w, ids[1]), 2.5); depth > 0.05*2.5 {
		t.Errorf("the grown agent is %v deep in the wall", depth)
	}
	sendTo(w, ids[24], 28, 28)
	for _, speed := range []float32{4, 0.5, 0, 9, 1, 4} {
		check(w.SetMaxSpeed(ids[24], speed))
		w.Step()
		if got := must(w.Agent(ids[24])).Vel.Len(); geom.Abs(got-speed) > 0.02*speed {
			t.Errorf("it goes at %v in the tick after its speed became %v", got, speed)
		}
	}
}

func TestImpulseCarriesAsFarAtAnyRate(t *testing.T) {
	for _, dt := range []float32{0.1, 0.05, 1.0 / 60} {
		for _, h := range []kernel.Handling{{}, {Accel: 2, TurnRate: 1}} {
			w := newWorld(t, kernel.Config{Dt: dt})
			idle, held, marching := must(w.Spawn(vehicle(h))), must(w.Spawn(walker(0, 50))), must(w.Spawn(walker(0, 100)))
			check(w.Move([]kernel.ID{held}, kernel.Hold()))
			run(w, int(1/dt))
			check(w.Move([]kernel.ID{marching}, kernel.Drive(geom.V(0, -4))))
			for _, id := range []kernel.ID{idle, held, marching} {
				check(w.Impulse(id, geom.V(0, 30)))
			}
			run(w, int(3/dt+0.5))
			wantNear(t, w, idle, geom.V(0, 30*kernel.KnockTime), 0.3)
			wantNear(t, w, held, geom.V(0, 50), 0)
			wantNear(t, w, marching, geom.V(0, 100+30*kernel.KnockTime-12), 0.3)
			if end := must(w.Agent(idle)); end.Vel != (geom.Vec2{}) || h.TurnRate > 0 && end.Heading != geom.V(1, 0) {
				t.Errorf("it ends with velocity %v, facing %v", end.Vel, end.Heading)
			}
		}
	}
}

func TestWallsAndBodiesStopAnImpulse(t *testing.T) {
	for _, speed := range []float32{20, 1000, kernel.MaxSpeed} {
		ground := must(terrain.New(40, 40, 1))
		check(ground.AddObstacle([]geom.Vec2{{X: 20}, {X: 20, Y: 40}}, 0))
		w := newWorld(t, kernel.Config{Terrain: ground})
		ids := spawnBlock(w, geom.V(10, 15), 5, 25)
		run(w, 20)
		for _, id := range ids[5:15] {
			check(w.Impulse(id, geom.V(speed, speed/10)))
		}
		for range 100 {
			w.Step()
			for i, id := range ids {
				if pos := posOf(w, id); pos.X > 19.53 || ground.Depth(terrain.Ground, pos, 0.5) > 0.03 {
					t.Fatalf("speed %v: agent %v is at %v", speed, id, pos)
				}
				for _, other := range ids[:i] {
					if overlap := overlapOf(w, id, other); overlap > 0.07 {
						t.Fatalf("speed %v: overlap %v at tick %d", speed, overlap, w.Tick())
					}
				}
			}
		}
		if x := posOf(w, ids[9]).X; x < 19 {
			t.Errorf("speed %v: the foremost got only to %v", speed, x)
		}
	}
}

func TestGuidedAgentGoesExactlyWhereItIsPut(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	idlers, hero, walking := spawnBlock(w, geom.V(4, -4), 5, 25), must(w.Spawn(walker(0, 0))), must(w.Spawn(walker(40, 0)))
	run(w, 20)
	sendTo(w, walking, 20, 0)
	pos := geom.V(0, 0)
	for range 200 {
		pos.X += 0.15
		check(w.Guide(hero, pos))
		w.Step()
		wantNear(t, w, hero, pos, 0)
		for _, id := range append(idlers, walking) {
			if overlap := overlapOf(w, hero, id); overlap > 0.07 {
				t.Fatalf("agent %v overlaps it by %v at %v", id, overlap, pos)
			}
		}
	}
	run(w, 60)
	wantNear(t, w, hero, pos, 0)
	wantNear(t, w, walking, geom.V(20, 0), 0.1)
	wantNear(t, w, idlers[12], geom.V(8, 0), 4) // It stepped aside, and was not carried along.

	check(w.Teleport(hero, geom.V(0, 50)))
	w.Step()
	wantNear(t, w, hero, geom.V(0, 50), 0)
	sendTo(w, hero, 5, 50)
	run(w, 60)
	wantState(t, w, kernel.Arrived, hero)
}

func TestHandlingIsCheckedAndHashed(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(9, 9, 1))})
	id, nan := must(w.Spawn(walker(4, 4))), float32(math.NaN())
	before := w.Hash()
	_, spawnErr := w.Spawn(kernel.Agent{Radius: 1, Heading: geom.V(1, 0)})
	for i, err := range []error{
		spawnErr, w.SetHandling(id, kernel.Handling{Accel: -1}), w.SetHandling(id, kernel.Handling{TurnRate: nan}),
		w.SetHandling(id, kernel.Handling{TimeGap: 1e9}), w.SetHeading(id, geom.V(1, 0)), w.SetDrag(terrain.Ground, 2), w.SetDrag(9, 1),
		w.Impulse(id, geom.V(nan, 0)), w.Guide(id, geom.V(20, 0)), w.SetFlock(id, 1),
	} {
		if !errors.Is(err, kernel.ErrInvalid) || w.Hash() != before {
			t.Errorf("bad call %d: %v", i, err)
		}
	}
	for i, change := range []func() error{
		func() error { return w.SetHandling(id, kernel.Handling{TurnRate: 1}) },
		func() error { return w.SetHandling(id, kernel.Handling{TurnRate: 1, Sampled: true}) },
		func() error { return w.SetHeading(id, geom.V(0, 1)) },
		func() error { return w.SetDrag(terrain.Hover, 1) },
		func() error { return w.Impulse(id, geom.V(1, 0)) },
		func() error { return w.Guide(id, geom.V(5, 5)) },
	} {
		if check(change()); w.Hash() == before {
			t.Errorf("change %d left the hash as it was", i)
		}
		before = w.Hash()
	}
}
