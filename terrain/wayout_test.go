package terrain_test

import (
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func TestWayOutLeadsToWhereTheDiscFits(t *testing.T) {
	m, err := terrain.New(30, 30, 1)
	if err != nil {
		t.Fatal(err)
	}
	// A crack one cell wide, at x from 9 to 10, parts a cliff from a rock. A fence runs along a building.
	for _, cells := range []image.Rectangle{image.Rect(0, 0, 9, 30), image.Rect(10, 10, 16, 20), image.Rect(26, 0, 27, 12)} {
		if err := m.Fill(terrain.Surface, cells, terrain.Blocked); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := m.Place(terrain.Footprint{Cells: image.Rect(20, 3, 26, 9)}); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name   string
		center geom.Vec2
		radius float32
		want   geom.Vec2
	}{
		{"clear", geom.V(22, 15), 1, geom.V(0, 0)},
		{"touching", geom.V(16.25, 15), 1, geom.V(0.75, 0)},
		{"on the wall", geom.V(16, 15), 1, geom.V(1, 0)},
		{"into the crack", geom.V(11, 15), 0.25, geom.V(-1.25, 0)},
		{"too wide for the crack", geom.V(11, 14), 1, geom.V(0, -5)},
		{"wedged in the crack", geom.V(9.5, 15), 0.75, geom.V(0, 0)},
		{"not over the fence", geom.V(25.5, 6.5), 0.5, geom.V(0, 3)},
		{"in a corner", geom.V(29.75, 29.5), 1, geom.V(-0.75, -0.5)},
	} {
		if got := m.WayOut(terrain.Ground, c.center, c.radius); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
