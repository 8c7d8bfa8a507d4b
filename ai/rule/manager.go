package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/rule/internal/kernels"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Config says when agents think. Its Name is "rule" by default.
// [ai.Config] has the fields.
type Config = ai.Config

// Manager runs one machine for some of a World's agents.
type Manager struct {
	machine  *Machine
	stage    *mind.Stage
	modes    *mind.Modes
	memories *soa.Column[Memory]
	blocks   []*block // by worker
	// The tables in force are state, as plain CSV, so that a snapshot holds what was reloaded.
	tables [][]byte
}

// Attach adds a stage to a World, in which the agents given to [Manager.Add] follow a machine.
func Attach(w *kernel.World, machine *Machine, config Config) (*Manager, error) {
	m := &Manager{tables: make([][]byte, len(machine.tables))}
	stage, err := mind.NewStage(w, "rule", config, mind.Hooks{Think: m.think, Join: m.join, Leave: m.leave})
	if err != nil {
		return nil, err
	}
	m.stage, m.memories = stage, kernel.AddColumn[Memory](w, stage.Name+".memory")
	m.modes = mind.NewModes(stage, machine.words.modes, m.State)
	m.use(machine)
	for i := range m.tables {
		kernel.AddState(w, fmt.Sprintf("%s.table%d", stage.Name, i), &m.tables[i])
	}
	machine.words.mark(stage)
	stage.CheckRestored("the agents' states", func(int) bool {
		count := uint32(len(machine.words.States))
		return !slices.ContainsFunc(m.memories.Rows(), func(m Memory) bool { return max(m.state, uint32(m.from)) >= count })
	})
	w.CheckRestored(func() error {
		_, err := m.restored()
		return err
	})
	w.OnRestore(func() {
		if machine, _ := m.restored(); machine != m.machine { // the marks and the check have ruled out an error
			m.use(machine)
		}
	})
	return m, nil
}

func (v *vocabulary) mark(stage *mind.Stage) {
	for i, state := range v.States {
		stage.Mark("state %d %s", i, state.Name)
	}
	for i, event := range v.Events {
		stage.Mark("event %d %s", i, event)
	}
	for _, input := range v.Inputs {
		stage.Mark("input %s", input.Name)
	}
	for _, constant := range v.Constants {
		stage.Mark("constant %s", constant.Name)
	}
}

// restored returns the machine of the tables that a snapshot has brought, which are usually those in force.
func (m *Manager) restored() (_ *Machine, err error) {
	if slices.EqualFunc(m.tables, m.machine.tables, func(text []byte, s *sheet) bool { return string(text) == s.plain }) {
		return m.machine, nil
	}
	tables := slices.Clone(m.machine.tables)
	for i, text := range m.tables {
		if tables[i], err = m.machine.words.read(Table{tables[i].name, string(text)}); err != nil {
			return nil, err
		}
	}
	return m.machine.words.link(tables)
}

func (m *Manager) use(machine *Machine) {
	config := m.stage.World.Config()
	m.machine, m.blocks = machine, make([]*block, config.Workers)
	for i := range m.blocks {
		m.blocks[i] = machine.newBlock(config.ISA, config.Dt)
	}
	for i, table := range machine.tables {
		m.tables[i] = []byte(table.plain)
	}
}

func (m *Manager) think(batch *kernel.Batch, rows []int) {
	for rows := range slices.Chunk(rows, kernels.Block) {
		for _, row := range m.blocks[batch.Worker].think(m.memories.Rows(), rows, batch.Tick) {
			m.modes.Changed(batch, row)
		}
	}
}

func (m *Manager) join(a Agent) {
	m.memories.Rows()[a.Row] = Memory{since: uint32(a.Tick)}
	m.modes.Change(a)
}

func (m *Manager) leave(a Agent) { m.modes.Exit(a) }

// Add has agents enter the first state. For one that follows the machine already, nothing changes.
func (m *Manager) Add(ids ...kernel.ID) error { return m.stage.Add(ids...) }

// Drop has agents exit their states, and follow the machine no more. One that is removed from the World is dropped
// when the stage next comes round, with a Row of -1.
func (m *Manager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// State returns the index of the state of the agent in a row, or -1 if it has not been added. Any other stage may call it.
func (m *Manager) State(row int) int {
	if !m.stage.HasRow(row) {
		return -1
	}
	return m.memories.Rows()[row].State()
}

// Raise tells agents of an event, which counts at their next think only.
func (m *Manager) Raise(event string, ids ...kernel.ID) error {
	bit, err := m.machine.words.event(event)
	if err != nil {
		return err
	}
	return m.stage.Each(ids, func(a Agent) { m.memories.Rows()[a.Row].events |= bit })
}

// Set has agents enter a state, whatever the tables say.
func (m *Manager) Set(state string, ids ...kernel.ID) error {
	index, err := m.machine.words.state(state)
	if err != nil {
		return err
	}
	return m.stage.Each(ids, func(a Agent) {
		m.memories.Rows()[a.Row].set(index, a.Tick)
		m.modes.Change(a)
	})
}

// Reload replaces the table of the same name, for this World alone. Agents keep their states and their timers.
// On an error the old table stays in force.
func (m *Manager) Reload(table Table) error {
	machine, err := m.machine.With(table)
	if err = cmp.Or(m.stage.CheckWritable(), err); err == nil {
		m.use(machine)
	}
	return err
}

// Why tells how an agent came to be in its state. It is empty for one that has not been added.
func (m *Manager) Why(id kernel.ID) Reason {
	if !m.stage.Has(id) {
		return Reason{}
	}
	return m.machine.why(m.memories.Of(id), m.stage.World.Config().Dt, m.stage.World.Tick())
}
