package smart

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Object names an object while it exists, and never names another. The zero Object is none.
type Object uint64

// Number returns a small number that no other present object has, for indexing the game's own data.
func (o Object) Number() int { return int(uint32(o)) }

// String writes the handle as an agent's ID is written.
func (o Object) String() string { return kernel.ID(o).String() }

type object struct {
	pos, facing geom.Vec2
	taken       uint64 // a bit for each slot
	generation  uint32
	kind        uint16
	state       uint8
	present     bool
}

// Objects is the objects of a [Site] or a [Manager]. In a World, change them where agents may be changed.
type Objects struct {
	catalog *Catalog
	all     []object
	free    []int32

	indexes  []index // by kind
	entryOf  []int32 // by object
	writable func() error
}

// Info describes an object.
type Info struct {
	Kind, State  string
	Pos, Facing  geom.Vec2
	Slots, Taken int
}

// Add places an object of a kind. A zero facing means along x.
func (o *Objects) Add(kind string, pos, facing geom.Vec2) (Object, error) {
	k, err := o.catalog.kindNamed(kind)
	if err := cmp.Or(o.writable(), err, check.Point("pos", pos), check.Point("facing", facing)); err != nil {
		return 0, err
	}
	number := int32(len(o.all))
	if n := len(o.free); n > 0 {
		number, o.free = o.free[n-1], o.free[:n-1]
	} else if number < MaxObjects {
		o.all, o.entryOf = append(o.all, object{}), append(o.entryOf, 0)
	} else {
		return 0, fmt.Errorf("there are %d objects: %w", MaxObjects, kernel.ErrLimit)
	}
	o.all[number] = object{
		pos: pos, facing: cmp.Or(facing.Unit(), geom.V(1, 0)), generation: o.all[number].generation + 1, kind: uint16(k), present: true,
	}
	o.enter(number)
	return o.handle(number), nil
}

// Remove takes an object away. Its users are halted in their next think.
func (o *Objects) Remove(handle Object) error {
	thing, err := o.edit(handle)
	if err == nil {
		thing.present, o.free = false, append(o.free, int32(handle.Number()))
		o.advertise(handle.Number())
	}
	return err
}

// SetState changes what an object offers. Users of an offer that it no longer makes are halted in their next think.
func (o *Objects) SetState(handle Object, state string) error {
	thing, err := o.edit(handle)
	if err != nil {
		return err
	}
	number, err := o.catalog.kinds[thing.kind].stateNamed(state)
	if err == nil {
		thing.state = uint8(number)
		o.advertise(handle.Number())
	}
	return err
}

// Info describes an object, or reports that it has been removed.
func (o *Objects) Info(handle Object) (Info, bool) {
	thing := o.get(handle)
	if thing == nil {
		return Info{}, false
	}
	k := &o.catalog.kinds[thing.kind]
	return Info{k.name, k.states[thing.state], thing.pos, thing.facing, len(k.slots), bits.OnesCount64(thing.taken)}, true
}

// All yields every object, by its Number.
func (o *Objects) All() iter.Seq2[Object, Info] {
	return func(yield func(Object, Info) bool) {
		for number := range o.all {
			handle := o.handle(int32(number))
			if info, ok := o.Info(handle); ok && !yield(handle, info) {
				return
			}
		}
	}
}

func (o *Objects) handle(number int32) Object {
	return Object(o.all[number].generation)<<32 | Object(number)
}

func (o *Objects) get(handle Object) *object {
	if number := uint32(handle); number < uint32(len(o.all)) && o.all[number].present && o.handle(int32(number)) == handle {
		return &o.all[number]
	}
	return nil
}

func (o *Objects) edit(handle Object) (*object, error) {
	if thing := o.get(handle); thing != nil {
		return thing, o.writable()
	}
	return nil, fmt.Errorf("object %v: %w", handle, kernel.ErrStale)
}

func (t *object) makes(o *offer) bool { return o.states>>t.state&1 != 0 }

func (o *Objects) placeOf(thing *object, slot int) (pos, facing geom.Vec2) {
	s := o.catalog.kinds[thing.kind].slots[slot]
	return thing.pos.Add(s.At.Turn(thing.facing)), s.Facing.Turn(thing.facing)
}

func (o *Objects) openOffers(thing *object) (open uint32) {
	offers := o.catalog.kinds[thing.kind].offers
	for i := 0; i < len(offers) && thing.present; i++ {
		if thing.makes(&offers[i]) && offers[i].slots&^thing.taken != 0 {
			open |= 1 << i
		}
	}
	return open
}

func (o *Objects) enter(number int32) {
	thing := &o.all[number]
	x := &o.indexes[thing.kind]
	o.entryOf[number], x.entries = int32(len(x.entries)), append(x.entries, entry{pos: thing.pos, object: number, open: o.openOffers(thing)})
}

func (o *Objects) advertise(number int) {
	thing := &o.all[number]
	o.indexes[thing.kind].set(int(o.entryOf[number]), o.openOffers(thing))
}

// current reports whether an entry stands for an object that is present.
func (o *Objects) current(kind, at int) bool {
	e := &o.indexes[kind].entries[at]
	if int(e.object) >= len(o.all) {
		return false
	}
	thing := &o.all[e.object]
	return thing.present && int(thing.kind) == kind && thing.pos == e.pos && int(o.entryOf[e.object]) == at
}

// tidy builds again the indexes to which many objects have been added.
func (o *Objects) tidy() {
	for kind := range o.indexes {
		x := &o.indexes[kind]
		if !x.untidy() {
			continue
		}
		kept := x.entries[:0]
		for at, e := range x.entries {
			if o.current(kind, at) {
				kept = append(kept, e)
			}
		}
		x.entries = kept
		x.build()
		for at, e := range x.entries {
			o.entryOf[e.object] = int32(at)
		}
	}
}

// restored keeps the entries of objects that are where they were, which after a rollback is nearly all.
func (o *Objects) restored() {
	known := min(len(o.entryOf), len(o.all))
	o.entryOf = slices.Grow(o.entryOf[:known], len(o.all)-known)[:len(o.all)]
	for kind := range o.indexes {
		x := &o.indexes[kind]
		for at := range x.entries {
			if x.entries[at].open = 0; o.current(kind, at) {
				x.entries[at].open = o.openOffers(&o.all[x.entries[at].object])
			}
		}
		summarize(x.entries[:x.sorted])
	}
	for number := range o.all {
		thing, at := &o.all[number], int(o.entryOf[number])
		if entries := o.indexes[thing.kind].entries; thing.present && (at >= len(entries) || int(entries[at].object) != number || !o.current(int(thing.kind), at)) {
			o.enter(int32(number))
		}
	}
}
