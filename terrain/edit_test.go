package terrain_test

import (
	"errors"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func cellsOf(r image.Rectangle) []image.Point {
	var cells []image.Point
	for i := range r.Dx() * r.Dy() {
		cells = append(cells, r.Min.Add(image.Pt(i%r.Dx(), i/r.Dx())))
	}
	return cells
}

// model is the plain account of a map that the real one is checked against.
type model struct {
	m          *terrain.Map
	base       [terrain.NumClasses][]uint8
	footprints map[terrain.FootprintID]terrain.Footprint
}

func newModel(width, height int) *model {
	o := &model{m: must(terrain.New(width, height, 1)), footprints: map[terrain.FootprintID]terrain.Footprint{}}
	for class := range o.base {
		o.base[class] = slices.Repeat([]uint8{terrain.Open}, width*height)
	}
	return o
}

func (o *model) editAtRandom(t *testing.T, random *rand.Rand) {
	corner := image.Pt(random.IntN(o.m.Width()), random.IntN(o.m.Height()))
	cells := image.Rectangle{Min: corner.Sub(image.Pt(random.IntN(4), random.IntN(4))), Max: corner.Add(image.Pt(1+random.IntN(20), 1+random.IntN(20)))}
	classes := terrain.Classes(random.IntN(16) * random.IntN(2))
	cost := []uint8{1, 2, 9, terrain.MaxCost, terrain.Blocked}[random.IntN(5)]
	ids := slices.Sorted(maps.Keys(o.footprints))
	switch kind := random.IntN(6); {
	case kind == 0:
		succeed(t, o.m.Fill(classes, cells, cost))
		for _, cell := range cellsOf(cells.Intersect(o.m.Cells())) {
			for class := range terrain.Class(terrain.NumClasses) {
				if classes.Has(class) {
					o.base[class][cell.Y*o.m.Width()+cell.X] = cost
				}
			}
		}
	case kind <= 3 || len(ids) == 0:
		f := terrain.Footprint{Cells: cells, Cost: cost, Breachable: random.IntN(3) == 0, Classes: classes}
		o.footprints[must(o.m.Place(f))] = f
	case kind == 4:
		id := ids[random.IntN(len(ids))]
		succeed(t, o.m.Lift(id))
		delete(o.footprints, id)
	default:
		id := ids[random.IntN(len(ids))]
		succeed(t, o.m.SetFootprintCost(id, cost))
		f := o.footprints[id]
		f.Cost = cost
		o.footprints[id] = f
	}
}

func (o *model) check(t *testing.T) {
	t.Helper()
	for class := range terrain.Class(terrain.NumClasses) {
		for i, cell := range cellsOf(o.m.Cells()) {
			base := o.base[class][i]
			cost, solid, covered := base, base == terrain.Blocked, false
			for _, f := range o.footprints {
				if f.Classes.Has(class) && cell.In(f.Cells) {
					cost, solid, covered = max(cost, f.Cost), solid || f.Breachable || f.Cost == terrain.Blocked, true
				}
			}
			id, found := o.m.FootprintAt(class, cell)
			if o.m.Costs(class)[i] != cost || o.m.SolidCell(class, cell) != solid || o.m.BaseCost(class, cell) != base ||
				o.m.CellCost(class, cell) != cost || found != covered || found && !cell.In(o.footprints[id].Cells) {
				t.Fatalf("%v at %v: want cost %d over %d, solid %v, covered %v; got cost %d over %d, solid %v, footprint %d", class, cell,
					cost, base, solid, covered, o.m.Cost(class, cell), o.m.BaseCost(class, cell), o.m.SolidCell(class, cell), id)
			}
		}
	}
}

func TestEditsEqualAFreshBuild(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		o := newModel(1+random.IntN(70), 1+random.IntN(40))
		for range 40 {
			o.editAtRandom(t, random)
		}
		o.check(t)

		fresh := must(terrain.New(o.m.Width(), o.m.Height(), 1))
		for _, f := range o.m.Footprints() {
			must(fresh.Place(f))
		}
		for class := range terrain.Class(terrain.NumClasses) {
			succeed(t, fresh.SetCosts(terrain.Only(class), o.base[class]))
			if !slices.Equal(fresh.Walls(class, fresh.Bounds(), nil), o.m.Walls(class, o.m.Bounds(), nil)) {
				t.Fatalf("seed %d: the walls for %v depend on history", seed, class)
			}
		}
		if fresh.Checksum() != o.m.Checksum() {
			t.Fatalf("seed %d: the checksum depends on history", seed)
		}
	}
}

func TestChangesCoverWhatChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	o := newModel(40, 30)
	for round := range 40 {
		before, version := o.m.Clone(), o.m.Version()
		o.editAtRandom(t, random)
		if corner := geom.V(random.Float32()*40, random.Float32()*30); round%8 == 0 {
			succeed(t, o.m.AddObstacle([]geom.Vec2{corner, corner.Add(geom.V(5, 1)), corner.Add(geom.V(2, 4))}, 0))
		}
		changes, differs := o.m.Changes(version, nil), false
		for class := range terrain.Class(terrain.NumClasses) {
			for _, cell := range cellsOf(o.m.Cells()) {
				if before.Cost(class, cell) == o.m.Cost(class, cell) && before.SolidCell(class, cell) == o.m.SolidCell(class, cell) {
					continue
				}
				differs = true
				if !slices.ContainsFunc(changes, func(c terrain.Change) bool { return c.Classes.Has(class) && cell.In(c.Cells) }) {
					t.Fatalf("%v changed at %v, which is not in %v", class, cell, changes)
				}
			}
		}
		if differs && before.Checksum() == o.m.Checksum() {
			t.Fatal("the checksum missed an edit")
		}
	}
}

func TestOldChangesBecomeTheWholeMap(t *testing.T) {
	m := must(terrain.New(100, 50, 1))
	for _, cell := range cellsOf(m.Cells()) {
		succeed(t, m.Fill(0, image.Rectangle{Min: cell, Max: cell.Add(image.Pt(1, 1))}, 2))
	}
	want := []terrain.Change{{Cells: image.Rect(98, 49, 99, 50), Classes: terrain.Surface}, {Cells: image.Rect(99, 49, 100, 50), Classes: terrain.Surface}}
	if got := m.Changes(m.Version()-2, nil); !slices.Equal(got, want) {
		t.Errorf("the last two changes are %v", got)
	}
	if got := m.Changes(0, nil); len(got) != 1 || got[0].Cells != m.Cells() {
		t.Errorf("since the start: %d changes, the first %v", len(got), got[0])
	}
}

func TestClonesAreIndependent(t *testing.T) {
	original := newModel(40, 40)
	random := rand.New(rand.NewPCG(3, 3))
	for range 10 {
		original.editAtRandom(t, random)
	}
	clones := make([]model, 4)
	var group sync.WaitGroup
	for i := range clones {
		group.Go(func() {
			clone := &clones[i]
			clone.m, clone.footprints = original.m.Clone(), maps.Clone(original.footprints)
			for class, base := range original.base {
				clone.base[class] = slices.Clone(base)
			}
			random := rand.New(rand.NewPCG(4, uint64(i)))
			for range 5 * i {
				clone.editAtRandom(t, random)
			}
		})
	}
	group.Wait()
	for range 10 {
		original.editAtRandom(t, random)
	}
	original.check(t)
	for _, clone := range clones {
		clone.check(t)
	}
}

func TestFootprintAtPrefersWhatIsInTheWay(t *testing.T) {
	m := must(terrain.New(4, 4, 1))
	tar := must(m.Place(terrain.Footprint{Cells: m.Cells(), Cost: 200}))
	fence := must(m.Place(terrain.Footprint{Cells: m.Cells(), Cost: 5, Breachable: true}))
	wall := must(m.Place(terrain.Footprint{Cells: m.Cells(), Cost: 50, Breachable: true}))
	for _, want := range []terrain.FootprintID{wall, fence, tar} {
		if got, _ := m.FootprintAt(terrain.Ground, image.Pt(1, 1)); got != want {
			t.Fatalf("got footprint %d, want %d", got, want)
		}
		succeed(t, m.Lift(want))
	}
	if err := m.Lift(wall); !errors.Is(err, terrain.ErrNoFootprint) {
		t.Errorf("lifting twice: %v", err)
	}
}

