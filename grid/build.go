package grid

import (
	"bytes"
	"math"
	"slices"
	"sort"

	"github.com/throng/throng/internal/lanes"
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
	strip int32
	key   uint64 // see keyOf
}

func (e entry) before(other entry) bool {
	return e.strip < other.strip || e.strip == other.strip && e.key < other.key
}

// keyOf orders the points of a strip. Its low half is the row.
func keyOf(x float32, row uint32) uint64 {
	bits := math.Float32bits(x)
	return uint64(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | uint64(row)
}

// sorter starts from the previous order, which is nearly right. Each chunk of it keeps the
// points that stay within its fences, and the few others are handed to the chunks that they
// belong in. The result does not depend on the previous order; only the time taken does.
type sorter struct {
	points  Points
	kept    []uint64  // each chunk's keys, from its first rank on
	runs    []keptRun // likewise, how they divide into strips
	isKept  []uint8   // by row; all zero between builds
	moves   []move    // each chunk of rows', from its first row on
	movers  []int     // how many each chunk of rows has
	inbox   []entry   // the movers, by destination
	fences  []entry   // the first entry of each chunk but the first
	found   []strip   // each chunk's strips, from its new first rank on
	buckets []bucket  // one for each chunk

	keepJob, addressJob, mergeJob func(chunk, worker int)
}

type move struct{ row, to uint32 }

type keptRun struct{ strip, size int32 }

type bucket struct {
	kept, arrivals int
	inbox, rank    int // where its arrivals, and its output, start
	runs, strips   int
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
	ix.runs = resized(ix.runs, ix.Len(), n)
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
	return entry{ix.stripAt(tier, p.Y[row]), keyOf(p.X[row], row)}
}

// keep sorts those points of a chunk that are still in their strip and within the fences.
func (ix *Index) keep(chunk, _ int) {
	lo, hi := soa.Span(chunk, sortChunk, ix.Len())
	runs, n := ix.runs[lo:lo], 0
	for ranks, number := range ix.Strips(lo, hi) {
		first, end := uint64(0), uint64(math.MaxUint64)
		if chunk > 0 && ix.fences[chunk-1].strip == number {
			first = ix.fences[chunk-1].key
		}
		if chunk < len(ix.fences) && ix.fences[chunk].strip == number {
			end = ix.fences[chunk].key
		}
		keys := settle(ix.stayers(ix.kept[lo+n:hi], ranks, strip{number: number}), first, end)
		if len(keys) > 0 {
			runs, n = append(runs, keptRun{number, int32(len(keys))}), n+len(keys)
		}
	}
	for _, key := range ix.kept[lo:][:n] {
		ix.isKept[uint32(key)] = 1
	}
	ix.buckets[chunk] = bucket{kept: n, runs: len(runs)}
}

// stayers returns, in room, the keys of the points that are still in a strip.
func (ix *Index) stayers(room []uint64, ranks Run, s strip) []uint64 {
	p := &ix.points
	bottom := float64(s.number&(1<<stripBits-1) - stripZero)
	keys := within(room, ix.rows[ranks.From:ranks.To], p.X, p.Y, ix.x[ranks.From:], ix.perUnit[s.tier()], bottom, ix.height)
	if flags, hide := p.Flags, p.Hide; hide != 0 {
		var all uint8
		for _, key := range keys {
			all |= flags[uint32(key)]
		}
		if all&hide != 0 {
			keys = slices.DeleteFunc(keys, func(key uint64) bool { return flags[uint32(key)]&hide != 0 })
		}
	}
	if p.Radius != nil {
		return slices.DeleteFunc(keys, func(key uint64) bool { return ix.tierOf(p.Radius[uint32(key)]) != s.tier() })
	}
	return keys[:len(keys)*lanes.Count(s.tier() == 0)]
}

// within leaves out a point that is not near where it was, as one that jumped ahead would be shifted along by every point after it.
//
//go:noinline
func within(room []uint64, rows []uint32, xs, ys, was []float32, perUnit, bottom float64, near float32) []uint64 {
	ys, was, top, n := ys[:len(xs)], was[:len(rows)], bottom+1, 0
	near *= near
	for i, row := range rows {
		if int(row) >= len(xs) {
			continue
		}
		if x, along := xs[row], float64(float64(ys[row])*perUnit); along >= bottom && along < top && (x-was[i])*(x-was[i]) <= near {
			room[n] = keyOf(x, row)
			n++
		}
	}
	return room[:n]
}

// settle sorts keys that are nearly in order, and drops those outside [first, end) or far out of place.
func settle(keys []uint64, first, end uint64) []uint64 {
	// The greatest so far wait in registers, where most keys find their place without a branch.
	const waiting = 3
	var a, b, c, last uint64
	n := -waiting
	for _, key := range keys {
		next := min(a, key)
		a, b, c = min(max(a, key), b), min(max(b, key), c), max(c, key)
		switch {
		case n < 0:
		case next >= last:
			keys[n], last = next, next
		case n > maxShift && next < keys[n-maxShift]:
			continue
		default:
			i := n
			for ; i > 0 && next < keys[i-1]; i-- {
				keys[i] = keys[i-1]
			}
			keys[i] = next
		}
		n++
	}
	for _, key := range [waiting]uint64{a, b, c} {
		if n >= 0 {
			keys[n] = key
		}
		n++
	}
	for n > 0 && keys[n-1] >= end {
		n--
	}
	early := 0
	for early < n && keys[early] < first {
		early++
	}
	if early > 0 {
		copy(keys, keys[early:n])
	}
	return keys[:n-early]
}

// address finds the chunk that each remaining point belongs in.
func (ix *Index) address(chunk, _ int) {
	lo, hi := soa.Span(chunk, rowChunk, len(ix.isKept))
	moves, isKept, to := ix.moves[lo:lo], ix.isKept[:hi], 0
	for row := lo; row < hi; row++ {
		if isKept[row] != 0 {
			next := bytes.IndexByte(isKept[row:], 0)
			if row += next; next < 0 {
				break
			}
		}
		if !ix.points.hidden(uint32(row)) {
			to = ix.chunkOf(ix.entryOf(uint32(row)), to)
			moves = append(moves, move{uint32(row), uint32(to)})
		}
	}
	clear(isKept[lo:])
	ix.movers[chunk] = len(moves)
}

func (s *sorter) chunkOf(e entry, guess int) int {
	if (guess == 0 || !e.before(s.fences[guess-1])) && (guess == len(s.fences) || e.before(s.fences[guess])) {
		return guess
	}
	return sort.Search(len(s.fences), func(i int) bool { return e.before(s.fences[i]) })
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
			s.inbox[to.inbox+to.arrivals].key = uint64(m.row)
			to.arrivals++
		}
	}
	return ranks
}

