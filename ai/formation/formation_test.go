package formation_test

import (
	"errors"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestBlockOrderedBehindItselfCrossesNoPaths(t *testing.T) {
	for _, distance := range []float32{3, 12, 60} {
		for _, facing := range []geom.Vec2{{}, {X: 1}} {
			d := newDrill(t, kernel.Config{Terrain: walled(t, 100, 40)})
			var starts []geom.Vec2
			for _, id := range d.block(geom.V(80, 20), 8, 5, 0.5, 3) {
				starts = append(starts, d.pos(id))
			}
			d.order(formation.Plan{At: geom.V(80-distance, 20), Facing: facing, Shape: formation.Box(8)})
			var strayed float32
			took := d.form(distance/3+3, func() {
				moved := d.pos(d.ids[0]).Sub(starts[0])
				for i, id := range d.ids {
					strayed = max(strayed, d.pos(id).Sub(starts[i]).Sub(moved).Len())
				}
			})
			// Neighbours are 1.5 apart, so none can have passed another.
			if t.Logf("%v m took %v s, and strayed %v", distance, took, strayed); strayed >= 0.75 {
				t.Errorf("going %v, a member strayed %v from its place in the block", distance, strayed)
			}
		}
	}
}

func TestSqueezesThroughACorridorAndFormsAgain(t *testing.T) {
	for _, c := range []struct {
		speed, startY float32
		length        int
	}{{1.5, 20, 10}, {4, 20, 1}, {3, 8, 30}} {
		exit := 35 + c.length
		d := newDrill(t, kernel.Config{Terrain: walled(t, 160, 40, image.Rect(35, 0, exit, 19), image.Rect(35, 22, exit, 40))})
		d.block(geom.V(15, c.startY), 8, 5, 0.5, c.speed)
		d.order(formation.Plan{At: geom.V(150, 20), Shape: formation.Box(8)})
		d.until("through", 60, func() bool { return d.bounds().Min.X > float32(exit) })
		took := d.until("in shape", 10, func() bool { return d.disorder() < 0.5 && d.bounds().Size().Y > 10 })
		t.Logf("at %v m/s through %v m: in shape %v s after the last came out", c.speed, c.length, took)
		if routes := d.world.RouteStats().Routes; d.phase() != formation.Marching || routes != 1 {
			t.Errorf("it is %v, on %d routes", d.phase(), routes)
		}
	}
}

func TestPace(t *testing.T) {
	for _, hurry := range []bool{false, true} {
		d := newDrill(t, kernel.Config{})
		d.block(geom.V(0, 0), 4, 3, 0.5, 6)
		slow := d.block(geom.V(-3, 0), 1, 1, 0.5, 2)[0]
		d.order(formation.Plan{At: geom.V(100, 0), Hurry: hurry})
		d.run(15)
		if depth := d.bounds().Size().X; hurry != (depth > 50) || !hurry && depth > 6 || d.pos(slow).X < 23 {
			t.Errorf("hurry %v: the slowest is at %v, and all are within %v", hurry, d.pos(slow), d.bounds())
		}
		if !hurry {
			ok(t, d.world.Remove(slow))
			d.form(18)
		} else {
			d.form(45)
		}
	}
}

func TestMixedSizesSortThemselvesOutOnTheMarch(t *testing.T) {
	for _, shape := range []formation.Shape{{}, formation.Wedge(), formation.Column(4), formation.Line(12)} {
		d := newDrill(t, kernel.Config{})
		d.block(geom.V(0, 0), 8, 5, 0.5, 5)
		d.block(geom.V(6, 0), 3, 1, 1, 4) // in front, but they belong behind
		d.order(formation.Plan{At: geom.V(300, -60), Shape: shape})
		t.Log(d.until("in shape", 20, func() bool { return d.disorder() < 0.5 }))
		if d.run(10); d.disorder() > 0.5 {
			t.Errorf("%v has fallen out of shape by %v", shape, d.disorder())
		}
	}
}

func TestNobodyWaitsForAMemberThatIsPennedIn(t *testing.T) {
	d := newDrill(t, kernel.Config{})
	d.block(geom.V(0, 0), 4, 3, 0.5, 4)
	penned := d.block(geom.V(-8, 0), 1, 1, 0.5, 4)[0]
	for i := range 8 {
		post, err := d.world.Spawn(kernel.Agent{Pos: d.pos(penned).Add(geom.Direction(float32(i) * math.Pi / 4).Scale(1.3)), Radius: 0.5})
		ok(t, err)
		ok(t, d.world.Move([]kernel.ID{post}, kernel.Hold()))
	}
	d.order(formation.Plan{At: geom.V(80, 0)})
	d.until("there", 30, func() bool { return d.bounds().Max.X > 80 })
}

func TestClosesRanks(t *testing.T) {
	for _, size := range []image.Point{{8, 5}, {30, 12}} {
		d := newDrill(t, kernel.Config{})
		d.block(geom.V(0, 0), size.X, size.Y, 0.5, 4)
		d.order(formation.Plan{Facing: geom.V(1, 0), Shape: formation.Column(size.X), At: geom.V(0.75*float32(size.Y-1), 0)})
		d.form(1)
		before, starts := d.bounds(), map[kernel.ID]geom.Vec2{}
		for i, id := range d.ids {
			if starts[id] = d.pos(id); i < 2*size.X && i%2 == 0 {
				ok(t, d.world.Remove(id))
			}
		}
		d.run(1.1)
		d.form(5)
		before.Min.X += 1.5 // one rank fewer, on the same front
		if after := d.bounds(); after.Min.Sub(before.Min).Len() > 0.3 || after.Max.Sub(before.Max).Len() > 0.3 {
			t.Errorf("it covers %v, want %v", after, before)
		}
		for _, id := range d.members() {
			if walked := d.pos(id).Sub(starts[id]).Len(); walked > 3.5 {
				t.Errorf("a member of %v walked %v", size, walked)
			}
		}
	}
}

func TestMembersComeAndGo(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 80, 40)})
	ids := d.block(geom.V(10, 20), 3, 3, 0.5, 4)
	d.order(formation.Plan{At: geom.V(60, 20)})
	d.run(2)
	ok(t, d.world.Move(ids[:1], kernel.To(geom.V(5, 5))))
	ok(t, d.world.Suspend(ids[1]))
	ok(t, d.world.Remove(ids[2]))
	other, err := d.Move([]kernel.ID{ids[3], ids[1], ids[3]}, formation.Plan{At: geom.V(10, 35)})
	ok(t, err)
	ok(t, d.Join(d.id, d.block(geom.V(5, 30), 1, 1, 0.8, 4)...))
	ok(t, d.world.SetRadius(ids[4], 1))
	ok(t, d.SetRank(ids[5], 1))
	var events []formation.Event
	arrivals := 0
	d.form(30, func() {
		events = append(events, d.Events()...)
		for _, e := range d.world.Events() {
			if slot, _ := d.SlotOf(e.Agent); e.Kind == kernel.EventArrived && slot.Formation == d.id {
				arrivals++
			}
		}
	})
	if want := []kernel.ID{ids[6], ids[7], ids[8], d.ids[9], ids[4], ids[5]}; !slices.Equal(d.members(), want) || arrivals < len(want) {
		t.Errorf("members %v, want %v; %d arrived", d.members(), want, arrivals)
	}
	if want := []formation.Event{{other, formation.Formed}, {d.id, formation.Formed}}; !slices.Equal(events, want) {
		t.Errorf("events %v, want %v", events, want)
	}
	if d.pos(ids[0]).Sub(geom.V(5, 5)).Len() > 1 {
		t.Errorf("the one that was sent away is at %v", d.pos(ids[0]))
	}

	ok(t, d.world.Remove(ids[3]))
	d.until("dissolved", 1, func() bool { return slices.Contains(d.Events(), formation.Event{other, formation.Dissolved}) })
	ok(t, d.Redirect(d.id, formation.Plan{At: geom.V(20, 20)}))
	slot, _ := d.SlotOf(ids[6])
	ok(t, d.Disband(d.id))
	d.run(15)
	if _, still := d.SlotOf(ids[6]); still || d.pos(ids[6]).Sub(slot.Place).Len() > 0.2 {
		t.Errorf("after Disband it is at %v, want %v; a member: %v", d.pos(ids[6]), slot.Place, still)
	}
	if _, err := d.Move(ids[6:], formation.Plan{}); err != nil || !errors.Is(d.Disband(d.id), kernel.ErrStale) || !errors.Is(d.Join(other), kernel.ErrStale) {
		t.Errorf("an old id names a new formation, or %v", err)
	}
}

