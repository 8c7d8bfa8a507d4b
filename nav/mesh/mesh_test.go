package mesh_test

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
	"github.com/throng/throng/terrain"
)

// randomShape returns a thin wall or a star-shaped polygon.
func randomShape(random *rand.Rand, area geom.Rect, size float32) []geom.Vec2 {
	middle, points := randomPoint(random, area), make([]geom.Vec2, 2+random.IntN(7))
	for i := range points {
		angle := (float32(i) + float32(0.4*random.Float32())) * (2 * math.Pi / float32(len(points)))
		points[i] = middle.Add(geom.Direction(angle).Scale(size * (0.2 + float32(random.Float32()))))
	}
	return points
}

// clutter is rubble with polygons, thin walls and marshes.
func clutter(random *rand.Rand, cellSize float32) *terrain.Map {
	ground := rubble(random, 280, 70, 150, cellSize)
	for range 15 {
		must(0, ground.AddObstacle(randomShape(random, ground.Bounds(), 8*cellSize), 0))
		must(ground.Place(terrain.Footprint{Cells: randomCells(random, ground, 25), Cost: uint8(2 + random.IntN(6))}))
	}
	return ground
}

// clearance is the distance to the nearest wall, up to reach. It is negative in something solid.
func clearance(ground *terrain.Map, p geom.Vec2, reach float32) float32 {
	if wall, found := ground.NearestWall(terrain.Ground, p, reach); found {
		reach = wall.Sub(p).Len()
	}
	if ground.Solid(terrain.Ground, p) {
		return -reach
	}
	return reach
}

// checkFit compares a mesh with the walls that it was made from. slack is in world units.
func checkFit(t *testing.T, random *rand.Rand, m *mesh.Mesh, ground *terrain.Map, radius, slack float32) {
	t.Helper()
	reach := 2*radius + 10*slack
	for range 3000 {
		p := randomPoint(random, ground.Bounds().Grow(reach))
		room := clearance(ground, p.Vec2, reach)
		if _, on := m.Locate(p); on && room < radius-slack || !on && room > 1.083*radius+2*slack {
			t.Fatalf("radius %v: %v is %v from a wall, and Locate says %v", radius, p, room, on)
		}
	}
	query := m.NewQuery()
	for range 15 {
		path := query.Find(randomPoint(random, ground.Bounds()), randomPoint(random, ground.Bounds()))
		for _, points := range [][]mesh.Waypoint{path.Points, query.Round(300 * slack)} {
			for i := 1; i < len(points); i++ {
				for share := float32(0); share <= 1; share += 0.125 {
					p := points[i-1].Add(points[i].Sub(points[i-1].Vec2).Scale(share))
					if room := clearance(ground, p, reach); room < radius-slack {
						t.Fatalf("radius %v: the path comes within %v of a wall at %v", radius, room, p)
					}
				}
			}
		}
	}
}

func TestTerrainIsShrunkByTheRadius(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i, radius := range []float32{0, 0.2, 0.5, 1, 3.3} {
		cellSize := [...]float32{1, 0.1, 32}[i%3]
		ground := clutter(random, cellSize)
		m := must(mesh.FromTerrain(ground, terrain.Ground, radius*cellSize))
		checkFit(t, random, m, ground, radius*cellSize, 0.01*cellSize)
		for _, p := range middles(m) {
			id, _ := m.Locate(p)
			inner := ground.CellAt(p.Add(geom.V(0.02, 0.02).Scale(cellSize))) == ground.CellAt(p.Sub(geom.V(0.02, 0.02).Scale(cellSize)))
			polygon := m.Polygon(id)
			if want := ground.CellCost(terrain.Ground, ground.CellAt(p.Vec2)); inner && polygon.Cost != want {
				t.Fatalf("the polygon at %v costs %d, not %d", p, polygon.Cost, want)
			}
			for _, way := range polygon.Portals {
				if !slices.Contains(m.Polygon(way.To).Portals, mesh.Portal{Left: way.Right, Right: way.Left, To: id}) {
					t.Fatalf("the portal %v has no way back", way)
				}
			}
		}
	}
}