func sortEntries(entries []entry) {
	if len(entries) <= 2*maxShift {
		for i, e := range entries {
			for ; i > 0 && e.before(entries[i-1]); i-- {
				entries[i] = entries[i-1]
			}
			entries[i] = e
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
	kept, runs, arrivals := ix.kept[chunk*sortChunk:], ix.runs[chunk*sortChunk:][:b.runs], ix.inbox[b.inbox:][:b.arrivals]
	for i, e := range arrivals {
		arrivals[i] = ix.entryOf(uint32(e.key))
	}
	sortEntries(arrivals)
	found, rank := ix.found[b.rank:b.rank], b.rank
	for len(runs)+len(arrivals) > 0 {
		var run keptRun
		if len(arrivals) == 0 || len(runs) > 0 && runs[0].strip <= arrivals[0].strip {
			run, runs = runs[0], runs[1:]
		} else {
			run.strip = arrivals[0].strip
		}
		keys := kept[:run.size]
		found, kept = append(found, strip{run.strip, int32(rank)}), kept[run.size:]
		for ; len(arrivals) > 0 && arrivals[0].strip == run.strip; arrivals = arrivals[1:] {
			n := ix.list(rank, keys, arrivals[0].key)
			ix.rows[rank+n], rank, keys = uint32(arrivals[0].key), rank+n+1, keys[n:]
		}
		rank += ix.list(rank, keys, math.MaxUint64)
	}
	b.strips = len(found)
	rows := ix.rows[b.rank:rank]
	x, y, fromX, fromY := ix.x[b.rank:][:len(rows)], ix.y[b.rank:][:len(rows)], ix.points.X, ix.points.Y[:len(ix.points.X)]
	for i, row := range rows {
		x[i], y[i] = fromX[row], fromY[row]
	}
	for fence := max(soa.Chunks(b.rank, sortChunk), 1); fence*sortChunk < rank; fence++ {
		ix.fences[fence-1] = ix.entryOf(ix.rows[fence*sortChunk])
	}
	if ix.points.Radius != nil {
		ix.copyDiscs(b, rows)
	}
}

// list gives ranks to the keys that come before a limit, and returns how many do.
func (ix *Index) list(rank int, keys []uint64, limit uint64) int {
	rows := ix.rows[rank:][:len(keys)]
	for i, key := range keys {
		if key > limit {
			return i
		}
		rows[i] = uint32(key)
	}
	return len(keys)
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
	ix.longest = 0
	for i, s := range ix.strips[1:] {
		ix.longest = max(ix.longest, int(s.start-ix.strips[i].start))
	}
}
