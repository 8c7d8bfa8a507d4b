package kernel

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/soa"
)

// Targeting says how seekers choose an enemy. Its slices are by row, as [soa.Column.Rows] gives them.
type Targeting struct {
	// Range is from a seeker's centre to its target's surface, and may be infinite.
	// Ranges, if set, takes its place. An agent whose range is negative does not seek.
	Range  float32
	Ranges []float32
	// Layers are those that seekers can hit; zero means all. LayersOf, if set, takes its place.
	Layers   Layers
	LayersOf []Layers
	// Priority, if set, ranks the targets: a seeker takes the highest in range, and of those the nearest.
	Priority []float32
	// Footprints lets those given to [World.SetFootprintTarget] be chosen too.
	Footprints bool
}

func (t *Targeting) of(row int) (reach float32, layers uint8) {
	reach, wanted := t.Range, t.Layers
	if t.Ranges != nil {
		reach = t.Ranges[row]
	}
	if t.LayersOf != nil {
		wanted = t.LayersOf[row]
	}
	return reach, orAnyLayer(wanted)
}

// Tower is a seeker that is no agent.
type Tower struct {
	Pos    geom.Vec2
	Range  float32 // zero means the Targeting's
	Layers Layers  // likewise
	Team   Team
}

// NearestEnemies sets out[row] to the enemy that each agent chooses, or to the zero Hit. Call it between
// steps or from a serial stage, and it uses all the workers. It panics if a slice has too few rows.
func (w *World) NearestEnemies(t Targeting, out []Hit) {
	w.mustHaveRows(&t, w.Len(), out)
	w.hunt.share(&t, nil, out)
}

// NearestEnemies is [World.NearestEnemies] for the Batch's rows alone. The rest of out is left as it is.
func (b *Batch) NearestEnemies(t Targeting, out []Hit) {
	b.world.mustHaveRows(&t, b.world.Len(), out)
	squad := b.squad()
	squad.addAgents(b.world, &t, b.Rows, out)
	squad.choose(b.kinds(t.Footprints), &t, true, unknownTop, out)
}

// NearestEnemiesOf sets out[i] to the enemy that towers[i] chooses, or to the zero Hit.
func (w *World) NearestEnemiesOf(towers []Tower, t Targeting, out []Hit) {
	w.mustHaveRows(&t, len(towers), out)
	if len(towers) > 0 {
		w.hunt.share(&t, towers, out)
	}
}

// NearestEnemiesOf is [World.NearestEnemiesOf] on the Batch's own worker.
func (b *Batch) NearestEnemiesOf(towers []Tower, t Targeting, out []Hit) {
	b.world.mustHaveRows(&t, len(towers), out)
	squad := b.squad()
	squad.addTowers(b.world, &t, towers, out)
	squad.choose(b.kinds(t.Footprints), &t, true, unknownTop, out)
}

func (b *Batch) squad() *squad { return &b.hunt.squads[len(b.hunt.squads)/2+b.Worker] }

func (w *World) mustHaveRows(t *Targeting, seekers int, out []Hit) {
	n := w.Len()
	if len(out) < seekers {
		panic("kernel: there are fewer Hits than seekers")
	}
	if t.Ranges != nil && len(t.Ranges) < n || t.LayersOf != nil && len(t.LayersOf) < n || t.Priority != nil && len(t.Priority) < n {
		panic("kernel: a slice of the Targeting has fewer rows than the World")
	}
}

var unknownTop = float32(math.Inf(1))

// hunt is a choice of enemies that the workers share.
type hunt struct {
	finder *finder
	squads []squad // one for each worker, and then one for each worker's Batches

	kinds     []targetKind
	targeting Targeting
	top       float32
	wants     grid.Wants
	towers    []Tower
	out       []Hit

	wantsOf              func(row int) (float32, uint8)
	forAgents, forTowers func(chunk, worker int)
}

const towersPerChunk = 2048

func (h *hunt) init(f *finder) {
	w := f.world
	h.finder, h.squads = f, make([]squad, 2*w.pool.Workers())
	h.wantsOf = h.targeting.of
	h.forAgents = func(patch, worker int) {
		p := &h.squads[worker]
		p.hunter.Clear()
		p.hunter.AddPatch(h.kinds[0].tree, patch, &h.wants)
		p.choose(h.kinds, &h.targeting, false, h.top, h.out)
	}
	h.forTowers = func(chunk, worker int) {
		lo, hi := soa.Span(chunk, towersPerChunk, len(h.towers))
		p := &h.squads[worker]
		p.addTowers(w, &h.targeting, h.towers[lo:hi], h.out[lo:hi])
		p.choose(h.kinds, &h.targeting, true, h.top, h.out[lo:hi])
	}
}

