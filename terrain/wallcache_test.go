package terrain_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func TestWallCacheAnswersAsTheMapDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, areas := range []int{1, 3000} { // one that overflows, and one that does not
		const cell = 0.3
		ground, err := terrain.New(200, 30, cell)
		if err != nil {
			t.Fatal(err)
		}
		if err := ground.AddObstacle([]geom.Vec2{{X: 3, Y: 2}, {X: 5, Y: 4}}, 0); err != nil {
			t.Fatal(err)
		}
		var cache terrain.WallCache
		cache.Reserve(areas)
		walls := 0
		for range 150 {
			for range rng.IntN(3) * rng.IntN(7) {
				corner, size := image.Pt(rng.IntN(130), rng.IntN(29)), image.Pt(1+rng.IntN(2)*rng.IntN(70), 1)
				cost := []uint8{terrain.Open, terrain.Open, terrain.Blocked}[rng.IntN(3)]
				if err := ground.Fill(0, image.Rectangle{Min: corner, Max: corner.Add(size)}, cost); err != nil {
					t.Fatal(err)
				}
			}
			for range 100 {
				corner := geom.V(float32(rng.IntN(400))/2-1, float32(rng.IntN(60))/2-1) // often on a cell's edge
				size := geom.V(rng.Float32(), rng.Float32()).Scale([]float32{0, 4, 4, 40}[rng.IntN(4)])
				area, class := geom.Rect{Min: corner.Scale(cell), Max: corner.Add(size).Scale(cell)}, []terrain.Class{terrain.Ground, terrain.Air}[rng.IntN(9)/8]
				want := ground.Walls(class, area, nil)
				if got := cache.Walls(ground, class, area, nil); !slices.Equal(got, want) {
					t.Fatalf("%v: got %v, want %v", area, got, want)
				}
				walls += len(want)
			}
		}
		if walls < 10000 {
			t.Errorf("only %d walls were compared", walls)
		}
	}
}
