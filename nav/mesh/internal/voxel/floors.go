package voxel

import (
	"math"

	"github.com/throng/throng/nav/mesh/internal/carve"
)

// Body is measured in voxels.
type Body struct{ Radius, Height, Climb int32 }

// The directions of [Spot.Next].
const (
	East  = iota // towards greater x
	North        // towards greater y
	West
	South
)

// Spot is the top of a solid span that one can walk on.
type Spot struct {
	Next    [4]int32 // the spots that one can step to, or 0
	surface fine
	room    uint8 // half voxels to the nearest edge
	open    bool
	Layer   uint8 // for the caller's use
}

// Surface returns the height of the floor, in voxels.
func (s *Spot) Surface() float32 { return float32(float32(s.surface) / fineOne) }

// Standable reports whether the centre of the body may be here.
func (s *Spot) Standable() bool { return s.open }

// Floors holds the spots of every column. Spot 0 is none.
type Floors struct {
	Spots  []Spot
	starts []int32
	stride int
}

// Column returns the range of a column's spots, from the bottom up.
func (f *Floors) Column(x, y int) (first, end int32) {
	at := (y+1)*f.stride + x + 1
	return f.starts[at], f.starts[at+1]
}

const sky = math.MaxInt32 / 2

// gap is the open space above a span, or below the lowest.
type gap struct {
	floor, ceiling int32
	spot           int32 // or 0
}

// gapRow holds the gaps of a row of columns that have headroom.
type gapRow struct {
	gaps   []gap
	starts []int32
}

// Scene is triangles within a grid.
type Scene struct {
	Width, Depth int
	Vertices     []Vertex
	Triangles    [][3]int32
	Walkable     []bool // by triangle
}

// Floors returns where a body can stand. Its radius must be from 1 to 127.
func (scene *Scene) Floors(body Body) *Floors {
	var bands carve.Groups
	area := 0.0
	for i, triangle := range scene.Triangles {
		a, b, c := scene.Vertices[triangle[0]], scene.Vertices[triangle[1]], scene.Vertices[triangle[2]]
		first, last := columns(min(toFine(a.Y), toFine(b.Y), toFine(c.Y)), max(toFine(a.Y), toFine(b.Y), toFine(c.Y)), scene.Depth)
		for band := first / bandRows; band <= last/bandRows; band++ {
			bands.Add(band, int32(i))
		}
		if scene.Walkable[i] {
			area += math.Abs(float64(float32((b.X-a.X)*(c.Y-a.Y)) - float32((b.Y-a.Y)*(c.X-a.X))))
		}
	}
	bands.Sort(scene.Depth/bandRows + 1)
	stride := scene.Width + 2
	f := &Floors{starts: make([]int32, stride*(scene.Depth+2)), stride: stride}
	f.Spots = make([]Spot, 1, stride+min(int(area*0.6), 2*len(f.starts))) // a guess: area is doubled

	s := solids{width: scene.Width, depth: scene.Depth}
	var rows [3]gapRow
	border := make([]int32, stride)
	for y := -1; y <= scene.Depth; y++ {
		heads := border
		if y >= 0 && y < scene.Depth {
			if y%bandRows == 0 {
				s.reset(y / bandRows)
				for _, i := range bands.Of(y / bandRows) {
					triangle := &scene.Triangles[i]
					s.add(scene.Vertices[triangle[0]], scene.Vertices[triangle[1]], scene.Vertices[triangle[2]], scene.Walkable[i])
				}
			}
			heads = s.row(y)
		}
		rows[0], rows[1], rows[2] = rows[1], rows[2], rows[0]
		f.findGaps(&rows[2], f.starts[(y+1)*stride:], heads, s.spans, body)
		if y > 0 {
			f.join(&rows[0], &rows[1], &rows[2], body)
		}
	}
	f.erode(body.Radius)
	return f
}

