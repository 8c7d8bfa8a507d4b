package mesh_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/terrain"
)

// allRows checks every row of every map against the oracle, which takes minutes.
var allRows = os.Getenv("THRONG_ALL_ROWS") != ""

// excess tallies how much longer than the best the paths are.
type excess struct{ sum, worst, count float64 }

func (e *excess) add(t *testing.T, length, best float64) {
	if length < best-0.01 {
		t.Fatalf("a path of %v beats the best, %v", length, best)
	}
	if best > 0 {
		e.sum, e.worst, e.count = e.sum+length/best-1, max(e.worst, length/best-1), e.count+1
	}
}

func (e *excess) check(t *testing.T) {
	t.Logf("%.0f paths: %.3f%% over on average, %.2f%% at worst", e.count, 100*e.sum/e.count, 100*e.worst)
	if !(e.sum/e.count <= 0.01 && e.worst <= 0.1) {
		t.Error("the limits are 1% and 10%")
	}
}

func length(points []mesh.Waypoint) (sum float64) {
	for i := 1; i < len(points); i++ {
		sum += float64(points[i].Sub(points[i-1].Vec2).Len())
	}
	return sum
}

// walked returns the length of a path that must keep out of blocked cells, or infinity if there is none.
func walked(t *testing.T, ground *terrain.Map, query *mesh.Query, from, to mesh.Point) float64 {
	path := query.Find(from, to)
	for i := 1; i < len(path.Points); i++ {
		if entersBlockedCell(ground, path.Points[i-1].Vec2, path.Points[i].Vec2) {
			t.Fatalf("from %v to %v, leg %d enters a blocked cell: %v", from, to, i, path.Points)
		}
	}
	if path.Status != mesh.Reached {
		return math.Inf(1)
	}
	if first, last := path.Points[0], path.Points[len(path.Points)-1]; first.Point != from || last.Point != to {
		t.Fatalf("the path from %v to %v runs from %v to %v", from, to, first, last)
	}
	return length(path.Points)
}

func inHalfCells(cell image.Point) image.Point { return cell.Mul(2).Add(image.Pt(1, 1)) }

func TestBenchmarkMaps(t *testing.T) {
	for name := range strings.FieldsSeq(`16room_000 AR0011SR Aftershock Aurora Berlin_0_1024 BigGameHunters TheFrozenSea
		arena brc202d icecrown maze512-8-0 random512-20-0 scene_mp_2p_01`) {
		t.Run(name, func(t *testing.T) {
			ground, problems := loadMap(t, name)
			query := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery()
			var oracle *anyAngle
			every := 40
			if allRows || name == "arena" {
				oracle, every = newAnyAngle(ground), 1
			}
			var over excess
			for row := 0; row < len(problems); row += every {
				p := problems[row]
				if ground.SolidCell(terrain.Ground, p.Start) || ground.SolidCell(terrain.Ground, p.Goal) {
					continue
				}
				got := walked(t, ground, query, center(ground, p.Start), center(ground, p.Goal))
				if got > 1.05*p.Optimal+0.01 {
					t.Fatalf("row %d: %v is longer than the 8-way path, %v", row, got, p.Optimal)
				}
				if oracle != nil {
					over.add(t, got, oracle.length(inHalfCells(p.Start), inHalfCells(p.Goal)))
				}
			}
			if oracle != nil {
				over.check(t)
			}
		})
	}
}

// The published lengths run between the cells' top-left corners.
func TestPublishedAnyAngleLengths(t *testing.T) {
	for _, name := range []string{"Aftershock", "Berlin_0_1024", "TheFrozenSea"} {
		t.Run(name, func(t *testing.T) {
			ground, problems := loadMap(t, name)
			lengths := strings.Fields(string(must(os.ReadFile(testenv.Data(t, "anyangle/"+name+".anyangle.txt")))))
			query := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery()
			// Just inside its cell, a corner is on the right side of two blocked cells that touch there.
			corner := func(cell image.Point) mesh.Point { return mesh.At(float32(cell.X)+0.002, float32(cell.Y)+0.002) }
			var over excess
			for row, p := range problems {
				if allRows || row%10 == 0 {
					over.add(t, walked(t, ground, query, corner(p.Start), corner(p.Goal)), must(strconv.ParseFloat(lengths[row], 64)))
				}
			}
			over.check(t)
		})
	}
}

// rubble returns a map of blocks and single cells that spans several tiles.
func rubble(random *rand.Rand, width, height, pieces int, cellSize float32) *terrain.Map {
	ground := must(terrain.New(width, height, cellSize))
	for range pieces {
		must(0, ground.Fill(0, randomCells(random, ground, 1+random.IntN(2)*random.IntN(14)), terrain.Blocked))
	}
	return ground
}

func randomCell(random *rand.Rand, ground *terrain.Map) image.Point {
	return image.Pt(random.IntN(ground.Width()), random.IntN(ground.Height()))
}

func randomCells(random *rand.Rand, ground *terrain.Map, most int) image.Rectangle {
	at := randomCell(random, ground)
	return image.Rectangle{Min: at, Max: at.Add(image.Pt(1+random.IntN(most), 1+random.IntN(most)))}
}

func randomPoint(random *rand.Rand, area geom.Rect) mesh.Point {
	return mesh.At(area.Min.X+float32(random.Float32()*area.Size().X), area.Min.Y+float32(random.Float32()*area.Size().Y))
}

func TestPathsThroughRubbleAreNearTheBest(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var over excess
	for _, pieces := range []int{30, 250, 600} {
		ground := rubble(random, 290, 60, pieces, 1)
		query, oracle := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery(), newAnyAngle(ground)
		for range 120 {
			from, to := randomCell(random, ground), randomCell(random, ground)
			if ground.SolidCell(terrain.Ground, from) || ground.SolidCell(terrain.Ground, to) {
				continue
			}
			a, b := center(ground, from), center(ground, to)
			got, best := walked(t, ground, query, a, b), oracle.length(inHalfCells(from), inHalfCells(to))
			if math.IsInf(got, 1) != math.IsInf(best, 1) || query.Connected(a, b) == math.IsInf(best, 1) {
				t.Fatalf("from %v to %v the length is %v, not %v", from, to, got, best)
			}
			if query.Straight(a, b) != (best < 2*halfCells(from, to)+1e-9) {
				t.Fatalf("from %v to %v, Straight is %v, and the best path is %v long", from, to, query.Straight(a, b), best)
			}
			if !math.IsInf(best, 1) {
				over.add(t, got, best)
			}
		}
	}
	over.check(t)
}
