package command

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// MaxCommands is the most that one agent's stack holds, parts included.
const MaxCommands = 1024

// ErrBusy refuses a change to a stack from inside one of its own commands, or from a [Definition]'s End.
var ErrBusy = errors.New("the command stack is in use: a command changes its own through Task.Expand")

// Config sets how commands are carried out. The zero Config works.
type Config struct {
	// Look is the time between two looks for enemies, or at a target. The default is 0.5 s.
	Look float32
	// Targeting, if set, is called in each step for how to choose among enemies. Its ranges are not used.
	Targeting func() kernel.Targeting
}

// Definition is a kind of command of the game's own. Its functions are called one at a time,
// and may do what a serial stage may.
type Definition struct {
	// Run is called when the command comes to the top of its stack, and then in every step unless it sleeps.
	// It returns Running, or how the command has ended.
	Run func(*Task) Outcome
	// Pause, if set, is called when an interruption is pushed on top of the command, or of its parts.
	Pause func(kernel.ID, Command)
	// End, if set, is called when a command that has begun ends, however it does. Its agent may be gone.
	End func(Event)
	// Fights makes this the kind that attack-moves and patrols expand into, in place of KindAttack.
	// It gets their Arms, and the enemy as its Target.
	Fights bool
}

// Manager holds the command stacks of a World's agents.
type Manager struct {
	world     *kernel.World
	targeting func() kernel.Targeting
	look      int64 // ticks
	kinds     []Definition
	fight     Kind

	// State. Stacks are by the slot of the agent's id, and not in a column, so that they outlast the agent
	// for long enough to report its commands.
	alarms  []alarm
	stacks  []stack
	nodes   []node // nodes[0] is none, and heads the free list
	shared  []sharedOrder
	pending []Event

	view    kernel.View // for as long as commands are running
	events  []Event
	tasks   []*Task // those in use come first
	running int
	sealed  bool // a Pause or an End is running
	rounds  rounds
}

// New adds a stage named "commands" to a World, which may have one Manager.
func New(w *kernel.World, config Config) (*Manager, error) {
	if err := check.Seconds("Look", config.Look); err != nil {
		return nil, err
	}
	m := &Manager{
		world: w, targeting: config.Targeting, look: check.Ticks(w, cmp.Or(config.Look, 0.5)),
		kinds: builtins(), fight: KindAttack, nodes: []node{{}},
	}
	if err := w.AddStage(kernel.Stage{Name: "commands", Serial: true, Run: m.step}); err != nil {
		return nil, err
	}
	m.rounds.init(m)
	kernel.AddState(w, "command.alarms", &m.alarms)
	kernel.AddState(w, "command.stacks", &m.stacks)
	kernel.AddState(w, "command.nodes", &m.nodes)
	kernel.AddState(w, "command.orders", &m.shared)
	kernel.AddState(w, "command.pending", &m.pending)
	kernel.AddState(w, "command.events", &m.events)
	w.CheckRestored(m.checkRestored)
	return m, nil
}

// Define adds a kind of command. Kinds are numbered as they are defined, so peers must define them in one order.
func (m *Manager) Define(d Definition) (Kind, error) {
	if err := m.world.CheckWritable(); err != nil {
		return 0, err
	}
	if d.Run == nil {
		return 0, check.Invalid("a Definition needs a Run")
	}
	kind := Kind(len(m.kinds))
	if m.kinds = append(m.kinds, d); d.Fights {
		m.fight = kind
	}
	return kind, nil
}

// placement is where in a stack new commands go.
type placement uint8

const (
	instead placement = iota
	onTop
	atBottom
)

// Give cancels all that agents were to do, and has them carry out the commands in order. The first begins at once.
// Agents that are given a place in one call share a route to it, and gather round it.
func (m *Manager) Give(ids []kernel.ID, commands ...Command) error {
	return m.place(ids, commands, instead)
}

// Push interrupts agents with the commands. Their old work resumes after the last.
func (m *Manager) Push(ids []kernel.ID, commands ...Command) error {
	return m.place(ids, commands, onTop)
}

// Append has agents carry out the commands after all others, as a shift-click does.
func (m *Manager) Append(ids []kernel.ID, commands ...Command) error {
	return m.place(ids, commands, atBottom)
}

