// Package smart has objects that advertise what they satisfy, and carry the slots and the steps for using them.
// An agent finds the offer that is best for its needs, claims a slot, walks there, does the steps and lets go.
// Its own code names no object.
//
// A [Catalog] is compiled once and shared. A [Site] holds objects without a World, and [Attach] puts them in one.
package smart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Limits.
const (
	MaxKinds   = 1024
	MaxStates  = 64 // of a kind
	MaxSlots   = 64 // of a kind
	MaxOffers  = 32 // of a kind
	MaxSteps   = 255
	MaxObjects = 1 << 24
)

// Status is how a step or a use stands. It is the same type as in the package bt.
type Status = ai.Status

// The statuses.
const (
	Idle    = ai.Idle // nothing has been used yet
	Running = ai.Running
	Success = ai.Success
	Failure = ai.Failure
	Halted  = ai.Halted // it was interrupted
)

// Who says whom a callback is about: the ID, Row, Tick and Batch.
// [ai.Agent] has the fields.
type Who = ai.Agent

// Tags is a set of 32 roles, which are the game's to name.
type Tags uint32

// Definition describes the objects of a game.
type Definition struct {
	Needs *utility.Needs
	Kinds []Kind
	// Range is how far agents look for objects. Zero means everywhere.
	Range float32
	// Margin is the discontentment that an offer must spare an agent, against idling for as long, to be worth taking.
	Margin float32
}

// Kind is a kind of object.
type Kind struct {
	Name   string
	States []string // an object starts in the first; with none it has one, "ready"
	Slots  []Slot   // with none it has one, at its own place
	Offers []Offer
}

// Slot is a place for one user, for an object at the origin that faces along x.
type Slot struct {
	At     geom.Vec2
	Facing geom.Vec2 // zero means towards the object, or as it faces
}

// Offer is something that an object advertises.
type Offer struct {
	Name   string
	States []string // those in which it is made; none means the first alone
	Slots  []int    // those from which it can be used; none means all
	For    Tags     // an agent must have one of these; zero means anyone

	// Effects is what a finished use adds to each need, by name: below zero satisfies, and above is a side effect.
	Effects  map[string]float32
	Steps    []Step
	Duration float32 // the seconds that it advertises; zero means the sum of its steps'
	Then     string  // the state in which a finished use leaves the object, if another
	// End, if set, is called once for each claim, after the slot is free again. It is called as Step.End is.
	End func(Use, Status)
}

// Step is a part of a use. With neither Tick nor Tree, it lasts for its Seconds.
type Step struct {
	Name      string
	Animation string // a tag for the game's renderer
	Seconds   float32

	// Tick carries it out, once in each think until it returns Success or Failure.
	// In a World, calls for different agents overlap: it may do what a parallel stage may.
	Tick func(Use) Status
	// Tree does so in place of Tick, from a fresh state. Its leaves may do what a serial stage may.
	Tree *bt.Tree
	// Start and End, if set, are called one at a time, and may change the World. A Start that returns false
	// fails the use. Otherwise End follows exactly once, with Success, Failure or Halted.
	Start func(Use) bool
	End   func(Use, Status)
}

// timed steps leave the agent to the package. Any other may move it, or take it out of space.
func (s *Step) timed() bool { return s.Tick == nil && s.Tree == nil && s.Start == nil }

type kind struct {
	name   string
	states []string
	slots  []Slot
	first  int // of its offers, in the catalog
	offers []offer
}

type offer struct {
	utility.Option
	kind          uint16
	bit           uint32 // among its kind's
	states, slots uint64
	tags          Tags
	then          int // or -1
	steps         []Step
	end           func(Use, Status)
}

// Catalog is a compiled [Definition]. It never changes, and any number of goroutines may share it.
type Catalog struct {
	needs     *utility.Needs
	kinds     []kind
	offers    []offer
	rangeSq   float32
	margin    float32
	treeWords int // of the largest tree
}

// Compile checks a definition.
func Compile(def Definition) (*Catalog, error) {
	if def.Needs == nil {
		return nil, check.Invalid("Needs is not set")
	}
	if err := cmp.Or(
		check.Range("the number of kinds", len(def.Kinds), 1, MaxKinds), check.Length("Range", def.Range),
		check.Range("Margin", def.Margin, 0, 1e30), check.Names("kind", def.Kinds, func(k Kind) string { return k.Name }),
	); err != nil {
		return nil, err
	}
	reach := cmp.Or(def.Range, 4*kernel.MaxCoord)
	c := &Catalog{needs: def.Needs, rangeSq: reach * reach, margin: def.Margin}
	for _, k := range def.Kinds {
		if err := c.addKind(k); err != nil {
			return nil, fmt.Errorf("kind %q: %w", k.Name, err)
		}
	}
	return c, nil
}

