// Package slot gives attackers places round their target, and walks them there.
//
// An agent that claims a target approaches it, and once near reserves the free slot that is nearest
// to its own side. Those that find none wait in rings further out, and move in as slots come free.
package slot

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/roster"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Config sets how slots are given out. The zero Config works. Its functions are called on many
// goroutines at once, and may only read.
type Config struct {
	// Review is the time between two looks at who should have which of a target's slots. The default is 0.2 s.
	Review float32
	// Admit, if set, says whether the agent in a row may have a slot. If not, it waits in an outer ring.
	Admit func(row int) bool
	// Sees, if set, says whether the ranged agent in a row could shoot from one point at another.
	// By default it can unless a wall of its own movement class is between them.
	Sees func(row int, from, to geom.Vec2) bool
}

// Request says how far from its target an agent wants to be, between surfaces. The zero Request is for melee.
type Request struct {
	// Gap is where a melee agent stands, by default a fifth of its radius off.
	// For a ranged one it is the least distance, by default half of Range.
	Gap float32
	// Range makes the agent a ranged one. It stays where it is for as long as it has a shot from there.
	Range float32
}

// Layout shapes the slots of one target. The zero Layout fits as many as there is room for.
type Layout struct {
	// Slots, if set, is the most melee slots in a ring. They are evenly spaced.
	Slots int32
	// Half makes an agent a long target, which stretches this far to either side of its centre.
	// It has a row of slots along each flank. Set it again when the agent turns.
	Half geom.Vec2
}

// Phase is how far a claim has come.
type Phase uint8

// The phases.
const (
	None        Phase = iota // it has no claim
	Approaching              // it is too far off to reserve anything
	Waiting                  // it has a place in an outer ring or, if there is none, stands still
	Holding                  // it has a slot
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	return enum.Name(p, "none", "approaching", "waiting", "holding")
}

// Status is an agent's claim, as of the last step.
type Status struct {
	Target  kernel.Target
	Phase   Phase
	Place   geom.Vec2 // its slot or its place in an outer ring, if it has one
	InPlace bool      // it is there
}

// Event is a change of phase that a step made. The phase is None if the target has gone.
type Event struct {
	Agent  kernel.ID
	Target kernel.Target
	Phase  Phase
}

// Manager holds the slots of all targets in a World.
type Manager struct {
	world   *kernel.World
	config  Config
	period  uint64 // ticks between reviews
	targets *soa.Column[kernel.Target]
	claims  *soa.Column[claim]
	layouts *roster.Settings[Layout]

	view    kernel.View
	sieges  []*siege // one for each worker
	changes *soa.Outbox[change]
	events  []Event
}

// claim is all that is kept about slots: a target knows nothing of its attackers.
type claim struct {
	Request
	course kernel.Course // as this package last set it
	place  geom.Vec2
	aim    geom.Vec2 // where it was last sent
	index  int32     // of its place in its ring
	ring   int32     // 0 for a slot, and from 1 for the waiting
	stalls uint16    // reviews for which it has been stuck
	phase  Phase

	fresh   bool // the next step is to review it
	placed  bool // it has a place
	inPlace bool
	direct  bool // the lane round the target is shut, so it leaves the way to the router
	jammed  bool // it could not get to its place, and makes do with the right distance
}

// New adds a stage named "slots" to a World, which may have one Manager.
func New(w *kernel.World, config Config) (*Manager, error) {
	if err := check.Seconds("Review", config.Review); err != nil {
		return nil, err
	}
	m := &Manager{world: w, config: config, period: uint64(check.Ticks(w, cmp.Or(config.Review, 0.2)))}
	groups := roster.New(w, func(g roster.Group) { m.sieges[g.Worker].serve(g) })
	err := w.AddStage(kernel.Stage{Name: "slots", Serial: true, Run: func(b *kernel.Batch) {
		m.view, m.events = b.View, m.events[:0]
		groups.Run(m.targets.Rows())
		m.applyChanges()
	}})
	if err != nil {
		return nil, err
	}
	m.targets, m.claims = kernel.AddColumn[kernel.Target](w, "slot.target"), kernel.AddColumn[claim](w, "slot.claim")
	m.layouts, m.changes = roster.NewSettings[Layout](w, "slot.layout"), soa.NewOutbox[change](w.Config().Workers)
	for range w.Config().Workers {
		m.sieges = append(m.sieges, newSiege(m))
	}
	kernel.AddState(w, "slot.events", &m.events)
	w.CheckRestored(m.checkRestored)
	return m, nil
}

