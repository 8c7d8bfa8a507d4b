package utility

import (
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility/internal/kernels"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Config says when agents think. Its Name is "utility" by default, or "needs" for [AttachNeeds].
// [ai.Config] has the fields.
type Config = ai.Config

// Manager has some of a World's agents choose by one Reasoner.
type Manager struct {
	reasoner *Reasoner
	stage    *mind.Stage
	modes    *mind.Modes
	states   *soa.Column[State]
	blocks   []*block // by worker
}

// Attach adds a stage to a World, in which the agents given to [Manager.Add] choose.
func Attach(w *kernel.World, reasoner *Reasoner, config Config) (*Manager, error) {
	m := &Manager{reasoner: reasoner}
	stage, err := mind.NewStage(w, "utility", config, mind.Hooks{Think: m.think, Leave: m.reset})
	if err != nil {
		return nil, err
	}
	m.stage, m.states = stage, kernel.AddColumn[State](w, stage.Name+".state")
	m.modes = mind.NewModes(stage, reasoner.modes, m.Choice)
	for i, action := range reasoner.actions {
		stage.Mark("action %d %s", i, action.Name)
	}
	stage.CheckRestored("the agents' choices", func(int) bool {
		return !slices.ContainsFunc(m.states.Rows(), func(s State) bool { return s.action < 0 || int(s.action) > len(reasoner.actions) })
	})
	for range w.Config().Workers {
		m.blocks = append(m.blocks, reasoner.newBlock(w.Config().ISA, w.Config().Dt, stage.Seed))
	}
	return m, nil
}

func (m *Manager) think(batch *kernel.Batch, rows []int) {
	for rows := range slices.Chunk(rows, kernels.Block) {
		for _, c := range m.blocks[batch.Worker].choose(m.states.Rows(), batch.IDs, rows, batch.Tick) {
			m.modes.Changed(batch, c.row)
		}
	}
}

func (m *Manager) reset(a Agent) {
	if a.Row >= 0 {
		m.states.Rows()[a.Row] = State{}
	}
	m.modes.Exit(a)
}

// Add has agents choose from now on. For one that does already, nothing changes.
func (m *Manager) Add(ids ...kernel.ID) error { return m.stage.Add(ids...) }

// Drop ends agents' actions, and has them choose no more. One that is removed from the World is dropped
// when the stage next comes round, with a Row of -1.
func (m *Manager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// Reset ends agents' actions, as when they are done. Each chooses afresh at its next think, with no inertia.
func (m *Manager) Reset(ids ...kernel.ID) error { return m.stage.Each(ids, m.reset) }

// Choice returns the index of the action of the agent in a row, or None. Any other stage may call it.
func (m *Manager) Choice(row int) int { return m.states.Rows()[row].Choice() }

// Why gives an agent's scores. It is empty for one that has not been added.
func (m *Manager) Why(id kernel.ID) Breakdown {
	if !m.stage.Has(id) {
		return Breakdown{Choice: None}
	}
	a := m.stage.Agent(id)
	return m.reasoner.why(&m.states.Rows()[a.Row], a.Row, m.stage.World.Config().Dt, a.Tick)
}