func TestCellsAloneAreShrunkByTheRadius(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 24))
	for _, radius := range []float32{0.3, 0.5, 0.51, 1.2} {
		ground := rubble(random, 270, 20, 120, 1)
		checkFit(t, random, must(mesh.FromTerrain(ground, terrain.Ground, radius)), ground, radius, 0.01)
	}
}

func TestABodyFitsAGapOfItsOwnWidth(t *testing.T) {
	ground := must(terrain.New(300, 9, 1))
	must(0, ground.Fill(0, image.Rect(200, 0, 280, 9), terrain.Blocked))
	must(0, ground.Fill(0, image.Rect(200, 4, 280, 5), terrain.Open))
	for radius, want := range map[float32]mesh.Status{0.5: mesh.Reached, 0.51: mesh.CutOff} {
		if got := must(mesh.FromTerrain(ground, terrain.Ground, radius)).NewQuery().Find(mesh.At(2, 2), mesh.At(290, 7)); got.Status != want {
			t.Errorf("radius %v: %v", radius, got)
		}
	}
}

func box(x0, y0, x1, y1 float32) []geom.Vec2 {
	return []geom.Vec2{geom.V(x0, y0), geom.V(x1, y0), geom.V(x1, y1), geom.V(x0, y1)}
}

func TestOutlinesAreShrunkByTheRadius(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, radius := range []float32{0, 0.3, 2} {
		ground, outline := must(terrain.New(200, 120, 1)), mesh.Outline{Boundary: box(0, 0, 200, 120)}
		for range 40 { // They overlap each other and the boundary.
			outline.Holes = append(outline.Holes, randomShape(random, ground.Bounds(), 12))
			must(0, ground.AddObstacle(outline.Holes[len(outline.Holes)-1], 0))
		}
		checkFit(t, random, must(mesh.FromOutlines([]mesh.Outline{outline}, nil, radius)), ground, radius, 0.015)
	}
}

func TestOutlinesJoinWhereTheyTouch(t *testing.T) {
	clockwise := box(10, 4, 20, 6)
	slices.Reverse(clockwise)
	query := must(mesh.FromOutlines([]mesh.Outline{
		{Boundary: box(-5, 0, 10, 10)}, {Boundary: clockwise},
		{Boundary: box(18, -20, 60, 30), Holes: [][]geom.Vec2{box(30, -10, 50, 20)}}, {Boundary: box(35, 0, 45, 10)},
	}, nil, 0.9)).NewQuery()
	if path := query.Find(mesh.At(0, 5), mesh.At(25, 5)); path.Status != mesh.Reached || len(path.Points) != 2 {
		t.Errorf("through the hall: %v", path)
	}
	path := query.Find(mesh.At(0, 5), mesh.At(36, 5))
	if end := path.Points[len(path.Points)-1]; path.Status != mesh.CutOff || end.Sub(geom.V(29.1, 5)).Len() > 0.02 {
		t.Errorf("to the island: %v", path)
	}
}

func TestAHoleTakesNothingFromOtherOutlines(t *testing.T) {
	river := mesh.Outline{Boundary: box(0, 0, 100, 40), Holes: [][]geom.Vec2{box(40, -1, 55, 70), box(50, -1, 60, 41)}}
	bridge, pier := mesh.Outline{Boundary: box(35, 15, 65, 25)}, mesh.Outline{Boundary: box(0, 50, 100, 60)}
	drowned := mesh.Outline{Boundary: box(1, 1, 9, 9), Holes: [][]geom.Vec2{box(0, 0, 30, 30)}}
	query := must(mesh.FromOutlines([]mesh.Outline{drowned, river, bridge, pier}, nil, 0.5)).NewQuery()
	for y, want := range map[float32]bool{20: true, 55: true, 5: false} {
		if got := query.Straight(mesh.At(5, y), mesh.At(95, y)); got != want {
			t.Errorf("along y = %v, Straight says %v", y, got)
		}
	}
}