func TestCellsInTakesCentres(t *testing.T) {
	m := must(terrain.New(10, 10, 2))
	for area, want := range map[geom.Rect]image.Rectangle{
		geom.R(2, 0, 4, 6):                   image.Rect(1, 0, 2, 3),
		geom.R(1, 1, 3, 3):                   image.Rect(0, 0, 2, 2),
		geom.R(1.1, 0, 2.9, 9):               {},
		geom.R(-1e30, -1e30, 1e30, 1e30):     m.Cells(),
		geom.R(21, 0, 30, 20):                {},
		geom.R(float32(math.NaN()), 0, 0, 0): {},
	} {
		if got := m.CellsIn(area); got != want {
			t.Errorf("%v holds %v, want %v", area, got, want)
		}
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	m := must(terrain.New(8, 8, 1))
	nan := float32(math.NaN())
	second := func(_ any, err error) error { return err }
	polygon := func(xy ...float32) error { return m.AddObstacle(vectors(xy...), 0) }
	for _, c := range []struct {
		err  error
		want string
	}{
		{second(terrain.New(0, 5, 1)), "at least 1"},
		{second(terrain.New(math.MaxInt, math.MaxInt, 1)), "too large"},
		{second(terrain.New(terrain.MaxSide, terrain.MaxSide, 1)), "too large"},
		{second(terrain.New(5, 5, nan)), "cell size NaN"},
		{second(terrain.New(5, 5, -1)), "cell size -1"},
		{m.Fill(0, m.Cells(), 0), "cannot cost 0"},
		{m.Fill(terrain.Only(9), m.Cells(), 2), "unknown class"},
		{m.SetCosts(0, []uint8{1}), "do not fit"},
		{m.SetCosts(0, append(slices.Repeat([]uint8{7}, 63), 0)), "cell (7, 7)"},
		{second(m.Place(terrain.Footprint{Cells: image.Rect(8, 0, 9, 9)})), "holds no cell"},
		{second(terrain.Plane().Place(terrain.Footprint{Cells: m.Cells()})), "endless"},
		{m.SetFootprintCost(0, 1), "no such footprint"},
		{polygon(), "at least 2"},
		{polygon(1, 1, 1, 1), "at least 2"},
		{polygon(0, 0, nan, 1), "point 2"},
		{polygon(0, 0, 1e12, 1), "point 2"},
		{polygon(0, 0, 1, 1, 2, 2), "doubles back"},
		{polygon(0, 0, 4, 4, 4, 0, 0, 4), "crosses itself"},
		{m.AddObstacle(make([]geom.Vec2, terrain.MaxPolygonPoints+1), 0), "too large"},
		{new(terrain.Class).UnmarshalText([]byte("tunnel")), "ground, hover"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", c.err, c.want)
		}
	}
	if m.Version() != 0 || m.Checksum() != must(terrain.New(8, 8, 1)).Checksum() {
		t.Error("a refused edit changed the map")
	}
}

func TestALargeMapTakesUnderThreeBytesACell(t *testing.T) {
	const side = 4096
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := heap()
	m := must(terrain.New(side, side, 1))
	for i := range 1000 {
		must(m.Place(terrain.Footprint{Cells: image.Rect(0, 0, 4, 4).Add(image.Pt(i*4, i*997%4000))}))
	}
	clone := m.Clone()
	if perCell := (heap() - before) / side / side; perCell > 3 {
		t.Errorf("a map and its clone take %.2f bytes a cell", perCell)
	}
	runtime.KeepAlive([]*terrain.Map{m, clone})
}
