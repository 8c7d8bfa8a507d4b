package kernel

import (
	"cmp"

	"github.com/throng/throng/terrain"
)

// Place puts a footprint on the terrain. Routes take it into account from the next step,
// and agents that it covers walk out, unless they are held.
func (w *World) Place(footprint terrain.Footprint) (terrain.FootprintID, error) {
	if w.observed() {
		return tellFor[terrain.FootprintID](w, Call{Op: OpPlace, Footprint: footprint})
	}
	if err := w.allow(inSerial); err != nil {
		return 0, err
	}
	id, err := w.config.Terrain.Place(footprint)
	return id, asInvalid(err)
}

// Lift takes a footprint away, and restores what lay beneath it.
func (w *World) Lift(id terrain.FootprintID) error {
	if w.observed() {
		return w.tell(Call{Op: OpLift, FootprintID: id})
	}
	if err := w.checkFootprintEdit(id); err != nil {
		return err
	}
	w.forgetFootprint(id)
	return w.config.Terrain.Lift(id)
}

// SetFootprintCost changes what routes pay for a footprint's cells, as when a breachable wall is damaged.
func (w *World) SetFootprintCost(id terrain.FootprintID, cost uint8) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetFootprintCost, FootprintID: id, Cost: cost})
	}
	if err := w.checkFootprintEdit(id); err != nil {
		return err
	}
	return asInvalid(w.config.Terrain.SetFootprintCost(id, cost))
}

func (w *World) checkFootprintEdit(id terrain.FootprintID) error {
	_, err := w.findFootprint(id)
	return cmp.Or(w.allow(inSerial), err)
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
