// Package influence keeps maps of who is strong where, for armies of any size.
//
// A [Map] lays coarse cells over a terrain and holds layers of values on them. Agents stamp source
// layers, which spread round walls and remember; other layers are sums and products of those.
// A [Layer] answers for a point, or finds the best cells of an area. docs/influence.md has the model.
//
// Any number of goroutines may read a Map and its layers, while none calls a method that changes them.
// Results are the same on every machine, and for any number of workers.
package influence

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// The limits of a Map. Settings beyond them are refused, and values are held within MaxValue.
const (
	MaxSide   = 4096    // cells along either axis
	MaxCells  = 1 << 22 // 2048 x 2048
	MaxScale  = 256     // terrain cells along the side of a cell
	MaxLayers = 1024
	MaxReach  = 32  // the radius of an agent's stamp, in cells
	MaxValue  = 1e9 // either side of zero; also of weights, lengths and times
	MaxTeams  = 64
)

// ErrInvalid is wrapped by every error of this package.
var ErrInvalid = errors.New("influence: invalid argument")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// checkRange refuses NaN too.
func checkRange[T cmp.Ordered](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return invalid("%s is %v, and must be from %v to %v", name, value, low, high)
}

func checkValues(name string, values ...float32) (err error) {
	for _, v := range values {
		err = cmp.Or(err, checkRange(name, v, -MaxValue, MaxValue))
	}
	return err
}

// Config describes a Map. A zero field means a default that works.
type Config struct {
	// CellSize is the side of a cell in world units, and a whole multiple of the terrain's. The default
	// is 4 terrain cells, doubled until no side has more than 512; on the endless plane, a 256th of Bounds.
	CellSize float32
	// Bounds is the area to cover. Only the endless plane takes it, and needs it.
	Bounds geom.Rect
	// Class is whose walls stop influence. The default is Ground.
	Class terrain.Class
	// Dt is the seconds from one Update to the next. The default is 1/20.
	Dt float32
	// ISA never changes a result. The default is the fastest that the CPU has.
	ISA isa.Set
}

// Map is a grid of cells over a terrain, and the layers on it.
type Map struct {
	config  Config
	ground  *terrain.Map
	size    image.Point
	lattice kernels.Lattice
	// All planes have one layout: rows of whole tiles, with zeros round them for stamps to reach into.
	first, stride, tiles int

	walls
	census
	layers  []*Layer
	scratch []*scratch // by worker
	updates uint64
	setUp   uint64 // see SetUp; zero until it is asked for
}

// New returns a Map without layers. It follows later edits of the terrain; nil is an empty endless plane.
func New(ground *terrain.Map, config Config) (*Map, error) {
	if ground == nil {
		ground = terrain.Plane()
	}
	m := &Map{config: config, ground: ground}
	c := &m.config
	c.Dt = cmp.Or(c.Dt, 1.0/20)
	var err error
	if c.ISA, err = c.ISA.Resolve(); err != nil {
		return nil, invalid("%v", err)
	}
	err = cmp.Or(checkRange("CellSize", c.CellSize, 0, MaxValue), checkRange("Dt", c.Dt, 1e-6, 1e4),
		checkRange("Class", c.Class, 0, terrain.NumClasses-1))
	if err != nil {
		return nil, err
	}
	fit := m.fitTerrain
	if ground.Endless() {
		fit = m.fitBounds
	}
	if err := fit(); err != nil {
		return nil, err
	}
	if m.size.X > MaxSide || m.size.Y > MaxSide || m.size.X*m.size.Y > MaxCells {
		return nil, invalid("CellSize %v makes too many cells: the limits are %d along a side and %d in all", c.CellSize, MaxSide, MaxCells)
	}
	m.tiles = soa.Chunks(m.size.X, kernels.Tile)
	m.stride = m.tiles*kernels.Tile + MaxReach
	m.first = (MaxReach + bandRows) * m.stride
	m.lattice = kernels.Lattice{
		Origin: c.Bounds.Min, CellSize: c.CellSize, Size: vec(m.size), First: int32(m.first), Stride: int32(m.stride),
	}
	c.Bounds.Max = c.Bounds.Min.Add(vec(m.size).Scale(c.CellSize))
	m.locate = m.locateChunk
	m.startSurvey()
	return m, nil
}

func (m *Map) fitTerrain() error {
	c, fine := &m.config, m.ground.Cells().Max
	if c.Bounds != (geom.Rect{}) {
		return invalid("Bounds is for the endless plane: on a terrain with cells, a map covers them all")
	}
	for m.scale = 4; max(fine.X, fine.Y) > 512*m.scale; {
		m.scale *= 2
	}
	if c.CellSize != 0 {
		ratio := float64(c.CellSize) / float64(m.ground.CellSize())
		whole := math.Round(ratio)
		if whole < 1 || whole > MaxScale || math.Abs(ratio-whole) > 1e-3 {
			return invalid("CellSize is %v, and must be the terrain's %v times a whole number from 1 to %d", c.CellSize, m.ground.CellSize(), MaxScale)
		}
		m.scale = int(whole)
	}
	c.CellSize = float32(m.scale) * m.ground.CellSize()
	m.size = image.Pt(soa.Chunks(fine.X, m.scale), soa.Chunks(fine.Y, m.scale))
	return nil
}

