package voxel

import "math"

// Body is measured in voxels.
type Body struct{ Radius, Height, Climb int32 }

// The directions of [Spot.Next].
const (
	East  = iota // towards greater x
	North        // towards greater y
	West
	South
)

// Spot is the open space on top of a solid span.
type Spot struct {
	Next    [4]int32 // the spots that one can step to, or 0
	Surface float32
	floor   int32
	ceiling int32
	open    bool
	Layer   uint8 // for the caller's use
}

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

// Floors returns where a body can stand. Its radius must be from 1 to 127.
func (s *Solids) Floors(body Body) *Floors {
	f := &Floors{Spots: make([]Spot, 1, len(s.spans)), starts: make([]int32, len(s.heads)+1), stride: s.width + 2}
	bottoms := make([]int32, len(s.heads)) // where the lowest solid of each column starts
	for column, index := range s.heads {
		f.starts[column], bottoms[column] = int32(len(f.Spots)), sky
		footing := int32(noFooting)
		for index != 0 {
			solid := &s.spans[index]
			spot := Spot{Surface: solid.surface, floor: solid.high, ceiling: sky}
			if index = solid.above; index != 0 {
				spot.ceiling = s.spans[index].low
			}
			// One can step on to a kerb of any shape.
			if footing = max(footing, solid.footing); solid.high-footing <= body.Climb {
				spot.open = true
			}
			if bottoms[column] = min(bottoms[column], solid.low); spot.ceiling-spot.floor >= body.Height {
				f.Spots = append(f.Spots, spot)
			}
		}
		f.starts[column+1] = int32(len(f.Spots))
	}
	for column := range s.heads {
		for index := f.starts[column]; index < f.starts[column+1]; index++ {
			if spot := &f.Spots[index]; spot.open && !f.join(spot, column, bottoms, body) {
				spot.open = false
			}
		}
	}
	f.erode(body.Radius)
	return f
}

// join finds a spot's neighbours, and reports false for one on a ledge or on too steep a stair.
func (f *Floors) join(spot *Spot, column int, bottoms []int32, body Body) bool {
	lowest, highest := spot.floor, spot.floor
	for direction, offset := range [4]int{East: 1, North: f.stride, West: -1, South: -f.stride} {
		beside := column + offset
		if min(spot.ceiling, bottoms[beside])-spot.floor > body.Height {
			return false
		}
		for index := f.starts[beside]; index < f.starts[beside+1]; index++ {
			other := &f.Spots[index]
			opening, rise := min(spot.ceiling, other.ceiling)-max(spot.floor, other.floor), other.floor-spot.floor
			switch {
			case opening < body.Height || rise > body.Climb:
			case rise < -body.Climb:
				return false
			default:
				spot.Next[direction], lowest, highest = index, min(lowest, other.floor), max(highest, other.floor)
			}
		}
	}
	return highest-lowest <= body.Climb
}

// erode takes away the spots within a radius of an edge, by a chamfer distance in two sweeps.
func (f *Floors) erode(radius int32) {
	spots := f.Spots
	room := make([]uint8, len(spots)) // half voxels to the nearest edge
	relax := func(index, straight, aside int32, along, across int) {
		least := min(int(room[index]), int(room[straight])+2, int(room[aside])+2)
		if diagonal := spots[straight].Next[along]; spots[diagonal].open {
			least = min(least, int(room[diagonal])+3)
		}
		if diagonal := spots[aside].Next[across]; spots[diagonal].open {
			least = min(least, int(room[diagonal])+3)
		}
		room[index] = uint8(least)
	}
	for index := range int32(len(spots)) {
		spot := &spots[index]
		inner := spot.open
		for direction := 0; inner && direction < 4; direction++ {
			other := &spots[spot.Next[direction]]
			inner = other.open && other.Next[direction^2] == index
		}
		if inner {
			room[index] = math.MaxUint8
			relax(index, spot.Next[West], spot.Next[South], South, East)
		}
	}
	for index := int32(len(spots)) - 1; index > 0; index-- {
		if spot := &spots[index]; room[index] > 0 {
			relax(index, spot.Next[East], spot.Next[North], North, West)
		}
	}
	for index := range spots {
		spots[index].open = int32(room[index]) >= 2*radius
	}
}
