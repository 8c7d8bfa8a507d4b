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
	squad.rows = squad.rows[:0]
	for _, row := range b.Rows {
		squad.rows = append(squad.rows, int32(row))
	}
	squad.addAgents(b.world, &t, out)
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
	towers    []Tower
	out       []Hit

	forAgents, forTowers func(chunk, worker int)
}

const towersPerChunk = 2048

func (h *hunt) init(f *finder) {
	w := f.world
	h.finder, h.squads = f, make([]squad, 2*w.pool.Workers())
	h.forAgents = func(patch, worker int) {
		p := &h.squads[worker]
		p.rows = h.kinds[0].tree.Patch(patch, p.rows[:0])
		p.addAgents(w, &h.targeting, h.out)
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
		h.top = highest(t.Priority)
		for row, flags := range f.world.agents.flags.Rows() {
			if flags&flagSuspended != 0 { // it is in no patch
				out[row] = Hit{}
			}
		}
		f.freeWorkers().For(kinds[0].tree.Patches(), h.forAgents)
	}
	h.targeting, h.towers, h.out = Targeting{}, nil, nil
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
type squad struct {
	hunter grid.Hunter
	rows   []int32
}

func (p *squad) addAgents(w *World, t *Targeting, out []Hit) {
	a := &w.agents
	x, y, teams, flags := a.x.Rows(), a.y.Rows(), a.team.Rows(), a.flags.Rows()
	reach, layers := t.Range, orAnyLayer(t.Layers)
	p.hunter.Clear()
	for _, row := range p.rows {
		if t.Ranges != nil {
			reach = t.Ranges[row]
		}
		if t.LayersOf != nil {
			layers = orAnyLayer(t.LayersOf[row])
		}
		if reach >= 0 && flags[row]&flagSuspended == 0 {
			p.hunter.Add(int(row), geom.V(x[row], y[row]), reach, uint64(w.relations[teams[row]%MaxTeams][Enemy]), layers, int(row))
		} else {
			out[row] = Hit{}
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

// choose sets out[number] for each seeker.
func (p *squad) choose(kinds []targetKind, t *Targeting, scattered bool, top float32, out []Hit) {
	h, agents := &p.hunter, &kinds[0]
	if scattered {
		h.Arrange(agents.tree)
	}
	h.Hunt(agents.tree, t.Priority, top)
	ids := agents.table.IDs()
	for i := range h.Len() {
		number, found := h.Result(i)
		hit := &out[number]
		if *hit = (Hit{}); found.Row >= 0 {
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