func polygons(m *mesh.Mesh) (all []mesh.Polygon) {
	for id := range m.Polygons() {
		all = append(all, m.Polygon(id))
	}
	return all
}

func checkSame(t *testing.T, random *rand.Rand, edited, fresh *mesh.Mesh, query *mesh.Query, area geom.Rect) {
	t.Helper()
	if !reflect.DeepEqual(polygons(edited), polygons(fresh)) {
		t.Fatal("the polygons differ from those of a new mesh")
	}
	for range 10 {
		from, to := randomPoint(random, area), randomPoint(random, area)
		if got, want := query.Find(from, to), fresh.NewQuery().Find(from, to); !reflect.DeepEqual(got, want) {
			t.Fatalf("the path is %v, and on a new mesh %v", got, want)
		}
	}
}

func TestUpdateGivesTheMeshOfTheEditedTerrain(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	ground := rubble(random, 530, 270, 90, 1)
	m := must(mesh.FromTerrain(ground, terrain.Ground, 1.5))
	links := []mesh.Link{{From: mesh.At(20, 20), To: mesh.At(250, 120), Cost: 5}, {From: mesh.At(130, 5), To: mesh.At(130, 60), TwoWay: true}}
	must(0, m.SetLinks(links))
	query := m.NewQuery()
	for round := range 12 {
		nearBorder := randomCells(random, ground, 9)
		nearBorder = nearBorder.Add(image.Pt(250+round-nearBorder.Min.X, 0))
		switch round % 3 {
		case 0:
			must(ground.Place(terrain.Footprint{Cells: nearBorder}))
		case 1:
			must(0, ground.Fill(0, nearBorder, uint8(1+random.IntN(3))))
		default:
			must(0, ground.AddObstacle(randomShape(random, ground.Area(nearBorder), 3), 0))
		}
		if tiles := m.Update(); tiles < 1 || tiles > 4 {
			t.Fatalf("%d of the 6 tiles were rebuilt", tiles)
		}
		fresh := must(mesh.FromTerrain(ground, terrain.Ground, 1.5))
		must(0, fresh.SetLinks(links))
		checkSame(t, random, m, fresh, query, ground.Bounds())
	}
	must(0, ground.Fill(terrain.Only(terrain.Air), ground.Cells(), 9))
	if m.Update() != 0 {
		t.Error("an edit for another class rebuilt tiles")
	}
}

func TestSetOutlinesRebuildsWhatDiffers(t *testing.T) {
	random, area := rand.New(rand.NewPCG(11, 12)), geom.R(1, 1, 1000, 800)
	outlines := []mesh.Outline{{Boundary: box(1, 1, 1000, 800)}}
	var areas []mesh.Area
	m := must(mesh.FromOutlines(outlines, areas, 0.5))
	query := m.NewQuery()
	for range 6 {
		outlines[0].Holes = append(outlines[0].Holes, randomShape(random, area.Grow(-30), 20))
		areas = append(areas, mesh.Area{Boundary: box(20, 20, 30+50*random.Float32(), 60), Cost: 3})
		if tiles := must(m.SetOutlines(outlines, areas)); tiles < 1 || tiles > 5 {
			t.Fatalf("%d of the 16 tiles were rebuilt", tiles)
		}
		checkSame(t, random, m, must(mesh.FromOutlines(outlines, areas, 0.5)), query, area)
	}
	outlines[0].Holes = [][]geom.Vec2{box(10, 10, 990, 790)}
	must(m.SetOutlines(outlines, nil))
	checkSame(t, random, m, must(mesh.FromOutlines(outlines, nil, 0.5)), query, area)
}

