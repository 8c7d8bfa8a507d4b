package terrain

import (
	"fmt"

	"github.com/throng/throng/internal/enum"
)

// Class is a way of moving. Each has its own costs and walls.
type Class uint8

// The movement classes. Queries panic on any other value.
const (
	Ground Class = iota
	Hover
	Water
	Air
	NumClasses = 4
)

var classNames = []string{Ground: "ground", Hover: "hover", Water: "water", Air: "air"}

// String returns the name that scenario files use.
func (c Class) String() string { return enum.Name(c, classNames...) }

// MarshalText writes the class's name.
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a class's name.
func (c *Class) UnmarshalText(text []byte) error {
	return enum.Parse(c, text, "movement class", classNames...)
}

// Classes is a set of movement classes. The zero value stands for Surface.
type Classes uint8

// The usual sets.
const (
	Surface    Classes = 1<<Ground | 1<<Hover | 1<<Water
	AllClasses         = Surface | 1<<Air
)

// Only returns the set of the given classes.
func Only(classes ...Class) Classes {
	var set Classes
	for _, c := range classes {
		set |= 1 << min(c, NumClasses) // an unknown class makes a set that edits refuse
	}
	return set
}

// Has reports whether c is in the set.
func (s Classes) Has(c Class) bool { return s.orSurface()&(1<<c) != 0 }

func (s Classes) orSurface() Classes {
	if s == 0 {
		return Surface
	}
	return s
}

// Check returns an error if the set holds an unknown class.
func (s Classes) Check() error {
	if s&^AllClasses != 0 {
		return fmt.Errorf("the set of movement classes %#b holds an unknown class", uint8(s))
	}
	return nil
}
