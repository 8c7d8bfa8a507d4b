//go:build cgo && linux

package main

// These do in Go what the C programs of the same names do.

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func at(x, y int) geom.Vec2 { return geom.V(float32(x), float32(y)) }

// siege never stops to save and load.
func siege(t *testing.T) string {
	ground := must(terrain.New(96, 96, 1))
	did(t, ground.Fill(terrain.Surface, image.Rect(40, 0, 46, 60), 5))
	w := must(kernel.New(kernel.Config{Terrain: ground, Dt: 0.125, Workers: 1}))
	defer w.Close()
	must(w.Place(terrain.Footprint{Cells: image.Rect(52, 30, 58, 40)}))
	toGate := must(w.NewOrder(kernel.Exit(geom.R(80, 20, 96, 60))))
	for i := range 1200 {
		must(w.Spawn(kernel.Agent{Pos: at(2+i%24, 10+i/24), Radius: 0.375, MaxSpeed: 3, Order: toGate}))
	}
	for i := range 20 {
		must(w.Spawn(kernel.Agent{Pos: at(64, 20+2*i), Radius: 0.5, MaxSpeed: 4, Team: 1}))
	}
	killed, escaped := 0, 0
	for tick := range 300 {
		if tick%10 == 0 {
			ids, teams, hits := slices.Clone(w.View().IDs), slices.Clone(w.View().Team), make([]kernel.Hit, w.Len())
			w.NearestEnemies(kernel.Targeting{Range: 12}, hits)
			for row, hit := range hits {
				switch {
				case teams[row] != 1 || !w.Alive(hit.Agent):
				case hit.Distance < 1:
					did(t, w.Remove(hit.Agent))
					killed++
				default:
					did(t, w.Move(ids[row:row+1], kernel.Chase(hit.Agent, 0)))
				}
			}
		}
		w.Step()
		for _, event := range w.Events() {
			if event.Kind == kernel.EventExited {
				escaped++
			}
		}
	}
	if killed == 0 || escaped == 0 {
		t.Errorf("%d killed and %d escaped: the siege tries too little", killed, escaped)
	}
	return fmt.Sprintf("%d killed, %d escaped, hash %016x", killed, escaped, w.Hash())
}

func drift(t *testing.T) string {
	w := must(kernel.New(kernel.Config{Model: kernel.ORCA, Workers: 1}))
	defer w.Close()
	for i := range 6000 {
		must(w.Spawn(kernel.Agent{Pos: at(0, 3*i), Radius: 1, MaxSpeed: 1}))
	}
	did(t, w.Move(w.View().IDs, kernel.Drive(geom.V(0x1p-130, 0.25))))
	for range 8 {
		w.Step()
	}
	return fmt.Sprintf("%016x", w.Hash())
}

func calls(t *testing.T) (hash uint64) {
	w := must(kernel.New(kernel.Config{Terrain: must(terrain.New(32, 32, 2))}))
	defer w.Close()
	did(t, w.Fill(terrain.Only(terrain.Ground), image.Rect(4, 4, 8, 9), 7), w.AddObstacle([]geom.Vec2{at(30, 40), at(36, 40), at(33, 45)}, 0, 0))
	house := must(w.Place(terrain.Footprint{Cells: image.Rect(10, 2, 12, 5), Cost: 9, Breachable: true}))
	did(t, w.SetFootprintCost(house, 6), w.SetFootprintTarget(house, kernel.FootprintTarget{Team: 2}), w.SetRelation(0, 3, kernel.Ally))
	corner := kernel.To(at(60, 60))
	rally := must(w.NewOrder(kernel.Any(corner, kernel.Into(geom.R(50, 2, 60, 9)).Breaching())))
	var id []kernel.ID
	for i := range 11 {
		id = append(id, must(w.Spawn(kernel.Agent{Pos: at(4, 4+4*i), Radius: 0.5, MaxSpeed: 3, Team: kernel.Team(i % 2)})))
	}
	must(w.Spawn(kernel.Agent{
		Order: rally, Pos: at(4, 48), Vel: at(1, 0), Radius: 0.75, MaxSpeed: 2, Team: 1, Class: terrain.Hover,
		Traits: kernel.Traits{Mass: 5, Priority: -2}, Handling: kernel.Handling{Accel: 6, TurnRate: 1.5},
	}))
	did(t, w.Move(id[:2], kernel.Near(house, 1)), w.Join(rally, id[2:4]...), w.Retarget(rally, corner),
		w.MoveEach(id[4:5], []geom.Vec2{at(5, 20)}), w.Remove(id[5]), w.Suspend(id[6]), w.Suspend(id[7]), w.Resume(id[7], at(9, 30)),
		w.Teleport(id[8], at(12, 30)), w.Move(id[8:9], kernel.Hold()), w.Impulse(id[9], at(5, 0)), w.Guide(id[10], at(5, 44)),
		w.SetVelocity(id[0], at(1, 1)), w.SetRadius(id[1], 0.25), w.SetMaxSpeed(id[2], 1), w.SetTeam(id[3], 3))
	for range 30 {
		w.Step()
	}
	did(t, w.Release(rally), w.Lift(house))
	return w.Hash()
}
