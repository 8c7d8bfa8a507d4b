package kernel_test

import (
	"flag"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var pathRounds = flag.Int("path-rounds", 6, "random maps that lone agents walk")

// walkAlone steps a world until an agent arrives, and returns how far it walked.
func walkAlone(t *testing.T, w *kernel.World, id kernel.ID, ticks int) (length float32) {
	t.Helper()
	for range ticks {
		from := posOf(w, id)
		if w.Step(); len(ofKind(w.Events(), kernel.EventLinkLeft)) == 0 {
			length += posOf(w, id).Sub(from).Len()
		}
		if must(w.State(id)) == kernel.Arrived {
			return length
		}
	}
	t.Fatalf("after %d ticks, agent %v is %v at %v, with the path %v", ticks, id, must(w.State(id)), posOf(w, id), w.AppendPath(nil, id))
	return length
}

// serpentine returns a map whose one corridor turns back at each end.
func serpentine(width, turns int) *terrain.Map {
	var walls []image.Rectangle
	for i := range turns {
		walls = append(walls, image.Rect(i%2*3, 4*i+3, width-3+i%2*3, 4*i+4))
	}
	return walledMap(width, 4*turns+3, walls...)
}

func TestLoneAgentCutsAheadOnAPath(t *testing.T) {
	w := onMap(t, 300, 200, image.Rect(150, 0, 152, 120))
	id := send(w, walker(10, 10), kernel.To(geom.V(290, 20)))
	w.Step()
	if paths, routes := w.PathStats().Paths, w.RouteStats().Routes; paths != 1 || routes != 0 || len(w.AppendPath(nil, id)) == 0 {
		t.Errorf("%d paths and %d routes", paths, routes)
	}
	taut := geom.V(140, 110.5).Len() + 2 + geom.V(138, 100.5).Len()
	if length := walkAlone(t, w, id, 2000); length > 1.015*taut {
		t.Errorf("it walked %v, and the taut path is %v", length, taut)
	}
}

func TestLongPathIsFoundInParts(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: serpentine(12, 60)})
	id := send(w, walker(1.5, 1.5), kernel.To(geom.V(6, 241.5)))
	walkAlone(t, w, id, 4200)
	if searches := w.PathStats().Searches; searches < 3 || searches > 8 {
		t.Errorf("%d searches", searches)
	}
}

func TestNewBuildingIsPassedByADetour(t *testing.T) {
	w := onMap(t, 400, 60)
	id := send(w, walker(5, 30), kernel.To(geom.V(395, 30)))
	run(w, 20)
	place(w, 14, 22, 18, 37)
	if length := walkAlone(t, w, id, 2200); w.PathStats().Detours == 0 || length > 400 {
		t.Errorf("it walked %v, with %+v", length, w.PathStats())
	}
}

func TestStandersArePassedByADetour(t *testing.T) {
	for name, stand := range map[string]func(*kernel.World, []kernel.ID){
		"held": func(w *kernel.World, ids []kernel.ID) { check(w.Move(ids, kernel.Hold())) },
		"enemies": func(w *kernel.World, ids []kernel.ID) {
			check(w.SetPushing(kernel.Enemy, false))
			for _, id := range ids {
				check(w.SetTeam(id, 1))
			}
		},
	} {
		for _, goal := range []geom.Vec2{geom.V(50, 30), geom.V(190, 30)} { // in view, and far
			t.Run(name, func(t *testing.T) {
				w := onMap(t, 200, 60)
				var cup []kernel.ID
				for i := float32(0); i < 9; i++ {
					cup = append(cup, must(w.Spawn(walker(30, 30+i))), must(w.Spawn(walker(30, 29-i))))
					cup = append(cup, must(w.Spawn(walker(29-i, 38))), must(w.Spawn(walker(29-i, 21))))
				}
				stand(w, cup)
				id := must(w.Spawn(walker(10, 30)))
				check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{goal}))
				walkAlone(t, w, id, int(5*goal.X)+250)
				wantNear(t, w, id, goal, 0.2)
			})
		}
	}
}

