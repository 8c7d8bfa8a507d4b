package grid_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
)

type bodies []grid.Body

func (b *bodies) Body(row int) grid.Body { return (*b)[row] }

func (b *bodies) Positions() (x, y []float32) {
	for _, body := range *b {
		x, y = append(x, body.Core.Min.X), append(y, body.Core.Min.Y)
	}
	return x, y
}

func byPlace(a, b grid.Match) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Row-b.Row) }

func (b *bodies) lookAtAll(shape grid.Shape, teams uint64, layers uint8) (found []grid.Match) {
	for row, body := range *b {
		if teams>>body.Team&1 == 0 || body.Layers&layers == 0 {
			continue
		}
		if distance, ok := shape.Touches(body.Core, body.Radius); ok {
			found = append(found, grid.Match{Row: row, Distance: distance})
		}
	}
	slices.SortFunc(found, byPlace)
	return found
}

var layouts = map[string]func(*rand.Rand) geom.Vec2{
	"even":    func(r *rand.Rand) geom.Vec2 { return geom.V(r.Float32(), r.Float32()).Scale(100) },
	"lattice": func(r *rand.Rand) geom.Vec2 { return geom.V(float32(r.IntN(60)-30), float32(r.IntN(60)-30)) },
	"piles":   func(r *rand.Rand) geom.Vec2 { return geom.V(float32(r.IntN(2)*7), 0) },
	"islands": func(r *rand.Rand) geom.Vec2 {
		return geom.V(float32(r.Float32()*40)+float32(r.IntN(3)*1e6), float32(r.Float32()*40))
	},
}

func randomShape(r *rand.Rand, a, b geom.Vec2) grid.Shape {
	size := []float32{0, 2, 9, float32(math.Inf(1))}[r.IntN(4)]
	switch r.IntN(4) {
	case 0:
		return grid.Circle(a, size)
	case 1:
		return grid.Box(geom.Rect{Min: a, Max: a}.Include(b))
	case 2:
		return grid.Cone(a, b.Sub(a), 3.3*r.Float32(), size)
	}
	return grid.Ray(a, b, min(size, 0.5))
}

type treeTrial struct {
	*testing.T
	random *rand.Rand
	place  func(*rand.Rand) geom.Vec2
	discs  bool
	all    bodies
	tree   *grid.Tree
	hunter grid.Hunter
}

func (t *treeTrial) body() grid.Body {
	r, p := t.random, t.place(t.random)
	b := grid.Body{Core: geom.Rect{Min: p, Max: p}, Radius: 0.5, Team: uint8(r.IntN(3) * 31), Layers: []uint8{0, 1, 1, 128, 129}[r.IntN(5)]}
	if r.IntN(300) == 0 {
		b.Radius = 20 * r.Float32()
	}
	if !t.discs {
		b.Core.Max = p.Add(geom.V(float32(r.IntN(4)), 1))
	}
	return b
}

func (t *treeTrial) edit(count int) {
	for range count {
		row := t.random.IntN(len(t.all) + 1)
		switch last := len(t.all) - 1; {
		case row > last || t.random.IntN(3) == 0:
			t.all = append(t.all, t.body())
			t.tree.Changed(last + 1)
		case t.random.IntN(2) == 0:
			t.all[row] = t.body()
			t.tree.Changed(row)
		default:
			t.all[row], t.all = t.all[last], t.all[:last]
			t.tree.Removed(row)
		}
	}
}

func (t *treeTrial) drift() {
	for row := range t.all {
		core, by := &t.all[row].Core, geom.V(float32(row%3-1), float32(row%2)).Scale(0.25)
		core.Min, core.Max = core.Min.Add(by), core.Max.Add(by)
	}
	t.tree.Moved()
}

func (t *treeTrial) kinds() (teams uint64, layers uint8) {
	return ^uint64(1 << (t.random.IntN(3) * 31)), []uint8{1, 128, 255}[t.random.IntN(3)]
}

func (t *treeTrial) checkFind() {
	shape := randomShape(t.random, t.place(t.random), t.place(t.random))
	teams, layers := t.kinds()
	want := t.all.lookAtAll(shape, teams, layers)
	var got, nearest []grid.Match
	t.tree.Find(&shape, teams, layers, func(m grid.Match) { got = append(got, m) })
	k := 1 + t.random.IntN(5)
	t.tree.FindNearest(&shape, teams, layers, k, func(m grid.Match) grid.Match {
		nearest = append(nearest, m)
		if slices.SortFunc(nearest, byPlace); len(nearest) < k {
			return grid.Match{Row: -1}
		}
		nearest = nearest[:k]
		return nearest[k-1]
	})
	if slices.SortFunc(got, byPlace); !slices.Equal(got, want) || !slices.Equal(nearest, want[:min(k, len(want))]) {
		t.Fatalf("%+v found %d, the nearest being %v; want %d, starting %v", shape, len(got), nearest, len(want), want[:min(k, len(want))])
	}
}

