package kernel

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// finder answers the queries of a World and of its Batches. Its indexes are brought up to date by the
// first query that needs them, and no answer depends on when that was.
type finder struct {
	world      *World
	targets    [2]targetKind // agents, then footprints
	footprints footprintTargets
	skyline    *terrain.Skyline // nil until asked for

	ready atomic.Bool
	lock  sync.Mutex // held while an index is refreshed, and while hunt is used
	hunt  hunt
}

// targetKind is the index of the agents, or that of the footprints.
type targetKind struct {
	tree       *grid.Tree
	table      *soa.Table
	footprints *footprintTargets // nil for agents
}

func (k *targetKind) hit(m grid.Match) Hit {
	if k.footprints != nil {
		return Hit{Row: -1, Footprint: k.footprints.list[m.Row].id, Distance: m.Distance}
	}
	return Hit{Agent: k.table.IDs()[m.Row], Row: m.Row, Distance: m.Distance}
}

func newFinder(w *World) *finder {
	f := &finder{world: w}
	// The back end has been resolved, so these cannot fail.
	agents, _ := grid.NewTree(w.config.ISA, agentBodies{w}, true)
	footprints, _ := grid.NewTree(w.config.ISA, &f.footprints, false)
	f.targets = [...]targetKind{{tree: agents, table: w.agents.table}, {tree: footprints, footprints: &f.footprints}}
	f.hunt.init(f)
	return f
}

// agentIndex returns the index of agents, to be told of a change.
func (f *finder) agentIndex() *grid.Tree {
	f.unready()
	return f.targets[0].tree
}

func (f *finder) footprintIndex() *grid.Tree {
	f.unready()
	return f.targets[1].tree
}

func (f *finder) unready() {
	if f.ready.Load() {
		f.ready.Store(false)
	}
}

// kinds returns the indexes to look in, up to date.
func (f *finder) kinds(footprints bool) []targetKind {
	if !f.ready.Load() {
		f.lock.Lock()
		f.refreshIndexes()
		f.ready.Store(true)
		f.lock.Unlock()
	}
	if footprints && len(f.footprints.list) > 0 {
		return f.targets[:]
	}
	return f.targets[:1]
}

func (f *finder) refreshIndexes() {
	for _, kind := range f.targets {
		kind.tree.Refresh(f.freeWorkers())
	}
}

func (f *finder) freeWorkers() soa.Runner {
	if f.world.access == inParallel {
		return soa.Serial{}
	}
	return f.world.pool
}

// anticipate wraps a parallel stage. If it made a query last time, all workers refresh the indexes
// before it starts, where otherwise one would while the others waited.
func (f *finder) anticipate(stage func()) func() {
	asked := false
	return func() {
		if asked {
			f.world.access = inHandler
			f.refreshIndexes()
			f.world.access = inParallel
		}
		f.unready()
		stage()
		asked = f.ready.Load()
	}
}

// Skyline returns what blocks sight on the terrain. Ask again after an edit. The first call builds it.
func (f *finder) Skyline() *terrain.Skyline {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.skyline == nil {
		f.skyline = terrain.NewSkyline(f.world.config.Terrain)
	}
	f.skyline.Update()
	return f.skyline
}

type agentBodies struct{ world *World }

func (b agentBodies) Positions() (x, y []float32) {
	return b.world.agents.x.Rows(), b.world.agents.y.Rows()
}

func (b agentBodies) Body(row int) grid.Body {
	a := &b.world.agents
	pos, layers := a.pos(row), usualLayers(a.class.Rows()[row])
	if a.flags.Rows()[row]&flagSuspended != 0 {
		layers = 0
	} else if crowd := b.world.motion.crowd; crowd != nil {
		layers = cmp.Or(crowd.traits.Rows()[row].Layers, layers)
	}
	return grid.Body{Core: geom.Rect{Min: pos, Max: pos}, Radius: a.radius.Rows()[row], Team: uint8(a.team.Rows()[row]), Layers: uint8(layers)}
}

// FootprintTarget is how queries see a footprint.
type FootprintTarget struct {
	Team     Team
	Layers   Layers  // zero means GroundLayer
	Priority float32 // counts where a [Targeting] has priorities
}

// footprintTargets is columns in the order of the footprints' ids.
type footprintTargets struct {
	list           []footprintTarget
	x, y, priority []float32
}

type footprintTarget struct {
	id   terrain.FootprintID
	body grid.Body
}

func (t *footprintTargets) Positions() (x, y []float32) { return t.x, t.y }
func (t *footprintTargets) Body(row int) grid.Body      { return t.list[row].body }

func (t *footprintTargets) find(id terrain.FootprintID) (row int, ok bool) {
	return slices.BinarySearchFunc(t.list, id, func(t footprintTarget, id terrain.FootprintID) int { return cmp.Compare(t.id, id) })
}

// SetFootprintTarget lets queries find a footprint until [World.Lift] takes it away, or changes how they see it.
func (w *World) SetFootprintTarget(id terrain.FootprintID, target FootprintTarget) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetFootprintTarget, FootprintID: id, FootprintTarget: target})
	}
	area, err := w.findFootprint(id)
	if err := cmp.Or(w.allow(inSerial), err, checkTeam(target.Team)); err != nil {
		return err
	}
	if !geom.Finite(target.Priority) {
		return invalid("Priority is %v, and must be finite", target.Priority)
	}
	t := &w.footprints
	row, known := t.find(id)
	if !known {
		if row < len(t.list) {
			w.footprintIndex().Reset()
		}
		t.list, t.priority = slices.Insert(t.list, row, footprintTarget{}), slices.Insert(t.priority, row, 0)
		t.x, t.y = slices.Insert(t.x, row, area.Min.X), slices.Insert(t.y, row, area.Min.Y)
	}
	t.list[row] = footprintTarget{id, grid.Body{Core: area, Team: uint8(target.Team), Layers: uint8(cmp.Or(target.Layers, GroundLayer))}}
	t.priority[row] = target.Priority
	w.footprintIndex().Changed(row)
	return nil
}

func (f *finder) forgetFootprint(id terrain.FootprintID) {
	t := &f.footprints
	if row, known := t.find(id); known {
		t.list, t.priority = slices.Delete(t.list, row, row+1), slices.Delete(t.priority, row, row+1)
		t.x, t.y = slices.Delete(t.x, row, row+1), slices.Delete(t.y, row, row+1)
		f.footprintIndex().Reset()
	}
}