func (c *Catalog) addKind(def Kind) error {
	k := kind{name: def.Name, states: slices.Clone(def.States), slots: slices.Clone(def.Slots), first: len(c.offers)}
	if len(k.states) == 0 {
		k.states = []string{"ready"}
	}
	if len(k.slots) == 0 {
		k.slots = []Slot{{}}
	}
	if err := cmp.Or(
		check.Range("the number of states", len(k.states), 1, MaxStates), check.Range("the number of slots", len(k.slots), 1, MaxSlots),
		check.Range("the number of offers", len(def.Offers), 0, MaxOffers),
		check.Names("state", k.states, func(name string) string { return name }),
		check.Names("offer", def.Offers, func(o Offer) string { return o.Name }),
	); err != nil {
		return err
	}
	for i, slot := range k.slots {
		if err := cmp.Or(check.Point("At", slot.At), check.Point("Facing", slot.Facing)); err != nil {
			return fmt.Errorf("slot %d: %w", i, err)
		}
		k.slots[i].Facing = cmp.Or(slot.Facing.Unit(), slot.At.Neg().Unit(), geom.V(1, 0))
	}
	for _, o := range def.Offers {
		compiled, err := c.compileOffer(&k, o)
		if err != nil {
			return fmt.Errorf("offer %q: %w", o.Name, err)
		}
		k.offers = append(k.offers, compiled)
	}
	c.kinds, c.offers = append(c.kinds, k), append(c.offers, k.offers...)
	return nil
}

func (c *Catalog) compileOffer(k *kind, def Offer) (offer, error) {
	o := offer{
		Option: utility.Option{Name: def.Name, Effects: make([]float32, c.needs.Len())},
		kind:   uint16(len(c.kinds)), bit: 1 << len(k.offers), tags: def.For, then: -1, steps: slices.Clone(def.Steps), end: def.End,
	}
	err := cmp.Or(
		check.Range("the number of steps", len(def.Steps), 1, MaxSteps), check.Seconds("Duration", def.Duration),
		check.Names("step", def.Steps, func(s Step) string { return s.Name }),
	)
	state := func(name string) int {
		i, unknown := k.stateNamed(name)
		err = cmp.Or(err, unknown)
		return i
	}
	for _, name := range def.States {
		o.states |= 1 << state(name)
	}
	if def.Then != "" {
		o.then = state(def.Then)
	}
	for _, slot := range def.Slots {
		err = cmp.Or(err, check.Range("a slot", slot, 0, len(k.slots)-1))
		o.slots |= 1 << uint(slot)
	}
	for _, name := range slices.Sorted(maps.Keys(def.Effects)) {
		need := c.needs.Index(name)
		if need < 0 {
			return o, check.Invalid("no need is named %q", name)
		}
		o.Effects[need], err = def.Effects[name], cmp.Or(err, check.Range("the effect on "+name, def.Effects[name], -1e9, 1e9))
	}
	for _, step := range def.Steps {
		o.Duration, err = o.Duration+step.Seconds, cmp.Or(err, check.Seconds("the Seconds of "+step.Name, step.Seconds))
		switch {
		case step.Tree == nil:
		case step.Tick != nil:
			return o, check.Invalid("step %q has both a Tick and a Tree", step.Name)
		case len(step.Tree.Locks()) > 0:
			return o, check.Invalid("nothing could unlock %q in the Tree of step %q: use a Condition, or a state of the object", step.Tree.Locks(), step.Name)
		default:
			c.treeWords = max(c.treeWords, step.Tree.Words())
		}
	}
	o.states, o.slots, o.Duration = cmp.Or(o.states, 1), cmp.Or(o.slots, 1<<len(k.slots)-1), cmp.Or(def.Duration, o.Duration)
	return o, err
}

func (k *kind) stateNamed(name string) (int, error) {
	if i := slices.Index(k.states, name); i >= 0 {
		return i, nil
	}
	return 0, check.Invalid("%s has no state named %q", k.name, name)
}

func (c *Catalog) kindNamed(name string) (int, error) {
	if i := slices.IndexFunc(c.kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return i, nil
	}
	return 0, check.Invalid("no kind of object is named %q", name)
}