func TestWithoutAWayThePathEndsAtTheNearestPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	ground := rubble(random, 140, 60, 400, 1)
	m := must(mesh.FromTerrain(ground, terrain.Ground, 0.3))
	query, inner, seen := m.NewQuery(), middles(m), map[mesh.Status]int{}
	for range 30 {
		from, to := inner[random.IntN(len(inner))], randomPoint(random, ground.Bounds().Grow(10))
		best := float32(math.Inf(1))
		for i, polygon := range polygons(m) {
			for k := 0; k < len(polygon.Corners) && query.Connected(from, inner[i]); k++ {
				on := to.OnSegment(polygon.Corners[k].Vec2, polygon.Corners[(k+1)%len(polygon.Corners)].Vec2)
				best = min(best, on.Sub(to.Vec2).Len())
			}
		}
		path := query.Find(from, to)
		seen[path.Status]++
		if gap := path.Points[len(path.Points)-1].Sub(to.Vec2).Len(); path.Status != mesh.Reached && geom.Abs(gap-best) > 0.005 {
			t.Fatalf("from %v to %v the path is %v and ends %v away, not %v", from, to, path.Status, gap, best)
		}
	}
	if seen[mesh.Beside] == 0 || seen[mesh.CutOff] == 0 {
		t.Errorf("only these came up: %v", seen)
	}
	nan := float32(math.NaN())
	if path := query.Find(mesh.At(nan, 0), inner[0]); path.Status != mesh.NoPath || len(path.Points) != 0 || len(query.Round(1)) != 0 {
		t.Errorf("from NaN: %v", path)
	}
	if path := query.Find(inner[0], mesh.At(3e38, -3e38)); path.Status == mesh.NoPath {
		t.Errorf("to very far away: %v", path)
	}
	must(0, ground.Fill(0, ground.Cells(), terrain.Blocked))
	if m.Update(); query.Find(inner[0], inner[1]).Status != mesh.NoPath {
		t.Error("an empty mesh has a path")
	}
}

func TestQueriesAllocateNothingAndShareAMesh(t *testing.T) {
	ground := clutter(rand.New(rand.NewPCG(15, 16)), 1)
	m := must(mesh.FromTerrain(ground, terrain.Ground, 0.5))
	must(0, m.SetLinks([]mesh.Link{{From: mesh.At(20, 20), To: mesh.At(120, 60), Cost: 2}}))
	for _, m := range []*mesh.Mesh{m, bridge()} {
		query := m.NewQuery()
		if allocs := testing.AllocsPerRun(1, func() { exercise(m, query, nil) }); allocs != 0 {
			t.Errorf("%v allocations", allocs)
		}
		var group sync.WaitGroup
		var sums [2]uint32
		for i := range sums {
			group.Go(func() { sums[i] = checksum(m) })
		}
		if group.Wait(); sums[0] != sums[1] {
			t.Error("two goroutines found different paths")
		}
	}
}

// exercise runs each kind of query, and hands the paths to visit.
func exercise(m *mesh.Mesh, query *mesh.Query, visit func([]mesh.Waypoint)) {
	for i := range 40 {
		from, to := mesh.At(float32(i*37%60), float32(i*11%40)), mesh.At(float32(i*53%140)+0.3, float32(i*29%130)+0.7)
		to.Height = float32(i % 5)
		m.Locate(to)
		query.Straight(from, to)
		if path, rounded := query.Find(from, to), query.Round(2); visit != nil {
			visit(path.Points)
			visit(rounded)
		}
	}
}

func checksum(m *mesh.Mesh) uint32 {
	sum := crc32.NewIEEE()
	exercise(m, m.NewQuery(), func(points []mesh.Waypoint) { must(0, binary.Write(sum, binary.LittleEndian, points)) })
	return sum.Sum32()
}

func bridge() *mesh.Mesh {
	return must(mesh.Bake(must(obj.Load("testdata/bridge.obj")), mesh.BakeConfig{}))
}

