package orca

import (
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca/internal/kernels"
	"github.com/throng/throng/terrain"
)

// surroundings is the scratch for turning walls into half-planes.
type surroundings struct {
	kernels.Surroundings
	reach [lanes.MaxWidth]float32
}

func (s *surroundings) init(planes halfplane.Table, shrink float32) {
	const usualWalls = 1024 // room for more is made when needed
	s.Reach, s.Planes, s.Shrink, s.Walls = s.reach[:], planes, shrink, make([]terrain.Wall, 0, usualWalls)
	s.fit()
}

func (s *surroundings) fit() {
	if len(s.Near) < cap(s.Walls) {
		s.Near, s.DistSq = make([]int, cap(s.Walls)), make([]float32, cap(s.Walls)*lanes.MaxWidth)
	}
}

// Fence makes Solve avoid the walls. Here and in Brush, ground may be nil.
func (b *Block) Fence(ground *terrain.Map) { b.addWalls(ground, (*kernels.Surroundings).Fence) }

// Brush returns the half-planes of steps that keep the bodies out of the walls. An offset
// is positive only where a body is in a wall already. It overwrites WallUrgency.
func (b *Block) Brush(ground *terrain.Map) halfplane.Walls {
	for i := range b.WallUrgency {
		b.WallUrgency[i] = 1
	}
	return b.addWalls(ground, (*kernels.Surroundings).Brush)
}

func (b *Block) addWalls(ground *terrain.Map, kernel func(*kernels.Surroundings, isa.Set)) halfplane.Walls {
	block, s := &b.kernel, &b.surroundings
	for column := 0; ground != nil && column < block.Size; column += b.set.Lanes() {
		s.Bodies, s.First, s.Column, s.Urgency = block.Bodies, block.First+column, column, b.WallUrgency[column:]
		reach, waiting := b.WallReach[column:min(column+b.set.Lanes(), block.Size)], uint32(0)
		for lane, r := range reach {
			if r > 0 {
				waiting |= 1 << lane
			}
		}
		for waiting != 0 {
			class, area := s.nextGroup(&waiting, reach, b.Class[column:])
			if s.Walls = ground.Walls(class, area, s.Walls[:0]); len(s.Walls) > 0 {
				s.fit()
				kernel(&s.Surroundings, b.set)
				block.Walls.Counts[column] = max(block.Walls.Counts[column], s.Count)
				block.Walls.Most = max(block.Walls.Most, s.Count)
			}
		}
	}
	return block.Walls
}

// nextGroup takes from the waiting lanes some that are of one class and close together,
// sets their reach, and returns the area that they see.
func (s *surroundings) nextGroup(waiting *uint32, reach []float32, classes []terrain.Class) (terrain.Class, geom.Rect) {
	const spread = 32 // in reaches: a larger area would list many walls that no lane is near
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