func (m *Map) fitBounds() error {
	c := &m.config
	if err := checkValues("a corner of Bounds", c.Bounds.Min.X, c.Bounds.Min.Y, c.Bounds.Max.X, c.Bounds.Max.Y); err != nil {
		return err
	}
	size := c.Bounds.Size()
	if size.X <= 0 || size.Y <= 0 {
		return invalid("on the endless plane a map needs Bounds, with the lower x and y first, and they are %v", c.Bounds)
	}
	c.CellSize = cmp.Or(c.CellSize, max(size.X, size.Y)/256)
	if err := checkRange("CellSize", c.CellSize, terrain.MinCellSize, MaxValue); err != nil {
		return err
	}
	cells := func(length float32) int { return int(min(max(math.Ceil(float64(length/c.CellSize)), 1), MaxSide+1)) }
	m.scale, m.size = planeScale, image.Pt(cells(size.X), cells(size.Y))
	return nil
}

// Config returns the Map's configuration with its defaults filled in. Bounds is the area that its cells cover.
func (m *Map) Config() Config { return m.config }

// Size returns the number of columns and rows.
func (m *Map) Size() image.Point { return m.size }

// Center returns the middle of a cell.
func (m *Map) Center(cell image.Point) geom.Vec2 {
	return m.lattice.Origin.Add(vec(cell).Add(geom.V(0.5, 0.5)).Scale(m.config.CellSize))
}

// CellAt returns the cell that stands for a point, or false off the map. That is the cell that
// holds it, unless a wall parts the point from most of that cell: then it is a neighbour.
func (m *Map) CellAt(p geom.Vec2) (image.Point, bool) {
	i := m.indexAt(p)
	if i == kernels.Nowhere {
		return image.Point{}, false
	}
	return m.cell(i), true
}

// Layers returns the layers in the order they were added.
func (m *Map) Layers() []*Layer { return slices.Clone(m.layers) }

// Layer returns the layer with a name, or nil.
func (m *Map) Layer(name string) *Layer {
	if i := slices.IndexFunc(m.layers, func(l *Layer) bool { return l.name == name }); i >= 0 {
		return m.layers[i]
	}
	return nil
}

// Update advances every layer by one tick, in the order they were added. It first takes in the
// terrain's edits. Once the number of agents and workers has settled, it allocates nothing.
func (m *Map) Update(runner soa.Runner, agents Agents) error {
	if err := m.checkAgents(&agents); err != nil {
		return err
	}
	for len(m.scratch) < runner.Workers() {
		m.scratch = append(m.scratch, m.newScratch())
	}
	m.followEdits()
	m.agents, m.located = agents, false
	for _, l := range m.layers {
		if l.maker.advance(runner) {
			l.version++
		}
	}
	m.agents = Agents{}
	m.updates++
	return nil
}

// bandRows is the height of a parallel job. It ignores the number of workers, so that cannot change a result.
const bandRows = kernels.Band

func (m *Map) bands() int { return soa.Chunks(m.size.Y, bandRows) }

// band returns the indexes that a band's rows take, with the gaps after them.
func (m *Map) band(band int) (from, to int) {
	top, bottom := soa.Span(band, bandRows, m.size.Y)
	return m.rowStart(top), m.rowStart(bottom)
}

func (m *Map) rowStart(y int) int         { return m.first + y*m.stride }
func (m *Map) index(cell image.Point) int { return m.first + m.offset(cell) }
func (m *Map) offset(step image.Point) int {
	return step.Y*m.stride + step.X
}
func (m *Map) cell(index int) image.Point {
	return image.Pt((index-m.first)%m.stride, (index-m.first)/m.stride)
}
func (m *Map) cells() image.Rectangle { return image.Rectangle{Max: m.size} }

// cellsNear returns the cells that an area touches.
func (m *Map) cellsNear(area geom.Rect) image.Rectangle {
	holder := func(p geom.Vec2) image.Point {
		p = m.config.Bounds.Clamp(p).Sub(m.lattice.Origin)
		return image.Pt(int(p.X/m.config.CellSize), int(p.Y/m.config.CellSize))
	}
	return image.Rectangle{Min: holder(area.Min), Max: holder(area.Max).Add(image.Pt(1, 1))}.Intersect(m.cells())
}

func newPlane[T any](m *Map) []T { return make([]T, m.rowStart(m.size.Y)+m.first) }

func vec(p image.Point) geom.Vec2 { return geom.V(float32(p.X), float32(p.Y)) }

// points yields the points of r row by row.
func points(r image.Rectangle) func(yield func(image.Point) bool) {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Point{X: x, Y: y}) {
					return
				}
			}
		}
	}
}
