package kernel

import (
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Fill is [terrain.Map.Fill] on the World's terrain. A replay stores it in a few bytes,
// where an edit of the map itself costs a snapshot.
func (w *World) Fill(classes terrain.Classes, cells image.Rectangle, cost uint8) error {
	return w.editGround(Call{Op: OpFill, Classes: classes, Cells: cells, Cost: cost}, func(m *terrain.Map) error {
		return m.Fill(classes, cells, cost)
	})
}

// AddObstacle is [terrain.Map.AddLowObstacle] on the World's terrain.
func (w *World) AddObstacle(points []geom.Vec2, classes terrain.Classes, height float32) error {
	return w.editGround(Call{Op: OpAddObstacle, Points: points, Classes: classes, Value: height}, func(m *terrain.Map) error {
		return m.AddLowObstacle(points, classes, height)
	})
}

// SetHeight is [terrain.Map.SetHeight] on the World's terrain.
func (w *World) SetHeight(cells image.Rectangle, height float32) error {
	return w.editGround(Call{Op: OpSetHeight, Cells: cells, Value: height}, func(m *terrain.Map) error {
		return m.SetHeight(cells, height)
	})
}

// ClearHeight is [terrain.Map.ClearHeight] on the World's terrain.
func (w *World) ClearHeight(cells image.Rectangle) error {
	return w.editGround(Call{Op: OpClearHeight, Cells: cells}, func(m *terrain.Map) error { return m.ClearHeight(cells) })
}

func (w *World) editGround(c Call, edit func(*terrain.Map) error) error {
	if w.observed() {
		return w.tell(c)
	}
	if err := w.allow(inSerial); err != nil {
		return err
	}
	return asInvalid(edit(w.config.Terrain))
}
