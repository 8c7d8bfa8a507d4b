package check

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Point refuses what cannot be a place in a World.
func Point(name string, p geom.Vec2) error {
	if geom.Abs(p.X) <= kernel.MaxCoord && geom.Abs(p.Y) <= kernel.MaxCoord {
		return nil
	}
	return Invalid("%s is %v, and must be within %v of zero", name, p, kernel.MaxCoord)
}