// share chooses for the towers, or if there are none for all agents.
func (h *hunt) share(t *Targeting, towers []Tower, out []Hit) {
	f := h.finder
	kinds := f.kinds(t.Footprints)
	f.lock.Lock()
	defer f.lock.Unlock()
	h.kinds, h.targeting, h.towers, h.out, h.top = kinds, *t, towers, out, unknownTop
	if towers != nil {
		f.freeWorkers().For(soa.Chunks(len(towers), towersPerChunk), h.forTowers)
	} else {
		h.prepareAgents()
		f.freeWorkers().For(kinds[0].tree.Patches(), h.forAgents)
	}
	h.targeting, h.towers, h.out = Targeting{}, nil, nil
}

func (h *hunt) prepareAgents() {
	w, t := h.finder.world, &h.targeting
	h.top, h.wants.Reach, h.wants.Layers, h.wants.Of = highest(t.Priority), t.Range, orAnyLayer(t.Layers), nil
	if t.Ranges != nil || t.LayersOf != nil {
		h.wants.Of = h.wantsOf
	}
	for team := range h.wants.Teams {
		h.wants.Teams[team] = uint64(w.relations[team][Enemy])
	}
	clear(h.out[:w.Len()])
}

func highest(values []float32) float32 {
	top := -unknownTop
	for _, v := range values {
		if v > top {
			top = v
		}
	}
	return top
}

// squad is the seekers that one worker has in hand.
type squad struct{ hunter grid.Hunter }

func (p *squad) addAgents(w *World, t *Targeting, rows []int, out []Hit) {
	a := &w.agents
	p.hunter.Clear()
	for _, row := range rows {
		out[row] = Hit{}
		reach, layers := t.of(row)
		team, self := a.team.Rows()[row], -1
		enemies := w.relations[team][Enemy]
		if enemies.Has(team) {
			self = row
		}
		if reach >= 0 && a.flags.Rows()[row]&flagSuspended == 0 {
			p.hunter.Add(row, a.pos(row), reach, uint64(enemies), layers, self)
		}
	}
}

func (p *squad) addTowers(w *World, t *Targeting, towers []Tower, out []Hit) {
	p.hunter.Clear()
	for i, tower := range towers {
		if tower.Range == 0 {
			tower.Range = t.Range
		}
		if tower.Layers == 0 {
			tower.Layers = t.Layers
		}
		if out[i] = (Hit{}); geom.Abs(tower.Pos.X) <= MaxCoord && geom.Abs(tower.Pos.Y) <= MaxCoord {
			p.hunter.Add(i, tower.Pos, tower.Range, uint64(w.Related(tower.Team, Enemy)), orAnyLayer(tower.Layers), -1)
		}
	}
}

// choose sets out[number] for each seeker that finds an enemy.
func (p *squad) choose(kinds []targetKind, t *Targeting, scattered bool, top float32, out []Hit) {
	h, agents := &p.hunter, &kinds[0]
	if scattered {
		h.Arrange(agents.tree)
	}
	h.Hunt(agents.tree, t.Priority, top)
	ids := agents.table.IDs()
	for i := range h.Len() {
		if number, found := h.Result(i); found.Row >= 0 {
			hit := &out[number]
			hit.Agent, hit.Row, hit.Distance = ids[found.Row], found.Row, found.Distance
		}
	}
	if len(kinds) > 1 {
		p.preferFootprints(&kinds[1], t, out)
	}
}

// preferFootprints replaces each choice of an agent that a footprint beats.
func (p *squad) preferFootprints(kind *targetKind, t *Targeting, out []Hit) {
	var priority []float32
	if t.Priority != nil {
		priority = kind.footprints.priority
	}
	p.hunter.ForgetSelves()
	p.hunter.Hunt(kind.tree, priority, unknownTop)
	for i := range p.hunter.Len() {
		number, found := p.hunter.Result(i)
		if found.Row < 0 {
			continue
		}
		agent := out[number]
		better := !agent.Found() || found.Distance < agent.Distance
		if agent.Found() && priority != nil && priority[found.Row] != t.Priority[agent.Row] {
			better = priority[found.Row] > t.Priority[agent.Row]
		}
		if better {
			out[number] = kind.hit(found)
		}
	}
}
