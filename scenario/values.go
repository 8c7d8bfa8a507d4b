package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// form turns a TOML value into a Go one. Its error completes the sentence "KEY ...".
type form[T any] func(*node) (T, error)

// misfit is a value that is not of its form.
type misfit struct {
	value *node
	want  string
}

func (m *misfit) Error() string { return fmt.Sprintf("must be %s, not %s", m.want, m.value.describe()) }

// read returns the value of a key, or fallback if it is absent or faulty.
func read[T any](t *table, key string, as form[T], fallback T) T {
	n := t.get(key)
	if n == nil {
		return fallback
	}
	value, err := as(n)
	if err != nil {
		if inner, ok := errors.AsType[*misfit](err); ok {
			n = inner.value
		}
		t.failf(n.line, "%s %w", key, err)
		return fallback
	}
	return value
}

// optional returns the value of a key, or nil.
func optional[T any](t *table, key string, as form[T]) *T {
	if !t.has(key) {
		return nil
	}
	return new(read(t, key, as, *new(T)))
}

// span is the legal range of a number. No span holds NaN or an infinity.
type span struct {
	low, high float32
	want      string
}

var (
	positive    = span{math.SmallestNonzeroFloat32, math.MaxFloat32, "a finite number above 0"}
	notNegative = span{0, math.MaxFloat32, "a finite number, 0 or more"}
	share       = span{0, 1, "a share from 0 to 1"}
	coordinate  = between(-kernel.MaxCoord, kernel.MaxCoord)
	bodyRadius  = between(kernel.MinRadius, kernel.MaxRadius)
	speed       = between(0, kernel.MaxSpeed)
	duration    = between(kernel.MinTime, kernel.MaxTime)
	extraCost   = between(0, flow.MaxExtraCost)
	velocity    = between(-kernel.MaxSpeed, kernel.MaxSpeed)
)

func between(low, high float32) span {
	return span{low, high, fmt.Sprintf("a finite number from %v to %v", low, high)}
}

func (s span) parse(text string) (float32, bool) {
	x, err := strconv.ParseFloat(text, 32)
	return float32(x), err == nil && float32(x) >= s.low && float32(x) <= s.high
}

// digits returns a TOML number as strconv reads it, and "" for any other value.
func (n *node) digits() string {
	if n.kind != unstable.Integer && n.kind != unstable.Float {
		return ""
	}
	if i, err := strconv.ParseInt(n.text, 0, 64); err == nil { // also 0x, 0o and 0b
		return strconv.FormatInt(i, 10)
	}
	return strings.ReplaceAll(n.text, "_", "")
}

func (s span) number(n *node) (float32, error) {
	x, ok := s.parse(n.digits())
	if !ok {
		return 0, &misfit{n, s.want}
	}
	return x, nil
}

// whole is an integer from low to high. It may be written as 500.0 or 1e6.
func whole[T int | int64 | ~uint8](low, high T) form[T] {
	return func(n *node) (T, error) {
		digits := n.digits()
		if x, err := strconv.ParseFloat(digits, 64); err == nil && n.kind == unstable.Float {
			digits = strconv.FormatFloat(x, 'f', -1, 64)
		}
		i, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || i < int64(low) || i > int64(high) {
			return 0, &misfit{n, fmt.Sprintf("a whole number from %d to %d", low, high)}
		}
		return T(i), nil
	}
}

func text(n *node) (string, error) {
	if n.kind != unstable.String {
		return "", &misfit{n, "some text in quotes"}
	}
	return n.text, nil
}

func fileName(n *node) (string, error) {
	if n.kind != unstable.String || n.text == "" {
		return "", &misfit{n, "a path in quotes"}
	}
	return n.text, nil
}

func boolean(n *node) (bool, error) {
	if n.kind != unstable.Bool {
		return false, &misfit{n, "true or false"}
	}
	return n.text == "true", nil
}

// choice is one of some names, in any letter case and with underscores for spaces.
func choice(names ...string) form[string] {
	return func(n *node) (string, error) {
		name := strings.ReplaceAll(strings.ToLower(n.text), "_", " ")
		if n.kind != unstable.String || !slices.Contains(names, name) {
			return "", &misfit{n, fmt.Sprintf("one of %q", names)}
		}
		return name, nil
	}
}

// named is one of some values, by its name.
func named[T fmt.Stringer](values ...T) form[T] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.String()
	}
	return func(n *node) (T, error) {
		name, err := choice(names...)(n)
		return values[max(slices.Index(names, name), 0)], err
	}
}

var (
	team      = whole[kernel.Team](0, kernel.MaxTeams-1)
	class     = named(terrain.Ground, terrain.Hover, terrain.Water, terrain.Air)
	eventKind = named(kernel.EventArrived, kernel.EventExited, kernel.EventUnreachable, kernel.EventReachable,
		kernel.EventLost, kernel.EventBreach, kernel.EventLinkEntered, kernel.EventLinkLeft, kernel.EventBlocked)
)

// list is from low to high items of one form.
func list[T any](item form[T], low, high int, want string) form[[]T] {
	return func(n *node) ([]T, error) {
		if n.kind != unstable.Array || len(n.items) < low || len(n.items) > high {
			return nil, &misfit{n, want}
		}
		items := make([]T, len(n.items))
		for i := range items {
			var err error
			if items[i], err = item(n.items[i]); err != nil {
				return nil, fmt.Errorf("has an item that %w", err)
			}
		}
		return items, nil
	}
}

func point(n *node) (geom.Vec2, error) {
	v, err := list(coordinate.number, 2, 2, "[x, y]")(n)
	if err != nil {
		return geom.Vec2{}, err
	}
	return geom.V(v[0], v[1]), nil
}

func points(atLeast int) form[[]geom.Vec2] {
	return list(point, atLeast, math.MaxInt, fmt.Sprintf("a list of %d or more points, [[x, y], ...]", atLeast))
}

func rect(n *node) (geom.Rect, error) {
	v, err := list(coordinate.number, 4, 4, "[x0, y0, x1, y1]")(n)
	if err != nil {
		return geom.Rect{}, err
	}
	if v[2] < v[0] || v[3] < v[1] { // Most likely [x, y, width, height], so do not swap the corners.
		return geom.Rect{}, fmt.Errorf("must be [x0, y0, x1, y1] with x0 <= x1 and y0 <= y1, not %v", v)
	}
	return geom.R(v[0], v[1], v[2], v[3]), nil
}
