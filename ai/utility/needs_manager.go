package utility

import (
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// NeedsManager keeps the levels of some of a World's agents, lets them grow, and estimates their rates.
// A parallel stage may use it for the agents of its own rows.
type NeedsManager struct {
	needs  *Needs
	stage  *mind.Stage
	clocks *soa.Column[clock]

	// By the slot of the agent's id, and then by need.
	levels, rates []float32
	seen          []float32 // the levels at the last think, with what has been applied since
}

type clock struct {
	tick uint32 // up to which the levels have grown
	seen uint32 // 1 once the agent has thought, so that its first levels do not count as growth
}

// AttachNeeds adds a stage to a World, in which the needs of the agents given to [NeedsManager.Add] grow.
func AttachNeeds(w *kernel.World, needs *Needs, config Config) (*NeedsManager, error) {
	m := &NeedsManager{needs: needs}
	stage, err := mind.NewStage(w, "needs", config, mind.Hooks{Think: m.think, Join: m.join})
	if err != nil {
		return nil, err
	}
	m.stage, m.clocks = stage, kernel.AddColumn[clock](w, stage.Name+".clock")
	kernel.AddState(w, stage.Name+".levels", &m.levels)
	kernel.AddState(w, stage.Name+".rates", &m.rates)
	kernel.AddState(w, stage.Name+".seen", &m.seen)
	for i, need := range needs.needs {
		stage.Mark("need %d of %d %s", i, needs.Len(), need.Name)
	}
	stage.CheckRestored("the levels", func(slots int) bool { return min(len(m.levels), len(m.rates), len(m.seen)) >= slots*needs.Len() })
	return m, nil
}

func (m *NeedsManager) part(all []float32, id kernel.ID) []float32 {
	n, slot := m.needs.Len(), int(id.Slot())
	return all[slot*n : (slot+1)*n : (slot+1)*n]
}

func (m *NeedsManager) join(a Agent) {
	for _, all := range [...]*[]float32{&m.levels, &m.rates, &m.seen} {
		*all = mind.Grown(*all, (int(a.ID.Slot())+1)*m.needs.Len()-1)
		clear(m.part(*all, a.ID))
	}
	copy(m.part(m.rates, a.ID), m.needs.growth)
	m.clocks.Rows()[a.Row] = clock{tick: uint32(a.Tick)}
}

func (m *NeedsManager) think(b *kernel.Batch, rows []int) {
	dt, clocks, now := m.stage.World.Config().Dt, m.clocks.Rows(), uint32(b.Tick+1)
	for _, row := range rows {
		id, seconds := b.IDs[row], float32(now-clocks[row].tick)*dt
		levels, rates := m.part(m.levels, id), m.part(m.rates, id)
		m.needs.grow(levels, rates, seconds)
		if m.needs.estimated {
			if clocks[row].seen != 0 {
				m.needs.Estimate(rates, m.part(m.seen, id), levels, seconds)
			}
			copy(m.part(m.seen, id), levels)
		}
		clocks[row] = clock{now, 1}
	}
}

// Add gives agents needs, all at zero. For one that has them already, nothing changes.
func (m *NeedsManager) Add(ids ...kernel.ID) error { return m.stage.Add(ids...) }

// Drop takes agents' needs away.
func (m *NeedsManager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// Needs returns the list of needs.
func (m *NeedsManager) Needs() *Needs { return m.needs }

// Levels returns an agent's levels themselves, or nil if it has none. They are valid until the next Add.
func (m *NeedsManager) Levels(id kernel.ID) []float32 {
	if !m.stage.Has(id) {
		return nil
	}
	return m.part(m.levels, id)
}

// Rates is Levels for the agent's growth per second, which the game may also set.
func (m *NeedsManager) Rates(id kernel.ID) []float32 {
	if !m.stage.Has(id) {
		return nil
	}
	return m.part(m.rates, id)
}

// Score is [Needs.Score] for an agent. It is zero for one that has no needs.
func (m *NeedsManager) Score(id kernel.ID, option Option) float32 {
	if !m.stage.Has(id) {
		return 0
	}
	return m.needs.Score(m.part(m.levels, id), m.part(m.rates, id), option)
}

// Choose is [Needs.Choose] for an agent. One that has no needs chooses None.
func (m *NeedsManager) Choose(id kernel.ID, options []Option) (index int, score float32) {
	if !m.stage.Has(id) {
		return None, 0
	}
	return m.needs.Choose(m.part(m.levels, id), m.part(m.rates, id), options)
}

// Why is [Needs.Why] for an agent.
func (m *NeedsManager) Why(id kernel.ID, options []Option) Outlook {
	if !m.stage.Has(id) {
		return Outlook{Choice: None}
	}
	return m.needs.Why(m.part(m.levels, id), m.part(m.rates, id), options)
}

// Apply adds effects to an agent's levels, if it has any. Estimates do not take that for growth.
func (m *NeedsManager) Apply(id kernel.ID, effects []float32) {
	levels := m.Levels(id)
	if levels == nil {
		return
	}
	seen := m.part(m.seen, id)
	for need, effect := range effects {
		before := levels[need]
		levels[need] = m.needs.clamp(need, before+effect)
		if m.needs.estimated {
			seen[need] += levels[need] - before
		}
	}
}

// Input returns a need's level as an input of the same name, for a [Definition]. It is zero for an agent without needs.
// It panics if there is no such need.
func (m *NeedsManager) Input(name string) Input {
	need := m.needs.Index(name)
	if need < 0 {
		panic("utility: there is no need named " + name)
	}
	table := m.clocks.Table()
	return Input{Name: name, Read: func(row int) float32 {
		if levels := m.Levels(table.IDs()[row]); levels != nil {
			return levels[need]
		}
		return 0
	}}
}