// CI runs this on other architectures too. A change to the search or the mesh may change the sums on all of them.
func TestSameBitsEverywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 18))
	plan := mesh.Outline{Boundary: box(-3, -3, 150, 140)}
	for range 20 {
		plan.Holes = append(plan.Holes, randomShape(random, geom.R(0, 0, 150, 140), 10))
	}
	got := [3]uint32{
		checksum(must(mesh.FromTerrain(clutter(random, 0.7), terrain.Ground, 0.4))),
		checksum(must(mesh.FromOutlines([]mesh.Outline{plan}, []mesh.Area{{Boundary: box(30, 30, 70, 90), Cost: 3}}, 0.7))),
		checksum(bridge()),
	}
	if want := [3]uint32{0xb122b34f, 0x6e11aa06, 0xa202f6fe}; got != want {
		t.Errorf("the sums are %#v, not %#v", got, want)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	ground, nan := must(terrain.New(9, 9, 1)), float32(math.NaN())
	room := []mesh.Outline{{Boundary: box(0, 0, 9, 9)}}
	m := must(mesh.FromOutlines(room, nil, 0))
	before := polygons(m)
	fault := func(_ any, err error) error { return err }
	floor := new(scene).floor(0, 0, 9, 9, 0).Level
	for want, err := range map[string]error{
		"not -1":            fault(mesh.FromTerrain(ground, terrain.Ground, -1)),
		"64 cells":          fault(mesh.FromTerrain(ground, terrain.Ground, 65)),
		"class 9":           fault(mesh.FromTerrain(ground, 9, 1)),
		"FromOutlines":      fault(mesh.FromTerrain(terrain.Plane(), terrain.Ground, 1)),
		"not NaN":           fault(mesh.FromOutlines(room, nil, nan)),
		"measure across":    fault(mesh.FromOutlines(room, nil, 1e30)),
		"at least one":      fault(m.SetOutlines(nil, nil)),
		"outline 1: the":    fault(m.SetOutlines([]mesh.Outline{{Boundary: []geom.Vec2{{}, {X: 1, Y: 1}, {X: 1}, {Y: 1}}}}, nil)),
		"outline 1, hole 1": fault(m.SetOutlines([]mesh.Outline{{Boundary: box(0, 0, 5, 5), Holes: [][]geom.Vec2{box(1, 1, 2, nan)}}}, nil)),
		"area 1: the cost":  fault(m.SetOutlines(room, []mesh.Area{{Boundary: box(0, 0, 1, 1)}})),
		"not made from":     fault(bridge().SetOutlines(room, nil)),
		"link 0: its ends":  m.SetLinks([]mesh.Link{{To: mesh.At(nan, 0)}}),
		"link 1: its cost":  m.SetLinks([]mesh.Link{{}, {Cost: -1}}),
		"no triangles":      fault(mesh.Bake(mesh.Level{}, mesh.BakeConfig{})),
		"names vertex 7":    fault(mesh.Bake(mesh.Level{Vertices: floor.Vertices, Triangles: [][3]int32{{0, 1, 7}}}, mesh.BakeConfig{})),
		"is not finite":     fault(mesh.Bake(new(scene).floor(0, 0, 9, nan, 0).Level, mesh.BakeConfig{})),
		"too much for":      fault(mesh.Bake(new(scene).floor(0, 0, 3e38, 9, 0).Level, mesh.BakeConfig{})),
		"1e+09 high":        fault(mesh.Bake(new(scene).floor(0, 0, 9, 9, 0).floor(0, 0, 9, 9, 1e9).Level, mesh.BakeConfig{})),
		"which axis is up":  fault(mesh.Bake(floor, mesh.BakeConfig{ZUp: true})),
		"MaxSlope":          fault(mesh.Bake(floor, mesh.BakeConfig{MaxSlope: 90})),
		"MaxStep":           fault(mesh.Bake(floor, mesh.BakeConfig{MaxStep: 2})),
		"VoxelSize":         fault(mesh.Bake(floor, mesh.BakeConfig{VoxelSize: -1})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if !reflect.DeepEqual(polygons(m), before) {
		t.Error("a refused edit changed the mesh")
	}
}
