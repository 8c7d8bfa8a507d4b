package smart

import (
	"math/bits"

	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
)

// Seeker is an agent that looks for an offer.
type Seeker struct {
	Pos   geom.Vec2
	Speed float32
	// Levels and Rates are by need. Nil Rates are each need's own growth.
	Levels, Rates []float32
	Tags          Tags
	// Except is an object to leave out.
	Except Object
	// Reaches, if set, says whether it can get to a point.
	Reaches func(geom.Vec2) bool
}

// Choice is a free slot for an offer.
type Choice struct {
	Object Object
	Score  float32 // the discontentment that it would leave
	offer  uint16
	slot   uint8
}

// find returns the offer that leaves the least discontentment, among those worth taking. A longer way
// only makes an offer worse, so it looks at the nearest object for each, and only if even no way would do.
func (o *Objects) find(seeker *Seeker) (best Choice, found bool) {
	c := o.catalog
	for number := range c.offers {
		if found && c.needs.Score(seeker.Levels, seeker.Rates, c.offers[number].Option) >= best.Score {
			continue
		}
		if choice, option, ok := o.nearest(seeker, number); ok && (!found || choice.Score < best.Score) && c.worthwhile(seeker, option, choice.Score) {
			best, found = choice, true
		}
	}
	return best, found
}

func (c *Catalog) worthwhile(seeker *Seeker, option utility.Option, score float32) bool {
	option.Effects = nil
	return c.needs.Score(seeker.Levels, seeker.Rates, option)-score > c.margin
}

func (o *Objects) nearest(seeker *Seeker, number int) (Choice, utility.Option, bool) {
	c := o.catalog
	q := query{objects: o, seeker: seeker, offer: &c.offers[number], distanceSq: c.rangeSq, object: -1}
	if q.offer.tags == 0 || q.offer.tags&seeker.Tags != 0 {
		o.indexes[q.offer.kind].nearest(&q)
	}
	option := c.offers[number].Option
	if q.object < 0 {
		return Choice{}, option, false
	}
	option.Travel = utility.TravelTime(seeker.Pos, o.all[q.object].pos, seeker.Speed)
	return Choice{o.handle(q.object), c.needs.Score(seeker.Levels, seeker.Rates, option), uint16(number), uint8(q.slot)}, option, true
}

// slotFor returns the nearest free slot that the seeker can get to, or -1.
func (o *Objects) slotFor(seeker *Seeker, number int32, wanted *offer) int {
	if o.handle(number) == seeker.Except {
		return -1
	}
	thing, best, least := &o.all[number], -1, float32(0)
	for free := wanted.slots &^ thing.taken; free != 0; free &= free - 1 {
		slot := bits.TrailingZeros64(free)
		pos, _ := o.placeOf(thing, slot)
		if d := pos.Sub(seeker.Pos).LenSq(); (best < 0 || d < least) && (seeker.Reaches == nil || seeker.Reaches(pos)) {
			best, least = slot, d
		}
	}
	return best
}

// available reports whether a choice, which may have been made a while ago, can be claimed.
func (o *Objects) available(choice Choice) bool {
	thing := o.get(choice.Object)
	if thing == nil || int(choice.offer) >= len(o.catalog.offers) {
		return false
	}
	wanted := &o.catalog.offers[choice.offer]
	return wanted.kind == thing.kind && thing.makes(wanted) && (wanted.slots&^thing.taken)>>choice.slot&1 != 0
}
