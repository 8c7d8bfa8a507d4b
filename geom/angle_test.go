package geom_test

import (
	"math"
	"testing"

	"github.com/throng/throng/geom"
)

func TestDirection(t *testing.T) {
	for angle := float32(-20); angle < 20; angle += 0.0137 {
		sin, cos := math.Sincos(float64(angle))
		if got := geom.Direction(angle); math.Hypot(float64(got.X)-cos, float64(got.Y)-sin) > 6e-8 {
			t.Fatalf("Direction(%v) is %v, want (%v, %v)", angle, got, cos, sin)
		}
	}
	if got := geom.V(2, 0).Turn(geom.Direction(math.Pi / 2)); got.Sub(geom.V(0, 2)).Len() > 1e-6 {
		t.Errorf("a quarter turn of (2, 0) is %v", got)
	}
}
