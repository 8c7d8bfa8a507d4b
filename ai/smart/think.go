package smart

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// change is what has come of an agent's way or step. It is void once the agent's turn has moved on.
type change struct {
	id   kernel.ID
	turn uint32
	what Happening
}

type wish struct {
	id     kernel.ID
	choice Choice
}

// scout is the scratch memory of one goroutine.
type scout struct {
	seeker  Seeker
	reach   kernel.Reach
	regions []int32
}

func newScout() *scout {
	s := &scout{regions: make([]int32, 0, 256)}
	s.seeker.Reaches = func(point geom.Vec2) bool { return s.reach.Has(point) }
	return s
}

func (m *Manager) seeker(who Who) *Seeker {
	s := m.scouts[len(m.scouts)-1]
	if who.Batch != nil {
		s = m.scouts[who.Batch.Worker]
	}
	row, _ := m.world.Row(who.ID)
	view, own := m.world.View(), &m.bodies.Rows()[row]
	s.reach = m.world.ReachOf(row, s.regions)
	s.seeker = Seeker{view.Pos(row), view.MaxSpeed[row], m.needs.Levels(who.ID), m.needs.Rates(who.ID), own.tags, own.shunned, s.seeker.Reaches}
	return &s.seeker
}

func (m *Manager) think(b *kernel.Batch, rows []int) {
	s, bodies := &m.usage, m.bodies.Rows()
	for _, row := range rows {
		who := Who{ID: b.IDs[row], Row: row, Tick: b.Tick, Batch: b}
		u, own := &s.users[placeOf(who.ID)], &bodies[row]
		if u.object == 0 {
			m.look(who, u, own)
			continue
		}
		what := s.lost(u)
		switch {
		case what != nothing:
		case m.interrupted(who, u, own):
			what = Interrupted
		case u.step == 0:
			what = m.approach(who, u, own)
		case s.stepOf(u).Tree != nil:
			m.treeTicks.Send(b, change{id: who.ID, turn: u.turn})
		default:
			what = s.watch(u, who)
		}
		if what != nothing {
			m.changes.Send(b, change{who.ID, u.turn, what})
		}
	}
}

// atRest is false for an agent that is under someone else's orders.
func atRest(state kernel.State) bool {
	return state == kernel.Idle || state == kernel.Arrived || state == kernel.Unreachable
}

func (m *Manager) look(who Who, u *user, own *body) {
	if own.manual || who.Tick < u.until || !atRest(who.Batch.State[who.Row]) {
		return
	}
	if choice, ok := m.Find(who); ok {
		m.claims.Send(who.Batch, wish{who.ID, choice})
	} else {
		u.until, own.shunned = who.Tick+m.pause, 0
	}
}

// grant looks again for an agent whose slot has gone to another in the same tick.
func (m *Manager) grant(w wish) {
	state, _ := m.world.State(w.id)
	if !m.stage.Has(w.id) || m.Status(w.id) == Running || m.bodies.Of(w.id).manual || !atRest(state) { // a hook has come between
		return
	}
	ok := m.Objects().available(w.choice)
	if !ok {
		w.choice, ok = m.Find(Who{ID: w.id})
	}
	if ok {
		m.usage.claim(placeOf(w.id), m.world.Tick(), w.choice)
		m.setOut(w.id)
	}
}

func (m *Manager) setOut(id kernel.ID) {
	u := &m.usage.users[placeOf(id)]
	m.oneID[0], m.onePoint[0] = id, u.pos
	_ = m.world.MoveEach(m.oneID[:], m.onePoint[:]) // for a slot beyond the World's limits, it will give up
	row, _ := m.world.Row(id)
	own := &m.bodies.Rows()[row]
	own.course, own.nearest, own.loose, u.until = m.world.Course(row), math.MaxFloat32, false, m.world.Tick()+m.patience
}

func (m *Manager) interrupted(who Who, u *user, own *body) bool {
	if u.step > 0 && !m.usage.stepOf(u).timed() {
		own.loose = true
		return false
	}
	if own.loose {
		own.course, own.loose = m.world.Course(who.Row), false
	}
	return m.world.Course(who.Row) != own.course || who.Batch.State[who.Row] == kernel.Suspended
}

func (m *Manager) approach(who Who, u *user, own *body) Happening {
	b, row := who.Batch, who.Row
	radius, left, state := b.Radius[row], b.Remaining[row], b.State[row]
	distance := b.Pos(row).Sub(u.pos).Len()
	if left == 0 {
		left = distance
	}
	switch {
	case state == kernel.Unreachable:
		return GaveUp
	case state == kernel.Crossing:
		u.until = who.Tick + m.patience
	case distance <= radius, state == kernel.Arrived && distance <= 6*radius: // beside whoever stands on the slot
		return Began
	case left < own.nearest-radius, left > own.nearest+float32(8*radius): // the second is a new, longer route
		own.nearest, u.until = left, who.Tick+m.patience
	case who.Tick >= u.until:
		return GaveUp
	}
	return nothing
}

func (m *Manager) change(c change) {
	place := placeOf(c.id)
	u := &m.usage.users[place]
	if !m.stage.Has(c.id) || u.turn != c.turn {
		return
	}
	if c.what == Began && u.step == 0 {
		if agent, _ := m.world.Agent(c.id); agent.Handling.TurnRate > 0 {
			_ = m.world.SetHeading(c.id, u.facing) // the facing is a unit vector
		}
	}
	if c.what == GaveUp {
		m.bodies.Of(c.id).shunned = u.object
	}
	m.usage.proceed(place, m.stage.Agent(c.id), c.what)
}

// ended stops an agent that has had no other goal, so that it makes way for the slot's next user.
func (m *Manager) ended(who Who, how Happening) {
	if who.Row < 0 {
		return
	}
	own := &m.bodies.Rows()[who.Row]
	if how == Finished {
		own.shunned = 0
	}
	if m.oneID[0] = who.ID; own.course == m.world.Course(who.Row) {
		_ = m.world.Move(m.oneID[:], kernel.Stop()) // it is alive, and the World may be changed
	}
}

// tickTrees is serial, since a tree calls its hooks as it goes.
func (m *Manager) tickTrees(b *kernel.Batch) {
	for _, c := range m.dueTrees {
		if place := placeOf(c.id); m.stage.Has(c.id) && m.usage.users[place].turn == c.turn {
			who := m.stage.Agent(c.id)
			who.Batch = b
			if c.what = m.usage.tickTree(place, who); c.what != nothing {
				m.changes.Send(b, c)
			}
		}
	}
	m.dueTrees = m.dueTrees[:0]
}
