package flow

import (
	"image"
	"math"

	"github.com/throng/throng/geom"
)

// A sector is a square of sectorSide quads. It shares its border nodes with its neighbours, so
// that the four nodes round any point lie in one sector. Its arrays have a closed margin.
const (
	sectorShift = 5
	sectorSide  = 1 << sectorShift
	stride      = sectorSide + 2
	tileSize    = stride*(sectorSide+3) + 2
	perimeter   = 4 * sectorSide
)

// The ways out of a node. Bit k is the edge along axis k, and bit 4+k the quad between axes
// k and k+1, which is open when its four edges are. South is where y grows.
const (
	east uint8 = 1 << iota
	south
	west
	north
	southEast
	southWest
	northWest
	northEast
)

// steps gives the neighbour that each way leads to.
var steps = [8]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// wayOf returns the edge or quad that a heading leaves a node by, or 0 for no heading.
func wayOf[T int | float32](x, y T) uint8 {
	ways := [3][3]uint8{{northWest, north, northEast}, {west, 0, east}, {southWest, south, southEast}}
	return ways[sign(y)+1][sign(x)+1]
}

func sign[T int | float32](x T) int { return bit(x > 0) - bit(x < 0) }

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func tileIndex(x, y int) int { return (y+1)*stride + x + 1 }

func tilePoint(i int) image.Point { return image.Pt(int(uint(i)%stride)-1, int(uint(i)/stride)-1) }

// rimPoint returns the border node at a position along the perimeter, which starts eastwards
// from the sector's origin. From position t it runs along axis t/sectorSide.
func rimPoint(t int) image.Point {
	along := t % sectorSide
	return [4]image.Point{{along, 0}, {sectorSide, along}, {sectorSide - along, sectorSide}, {0, sectorSide - along}}[t/sectorSide]
}

// offRim is the position of a node that is not on the perimeter.
const offRim = 255

// rimOf is the inverse of rim: the position on the perimeter, by node.
var rimOf = func() (table [tileSize]uint8) {
	for i := range table {
		table[i] = offRim
	}
	for t := range rim {
		table[rim[t].index] = uint8(t)
	}
	return table
}()

// rim holds, by position along the perimeter, the node's index and the edges that leave the sector.
var rim = func() (table [perimeter]struct {
	index   int
	outward uint8
}) {
	for t := range table {
		p := rimPoint(t)
		table[t].index = tileIndex(p.X, p.Y)
		table[t].outward = uint8(bit(p.X == sectorSide) | bit(p.Y == sectorSide)<<1 | bit(p.X == 0)<<2 | bit(p.Y == 0)<<3)
	}
	return table
}()

func vec(p image.Point) geom.Vec2 { return geom.V(float32(p.X), float32(p.Y)) }

// floor rounds down, within bounds that are far outside any map.
func floor(x float32) int {
	const bound = 1 << 24
	return int(math.Floor(float64(min(max(x, -bound), bound))))
}

func nearestNode(q geom.Vec2) image.Point { return image.Pt(floor(q.X+0.5), floor(q.Y+0.5)) }

// nodesIn returns the lattice points inside r.
func nodesIn(r geom.Rect) image.Rectangle {
	return image.Rectangle{image.Pt(-floor(-r.Min.X), -floor(-r.Min.Y)), image.Pt(floor(r.Max.X)+1, floor(r.Max.Y)+1)}
}

// quantize rounds a distance to a multiple of 1/128. Sums of such numbers are exact, so a
// detour downstream shifts all distances in a sector alike, and its field is found in the cache.
func quantize(d float32) float32 {
	const steps = 128
	return float32(float32(math.RoundToEven(float64(d*steps))) / steps)
}

// mix folds a value into a running hash.
func mix(hash, value uint64) uint64 {
	hash = (hash ^ value) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

func mixFloats(hash uint64, a, b float32) uint64 {
	return mix(hash, uint64(math.Float32bits(a))<<32|uint64(math.Float32bits(b)))
}

// roomFor returns s with room for n more. It doubles however large s is, so as to allocate seldom.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, 2*(len(s)+n)+16), s...)
}

// resize returns n zero elements, in the storage of s if they fit.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	clear(s[:n])
	return s[:n]
}
