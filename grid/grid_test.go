package grid_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
)

// backwards runs chunks in an order that no other Runner does.
type backwards struct{ soa.Serial }

func (backwards) For(chunks int, job func(chunk, worker int)) {
	for chunk := chunks - 1; chunk >= 0; chunk-- {
		job(chunk, 0)
	}
}

func pointsOf(rng *rand.Rand, n int, at func(i int) geom.Vec2) grid.Points {
	var p grid.Points
	for _, i := range rng.Perm(n) {
		pos := at(i)
		p.X, p.Y = append(p.X, pos.X), append(p.Y, pos.Y)
	}
	return p
}

func sortedRows(p grid.Points, height float32) (rows []uint32) {
	for row := range p.X {
		if p.Hide == 0 || p.Flags[row]&p.Hide == 0 {
			rows = append(rows, uint32(row))
		}
	}
	strip := func(row uint32) float64 { return math.Floor(float64(p.Y[row]) * (1 / float64(height))) }
	slices.SortFunc(rows, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(strip(a), strip(b)), cmp.Compare(p.X[a], p.X[b]), cmp.Compare(a, b))
	})
	return rows
}

func TestOrderSurvivesAnyChange(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	spot := func(int) geom.Vec2 { return geom.V(float32(rng.IntN(400))/2-100, rng.Float32()*60-30) }
	p, height := pointsOf(rng, 3000, spot), float32(4)
	p.Flags, p.Hide = make([]uint8, 6000), 2
	var ix grid.Index
	for round := range 80 {
		for row := range p.X {
			p.X[row] += float32(rng.IntN(3)-1) / 4
			p.Y[row] += rng.Float32()*0.4 - 0.2
		}
		switch rng.IntN(6) {
		case 0: // a different population
			fresh := pointsOf(rng, rng.IntN(6000)*rng.IntN(2), spot)
			p.X, p.Y = fresh.X, fresh.Y
		case 1:
			for range 100 {
				at := spot(0)
				p.X, p.Y = append(p.X, at.X), append(p.Y, at.Y)
				p.Flags = append(p.Flags, 0)
			}
		case 2:
			for range 300 {
				p.Flags[rng.IntN(len(p.Flags))] = uint8(rng.IntN(4))
			}
		case 3:
			height = float32(1 + rng.IntN(9))
		}
		ix.Build(backwards{}, p, height)
		if want := sortedRows(p, height); !slices.Equal(ix.Rows(), want) {
			t.Fatalf("round %d: the order differs from a plain sort", round)
		}
	}
}

func maskOf(rank int) int32 { return int32(1 + rank%3) }

func bruteForce(p grid.Points, rows []uint32, rank, k int, reach float32) []int32 {
	const dropped = 10
	at := func(rank int) geom.Vec2 { return geom.V(p.X[rows[rank]], p.Y[rows[rank]]) }
	var keys []uint64
	for other := range rows {
		distSq := at(other).Sub(at(rank)).LenSq()
		if p.Radius != nil {
			if int32(p.Layer[rows[other]])&maskOf(rank) == 0 {
				continue
			}
			gap := max(geom.Sqrt(distSq)-p.Radius[rows[other]], geom.Sqrt(distSq)/16)
			distSq = gap * gap
		}
		distance := math.Float32bits(distSq) >> dropped
		if other != rank && distance < math.Float32bits(reach*reach)>>dropped {
			keys = append(keys, uint64(distance)<<32|uint64(other))
		}
	}
	slices.Sort(keys)
	nearest := slices.Repeat([]int32{int32(rank)}, k)
	for j := range min(k, len(keys)) {
		nearest[j] = int32(keys[j] & math.MaxUint32)
	}
	return nearest
}

// searchAll returns each rank's neighbours, asking in queries of the given size.
func searchAll(t testing.TB, set isa.Set, ix *grid.Index, k, size int, reach func(rank int) float32) [][]int32 {
	searcher, err := grid.NewSearcher(set)
	if err != nil {
		t.Fatal(err)
	}
	q := grid.Query{K: k, Stride: size + grid.Padding}
	q.Range, q.Mask, q.Found = make([]float32, q.Stride), make([]int32, q.Stride), make([]int32, k*q.Stride)
	q.Clear = make([]float32, q.Stride)
	if size%2 == 1 {
		q.Guess = make([]float32, q.Stride)
		for i := range q.Guess {
			q.Guess[i] = float32(i / 20 % 7)
		}
	}
	all := make([][]int32, ix.Len())
	for chunk := range soa.Chunks(ix.Len(), size) {
		q.Lo, q.Hi = soa.Span(chunk, size, ix.Len())
		for rank := q.Lo; rank < q.Hi; rank++ {
			q.Range[rank-q.Lo], q.Mask[rank-q.Lo] = reach(rank), maskOf(rank)
		}
		searcher.Nearest(ix, q)
		for rank := q.Lo; rank < q.Hi; rank++ {
			for j := range k {
				all[rank] = append(all[rank], q.Found[j*q.Stride+rank-q.Lo])
			}
		}
	}
	return all
}

func TestNearestMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	square := func(side float32) geom.Vec2 { return geom.V(rng.Float32()-0.5, rng.Float32()-0.5).Scale(side) }
	scenes := []struct {
		name string
		at   func(i int) geom.Vec2
	}{
		{"random", func(int) geom.Vec2 { return square(40) }},
		{"sparse", func(int) geom.Vec2 { return square(3000) }},
		{"lattice", func(i int) geom.Vec2 { return geom.V(float32(i%25)-9, float32(i/25)-9) }},
		{"hexagons", func(i int) geom.Vec2 { return geom.V(float32(i%25)+float32(i/25%2)/2, float32(i/25)*0.866) }},
		{"column", func(i int) geom.Vec2 { return geom.V(7, float32(i)) }},
		{"small piles", func(i int) geom.Vec2 { return geom.V(float32(i%5), float32(i%7)*3) }},
		{"far out", func(int) geom.Vec2 { return square(30).Add(geom.V(3e6, -2e6)) }},
		{"tall and dense", func(int) geom.Vec2 { p := square(1); return geom.V(p.X, p.Y*90) }},
		{"clump and strays", func(i int) geom.Vec2 { return square([]float32{14, 14, 900}[i%3]) }},
	}
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			for _, k := range []int{1 + rng.IntN(6), 7 + rng.IntN(4), 11 + rng.IntN(6), 17 + rng.IntN(16)} {
				p, height := pointsOf(rng, 1+rng.IntN(700), scene.at), float32(1+rng.IntN(3))
				var ix grid.Index
				ix.Build(soa.Serial{}, p, height)
				longest := []float32{2, 5, 1e4}[rng.IntN(3)]
				reach := func(rank int) float32 { return longest / float32(1+rank%7/6) }
				checkNearest(t, p, &ix, k, 1+rng.IntN(300), reach)
				for range p.X { // now as discs, a few of them giants
					p.Radius = append(p.Radius, []float32{0.25, 0.25, 0.3 * rng.Float32(), 0.1 / (0.002 + rng.Float32())}[rng.IntN(4)])
					p.Layer = append(p.Layer, 1+rng.Uint32N(3))
				}
				ix.Build(soa.Serial{}, p, height)
				checkNearest(t, p, &ix, k, 1+rng.IntN(300), reach)
			}
		})
	}
}

func checkNearest(t *testing.T, p grid.Points, ix *grid.Index, k, size int, reach func(int) float32) {
	t.Helper()
	want := make([][]int32, ix.Len())
	for rank := range want {
		want[rank] = bruteForce(p, ix.Rows(), rank, k, reach(rank))
	}
	for _, set := range isa.Available() {
		for rank, got := range searchAll(t, set, ix, k, size, reach) {
			if !slices.Equal(got, want[rank]) {
				t.Fatalf("%v, k %d, rank %d of %d: got %v, want %v", set, k, rank, ix.Len(), got, want[rank])
			}
		}
	}
}

// The centre of a ring has more equally near points than one list of candidates holds.
func TestMoreCandidatesThanOneList(t *testing.T) {
	p := pointsOf(rand.New(rand.NewPCG(5, 6)), 1500, func(i int) geom.Vec2 {
		sin, cos := math.Sincos(float64(i))
		return geom.V(float32(sin), float32(cos)).Scale(float32(min(i, 1) * 300))
	})
	var ix grid.Index
	ix.Build(soa.Serial{}, p, 6)
	checkNearest(t, p, &ix, 10, 256, func(int) float32 { return 400 })
}

func TestPileIsAlikeOnEveryBackEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	p := pointsOf(rng, 2000, func(i int) geom.Vec2 { return geom.V(rng.Float32(), rng.Float32()-0.5).Scale(float32(i%2) / 20) })
	var ix grid.Index
	ix.Build(soa.Serial{}, p, 6)
	reach := func(int) float32 { return 5 }
	want := searchAll(t, isa.Portable, &ix, 10, 77, reach)
	for rank, found := range want {
		if slices.Contains(found, int32(rank)) {
			t.Fatalf("rank %d has fewer than ten neighbours: %v", rank, found)
		}
	}
	for _, set := range isa.Available() {
		if !slices.EqualFunc(searchAll(t, set, &ix, 10, 256, reach), want, slices.Equal) {
			t.Errorf("%v differs", set)
		}
	}
}

func TestMemoryFollowsThePoints(t *testing.T) {
	allocated := func(apart float32) uint64 {
		p := pointsOf(rand.New(rand.NewPCG(9, 9)), 4000, func(i int) geom.Vec2 {
			return geom.V(float32(i/2%50)+float32(i%2)*apart, float32(i/100)+float32(i%2)*apart)
		})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		new(grid.Index).Build(soa.Serial{}, p, 6)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if near, far := allocated(60), allocated(1e6); far > near+near/20 {
		t.Errorf("two crowds take %d bytes side by side and %d far apart", near, far)
	}
}
