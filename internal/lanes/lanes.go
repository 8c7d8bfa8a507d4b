// Package lanes is the vocabulary of the vector kernels.
//
// A kernel is ordinary Go that handles one agent, and as such it is the portable back end.
// The generator in ./gen compiles the same source to run one agent in each vector lane:
// every float32, int32 and bool then has a value per lane, and every int is shared by all
// lanes. The functions here are the only places where lanes meet. Their bodies say what they
// mean for a single lane. docs/kernels.md has the whole language.
package lanes

import "math"

//go:generate go run -C gen . ../../..

// MaxWidth is the most lanes that any back end has. Vector code does not check bounds, so a
// slice given to Load, Store or Pack needs this many spare elements after its last real one.
const MaxWidth = 16

// LookupSize is how long a table Lookup can hold in registers.
const LookupSize = 8 * MaxWidth

// Word is what one lane holds.
type Word interface{ ~float32 | ~int32 }

// Width returns the number of lanes.
func Width() int { return 1 }

// Index returns first plus the number of the lane.
func Index(first int) int32 { return int32(first) }

// Load returns s[Index(first)].
func Load[T Word](s []T, first int) T { return s[first] }

// Store sets s[Index(first)] in the active lanes. It rewrites the others' old values,
// so the Width elements from first must belong to this worker.
func Store[T Word](s []T, first int, v T) { s[first] = v }

// Pack writes v of the active lanes where keep holds side by side from s[first].
// What follows them, up to Width elements from first, is overwritten with junk.
func Pack[T Word](s []T, first int, keep bool, v T) { s[first] = v }

// Lookup returns s[i], where i is below count. It is faster than a gather if count is
// at most LookupSize, and s must be at least that long.
func Lookup[T Word](s []T, count int, i int32) T { return s[:count][i] }

// Prefetch asks the cache for s[Index(first)], which need not exist. It changes no result.
func Prefetch[T any](s []T, first int) {}

// PrefetchAt is Prefetch for the start of an element of each lane's own choice.
func PrefetchAt[T any](s []T, i int32) {}

// Count returns in how many active lanes c holds.
func Count(c bool) int {
	if c {
		return 1
	}
	return 0
}

// Some is Any as a number, 1 or 0, which takes no branch.
func Some(c bool) int { return Count(c) }

// Any reports whether c holds in some active lane.
func Any(c bool) bool { return c }

// Lowest returns the least v of the active lanes.
func Lowest(v float32) float32 { return v }

// Highest returns the greatest v of the active lanes.
func Highest(v float32) float32 { return v }

// Shared returns v, which must be the same in all lanes, as an int.
func Shared(v int32) int { return int(v) }

// Min returns a if it is less than b, and b otherwise. Unlike the built-in min, it is one
// instruction on x86, and it treats NaN and signed zeros alike on every back end.
func Min(a, b float32) float32 {
	if a < b {
		return a
	}
	return b
}

// Max returns a if it is greater than b, and b otherwise. See Min.
func Max(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// Bits returns the representation of v. Values that are not negative keep their order.
func Bits(v float32) int32 { return int32(math.Float32bits(v)) }

// FromBits undoes Bits.
func FromBits(bits int32) float32 { return math.Float32frombits(uint32(bits)) }
