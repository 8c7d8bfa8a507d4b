// Package token limits how many may stand close to a target, and how many may attack it at once.
//
// Each target has two budgets, and each attacker and each attack a weight. The package moves nobody
// and deals no damage: it says who may, and when a blow lands.
package token

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/roster"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Limits.
const (
	MaxPool     = 7
	MaxWeight   = 1 << 24 // also of a budget
	MaxFighters = 1 << 16
	MaxAttacks  = 256 // of one Fighter
)

// Budget is the most weight that a target bears at once. It is the game's difficulty.
type Budget struct {
	Close  int32 // of those who stand close
	Attack int32 // of the attacks under way
	// Pools limit the attacks that name them, within Attack. Pools[0] is unused, and a zero sets no limit.
	Pools [MaxPool + 1]int32
}

// Fighter is a kind of attacker.
type Fighter struct {
	// Weight is what it takes of the Close budget. At zero, as for an archer, it need not queue for that.
	Weight int32
	// Attacks are in order of preference. It makes the first that is in reach and that the budget allows.
	Attacks []Attack
}

// Attack is a kind of attack.
type Attack struct {
	Weight   int32   // what it takes of the Attack budget, and of its pool
	Pool     uint8   // zero for none
	Reach    float32 // between surfaces; zero means any distance
	Duration float32 // seconds from the grant to the blow, and at least a tick
	Rest     float32 // seconds after the blow before the attacker asks again
}

// Config describes a game's fights.
type Config struct {
	// Budget is that of each target which has none of its own.
	Budget Budget
	// Fighters are the kinds of attacker. Engage takes an index into them.
	Fighters []Fighter
	// Turn is how many seconds an attacker stands close before it goes to the back of the queue, 4 by default.
	// One that has not attacked yet has up to three times as long.
	Turn float32
	// Ready, if set, says whether the agent in a row could begin an attack now. It is called on many
	// goroutines at once, and may only read.
	Ready func(row int) bool
}

// EventKind is what has happened to an attacker.
type EventKind uint8

// The kinds of event.
const (
	Admitted  EventKind = iota // it may stand close
	Dismissed                  // it must make room for another
	Began                      // it may begin Event.Attack
	Struck                     // that attack has run its time, in reach: deal its damage
	Missed                     // it ended out of reach, or the attacker or the target left
	Lost                       // the target has gone, and the attacker is disengaged
)

// String returns the kind's name in lower case.
func (k EventKind) String() string {
	return enum.Name(k, "admitted", "dismissed", "began", "struck", "missed", "lost")
}

// Event is something that happened to an attacker in a step.
type Event struct {
	Kind    EventKind
	Agent   kernel.ID
	Target  kernel.Target
	Fighter int
	Attack  int // among the Fighter's, for Began, Struck and Missed
}

// Status is what an attacker holds.
type Status struct {
	Target    kernel.Target
	Close     bool
	Attacking bool
	Attack    int
}

// Manager holds the tokens of all targets in a World.
type Manager struct {
	world    *kernel.World
	fighters []Fighter
	ready    func(row int) bool
	turn     int64 // ticks

	budget  []Budget // one, as state is kept in slices
	budgets *roster.Settings[ownBudget]
	targets *soa.Column[kernel.Target]
	holds   *soa.Column[hold]

	view   kernel.View
	raised *soa.Outbox[Event]
	events []Event
}

type ownBudget struct {
	Budget
	set int32
}

// hold is all that is kept about tokens, so those of an agent that is removed are free at once.
type hold struct {
	ticket int64 // its place in the queue to stand close: the tick from which it has waited
	since  int64 // the tick on which its turn began
	began  int64 // one more than the tick on which its last attack did
	until  int64 // the tick on which that attack ends, or the rest after it

	fighter          uint16
	attack           uint8
	close, attacking bool
	_                [3]uint8
}

// New adds a stage named "tokens" to a World, which may have one Manager.
func New(w *kernel.World, config Config) (*Manager, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	m := &Manager{
		world: w, fighters: slices.Clone(config.Fighters), ready: config.Ready,
		turn: check.Ticks(w, cmp.Or(config.Turn, 4)), budget: []Budget{config.Budget},
	}
	for i := range m.fighters {
		m.fighters[i].Attacks = slices.Clone(m.fighters[i].Attacks)
	}
	var judges []*judge
	for range w.Config().Workers {
		judges = append(judges, &judge{Manager: m, dt: w.Config().Dt})
	}
	groups := roster.New(w, func(g roster.Group) { judges[g.Worker].serve(g) })
	err := w.AddStage(kernel.Stage{Name: "tokens", Serial: true, Run: func(b *kernel.Batch) {
		m.view, m.events = b.View, m.events[:0]
		groups.Run(m.targets.Rows())
		m.raised.Drain(func(e Event) { m.events = append(m.events, e) })
	}})
	if err != nil {
		return nil, err
	}
	m.targets, m.holds = kernel.AddColumn[kernel.Target](w, "token.target"), kernel.AddColumn[hold](w, "token.hold")
	m.budgets, m.raised = roster.NewSettings[ownBudget](w, "token.ownBudget"), soa.NewOutbox[Event](w.Config().Workers)
	kernel.AddState(w, "token.budget", &m.budget)
	kernel.AddState(w, "token.events", &m.events)
	w.CheckRestored(m.checkRestored)
	return m, nil
}

