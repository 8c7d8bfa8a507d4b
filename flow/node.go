package flow

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/throng/throng/flow/internal/kernels"
	"github.com/throng/throng/geom"
)

// node is one lattice point of a field.
// It is laid out like a kernels.Corner.
type node struct {
	dist float32 // cost to go, in cells. Far where closed, and +Inf until the wave comes
	word uint32  // a bearing, the ways and the marks. Until the wave comes, the bearing is the cost in sixteenths
}

const waysShift, markShift = 16, 24

func (n *node) bearing() bearing { return bearing(n.word) }
func (n *node) ways() uint8      { return uint8(n.word >> waysShift) }
func (n *node) mark() uint8      { return uint8(n.word >> markShift) }

func (n *node) setBearing(b bearing) { n.word = n.word&^0xffff | uint32(b) }

const (
	markStranded uint8 = 1 << iota // leads to a stand-in for the goal
	markDirect                     // heads straight for the goal
	markLink                       // the entry of a link
	markExit                       // leaves the sector
)

// bearing is a direction of length dirScale, in two signed bytes.
type bearing uint16

const (
	dirScale  = kernels.DirScale
	costScale = kernels.CostScale
	unreached = kernels.Unreached // the bits of Far are one less
	diagonal  = math.Sqrt2 / 2
)

func bearingOf(unit geom.Vec2) bearing {
	dir := nearestNode(unit.Scale(dirScale))
	return bearing(uint8(dir.X)) | bearing(dir.Y)<<8
}

func (n *node) dir() geom.Vec2 {
	return geom.V(float32(int8(n.word)), float32(int8(n.word>>8))).Scale(1.0 / dirScale)
}

// loadRow makes nodes blank: not reached by any wave.
func loadRow(nodes []node, cost, ways []uint8) {
	nodes, ways = nodes[:len(cost)], ways[:len(cost)]
	for i, c := range cost {
		n := &nodes[i]
		*n.bits() = unreached - (uint32(c)-1)>>31
		n.word = uint32(c)*costScale | uint32(ways[i])<<waysShift
	}
}

// bits returns the distance as an integer. Floats that are not negative order like their bits.
func (n *node) bits() *uint32 { return (*uint32)(unsafe.Pointer(&n.dist)) }

// seed is a node whose distance is known from outside. The wave may still find a shorter one.
type seed struct {
	index   int32
	dist    float32
	bearing bearing
	mark    uint8
}

func newSeed(index int, dist float32, heading geom.Vec2, mark uint8) seed {
	return seed{int32(index), dist, bearingOf(heading.Unit()), mark}
}

// tile is a field over one sector.
type tile [tileSize]node

// descend returns the neighbour to which the field falls most steeply, or i where it ends.
func (t *tile) descend(i int) int {
	best, steepest := i, float32(0)
	if t[i].mark()&(markDirect|markLink|markExit) != 0 {
		return i
	}
	for ways := t[i].ways(); ways != 0; ways &= ways - 1 {
		way := bits.TrailingZeros8(ways)
		next := i + steps[way].Y*stride + steps[way].X
		if fall := (t[i].dist - t[next].dist) * [2]float32{1, diagonal}[way/4]; fall > steepest {
			best, steepest = next, fall
		}
	}
	return best
}

func (t *tile) load(s *sector) { loadRow(t[:], s.cost[:], s.ways[:]) }
