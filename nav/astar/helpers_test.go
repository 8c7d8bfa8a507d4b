package astar_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
)

var small = flow.Body{Radius: 0.5}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func anyCell(m *terrain.Map, random *rand.Rand) image.Point {
	return image.Pt(random.IntN(m.Width()), random.IntN(m.Height()))
}

func openCell(m *terrain.Map, random *rand.Rand) image.Point {
	for {
		if cell := anyCell(m, random); m.Cost(terrain.Ground, cell) != terrain.Blocked {
			return cell
		}
	}
}

// scribble fills a block or a line with one of some costs.
func scribble(m *terrain.Map, random *rand.Rand, costs ...uint8) {
	size := [...]image.Point{{1, 1}, {3, 4}, {1, 25}, {25, 1}, {7, 7}}[random.IntN(5)]
	corner := anyCell(m, random)
	check(m.Fill(0, image.Rectangle{corner, corner.Add(size)}, costs[random.IntN(len(costs))]))
}

func randomMap(random *rand.Rand, side int, costs ...uint8) *terrain.Map {
	m := must(terrain.New(side/2+random.IntN(side), side/2+random.IntN(side), 1))
	for range random.IntN(m.Width() * m.Height() / 70) {
		scribble(m, random, costs...)
	}
	return m
}

// oracle returns the cost to every cell that can be reached, by relaxing steps until nothing changes.
func oracle(m *terrain.Map, from image.Point, options astar.Options) map[image.Point]float64 {
	open := func(x, y int) bool { return m.Cost(terrain.Ground, image.Pt(x, y)) != terrain.Blocked }
	costs := map[image.Point]float64{from: 0}
	for queue := []image.Point{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for k := range 9 {
			step := image.Pt(k%3-1, k/3-1)
			to, length := at.Add(step), math.Hypot(float64(step.X), float64(step.Y))
			if !open(to.X, to.Y) || !open(to.X, at.Y) || !open(at.X, to.Y) || options.FourWay && length > 1 {
				continue
			}
			price := length * float64(m.Cost(terrain.Ground, at))
			if options.Method == astar.BreadthFirst {
				price = 1
			}
			if old, seen := costs[to]; !seen || costs[at]+price < old-1e-9 {
				costs[to], queue = costs[at]+price, append(queue, to)
			}
		}
	}
	return costs
}

func find(grid *astar.Grid, s *astar.GridSearch, from, to geom.Vec2, options astar.Options) astar.Status {
	check(s.Start(grid, from, to, options))
	return s.Run(astar.Unlimited)
}

// wantRoom fails if a body that walks a path overlaps anything by more than slack.
func wantRoom(t *testing.T, m *terrain.Map, radius, slack float32, path []geom.Vec2) {
	t.Helper()
	for i := 1; i < len(path); i++ {
		leg := path[i].Sub(path[i-1])
		for along := float32(0); along <= leg.Len(); along += 0.25 {
			if p := path[i-1].Add(leg.Unit().Scale(along)); m.Depth(terrain.Ground, p, radius) > slack {
				t.Fatalf("a radius of %v has no room at %v, on %v", radius, p, path)
			}
		}
	}
}
