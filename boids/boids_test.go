package boids_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/internal/workers"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const dt = 0.1

var rules = []boids.Rules{boids.Usual(0.5), {Range: 6, Space: 3, Separation: 0.4, Alignment: 3, Cohesion: 2, Seek: 1, Budget: 2.5, Cruise: 0.7}}

// scatter puts boids on multiples of 1/64, so that the oracle agrees on who is in range.
func scatter(seed uint64, n int, side float64, mixed bool) *boids.Agents {
	random, a := rand.New(rand.NewPCG(seed, 1)), &boids.Agents{Hide: 1}
	within := func(limit float64) float32 { return float32(math.Round((2*random.Float64()-1)*limit*64) / 64) }
	for row := range n {
		a.X, a.Y, a.VX, a.VY = append(a.X, within(side/2)), append(a.Y, within(side/2)), append(a.VX, within(1)), append(a.VY, within(1))
		a.PrefX, a.PrefY, a.MaxSpeed = append(a.PrefX, within(3)*float32(row%4)), append(a.PrefY, within(3)*float32(row%4)), append(a.MaxSpeed, 2+within(0.5))
		a.Flock, a.Class, a.Flags = append(a.Flock, 1), append(a.Class, 0), append(a.Flags, 0)
		if mixed {
			a.Flock[row], a.Class[row], a.Flags[row] = boids.Flock(1+random.IntN(2)), terrain.Class(random.IntN(4)), uint8(random.IntN(10)/9)
		}
	}
	return a
}

func newSolver(t *testing.T, set isa.Set, run soa.Runner) *boids.Solver {
	t.Helper()
	solver, err := boids.NewSolver(set, dt, run)
	if err != nil {
		t.Fatal(err)
	}
	solver.SetRules(rules)
	return solver
}

func steer(solver *boids.Solver, a *boids.Agents) (x, y []float32) {
	x, y = make([]float32, len(a.X)), make([]float32, len(a.X))
	solver.Bin(a)
	solver.Steer(a, x, y)
	return x, y
}

func at(x, y []float32, row int) complex128 { return complex(float64(x[row]), float64(y[row])) }

func times(v complex128, factor float64) complex128 { return v * complex(factor, 0) }

func limit(v complex128, most float64) complex128 {
	if cmplx.Abs(v) > most {
		return times(v, most/cmplx.Abs(v))
	}
	return v
}

// oracle is the documented rules over all pairs. It also tells how many urges the budget met in full.
func oracle(a *boids.Agents, row int) (next complex128, met int) {
	r, speed, velocity := rules[a.Flock[row]-1], float64(a.MaxSpeed[row]), at(a.VX, a.VY, row)
	var away, toMates, faster complex128
	var mates float64
	for other := range a.X {
		if other == row || a.Flags[other] != 0 || (a.Class[other] == terrain.Air) != (a.Class[row] == terrain.Air) {
			continue
		}
		offset := at(a.X, a.Y, other) - at(a.X, a.Y, row)
		distance := math.Sqrt(real(offset * cmplx.Conj(offset)))
		if distance < float64(r.Space) {
			away -= times(offset, 1/distance*float64(r.Space)/distance)
		}
		if distance < float64(r.Range) && a.Flock[other] == a.Flock[row] {
			toMates, faster, mates = toMates+offset, faster+at(a.VX, a.VY, other)-velocity, mates+1
		}
	}
	want, left := limit(at(a.PrefX, a.PrefY, row), speed), float64(r.Budget)*speed
	if want == 0 && velocity != 0 {
		want = times(velocity, float64(r.Cruise)*speed/cmplx.Abs(velocity))
	}
	next = velocity
	for _, request := range []complex128{
		times(away, float64(r.Separation)*speed), times(faster, float64(r.Alignment)/max(mates, 1)),
		times(toMates, float64(r.Cohesion/r.Range)*speed/max(mates, 1)), times(want-velocity, float64(r.Seek)),
	} {
		next += times(limit(request, left), dt)
		if left = max(left-cmplx.Abs(request), 0); left > 0 {
			met++
		}
	}
	return limit(next, speed), met
}

func TestAgreesWithAllPairs(t *testing.T) {
	var byUrgesMet [5]int
	for seed, side := range []float64{25, 60, 60, 400, 1} {
		a := scatter(uint64(seed), min(1100, int(side*side)), side, seed != 1)
		for row := range a.X { // Boids on one point part by a rule of their own.
			for other := range row {
				if at(a.X, a.Y, row) == at(a.X, a.Y, other) {
					a.Flags[row] = 1
				}
			}
		}
		x, y := steer(newSolver(t, isa.Auto, soa.Serial{}), a)
		for row := range x {
			want, met := oracle(a, row)
			if byUrgesMet[met]++; a.Flags[row] != 0 {
				want = 0
			}
			if near := cmplx.Abs(at(x, y, row)-want) < 1e-3; !near {
				t.Fatalf("side %v, boid %d: velocity %v, want %v", side, row, at(x, y, row), want)
			}
		}
	}
	if slices.Contains(byUrgesMet[:], 0) {
		t.Errorf("the budget did not run out at every urge: %v", byUrgesMet)
	}
}

func TestSameBitsEverywhere(t *testing.T) {
	pool := workers.New(3)
	defer pool.Close()
	for seed, side := range []float64{0, 3, 50, 1e4} { // The first two are piles, which are sampled.
		a := scatter(uint64(seed), 1500, side, seed%2 == 0)
		wantX, wantY := steer(newSolver(t, isa.Portable, soa.Serial{}), a)
		for _, set := range isa.Available() {
			if x, y := steer(newSolver(t, set, pool), a); !slices.Equal(x, wantX) || !slices.Equal(y, wantY) {
				t.Errorf("side %v: %v differs from the portable back end", side, set)
			}
		}
	}
}
