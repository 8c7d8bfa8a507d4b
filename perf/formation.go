package perf

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/formation/match"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// formation orders a round crowd into a box three of its widths away, and times the march.
func (s *session) formation(setup Setup) error {
	var ordering, matching time.Duration
	var excess float64
	r, err := s.measure(setup, func() (t trial, err error) {
		t = trial{warmup: 40, ticks: usualTicks}
		if t.world, err = kernel.New(kernel.Config{Workers: setup.Workers, ISA: setup.ISA}); err != nil {
			return t, err
		}
		manager, err := formation.New(t.world)
		if err != nil {
			return t, err
		}
		ids, units, err := spawnDisc(t.world, setup.Agents)
		if err != nil {
			return t, err
		}
		plan := formation.Plan{At: geom.V(4, 3).Scale(geom.Sqrt(float32(len(ids))))}
		slots, err := manager.Preview(ids, plan, nil)
		if err != nil {
			return t, err
		}
		matcher, slotOf := match.Matcher{Cost: match.Squared, ISA: setup.ISA}, make([]int32, len(ids))
		var matchErr, orderErr error
		matching = bestOf(func() { matchErr = matcher.Match(units, slots, slotOf) })
		ordering = bestOf(func() { _, orderErr = manager.Move(ids, plan) })
		excess = overBound(units, slots, slotOf)
		return t, cmp.Or(matchErr, orderErr)
	})
	if err != nil {
		return err
	}
	steering := r.StageMs["formation"] + r.StageMs["guide"]
	bare := r.TickMs.Mean - steering
	r.add("match-ms", milliseconds(matching))
	r.add("match-ticks", ratio(milliseconds(matching), bare))
	r.add("%-over-bound", 100*excess)
	r.add("order-ms", milliseconds(ordering))
	r.add("%-of-tick", 100*ratio(steering, bare))
	return s.publish(r, nil)
}

// spawnDisc packs agents loosely, as the seeds of a sunflower lie.
func spawnDisc(world *kernel.World, n int) (ids []kernel.ID, points []geom.Vec2, err error) {
	random := rand.New(rand.NewPCG(4, 4))
	for i := range n {
		angle := math.Mod(float64(i)*(math.Pi*(3-math.Sqrt(5))), 2*math.Pi)
		point := geom.Direction(float32(angle)).Scale(0.85 * geom.Sqrt(float32(i)+0.5)).Add(geom.V(random.Float32(), random.Float32()).Scale(0.2))
		id, err := world.Spawn(kernel.Agent{Pos: point, Radius: 0.5, MaxSpeed: 4})
		if err != nil {
			return nil, nil, err
		}
		ids, points = append(ids, id), append(points, point)
	}
	return ids, points, nil
}

// overBound compares the length of all walks with that of their sum, which no matching can get below.
func overBound(units, slots []geom.Vec2, slotOf []int32) float64 {
	var total, x, y float64
	for i, unit := range units {
		walk := slots[slotOf[i]].Sub(unit)
		total, x, y = total+float64(walk.Len()), x+float64(walk.X), y+float64(walk.Y)
	}
	return ratio(total, math.Hypot(x, y)) - 1
}
