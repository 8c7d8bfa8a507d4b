package orca

import (
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/orca/internal/kernels"
	"github.com/throng/throng/terrain"
)

// fence is the scratch for turning walls into half-planes.
type fence struct {
	kernel kernels.Surroundings
	reach  [lanes.MaxWidth]float32
}

func (f *fence) init(planes []float32) {
	const usualWalls = 1024 // room for more is made when needed
	f.kernel = kernels.Surroundings{Reach: f.reach[:], Planes: planes, Walls: make([]terrain.Wall, 0, usualWalls)}
	f.fit()
}

func (f *fence) fit() {
	if k := &f.kernel; len(k.Near) < cap(k.Walls) {
		k.Near, k.DistSq = make([]int, cap(k.Walls)), make([]float32, cap(k.Walls)*lanes.MaxWidth)
	}
}

// addWalls fills the block's table of wall half-planes.
func (b *Block) addWalls(ground *terrain.Map) {
	block, f := &b.kernel, &b.fence
	for column := 0; column < block.Size; column += b.set.Lanes() {
		k := &f.kernel
		k.Bodies, k.First, k.Column, k.Urgency = block.Bodies, block.First+column, column, b.WallUrgency[column:]
		size := min(b.set.Lanes(), block.Size-column)
		for waiting := uint32(1)<<size - 1; waiting != 0; {
			class, area := f.nextGroup(&waiting, block.Bodies[k.First:][:size], b.Class[column:])
			if k.Walls = ground.Walls(class, area, k.Walls[:0]); len(k.Walls) > 0 {
				f.fit()
				k.Fence(b.set)
				block.WallCounts[column] = max(block.WallCounts[column], k.Count)
				block.MostWalls = max(block.MostWalls, k.Count)
			}
		}
	}
}

// nextGroup takes from the waiting lanes some that are of one class and close together,
// sets their reach, and returns the area that they see.
func (f *fence) nextGroup(waiting *uint32, bodies []Body, classes []terrain.Class) (terrain.Class, geom.Rect) {
	const spread = 8 // in reaches: a larger area would list many walls that no lane is near
	f.reach = [lanes.MaxWidth]float32{}
	leader := bits.TrailingZeros32(*waiting)
	class, origin := classes[leader], bodies[leader].Pos
	area, most := geom.Rect{Min: origin, Max: origin}, float32(0)
	for lane := leader; lane < len(bodies); lane++ {
		body := &bodies[lane]
		reach := body.MaxSpeed/f.kernel.Urgency[lane] + body.Radius
		away := body.Pos.Sub(origin)
		if *waiting>>lane&1 == 0 || classes[lane] != class || geom.Abs(away.X)+geom.Abs(away.Y) > spread*reach {
			continue
		}
		*waiting &^= 1 << lane
		f.reach[lane], most = reach, lanes.Max(most, reach)
		area.Min = geom.V(lanes.Min(area.Min.X, body.Pos.X), lanes.Min(area.Min.Y, body.Pos.Y))
		area.Max = geom.V(lanes.Max(area.Max.X, body.Pos.X), lanes.Max(area.Max.Y, body.Pos.Y))
	}
	return class, area.Grow(float32(most * 1.001))
}
