package kernel

import "github.com/throng/throng/terrain"

// Place puts a footprint on the terrain. Routes take it into account from the next step.
func (w *World) Place(footprint terrain.Footprint) (terrain.FootprintID, error) {
	if err := w.allow(inSerial); err != nil {
		return 0, err
	}
	return w.config.Terrain.Place(footprint)
}

// Lift takes a footprint away, and restores what lay beneath it.
func (w *World) Lift(id terrain.FootprintID) error {
	if err := w.allow(inSerial); err != nil {
		return err
	}
	return w.config.Terrain.Lift(id)
}
