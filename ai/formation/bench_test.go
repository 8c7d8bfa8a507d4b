package formation_test

import (
	"fmt"
	"image"
	"testing"
	"time"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// BenchmarkMove orders a square block onto open ground, and onto a shore where half of its slots must move.
func BenchmarkMove(b *testing.B) {
	for _, side := range []int{10, 100} {
		for name, x := range map[string]float32{"open": 400, "shore": 600} {
			b.Run(fmt.Sprintf("members=%d/%s", side*side, name), func(b *testing.B) {
				d := newDrill(b, kernel.Config{Terrain: walled(b, 800, 500, image.Rect(600, 0, 800, 500))})
				d.block(geom.V(100, 250), side, side, 0.5, 4)
				d.order(formation.Plan{})
				for b.Loop() {
					ok(b, d.Redirect(d.id, formation.Plan{At: geom.V(x, 250)}))
				}
			})
		}
	}
}

// BenchmarkSquads gives the share of the tick that 256 formations of 40 take.
func BenchmarkSquads(b *testing.B) {
	for name, distance := range map[string]float32{"marching": 1e4, "standing": 0} {
		b.Run(name, func(b *testing.B) {
			d := newDrill(b, kernel.Config{})
			for i := range 256 {
				at := geom.V(float32(i%16), float32(i/16)).Scale(20)
				_, err := d.Move(d.block(at, 8, 5, 0.5, 4), formation.Plan{At: at.Add(geom.V(distance, 0)), Shape: formation.Box(8)})
				ok(b, err)
			}
			d.run(3)
			var ours time.Duration
			for b.Loop() {
				d.world.Step()
				for _, stage := range d.world.Timings().Stages {
					if stage.Name == "formation" || stage.Name == "guide" {
						ours += stage.Time
					}
				}
			}
			b.ReportMetric(float64(ours)/float64(b.N*len(d.ids)), "ns/member-tick")
			b.ReportMetric(100*float64(ours)/float64(b.Elapsed()), "%-of-tick")
		})
	}
}
