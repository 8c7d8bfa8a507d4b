package grid

import (
	"math"
	"slices"
	"sort"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

const (
	sortChunk = 1024
	// maxShift bounds insertion sorting, so that no input makes it quadratic.
	maxShift = 48
)

// entry is a point on its way to its rank.
type entry struct {
	place    uint64 // strip and x, mapped so that their order is that of unsigned numbers
	key, row uint32
}

func (e entry) before(other entry) bool {
	return e.place < other.place || e.place == other.place && e.key < other.key
}

func placeOf(strip int32, x float32) uint64 {
	bits := math.Float32bits(x)
	return uint64(uint32(strip)^1<<31)<<32 | uint64(bits^(uint32(int32(bits)>>31)|1<<31))
}

func (e entry) strip() int32 { return int32(uint32(e.place>>32) ^ 1<<31) }

// sorter starts from the previous order, which is nearly right. Each chunk of it keeps the
// points that stay within its fences and hands the few others to the chunks that they moved
// to. The result does not depend on the previous order; only the time taken does.
type sorter struct {
	points       Points
	entries      []entry // for each chunk: stayers from the front, leavers from the back
	destinations []int32 // the chunk that each leaver goes to
	inbox        []entry // leavers, by destination
	fences       []entry // the first entry of each chunk after the first, in the previous order
	found        []strip // each chunk's strips, from its first rank on
	chunks       []bucket
	previous     int // how many rows the previous order has

	splitJob, mergeJob func(chunk, worker int)
}

type bucket struct {
	stayers, leavers, arrivals int
	inbox, rank                int // where its arrivals, and its output, start
	strips                     int
}

// Build puts the points in order, in strips of the given positive height. It allocates only
// when there are more points than ever before.
func (ix *Index) Build(run soa.Runner, points Points, stripHeight float32) {
	if ix.splitJob == nil {
		ix.splitJob, ix.mergeJob = ix.split, ix.merge
	}
	ix.points, ix.height, ix.perStrip = points, stripHeight, 1/float64(stripHeight)
	n := len(points.X)
	ix.previous = len(ix.rows)
	ix.reserve(max(n, ix.previous))
	run.For(len(ix.chunks), ix.splitJob)
	ix.deliver()
	ix.fences = resized(ix.fences, max(soa.Chunks(n, sortChunk)-1, 0))
	run.For(len(ix.chunks), ix.mergeJob)
	ix.rows = ix.rows[:n]
	ix.listStrips()
	for i := range padding {
		ix.x[ix.visible+i], ix.y[ix.visible+i] = far, far
	}
	ix.points = Points{}
}

func resized[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }

func (ix *Index) reserve(n int) {
	ix.x, ix.y, ix.rows = resized(ix.x, n+padding), resized(ix.y, n+padding), resized(ix.rows, n)
	ix.entries, ix.inbox, ix.destinations = resized(ix.entries, n), resized(ix.inbox, n), resized(ix.destinations, n)
	ix.found, ix.strips = resized(ix.found, n), resized(ix.strips, n+1)
	ix.chunks = resized(ix.chunks, soa.Chunks(n, sortChunk))
}

// bounds returns the entries that belong to a chunk: from first, and before end.
func (s *sorter) bounds(chunk int) (first, end entry) {
	beyond := entry{place: math.MaxUint64}
	end = beyond
	if chunk > len(s.fences) {
		return beyond, beyond
	}
	if chunk > 0 {
		first = s.fences[chunk-1]
	}
	if chunk < len(s.fences) {
		end = s.fences[chunk]
	}
	return first, end
}

func (ix *Index) split(chunk, _ int) {
	lo, hi := soa.Span(chunk, sortChunk, len(ix.entries))
	first, end := ix.bounds(chunk)
	points, entries := &ix.points, ix.entries[lo:hi]
	stayers, leavers := 0, 0
	for rank := lo; rank < hi; rank++ {
		row := ix.rows[rank]
		if rank >= ix.previous {
			row = uint32(rank)
		}
		if int(row) >= len(points.X) {
			continue
		}
		x, y := points.X[row], points.Y[row]
		strip := ix.stripAt(y)
		// A point that jumped ahead would be shifted along by every point after it.
		near := rank < ix.visible && strip == ix.stripAt(ix.y[rank]) && geom.Abs(x-ix.x[rank]) < ix.height
		if points.Hide != 0 && points.Flags[row]&points.Hide != 0 {
			strip, x, near = hiddenStrip, 0, rank >= ix.visible
		}
		e := entry{placeOf(strip, x), points.Key[row], row}
		if near && !e.before(first) && e.before(end) && (stayers <= maxShift || entries[stayers-maxShift].before(e)) {
			insert(entries[:stayers+1], e)
			stayers++
			continue
		}
		leavers++
		ix.entries[hi-leavers] = e
		ix.destinations[hi-leavers] = int32(sort.Search(len(ix.fences), func(i int) bool { return e.before(ix.fences[i]) }))
	}
	ix.chunks[chunk] = bucket{stayers: stayers, leavers: leavers}
}

// insert puts e into a sorted list whose last element is free.
func insert(sorted []entry, e entry) {
	i := len(sorted) - 1
	for ; i > 0 && e.before(sorted[i-1]); i-- {
		sorted[i] = sorted[i-1]
	}
	sorted[i] = e
}

// deliver is a counting sort of the leavers by destination.
func (s *sorter) deliver() {
	for chunk := range s.chunks {
		_, hi := soa.Span(chunk, sortChunk, len(s.entries))
		for _, to := range s.destinations[hi-s.chunks[chunk].leavers : hi] {
			s.chunks[to].arrivals++
		}
	}
	inbox, rank := 0, 0
	for chunk := range s.chunks {
		b := &s.chunks[chunk]
		b.inbox, b.rank = inbox, rank
		inbox, rank, b.arrivals = inbox+b.arrivals, rank+b.stayers+b.arrivals, 0
	}
	for chunk := range s.chunks {
		_, hi := soa.Span(chunk, sortChunk, len(s.entries))
		for i := range s.chunks[chunk].leavers {
			to := &s.chunks[s.destinations[hi-1-i]]
			s.inbox[to.inbox+to.arrivals] = s.entries[hi-1-i]
			to.arrivals++
		}
	}
}

func sortEntries(entries []entry) {
	if len(entries) <= 2*maxShift {
		for i, e := range entries {
			insert(entries[:i+1], e)
		}
		return
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
}

func (ix *Index) merge(chunk, _ int) {
	b := &ix.chunks[chunk]
	stayers, arrivals := ix.entries[chunk*sortChunk:][:b.stayers], ix.inbox[b.inbox:][:b.arrivals]
	sortEntries(arrivals)
	found, current := ix.found[b.rank:b.rank], int32(math.MinInt32)
	for rank := b.rank; len(stayers)+len(arrivals) > 0; rank++ {
		var e entry
		if len(arrivals) == 0 || len(stayers) > 0 && stayers[0].before(arrivals[0]) {
			e, stayers = stayers[0], stayers[1:]
		} else {
			e, arrivals = arrivals[0], arrivals[1:]
		}
		ix.x[rank], ix.y[rank], ix.rows[rank] = ix.points.X[e.row], ix.points.Y[e.row], e.row
		if e.strip() != current {
			current = e.strip()
			found = append(found, strip{current, int32(rank)})
		}
		if rank&(sortChunk-1) == 0 && rank > 0 {
			ix.fences[rank/sortChunk-1] = e
		}
	}
	b.strips = len(found)
}

func (ix *Index) listStrips() {
	ix.strips = ix.strips[:0]
	add := func(s strip) {
		if len(ix.strips) == 0 || ix.strips[len(ix.strips)-1].number != s.number {
			ix.strips = append(ix.strips, s)
		}
	}
	for _, b := range ix.chunks {
		for _, s := range ix.found[b.rank:][:b.strips] {
			add(s)
		}
	}
	add(strip{hiddenStrip, int32(len(ix.rows))})
	ix.visible = int(ix.strips[len(ix.strips)-1].start)
}