func TestPathFollowsGatesAndShortcuts(t *testing.T) {
	w := onMap(t, 200, 100, image.Rect(100, 0, 102, 95))
	gate := kernel.Link{From: geom.V(98.5, 10.5), To: geom.V(103.5, 10.5), Teams: kernel.TeamsOf(1)}
	link := must(w.AddLink(gate))
	friend := send(w, kernel.Agent{Pos: geom.V(80, 10), Radius: 0.5, MaxSpeed: 4, Team: 1}, kernel.To(geom.V(120, 10)))
	late := send(w, kernel.Agent{Pos: geom.V(40, 10), Radius: 0.5, MaxSpeed: 4, Team: 1}, kernel.To(geom.V(120, 20)))
	foe := send(w, walker(80, 14), kernel.To(geom.V(120, 14)))
	if events := wantEvents(t, run(w, 220), kernel.EventLinkLeft, 1); events[0].Agent != friend {
		t.Errorf("%v took the gate", events[0].Agent)
	}
	gate.Off = true
	check(w.SetLink(link, gate))
	run(w, 100)
	if pos := posOf(w, late); pos.Y < 25 {
		t.Errorf("the agent at %v still heads for the gate", pos)
	}
	check(w.Config().Terrain.Fill(0, image.Rect(100, 45, 102, 50), terrain.Open))
	crossed := crossingsOf(t, w, 101, 450)
	wantCrossing(t, crossed, late, 45, 50)
	wantState(t, w, kernel.Arrived, friend, late)
	walkAlone(t, w, foe, 400)
}

func TestLoneChaserFollowsAQuarryOutOfView(t *testing.T) {
	w := onMap(t, 200, 100, image.Rect(60, 0, 62, 70), image.Rect(120, 30, 122, 100))
	quarry := send(w, kernel.Agent{Pos: geom.V(100, 10), Radius: 0.5, MaxSpeed: 2}, kernel.To(geom.V(190, 90)))
	id := send(w, walker(10, 10), kernel.Chase(quarry, 1))
	walkAlone(t, w, id, 1600)
	wantNear(t, w, id, posOf(w, quarry), 2.5)
}

func TestSmallOrdersTakePathsOnceFieldsAreMany(t *testing.T) {
	w := onMap(t, 200, 100, image.Rect(100, 0, 102, 80))
	ids := spawnBlock(w, geom.V(2, 2), 20, 400)
	for i := 0; i < 300; i += 3 {
		check(w.Move(ids[i:i+3], kernel.To(geom.V(110+float32(i%30*3), 5+float32(i/30*9)))))
	}
	check(w.Move(ids[300:], kernel.To(geom.V(20, 90))))
	w.Step()
	if routes, paths := w.RouteStats().Routes, w.PathStats().Paths; routes != 9 || paths != 3*92 {
		t.Errorf("%d routes and %d paths", routes, paths)
	}
	run(w, 2200)
	wantState(t, w, kernel.Arrived, ids...)
}

// litter returns a map with walls, marshes, polygons and a teleporter.
func litter(t *testing.T, random *rand.Rand, config kernel.Config) *kernel.World {
	config.Terrain = walledMap(130, 100)
	anywhere := func() geom.Vec2 { return geom.V(1+128*random.Float32(), 1+98*random.Float32()) }
	for range 20 + random.IntN(60) {
		at, size := config.Terrain.CellAt(anywhere()), [...]image.Point{{1, 1}, {5, 4}, {1, 25}, {25, 1}}[random.IntN(4)]
		check(config.Terrain.Fill(0, image.Rectangle{at, at.Add(size)}, []uint8{terrain.Blocked, terrain.Blocked, 5}[random.IntN(3)]))
	}
	for range 4 {
		at := anywhere()
		check(config.Terrain.AddObstacle([]geom.Vec2{at, at.Add(geom.V(9, 2)), at.Add(geom.V(3, 11))}[:2+random.IntN(2)], 0))
	}
	w := newWorld(t, config)
	if random.IntN(2) == 0 {
		must(w.AddLink(kernel.Link{From: anywhere(), To: anywhere(), Cost: 5, TwoWay: true}))
	}
	return w
}

// The route of a field is the oracle.
func TestPathsGetWhereFieldsDoAndAsSoon(t *testing.T) {
	var walked, least float32
	for seed := range *pathRounds {
		random := rand.New(rand.NewPCG(7, uint64(seed)))
		w := litter(t, random, kernel.Config{Workers: 1})
		for range 5 {
			agent := kernel.Agent{Radius: []float32{0.3, 0.5, 1, 1.4}[random.IntN(4)], MaxSpeed: []float32{5, 12}[random.IntN(2)]}
			roomy := func() geom.Vec2 {
				for {
					if p := geom.V(130*random.Float32(), 100*random.Float32()); w.Config().Terrain.Depth(0, p, agent.Radius+0.5) == 0 {
						return p
					}
				}
			}
			agent.Pos = roomy()
			goal := kernel.To(roomy())
			id := send(w, agent, goal)
			route := must(w.Preview(goal, agent))
			if w.Step(); route.Arrives {
				t.Logf("seed %d, radius %v, from %v to %v", seed, agent.Radius, agent.Pos, route.Path[len(route.Path)-1])
				walked, least = walked+walkAlone(t, w, id, 80+int(30*route.Cost/agent.MaxSpeed)), least+route.Cost
			} else {
				wantState(t, w, kernel.Unreachable, id)
			}
			check(w.Remove(id))
		}
	}
	if walked > 1.03*least {
		t.Errorf("paths are %.3f of what fields cost", walked/least)
	}
}

