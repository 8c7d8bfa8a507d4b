// Package walls turns the walls near a block of agents into half-planes.
package walls

import (
	"bytes"
	"image"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/internal/walls/internal/kernels"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/terrain"
)

const (
	// MaxPlanes is how many walls an agent heeds: the nearest that no nearer one hides.
	MaxPlanes = kernels.MaxWallPlanes
	// spread is how many reaches apart lanes may be and share a list of walls.
	// A larger area would list many that no lane is near.
	spread = 32
	// largestBox is how many cells are quicker to test together than round each body of a batch.
	largestBox = 1024
)

var allOpen = slices.Repeat([]int32{kernels.AllOpen}, lanes.MaxWidth)

// Bodies is up to halfplane.Columns agents that are close together.
type Bodies = kernels.Bodies

// Finder finds half-planes, which are valid until its next call. Each goroutine needs its own.
type Finder struct {
	set     isa.Set
	cells   kernels.Cells
	found   halfplane.Walls
	kernel  kernels.Surroundings
	extents kernels.Extents
	reach   [lanes.MaxWidth]float32 // of a group
}

// NewFinder returns a Finder for a resolved back end. A body may enter a wall by the share sink of its radius.
func NewFinder(set isa.Set, sink float32) *Finder {
	const usualWalls = 1024 // room for more is made when needed
	row := func() []float32 { return make([]float32, halfplane.Stride) }
	f := &Finder{set: set, extents: kernels.Extents{Left: row(), Right: row(), Bottom: row(), Top: row()}}
	f.found = halfplane.Walls{Planes: halfplane.NewTable(MaxPlanes), Counts: make([]int, halfplane.Stride)}
	f.kernel = kernels.Surroundings{Planes: f.found.Planes, Shrink: 1 - sink, Walls: make([]terrain.Wall, 0, usualWalls)}
	f.cells = kernels.Cells{Shrink: 1 - sink, Around: make([]int32, halfplane.Stride), Boxes: make([]kernels.Box, halfplane.Columns), Walls: f.found}
	f.fit()
	return f
}

func (f *Finder) fit() {
	if s := &f.kernel; len(s.Near) < cap(s.Walls) {
		s.Near, s.DistSq = make([]int, cap(s.Walls)), make([]float32, cap(s.Walls)*lanes.MaxWidth)
	}
}

// Fence returns the half-planes of velocities that meet no wall before the horizon. Here and in Brush,
// ground may be nil, and the bodies' Reach is overwritten.
func (f *Finder) Fence(ground *terrain.Map, bodies *Bodies, classes []terrain.Class) halfplane.Walls {
	if f.forget(); ground != nil {
		f.find(ground, bodies, classes, (*kernels.Surroundings).Fence)
	}
	return f.found
}

// Brush returns the half-planes of steps that keep the bodies out of the walls, whose offsets are positive only
// where a body is in a wall already. Given an Urgency, it returns those of velocities that close each gap no
// sooner than the horizon. They are stricter than Fence's at a corner, so the horizon should be short.
func (f *Finder) Brush(ground *terrain.Map, bodies *Bodies, classes []terrain.Class) halfplane.Walls {
	if f.forget(); ground != nil && (ground.Endless() || ground.HasObstacles() || f.skirt(ground, bodies, classes[:bodies.Size]) > 0) {
		f.find(ground, bodies, classes, (*kernels.Surroundings).Brush)
	}
	return f.found
}

func (f *Finder) forget() {
	if f.found.Most > 0 {
		clear(f.found.Counts)
		f.found.Most = 0
	}
}

// skirt serves the bodies that are small for the cells, and returns how many others there are.
func (f *Finder) skirt(ground *terrain.Map, bodies *Bodies, classes []terrain.Class) int {
	const sides = 4
	c, size := &f.cells, ground.Cells().Max
	c.Bodies, c.CellSize, c.Columns, c.Rows = *bodies, ground.CellSize(), float32(size.X), float32(size.Y)
	c.Locate(f.set)
	oneClass := alike(classes)
	for i, width := 0, f.set.Lanes(); i < len(classes); i += width {
		box, around := &c.Boxes[i], c.Around[i:min(i+width, len(classes))]
		switch cells := image.Rect(box.Left-1, box.Top-1, box.Right+2, box.Bottom+2); {
		case box.Left > box.Right:
		case !oneClass && !alike(classes[i:][:len(around)]):
			for lane := range around {
				ground.OpenAround(classes[i+lane], around[lane:lane+1])
			}
		case width > 1 && cells.Dx()*cells.Dy() < largestBox && ground.AllOpen(classes[i], cells):
			copy(around, allOpen)
		default:
			ground.OpenAround(classes[i], around)
		}
	}
	c.Skirt(f.set)
	f.found.Most = sides
	return c.Left
}

func alike(classes []terrain.Class) bool {
	return bytes.Count(unsafe.Slice((*byte)(&classes[0]), len(classes)), []byte{byte(classes[0])}) == len(classes)
}

func (f *Finder) find(ground *terrain.Map, bodies *Bodies, classes []terrain.Class, kernel func(*kernels.Surroundings, isa.Set)) {
	s, e := &f.kernel, &f.extents
	e.Bodies, s.Bodies = *bodies, *bodies
	e.Measure(f.set)
	oneClass := alike(classes[:bodies.Size])
	for column, width := 0, f.set.Lanes(); column < bodies.Size; column += width {
		area := geom.R(e.Left[column], e.Bottom[column], e.Right[column], e.Top[column])
		if area.Min.X > area.Max.X {
			continue
		}
		s.Column, s.Group = column, bodies.Reach[column:column+width]
		if size := area.Size(); oneClass && size.X+size.Y < 2*spread*bodies.Radius[column] {
			f.add(ground, classes[0], area, kernel)
			continue
		}
		var waiting uint32
		for lane, reach := range s.Group {
			waiting |= uint32(lanes.Count(reach > 0)) << lane
		}
		for s.Group = f.reach[:]; waiting != 0; {
			class, area := f.nextGroup(&waiting, classes[column:])
			f.add(ground, class, area, kernel)
		}
	}
}

func (f *Finder) add(ground *terrain.Map, class terrain.Class, area geom.Rect, kernel func(*kernels.Surroundings, isa.Set)) {
	s, found := &f.kernel, &f.found
	if s.Walls = ground.Walls(class, area, s.Walls[:0]); len(s.Walls) > 0 {
		f.fit()
		s.Count = found.Counts[s.Column]
		kernel(s, f.set)
		found.Counts[s.Column], found.Most = s.Count, max(found.Most, s.Count)
	}
}

// nextGroup takes from the waiting lanes some that are of one class and close together,
// sets their reach, and returns the area that they see.
func (f *Finder) nextGroup(waiting *uint32, classes []terrain.Class) (terrain.Class, geom.Rect) {
	s, leader := &f.kernel, bits.TrailingZeros32(*waiting)
	x, y, reach := s.X[s.Column:], s.Y[s.Column:], s.Reach[s.Column:]
	f.reach = [lanes.MaxWidth]float32{}
	class, area, most := classes[leader], geom.R(x[leader], y[leader], x[leader], y[leader]), reach[leader]
	for rest := *waiting; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		if classes[lane] != class || geom.Abs(x[lane]-x[leader])+geom.Abs(y[lane]-y[leader]) > spread*reach[leader] {
			continue
		}
		*waiting &^= 1 << lane
		f.reach[lane], most, area = reach[lane], max(most, reach[lane]), area.Include(geom.V(x[lane], y[lane]))
	}
	return class, area.Grow(float32(most * 1.001))
}
