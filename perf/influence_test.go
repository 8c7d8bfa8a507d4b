package perf

import (
	"image"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
)

func TestTheBaselineStampsWhatInfluenceDoes(t *testing.T) {
	world, err := Uniform.Start(500, kernel.Config{Model: kernel.ORCA})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	m, err := addTwoLayers(world)
	if err != nil || m.Size() != image.Pt(influenceSide, influenceSide) {
		t.Fatal(m, err)
	}
	stamps, err := world.AddPresence(m, "stamps", kernel.Stance{}, influence.Source{Radius: stampCells * m.Config().CellSize})
	if err != nil {
		t.Fatal(err)
	}
	baseline := newStamper(m.Config())
	baseline.stamp(world.View())
	world.Step()
	for y := range influenceSide {
		for x, got := range stamps.Row(y) {
			if want := baseline.layers[0][y][x] - baseline.layers[1][y][x]; geom.Abs(got-want) > 1e-4 {
				t.Fatalf("cell (%d, %d) is %v, and %v in the baseline", x, y, got, want)
			}
		}
	}
	r := results(t, Options{Names: []string{"influence"}, Agents: []int{50}, Ticks: 2})[0]
	if !slices.Contains(r.Stages, "influence") || len(r.Figures) != 4 {
		t.Errorf("the figures are %v", r.Figures)
	}
}
