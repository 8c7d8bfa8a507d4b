package smart

import (
	"cmp"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Config says when agents think. The zero Config works.
type Config struct {
	Name  string // of the stage and its state, "smart" by default
	Every int    // each agent thinks once in this many ticks; zero means 1

	Pause    float32 // seconds before an agent that found nothing looks again, 1 by default
	Patience float32 // seconds without getting nearer to a slot before it gives up, 10 by default
}

// Manager has objects in a World, and the agents that use them.
type Manager struct {
	usage           usage
	world           *kernel.World
	stage           *mind.Stage
	needs           *utility.NeedsManager
	bodies          *soa.Column[body]
	pause, patience uint64 // ticks

	scouts    []*scout // by worker, and one more for serial code
	changes   kernel.Message[change]
	claims    kernel.Message[wish]
	treeTicks kernel.Message[change]
	dueTrees  []change // within a step
	oneID     [1]kernel.ID
	onePoint  [1]geom.Vec2
}

// body is what a user has only in a World.
type body struct {
	course  kernel.Course // as it was left here: another means that someone else has given it a goal
	shunned Object        // the last that it could not get to
	nearest float32       // the least that it has had to go
	tags    Tags
	manual  bool
	loose   bool // a step has had charge of it since course was read
}

// Attach adds stages to a World, in which agents use objects to satisfy the needs that a manager keeps.
func Attach(w *kernel.World, c *Catalog, needs *utility.NeedsManager, config Config) (*Manager, error) {
	if needs == nil || needs.Needs() != c.needs {
		return nil, check.Invalid("the manager of needs must have the catalog's Needs")
	}
	if err := cmp.Or(
		check.Range("Every", config.Every, 0, 1<<30), check.Seconds("Pause", config.Pause), check.Seconds("Patience", config.Patience),
	); err != nil {
		return nil, err
	}
	m := &Manager{
		world: w, needs: needs,
		pause: uint64(check.Ticks(w, cmp.Or(config.Pause, 1))), patience: uint64(check.Ticks(w, cmp.Or(config.Patience, 10))),
	}
	s, name := &m.usage, cmp.Or(config.Name, "smart")
	err := w.AddStage(kernel.Stage{Name: name + ".index", NoRows: true, Run: func(*kernel.Batch) { s.objects.tidy() }})
	if err != nil {
		return nil, err
	}
	m.stage, err = mind.NewStage(w, name, ai.Config{Every: config.Every}, mind.Hooks{
		Think: m.think, Join: m.join, Leave: func(who Who) { s.finish(placeOf(who.ID), who, Dropped) },
	})
	if err != nil {
		return nil, err
	}
	s.setUp(c, w.Config().Dt, m.stage.Seed, w.CheckWritable)
	s.reward = func(who Who, effects []float32) { needs.Apply(who.ID, effects) }
	s.ended, s.whoIs = m.ended, func(who Who) Who { return m.stage.Agent(who.ID) }
	for range w.Config().Workers + 1 {
		m.scouts = append(m.scouts, newScout())
	}
	m.bodies = kernel.AddColumn[body](w, name+".body")
	kernel.AddState(w, name+".objects", &s.objects.all)
	kernel.AddState(w, name+".free", &s.objects.free)
	kernel.AddState(w, name+".users", &s.users)
	kernel.AddState(w, name+".traces", &s.traces)
	kernel.AddState(w, name+".trees", &s.trees)
	m.changes, m.claims = kernel.AddMessage(w, m.change), kernel.AddMessage(w, m.grant)
	m.treeTicks = kernel.AddMessage(w, func(c change) { m.dueTrees = append(m.dueTrees, c) })
	w.OnRestore(s.objects.restored)
	c.mark(m.stage)
	m.stage.CheckRestored("the objects and their users", func(slots int) bool { return min(len(s.users), len(s.traces)) >= slots && s.fits() })
	return m, w.AddStage(kernel.Stage{Name: name + ".trees", NoRows: true, Run: m.tickTrees})
}

func (c *Catalog) mark(stage *mind.Stage) {
	for i, k := range c.kinds {
		stage.Mark("kind %d %s", i, k.name)
		for j, state := range k.states {
			stage.Mark("kind %d state %d %s", i, j, state)
		}
	}
	for i, o := range c.offers {
		stage.Mark("offer %d of kind %d %s", i, o.kind, o.Name)
		for j, step := range o.steps {
			stage.Mark("offer %d step %d %s", i, j, step.Name)
			if step.Tree != nil {
				for _, mark := range step.Tree.Layout() {
					stage.Mark("offer %d step %d: %s", i, j, mark)
				}
			}
		}
	}
	stage.Mark("trees of %d words", c.treeWords)
}

func placeOf(id kernel.ID) int { return int(id.Slot()) }

// Objects returns the objects.
func (m *Manager) Objects() *Objects { return &m.usage.objects }

// Add lets agents use objects, and gives them needs if they have none.
// Whenever one is at rest and has no claim, it takes the best offer by itself.
func (m *Manager) Add(ids ...kernel.ID) error {
	if err := cmp.Or(m.usage.checkFree(), m.stage.CheckWritable()); err != nil {
		return err
	}
	if err := m.needs.Add(ids...); err != nil {
		return err
	}
	return m.stage.Add(ids...)
}

// Drop halts agents' uses, and leaves them to the game. They keep their needs.
func (m *Manager) Drop(ids ...kernel.ID) error {
	if err := m.usage.checkFree(); err != nil {
		return err
	}
	return m.stage.Drop(ids...)
}

func (m *Manager) join(who Who) {
	s, place := &m.usage, placeOf(who.ID)
	s.makeRoom(place)
	s.users[place], s.traces[place], m.bodies.Rows()[who.Row] = user{turn: s.users[place].turn + 1}, trace{}, body{}
}

// SetTags gives agents the roles that [Offer.For] asks about.
func (m *Manager) SetTags(tags Tags, ids ...kernel.ID) error {
	return m.edit(ids, func(b *body) { b.tags = tags })
}

// SetManual sets whether agents take only what they are given with Claim, as by a tree or a planner.
func (m *Manager) SetManual(manual bool, ids ...kernel.ID) error {
	return m.edit(ids, func(b *body) { b.manual = manual })
}

func (m *Manager) edit(ids []kernel.ID, change func(*body)) error {
	return m.stage.Each(ids, func(who Who) { change(&m.bodies.Rows()[who.Row]) })
}

// Find returns the free slot whose offer leaves an agent least discontented, if any is worth taking.
// It only reads. In a parallel stage, who must have the Batch.
func (m *Manager) Find(who Who) (Choice, bool) {
	if !m.stage.Has(who.ID) {
		return Choice{}, false
	}
	if seeker := m.seeker(who); seeker.Levels != nil {
		return m.Objects().find(seeker)
	}
	return Choice{}, false
}

// Claim reserves a slot for an agent, in place of any that it had, and sends it there.
func (m *Manager) Claim(id kernel.ID, choice Choice) error {
	if err := cmp.Or(m.usage.checkFree(), m.stage.CheckMembers(id)); err != nil {
		return err
	}
	err := m.usage.replace(placeOf(id), m.stage.Agent(id), choice)
	if err == nil {
		m.setOut(id)
	}
	return err
}

// Release halts the uses of agents that have one, and frees the slots.
func (m *Manager) Release(ids ...kernel.ID) error {
	if err := m.usage.checkFree(); err != nil {
		return err
	}
	return m.stage.Each(ids, func(who Who) { m.usage.finish(placeOf(who.ID), who, Released) })
}

// Status returns Running while an agent has a claim, and otherwise how its last ended. It only reads.
func (m *Manager) Status(id kernel.ID) Status {
	if !m.stage.Has(id) {
		return Idle
	}
	return m.usage.users[placeOf(id)].status()
}

// Use returns what an agent is doing, with the animation and the facing to draw it in. It only reads.
func (m *Manager) Use(id kernel.ID) (Use, bool) {
	if m.Status(id) != Running {
		return Use{}, false
	}
	return m.usage.describe(&m.usage.users[placeOf(id)], m.stage.Agent(id)), true
}

// Why returns an agent's trace, and what is on offer to it now.
func (m *Manager) Why(id kernel.ID) Explanation {
	if !m.stage.Has(id) {
		return Explanation{}
	}
	return m.usage.explain(placeOf(id), m.seeker(m.stage.Agent(id)))
}