// Clear cancels all that agents were to do, and stops them.
func (m *Manager) Clear(ids ...kernel.ID) error { return m.place(ids, nil, instead) }

// Skip cancels the command that each agent is on, with its parts, and goes on to the next.
// It is how an endless interruption ends, such as a Hold.
func (m *Manager) Skip(ids ...kernel.ID) error {
	if err := m.check(ids, nil, instead); err != nil {
		return err
	}
	for _, id := range ids {
		if s := m.stackOf(id); s != nil {
			for more := true; more; {
				n := &m.nodes[s.top]
				more = n.part || n.patrolsWith(&m.nodes[n.next])
				m.pop(id, Cancelled)
			}
			m.restart(id)
		}
	}
	return nil
}

func (m *Manager) place(ids []kernel.ID, commands []Command, where placement) error {
	if err := m.check(ids, commands, where); err != nil || len(commands) == 0 && where != instead {
		return err
	}
	spread := m.spreadOf(ids)
	for _, id := range ids {
		s := m.adopt(id)
		if s.top != 0 && m.isOverridden(id) {
			m.popAll(id, Overridden)
		}
		switch busy := s.top != 0; {
		case where == atBottom && busy:
			m.append(id, commands, spread)
			m.alarms[id.Slot()].wake = 0 // a group need no longer stop where it is going
			continue
		case where == onTop && busy:
			m.pause(id)
		default:
			m.popAll(id, Cancelled)
		}
		m.push(id, commands, spread, false)
		m.restart(id)
	}
	return nil
}

// restart runs what is now on top of a stack, or stops the agent if there is nothing.
func (m *Manager) restart(id kernel.ID) {
	if m.stackOf(id) == nil {
		_ = m.world.Move([]kernel.ID{id}, kernel.Stop()) // the id has been checked
		return
	}
	m.view = m.world.View()
	m.run(id, Resumed, kernel.Target{})
}

func (m *Manager) check(ids []kernel.ID, commands []Command, where placement) error {
	if err := cmp.Or(m.world.CheckWritable(), check.Agents(m.world, ids...)); err != nil {
		return err
	}
	for _, id := range ids {
		busy, size := m.sealed, 0
		for _, t := range m.tasks[:m.running] {
			busy = busy || t.Agent == id
		}
		if busy {
			return ErrBusy
		}
		if s := m.stackOf(id); s != nil && where != instead {
			size = int(s.size)
		}
		if err := m.checkCommands(id, size, commands); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) checkCommands(id kernel.ID, size int, commands []Command) error {
	if size+len(commands) > MaxCommands {
		return fmt.Errorf("%w: agent %v may have at most %d commands", kernel.ErrLimit, id, MaxCommands)
	}
	for i := range commands {
		if err := commands[i].check(id, len(m.kinds)); err != nil {
			return fmt.Errorf("command %d: %w", i, err)
		}
	}
	return nil
}

// spreadOf returns the radius of the ground that agents cover on the march, or zero for one alone.
func (m *Manager) spreadOf(ids []kernel.ID) float32 {
	if len(ids) < 2 {
		return 0
	}
	var area float32
	radii := m.world.View().Radius
	for _, id := range ids {
		row, _ := m.world.Row(id)
		area += float32(radii[row] * radii[row])
	}
	return 1.5 * geom.Sqrt(area)
}

// Current returns the command on top of an agent's stack, which may be part of another.
func (m *Manager) Current(id kernel.ID) (Command, bool) {
	if s := m.stackOf(id); s != nil {
		return m.nodes[s.top].Command, true
	}
	return Command{}, false
}

// Stack yields an agent's commands from the top down, each with whether it is part of another.
// The stack must not change meanwhile.
func (m *Manager) Stack(id kernel.ID) iter.Seq2[Command, bool] {
	return func(yield func(Command, bool) bool) {
		if s := m.stackOf(id); s != nil {
			for i := s.top; i != 0 && yield(m.nodes[i].Command, m.nodes[i].part); {
				i = m.nodes[i].next
			}
		}
	}
}

// Events returns the commands that ended in the last step, or since the one before.
// The slice is valid until the next step.
func (m *Manager) Events() []Event { return m.events }
