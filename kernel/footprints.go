package kernel

import (
	"cmp"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Place puts a footprint on the terrain. Routes take it into account from the next step,
// and agents that it covers walk out, unless they are held.
func (w *World) Place(footprint terrain.Footprint) (terrain.FootprintID, error) {
	if err := w.allow(inSerial); err != nil {
		return 0, err
	}
	return w.config.Terrain.Place(footprint)
}

// Lift takes a footprint away, and restores what lay beneath it.
func (w *World) Lift(id terrain.FootprintID) error {
	if err := w.checkFootprintEdit(id); err != nil {
		return err
	}
	return w.config.Terrain.Lift(id)
}

// SetFootprintCost changes what routes pay for a footprint's cells, as when a breachable wall is damaged.
func (w *World) SetFootprintCost(id terrain.FootprintID, cost uint8) error {
	if err := w.checkFootprintEdit(id); err != nil {
		return err
	}
	return w.config.Terrain.SetFootprintCost(id, cost)
}

func (w *World) checkFootprintEdit(id terrain.FootprintID) error {
	_, err := w.findFootprint(id)
	return cmp.Or(w.allow(inSerial), err)
}

// SpotsBeside returns up to n places round a footprint where an agent like the given one can stand, clear
// of walls, of agents and of each other, as for producing or unloading units. They are the nearest on foot,
// first on the side of like.Pos, and are connected to like.Pos if any side of the footprint is.
func (w *World) SpotsBeside(id terrain.FootprintID, like Agent, n int) ([]geom.Vec2, error) {
	area, err := w.findFootprint(id)
	if err := cmp.Or(w.allowRouting(), err, w.checkAgent(like), checkRange("the number of spots", n, 0, MaxPlaces)); err != nil {
		return nil, err
	}
	crowd := bystanders{view: w.View(), radius: like.Radius, searched: area}
	body := flow.Body{Radius: like.Radius, Class: like.Class}
	return w.router.SpotsBeside(body, area, like.Pos, crowd.leaveFree, make([]geom.Vec2, 0, n))
}

// bystanders is the agents near an area, which widens as far as it is asked about.
type bystanders struct {
	view     View
	radius   float32
	searched geom.Rect
	rows     []int // nil until the first search
}

func (b *bystanders) leaveFree(spot geom.Vec2) bool {
	v := &b.view
	if b.rows == nil || !b.searched.Contains(spot) {
		b.searched = b.searched.Include(spot)
		size := b.searched.Size()
		b.searched, b.rows = b.searched.Grow(max(size.X, size.Y)), []int{}
		for row, state := range v.State {
			if state.InSpace() && b.searched.Grow(b.radius+v.Radius[row]).Contains(v.Pos(row)) {
				b.rows = append(b.rows, row)
			}
		}
	}
	return !slices.ContainsFunc(b.rows, func(row int) bool { return within(spot, v.Pos(row), b.radius+v.Radius[row]) })
}

// breachPeriod is how many ticks pass between two looks at what stands in an agent's way.
const breachPeriod = 4

// reportBreach raises an event when a breachable footprint has newly come to block an agent's route.
func (w *World) reportBreach(s span, row int) {
	a := &w.agents
	if uint64(a.slot.Rows()[row])%breachPeriod != w.tick%breachPeriod {
		return
	}
	id, _ := w.router.Breach(a.route.Rows()[row], a.pos(row))
	if id != 0 && uint32(id) != a.breaching.Rows()[row] {
		event := w.eventAt(row, EventBreach)
		event.Footprint = id
		w.raise(s, event)
	}
	a.breaching.Rows()[row] = uint32(id)
}
