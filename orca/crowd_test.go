package orca_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// crowd is the least that a user of this package writes round it.
type crowd struct {
	orca.Agents
	index grid.Index
}

type body struct {
	Pos, Vel, Preferred geom.Vec2
	Radius, MaxSpeed    float32
}

func (c *crowd) add(b body) {
	c.X, c.Y, c.VX, c.VY = append(c.X, b.Pos.X), append(c.Y, b.Pos.Y), append(c.VX, b.Vel.X), append(c.VY, b.Vel.Y)
	c.Radius, c.MaxSpeed = append(c.Radius, b.Radius), append(c.MaxSpeed, b.MaxSpeed)
	c.PrefX, c.PrefY = append(c.PrefX, b.Preferred.X), append(c.PrefY, b.Preferred.Y)
}

func (c *crowd) solve(s *orca.Solver, ground *terrain.Map) {
	c.index.Build(soa.Serial{}, grid.Points{X: c.X, Y: c.Y}, grid.StripHeight(c.Radius[0]))
	s.Solve(soa.Serial{}, &c.index, c.Agents, ground)
}

func (c *crowd) move(dt float32) {
	for i := range c.X {
		c.X[i] += float32(c.VX[i] * dt)
		c.Y[i] += float32(c.VY[i] * dt)
	}
}

func newSolver(t testing.TB, config orca.Config) *orca.Solver {
	s, err := orca.NewSolver(config, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// BenchmarkSolve bins and solves one moment of a crowd, roomy or jammed, over and over.
func BenchmarkSolve(b *testing.B) {
	const n, dt = 10_000, 0.1
	for _, spacing := range []float32{1.83, 1.2} {
		for _, set := range isa.Available() {
			b.Run(fmt.Sprintf("spacing=%v/%v", spacing, set), func(b *testing.B) {
				rng, side := rand.New(rand.NewPCG(1, 1)), int(math.Sqrt(n))
				var c crowd
				for i := range n {
					pos := geom.V(float32(i%side)+rng.Float32()/8, float32(i/side)+rng.Float32()/8).Scale(spacing)
					goal := geom.V(rng.Float32(), rng.Float32()).Scale(float32(side) * spacing)
					c.add(body{Pos: pos, Radius: 0.5, MaxSpeed: 1.5, Preferred: goal.Sub(pos)})
				}
				s := newSolver(b, orca.Config{ISA: set, Dt: dt, NeighborDist: 5, TimeHorizon: 2})
				for range 50 {
					c.solve(s, nil)
					c.move(dt)
				}
				vx, vy := append([]float32(nil), c.VX...), append([]float32(nil), c.VY...)
				for b.Loop() {
					copy(c.VX, vx)
					copy(c.VY, vy)
					c.solve(s, nil)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/agent")
			})
		}
	}
}
