// Package check validates the arguments of the packages under ai, with the kernel's errors.
package check

import (
	"cmp"
	"fmt"

	"github.com/throng/throng/kernel"
)

// Invalid returns an error that wraps [kernel.ErrInvalid].
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", kernel.ErrInvalid, fmt.Sprintf(format, args...))
}

// Range refuses a value outside [lo, hi], and NaN.
func Range[T cmp.Ordered](name string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return Invalid("%s is %v, and must be from %v to %v", name, value, lo, hi)
}

// Length refuses what cannot be a distance in a World.
func Length(name string, value float32) error { return Range(name, value, 0, kernel.MaxCoord) }

// Seconds refuses a time that is negative, or too long to count in ticks.
func Seconds(name string, value float32) error { return Range(name, value, 0, 1e6) }

// Ticks returns the number of ticks, at least one, that is nearest to a time that [Seconds] accepts.
func Ticks(w *kernel.World, seconds float32) int64 {
	return max(int64(seconds/w.Config().Dt+0.5), 1)
}

// Agents refuses an id that is stale.
func Agents(w *kernel.World, ids ...kernel.ID) error {
	for _, id := range ids {
		if !w.Alive(id) {
			return fmt.Errorf("stale agent id %v: %w", id, kernel.ErrStale)
		}
	}
	return nil
}

// Attack refuses a stale agent or target, and an agent that is its own target.
func Attack(w *kernel.World, id kernel.ID, target kernel.Target) error {
	if err := cmp.Or(Agents(w, id), w.CheckTarget(target)); err != nil || id != target.Agent {
		return err
	}
	return Invalid("agent %v cannot be its own target", id)
}
