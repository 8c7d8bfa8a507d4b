package mesh_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

var levels = []string{"dungeon", "nav_test", "undulating"}

// must is for set-up that cannot fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadLevel(t testing.TB, name string) mesh.Level {
	return must(obj.Load(testenv.Data(t, "obj/"+name+".obj")))
}

func loadMap(t testing.TB, name string) (*terrain.Map, []movingai.Problem) {
	path := testenv.Data(t, "maps/"+name+".map")
	return must(movingai.Load(path)), must(movingai.LoadProblems(path + ".scen"))
}

func center(ground *terrain.Map, cell image.Point) mesh.Point {
	return mesh.Point{Vec2: ground.CellCenter(cell)}
}

// middles returns a point in each polygon.
func middles(m *mesh.Mesh) (points []mesh.Point) {
	for id := range m.Polygons() {
		var sum mesh.Point
		corners := m.Polygon(id).Corners
		for _, p := range corners {
			sum.Vec2, sum.Height = sum.Add(p.Scale(1/float32(len(corners)))), sum.Height+p.Height/float32(len(corners))
		}
		sum, _ = m.Nearest(sum)
		points = append(points, sum)
	}
	return points
}

func BenchmarkBake(b *testing.B) {
	for _, name := range levels {
		b.Run(name, func(b *testing.B) {
			level := loadLevel(b, name)
			b.ReportAllocs()
			for b.Loop() {
				must(mesh.Bake(level, mesh.BakeConfig{}))
			}
		})
	}
}

func BenchmarkFindInLevel(b *testing.B) {
	for _, name := range levels {
		b.Run(name, func(b *testing.B) {
			m := must(mesh.Bake(loadLevel(b, name), mesh.BakeConfig{}))
			query, points, random := m.NewQuery(), middles(m), rand.New(rand.NewPCG(1, 1))
			pairs := make([][2]mesh.Point, 2000)
			for i := range pairs {
				pairs[i] = [2]mesh.Point{points[random.IntN(len(points))], points[random.IntN(len(points))]}
			}
			pairs = slices.DeleteFunc(pairs, func(p [2]mesh.Point) bool { return !query.Connected(p[0], p[1]) })
			for i := 0; b.Loop(); i++ {
				query.Find(pairs[i%len(pairs)][0], pairs[i%len(pairs)][1])
			}
		})
	}
}

func BenchmarkMap(b *testing.B) {
	for _, name := range []string{"Aftershock", "Berlin_0_1024", "TheFrozenSea", "scene_mp_2p_01"} {
		ground, problems := loadMap(b, name)
		b.Run(name+"/find", func(b *testing.B) {
			query := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery()
			for i := 0; b.Loop(); i++ {
				p := problems[i*101%len(problems)]
				query.Find(center(ground, p.Start), center(ground, p.Goal))
			}
		})
		b.Run(name+"/shrink", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(mesh.FromTerrain(ground, terrain.Ground, 0.5))
			}
		})
		b.Run(name+"/edit", func(b *testing.B) {
			m := must(mesh.FromTerrain(ground, terrain.Ground, 0.5))
			for i := 0; b.Loop(); i++ {
				at := problems[i*101%len(problems)].Start
				id := must(ground.Place(terrain.Footprint{Cells: image.Rectangle{Min: at, Max: at.Add(image.Pt(4, 4))}}))
				m.Update()
				must(0, ground.Lift(id))
				m.Update()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(2*b.N), "ns/op")
		})
	}
}
