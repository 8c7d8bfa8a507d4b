// Package match gives each of a number of units one of as many slots, so that they walk little in all.
// It knows nothing of a World, and gives the same answer on every machine.
package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
)

// Cost is what a matching keeps low.
type Cost uint8

const (
	// Distance is the total length of the walks. At its least no two of them cross,
	// but one unit may walk a long way past others that stand still.
	Distance Cost = iota
	// Squared is the total of their squares. It shares the walking out evenly and keeps
	// neighbours together, so that units who set out at once do not get in each other's way.
	Squared
)

// ExactUpTo is the most units that [Matcher.Match] matches exactly.
const ExactUpTo = 256

// The limits of the input.
const (
	MaxUnits = 1 << 24
	MaxCoord = 1e12
)

// ErrInvalid is wrapped by every error about a bad argument.
var ErrInvalid = errors.New("match: invalid argument")

// Matcher holds the memory that matching needs, and allocates only to grow. The zero Matcher is ready.
//
// Each method sets slotOf[i] to the index of the slot for units[i]. The three slices are of one length.
type Matcher struct {
	Cost Cost
	ISA  isa.Set // the default is the fastest that the CPU has. It never changes a result

	set          isa.Set
	units, slots []geom.Vec2 // moved towards the origin, where float32 is finest
	exact        exact
	quick        quick
}

// Exact finds the least cost, to the precision of float32. Its time is cubic at worst, and its memory linear.
func (m *Matcher) Exact(units, slots []geom.Vec2, slotOf []int32) error {
	err := m.load(units, slots, slotOf)
	if err == nil {
		m.exact.solve(m, m.units, m.slots, slotOf)
	}
	return err
}

// Match is exact for up to ExactUpTo units. For more it finds a low cost in linear time.
func (m *Matcher) Match(units, slots []geom.Vec2, slotOf []int32) error {
	if len(units) <= ExactUpTo {
		return m.Exact(units, slots, slotOf)
	}
	err := m.load(units, slots, slotOf)
	if err == nil {
		m.quick.solve(m, m.units, m.slots, slotOf, rounds)
	}
	return err
}

func (m *Matcher) load(units, slots []geom.Vec2, slotOf []int32) (err error) {
	switch {
	case len(units) != len(slots) || len(units) != len(slotOf):
		return fmt.Errorf("%w: %d units, %d slots and room for %d answers", ErrInvalid, len(units), len(slots), len(slotOf))
	case len(units) > MaxUnits:
		return fmt.Errorf("%w: %d units are more than %d", ErrInvalid, len(units), MaxUnits)
	case m.Cost > Squared:
		return fmt.Errorf("%w: cost %d is neither Distance nor Squared", ErrInvalid, m.Cost)
	}
	if m.set, err = m.ISA.Resolve(); err != nil {
		return err
	}
	for i := range units {
		if !inRange(units[i]) || !inRange(slots[i]) {
			return fmt.Errorf("%w: unit %d at %v or slot %d at %v is not within %g of zero", ErrInvalid, i, units[i], i, slots[i], MaxCoord)
		}
	}
	from, to := mean(units), mean(slots)
	if m.Cost == Distance { // moving one side alone changes every sum of squares alike, but not every sum of lengths
		to = from
	}
	m.units, m.slots = moved(m.units, units, from), moved(m.slots, slots, to)
	return nil
}

func inRange(p geom.Vec2) bool { return geom.Abs(p.X) <= MaxCoord && geom.Abs(p.Y) <= MaxCoord }

func (c Cost) of(unit, slot geom.Vec2) float32 {
	if c == Squared {
		return slot.Sub(unit).LenSq()
	}
	return slot.Sub(unit).Len()
}

func mean(points []geom.Vec2) geom.Vec2 {
	var x, y float64
	for _, p := range points {
		x, y = x+float64(p.X), y+float64(p.Y)
	}
	n := float64(max(len(points), 1))
	return geom.V(float32(x/n), float32(y/n))
}

func moved(dst, points []geom.Vec2, origin geom.Vec2) []geom.Vec2 {
	dst = sized(dst, len(points))
	for i, p := range points {
		dst[i] = p.Sub(origin)
	}
	return dst
}

// sized returns n elements of no particular value.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
