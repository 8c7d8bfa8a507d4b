package slot

import (
	"cmp"
	"math"
	"slices"

	"github.com/throng/throng/ai/internal/roster"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Distances, in radii of the attacker.
const (
	meleeGap     = 0.2
	slotPitch    = 2.2 // between the centres of slots
	waitingPitch = 2.8 // loose enough to let one through
	laneOffset   = 2.5 // from the slots to the lane that leads round them, and from there to the waiting
	musterMargin = 6   // how far outside the outermost ring it reserves its place
	placeSlack   = 0.6 // how near to its place counts as there
)

// siege is one worker's view of the target that it has in hand.
type siege struct {
	*Manager
	roster.Group
	outline
	ground *terrain.Map
	dt     float32

	vel    geom.Vec2
	layout Layout
	fights bool // the target has a claim of its own

	closingUp bool // this review also moves those who wait to rings further in
	members   []member
	outermost int32 // ring in use
	taken     occupancy
	queue     []uint64
	crowded   []crowding
	regions   [64]int32
	obstructs func(kernel.Hit) bool
	seeker    *member // whom obstructs answers for
}

// member is an attacker, with what the World says of it.
type member struct {
	*claim
	build
	row      int
	pos      geom.Vec2
	distance float32 // from the target's box
	was      Phase
	admitted bool
}

// build is all that decides where an attacker's rings lie.
type build struct {
	request Request
	radius  float32 // rounded up, so that those of nearly one size share their rings
}

func newSiege(m *Manager) *siege {
	s := &siege{Manager: m, ground: m.world.Config().Terrain, dt: m.world.Config().Dt}
	s.obstructs = s.standsFast
	return s
}

func (s *siege) serve(g roster.Group) {
	s.Group = g
	extent, found := s.world.Locate(g.Target)
	if !found {
		for _, row := range g.Rows {
			s.ask(change{row: row, kind: lose})
		}
		return
	}
	s.layout, s.vel, s.fights = s.layouts.Of(g.Target), geom.Vec2{}, false
	s.outline = outlineOf(extent, s.layout)
	if row, ok := s.world.Row(g.Target.Agent); ok {
		s.vel, s.fights = geom.V(s.view.VX[row], s.view.VY[row]), s.targets.Rows()[row] != kernel.Target{}
	}
	turn := uint64(g.Target.Agent.Slot()) + uint64(g.Target.Footprint) + s.world.Tick()
	claims := s.claims.Rows()
	s.closingUp = turn%(closeUpEvery*s.period) == 0
	due := turn%s.period == 0 || slices.ContainsFunc(g.Rows, func(row int32) bool { return claims[row].fresh })
	if s.muster(due); due {
		s.review()
	}
	s.steer()
}

func (s *siege) ask(c change) { s.changes.Put(s.Chunk, s.Worker, c) }

// muster lists the attackers and moves their places with the target.
// Between reviews it leaves out those who need no steering.
func (s *siege) muster(all bool) {
	s.members, s.outermost = s.members[:0], 0
	claims, still := s.claims.Rows(), s.vel == geom.Vec2{}
	for _, row := range s.Rows {
		c := &claims[row]
		if !all && (!c.placed || still && c.inPlace) {
			continue
		}
		const finest = 1<<19 - 1 // sixteen sizes to a doubling
		radius := math.Float32frombits((math.Float32bits(s.view.Radius[row]) + finest) &^ finest)
		s.members = append(s.members, member{claim: c, build: build{c.Request, radius}, row: int(row), pos: s.view.Pos(int(row)), was: c.phase})
		if m := &s.members[len(s.members)-1]; c.placed && !m.shoots() && (all || !still) {
			if r := s.ringFor(m.build, c.ring); c.index < r.count {
				c.place = r.place(c.index)
			} else {
				m.vacate()
			}
		}
		s.outermost = max(s.outermost, c.ring)
	}
}

// shoots reports whether a member has a ranged slot, which stays where it is.
func (m *member) shoots() bool { return m.placed && m.ring == 0 && m.Range > 0 }

func (m *member) vacate() {
	m.placed, m.inPlace, m.direct, m.place, m.ring, m.index = false, false, false, geom.Vec2{}, 0, 0
	m.phase, m.jammed = min(m.phase, Waiting), false
}

// band returns the least and the most distance from the target's box at which an attacker has a slot.
func (s *siege) band(b build) (least, most float32) {
	touching := s.girth + b.radius
	if b.request.Range > 0 {
		return touching + cmp.Or(b.request.Gap, float32(b.request.Range/2)), touching + b.request.Range
	}
	least = touching + cmp.Or(b.request.Gap, float32(meleeGap*b.radius))
	return least, least
}

// distanceOf returns how far a ring is from the target's box.
func (s *siege) distanceOf(b build, number int32) float32 {
	_, most := s.band(b)
	if number == 0 {
		return most
	}
	return most + float32(b.radius*(2*laneOffset+float32(waitingPitch*float32(number-1))))
}

func (s *siege) ringFor(b build, number int32) ring {
	if number == 0 {
		return s.ring(s.distanceOf(b, 0), slotPitch*b.radius, cmp.Or(s.layout.Slots, maxSlots))
	}
	return s.ring(s.distanceOf(b, number), waitingPitch*b.radius, maxSlots)
}
