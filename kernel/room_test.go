package kernel_test

import (
	"errors"
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestSpotsNearAPointAreFreeAndOnItsSideOfAWall(t *testing.T) {
	w, like := onMap(t, 60, 40, image.Rect(20, 0, 22, 40)), walker(23, 20)
	for range 3 {
		spots := must(w.SpotsNear(like, 30))
		if len(spots) != 30 {
			t.Fatalf("%d spots", len(spots))
		}
		for _, spot := range spots {
			if spot.X < 22 || spot.Sub(like.Pos).Len() > 12 || w.Config().Terrain.Depth(terrain.Ground, spot, 0.5) > 0.01 {
				t.Errorf("spot %v", spot)
			}
			for _, id := range w.View().IDs {
				if posOf(w, id).Sub(spot).Len() < 0.999 {
					t.Errorf("spot %v is taken", spot)
				}
			}
			must(w.Spawn(walker(spot.X, spot.Y)))
		}
	}
	like.Pos = geom.V(-5, 0)
	if _, err := w.SpotsNear(like, 1); !errors.Is(err, kernel.ErrInvalid) {
		t.Errorf("off the map: %v", err)
	}
}
