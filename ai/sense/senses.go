// Package sense gives a World's agents sight and hearing, and its teams a fog of war.
//
// Agents are polled in turns, and a game reads only the events: noticed, lost, heard and timer.
// All state is in the World's hash. docs/senses.md is the manual.
package sense

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Senses is the senses of one World. Its methods may be called between steps and from stages.
// In a parallel stage, those that change an agent are for the Batch's own rows alone.
type Senses struct {
	world    *kernel.World
	config   Config
	cones    []geom.Vec2 // by profile, the direction of its half angle
	every    int         // ticks between polls
	period   float32     // the same in seconds
	glancing uint64      // polls between glances

	looks    *soa.Column[looks]
	minds    *soa.Column[mind]
	traces   *soa.Column[Trace]
	contacts []*soa.Column[Contact]

	events    []Event
	raised    kernel.Message[Event]
	observers []observers // one for each worker
	hearing
}

// looks is what others read of an agent while they look at it.
type looks struct{ profile, posture uint8 }

type mind struct {
	facing geom.Vec2 // zero stands for along x
	timer  uint64    // the tick count at which it is due, or zero
	fixed  bool      // facing does not follow its velocity
}

// Contact is an enemy that an agent attends to.
type Contact struct {
	Target  kernel.ID
	Pos     geom.Vec2 // where it was last seen
	Tick    uint64    // and when: the World's Tick during that step
	Gauge   float32   // from 0 to 1
	Visible bool      // at the last poll
	Noticed bool      // the gauge has been full, and has not run empty since
}

// Trace is the last that an agent knew of someone.
type Trace struct {
	Target kernel.ID // zero for a noise without a source
	Pos    geom.Vec2
	Tick   uint64
	// Loudness is how much further the noise would have carried, or -1 if the Trace is of sight.
	Loudness float32
	known    bool
}

// EventKind is what an agent has sensed.
type EventKind uint8

// The kinds of event. Each Noticed is followed by one Lost, unless the observer is removed first.
const (
	Noticed EventKind = iota // its gauge for the Target has filled
	Lost                     // the gauge has run empty, or the Target is removed, is no enemy now, or gave way to a plainer one
	Heard
	Timer
)

// String returns the kind's name in lower case.
func (k EventKind) String() string { return enum.Name(k, "noticed", "lost", "heard", "timer") }

// Event is a change in what an agent knows.
type Event struct {
	Kind     EventKind
	Agent    kernel.ID
	Target   kernel.ID // for Heard, the Noise's Source
	Pos      geom.Vec2 // where the Target was last seen, or the Noise made
	Loudness float32   // for Heard, how much further the Noise would have carried
	Tag      int32     // for Heard, the Noise's
}

// New gives senses to all of a World's agents, present and future. It adds the stages "hearing" and
// "sight", so stages that are added later see the events of their own tick. Call it once, between steps.
func New(world *kernel.World, config Config) (*Senses, error) {
	config, err := config.resolve()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(world.Timings().Stages, func(t kernel.StageTime) bool { return t.Name == "sight" }) {
		return nil, fmt.Errorf(`%w: the World has senses, or a stage named "sight", already`, kernel.ErrInvalid)
	}
	dt := world.Config().Dt
	s := &Senses{world: world, config: config, every: periodsIn(config.Period, dt), observers: make([]observers, world.Config().Workers)}
	s.period = float32(s.every) * dt
	s.glancing = uint64(periodsIn(config.Glance, s.period))
	for _, p := range config.Profiles {
		s.cones = append(s.cones, geom.Direction(p.HalfAngle))
	}
	if err := world.AddStage(kernel.Stage{Name: "hearing", NoRows: true, Run: s.begin}); err != nil {
		return nil, err
	}
	if err := world.AddStage(kernel.Stage{Name: "sight", Every: s.every, Run: s.poll}); err != nil {
		return nil, err
	}
	s.looks, s.minds = kernel.AddColumn[looks](world, "sense.looks"), kernel.AddColumn[mind](world, "sense.mind")
	s.traces = kernel.AddColumn[Trace](world, "sense.trace")
	for i := range config.Contacts {
		s.contacts = append(s.contacts, kernel.AddColumn[Contact](world, fmt.Sprint("sense.contact", i)))
	}
	s.raised = kernel.AddMessage(world, func(e Event) { s.events = append(s.events, e) })
	s.startHearing()

	// Lockstep peers with different rules should find out at once.
	var h soa.Hasher
	soa.Hash(&h, config.Profiles...)
	soa.Hash(&h, config.Postures...)
	soa.Hash(&h, config.Points...)
	var rules []uint64
	noteRules := func() { rules = append(rules[:0], h.Sum64(), uint64(s.every), s.glancing) }
	noteRules()
	world.OnRestore(noteRules)
	kernel.AddState(world, "sense.rules", &rules)
	kernel.AddState(world, "sense.events", &s.events)
	world.CheckRestored(s.checkRestored)
	return s, nil
}

