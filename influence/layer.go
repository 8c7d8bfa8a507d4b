package influence

import (
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
)

// Layer is a value for each cell of a Map. Its values change only in Update, and all at once.
type Layer struct {
	m       *Map
	name    string
	values  []float32
	version uint64
	maker   maker

	within, scope string // that of its map at the last Visit, and its own
}

// maker is how one kind of layer gets its values.
type maker interface {
	// advance does a tick's work, and reports whether the layer now has new values.
	advance(soa.Runner) bool
	visit(*state.Visitor)
	setUp() uint64
}

// checkNames refuses new layers that would have no name, one that is taken, or no room.
func (m *Map) checkNames(names ...string) error {
	for _, name := range names {
		if name == "" {
			return invalid("a layer needs a name")
		}
		if m.Layer(name) != nil {
			return invalid("there is a layer named %q already", name)
		}
	}
	return checkRange("the number of layers", len(m.layers)+len(names), 0, MaxLayers)
}

func (m *Map) checkLayers(layers ...*Layer) error {
	for _, l := range layers {
		if l == nil || l.m != m {
			return invalid("a layer is nil, or of another map")
		}
	}
	return nil
}

func (m *Map) addLayer(name string, by maker) *Layer {
	l := &Layer{m: m, name: name, values: newPlane[float32](m), maker: by}
	m.layers, m.setUp = append(m.layers, l), 0
	return l
}

// Name returns the name that the layer was added with.
func (l *Layer) Name() string { return l.name }

// Map returns the Map that the layer is on.
func (l *Layer) Map() *Map { return l.m }

// Version counts the Updates that gave the layer new values.
func (l *Layer) Version() uint64 { return l.version }

// Row returns the values of one row of cells. It is for reading only, and valid until the next Update.
// It panics if there is no such row.
func (l *Layer) Row(y int) []float32 {
	m := l.m
	return l.values[m.first:m.rowStart(m.size.Y):m.rowStart(m.size.Y)][y*m.stride:][:m.size.X:m.size.X]
}

// AppendValues appends the values of all cells, row by row.
func (l *Layer) AppendValues(dst []float32) []float32 {
	for y := range l.m.size.Y {
		dst = append(dst, l.Row(y)...)
	}
	return dst
}

// At returns the value at a point, blended between the nearest cells that no wall parts it from.
// Off the map it is zero.
func (l *Layer) At(p geom.Vec2) (value float32) {
	cells, shares := l.m.blend(p)
	for k, i := range cells {
		value += float32(l.values[i] * shares[k])
	}
	return value
}

// Gradient returns the direction in which the value rises at a point, with the rise per world unit
// as its length. It is blended like At, and ignores what lies behind a wall.
func (l *Layer) Gradient(p geom.Vec2) (gradient geom.Vec2) {
	cells, shares := l.m.blend(p)
	for k, i := range cells {
		slope := geom.V(l.slope(i, 1, kernels.West, kernels.East), l.slope(i, l.m.stride, kernels.North, kernels.South))
		gradient = gradient.Add(slope.Scale(shares[k]))
	}
	return gradient
}

func (l *Layer) slope(i, step int, back, forth int32) float32 {
	from, to, run := i, i, float32(0)
	if l.m.links[i]&back != 0 {
		from, run = i-step, l.m.config.CellSize
	}
	if l.m.links[i]&forth != 0 {
		to, run = i+step, run+l.m.config.CellSize
	}
	if run == 0 {
		return 0
	}
	return (l.values[to] - l.values[from]) / run
}

// blend returns the cells that count at a point, and their shares. One that does not count has no share.
func (m *Map) blend(p geom.Vec2) (cells [4]int, shares [4]float32) {
	home := m.indexAt(p)
	if home == kernels.Nowhere {
		return cells, shares
	}
	away := p.Sub(m.Center(m.cell(home)))
	x, y := min(geom.Abs(away.X)/m.config.CellSize, 0.5), min(geom.Abs(away.Y)/m.config.CellSize, 0.5)
	toward := image.Pt(side(away.X), side(away.Y))
	cells[0], shares = home, [4]float32{float32((1 - x) * (1 - y)), float32(x * (1 - y)), float32((1 - x) * y), float32(x * y)}
	total := shares[0]
	for k, step := range [3]image.Point{{X: toward.X}, {Y: toward.Y}, toward} {
		if cells[k+1] = home + m.offset(step); m.links[home]&linkTo(step) == 0 {
			shares[k+1] = 0
		}
		total += shares[k+1]
	}
	for k := range shares {
		shares[k] /= total
	}
	return cells, shares
}

func side(x float32) int {
	if x < 0 {
		return -1
	}
	return 1
}

// bounded holds a number of the game's within MaxValue, and takes NaN for zero.
func bounded(v float32) float32 {
	switch {
	case geom.Abs(v) <= MaxValue:
		return v
	case v > 0:
		return MaxValue
	case v < 0:
		return -MaxValue
	}
	return 0
}