func TestFollowsAChangingMap(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 90, 40, image.Rect(40, 0, 42, 15), image.Rect(40, 25, 42, 40))})
	gate, err := d.world.Place(terrain.Footprint{Cells: image.Rect(40, 15, 42, 25)})
	ok(t, err)
	d.block(geom.V(10, 20), 5, 4, 0.5, 5)
	d.order(formation.Plan{At: geom.V(75, 20)})
	if d.form(15); d.bounds().Max.X < 38 || d.bounds().Max.X > 40 {
		t.Errorf("shut out, it stands in %v", d.bounds())
	}
	ok(t, d.world.Lift(gate))
	d.run(2)
	_, err = d.world.Place(terrain.Footprint{Cells: image.Rect(54, 12, 58, 28)})
	ok(t, err)
	if d.form(25); d.bounds().Center().Sub(geom.V(75, 20)).Len() > 0.5 {
		t.Errorf("let in, it stands in %v", d.bounds())
	}
	_, err = d.world.Place(terrain.Footprint{Cells: image.Rect(73, 18, 77, 22)})
	ok(t, err)
	d.run(1)
	d.form(10)
	for _, id := range d.ids {
		if depth := d.world.Config().Terrain.Depth(terrain.Ground, d.pos(id), 0.5); depth > 0.05 {
			t.Errorf("a member is %v inside the building", depth)
		}
	}
}

