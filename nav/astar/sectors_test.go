package astar_test

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

func newSectors(m *terrain.Map, body flow.Body) (*flow.Router, *astar.Sectors) {
	router := must(flow.NewRouter(m, nil, flow.Config{}))
	return router, astar.NewSectors(must(router.NewPortals(body, nil, 0)))
}

func addLandmarks(sectors *astar.Sectors, count int) {
	for range count {
		sectors.AddLandmark()
	}
}

func travel(sectors *astar.Sectors, s *astar.SectorSearch, trip astar.Trip) (status astar.Status, path []geom.Vec2) {
	check(s.Start(sectors, trip, astar.Options{}))
	for status = astar.Searching; status == astar.Searching; {
		status = s.Run(200)
	}
	for _, corner := range s.Path(nil) {
		path = append(path, corner.Pos)
	}
	return status, path
}

func weightedLength(m *terrain.Map, path []geom.Vec2) (cost float64) {
	for i := 1; i < len(path); i++ {
		leg := path[i].Sub(path[i-1])
		count := int(4*leg.Len()) + 1
		for k := range count {
			p := path[i-1].Add(leg.Scale((float32(k) + 0.5) / float32(count)))
			cost += float64(m.CellCost(terrain.Ground, m.CellAt(p))) * float64(leg.Len()) / float64(count)
		}
	}
	return cost
}

func TestSectorPathsAreNearTheCheapest(t *testing.T) {
	var s astar.SectorSearch
	var exact astar.GridSearch
	var sum, least float64
	for seed := range *rounds {
		random := rand.New(rand.NewPCG(5, uint64(seed)))
		costs := []uint8{terrain.Blocked, 3}[:1+seed%2]
		m, body := randomMap(random, 110, costs...), flow.Body{Radius: []float32{0.5, 0.5, 1}[seed%3]}
		router, sectors := newSectors(m, body)
		grid := must(astar.NewGrid(m, body))
		for trip := range 30 {
			if trip%10 == 0 {
				scribble(m, random, costs...)
				router.Update()
				addLandmarks(sectors, trip/2)
			}
			from, to := m.CellCenter(openCell(m, random)), m.CellCenter(openCell(m, random))
			status, path := travel(sectors, &s, astar.Trip{From: from, Goal: flow.Point(to)})
			if want := find(grid, &exact, from, to, astar.Options{}); status != want {
				t.Fatalf("seed %d, from %v to %v: %v, not %v", seed, from, to, status, want)
			}
			if status == astar.NoPath {
				continue
			}
			wantRoom(t, m, body.Radius, 0.3*body.Radius, path)
			best := exact.Path(nil)
			if path[0] != best[0] || path[len(path)-1].Sub(best[len(best)-1]).Len() > 3 {
				t.Fatalf("seed %d: %v has other ends than %v", seed, path, best)
			}
			if cost := weightedLength(m, path); body == small {
				if sum, least = sum+cost, least+exact.Cost(); cost > 1.5*exact.Cost()+16 {
					t.Errorf("seed %d: %v costs %v, and the best %v", seed, path, cost, exact.Cost())
				}
			}
		}
	}
	if sum > 1.06*least {
		t.Errorf("paths cost %.3f of the best", sum/least)
	}
}

