package orca

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca/internal/kernels"
	"github.com/throng/throng/terrain"
)

// spread is how many reaches apart lanes may be and share a list of walls.
// A larger area would list many that no lane is near.
const spread = 32

// surroundings is the scratch for turning walls into half-planes.
type surroundings struct {
	kernels.Surroundings
	extents kernels.Extents
	reach   [lanes.MaxWidth]float32 // of a group
}

func (s *surroundings) init(planes halfplane.Table, shrink float32) {
	const usualWalls = 1024 // room for more is made when needed
	e := &s.extents
	e.Left, e.Right, e.Bottom, e.Top = make([]float32, Stride), make([]float32, Stride), make([]float32, Stride), make([]float32, Stride)
	s.Planes, s.Shrink, s.Walls = planes, shrink, make([]terrain.Wall, 0, usualWalls)
	s.fit()
}

func (s *surroundings) fit() {
	if len(s.Near) < cap(s.Walls) {
		s.Near, s.DistSq = make([]int, cap(s.Walls)), make([]float32, cap(s.Walls)*lanes.MaxWidth)
	}
}

// Fence makes Solve avoid the walls, and returns their half-planes. Here and in Brush, ground may be nil.
func (b *Block) Fence(ground *terrain.Map) halfplane.Walls {
	return b.addWalls(ground, (*kernels.Surroundings).Fence)
}

// Brush returns the half-planes of steps that keep the bodies out of the walls. An offset
// is positive only where a body is in a wall already. It overwrites WallUrgency.
func (b *Block) Brush(ground *terrain.Map) halfplane.Walls {
	for i := range b.WallUrgency {
		b.WallUrgency[i] = 1
	}
	return b.addWalls(ground, (*kernels.Surroundings).Brush)
}

func (b *Block) addWalls(ground *terrain.Map, kernel func(*kernels.Surroundings, isa.Set)) halfplane.Walls {
	block, s, e := &b.kernel, &b.surroundings, &b.surroundings.extents
	if ground == nil {
		return block.Walls
	}
	e.Bodies, e.First, e.Size, e.Reach = block.Bodies, block.First, block.Size, b.WallReach
	e.Measure(b.set)
	add := func(class terrain.Class, area geom.Rect, reach []float32) {
		if s.Walls = ground.Walls(class, area, s.Walls[:0]); len(s.Walls) > 0 {
			s.fit()
			s.Reach = reach
			kernel(&s.Surroundings, b.set)
			block.Walls.Counts[s.Column] = max(block.Walls.Counts[s.Column], s.Count)
			block.Walls.Most = max(block.Walls.Most, s.Count)
		}
	}
	oneClass := slices.Equal(b.Class[:block.Size-1], b.Class[1:block.Size])
	for column, width := 0, b.set.Lanes(); column < block.Size; column += width {
		area := geom.R(e.Left[column], e.Bottom[column], e.Right[column], e.Top[column])
		if area.Min.X > area.Max.X {
			continue
		}
		s.Bodies, s.First, s.Column, s.Urgency = block.Bodies, block.First+column, column, b.WallUrgency[column:]
		reach := b.WallReach[column : column+width]
		if size := area.Size(); oneClass && size.X+size.Y < 2*spread*s.Bodies[s.First].Radius {
			add(b.Class[0], area, reach)
			continue
		}
		var waiting uint32
		for lane, r := range reach {
			if r > 0 {
				waiting |= 1 << lane
			}
		}
		for waiting != 0 {
			class, area := s.nextGroup(&waiting, reach, b.Class[column:])
			add(class, area, s.reach[:])
		}
	}
	return block.Walls
}

// nextGroup takes from the waiting lanes some that are of one class and close together,
// sets their reach, and returns the area that they see.
func (s *surroundings) nextGroup(waiting *uint32, reach []float32, classes []terrain.Class) (terrain.Class, geom.Rect) {
	s.reach = [lanes.MaxWidth]float32{}
	leader, bodies := bits.TrailingZeros32(*waiting), s.Bodies[s.First:]
	class, origin := classes[leader], bodies[leader].Pos
	area, most := geom.Rect{Min: origin, Max: origin}, reach[leader]
	for rest := *waiting; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros32(rest)
		pos := bodies[lane].Pos
		if classes[lane] != class || geom.Abs(pos.X-origin.X)+geom.Abs(pos.Y-origin.Y) > spread*reach[leader] {
			continue
		}
		*waiting &^= 1 << lane
		s.reach[lane], most, area = reach[lane], max(most, reach[lane]), area.Include(pos)
	}
	return class, area.Grow(float32(most * 1.001))
}
