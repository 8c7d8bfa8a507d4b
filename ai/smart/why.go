package smart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/throng/throng/internal/enum"
)

// Happening is something that an object has made an agent do, or how that ended.
type Happening uint8

// The happenings. From Finished on, each ends a use and frees its slot.
const (
	nothing Happening = iota
	Claimed
	Began // a step
	Finished
	Failed        // a step did
	GaveUp        // it could not get to the slot
	Interrupted   // it was given another goal, or taken out of space
	Released      // by the game, or for another claim
	Dropped       // the agent was dropped or removed
	Withdrawn     // the object's state changed
	ObjectRemoved // from under it
)

// String returns the happening in words.
func (h Happening) String() string {
	return enum.Name(h,
		"nothing", "claimed", "began", "finished", "failed", "gave up", "interrupted", "released", "dropped",
		"offer withdrawn", "object removed",
	)
}

func (h Happening) status() Status {
	switch h {
	case Finished:
		return Success
	case Failed, GaveUp:
		return Failure
	default:
		return Halted
	}
}

// trace is a ring of the latest happenings of one agent.
type trace [8]struct {
	object Object
	tick   uint32 // the low half
	offer  uint16
	step   uint8
	what   Happening
}

func (s *usage) record(place int, tick uint64, what Happening) {
	u := &s.users[place]
	r := &s.traces[place][int(u.traced)%len(trace{})]
	r.object, r.tick, r.offer, r.step, r.what = u.object, uint32(tick), u.offer, u.step, what
	u.traced++
}

// Record tells which object caused which step.
type Record struct {
	Tick              uint32
	What              Happening
	Object            Object
	Kind, Offer, Step string
}

// String writes the record on one line.
func (r Record) String() string {
	return strings.TrimSpace(fmt.Sprintf("tick %d: %s %v, %s: %v %s", r.Tick, r.Kind, r.Object, r.Offer, r.What, r.Step))
}

// Advert is the nearest free slot for an offer, as an agent sees it.
type Advert struct {
	Object      Object
	Kind, Offer string
	Travel      float32 // estimated seconds
	Score       float32 // the discontentment that it would leave
	Worthwhile  bool
}

// Explanation is what objects have had an agent do, and what they offer it now.
type Explanation struct {
	Trace   []Record // the last eight, oldest first
	Adverts []Advert // best first
}

// String writes one record or advert to a line.
func (e Explanation) String() string {
	var lines []string
	for _, r := range e.Trace {
		lines = append(lines, r.String())
	}
	for _, a := range e.Adverts {
		line := fmt.Sprintf("%s at %s %v, %.1f s away, would leave %.3g", a.Offer, a.Kind, a.Object, a.Travel, a.Score)
		if !a.Worthwhile {
			line += ": not worth it"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (s *usage) explain(place int, seeker *Seeker) (e Explanation) {
	c := s.objects.catalog
	for i := 0; i < len(trace{}) && place >= 0 && place < len(s.users); i++ {
		r := s.traces[place][(int(s.users[place].traced)+i)%len(trace{})]
		if r.what != nothing {
			use := s.describe(&user{offer: r.offer, step: r.step}, Who{})
			if r.what == Finished {
				use.Step = ""
			}
			e.Trace = append(e.Trace, Record{r.tick, r.what, r.object, use.Kind, use.Offer, use.Step})
		}
	}
	for number := 0; number < len(c.offers) && len(seeker.Levels) >= c.needs.Len(); number++ {
		if choice, option, ok := s.objects.nearest(seeker, number); ok {
			e.Adverts = append(e.Adverts, Advert{
				choice.Object, c.kinds[c.offers[number].kind].name, option.Name, option.Travel, choice.Score, c.worthwhile(seeker, option, choice.Score),
			})
		}
	}
	slices.SortStableFunc(e.Adverts, func(a, b Advert) int { return cmp.Compare(a.Score, b.Score) })
	return e
}