// busyPaths returns a world in which many agents have goals of their own, and one tick of a game that edits it.
func busyPaths(t *testing.T, config kernel.Config) (w *kernel.World, play func()) {
	w = litter(t, rand.New(rand.NewPCG(8, 1)), config)
	ids, goals := spawnBlock(w, geom.V(2, 2), 50, 1200), make([]geom.Vec2, 1200)
	for i := range goals {
		goals[i] = geom.V(float32(i*37%127)+1.5, float32(i*53%97)+1.5)
	}
	check(w.MoveEach(ids, goals))
	check(w.Move(ids[600:640], kernel.Hold()))
	return w, func() {
		if tick := int(w.Tick()); tick%25 == 12 {
			place(w, tick%120, 55, tick%120+6, 58)
			check(w.Move(ids[tick%500:][:1], kernel.To(goals[tick%1000])))
		}
		w.Step()
	}
}

func TestPathsKeepToTheBudgetWhateverTheWorkers(t *testing.T) {
	const budget = 20_000
	one, playOne := busyPaths(t, kernel.Config{Workers: 1, RouteBudget: budget})
	three, playThree := busyPaths(t, kernel.Config{Workers: 3, RouteBudget: budget})
	for tick := range int64(100) {
		playOne()
		playThree()
		if stats := one.PathStats(); stats.Work > (tick+2)*budget*3/2 || tick == 0 && stats.Waiting == 0 {
			t.Fatalf("in tick %d: %+v", tick, stats)
		}
	}
	if stats := one.PathStats(); one.Hash() != three.Hash() || stats.Waiting > 20 || stats.Detours == 0 {
		t.Errorf("hashes %x and %x, after %+v", one.Hash(), three.Hash(), stats)
	}
}

// Jams and held agents open fields, which take memory as any new order's does. So this world has neither.
func TestWalkingOnPathsAllocatesNothing(t *testing.T) {
	w, _ := busyPaths(t, kernel.Config{Workers: 1, NoCongestion: true})
	for row, state := range w.View().State {
		if state == kernel.Held {
			check(w.Move(w.View().IDs[row:row+1], kernel.Stop()))
		}
	}
	run(w, 150)
	before := w.PathStats()
	allocs := testing.AllocsPerRun(50, w.Step)
	if after := w.PathStats(); allocs != 0 || after.Searches == before.Searches || after.Detours == before.Detours {
		t.Errorf("%v allocations in a tick, from %+v to %+v", allocs, before, after)
	}
}

func TestPathsSurviveARestore(t *testing.T) {
	w, play := busyPaths(t, kernel.Config{RouteBudget: 20_000})
	hashAfter := func(play func(), w *kernel.World) uint64 {
		for range 30 {
			play()
		}
		return w.Hash()
	}
	var saved, read kernel.Snapshot
	for _, ticks := range []int{3, 150} { // while paths are awaited, and while fields are borrowed
		for range ticks {
			play()
		}
		if stats := w.PathStats(); stats.Waiting < 100 && w.RouteStats().Routes == 0 {
			t.Errorf("nothing is under way: %+v", stats)
		}
		check(w.Save(&saved))
		want := hashAfter(play, w)
		other, playOther := busyPaths(t, kernel.Config{RouteBudget: 20_000})
		check(read.UnmarshalBinary(must(saved.MarshalBinary())))
		check(other.Restore(&read))
		check(w.Restore(&saved))
		if again, elsewhere := hashAfter(play, w), hashAfter(playOther, other); again != want || elsewhere != want {
			t.Fatalf("after %d ticks: %v", ticks, kernel.DiffWorlds(w, other))
		}
	}
}

func TestCrowdsOnPathsPassADoorBothWays(t *testing.T) {
	w := onMap(t, 120, 60, image.Rect(60, 0, 62, 27), image.Rect(60, 33, 62, 60))
	ids, goals := append(spawnBlock(w, geom.V(34, 20), 10, 100), spawnBlock(w, geom.V(70, 20), 10, 100)...), []geom.Vec2{}
	for i, id := range ids {
		goals = append(goals, posOf(w, id).Add(geom.V(float32(60-i/100*120), float32(15-i/100*30))))
	}
	check(w.MoveEach(ids, goals))
	run(w, 1500)
	wantState(t, w, kernel.Arrived, ids...)
	if stats := w.RouteStats(); stats.Searches == 0 || stats.Routes != 0 {
		t.Errorf("fields were not borrowed and given back: %+v", stats)
	}
}