// Claim has an agent seek a slot at a target, in place of any other. Repeating it changes nothing.
// The Manager moves the agent from then on, until Release. A parallel stage may call it for its own rows.
func (m *Manager) Claim(id kernel.ID, target kernel.Target, request Request) error {
	if err := cmp.Or(check.Attack(m.world, id, target), request.check()); err != nil {
		return err
	}
	if c, old := m.claims.Of(id), m.targets.Of(id); *old != target || c.Request != request {
		*old, *c = target, claim{Request: request, phase: Approaching, fresh: true}
	}
	return nil
}

func (r *Request) check() error {
	return cmp.Or(check.Length("Range", r.Range), check.Range("Gap", r.Gap, 0, cmp.Or(r.Range, kernel.MaxCoord)))
}

func (l *Layout) check() error {
	return cmp.Or(check.Range("Slots", l.Slots, 0, maxSlots), check.Length("the length of Half", l.Half.Len()))
}

// Release frees an agent's slot. The agent stops, unless it has had another goal since the last step.
// One that is removed, or has no claim, needs no release, and is ignored.
func (m *Manager) Release(id kernel.ID) error {
	err := m.world.CheckWritable()
	if row, ok := m.world.Row(id); err == nil && ok && m.claims.Rows()[row].phase != None {
		err = m.release(id, row)
	}
	return err
}

func (m *Manager) release(id kernel.ID, row int) error {
	c := &m.claims.Rows()[row]
	ours := c.course == m.world.Course(row)
	if *c, m.targets.Rows()[row] = (claim{}), (kernel.Target{}); !ours {
		return nil
	}
	return m.world.Move([]kernel.ID{id}, kernel.Stop())
}

// SetLayout changes a target's slots, from its next review.
func (m *Manager) SetLayout(target kernel.Target, layout Layout) error {
	if err := layout.check(); err != nil {
		return err
	}
	if target.Agent == 0 && layout.Half != (geom.Vec2{}) {
		return check.Invalid("Half is for agents: a footprint has a shape of its own")
	}
	return m.layouts.Set(target, layout)
}

// Status returns an agent's claim, which is zero for a stale id.
func (m *Manager) Status(id kernel.ID) Status {
	row, ok := m.world.Row(id)
	if !ok {
		return Status{}
	}
	c := &m.claims.Rows()[row]
	return Status{m.targets.Rows()[row], c.phase, c.place, c.inPlace}
}

// InSlot reports whether the agent in a row has a slot, and is in it.
func (m *Manager) InSlot(row int) bool {
	c := &m.claims.Rows()[row]
	return c.phase == Holding && c.inPlace
}

// Events returns the changes of phase in the last step. The slice is valid until the next.
func (m *Manager) Events() []Event { return m.events }

// change is what a worker leaves to be done to the World.
type change struct {
	row  int32
	kind changeKind
	mate int32 // for approach, the row of one whose order it can share
}

type changeKind uint8

const (
	report   changeKind = iota // its phase is new
	walk                       // to its aim
	approach                   // its target
	lose                       // its target
)

// applyChanges drops errors: agents and targets were there a moment ago, and aims are within bounds.
func (m *Manager) applyChanges() {
	w, claims, targets := m.world, m.claims.Rows(), m.targets.Rows()
	m.changes.Drain(func(ch change) {
		row := int(ch.row)
		c, ids := &claims[row], m.view.IDs[row:row+1]
		switch ch.kind {
		case report:
			m.events = append(m.events, Event{ids[0], targets[row], c.phase})
			return
		case lose:
			m.events = append(m.events, Event{ids[0], targets[row], None})
			_ = m.release(ids[0], row)
			return
		case walk:
			_ = w.MoveEach(ids, []geom.Vec2{c.aim})
		case approach:
			if ch.mate == ch.row {
				_ = w.Move(ids, targets[row].Within(0))
			} else {
				_ = w.Join(w.Course(int(ch.mate)).Order(), ids[0])
			}
		}
		c.course = w.Course(row)
	})
}