func TestGoesThroughALink(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 120, 30, image.Rect(40, 0, 44, 30))})
	_, err := d.world.AddLink(kernel.Link{From: geom.V(37, 15), To: geom.V(47, 15)})
	ok(t, err)
	d.block(geom.V(10, 15), 4, 3, 0.5, 4)
	d.order(formation.Plan{At: geom.V(110, 15)})
	d.until("marching beyond it", 25, func() bool { return d.bounds().Min.X > 50 && d.phase() == formation.Marching && d.disorder() < 0.5 })
	d.form(20)
}

// campaign has a small formation and a large one wheel through a gap, with losses.
func campaign(t testing.TB, config kernel.Config) *drill {
	config.Terrain = walled(t, 160, 90, image.Rect(50, 0, 53, 40), image.Rect(50, 52, 53, 90), image.Rect(136, 40, 140, 44))
	d := newDrill(t, config)
	d.block(geom.V(25, 25), 20, 10, 0.4, 5)
	d.order(formation.Plan{At: geom.V(140, 45), Shape: formation.Wedge()})
	_, err := d.Move(d.block(geom.V(35, 70), 3, 3, 0.7, 4), formation.Plan{At: geom.V(100, 10), Shape: formation.Ring(0)})
	ok(t, err)
	d.run(3)
	ok(t, d.world.Remove(d.ids[5]))
	d.run(3)
	return d
}

func TestSameHashOnAnyWorkersAndBackEnd(t *testing.T) {
	want := campaign(t, kernel.Config{}).world.Hash()
	t.Logf("%#x", want)
	for i, set := range isa.Available() {
		if got := campaign(t, kernel.Config{ISA: set, Workers: 2 + i}).world.Hash(); got != want {
			t.Errorf("%v on %d workers: %#x, want %#x", set, 2+i, got, want)
		}
	}
}

