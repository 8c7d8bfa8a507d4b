package kernel

import (
	"cmp"
	"slices"

	"github.com/throng/throng/steer"
	"github.com/throng/throng/terrain"
)

// Traits is how an agent deals with others in the Crowd model. The zero value is an ordinary agent.
type Traits = steer.Traits

// Layers is a set of eight layers. The upper six are the game's to name.
type Layers = steer.Layers

// An agent without layers is on AirLayer if its class is [terrain.Air], and else on GroundLayer.
// Only those on AirLayer heed that layer, and those on no other heed no other.
const (
	GroundLayer Layers = 1 << iota
	AirLayer
)

// The limits of Traits.
const (
	MinMass     = MinRadius * MinRadius
	MaxMass     = MaxRadius * MaxRadius
	MaxPriority = steer.MaxPriority // either side of zero
)

// outOfReach returns the layers that an agent on the given ones ignores without being told.
func outOfReach(layers Layers) Layers {
	switch {
	case layers&AirLayer == 0:
		return AirLayer
	case layers == AirLayer:
		return ^AirLayer
	}
	return 0
}

func usualLayers(class terrain.Class) Layers {
	if class == terrain.Air {
		return AirLayer
	}
	return GroundLayer
}

// Heeds reports whether, in the Crowd model, an agent avoids another and feels its push.
func (a *Agent) Heeds(other *Agent) bool {
	own, theirs := cmp.Or(a.Traits.Layers, usualLayers(a.Class)), cmp.Or(other.Traits.Layers, usualLayers(other.Class))
	return theirs&^(a.Traits.Ignores|outOfReach(own)) != 0
}

// SetTraits changes an agent's mass, priority and layers.
func (w *World) SetTraits(id ID, traits Traits) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetTraits, ID: id, Traits: traits})
	}
	return w.change(id, w.checkTraits(traits), func(row int) { w.setTraits(row, traits) })
}

func (w *World) setTraits(row int, t Traits) {
	if w.motion.crowd == nil {
		return
	}
	t.Layers = cmp.Or(t.Layers, usualLayers(w.agents.class.Rows()[row]))
	t.Ignores |= outOfReach(t.Layers)
	w.motion.traits.Rows()[row] = t
	if w.motion.layered || layered(t) {
		w.motion.layered, w.motion.census.stale = true, true
	}
}

func (w *World) traitsAt(row int) (t Traits) {
	if w.motion.crowd != nil {
		t = w.motion.traits.Rows()[row]
	}
	if t.Ignores &^= outOfReach(t.Layers); t.Layers == usualLayers(w.agents.class.Rows()[row]) {
		t.Layers = 0
	}
	return t
}

func layered(t Traits) bool { return t.Layers != GroundLayer || t.Ignores != AirLayer }

// recountLayers keeps layered a function of the agents, whatever their history.
func (w *World) recountLayers() {
	if m := w.motion; m.crowd != nil && m.layered {
		m.layered = slices.ContainsFunc(m.traits.Rows(), layered)
	}
}

func (w *World) checkTraits(t Traits) error {
	if t == (Traits{}) {
		return nil
	}
	return cmp.Or(
		w.needCrowd("traits"), checkRange("mass", cmp.Or(t.Mass, 1), MinMass, MaxMass),
		checkRange("priority", t.Priority, -MaxPriority, MaxPriority),
	)
}

func (w *World) needCrowd(what string) error {
	if w.config.Model != Crowd {
		return invalid("the %v model has no %s", w.config.Model, what)
	}
	return nil
}

// SetPushing sets whether agents may push those who stand in a relation to them.
// At first they may push allies and neutrals, but not enemies.
func (w *World) SetPushing(relation Relation, allowed bool) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetPushing, Relation: relation, Allowed: allowed})
	}
	if err := cmp.Or(w.allow(inSerial), w.needCrowd("pushing"), checkRange("relation", relation, Enemy, Ally)); err != nil {
		return err
	}
	w.motion.noPushing[relation] = !allowed
	return nil
}

// Pushing reports what SetPushing has set.
func (w *World) Pushing(relation Relation) bool {
	return w.motion.crowd != nil && relation <= Ally && !w.motion.noPushing[relation]
}