func TestSectorPathsTakeLinksAndPayLayers(t *testing.T) {
	m := must(terrain.New(200, 60, 1))
	check(m.Fill(0, image.Rect(100, 0, 101, 60), terrain.Blocked))
	router := must(flow.NewRouter(m, nil, flow.Config{}))
	danger := router.NewLayer()
	sectors := astar.NewSectors(must(router.NewPortals(small, []flow.Weight{{Layer: danger, Scale: 1}}, danger)))
	door := must(router.AddLink(flow.Link{From: geom.V(98.5, 50.5), To: geom.V(103.5, 50.5), Teams: 0b110}))
	warp := must(router.AddLink(flow.Link{From: geom.V(2.5, 2.5), To: geom.V(197.5, 2.5), Cost: 1, Teams: 0b100}))
	check(router.Stamp(danger, geom.V(60, 30), 12, 50))
	router.Update()
	var s astar.SectorSearch
	for _, landmarks := range []int{0, 8} {
		addLandmarks(sectors, landmarks)
		for team, want := range [][]flow.LinkID{nil, {door}, {warp}} {
			status, path := travel(sectors, &s, astar.Trip{From: geom.V(30.5, 20.5), Goal: flow.Point(geom.V(170.5, 20.5)), Team: uint8(team)})
			var links []flow.LinkID
			for i, corner := range s.Path(nil) {
				if corner.Link != 0 {
					links = append(links, corner.Link)
				} else if i+1 < len(path) && geom.V(60, 30).OnSegment(path[i], path[i+1]).Sub(geom.V(60, 30)).Len() < 11 {
					t.Errorf("team %d walks into danger: %v", team, path)
				}
			}
			if !slices.Equal(links, want) || (status == astar.Found) != (want != nil) {
				t.Errorf("team %d: %v through %v", team, status, links)
			}
		}
	}
	trip := astar.Trip{From: geom.V(170.5, 20.5), Goal: flow.Area(geom.Rect{Max: geom.V(9, 30)}), Team: 2}
	if status, path := travel(sectors, &s, trip); status != astar.Nearest || path[len(path)-1].X != 101.5 {
		t.Errorf("against one-way links: %v by %v", status, path)
	}
	path := s.Path(nil)
	if n := testing.AllocsPerRun(3, func() { check(s.Start(sectors, trip, astar.Options{})); s.Run(1e9); path = s.Path(path[:0]) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestLandmarksSpareWorkAndOutliveEdits(t *testing.T) {
	m := must(terrain.New(400, 400, 1))
	check(m.Fill(0, image.Rect(200, 0, 201, 380), terrain.Blocked))
	router, sectors := newSectors(m, small)
	var s astar.SectorSearch
	search := func(weight float32) (work int, cost float64) {
		check(s.Start(sectors, astar.Trip{From: geom.V(190, 10), Goal: flow.Point(geom.V(210, 10))}, astar.Options{Weight: weight}))
		s.Run(astar.Unlimited)
		return s.Work(), s.Cost()
	}
	plain, least := search(1.2)
	addLandmarks(sectors, astar.MaxLandmarks+2)
	for edit := range 5 {
		if work, cost := search(1.2); work > plain/3 || cost > 1.1*least {
			t.Errorf("after %d edits: %d work for %v, and without landmarks %d for %v", edit, work, cost, plain, least)
		}
		must(m.Place(terrain.Footprint{Cells: image.Rect(186, 60, 199, 68).Add(image.Pt(0, 64*edit))}))
		router.Update()
	}
	check(m.Fill(0, image.Rect(200, 100, 201, 110), terrain.Open))
	router.Update()
	if count, fresh := sectors.Landmarks(); count != astar.MaxLandmarks || fresh != 0 {
		t.Errorf("%d landmarks, %d fresh", count, fresh)
	}
	if _, cost := search(1); cost > 220 {
		t.Errorf("old landmarks hide the new gap: %v", cost)
	}
}

func TestDetourGoesRoundBlockers(t *testing.T) {
	atlas := must(flow.NewAtlas(must(terrain.New(300, 40, 1)), small))
	var d astar.Detour
	blocker := astar.Blocker{Center: geom.V(20, 20), Radius: 5, Cost: 50}
	path, _ := d.Find(atlas, image.Pt(10, 20), image.Pt(30, 20), []astar.Blocker{blocker}, nil)
	if len(path) < 3 || path[0] != image.Pt(10, 20) || path[len(path)-1] != image.Pt(30, 20) {
		t.Fatal(path)
	}
	for i := 1; i < len(path); i++ {
		if blocker.Center.OnSegment(atlas.Position(path[i-1]), atlas.Position(path[i])).Sub(blocker.Center).Len() < 4.8 {
			t.Errorf("%v goes through", path)
		}
	}
	if path, _ = d.Find(atlas, image.Pt(10, 20), image.Pt(11+astar.DetourReach, 20), nil, nil); path != nil {
		t.Errorf("beyond its reach: %v", path)
	}
}

// BenchmarkSectors also reports the length of the paths as a share of the best with eight ways.
func BenchmarkSectors(b *testing.B) {
	for _, file := range must(filepath.Glob(testenv.Data(b, "maps/*.map"))) {
		b.Run(filepath.Base(file), func(b *testing.B) {
			m, problems := must(movingai.Load(file)), must(movingai.LoadProblems(file+".scen"))
			_, sectors := newSectors(m, small)
			for _, c := range []struct {
				name      string
				landmarks int // more
				weight    float32
			}{{"plain", 0, 1}, {"landmarks", 16, 1}, {"weighted", 0, 1.2}} {
				addLandmarks(sectors, c.landmarks)
				b.Run(c.name, func(b *testing.B) {
					var s astar.SectorSearch
					var path []astar.Corner
					var length, least, work float64
					for row := 0; b.Loop(); row += 997 {
						p := problems[row%len(problems)]
						check(s.Start(sectors, astar.Trip{From: m.CellCenter(p.Start), Goal: flow.Point(m.CellCenter(p.Goal))}, astar.Options{Weight: c.weight}))
						s.Run(astar.Unlimited)
						path, least, work = s.Path(path[:0]), least+p.Optimal, work+float64(s.Work())
						for i := 1; i < len(path); i++ {
							length += float64(path[i].Pos.Sub(path[i-1].Pos).Len())
						}
					}
					b.ReportMetric(length/least, "length")
					b.ReportMetric(work/float64(b.N), "work")
				})
			}
		})
	}
}
