// Package people repeats two experiments on real crowds with simulated ones. Units are metres and seconds.
package people

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Weidmann returns the speed at which people walk at a density, by Weidmann's fit to measurements.
func Weidmann(density float64) float64 { return 1.34 * (1 - math.Exp(-1.913*(1/density-1/5.4))) }

// Trial is the conditions of an experiment.
type Trial struct {
	Person kernel.Agent
	Dt     float32 // zero for the World's default
	Seed   uint64  // of the starting places
}

// populate spawns people on some of the points of a lattice, a little off each, where fits allows.
func (t Trial) populate(w *kernel.World, count int, area geom.Rect, fits func(geom.Vec2) bool) (ids []kernel.ID, err error) {
	random, spacing := rand.New(rand.NewPCG(t.Seed, 1)), 2.3*t.Person.Radius
	var places []geom.Vec2
	for y := area.Min.Y; y <= area.Max.Y; y += spacing {
		for x := area.Min.X; x <= area.Max.X; x += spacing {
			if p := geom.V(x, y).Add(geom.V(random.Float32()-0.5, random.Float32()-0.5).Scale(0.3 * t.Person.Radius)); fits(p) {
				places = append(places, p)
			}
		}
	}
	if count < 1 || count > len(places) {
		return nil, fmt.Errorf("there is room for 1 to %d people, not %d", len(places), count)
	}
	ids = make([]kernel.ID, count)
	for i, place := range random.Perm(len(places))[:count] {
		t.Person.Pos = places[place]
		if ids[i], err = w.Spawn(t.Person); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Corridor returns the mean speed along a ring-shaped corridor that is filled to a density.
func (t Trial) Corridor(density float64) (float64, error) {
	const inner, outer, sides, settle, measure = 6, 9, 48, 25, 15
	ground := terrain.Plane()
	for i := range sides {
		from, to := geom.Direction(2*math.Pi*float32(i)/sides), geom.Direction(2*math.Pi*float32(i+1)/sides)
		for _, radius := range []float32{inner, outer} {
			if err := ground.AddObstacle([]geom.Vec2{from.Scale(radius), to.Scale(radius)}, 0); err != nil {
				return 0, err
			}
		}
	}
	w, err := kernel.New(kernel.Config{Terrain: ground, Dt: t.Dt, Workers: 1})
	if err != nil {
		return 0, err
	}
	defer w.Close()
	ids, err := t.populate(w, int(math.Round(density*math.Pi*(outer*outer-inner*inner))), geom.R(-outer, -outer, outer, outer),
		func(p geom.Vec2) bool {
			return geom.Abs(p.Len()-(inner+outer)/2.0) < (outer-inner)/2.0-1.1*t.Person.Radius
		})
	var sum, samples float64
	for time := float32(0); err == nil && time < settle+measure; time += w.Config().Dt {
		for i, id := range ids {
			person, stale := w.Agent(id)
			along := person.Pos.Left().Unit()
			if time >= settle {
				sum, samples = sum+float64(person.Vel.Dot(along)), samples+1
			}
			err = cmp.Or(err, stale, w.Move(ids[i:i+1], kernel.Drive(along.Scale(person.MaxSpeed))))
		}
		w.Step()
	}
	return sum / samples, err
}

// Bottleneck returns how many people a second get from a full room through a passage.
// Its width and length are multiples of 0.1. The first and the last tenth of the people do not count.
func (t Trial) Bottleneck(width, length float32) (float64, error) {
	const cell, side, count, patience = 0.1, 8, 180, 600
	ground, err := terrain.New(int((side+length+3)/cell), side/cell, cell)
	if err != nil {
		return 0, err
	}
	low := float32(math.Round(float64(side-width)/2/cell)) * cell
	err = cmp.Or(
		ground.Fill(0, ground.CellsIn(geom.R(side, 0, side+length, low)), terrain.Blocked),
		ground.Fill(0, ground.CellsIn(geom.R(side, low+width, side+length, side)), terrain.Blocked),
	)
	w, worldErr := kernel.New(kernel.Config{Terrain: ground, Dt: t.Dt, Workers: 1})
	if worldErr != nil {
		return 0, worldErr
	}
	defer w.Close()
	ids, placeErr := t.populate(w, count, geom.R(0, 0, side, side).Grow(-2*t.Person.Radius), func(geom.Vec2) bool { return true })
	if err := cmp.Or(err, placeErr, w.Move(ids, kernel.Exit(geom.R(side+length+2, 0, side+length+3, side)))); err != nil {
		return 0, err
	}
	var times []float64 // at which each left
	for time := 0.0; w.Len() > 0; time += float64(w.Config().Dt) {
		if time > patience {
			return 0, fmt.Errorf("%d people are still in the room after %d s", w.Len(), patience)
		}
		for w.Step(); len(times) < count-w.Len(); {
			times = append(times, time)
		}
	}
	first, last := count/10, count-count/10
	return float64(last-first) / (times[last] - times[first]), nil
}
