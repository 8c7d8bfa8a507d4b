package scenario

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// discsOf returns the agents in file order.
func discsOf(run *Run) []disc {
	view := run.World.View()
	discs := make([]disc, len(view.IDs))
	for row, id := range view.IDs {
		discs[id.Slot()] = disc{view.X[row], view.Y[row], view.Radius[row], int32(id.Slot())}
	}
	return discs
}

// leastRatio is the brute-force oracle of overlap.
func leastRatio(discs []disc) float64 {
	least := 1.0
	for i, a := range discs {
		for _, b := range discs[:i] {
			dx, dy := float64(a.x)-float64(b.x), float64(a.y)-float64(b.y)
			least = min(least, math.Sqrt(dx*dx+dy*dy)/(float64(a.radius)+float64(b.radius)))
		}
	}
	return least
}

func TestPlacementOverlapsNothing(t *testing.T) {
	for name, text := range map[string]string{
		"one":        "[[group]]\ncount = 1\narea = [3, 3, 3, 3]",
		"square":     "[[group]]\ncount = 25\narea = [0, 0, 4, 4]",
		"line":       "[[group]]\ncount = 40\narea = [0, 2, 40, 2]",
		"hexagonal":  "[[group]]\ncount = 470\narea = [0, 0, 20, 20]",
		"far away":   "[[group]]\ncount = 300\narea = [1e6, -1e6, 1000020, -999980]",
		"same area":  "[[group]]\ncount = 200\narea = [0, 0, 20, 20]\n[[group]]\ncount = 200\narea = [0, 0, 20, 20]",
		"sizes":      "[[group]]\nradius = 0.1\ncount = 400\narea = [0, 0, 20, 20]\n[[group]]\nradius = 2\ncount = 12\narea = [0, 0, 20, 20]",
		"listed":     "[[group]]\ncount = 150\narea = [0, 0, 20, 20]\n[[group]]\nradius = 4\nat = [[5, 5], [15, 15]]",
		"ranks":      "[[group]]\ncount = 150\narea = [0, 0, 20, 20]\n[[group]]\ncount = 36\narea = [5, 5, 10, 10]\nspacing = 1",
		"thin alley": "[terrain]\nsize = [240, 40]\ncell_size = 0.25\n[[block]]\nrect = [0, 0, 60, 3.5]\n[[block]]\nrect = [0, 4.75, 60, 10]\n[[group]]\ncount = 35\narea = [0, 0, 60, 10]",
		"walls": `terrain = { size = [40, 30], generate = "battlefield", seed = 4 }
			block = [{ rect = [5, 5, 9, 20] }]
			obstacle = [{ points = [[12, 2], [30, 6], [14, 14]] }, { points = [[10, 25], [38, 17]] }]
			group = [{ count = 350, area = [-5, -5, 50, 50] }]`,
	} {
		for seed := range 4 {
			s := parse(t, fmt.Sprintf("seed = %d\n%s", seed, text))
			run := start(t, s, Options{Workers: 1})
			discs := discsOf(run)
			if ratio := leastRatio(discs); ratio < 1 {
				t.Errorf("%s, seed %d: bodies overlap by %v", name, seed, 1-ratio)
			}
			for i, d := range discs {
				g := s.groups[run.groupOf[i]]
				if run.ground.Depth(terrain.Ground, d.centre(), d.radius) > 0 || g.listed == nil && !g.area.Contains(d.centre()) {
					t.Fatalf("%s, seed %d: %v is in a wall or outside its area", name, seed, d)
				}
			}
		}
	}
}

func TestPlacementIsEvenAndSeeded(t *testing.T) {
	place := func(seed, count int) []disc {
		return discsOf(start(t, parse(t, fmt.Sprintf("seed = %d\n[[group]]\ncount = %d\narea = [0, 0, 90, 60]", seed, count)), Options{Workers: 1}))
	}
	for _, count := range []int{600, 3000, 6000} {
		discs := place(1, count)
		var tiles [6]int
		for _, d := range discs {
			tiles[min(int(d.x/30), 2)+3*min(int(d.y/30), 1)]++
		}
		if slices.Min(tiles[:]) < count/6*85/100 || slices.Max(tiles[:]) > count/6*115/100 {
			t.Errorf("%d agents fall into six equal tiles as %v", count, tiles)
		}
		if !slices.Equal(discs, place(1, count)) || slices.Equal(discs, place(2, count)) {
			t.Errorf("the places of %d agents do not follow the seed", count)
		}
	}
}

