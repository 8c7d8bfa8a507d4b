package htn

import (
	"cmp"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
)

// Config says when teams think. The zero Config works.
type Config struct {
	Name  string // of the stage and its state, "htn" by default
	Every int    // each team thinks once in this many ticks; zero means 1
}

// Manager runs teams of a World's agents. A member's [Value] is its ID, and any member stands for its team.
type Manager struct {
	roster  roster
	stage   *mind.Stage
	workers []*worker

	plans        kernel.Message[delivery]
	ends, starts kernel.Message[int32]
}

// worker keeps new plans until they can be shelved, one at a time.
type worker struct {
	*thinker
	nodes    []node
	premises []premise
	held     int
}

type delivery struct {
	from            *worker
	team            int32
	nodes, premises extent
}

// Attach adds a stage to a World, in which teams plan and act by a domain.
func Attach(w *kernel.World, d *Domain, config Config) (*Manager, error) {
	m := &Manager{roster: roster{Domain: d}}
	r := &m.roster
	var err error
	m.stage, err = mind.NewStage(w, "htn", ai.Config{Name: config.Name, Every: config.Every}, mind.Hooks{
		Think: m.think, Leave: func(who Who) { r.discharge(placeOf(who.ID)) },
	})
	if err != nil {
		return nil, err
	}
	r.whoIs = func(id Value) Who { return m.stage.Agent(kernel.ID(id)) }
	for range w.Config().Workers {
		m.workers = append(m.workers, &worker{thinker: newThinker(r)})
	}
	name := m.stage.Name
	kernel.AddState(w, name+".teams", &r.teams)
	kernel.AddState(w, name+".free", &r.free)
	kernel.AddState(w, name+".seats", &r.seats)
	kernel.AddState(w, name+".nodes", &r.nodes)
	kernel.AddState(w, name+".premises", &r.premises)
	m.plans, m.ends, m.starts = kernel.AddMessage(w, m.install), kernel.AddMessage(w, r.end), kernel.AddMessage(w, r.start)
	d.mark(m.stage)
	m.stage.CheckRestored("the plans", func(int) bool { return r.fits() })
	return m, nil
}

func (d *Domain) mark(stage *mind.Stage) {
	for i, p := range d.predicates {
		stage.Mark("predicate %d %s/%d", i, p.name, p.arity)
	}
	for i, name := range d.symbols {
		stage.Mark("symbol %d %s", i, name)
	}
	for i := range d.rules { // their order also gives the tasks their numbers
		kind := &d.kinds[d.rules[i].head.name]
		stage.Mark("rule %d %s for %s/%d", i, d.rules[i].name, kind.name, kind.arity)
	}
}

func placeOf(id kernel.ID) int32 { return int32(id.Slot()) }

// Add gives each of some agents that are in no team a task of its own, as a team of one.
func (m *Manager) Add(task Task, ids ...kernel.ID) error {
	if err := cmp.Or(m.roster.checkTask(task), m.checkNewcomers(ids)); err != nil {
		return err
	}
	for _, id := range ids {
		m.enlist(task, 0, id)
	}
	return nil
}

// Form makes a team, with a task, of agents that are in none.
func (m *Manager) Form(task Task, ids ...kernel.ID) error {
	if err := cmp.Or(m.roster.checkTask(task), checkSize(len(ids)), m.checkNewcomers(ids)); err != nil {
		return err
	}
	m.enlist(task, 0, ids...)
	return nil
}

// Join adds agents that are in no team to a member's.
func (m *Manager) Join(member kernel.ID, ids ...kernel.ID) error {
	if err := cmp.Or(m.stage.CheckMembers(member), m.checkNewcomers(ids)); err != nil {
		return err
	}
	t := m.teamOf(member)
	if err := checkSize(int(t.size) + len(ids)); err != nil {
		return err
	}
	m.enlist(t.task, member, ids...)
	return nil
}

func (m *Manager) checkNewcomers(ids []kernel.ID) error {
	if i := slices.IndexFunc(ids, m.stage.Has); i >= 0 {
		return check.Invalid("agent %v is in a team already", ids[i])
	}
	return cmp.Or(m.stage.CheckWritable(), check.Agents(m.stage.World, ids...))
}

// enlist puts agents in a comrade's team or, without one, in a new team. Adding an agent can call End
// for the last to have had its slot, which may change anything, so each is looked at afresh.
func (m *Manager) enlist(task Task, comrade kernel.ID, ids ...kernel.ID) {
	r := &m.roster
	for _, id := range ids {
		if m.stage.Add(id) != nil || !m.stage.Has(id) || m.teamOf(id) != nil {
			continue
		}
		if m.teamOf(comrade) != nil {
			r.enlist(r.seats[comrade.Slot()].team-1, placeOf(id), Value(id))
		} else {
			r.enlist(r.found(task), placeOf(id), Value(id))
		}
		comrade = id
	}
}

func (m *Manager) teamOf(id kernel.ID) *team {
	if !m.stage.Has(id) {
		return nil
	}
	return m.roster.teamOf(placeOf(id))
}

// Drop halts the tasks of members, and takes them out of their teams. A team ends with its last member.
func (m *Manager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// SetTask has a member's team plan for a task in its next think, even if that is the task that it has.
func (m *Manager) SetTask(member kernel.ID, task Task) error {
	err := cmp.Or(m.stage.CheckMembers(member), m.roster.checkTask(task))
	if err == nil {
		m.teamOf(member).setTask(task)
	}
	return err
}

// Phase returns how a member's team stands.
func (m *Manager) Phase(member kernel.ID) Phase { return m.teamOf(member).phaseOrNone() }

// Why explains what a member and its team are doing.
func (m *Manager) Why(member kernel.ID) Explanation {
	if m.teamOf(member) == nil {
		return Explanation{}
	}
	return m.roster.explain(placeOf(member), m.stage.World.Alive)
}

// think serves a whole team in the turn of its first member.
func (m *Manager) think(b *kernel.Batch, rows []int) {
	r, k := &m.roster, m.workers[b.Worker]
	for _, row := range rows {
		place := placeOf(b.IDs[row])
		t := r.teamOf(place)
		if t == nil || t.first != place {
			continue
		}
		if k.think(t, Who{ID: b.IDs[row], Row: row, Tick: b.Tick, Batch: b}) {
			m.plans.Send(b, delivery{k, r.seats[place].team - 1, hold(&k.nodes, k.search.nodes), hold(&k.premises, k.search.premises)})
			k.held++
		}
		for _, place := range k.ends {
			m.ends.Send(b, place)
		}
		for _, place := range k.starts {
			m.starts.Send(b, place)
		}
	}
}

func hold[T any](held *[]T, values []T) extent {
	*held = append(*held, values...)
	return extent{at: int32(len(*held) - len(values)), size: int32(len(values))}
}

func (m *Manager) install(d delivery) {
	k := d.from
	m.roster.install(d.team, part(k.nodes, d.nodes), part(k.premises, d.premises))
	if k.held--; k.held == 0 {
		k.nodes, k.premises = k.nodes[:0], k.premises[:0]
	}
}
