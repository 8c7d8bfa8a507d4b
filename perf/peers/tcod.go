package main

// #cgo LDFLAGS: -ltcod
// #include <libtcod/fov.h>
// #include <libtcod/path.h>
import "C"

import (
	"image"
	"math"

	"github.com/throng/throng/terrain"
)

// dijkstraMap is libtcod's distance field: 8-way, with no costs and no directions.
type dijkstraMap struct {
	cells     C.TCOD_map_t
	distances C.TCOD_dijkstra_t
}

func newDijkstraMap(m *terrain.Map) *dijkstraMap {
	cells := C.TCOD_map_new(C.int(m.Width()), C.int(m.Height()))
	for i, cost := range m.Costs(terrain.Ground) {
		C.TCOD_map_set_properties(cells, C.int(i%m.Width()), C.int(i/m.Width()), true, cost != terrain.Blocked)
	}
	return &dijkstraMap{cells, C.TCOD_dijkstra_new(cells, math.Sqrt2)}
}

func (d *dijkstraMap) compute(goal image.Point) {
	C.TCOD_dijkstra_compute(d.distances, C.int(goal.X), C.int(goal.Y))
}

// distance is negative where the goal cannot be reached.
func (d *dijkstraMap) distance(cell image.Point) float32 {
	return float32(C.TCOD_dijkstra_get_distance(d.distances, C.int(cell.X), C.int(cell.Y)))
}

func (d *dijkstraMap) close() {
	C.TCOD_dijkstra_delete(d.distances)
	C.TCOD_map_delete(d.cells)
}
