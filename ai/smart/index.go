package smart

import "github.com/throng/throng/geom"

// index finds the nearest object of one kind that has a slot free for an offer. It is a k-d tree, stored with
// the middle of each range as its root, followed by the latest objects in no order. Ties go to the
// lower number, so its shape affects no result and it is no part of the state.
type index struct {
	entries []entry
	sorted  int
}

type entry struct {
	pos    geom.Vec2
	object int32
	open   uint32 // the offers that it has a slot for; none once it is removed
	below  uint32 // those of its whole subtree
}

// untidy reports whether the latest objects have become too many to look through.
func (x *index) untidy() bool { return len(x.entries)-x.sorted > 16+x.sorted/256 }

func (x *index) build() {
	x.sorted = len(x.entries)
	arrange(x.entries, false)
	summarize(x.entries)
}

func coordinate(p geom.Vec2, byY bool) float32 {
	if byY {
		return p.Y
	}
	return p.X
}

func arrange(entries []entry, byY bool) {
	if len(entries) < 2 {
		return
	}
	mid := len(entries) / 2
	for lo, hi := 0, len(entries)-1; lo < hi; { // Hoare's selection
		pivot, i, j := coordinate(entries[mid].pos, byY), lo, hi
		for ; i <= j; i, j = i+1, j-1 {
			for coordinate(entries[i].pos, byY) < pivot {
				i++
			}
			for coordinate(entries[j].pos, byY) > pivot {
				j--
			}
			if i > j {
				break
			}
			entries[i], entries[j] = entries[j], entries[i]
		}
		if j < mid {
			lo = i
		}
		if i > mid {
			hi = j
		}
	}
	arrange(entries[:mid], !byY)
	arrange(entries[mid+1:], !byY)
}

func summarize(entries []entry) uint32 {
	if len(entries) == 0 {
		return 0
	}
	mid := len(entries) / 2
	entries[mid].below = entries[mid].open | summarize(entries[:mid]) | summarize(entries[mid+1:])
	return entries[mid].below
}

func (x *index) set(at int, open uint32) {
	if x.entries[at].open != open {
		if x.entries[at].open = open; at < x.sorted {
			refresh(x.entries[:x.sorted], at)
		}
	}
}

// refresh mends the summaries above an entry.
func refresh(entries []entry, at int) {
	mid := len(entries) / 2
	left, right := entries[:mid], entries[mid+1:]
	if at < mid {
		refresh(left, at)
	} else if at > mid {
		refresh(right, at-mid-1)
	}
	entries[mid].below = entries[mid].open | summary(left) | summary(right)
}

func summary(entries []entry) uint32 {
	if len(entries) == 0 {
		return 0
	}
	return entries[len(entries)/2].below
}

// query is a search for the nearest, and its answer so far.
type query struct {
	objects *Objects
	seeker  *Seeker
	offer   *offer

	distanceSq float32
	object     int32 // -1 for none
	slot       int
}

func (x *index) nearest(q *query) {
	q.descend(x.entries[:x.sorted], false, geom.Vec2{})
	for i := x.sorted; i < len(x.entries); i++ {
		q.consider(&x.entries[i])
	}
}

// descend takes the gap, along each axis, from the seeker to the box that the entries lie in.
func (q *query) descend(entries []entry, byY bool, gap geom.Vec2) {
	for ; summary(entries)&q.offer.bit != 0 && gap.LenSq() <= q.distanceSq; byY = !byY {
		mid := len(entries) / 2
		near, far := entries[:mid], entries[mid+1:]
		beyond := coordinate(q.seeker.Pos, byY) - coordinate(entries[mid].pos, byY)
		if beyond > 0 {
			near, far = far, near
		}
		q.descend(near, !byY, gap)
		q.consider(&entries[mid])
		if entries = far; byY {
			gap.Y = beyond
		} else {
			gap.X = beyond
		}
	}
}

func (q *query) consider(e *entry) {
	d := e.pos.Sub(q.seeker.Pos).LenSq()
	if e.open&q.offer.bit == 0 || d > q.distanceSq || d == q.distanceSq && uint32(e.object) > uint32(q.object) {
		return
	}
	if slot := q.objects.slotFor(q.seeker, e.object, q.offer); slot >= 0 {
		q.distanceSq, q.object, q.slot = d, e.object, slot
	}
}
