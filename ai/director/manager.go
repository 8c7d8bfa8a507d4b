package director

import (
	"cmp"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Who says whom a callback is about: the ID, Row, Tick and Batch.
// [ai.Agent] has the fields.
type Who = ai.Agent

// Config says how a director joins a World. The zero Config works.
type Config struct {
	Name  string // of the stage and its state, "director" by default
	Every int    // each subject and hunter is served once in this many ticks; zero means 1
	// Advise leaves moving the hunters to the game, such as to a tree that reads [Manager.Hint].
	Advise bool
	// Pressure, if set, gives a subject's pressure from 0 to 1, which counts where it is more than its hunters'.
	// It may do what a parallel stage may.
	Pressure func(Who) float32
	// Wave, if set, is called when one is due, one at a time. It may change the World.
	Wave func(Who, Wave)
}

// Manager directs the subjects and hunters of a World.
type Manager struct {
	director          *Director
	config            Config
	world             *kernel.World
	subjects, hunters *mind.Stage
	states            *soa.Column[subject]
	hunts             *soa.Column[hunt]
	bounds            geom.Rect

	waves     kernel.Message[call]
	pressures kernel.Message[felt]
}

type subject struct {
	state State
	felt  float32 // the most pressure from a hunter since its last turn
	tick  uint32  // the low half of that turn's, plus one
}

type hunt struct {
	subject kernel.ID
	hint    Hint
	number  uint32 // of the subject's hint that it was made from; zero for none
}

type call struct {
	subject kernel.ID
	wave    Wave
}

type felt struct {
	subject  kernel.ID
	pressure float32
}

// Attach adds stages to a World, in which a director paces subjects and their hunters.
func Attach(w *kernel.World, d *Director, config Config) (*Manager, error) {
	m := &Manager{director: d, config: config, world: w, bounds: geom.Rect{}.Grow(kernel.MaxCoord)}
	if ground := w.Config().Terrain; !ground.Endless() {
		m.bounds = ground.Bounds().Grow(float32(-ground.CellSize() / 2))
	}
	var err error
	m.subjects, err = mind.NewStage(w, "director", ai.Config{Name: config.Name, Every: config.Every}, mind.Hooks{
		Think: m.pace, Join: func(who Who) { m.states.Rows()[who.Row] = subject{tick: uint32(who.Tick)} },
	})
	if err != nil {
		return nil, err
	}
	name := m.subjects.Name
	if m.hunters, err = mind.NewStage(w, name+".hunters", ai.Config{Every: config.Every}, mind.Hooks{Think: m.guide}); err != nil {
		return nil, err
	}
	m.states, m.hunts = kernel.AddColumn[subject](w, name+".subject"), kernel.AddColumn[hunt](w, name+".hunt")
	m.waves = kernel.AddMessage(w, func(c call) {
		if m.subjects.Has(c.subject) {
			config.Wave(m.subjects.Agent(c.subject), c.wave)
		}
	})
	m.pressures = kernel.AddMessage(w, func(f felt) {
		if s := m.states.Of(f.subject); s != nil {
			s.felt = max(s.felt, f.pressure)
		}
	})
	return m, nil
}

// Add makes agents subjects, each with a tension of its own.
func (m *Manager) Add(ids ...kernel.ID) error { return m.subjects.Add(ids...) }

// Hunt sets hunters on a subject, in place of any that they had.
func (m *Manager) Hunt(subject kernel.ID, hunters ...kernel.ID) error {
	if slices.Contains(hunters, subject) {
		return check.Invalid("agent %v cannot hunt itself", subject)
	}
	if err := m.subjects.CheckMembers(subject); err != nil {
		return err
	}
	err := m.hunters.Add(hunters...)
	for i := 0; i < len(hunters) && err == nil; i++ {
		*m.hunts.Of(hunters[i]) = hunt{subject: subject}
	}
	return err
}

// Drop makes agents neither subjects nor hunters. The hunters of a subject that is dropped or removed get no more hints.
func (m *Manager) Drop(ids ...kernel.ID) error {
	return cmp.Or(m.subjects.Drop(ids...), m.hunters.Drop(ids...))
}

// State returns a subject's state, to read or to Stress, or nil if it is none. It is valid as long as a row is.
func (m *Manager) State(id kernel.ID) *State {
	if !m.subjects.Has(id) {
		return nil
	}
	return &m.states.Of(id).state
}

// Hint returns what a hunter was last told, if anything. It only reads.
func (m *Manager) Hint(hunter kernel.ID) (Hint, bool) {
	if h := m.hunts.Of(hunter); m.hunters.Has(hunter) && h.number != 0 && m.subjects.Has(h.subject) {
		return h.hint, true
	}
	return Hint{}, false
}

// Why explains the phase of a subject or, for a hunter that is none, of the one that it hunts.
func (m *Manager) Why(id kernel.ID) Explanation {
	if !m.subjects.Has(id) && m.hunters.Has(id) {
		id = m.hunts.Of(id).subject
	}
	if s := m.State(id); s != nil {
		return m.director.Why(s)
	}
	return Explanation{Reason: "it is no subject, and hunts none"}
}

func (m *Manager) pace(b *kernel.Batch, rows []int) {
	states, dt, now := m.states.Rows(), m.world.Config().Dt, uint32(b.Tick+1)
	for _, row := range rows {
		s := &states[row]
		if m.config.Pressure != nil {
			s.felt = max(s.felt, unit(m.config.Pressure(Who{ID: b.IDs[row], Row: row, Tick: b.Tick, Batch: b})))
		}
		wave, due := m.director.Update(&s.state, b.Pos(row), s.felt, float32(now-s.tick)*dt)
		if s.felt, s.tick = 0, now; due && m.config.Wave != nil {
			m.waves.Send(b, call{b.IDs[row], wave})
		}
	}
}

func (m *Manager) guide(b *kernel.Batch, rows []int) {
	states, hunts := m.states.Rows(), m.hunts.Rows()
	for _, row := range rows {
		h := &hunts[row]
		if !m.subjects.Has(h.subject) || !b.State[row].InSpace() {
			continue
		}
		prey, _ := m.world.Row(h.subject)
		s, pos := &states[prey].state, b.Pos(row)
		if pressure := m.director.Pressure(pos.Sub(b.Pos(prey)).Len()); pressure > states[prey].felt && b.State[prey].InSpace() {
			m.pressures.Send(b, felt{h.subject, pressure})
		}
		if s.hints == 0 || h.number == s.hints && h.hint.Withdraw == (s.phase >= Retreat) {
			continue
		}
		h.hint, _ = m.director.Hint(s, pos, uint64(b.IDs[row])^m.subjects.Seed)
		if h.number, h.hint.Spot = s.hints, m.bounds.Clamp(h.hint.Spot); h.hint.Withdraw {
			h.hint.Spot = m.refuge(&h.hint)
		}
		if !m.config.Advise {
			_ = b.MoveTo(b.IDs[row], h.hint.Spot) // it is alive, and the spot is within bounds
		}
	}
}

// refuge turns a way out that the map's edge cuts short by quarters, and returns the end that is furthest from the area.
func (m *Manager) refuge(h *Hint) geom.Vec2 {
	middle, best, far := h.Area.Center(), h.Spot, m.director.def.Retreat
	way := cmp.Or(best.Sub(middle).Unit(), geom.V(1, 0)).Scale(far)
	for _, turned := range [...]geom.Vec2{way.Left(), way.Right(), way.Neg()} {
		spot, distance := m.bounds.Clamp(middle.Add(turned)), best.Sub(middle).Len()
		if distance < 0.75*far && spot.Sub(middle).Len() > distance {
			best = spot
		}
	}
	return best
}
