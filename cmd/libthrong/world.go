package main

// #include "throng.h"
import "C"

import (
	"image"
	"os"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
	"github.com/throng/throng/terrain"
)

// instance is a World, and what the library keeps beside it.
type instance struct {
	*kernel.World
	broken error

	recorder *replay.Recorder
	tape     *os.File

	// Scratch, so that the steady tick allocates nothing.
	hits   []kernel.Hit
	found  []C.throng_hit
	ranges []float32
}

var worlds = registry[instance]{kind: "world"}

// with is guard for a function of a world. A panic may leave that half changed, so it is then out of use.
func with(handle C.throng_world, body func(w *instance) error) C.throng_result {
	return guard(func() error {
		e := worlds.lock(handle)
		defer e.Unlock()
		w := e.value
		if w.broken != nil {
			return w.broken
		}
		err := recovered(func() error { return body(w) })
		if codeOf(err) == C.THRONG_BROKEN {
			w.broken = fail(C.THRONG_BROKEN, "an earlier call has broken this world: %v", err)
		}
		return err
	})
}

func addWorld(handle *C.throng_world, build func() (*kernel.World, error)) error {
	need("world", handle)
	if !cleanStart {
		return fail(C.THRONG_BROKEN, "the library's threads have not got the default floating-point mode: load it before changing that")
	}
	w, err := build()
	if err == nil {
		*handle = worlds.add(&instance{World: w})
	}
	return err
}

//export goSimulationVersion
func goSimulationVersion() C.int32_t { return kernel.SimulationVersion }

//export goCreate
func goCreate(config *C.throng_config, handle *C.throng_world) C.throng_result {
	return guard(func() error {
		return addWorld(handle, func() (*kernel.World, error) {
			ground, err := groundOf(need("config", config))
			if err != nil {
				return nil, err
			}
			if config.model > C.THRONG_ORCA {
				return nil, fail(C.THRONG_INVALID, "there is no model %d", config.model)
			}
			return kernel.New(kernel.Config{Terrain: ground, Dt: float32(config.dt), Model: kernel.Model(config.model), Workers: int(config.workers)})
		})
	})
}

func groundOf(c *C.throng_config) (*terrain.Map, error) {
	if c.width == 0 && c.height == 0 && c.costs == nil {
		return terrain.Plane(), nil
	}
	ground, err := terrain.New(int(c.width), int(c.height), float32(c.cell_size))
	if err == nil && c.costs != nil {
		err = ground.SetCosts(terrain.Surface, arrayOf[uint8]("costs", c.costs, C.size_t(c.width)*C.size_t(c.height)))
	}
	return ground, err
}

//export goDestroy
func goDestroy(handle C.throng_world) C.throng_result {
	return guard(func() error {
		w := worlds.remove(handle)
		defer w.Close()
		return w.endRecording()
	})
}

//export goStep
func goStep(handle C.throng_world) C.throng_result {
	return with(handle, func(w *instance) error {
		w.Step()
		return nil
	})
}

//export goStatus
func goStatus(handle C.throng_world, tick, hash *C.uint64_t) C.throng_result {
	return with(handle, func(w *instance) error {
		if tick != nil {
			*tick = C.uint64_t(w.Tick())
		}
		if hash != nil {
			*hash = C.uint64_t(w.Hash())
		}
		return nil
	})
}

//export goSetRelation
func goSetRelation(handle C.throng_world, team, other, relation C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error {
		return w.SetRelation(kernel.Team(team), kernel.Team(other), kernel.Relation(relation))
	})
}

func cellsOf(c *C.throng_cells) image.Rectangle {
	return image.Rectangle{Min: image.Pt(int(c.x0), int(c.y0)), Max: image.Pt(int(c.x1), int(c.y1))}
}

func footprintOf(def *C.throng_footprint_def) terrain.Footprint {
	return terrain.Footprint{
		Cells: cellsOf(&need("def", def).cells), Cost: uint8(def.cost), Classes: terrain.Classes(def.classes), Breachable: def.breachable != 0,
	}
}

//export goFill
func goFill(handle C.throng_world, cells *C.throng_cells, classes, cost C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error {
		return w.Fill(terrain.Classes(classes), cellsOf(need("cells", cells)), uint8(cost))
	})
}

//export goAddObstacle
func goAddObstacle(handle C.throng_world, points *C.throng_vec, count C.size_t, classes C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error {
		return w.AddObstacle(arrayOf[geom.Vec2]("points", points, count), terrain.Classes(classes), 0)
	})
}

//export goPlace
func goPlace(handle C.throng_world, def *C.throng_footprint_def, footprint *C.throng_footprint) C.throng_result {
	return with(handle, func(w *instance) error {
		need("footprint", footprint)
		id, err := w.Place(footprintOf(def))
		*footprint = C.throng_footprint(id)
		return err
	})
}

//export goLift
func goLift(handle C.throng_world, footprint C.throng_footprint) C.throng_result {
	return with(handle, func(w *instance) error { return w.Lift(terrain.FootprintID(footprint)) })
}

//export goSetFootprintCost
func goSetFootprintCost(handle C.throng_world, footprint C.throng_footprint, cost C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error { return w.SetFootprintCost(terrain.FootprintID(footprint), uint8(cost)) })
}

//export goSetFootprintTeam
func goSetFootprintTeam(handle C.throng_world, footprint C.throng_footprint, team C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error {
		return w.SetFootprintTarget(terrain.FootprintID(footprint), kernel.FootprintTarget{Team: kernel.Team(team)})
	})
}
