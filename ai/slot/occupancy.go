package slot

import (
	"math"
	"math/bits"
	"slices"

	"github.com/throng/throng/geom"
)

// occupancy is a spatial hash of the places that one target's attackers have.
// An entry names a member, so one that it leaves behind by moving does no harm.
type occupancy struct {
	members []member
	origin  geom.Vec2
	perCell float64
	heads   []int32 // indexes into entries, whose first is unused
	entries []entry
}

type entry struct{ member, next int32 }

func (o *occupancy) reset(members []member, origin geom.Vec2, largestRadius float32) {
	size := 2 << bits.Len(uint(len(members)))
	o.members, o.origin, o.perCell = members, origin, 1/float64(4*largestRadius)
	o.heads, o.entries = slices.Grow(o.heads[:0], size)[:size], append(o.entries[:0], entry{})
	clear(o.heads)
}

// cell returns the cell of p, after a shift of some part of a cell.
func (o *occupancy) cell(p geom.Vec2, shift float64) (x, y int64) {
	p = p.Sub(o.origin)
	return int64(math.Floor(float64(float64(p.X)*o.perCell) + shift)), int64(math.Floor(float64(float64(p.Y)*o.perCell) + shift))
}

func (o *occupancy) head(x, y int64) *int32 {
	return &o.heads[uint64(x*0x9e3779b1+y*0x85ebca77)>>12&uint64(len(o.heads)-1)]
}

func (o *occupancy) add(member int) {
	head := o.head(o.cell(o.members[member].place, 0))
	o.entries = append(o.entries, entry{int32(member), *head})
	*head = int32(len(o.entries) - 1)
}

// owner returns another member whose place a member would overlap at a point, or -1.
func (o *occupancy) owner(m *member, place geom.Vec2) int {
	x, y := o.cell(place, -0.5) // two bodies that touch are at most half a cell apart
	for corner := range int64(4) {
		for i := *o.head(x+corner&1, y+corner>>1); i != 0; i = o.entries[i].next {
			other := &o.members[o.entries[i].member]
			if apart := m.radius + other.radius; other != m && other.placed && other.place.Sub(place).LenSq() < apart*apart {
				return int(o.entries[i].member)
			}
		}
	}
	return -1
}
