package kernel

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
)

// influences connects influence maps to the agents, the table of relations and the cost layers.
type influences struct {
	maps    []*influence.Map
	stances []stance
	dangers []danger
	values  []float32 // scratch

	scopes []string // by map, for snapshots
	listed []savedDanger
	layers []*influence.Layer // those that have been looked up for dangers
}

// Stance is what the teams count for on a layer, by how they stand to one of them.
// With no weight set, allies count 1 and enemies -1.
type Stance struct {
	Team                 Team
	Ally, Neutral, Enemy float32
}

type stance struct {
	Stance
	layer *influence.Layer
}

// danger is a cost layer that follows an influence layer.
type danger struct {
	layer   *influence.Layer
	costs   CostLayer
	version uint64 // of layer, when it was last copied
}

// AddInfluence returns an influence map that the World updates in each step, before it routes, and that
// counts towards the hash. Dt and ISA are the World's. Agents that are out of space count for nothing.
//
// Any stage may read the map. Change it only between steps or in a serial stage, and never call its Update.
func (w *World) AddInfluence(config influence.Config) (*influence.Map, error) {
	if err := w.allow(betweenSteps); err != nil {
		return nil, err
	}
	config.Dt, config.ISA = w.config.Dt, w.config.ISA
	m, err := influence.New(w.config.Terrain, config)
	if err != nil {
		return nil, asInvalid(err)
	}
	if err := w.nameInfluence(); err != nil {
		return nil, err
	}
	if len(w.influences.maps) == 0 {
		at := slices.IndexFunc(w.times, func(t StageTime) bool { return t.Name == "route" })
		w.insertStage(at, "influence", w.updateInfluence)
	}
	w.influences.maps = append(w.influences.maps, m)
	return m, nil
}

// Influence returns the World's influence maps, in the order they were added.
func (w *World) Influence() []*influence.Map { return slices.Clone(w.influences.maps) }

// AddPresence adds a source layer to one of the World's maps, whose weights follow the table of relations
// and not its SetWeights.
func (w *World) AddPresence(m *influence.Map, name string, by Stance, source influence.Source) (*influence.Layer, error) {
	if by == (Stance{Team: by.Team}) {
		by.Ally, by.Enemy = 1, -1
	}
	err := cmp.Or(w.allow(inSerial), w.checkMap(m), checkTeam(by.Team))
	for _, weight := range []float32{by.Ally, by.Neutral, by.Enemy} {
		err = cmp.Or(err, checkRange("a stance's weight", weight, -influence.MaxValue, influence.MaxValue))
	}
	if err == nil && source.Strength != nil && len(source.Strength()) != w.Len() {
		err = invalid("Strength gives %d values for %d agents: use the Rows method of one of this World's columns", len(source.Strength()), w.Len())
	}
	if err != nil {
		return nil, err
	}
	layer, err := m.AddSource(name, source)
	if err != nil {
		return nil, asInvalid(err)
	}
	w.influences.stances = append(w.influences.stances, stance{by, layer})
	return layer, nil
}

// NewDanger returns a cost layer whose costs are the values of an influence layer, as they change.
// Values below zero cost nothing. Each order weighs it as it likes, with [Goal.Avoiding].
func (w *World) NewDanger(layer *influence.Layer) (CostLayer, error) {
	if err := w.checkInfluenceLayer(layer); err != nil {
		return 0, err
	}
	costs, err := w.NewCostLayer()
	if err == nil {
		w.influences.dangers = append(w.influences.dangers, danger{layer: layer, costs: costs})
	}
	return costs, err
}

// BestFor is [influence.Layer.Best] from where an agent stands, among the spots that it can reach: it
// minds the agent's size and class, and the links that admit it. The query's From is ignored.
func (w *World) BestFor(id ID, layer *influence.Layer, query influence.Query, k int, dst []influence.Spot) ([]influence.Spot, error) {
	if err := cmp.Or(w.checkIDs(id), w.checkInfluenceLayer(layer)); err != nil {
		return dst, err
	}
	if w.router == nil {
		return dst, ErrNoRoutes
	}
	row, _ := w.Row(id)
	var regions [32]int32
	who, accept, reachable := w.travellerAt(row), query.Accept, query
	reachable.From = w.agents.pos(row)
	reach := w.router.ReachFrom(who.body, uint8(who.team), reachable.From, regions[:])
	reachable.Accept = func(spot geom.Vec2) bool { return reach.Has(spot) && (accept == nil || accept(spot)) }
	dst, err := layer.Best(reachable, k, dst)
	return dst, asInvalid(err)
}

func (w *World) checkMap(m *influence.Map) error {
	if !slices.Contains(w.influences.maps, m) {
		return invalid("the influence map is not this World's: make it with AddInfluence")
	}
	return nil
}

func (w *World) checkInfluenceLayer(layer *influence.Layer) error {
	if layer == nil {
		return invalid("the influence layer is nil")
	}
	return w.checkMap(layer.Map())
}

func (w *World) updateInfluence() {
	in, a := &w.influences, &w.agents
	for _, s := range in.stances {
		var weights [MaxTeams]float32
		for team := range Team(MaxTeams) {
			weights[team] = [...]float32{Ally: s.Ally, Neutral: s.Neutral, Enemy: s.Enemy}[w.Relation(s.Team, team)]
		}
		mustSucceed(s.layer.SetWeights(weights[:]...))
	}
	teams := unsafe.Slice((*uint8)(unsafe.SliceData(a.team.Rows())), w.Len())
	for _, m := range in.maps {
		mustSucceed(m.Update(w.pool, influence.Agents{X: a.x.Rows(), Y: a.y.Rows(), Team: teams, Flags: a.flags.Rows(), Hide: flagSuspended}))
	}
	for i := range in.dangers {
		if d := &in.dangers[i]; d.version != d.layer.Version() {
			m := d.layer.Map()
			d.version, in.values = d.layer.Version(), d.layer.AppendValues(in.values[:0])
			mustSucceed(w.router.SetLayer(d.costs, flow.Grid{Step: m.Config().CellSize, Width: m.Size().X, Values: in.values}))
		}
	}
}

// forget stops copying to a cost layer that is being removed.
func (in *influences) forget(costs CostLayer) {
	in.dangers = slices.DeleteFunc(in.dangers, func(d danger) bool { return d.costs == costs })
}
