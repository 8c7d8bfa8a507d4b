package influence

import (
	"cmp"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

func TestFormulasMatchArithmetic(t *testing.T) {
	forSeeds(t, 10, func(rng *rand.Rand) {
		m := randomMap(rng, 3)
		a, b, signed := paintRandom(rng, m, "a", 0), paintRandom(rng, m, "b", 0), paintRandom(rng, m, "signed", -4)
		sum := must(m.AddSum("sum", a.Times(0.3), b.Times(-2).Plus(1), signed.AbsTimes(4).Clamp(1, 5)))
		product := must(m.AddProduct("product", sum.Times(2), a.Times(-1).Plus(3).Clamp(0, 2)))
		c := must(m.AddConflict("red", a, b))
		for range 2 {
			update(m, Agents{}, 1)
			wantValues(t, sum, 1e-6, func(at image.Point) float64 {
				return 0.3*a.cellValue(at) - 2*b.cellValue(at) + 1 + min(max(4*math.Abs(signed.cellValue(at)), 1), 5)
			})
			wantValues(t, product, 1e-6, func(at image.Point) float64 { return 2 * sum.cellValue(at) * min(max(3-a.cellValue(at), 0), 2) })
			control := func(at image.Point) float64 { return a.cellValue(at) - b.cellValue(at) }
			tension := func(at image.Point) float64 { return a.cellValue(at) + b.cellValue(at) }
			wantValues(t, c.Control, 0, control)
			wantValues(t, c.Tension, 0, tension)
			wantValues(t, c.Vulnerability, 0, func(at image.Point) float64 { return 2 * min(a.cellValue(at), b.cellValue(at)) })
			wantValues(t, c.Front, 0, func(at image.Point) float64 {
				for _, step := range steps[:4] {
					if next := at.Add(step); m.linked(at, step) && tension(next) > 0 && control(at)*control(next) <= 0 {
						return tension(at)
					}
				}
				return 0
			})
			check(a.Paint(func(geom.Vec2) float32 { return float32(rng.IntN(2)) }))
		}
	})
}

func TestUnseenCountsSeconds(t *testing.T) {
	m := must(New(must(terrain.New(40, 8, 1)), Config{Dt: 0.25}))
	l := must(m.AddUnseen("unseen", 2))
	for tick := range 10 {
		check(l.See(func(spot geom.Vec2) bool { return int(spot.X)/4 == tick }))
		update(m, Agents{}, 1)
		wantValues(t, l, 0, func(cell image.Point) float64 {
			if cell.X > tick {
				return 2
			}
			return min(float64(tick-cell.X)/4, 2)
		})
	}
}

func TestValueAndGradientOfASlope(t *testing.T) {
	m := must(New(nil, Config{Bounds: geom.R(-30, 10, 50, 50), CellSize: 2.5}))
	l := must(m.AddPainted("slope"))
	slope := geom.V(0.5, -2)
	check(l.Paint(slope.Dot))
	update(m, Agents{}, 1)
	forSeeds(t, 200, func(rng *rand.Rand) {
		if p := randomPoint(rng, m.config.Bounds.Grow(-1.25)); !near(float64(l.At(p)), float64(slope.Dot(p)), 1e-4) {
			t.Errorf("%v at %v", l.At(p), p)
		}
		if p := randomPoint(rng, m.config.Bounds); l.Gradient(p).Sub(slope).Len() > 1e-4 {
			t.Errorf("gradient %v at %v", l.Gradient(p), p)
		}
	})
	for _, p := range []geom.Vec2{{X: -31, Y: 20}, {X: float32(math.NaN())}, {Y: float32(math.Inf(1))}} {
		if l.At(p) != 0 || l.Gradient(p) != (geom.Vec2{}) {
			t.Errorf("%v and %v at %v, off the map", l.At(p), l.Gradient(p), p)
		}
	}
}

func TestGradientIgnoresWhatIsBehindAWall(t *testing.T) {
	ground := must(terrain.New(40, 20, 1))
	check(ground.Fill(0, image.Rect(20, 0, 21, 20), terrain.Blocked))
	m := must(New(ground, Config{}))
	l := must(m.AddPainted("step"))
	check(l.Paint(func(p geom.Vec2) float32 { return float32(1 + int(p.X)/20) }))
	if update(m, Agents{}, 1); l.At(geom.V(19.9, 10)) != 1 || l.Gradient(geom.V(19.9, 10)) != (geom.Vec2{}) {
		t.Errorf("%v, with gradient %v", l.At(geom.V(19.9, 10)), l.Gradient(geom.V(19.9, 10)))
	}
}

func randomQuery(rng *rand.Rand, m *Map) Query {
	sometimes := func(v float32) float32 { return v * float32(rng.IntN(2)) * rng.Float32() }
	anywhere := func() geom.Vec2 { return randomPoint(rng, m.config.Bounds.Grow(5)) }
	q := Query{From: anywhere(), Radius: sometimes(60), Lowest: rng.IntN(2) == 0, DistanceCost: sometimes(0.2), Apart: sometimes(20)}
	if corner := anywhere(); rng.IntN(2) == 0 {
		q.Area = geom.Rect{Min: corner, Max: corner}.Include(anywhere())
	}
	for range rng.IntN(3) {
		q.Cover = append(q.Cover, Threat{Pos: randomPoint(rng, m.ground.Bounds())})
	}
	if rng.IntN(2) == 0 {
		q.Accept = func(p geom.Vec2) bool { return int(p.X+p.Y)%3 != 0 }
	}
	return q
}

func TestBestMatchesSortingAllCells(t *testing.T) {
	found := 0
	forSeeds(t, 80, func(rng *rand.Rand) {
		m := randomMap(rng, 4)
		l, q, k := paintRandom(rng, m, "a", -4), randomQuery(rng, m), rng.IntN(12)
		update(m, Agents{}, 1)
		var all, want []Spot
		for cell := range points(m.cells()) {
			p := m.spots[m.index(cell)]
			seen := slices.ContainsFunc(q.Cover, func(threat Threat) bool { return m.skyline.Sees(threat.Pos, 0, p, 0) })
			if !seen && !m.ground.Solid(terrain.Ground, p) && (q.Area == geom.Rect{} || q.Area.Contains(p)) &&
				(q.Radius == 0 || p.Sub(q.From).Len() <= q.Radius) && (q.Accept == nil || q.Accept(p)) {
				all = append(all, Spot{Cell: cell, Pos: p, Value: l.Row(cell.Y)[cell.X]})
			}
		}
		badness := func(s Spot) float32 {
			if q.Lowest {
				return float32(q.DistanceCost*s.Pos.Sub(q.From).Len()) + s.Value
			}
			return float32(q.DistanceCost*s.Pos.Sub(q.From).Len()) - s.Value
		}
		slices.SortStableFunc(all, func(a, b Spot) int {
			return cmp.Or(cmp.Compare(badness(a), badness(b)), cmp.Compare(a.Pos.Sub(q.From).LenSq(), b.Pos.Sub(q.From).LenSq()))
		})
		for _, s := range all {
			if len(want) < k && !slices.ContainsFunc(want, func(other Spot) bool { return other.Pos.Sub(s.Pos).Len() < q.Apart }) {
				want = append(want, s)
			}
		}
		got := must(l.Best(q, k, make([]Spot, 1)))[1:]
		if !slices.EqualFunc(got, want, func(a, b Spot) bool { return a.Cell == b.Cell && a.Pos == b.Pos && a.Value == b.Value }) {
			t.Errorf("%+v gives\n%v, want\n%v", q, got, want)
		}
		found += len(got)
	})
	if found < 100 {
		t.Errorf("the queries found only %d spots", found)
	}
}

func TestCoverMindsHeightsAndTowers(t *testing.T) {
	ground := must(terrain.New(40, 20, 1))
	m := must(New(ground, Config{}))
	l := must(m.AddPainted("flat"))
	must(ground.Place(terrain.Footprint{Cells: image.Rect(0, 8, 4, 12)}))                       // the tower
	check(ground.Fill(terrain.Only(terrain.Ground), image.Rect(8, 0, 12, 20), terrain.Blocked)) // a river
	must(ground.Place(terrain.Footprint{Cells: image.Rect(20, 0, 21, 20), Height: 1}))
	update(m, Agents{}, 1)
	for _, c := range []struct {
		eye, body float32
		columns   int // that are hidden behind the low wall
	}{{1, 0.5, 5}, {1, 1.5, 0}, {3, 0.5, 1}, {30, 0.5, 0}} {
		q := Query{Area: geom.R(4, 0, 40, 20), Cover: []Threat{{geom.V(2, 10), c.eye}}, Height: c.body}
		spots := must(l.Best(q, 100, nil))
		if len(spots) != 5*c.columns || slices.ContainsFunc(spots, func(s Spot) bool { return s.Cell.X < 5 || s.Cell.X >= 5+c.columns }) {
			t.Errorf("%+v: cover at %v", c, spots)
		}
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	ground, nan := must(terrain.New(5000, 8, 1)), float32(math.NaN())
	m, other := must(New(ground, Config{})), must(New(ground, Config{}))
	l, foreign := must(m.AddSource("a", Source{})), must(other.AddUnseen("a", 1))
	must(m.AddPainted("x front"))
	must(other.AddSource("short", Source{Strength: func() []float32 { return nil }}))
	hash := func() uint64 {
		var h soa.Hasher
		soa.Hash(&h, m.Hash())
		return h.Sum64()
	}
	before := hash()
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"needs Bounds":       second(New(nil, Config{})),
		"for the endless":    second(New(ground, Config{Bounds: geom.R(0, 0, 1, 1)})),
		"whole number":       second(New(ground, Config{CellSize: 2.5})),
		"CellSize 1 makes":   second(New(ground, Config{CellSize: 1})),
		"too many cells":     second(New(nil, Config{Bounds: geom.R(0, 0, 1e9, 1e9), CellSize: 0.01})),
		"Dt is NaN":          second(New(ground, Config{Dt: nan})),
		"needs a name":       second(m.AddSource("", Source{})),
		`"a" already`:        second(m.AddPainted("a")),
		`"x front" already`:  second(m.AddConflict("x", l, l)),
		"at most 32 cells":   second(m.AddSource("b", Source{Radius: 1000})),
		"Falloff(0) is -1":   second(m.AddSource("b", Source{Falloff: func(t float32) float32 { return t - 1 }})),
		"Memory is -1":       second(m.AddSource("b", Source{Memory: -1})),
		"needs a Spread":     second(m.AddSource("b", Source{Steps: 2})),
		"the limit is 0":     second(m.AddUnseen("b", 0)),
		"number of terms":    second(m.AddSum("b")),
		"another map":        second(m.AddProduct("b", foreign.Times(1))),
		"term is NaN":        second(m.AddSum("b", l.Times(nan))),
		"upper end":          second(m.AddSum("b", l.Times(1).Clamp(2, 1))),
		"weight is NaN":      l.SetWeights(2, nan),
		"radius is -1":       l.SetBeacons(Beacon{}, Beacon{Radius: -1}),
		"is no source":       foreign.SetWeights(1),
		"from AddUnseen":     l.See(nil),
		"from AddPainted":    foreign.Paint(nil),
		"1 X, 0 Y":           m.Update(soa.Serial{}, Agents{X: []float32{1}}),
		"0 strengths for 1":  other.Update(soa.Serial{}, agentsAt(geom.V(1, 1))),
		"k is -1":            second(l.Best(Query{}, -1, nil)),
		"coordinate is NaN":  second(l.Best(Query{From: geom.V(nan, 0)}, 1, nil)),
		"Area's greater x i": second(l.Best(Query{Area: geom.R(5, 0, 1, 1)}, 1, nil)),
	} {
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if hash() != before {
		t.Error("the map has changed")
	}
}
