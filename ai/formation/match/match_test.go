package match_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/formation/match"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
)

var costs = []match.Cost{match.Distance, match.Squared}

// The generators put about one point in each unit of area, round the origin.
func scatter(random *rand.Rand, n int) []geom.Vec2 {
	points := make([]geom.Vec2, n)
	for i := range points {
		points[i] = geom.V(random.Float32(), random.Float32()).Sub(geom.V(0.5, 0.5)).Scale(geom.Sqrt(float32(n)))
	}
	return points
}

func lattice(n int, aspect float32) []geom.Vec2 {
	points, files := make([]geom.Vec2, n), int(geom.Sqrt(float32(n)*aspect))
	for i := range points {
		points[i] = geom.V(float32(i%files-files/2), float32(i/files-n/files/2))
	}
	return points
}

func disc(n int) []geom.Vec2 {
	points := make([]geom.Vec2, n)
	for i := range points {
		points[i] = geom.Direction(2 * math.Pi * float32(i*382%1001) / 1001).Scale(0.6 * geom.Sqrt(float32(i)))
	}
	return points
}

func jittered(random *rand.Rand, points []geom.Vec2) []geom.Vec2 {
	for i := range points {
		points[i] = points[i].Add(scatter(random, 1)[0].Scale(0.4))
	}
	return points
}

// placed turns points, and moves them along x by so many widths of a square that holds them.
func placed(points []geom.Vec2, angle, widths float32) []geom.Vec2 {
	for i, p := range points {
		points[i] = p.Turn(geom.Direction(angle)).Add(geom.V(widths, 0).Scale(geom.Sqrt(float32(len(points)))))
	}
	return points
}

type problem struct {
	name         string
	units, slots []geom.Vec2
}

func problems(n int) []problem {
	r := rand.New(rand.NewPCG(7, uint64(n)))
	return []problem{
		{"far", scatter(r, n), placed(scatter(r, n), 0, 3)},
		{"overlapping", scatter(r, n), placed(lattice(n, 1), 0.4, 0.5)},
		{"to-line", jittered(r, disc(n)), placed(lattice(n, 6), 1.3, 1)},
		{"in-place/to-box", jittered(r, disc(n)), placed(lattice(n, 1), 0.2, 0)},
		{"in-place/turn", jittered(r, lattice(n, 2)), placed(lattice(n, 2), 1, 0)},
		{"in-place/dress", placed(jittered(r, lattice(n, 1)), 0.5, 0), placed(lattice(n, 1), 0.5, 0)},
		{"in-place/scatter", scatter(r, n), scatter(r, n)},
	}
}

func walk(cost match.Cost, unit, slot geom.Vec2) float64 {
	length := math.Hypot(float64(unit.X)-float64(slot.X), float64(unit.Y)-float64(slot.Y))
	if cost == match.Squared {
		return length * length
	}
	return length
}

type method func(units, slots []geom.Vec2, slotOf []int32) error

// solve checks that each slot is used once.
func solve(t testing.TB, by method, cost match.Cost, units, slots []geom.Vec2) (slotOf []int32, total float64) {
	t.Helper()
	slotOf = make([]int32, len(units))
	if err := by(units, slots, slotOf); err != nil {
		t.Fatal(err)
	}
	for i, j := range slices.Sorted(slices.Values(slotOf)) {
		if i != int(j) {
			t.Fatalf("slot %d of %d is not used once", i, len(slots))
		}
		total += walk(cost, units[i], slots[slotOf[i]])
	}
	return slotOf, total
}

func bruteForce(cost match.Cost, units, slots []geom.Vec2) float64 {
	if len(units) == 0 {
		return 0
	}
	least := math.Inf(1)
	for j := range slots {
		slots[0], slots[j] = slots[j], slots[0]
		least = min(least, walk(cost, units[0], slots[0])+bruteForce(cost, units[1:], slots[1:]))
		slots[0], slots[j] = slots[j], slots[0]
	}
	return least
}

func TestExactEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var m match.Matcher
	for round := range 600 {
		n := round % 8
		units, slots := scatter(random, n), placed(scatter(random, n), 0, float32(round%5))
		for _, points := range [][]geom.Vec2{units, slots} {
			for i, p := range points {
				if round%3 == 0 { // ties, and points that coincide
					points[i] = geom.V(float32(int(p.X)), float32(int(p.Y)))
				}
			}
		}
		for _, m.Cost = range costs {
			_, got := solve(t, m.Exact, m.Cost, units, slots)
			if want := bruteForce(m.Cost, units, slots); math.Abs(got-want) > 1e-6*want {
				t.Fatalf("cost %d from %v to %v is %v, want %v", m.Cost, units, slots, got, want)
			}
		}
	}
}

// A matching is the best if no cycle of units gains by passing their slots on, which Floyd and Warshall's search tells.
func TestExactLeavesNoCycleThatGains(t *testing.T) {
	const n = 70
	for _, p := range problems(n) {
		for _, cost := range costs {
			slotOf, total := solve(t, (&match.Matcher{Cost: cost}).Exact, cost, p.units, p.slots)
			var change [n][n]float64
			for i := range n * n {
				unit, other := i/n, i%n
				change[unit][other] = walk(cost, p.units[unit], p.slots[slotOf[other]]) - walk(cost, p.units[unit], p.slots[slotOf[unit]]) + 1e-6*total/n
			}
			for i := range n * n * n {
				via, from, to := i/n/n, i/n%n, i%n
				if change[from][to] = min(change[from][to], change[from][via]+change[via][to]); from == to && change[from][to] < 0 {
					t.Fatalf("%s, cost %d: a cycle through unit %d gains %v", p.name, cost, from, -change[from][to])
				}
			}
		}
	}
}

func TestMatchIsNearTheLeastDistance(t *testing.T) {
	var m match.Matcher
	for _, p := range problems(match.ExactUpTo + 44) {
		limit := 0.5
		if strings.HasPrefix(p.name, "in-place") {
			limit = 5
		}
		_, least := solve(t, m.Exact, m.Cost, p.units, p.slots)
		if _, got := solve(t, m.Match, m.Cost, p.units, p.slots); got > least*(1+limit/100) {
			t.Errorf("%s: %.2f%% over the least, want %v%%", p.name, 100*(got/least-1), limit)
		}
	}
}

// leastFor10000 is what Exact gives for problems(10_000). It takes minutes: BenchmarkLeastFor10000 checks them.
var leastFor10000 = []float64{2995259.66, 496230.21, 1066502.51, 37580.70, 213999.75, 1533.05, 14342.01}

func TestTenThousandAreWithinTwoPercent(t *testing.T) {
	var m match.Matcher
	for i, p := range problems(10_000) {
		limit := 2.0
		if p.name == "in-place/scatter" { // the known exception: no order on either side, and nowhere to go
			limit = 5
		}
		_, got := solve(t, m.Match, m.Cost, p.units, p.slots)
		if over := 100 * (got/leastFor10000[i] - 1); over > limit || over < -0.001 {
			t.Errorf("%s: %.2f%% over the least, want %v%%", p.name, over, limit)
		}
	}
}

func TestSquaredIsNearItsLeast(t *testing.T) {
	m := match.Matcher{Cost: match.Squared}
	for _, p := range problems(400)[:6] {
		_, least := solve(t, m.Exact, m.Cost, p.units, p.slots)
		if _, got := solve(t, m.Match, m.Cost, p.units, p.slots); got > 1.1*least {
			t.Errorf("%s: %.2f%% over the least", p.name, 100*(got/least-1))
		}
	}
}

func TestSquaredMovesABlockAsItIs(t *testing.T) {
	m := match.Matcher{Cost: match.Squared}
	for _, n := range []int{40, 3000} {
		slotOf, _ := solve(t, m.Match, m.Cost, jittered(rand.New(rand.NewPCG(2, 2)), lattice(n, 1.6)), placed(lattice(n, 1.6), 0, -4))
		if !slices.IsSorted(slotOf) {
			t.Errorf("%d units change places", n)
		}
	}
}

