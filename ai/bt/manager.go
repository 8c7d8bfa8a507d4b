package bt

import (
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
)

// Config says when agents think. Its Name is "bt" by default.
// [ai.Config] has the fields.
type Config = ai.Config

// Manager runs one tree for some of a World's agents.
type Manager struct {
	tree         *Tree
	stage        *mind.Stage
	blocks       []*block // by worker
	hooks        *hooks
	ends, starts kernel.Message[call]
	leaving      []Who // those whose Ends are being called

	states []uint32 // by the slot of the agent's id, so that an action can be halted after its agent has gone
	open   []uint64 // one element: the locks that are open
}

// Attach adds a stage to a World, in which the agents given to [Manager.Add] run a tree.
// Conditions and Ticks may do what a parallel stage may, and set the agent's own keys.
func Attach(w *kernel.World, tree *Tree, config Config) (*Manager, error) {
	m := &Manager{tree: tree, open: []uint64{0}}
	stage, err := mind.NewStage(w, "bt", config, mind.Hooks{Think: m.think, Join: m.join, Leave: m.leave})
	if err != nil {
		return nil, err
	}
	m.stage = stage
	for range w.Config().Workers {
		m.blocks = append(m.blocks, tree.newBlock(&m.states, w.Config().Dt, stage.Seed))
	}
	m.hooks = tree.newHooks(&m.states, stage.Seed, func(who Who) Who { return stage.Agent(who.ID) })
	m.ends = kernel.AddMessage(w, func(c call) { m.hooks.end(Who{ID: c.id}, c) })
	m.starts = kernel.AddMessage(w, func(c call) {
		if stage.Has(c.id) {
			m.hooks.start(Who{ID: c.id}, c)
		}
	})
	kernel.AddState(w, stage.Name+".states", &m.states)
	kernel.AddState(w, stage.Name+".locks", &m.open)
	for _, mark := range tree.Layout() {
		stage.Mark("%s", mark)
	}
	stage.CheckRestored("the agents' states", func(slots int) bool { return len(m.open) == 1 && len(m.states) >= slots*tree.words })
	return m, nil
}

func (m *Manager) at(id kernel.ID) int { return int(id.Slot()) * m.tree.words }

func (m *Manager) join(who Who) {
	at := m.at(who.ID)
	for _, former := range m.leaving {
		if m.at(former.ID) == at { // an End has added it: the others need the state first
			m.halt(former)
		}
	}
	m.states = mind.Grown(m.states, at+m.tree.words-1)
	clear(m.hooks.state(at))
}

func (m *Manager) leave(who Who) {
	m.leaving = append(m.leaving, who)
	m.halt(who)
	m.leaving = m.leaving[:len(m.leaving)-1]
}

func (m *Manager) halt(who Who) { m.hooks.halt(who, m.at(who.ID)) }

func (m *Manager) think(batch *kernel.Batch, rows []int) {
	b, ids, words := m.blocks[batch.Worker], batch.IDs, m.tree.words
	b.open = m.open[0]
	if first := &b.agents[0]; first.Batch != batch || first.Tick != batch.Tick {
		b.begin(blockSize, Who{Tick: batch.Tick, Batch: batch})
	}
	for rows := range slices.Chunk(rows, blockSize) {
		b.size = len(rows)
		for lane, row := range rows {
			a, id := &b.agents[lane%blockSize], ids[row]
			a.ID, a.Row, a.at = id, row, int(id.Slot())*words
		}
		b.think()
		for _, c := range b.ends {
			m.ends.Send(batch, c)
		}
		for _, c := range b.starts {
			m.starts.Send(batch, c)
		}
	}
}

// Add has agents run the tree, from its start and with a blank blackboard. For one that does already, nothing changes.
func (m *Manager) Add(ids ...kernel.ID) error { return m.stage.Add(ids...) }

// Drop halts agents and takes them off the tree. One that is removed from the World is dropped
// when the stage next comes round, with a Row of -1 and its blackboard still there.
func (m *Manager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// Halt interrupts all that agents are doing, so that they start from the root at their next think.
// Their blackboards and their cooldowns stay.
func (m *Manager) Halt(ids ...kernel.ID) error { return m.stage.Each(ids, m.halt) }

// Agent gives access to an agent's blackboard, or returns nil if it does not run the tree.
// For nil, [Key.Get] gives zero and [Key.Set] does nothing.
func (m *Manager) Agent(id kernel.ID) *Agent {
	return m.describe(id, &Agent{}) // this much is inlined, so the Agent can stay on the caller's stack
}

func (m *Manager) describe(id kernel.ID, a *Agent) *Agent {
	if !m.stage.Has(id) {
		return nil
	}
	*a = Agent{Who: m.stage.Agent(id), at: m.at(id), store: &m.hooks.store}
	return a
}

// Unlock opens the branches that are [Locked] under a name.
func (m *Manager) Unlock(name string) error { return m.setLock(name, true) }

// Lock undoes Unlock. Agents in those branches are halted at their next think.
func (m *Manager) Lock(name string) error { return m.setLock(name, false) }

func (m *Manager) setLock(name string, opened bool) (err error) {
	if err = m.stage.CheckWritable(); err == nil {
		m.open[0], err = m.tree.withLock(m.open[0], name, opened)
	}
	return err
}

// Why tells how an agent came to do what it does. It is empty for one that does not run the tree.
func (m *Manager) Why(id kernel.ID) Trace {
	if !m.stage.Has(id) {
		return nil
	}
	return m.tree.Why(m.hooks.state(m.at(id)))
}
