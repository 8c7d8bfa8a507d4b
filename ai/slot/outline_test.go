package slot

import (
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
)

func TestRingsAreEvenAndFacingFindsTheNearestPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		o := outline{center: geom.V(3, -8), axis: geom.Direction(7 * random.Float32())}
		o.half = geom.V(float32(random.IntN(3))*random.Float32()*5, float32(random.IntN(2))*random.Float32()*5)
		r := o.ring(1+9*random.Float32(), 1.1, maxSlots)
		for i := range r.count {
			place := r.place(i)
			step, even := r.place((i+1)%r.count).Sub(place).Len(), 4*r.quarter/float32(r.count)
			if geom.Abs(o.distance(place)-r.out) > 1e-4 || step > 1.01*even || step < 0.92*even {
				t.Fatalf("%+v, %+v: place %d is %v out and %v from the next", o, r, i, o.distance(place), step)
			}
			if got, _ := r.facing(o.project(place, 3*r.out)); got != i {
				t.Fatalf("%+v, %+v: place %d faces %d", o, r, i, got)
			}
		}
	}
}