func TestPlanIsInTheHashAndPreviewIsNot(t *testing.T) {
	var hashes []uint64
	for _, gap := range []float32{1, 1, 2} {
		d := newDrill(t, kernel.Config{Terrain: walled(t, 60, 20, image.Rect(48, 8, 52, 12))})
		d.block(geom.V(5, 10), 2, 2, 0.5, 4)
		if len(hashes) == 1 {
			_, err := d.Preview(d.ids, formation.Plan{At: geom.V(50, 10)}, nil)
			ok(t, err)
		}
		d.order(formation.Plan{At: geom.V(40, 10), Gap: gap})
		hashes = append(hashes, d.world.Hash())
	}
	if hashes[0] != hashes[1] || hashes[0] == hashes[2] {
		t.Errorf("hashes %x", hashes)
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	d := newDrill(t, kernel.Config{})
	d.block(geom.V(0, 0), 20, 10, 0.5, 4)
	d.order(formation.Plan{At: geom.V(300, 0)})
	_, err := d.Move(d.block(geom.V(0, 50), 4, 4, 0.5, 4), formation.Plan{At: geom.V(0, 55)})
	ok(t, err)
	dead := 0
	second := func() {
		ok(t, d.world.Remove(d.ids[dead]))
		dead++
		d.run(1)
	}
	for range 8 {
		second()
	}
	if allocs := testing.AllocsPerRun(4, second); allocs > 0 || d.phase() != formation.Marching {
		t.Errorf("%v allocations a second while %v", allocs, d.phase())
	}
}

func TestOrdersDoNotPileUp(t *testing.T) {
	d := newDrill(t, kernel.Config{Terrain: walled(t, 60, 30)})
	d.block(geom.V(10, 15), 3, 3, 0.5, 4)
	standing, err := d.Move(d.ids[:2], formation.Plan{At: geom.V(5, 5)})
	ok(t, err)
	d.ids = d.ids[2:]
	for i := range 50 {
		d.order(formation.Plan{At: geom.V(50, 5+float32(i%20))})
		d.world.Step()
	}
	d.form(20)
	if ids, err := d.Members(standing, nil); len(ids) != 2 || d.world.RouteStats().Routes > 2 {
		t.Errorf("the other formation has %v (%v), and there are %d routes", ids, err, d.world.RouteStats().Routes)
	}
}

func TestBadOrdersChangeNothing(t *testing.T) {
	d := newDrill(t, kernel.Config{})
	d.block(geom.V(0, 0), 2, 2, 0.5, 4)
	d.order(formation.Plan{At: geom.V(50, 0)})
	nan, before := float32(math.NaN()), d.world.Hash()
	for name, plan := range map[string]formation.Plan{
		"point":     {At: geom.V(nan, 0)},
		"far point": {At: geom.V(1e9, 0)},
		"facing":    {Facing: geom.V(0, nan)},
		"gap":       {Gap: -1},
		"files":     {Shape: formation.Box(-2)},
		"radius":    {Shape: formation.Ring(nan)},
		"drag":      formation.Dragged(geom.V(0, 0), geom.V(nan, 0)),
		"no layout": {Shape: d.Define(nil)},
		"layout":    {Shape: d.Define(func(_ []float32, _ float32, slots []geom.Vec2) { slots[1].X = nan })},
	} {
		_, err := d.Move(d.ids, plan)
		if !errors.Is(err, kernel.ErrInvalid) || !errors.Is(d.Redirect(d.id, plan), kernel.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
	_, none := d.Move(nil, formation.Plan{})
	_, stale := d.Move([]kernel.ID{d.ids[0], 12345}, formation.Plan{})
	_, twice := formation.New(d.world)
	if !errors.Is(none, kernel.ErrInvalid) || !errors.Is(stale, kernel.ErrStale) || !errors.Is(d.SetRank(0, 1), kernel.ErrStale) || twice == nil {
		t.Errorf("no members: %v; a stale one: %v; a second Manager: %v", none, stale, twice)
	}
	if d.world.Hash() != before {
		t.Error("the hash has changed")
	}
	var inStage error
	ok(t, d.world.AddStage(kernel.Stage{Name: "game", Run: func(*kernel.Batch) { _, inStage = d.Move(d.ids, formation.Plan{}) }}))
	if d.world.Step(); !errors.Is(inStage, kernel.ErrInStage) {
		t.Errorf("in a parallel stage: %v", inStage)
	}
}
