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
	rowChunk  = 4096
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
	return uint64(strip)<<32 | uint64(bits^(uint32(int32(bits)>>31)|1<<31))
}

// sorter starts from the previous order, which is nearly right. Each chunk of it keeps the
// points that stay within its fences, and the few others are handed to the chunks that they
// belong in. The result does not depend on the previous order; only the time taken does.
type sorter struct {
	points  Points
	kept    []entry  // each chunk's, from its first rank on
	isKept  []bool   // by row; all false between builds
	moves   []move   // each chunk of rows', from its first row on
	movers  []int    // how many each chunk of rows has
	inbox   []entry  // the movers, by destination
	fences  []entry  // the first entry of each chunk but the first
	found   []strip  // each chunk's strips, from its new first rank on
	buckets []bucket // one for each chunk

	keepJob, addressJob, mergeJob func(chunk, worker int)
}

type move struct{ row, to uint32 }

type bucket struct {
	kept, arrivals int
	inbox, rank    int // where its arrivals, and its output, start
	strips         int
	largest        [tiers]float32
}

// Build puts the points in order, in strips of the given positive height. It allocates only
// when there are more points than ever before.
func (ix *Index) Build(run soa.Runner, points Points, stripHeight float32) {
	if ix.keepJob == nil {
		ix.keepJob, ix.addressJob, ix.mergeJob = ix.keep, ix.address, ix.merge
	}
	ix.points, ix.height = points, stripHeight
	for tier := range tiers {
		ix.perUnit[tier] = 1 / (float64(stripHeight) * float64(int(1)<<(2*tier)))
	}
	n := len(points.X)
	ix.kept, ix.buckets = resized(ix.kept, ix.Len(), n), resized(ix.buckets, len(ix.fences)+1, n/sortChunk+1)
	ix.isKept, ix.moves, ix.movers = resized(ix.isKept, n, n), resized(ix.moves, n, n), resized(ix.movers, soa.Chunks(n, rowChunk), 0)
	run.For(len(ix.buckets), ix.keepJob)
	run.For(len(ix.movers), ix.addressJob)
	ix.makeRoom(ix.deliver())
	run.For(len(ix.buckets), ix.mergeJob)
	ix.listStrips()
	ix.points = Points{}
}

// resized returns s with length n and room for at least the given number.
func resized[T any](s []T, n, room int) []T { return slices.Grow(s, max(n, room, len(s))-len(s))[:n] }

func (ix *Index) makeRoom(visible int) {
	room := len(ix.points.X) + padding
	ix.x, ix.y = resized(ix.x, visible+padding, room), resized(ix.y, visible+padding, room)
	ix.rows, ix.found, ix.strips = resized(ix.rows, visible, room), resized(ix.found, visible, room), resized(ix.strips, 0, room)
	ix.fences = resized(ix.fences, max(soa.Chunks(visible, sortChunk)-1, 0), room/sortChunk)
	ix.radius, ix.layer = ix.radius[:0], ix.layer[:0]
	if ix.points.Radius != nil {
		ix.radius, ix.layer = resized(ix.radius, visible+padding, room), resized(ix.layer, visible+padding, room)
	}
	for rank := visible; rank < visible+padding; rank++ {
		ix.x[rank], ix.y[rank] = far, far
	}
}

func (p *Points) hidden(row uint32) bool { return p.Hide != 0 && p.Flags[row]&p.Hide != 0 }

func (ix *Index) entryOf(row uint32) entry {
	p, tier := &ix.points, 0
	if p.Radius != nil {
		tier = ix.tierOf(p.Radius[row])
	}
	return entry{placeOf(ix.stripAt(tier, p.Y[row]), p.X[row]), p.Key[row], row}
}

// keep sorts those points of a chunk that are still in their strip and within the fences.
func (ix *Index) keep(chunk, _ int) {
	lo, hi := soa.Span(chunk, sortChunk, ix.Len())
	first, end := entry{}, entry{place: math.MaxUint64}
	if chunk > 0 {
		first = ix.fences[chunk-1]
	}
	if chunk < len(ix.fences) {
		end = ix.fences[chunk]
	}
	p, kept, n := &ix.points, ix.kept[lo:hi], 0
	xs, ys, keys, isKept := p.X, p.Y[:len(p.X)], p.Key[:len(p.X)], ix.isKept[:len(p.X)]
	for i := ix.stripHolding(lo); lo < hi; i++ {
		s, next := ix.strips[i], min(hi, int(ix.strips[i+1].start))
		perUnit, bottom := ix.perUnit[s.tier()], float64(s.number&(1<<stripBits-1)-stripZero)
		was := ix.x[lo:next]
		for j, row := range ix.rows[lo:next] {
			if int(row) >= len(xs) || p.hidden(row) {
				continue
			}
			// A point that jumped ahead would be shifted along by every point after it.
			x, along := xs[row], float64(float64(ys[row])*perUnit)
			if along < bottom || along >= bottom+1 || geom.Abs(x-was[j]) > ix.height {
				continue
			}
			e := entry{placeOf(s.number, x), keys[row], row}
			tierChanged := p.Radius == nil && s.tier() != 0 || p.Radius != nil && ix.tierOf(p.Radius[row]) != s.tier()
			if tierChanged || e.before(first) || !e.before(end) || n > maxShift && e.before(kept[n-maxShift]) {
				continue
			}
			n++
			insert(kept[:n], e)
			isKept[row] = true
		}
		lo = next
	}
	ix.buckets[chunk] = bucket{kept: n}
}