func TestDegenerateInputIsMatched(t *testing.T) {
	const n = 300
	onePoint, tiny, vast := make([]geom.Vec2, n), lattice(n, 1), lattice(n, 1)
	for i := range tiny {
		tiny[i], vast[i] = tiny[i].Scale(1e-30), vast[i].Scale(match.MaxCoord/20)
	}
	sets := [][]geom.Vec2{onePoint, tiny, vast, lattice(n, n), placed(lattice(n, n), math.Pi/2, 1)}
	var m match.Matcher
	for i := range len(sets) * len(sets) {
		for _, m.Cost = range costs {
			solve(t, m.Match, m.Cost, sets[i/len(sets)], sets[i%len(sets)])
			solve(t, m.Exact, m.Cost, sets[i/len(sets)][:40], sets[i%len(sets)][:40])
		}
	}
}

func TestSameAnswerEverywhere(t *testing.T) {
	const want = 0x6734ce46c2c2018a
	for _, set := range isa.Available() {
		var hash soa.Hasher
		m := match.Matcher{ISA: set}
		for _, p := range append(problems(53), problems(701)...) {
			for _, m.Cost = range costs {
				slotOf, _ := solve(t, m.Match, m.Cost, p.units, p.slots)
				soa.Hash(&hash, slotOf...)
			}
		}
		if hash.Sum64() != want {
			t.Errorf("%v: the answers hash to %#x, want %#x", set, hash.Sum64(), uint64(want))
		}
	}
}

func TestMatchingAgainAllocatesNothing(t *testing.T) {
	var m match.Matcher
	p, slotOf := problems(1000)[6], make([]int32, 1000)
	if allocs := testing.AllocsPerRun(2, func() { _ = m.Match(p.units, p.slots, slotOf) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	var m match.Matcher
	one, slotOf := make([]geom.Vec2, 1), []int32{7}
	for name, err := range map[string]error{
		"too few slots": m.Match(one, nil, slotOf),
		"no room":       m.Exact(one, one, nil),
		"NaN":           m.Match(one, []geom.Vec2{{X: float32(math.NaN())}}, slotOf),
		"too far":       m.Exact([]geom.Vec2{{Y: -1e30}}, one, slotOf),
		"unknown cost":  (&match.Matcher{Cost: 9}).Match(one, one, slotOf),
	} {
		if !errors.Is(err, match.ErrInvalid) || slotOf[0] != 7 {
			t.Errorf("%s: error %v, answer %v", name, err, slotOf)
		}
	}
}

func ExampleMatcher() {
	units := []geom.Vec2{{X: 0, Y: 0}, {X: 0, Y: 2}, {X: 0, Y: 4}}
	slots := []geom.Vec2{{X: 9, Y: 5}, {X: 9, Y: 1}, {X: 9, Y: 3}}
	slotOf := make([]int32, len(units))
	var matcher match.Matcher
	err := matcher.Match(units, slots, slotOf)
	fmt.Println(slotOf, err)
	// Output: [1 2 0] <nil>
}

func BenchmarkExact(b *testing.B) {
	var m match.Matcher
	for _, n := range []int{40, 256, 1000} {
		for _, widths := range []float32{0, 3} {
			random := rand.New(rand.NewPCG(3, 3))
			units, slots, slotOf := scatter(random, n), placed(scatter(random, n), 0, widths), make([]int32, n)
			b.Run(fmt.Sprintf("units=%d/widths=%v", n, widths), func(b *testing.B) {
				for b.Loop() {
					_ = m.Exact(units, slots, slotOf)
				}
			})
		}
	}
}

func BenchmarkLeastFor10000(b *testing.B) {
	for i, p := range problems(10_000) {
		b.Run(p.name, func(b *testing.B) {
			for b.Loop() {
				if _, got := solve(b, new(match.Matcher).Exact, match.Distance, p.units, p.slots); math.Abs(got/leastFor10000[i]-1) > 1e-5 {
					b.Errorf("the least is %.2f", got)
				}
			}
		})
	}
}

func BenchmarkMatch(b *testing.B) {
	for i, p := range problems(10_000) {
		b.Run(p.name, func(b *testing.B) {
			var m match.Matcher
			slotOf, got := solve(b, m.Match, match.Distance, p.units, p.slots)
			for b.Loop() {
				_ = m.Match(p.units, p.slots, slotOf)
			}
			least := leastFor10000[i]
			m.Cost = match.Squared
			_, squared := solve(b, m.Match, match.Distance, p.units, p.slots)
			b.ReportMetric(100*(got/least-1), "%-over")
			b.ReportMetric(100*(squared/least-1), "%-over-if-squared")
		})
	}
}
