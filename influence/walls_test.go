package influence

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// regions numbers the parts of a terrain that are connected on foot, from 1.
func regions(ground *terrain.Map) map[image.Point]int {
	region := map[image.Point]int{}
	for seed := range points(ground.Cells()) {
		for queue, number := []image.Point{seed}, len(region)+1; len(queue) > 0; queue = queue[1:] {
			if at := queue[0]; region[at] == 0 && !ground.SolidCell(terrain.Ground, at) {
				region[at] = number
				queue = append(queue, at.Add(steps[0]), at.Add(steps[1]), at.Add(steps[2]), at.Add(steps[3]))
			}
		}
	}
	return region
}

func TestNoLinkCrossesBetweenRegions(t *testing.T) {
	forSeeds(t, 30, func(rng *rand.Rand) {
		m := randomMap(rng, 8)
		region := regions(m.ground)
		regionOf := func(cell image.Point) int { return region[m.ground.CellAt(m.spots[m.index(cell)])] }
		for cell := range points(m.cells()) {
			for _, step := range steps {
				if next := cell.Add(step); m.linked(cell, step) &&
					(regionOf(cell) == 0 || regionOf(cell) != regionOf(next) || !m.linked(next, step.Mul(-1))) {
					t.Errorf("%v is linked to %v", cell, next)
				}
			}
		}
	})
}

func TestCellsAreLinkedWhereTheGroundBetweenIsOpen(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		m := randomMap(rng, 8)
		for cell := range points(m.cells()) {
			for _, step := range steps {
				next := cell.Add(step)
				open := next.In(m.cells())
				for at := range points(m.plotsOf(cell).Union(m.plotsOf(next)).Intersect(m.ground.Cells())) {
					open = open && !m.ground.SolidCell(terrain.Ground, at)
				}
				if open && !m.linked(cell, step) {
					t.Errorf("%v is not linked to %v", cell, next)
				}
			}
		}
	})
}

func TestEditsGiveWhatAFreshSurveyDoes(t *testing.T) {
	forSeeds(t, 25, func(rng *rand.Rand) {
		ground := must(terrain.New(90, 80, 1))
		addWalls(rng, ground, 25)
		m := must(New(ground, Config{CellSize: float32(2 + rng.IntN(2))}))
		var placed []terrain.FootprintID
		for range 12 {
			at := image.Pt(rng.IntN(85), rng.IntN(75))
			cells := image.Rectangle{at, at.Add(image.Pt(1+rng.IntN(5), 1+rng.IntN(5)))}
			switch pick := rng.IntN(4); {
			case pick == 0 && len(placed) > 0:
				check(ground.Lift(placed[0]))
				placed = placed[1:]
			case pick == 1:
				check(ground.Fill(0, cells, terrain.Open))
			default:
				placed = append(placed, must(ground.Place(terrain.Footprint{Cells: cells})))
			}
			update(m, Agents{}, 1)
			fresh := must(New(ground, Config{CellSize: m.config.CellSize}))
			if !slices.Equal(m.links, fresh.links) || !slices.Equal(m.plots, fresh.plots) || !slices.Equal(m.spots, fresh.spots) ||
				!slices.Equal(m.bandLinks, fresh.bandLinks) || !slices.Equal(m.walled, fresh.walled) || m.splits != fresh.splits {
				t.Errorf("after an edit of %v", cells)
			}
		}
	})
}

// A wall one terrain cell thick holds wherever it cuts the cells, and a door one wide lets influence through.
func TestThinWallsAndNarrowDoors(t *testing.T) {
	for wall := 16; wall < 20; wall++ {
		for door := 8; door < 12; door++ {
			ground := must(terrain.New(40, 20, 1))
			check(ground.Fill(0, image.Rect(wall, 0, wall+1, 20), terrain.Blocked))
			m := must(New(ground, Config{}))
			l := must(m.AddSource("a", Source{Radius: 12, Spread: 10, Steps: 12}))
			inside, outside := geom.V(float32(wall)-0.5, 2), geom.V(float32(wall)+1.5, 2)
			for _, pair := range [][2]geom.Vec2{{inside, outside}, {outside, inside}} {
				update(m, Agents{}, 10)
				update(m, agentsAt(pair[0]), 1)
				if here, there := l.At(pair[0]), l.At(pair[1]); here < 0.5 || there != 0 {
					t.Fatalf("wall at %d: %v beside the agent at %v, and %v behind the wall", wall, here, pair[0], there)
				}
			}
			check(ground.Fill(0, image.Rect(wall, door, wall+1, door+1), terrain.Open))
			if update(m, agentsAt(inside), 2); l.At(outside) < 0.1 {
				t.Fatalf("wall at %d, door at %d: %v behind it", wall, door, l.At(outside))
			}
		}
	}
}

func TestPolygonsOnThePlaneAndClasses(t *testing.T) {
	ground := terrain.Plane()
	config := Config{Bounds: geom.R(-50, -20, 50, 20), CellSize: 4}
	walkers := must(New(ground, config))
	config.Class = terrain.Air
	flyers := must(New(ground, config))
	check(ground.AddObstacle([]geom.Vec2{geom.V(-9, -30), geom.V(11, 30)}, 0))
	for m, passes := range map[*Map]bool{walkers: false, flyers: true} {
		l := must(m.AddSource("a", Source{Radius: 20, Spread: 20, Steps: 30}))
		update(m, agentsAt(geom.V(-2, 0)), 1)
		if here, there := l.At(geom.V(-40, 0)), l.At(geom.V(5, 0)); here == 0 || there > 0 != passes {
			t.Errorf("%v: %v on the agent's side and %v on the other", m.config.Class, here, there)
		}
	}
}