func (t *treeTrial) checkHunt(ranked bool) {
	var priority []float32
	for row := 0; ranked && row <= len(t.all); row++ {
		priority = append(priority, float32(t.random.IntN(3)))
	}
	var want []grid.Match
	t.hunter.Clear()
	center := t.place(t.random)
	for number := range 20 {
		pos, reach := center.Add(geom.V(float32(number%5), float32(number/5))), []float32{-1, 1, 4, 1e30}[t.random.IntN(4)]
		if number > 15 {
			pos = t.place(t.random)
		}
		teams, layers := t.kinds()
		found, self, best := t.all.lookAtAll(grid.Circle(pos, reach), teams, layers), -1, grid.Match{Row: -1}
		if number%2 == 0 && len(found) > 0 {
			self, found = found[0].Row, found[1:]
		}
		for _, m := range found {
			if best.Row < 0 || ranked && priority[m.Row] > priority[best.Row] {
				best = m
			}
		}
		want = append(want, best)
		t.hunter.Add(number, pos, reach, teams, layers, self)
	}
	t.hunter.Arrange(t.tree)
	t.hunter.Hunt(t.tree, priority, float32(2+t.random.IntN(2)))
	for i := range want {
		if number, got := t.hunter.Result(i); got != want[number] {
			t.Fatalf("seeker %d found %v, want %v", number, got, want[number])
		}
	}
}

func (t *treeTrial) run(set isa.Set, size int) {
	for range size {
		t.all = append(t.all, t.body())
	}
	t.tree, _ = grid.NewTree(set, &t.all, t.discs)
	for round, edits := range []int{0, 1, 20, 90, 5, 600, 3} {
		if t.edit(edits); round%2 == 0 {
			t.drift()
		}
		t.tree.Refresh(soa.Serial{})
		for range 6 {
			t.checkFind()
		}
		if size < 1000 || round == 3 {
			t.checkHunt(t.random.IntN(3) == 0)
		}
	}
}

func TestTreeAgainstLookingAtAll(t *testing.T) {
	for name, place := range layouts {
		for _, set := range isa.Available() {
			t.Run(name+"/"+set.String(), func(t *testing.T) {
				for i, size := range []int{0, 40, 700, 4200} {
					trial := treeTrial{T: t, random: rand.New(rand.NewPCG(uint64(i), uint64(set))), place: place, discs: i != 2}
					trial.run(set, size)
				}
			})
		}
	}
}

// TestShapesAgainstSampling looks for a point that is in both the shape and the body, with plain trigonometry.
func TestShapesAgainstSampling(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	const step, margin = 0.05, 0.12
	hits := 0
	for trial := range 600 {
		p := geom.V(r.Float32()-0.5, r.Float32()-0.5).Scale(8)
		core, radius := geom.Rect{Min: p, Max: p.Add(geom.V(2, 1).Scale(float32(trial % 2)))}, 0.2+r.Float32()
		gap := func(x, y float64) float64 {
			at := geom.V(float32(x), float32(y))
			return float64(core.Clamp(at).Sub(at).Len() - radius)
		}
		heading, half, reach := 7*r.Float64(), 3*r.Float64(), 4*r.Float64()
		facing := geom.V(float32(math.Cos(heading)), float32(math.Sin(heading)))
		inCone, onRay, inBox, entry := 9.0, 9.0, 9.0, math.Inf(1)
		for d := 0.0; d <= reach; d += step {
			for a := heading - half; a <= heading+half; a += step / 4 {
				inCone = min(inCone, gap(d*math.Cos(a), d*math.Sin(a)))
			}
			for y := 0.0; y <= half; y += step {
				inBox = min(inBox, gap(d, y))
			}
			if onRay = min(onRay, gap(d*math.Cos(heading), d*math.Sin(heading))-0.25); onRay <= 0 {
				entry = min(entry, d)
			}
		}
		ray := grid.Ray(geom.Vec2{}, facing.Scale(float32(reach)), 0.25)
		for shape, least := range map[grid.Shape]float64{
			grid.Cone(geom.Vec2{}, facing.Scale(3), float32(half), float32(reach)): inCone,
			grid.Box(geom.R(0, 0, float32(reach), float32(half))):                  inBox,
			grid.Circle(geom.Vec2{}, float32(reach)):                               gap(0, 0) - reach,
			ray:                                                                    onRay,
		} {
			distance, ok := shape.Touches(core, radius)
			if ok && least > margin || !ok && least < -1e-4 || shape == ray && least < -1e-4 && math.Abs(float64(distance)-entry) > 1.01*step {
				t.Fatalf("%+v and %v within %v: %v at %v, but they are %v apart", shape, core, radius, ok, distance, least)
			}
			if ok {
				hits++
			}
		}
	}
	if hits < 500 || hits > 1900 {
		t.Errorf("%d of 2400 touched, which tests too little", hits)
	}
}

func TestBadShapesFindNothing(t *testing.T) {
	nan, origin := float32(math.NaN()), geom.Vec2{}
	for _, shape := range []grid.Shape{
		{}, grid.Circle(origin, -1), grid.Circle(origin, nan), grid.Circle(geom.V(nan, 0), 1), grid.Box(geom.R(1, 1, 0, 0)),
		grid.Cone(origin, geom.V(1, 0), nan, 1), grid.Cone(origin, geom.V(nan, 0), 1, 1), grid.Ray(origin, geom.V(nan, 0), 0),
	} {
		if _, ok := shape.Touches(geom.Rect{}, 5); ok {
			t.Errorf("%+v touches a disc", shape)
		}
	}
}