// insert puts e into a sorted list whose last element is free.
func insert(sorted []entry, e entry) {
	i := len(sorted) - 1
	for ; i > 0 && e.before(sorted[i-1]); i-- {
		sorted[i] = sorted[i-1]
	}
	sorted[i] = e
}

// address finds the chunk that each remaining point belongs in.
func (ix *Index) address(chunk, _ int) {
	lo, hi := soa.Span(chunk, rowChunk, len(ix.isKept))
	moves := ix.moves[lo:lo]
	for i, kept := range ix.isKept[lo:hi] {
		if row := uint32(lo + i); !kept && !ix.points.hidden(row) {
			e := ix.entryOf(row)
			to := sort.Search(len(ix.fences), func(i int) bool { return e.before(ix.fences[i]) })
			moves = append(moves, move{row, uint32(to)})
		}
	}
	clear(ix.isKept[lo:hi])
	ix.movers[chunk] = len(moves)
}

// deliver is a counting sort of the movers by destination. It returns how many ranks there are.
func (s *sorter) deliver() (ranks int) {
	for chunk, n := range s.movers {
		for _, m := range s.moves[chunk*rowChunk:][:n] {
			s.buckets[m.to].arrivals++
		}
	}
	movers := 0
	for chunk := range s.buckets {
		b := &s.buckets[chunk]
		b.inbox, b.rank = movers, ranks
		movers, ranks, b.arrivals = movers+b.arrivals, ranks+b.kept+b.arrivals, 0
	}
	s.inbox = resized(s.inbox, movers, len(s.moves))
	for chunk, n := range s.movers {
		for _, m := range s.moves[chunk*rowChunk:][:n] {
			to := &s.buckets[m.to]
			s.inbox[to.inbox+to.arrivals].row = m.row
			to.arrivals++
		}
	}
	return ranks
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

// merge writes a chunk's kept points and arrivals to their ranks.
func (ix *Index) merge(chunk, _ int) {
	b := &ix.buckets[chunk]
	kept, arrivals := ix.kept[chunk*sortChunk:][:b.kept], ix.inbox[b.inbox:][:b.arrivals]
	for i, e := range arrivals {
		arrivals[i] = ix.entryOf(e.row)
	}
	sortEntries(arrivals)
	rows := ix.rows[b.rank:][:b.kept+b.arrivals]
	x, y, fromX, fromY := ix.x[b.rank:][:len(rows)], ix.y[b.rank:][:len(rows)], ix.points.X, ix.points.Y
	found, current := ix.found[b.rank:b.rank], int32(-1)
	for i := range rows {
		var e entry
		if len(arrivals) == 0 || len(kept) > 0 && kept[0].before(arrivals[0]) {
			e, kept = kept[0], kept[1:]
		} else {
			e, arrivals = arrivals[0], arrivals[1:]
		}
		x[i], y[i], rows[i] = fromX[e.row], fromY[e.row], e.row
		rank := b.rank + i
		if number := int32(e.place >> 32); number != current {
			current = number
			found = append(found, strip{number, int32(rank)})
		}
		if rank&(sortChunk-1) == 0 && rank > 0 {
			ix.fences[rank/sortChunk-1] = e
		}
	}
	b.strips = len(found)
	if ix.points.Radius != nil {
		ix.copyDiscs(b, rows)
	}
}

func (ix *Index) copyDiscs(b *bucket, rows []uint32) {
	for i, row := range rows {
		radius := ix.points.Radius[row]
		ix.radius[b.rank+i], ix.layer[b.rank+i] = radius, int32(ix.points.Layer[row])
		if largest := &b.largest[ix.tierOf(radius)]; radius > *largest {
			*largest = radius
		}
	}
}

func (ix *Index) listStrips() {
	ix.largest = [tiers]float32{}
	for i := range ix.buckets {
		b := &ix.buckets[i]
		for _, s := range ix.found[b.rank:][:b.strips] {
			if len(ix.strips) == 0 || ix.strips[len(ix.strips)-1].number != s.number {
				ix.strips = append(ix.strips, s)
			}
		}
		for tier, radius := range b.largest {
			ix.largest[tier] = max(ix.largest[tier], radius)
		}
	}
	ix.strips = append(ix.strips, strip{math.MaxInt32, int32(ix.Len())})
}
