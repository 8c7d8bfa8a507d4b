package scenario

import (
	"cmp"
	"slices"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// edit is a change that is made before the step that leaves a tick.
type edit struct {
	tick, line int
	apply      func() error
}

// builder is the map before there is a World, and the World afterwards.
type builder interface {
	Place(terrain.Footprint) (terrain.FootprintID, error)
	Lift(terrain.FootprintID) error
}

func (r *Run) builder() builder {
	if r.World == nil {
		return r.ground
	}
	return r.World
}

// during plans two edits for the ends of a period. The plan must be sorted afterwards.
func (r *Run) during(p period, begin, end func() error) {
	r.edits = append(r.edits, edit{r.scenario.tickFrom(p.from), p.line, begin}, edit{r.scenario.tickFrom(p.until), p.line, end})
}

func (r *Run) sortEdits() {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.tick, b.tick) })
}

func (r *Run) applyEdits(tick int) error {
	for ; len(r.edits) > 0 && r.edits[0].tick <= tick; r.edits = r.edits[1:] {
		if err := r.edits[0].apply(); err != nil {
			return r.scenario.at(r.edits[0].line, err)
		}
	}
	return nil
}

// planBlocks places the blocks that stand from the start and plans the rest.
func (r *Run) planBlocks() error {
	r.footprints, r.breakable = make([]terrain.FootprintID, len(r.scenario.blocks)), map[terrain.FootprintID]int{}
	for i, b := range r.scenario.blocks {
		if b.footprint.Cells = r.ground.CellsIn(b.rect); b.footprint.Cells.Empty() {
			continue
		}
		r.during(b.period, func() (err error) {
			if r.footprints[i], err = r.builder().Place(b.footprint); b.breaksAfter != never {
				r.breakable[r.footprints[i]] = i
			}
			return err
		}, func() error { return r.lift(i) })
	}
	r.sortEdits()
	return r.applyEdits(0)
}

// lift does nothing to a block that has already been broken, lifted, or demolished by a player.
func (r *Run) lift(block int) error {
	id := r.footprints[block]
	if _, standing := r.ground.Footprint(id); !standing {
		return nil
	}
	r.footprints[block] = 0
	delete(r.breakable, id)
	return r.builder().Lift(id)
}

// planBreaks stands in for a game's combat: a block falls some time after it is first attacked.
func (r *Run) planBreaks() {
	if len(r.breakable) == 0 {
		return
	}
	for _, e := range r.World.Events() {
		if i, ok := r.breakable[e.Footprint]; ok && e.Kind == kernel.EventBreach {
			a := attack{i, r.Tick() + min(r.scenario.tickFrom(r.scenario.blocks[i].breaksAfter), maxTicks-r.Tick())}
			r.attacks = append(r.attacks, a)
			r.planBreak(a)
		}
	}
}

// attack is a block, and the tick at which it falls.
type attack struct{ block, due int }

func (r *Run) planBreak(a attack) {
	delete(r.breakable, r.footprints[a.block])
	r.edits = append(r.edits, edit{a.due, r.scenario.blocks[a.block].line, func() error { return r.lift(a.block) }})
	r.sortEdits()
}

// planRoutes adds the links and the cost layers, and plans their changes.
func (r *Run) planRoutes() error {
	for _, l := range r.scenario.links {
		shut := l.Link
		shut.Off = true
		id, err := r.World.AddLink(shut)
		if err != nil {
			return r.scenario.at(l.line, err)
		}
		r.during(l.period, func() error { return r.World.SetLink(id, l.Link) }, func() error { return r.World.SetLink(id, shut) })
	}
	r.layers = map[string]kernel.CostLayer{}
	for _, s := range r.scenario.stamps {
		if r.layers[s.layer] == 0 {
			layer, err := r.World.NewCostLayer()
			if err != nil {
				return r.scenario.at(s.line, err)
			}
			r.layers[s.layer] = layer
		}
	}
	drawn := make([]bool, len(r.scenario.stamps))
	for i, s := range r.scenario.stamps {
		r.during(s.period, func() error {
			drawn[i] = true
			return r.draw(s)
		}, func() error {
			drawn[i] = false
			return r.redraw(s.layer, drawn)
		})
	}
	r.sortEdits()
	return r.applyEdits(0)
}

func (r *Run) draw(s stamp) error {
	return r.World.StampCost(r.layers[s.layer], s.center, s.radius, s.cost)
}

func (r *Run) redraw(layer string, drawn []bool) error {
	err := r.World.ClearCosts(r.layers[layer])
	for i, s := range r.scenario.stamps {
		if err == nil && drawn[i] && s.layer == layer {
			err = r.draw(s)
		}
	}
	return err
}