func (s *Senses) begin(b *kernel.Batch) {
	s.events = s.events[:0]
	s.spreadNoises(b)
}

// Events returns what was sensed in the last step, in an order that is the same on every machine.
// The slice is valid until the next Step.
func (s *Senses) Events() []Event { return s.events }

func (s *Senses) row(id kernel.ID) (int, error) {
	row, ok := s.world.Row(id)
	if !ok {
		return 0, fmt.Errorf("stale agent id %v: %w", id, kernel.ErrStale)
	}
	return row, nil
}

func (s *Senses) change(id kernel.ID, valueErr error, edit func(*looks, *mind)) error {
	row, err := s.row(id)
	if err := cmp.Or(err, valueErr); err != nil {
		return err
	}
	edit(&s.looks.Rows()[row], &s.minds.Rows()[row])
	return nil
}

// SetProfile gives an agent one of the Config's Profiles.
func (s *Senses) SetProfile(id kernel.ID, profile int) error {
	return s.change(id, within("the profile", profile, 0, len(s.config.Profiles)-1), func(l *looks, _ *mind) { l.profile = uint8(profile) })
}

// SetPosture puts an agent in one of the Config's Postures.
func (s *Senses) SetPosture(id kernel.ID, posture int) error {
	return s.change(id, within("the posture", posture, 0, len(s.config.Postures)-1), func(l *looks, _ *mind) { l.posture = uint8(posture) })
}

// Face makes an agent look in a direction. With the zero vector it goes back to what it does at first:
// it looks the way that it moves, or last moved, or else along x.
func (s *Senses) Face(id kernel.ID, direction geom.Vec2) error {
	err := within("the length of the direction", direction.Len(), 0, huge)
	return s.change(id, err, func(_ *looks, m *mind) {
		if m.fixed = direction.LenSq() > 0; m.fixed {
			m.facing = direction
		}
	})
}

// Facing returns the unit direction in which an agent looks, or zero if the id is stale.
func (s *Senses) Facing(id kernel.ID) geom.Vec2 {
	row, ok := s.world.Row(id)
	if !ok {
		return geom.Vec2{}
	}
	view := s.world.View()
	return s.minds.Rows()[row].heading(&view, row).Unit()
}

// heading ignores a creeping pace, so that one who is nudged in a crowd does not spin round.
func (m *mind) heading(view *kernel.View, row int) geom.Vec2 {
	velocity, creeping := geom.V(view.VX[row], view.VY[row]), view.MaxSpeed[row]/16
	switch {
	case !m.fixed && velocity.LenSq() > creeping*creeping:
		return velocity
	case m.facing == geom.Vec2{}:
		return geom.V(1, 0)
	}
	return m.facing
}

// SetTimer raises a Timer event at the agent's first poll once so many seconds have passed.
// An agent has one timer, which this replaces.
func (s *Senses) SetTimer(id kernel.ID, seconds float32) error {
	return s.change(id, within("the time", seconds, 0, huge), func(_ *looks, m *mind) {
		m.timer = s.world.Tick() + uint64(periodsIn(seconds, s.world.Config().Dt))
	})
}

// StopTimer cancels an agent's timer.
func (s *Senses) StopTimer(id kernel.ID) error {
	return s.change(id, nil, func(_ *looks, m *mind) { m.timer = 0 })
}

// Contacts appends the enemies that an agent attends to, noticed or not.
func (s *Senses) Contacts(id kernel.ID, dst []Contact) []Contact {
	for _, column := range s.contacts {
		if c := column.Of(id); c != nil && c.Target != 0 {
			dst = append(dst, *c)
		}
	}
	return dst
}

// LastKnown returns the newest that an agent knows: where it last saw an enemy that it had noticed, or heard a noise.
// Within a tick, sight counts before hearing, and a louder noise before a fainter.
func (s *Senses) LastKnown(id kernel.ID) (trace Trace, ok bool) {
	row, ok := s.world.Row(id)
	if !ok {
		return Trace{}, false
	}
	trace = s.traces.Rows()[row]
	for _, column := range s.contacts {
		if c := &column.Rows()[row]; c.Noticed {
			trace.see(c)
		}
	}
	return trace, trace.known
}

const ofSight = -1

func (t *Trace) see(c *Contact) {
	if c.Tick >= t.Tick {
		*t = Trace{Target: c.Target, Pos: c.Pos, Tick: c.Tick, Loudness: ofSight, known: true}
	}
}