// findGaps adds the spots of a row, and notes the first of each column.
func (f *Floors) findGaps(row *gapRow, firstSpots, heads []int32, spans []span, body Body) {
	gaps, starts, spots := row.gaps[:0], carve.Resize(row.starts, len(heads)+1), f.Spots
	for x, index := range heads {
		firstSpots[x], starts[x] = int32(len(spots)), int32(len(gaps))
		if index == 0 {
			gaps = append(gaps, gap{-sky, sky, 0})
			continue
		}
		if low := int32(spans[index].low); low >= body.Height {
			gaps = append(gaps, gap{-sky, low, 0})
		}
		for footing := int32(noFooting); index != 0; {
			solid := &spans[index]
			floor, ceiling, spot := int32(solid.high), int32(sky), int32(0)
			if index, footing = solid.above, max(footing, int32(solid.footing)); index != 0 {
				if ceiling = int32(spans[index].low); ceiling-floor < body.Height {
					continue
				}
			}
			if floor-footing <= body.Climb { // One can step on to a kerb of any shape.
				spot, spots = int32(len(spots)), append(spots, Spot{})
				spots[spot].surface = solid.surface
			}
			gaps = append(gaps, gap{floor, ceiling, spot})
		}
	}
	starts[len(heads)] = int32(len(gaps))
	*row, f.Spots = gapRow{gaps, starts}, spots
}

// join finds the neighbours of a row's spots, and opens those that are neither on a ledge nor on too steep a stair.
func (f *Floors) join(south, row, north *gapRow, body Body) {
	for x := 1; x < len(row.starts)-2; x++ {
		for _, here := range row.gaps[row.starts[x]:row.starts[x+1]] {
			if here.spot == 0 {
				continue
			}
			spot, lowest, highest := &f.Spots[here.spot], here.floor, here.floor
			// A drop counts as the lowest floor beside the spot, so one test finds ledges too.
			beside := func(r *gapRow, x int) (next int32) {
				for _, other := range r.gaps[r.starts[x]:r.starts[x+1]] {
					if other.floor-here.floor <= body.Climb && min(here.ceiling, other.ceiling)-max(here.floor, other.floor) >= body.Height {
						next, lowest, highest = other.spot, min(lowest, other.floor), max(highest, other.floor)
					}
				}
				return next
			}
			spot.Next[East], spot.Next[North], spot.Next[West], spot.Next[South] = beside(row, x+1), beside(north, x), beside(row, x-1), beside(south, x)
			spot.open = highest-lowest <= body.Climb
		}
	}
}

// erode takes away the spots within a radius of an edge, by a chamfer distance in two sweeps.
// The neighbours of a spot that is not on an edge are open, so they know their own.
func (f *Floors) erode(radius int32) {
	spots := f.Spots
	for index := range int32(len(spots)) {
		spot := &spots[index]
		if !spot.open {
			continue
		}
		east, north, west, south := &spots[spot.Next[East]], &spots[spot.Next[North]], &spots[spot.Next[West]], &spots[spot.Next[South]]
		if east.open && north.open && west.open && south.open &&
			east.Next[West] == index && north.Next[South] == index && west.Next[East] == index && south.Next[North] == index {
			spot.room = nearer(math.MaxUint8, west, south, &spots[west.Next[South]], &spots[south.Next[East]])
		}
	}
	for index := len(spots) - 1; index > 0; index-- {
		spot := &spots[index]
		if spot.room > 0 {
			east, north := &spots[spot.Next[East]], &spots[spot.Next[North]]
			spot.room = nearer(spot.room, east, north, &spots[east.Next[North]], &spots[north.Next[West]])
		}
		spot.open = int32(spot.room) >= 2*radius
	}
}

// nearer returns a spot's room, given two neighbours and two spots that touch its corners.
func nearer(room uint8, a, b, cornerA, cornerB *Spot) uint8 {
	return uint8(min(int(room), min(int(a.room), int(b.room))+2, min(int(cornerA.room), int(cornerB.room))+3))
}
