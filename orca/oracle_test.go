package orca_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
)

// The oracle shares nothing with the kernels: it works on complex128, finds the cone by
// trigonometry, and solves the programs by trying every vertex.

type plane struct {
	normal complex128
	offset float64
}

func dot(a, b complex128) float64 { return real(a)*real(b) + imag(a)*imag(b) }

func times(a complex128, s float64) complex128 { return a * complex(s, 0) }

func point(x, y float32) complex128 { return complex(float64(x), float64(y)) }

func oraclePlane(c *crowd, i, j int, horizon, dt float64) plane {
	own := point(c.VX[i], c.VY[i])
	offset, closing := point(c.X[j], c.Y[j])-point(c.X[i], c.Y[i]), own-point(c.VX[j], c.VY[j])
	radius := float64(c.Radius[i] + c.Radius[j])
	widest := math.Pi // of the angle between the normal and the way back
	if cmplx.Abs(offset) <= radius {
		horizon = dt
	} else {
		widest = math.Acos(radius / cmplx.Abs(offset))
	}
	tip := times(offset, 1/horizon)
	angle := min(max(cmplx.Phase((closing-tip)/-offset), -widest), widest)
	normal := cmplx.Rect(1, cmplx.Phase(-offset)+angle)
	return plane{normal, dot(normal, own) + (radius/horizon-dot(normal, closing-tip))/2}
}

func worstViolation(planes []plane, v complex128) float64 {
	worst := 0.0
	for _, p := range planes {
		worst = max(worst, p.offset-dot(p.normal, v))
	}
	return worst
}

// vertices lists where boundaries cross each other and the speed limit.
func vertices(lines []plane, speed float64) (all []complex128) {
	for i, p := range lines {
		foot, along := times(p.normal, p.offset/dot(p.normal, p.normal)), p.normal*1i
		half := math.Sqrt((speed*speed - dot(foot, foot)) / dot(along, along))
		all = append(all, foot+times(along, half), foot-times(along, half))
		for _, q := range lines[:i] {
			all = append(all, foot+times(along, (q.offset-dot(q.normal, foot))/dot(q.normal, along)))
		}
	}
	return all
}

// oracleSolve returns the least worst violation and, if that is zero, the best velocity.
func oracleSolve(planes []plane, speed float64, want complex128) (best complex128, least float64) {
	want = times(want, min(1, speed/cmplx.Abs(want)))
	candidates := append(vertices(planes, speed), want)
	for i, p := range planes {
		candidates = append(candidates, want+times(p.normal, p.offset-dot(p.normal, want)), times(p.normal, speed))
		var ties []plane
		for _, q := range planes[:i] {
			ties = append(ties, plane{q.normal - p.normal, q.offset - p.offset})
		}
		candidates = append(candidates, vertices(ties, speed)...)
	}
	best, least = cmplx.Inf(), math.Inf(1)
	for _, v := range candidates {
		if cmplx.Abs(v) <= speed+1e-9 {
			violation := worstViolation(planes, v)
			least = min(least, violation)
			if violation < 1e-9 && cmplx.Abs(v-want) < cmplx.Abs(best-want) {
				best = v
			}
		}
	}
	return best, least
}

func TestVelocitiesMatchOracle(t *testing.T) {
	const dt, horizon, reach, n = 0.1, 2, 2.3, 150
	rng := rand.New(rand.NewPCG(11, 12))
	square := func(side float32) geom.Vec2 { return geom.V(rng.Float32()-0.5, rng.Float32()-0.5).Scale(side) }
	lattice := func(i int, spacing float32) geom.Vec2 { return geom.V(float32(i%12), float32(i/12)).Scale(spacing) }
	scenes := []struct {
		name string
		body func(i int) (pos, vel geom.Vec2, radius float32)
	}{
		{"random", func(int) (_, _ geom.Vec2, _ float32) { return square(25), square(2), 0.2 + rng.Float32()/2 }},
		{"overlapping", func(int) (_, _ geom.Vec2, _ float32) { return square(14), square(2), 0.5 }},
		{"lattice", func(i int) (_, _ geom.Vec2, _ float32) { return lattice(i, 1.25), square(2), 0.5 }},
		{"marching lattice", func(i int) (_, _ geom.Vec2, _ float32) { return lattice(i, 1.25), geom.V(1, 0), 0.5 }},
		{"squeezed lattice", func(i int) (_, _ geom.Vec2, _ float32) { return lattice(i, 0.875), geom.Vec2{}, 0.5 }},
	}
	feasible, jammed := 0, 0
	for _, scene := range scenes {
		var before crowd
		for i := range n {
			pos, vel, radius := scene.body(i)
			before.add(body{Pos: pos, Vel: vel, Radius: radius, MaxSpeed: 1.5, Preferred: square(5)})
		}
		after := solveOnEveryBackEnd(t, &before, orca.Config{Dt: dt, MaxNeighbors: 32, NeighborDist: reach, TimeHorizon: horizon}, nil)
		for i := range n {
			var planes []plane
			for j := range n {
				if j != i && geom.V(before.X[j]-before.X[i], before.Y[j]-before.Y[i]).Len() < reach {
					planes = append(planes, oraclePlane(&before, i, j, horizon, dt))
				}
			}
			got := point(after.VX[i], after.VY[i])
			best, least := oracleSolve(planes, 1.5, point(before.PrefX[i], before.PrefY[i]))
			wrong := cmplx.IsNaN(got) || cmplx.Abs(got) > 1.5001 || worstViolation(planes, got) > least+1e-4
			if least < 1e-9 {
				feasible++
				wrong = wrong || cmplx.Abs(got-best) > 1e-3
			} else {
				jammed++
			}
			if wrong {
				t.Errorf("%s, agent %d: got %v, violating by %v; want %v, by %v", scene.name, i, got, worstViolation(planes, got), best, least)
			}
		}
	}
	if feasible < n || jammed < n {
		t.Errorf("%d feasible and %d jammed agents: the scenes must test both programs", feasible, jammed)
	}
}

func sameBits(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

func TestConfigErrors(t *testing.T) {
	for _, config := range []orca.Config{
		{}, {Dt: 1, MaxNeighbors: 33}, {Dt: 1, TimeHorizon: -1}, {Dt: 1, NeighborDist: float32(math.NaN())}, {Dt: 1, ISA: isa.Set(99)},
	} {
		if _, err := orca.NewSolver(config, 1); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
