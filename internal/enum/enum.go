// Package enum names the values of types that count from zero.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Name returns a value's name or, for one that has none, its type and number.
func Name[E ~uint8](value E, names ...string) string {
	if int(value) >= len(names) {
		return fmt.Sprintf("%T(%d)", value, uint8(value))
	}
	return names[value]
}

// Parse sets a value from its name, in any letter case. what is the type's name for people.
func Parse[E ~uint8](value *E, text []byte, what string, names ...string) error {
	i := slices.Index(names, strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("unknown %s %q: use one of %s", what, text, strings.Join(names, ", "))
	}
	*value = E(i)
	return nil
}