func TestPairFinderAgreesWithBruteForce(t *testing.T) {
	var finder pairFinder
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 0))
		discs := make([]disc, rng.IntN(120))
		side, sizes := float32(math.Pow(10, 6*rng.Float64()-3)), 4*float64(seed%3)
		for i := range discs {
			discs[i] = disc{side * (rng.Float32() - 0.5), side * (rng.Float32() - 0.5), float32(math.Exp2(-sizes * rng.Float64())), int32(i)}
		}
		want := leastRatio(discs)
		got := finder.closest(slices.Clone(discs), pair{ratio: 1})
		if math.Abs(float64(got.ratio)-want) > 2*coincident {
			t.Fatalf("seed %d: ratio %v, want %v", seed, got.ratio, want)
		}
		if want < 1 && math.Abs(leastRatio([]disc{discs[got.a], discs[got.b]})-want) > 2*coincident {
			t.Fatalf("seed %d: %v is not the closest pair", seed, got)
		}
	}
}

func TestPairFinderSeesOnePairAmongMany(t *testing.T) {
	var finder pairFinder
	for odd := 0; odd < 6000; odd += 499 {
		discs := latticeOfDiscs(6000, 1.5)
		discs[odd+1].x = discs[odd].x + 0.75
		discs[odd+1].y = discs[odd].y
		if got := finder.closest(discs, pair{ratio: 1}); got != (pair{0.75, int32(odd), int32(odd + 1)}) {
			t.Errorf("found %v, want agents %d and %d", got, odd, odd+1)
		}
	}
}

func latticeOfDiscs(n int, spacing float32) []disc {
	discs := make([]disc, n)
	for i := range discs {
		discs[i] = disc{float32(i%331) * spacing, float32(i/331) * spacing, 0.5, int32(i)}
	}
	return discs
}

func TestBattlefieldIsConnected(t *testing.T) {
	ground, err := Battlefield(200, 150, 1, 9)
	must(t, err)
	open := map[geom.Vec2]bool{}
	var frontier []geom.Vec2
	for i, cost := range ground.Costs(terrain.Ground) {
		if cell := geom.V(float32(i%200), float32(i/200)); cost != terrain.Blocked {
			open[cell], frontier = true, []geom.Vec2{cell}
		}
	}
	if share := float64(len(open)) / (200 * 150); share < 0.6 || share > 0.97 {
		t.Errorf("%.2f of the map is open", share)
	}
	for ; len(frontier) > 0; frontier = frontier[1:] {
		if p := frontier[0]; open[p] {
			delete(open, p)
			frontier = append(frontier, geom.V(p.X-1, p.Y), geom.V(p.X+1, p.Y), geom.V(p.X, p.Y-1), geom.V(p.X, p.Y+1))
		}
	}
	if len(open) > 0 {
		t.Errorf("%d open cells are cut off", len(open))
	}
}

func BenchmarkPlace(b *testing.B) {
	for _, count := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := parse(b, fmt.Sprintf("[[group]]\ncount = %d\narea = [0, 0, %[2]v, %[2]v]", count, 1.3*math.Sqrt(float64(count))))
			for b.Loop() {
				_, err := s.place(terrain.Plane())
				must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/agent")
		})
	}
}

func BenchmarkPairFinder(b *testing.B) {
	const n = 100_000
	giants := latticeOfDiscs(n, 1.1)
	giants[0] = disc{-500, -500, 400, 0}
	for name, discs := range map[string][]disc{"jam": latticeOfDiscs(n, 0.95), "stack": latticeOfDiscs(n, 1e-4), "giant": giants} {
		b.Run(name, func(b *testing.B) {
			var finder pairFinder
			for b.Loop() {
				finder.closest(discs, pair{ratio: 1})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/agent")
		})
	}
}
