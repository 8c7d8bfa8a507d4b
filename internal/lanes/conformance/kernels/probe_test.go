package kernels

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
)

func newProbe(size int) *Probe {
	rng := rand.New(rand.NewPCG(uint64(size), 1))
	special := []float64{0, math.Copysign(0, -1), 1, -1, 1e-42, 3e38, math.Inf(1), math.Inf(-1), math.NaN()}
	number := func() float32 {
		if rng.IntN(3) == 0 {
			return float32(special[rng.IntN(len(special))])
		}
		return float32(rng.NormFloat64() * 10)
	}
	p := &Probe{Size: size, Stride: max(size+lanes.MaxWidth, lanes.LookupSize)}
	for range p.Stride {
		p.X, p.Y, p.N = append(p.X, number()), append(p.Y, number()), append(p.N, rng.Int32N(int32(size)))
		p.Rows = append(p.Rows, Row{geom.V(number(), number()), geom.V(number(), number()), number(), rng.Int32N(99)})
		p.Wides = append(p.Wides, Wide{p.Rows[len(p.Rows)-1], geom.V(0, number())})
		p.Mirror = append(p.Mirror, int32(max(size-1-len(p.Mirror), 0)))
	}
	p.Out, p.Kept = slices.Repeat([]float32{-7}, Results*p.Stride), make([]float32, p.Stride)
	p.Copies = make([]Wide, size)
	return p
}

// same lets NaNs differ: their bits are up to the CPU, which is why none may be stored.
func same(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

func TestBackEndsMatchTheSource(t *testing.T) {
	for size := 1; size < 200; size += 1 + size/8 {
		want := newProbe(size)
		want.probe()
		for _, set := range isa.Available() {
			got := newProbe(size)
			got.Probe(set)
			for i := range want.Out {
				if !same(got.Out[i], want.Out[i]) {
					t.Fatalf("%v, size %d: result %d of input %d is %v, want %v", set, size, i/want.Stride, i%want.Stride, got.Out[i], want.Out[i])
				}
			}
			if fmt.Sprint(got.Copies) != fmt.Sprint(want.Copies) {
				t.Fatalf("%v, size %d: the rows that it stores differ", set, size)
			}
			if !slices.Equal(got.Kept[:got.Count], want.Kept[:want.Count]) || got.Least != want.Least || got.Most != want.Most {
				t.Fatalf("%v, size %d: packing or reducing differs", set, size)
			}
		}
	}
}