func (c *Config) check() error {
	err := cmp.Or(c.Budget.check(), check.Seconds("Turn", c.Turn), check.Range("the number of Fighters", len(c.Fighters), 1, MaxFighters))
	if err != nil {
		return err
	}
	for i, f := range c.Fighters {
		err = cmp.Or(checkWeight("Weight", f.Weight), check.Range("the number of Attacks", len(f.Attacks), 0, MaxAttacks))
		for _, a := range f.Attacks {
			err = cmp.Or(err, checkWeight("an attack's Weight", a.Weight), check.Range("Pool", a.Pool, 0, MaxPool),
				check.Length("Reach", a.Reach), check.Seconds("Duration", a.Duration), check.Seconds("Rest", a.Rest))
		}
		if err != nil {
			return fmt.Errorf("fighter %d: %w", i, err)
		}
	}
	return nil
}

func (b *Budget) check() error {
	if b.Pools[0] != 0 {
		return check.Invalid("Pools[0] is %d, but pools count from 1", b.Pools[0])
	}
	return cmp.Or(checkWeight("the Close budget", b.Close), checkWeight("the Attack budget", b.Attack),
		checkWeight("a pool", slices.Min(b.Pools[:])), checkWeight("a pool", slices.Max(b.Pools[:])))
}

func checkWeight(name string, weight int32) error { return check.Range(name, weight, 0, MaxWeight) }

// SetBudget changes the budget of all targets that have none of their own. Attacks under way go on.
func (m *Manager) SetBudget(budget Budget) error {
	err := cmp.Or(m.world.CheckWritable(), budget.check())
	if err == nil {
		m.budget[0] = budget
	}
	return err
}

// SetBudgetOf gives a target a budget of its own or, with nil, takes it away.
func (m *Manager) SetBudgetOf(target kernel.Target, budget *Budget) error {
	if budget == nil {
		return m.budgets.Set(target, ownBudget{})
	}
	if err := budget.check(); err != nil {
		return err
	}
	return m.budgets.Set(target, ownBudget{*budget, 1})
}

// BudgetOf returns the budget that holds for a target.
func (m *Manager) BudgetOf(target kernel.Target) Budget {
	if own := m.budgets.Of(target); own.set != 0 {
		return own.Budget
	}
	return m.budget[0]
}

// Engage puts an agent in a target's queue as one of the Fighters. Repeating it changes nothing;
// otherwise it is first disengaged. A parallel stage may call it for its own rows.
func (m *Manager) Engage(id kernel.ID, target kernel.Target, fighter int) error {
	if err := cmp.Or(check.Attack(m.world, id, target), check.Range("the fighter", fighter, 0, len(m.fighters)-1)); err != nil {
		return err
	}
	if h, old := m.holds.Of(id), m.targets.Of(id); *old != target || int(h.fighter) != fighter {
		m.Disengage(id)
		*old, h.fighter, h.ticket = target, uint16(fighter), never
	}
	return nil
}

// Disengage frees an agent's tokens, and ends its attack with no event. A rest goes on.
// A stale id is ignored. A parallel stage may call it for its own rows.
func (m *Manager) Disengage(id kernel.ID) {
	if row, ok := m.world.Row(id); ok {
		m.disengage(row)
	}
}

func (m *Manager) disengage(row int) {
	h := &m.holds.Rows()[row]
	if h.attacking {
		h.until = 0
	}
	*h, m.targets.Rows()[row] = hold{until: h.until}, kernel.Target{}
}

// Status returns what an agent holds, which is nothing for a stale id.
func (m *Manager) Status(id kernel.ID) Status {
	row, ok := m.world.Row(id)
	if !ok {
		return Status{}
	}
	h := &m.holds.Rows()[row]
	return Status{m.targets.Rows()[row], h.close, h.attacking, int(h.attack)}
}

// MayStandClose reports whether the agent in a row has been admitted, or is not engaged and so needs no leave.
func (m *Manager) MayStandClose(row int) bool {
	return m.holds.Rows()[row].close || m.targets.Rows()[row] == kernel.Target{}
}

// Events returns what happened in the last step. The slice is valid until the next.
func (m *Manager) Events() []Event { return m.events }
