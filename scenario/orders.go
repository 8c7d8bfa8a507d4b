package scenario

import (
	"fmt"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// order is what a group is told to do. Its kind is the key that gave it, or "".
type order struct {
	kind   string
	line   int
	vector geom.Vec2 // of shift, drive and guide
	places []place   // of the orders that go somewhere; several for any
	breach bool
	avoid  []weight
}

// place is a destination. Its kind is the key that gave it.
type place struct {
	kind  string
	line  int
	area  geom.Rect // of a goal, both corners are the point
	name  string    // of the block to go near, or the group to chase
	index int       // of that block or group
	reach float32
}

type weight struct {
	line  int
	layer string
	scale float32
}

var placeKinds = []string{"goal", "into", "exit", "near", "chase"}

func readOrder(t *table) order {
	kinds := append(slices.Clone(placeKinds), "any", "shift", "drive", "guide")
	if read(t, "hold", boolean, false) {
		kinds = append(kinds, "hold")
	}
	o := order{kind: t.oneOf(kinds...), breach: read(t, "breach", boolean, false)}
	if o.kind != "" {
		o.line = t.lineOf(o.kind)
	}
	switch o.places = readPlaces(t); o.kind {
	case "shift", "drive", "guide":
		o.vector = read(t, o.kind, point, o.vector)
	case "any":
		each := subs(t, "any", "any = [{ ... }]", readPlaces)
		if o.places = slices.Concat(each...); len(each) == 0 || slices.ContainsFunc(each, func(p []place) bool { return p == nil }) {
			t.failf(o.line, "any must list places, each with one of %q", placeKinds)
		}
	}
	o.avoid = readWeights(t, "avoid", extraCost)
	if o.places == nil && (o.breach || o.avoid != nil) {
		t.failf(max(t.lineOf("breach"), t.lineOf("avoid")), "breach and avoid need an order that is any, or one of %q", placeKinds)
	}
	return o
}

func readWeights(t *table, key string, legal span) (weights []weight) {
	layers := t.sub(key, key+" = { layer = weight }")
	for _, n := range layers.items {
		weights = append(weights, weight{n.line, n.key, read(layers, n.key, legal.number, 0)})
	}
	return weights
}

// readPlaces returns one place, or all that the map has of a name. Without a key for one it returns nil.
func readPlaces(t *table) []place {
	p := place{kind: t.oneOf(placeKinds...), reach: read(t, "reach", between(0, kernel.MaxCoord).number, 0)}
	if t.has("reach") && p.kind != "near" && p.kind != "chase" {
		t.failf(t.lineOf("reach"), "reach goes with near or chase")
	}
	if p.kind == "goal" || p.kind == "into" || p.kind == "exit" {
		if places := markedPlaces(t, p.kind); places != nil {
			return places
		}
	}
	switch p.kind {
	case "":
		return nil
	case "goal":
		p.area = around(read(t, p.kind, point, p.area.Min), 0)
	case "into", "exit":
		p.area = read(t, p.kind, rect, p.area)
	case "near", "chase":
		p.name = read(t, p.kind, text, "")
	}
	p.line = t.lineOf(p.kind)
	return []place{p}
}

// resolve finds the blocks, groups and layers that a group's order names.
func (l *loader) resolve(own int) {
	o := &l.groups[own].order
	for i := range o.places {
		switch p := &o.places[i]; p.kind {
		case "near":
			p.index = find(l, p, "block", l.blocks, func(b block) bool { return b.name == p.name })
			if p.index >= 0 && l.blocks[p.index].from > 0 {
				l.failf(p.line, "near needs a block that stands from the start, and %q does not", p.name)
			}
		case "chase":
			if p.index = find(l, p, "group", l.groups, func(g group) bool { return g.name == p.name }); p.index == own {
				l.failf(p.line, "a group cannot chase itself")
			}
		}
	}
	for _, w := range o.avoid {
		if !hasLayer(l.influence.layers, w.layer) && !slices.ContainsFunc(l.stamps, func(s stamp) bool { return s.layer == w.layer }) {
			l.failf(w.line, "no [[stamp]] is on a layer named %q, and no [[influence.layer]] has that name", w.layer)
		}
	}
}

func find[T any](l *loader, p *place, what string, among []T, named func(T) bool) int {
	i := slices.IndexFunc(among, named)
	if i < 0 || slices.ContainsFunc(among[i+1:], named) {
		l.failf(p.line, "%s must name exactly one %s, and %q does not", p.kind, what, p.name)
	}
	return i
}

// command gives a group the order that its agents share, if there is one.
func (r *Run) command(group int) error {
	switch o, members := r.scenario.groups[group].order, r.members[group]; {
	case o.kind == "drive":
		return r.World.Move(members, kernel.Drive(o.vector))
	case o.kind == "hold":
		return r.World.Move(members, kernel.Hold())
	case o.places != nil:
		goal, err := r.goalOf(o)
		if err != nil {
			return err
		}
		return r.World.Move(members, goal)
	default:
		return nil
	}
}

func (r *Run) goalOf(o order) (kernel.Goal, error) {
	var goals []kernel.Goal
	for _, p := range o.places {
		switch p.kind {
		case "goal":
			goals = append(goals, kernel.To(p.area.Min))
		case "into":
			goals = append(goals, kernel.Into(p.area))
		case "exit":
			goals = append(goals, kernel.Exit(p.area))
		case "near":
			goals = append(goals, kernel.Near(r.footprints[p.index], p.reach))
		case "chase":
			if n := len(r.members[p.index]); n == 0 || n > kernel.MaxPlaces {
				return kernel.Goal{}, fmt.Errorf("chase needs a group of 1 to %d agents, and %q has %d", kernel.MaxPlaces, p.name, n)
			}
			for _, quarry := range r.members[p.index] {
				goals = append(goals, kernel.Chase(quarry, p.reach))
			}
		}
	}
	goal := goals[0]
	if len(goals) > 1 {
		goal = kernel.Any(goals...)
	}
	if o.breach {
		goal = goal.Breaching()
	}
	for _, w := range o.avoid {
		costs, err := r.costLayer(w.layer)
		if err != nil {
			return goal, err
		}
		goal = goal.Avoiding(costs, w.scale)
	}
	return goal, nil
}

// distanceLeft returns how far a live agent is from the nearest place where it should end.
// It is 0 once all that the agent chased is gone.
func (r *Run) distanceLeft(id kernel.ID) float32 {
	self, _ := r.World.Agent(id)
	places := r.scenario.groups[r.groupOf[id.Slot()]].order.places
	if places == nil {
		return self.Pos.Sub(r.targets[id.Slot()]).Len()
	}
	least := never
	consider := func(area geom.Rect, reach float32) {
		least = min(least, flow.Goal{Area: area, Range: reach}.Distance(self.Pos))
	}
	for _, p := range places {
		switch p.kind {
		case "near":
			consider(r.ground.Area(r.ground.CellsIn(r.scenario.blocks[p.index].rect)), p.reach+self.Radius)
		case "chase":
			for _, id := range r.members[p.index] {
				if quarry, err := r.World.Agent(id); err == nil {
					consider(around(quarry.Pos, 0), p.reach+self.Radius+quarry.Radius)
				}
			}
		default:
			consider(p.area, 0)
		}
	}
	if least == never {
		return 0
	}
	return least
}
