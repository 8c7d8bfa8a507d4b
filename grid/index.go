// Package grid is the spatial hash: it puts points in order and finds their nearest neighbours.
//
// The plane is cut into horizontal strips, anchored to the origin. Points are ordered by
// strip, then x, then a key of the caller's, and a point's number in that order is its rank.
// Points of consecutive ranks make a compact patch, which suits vector code. Only strips that
// hold points exist, so memory follows the points and not their bounding box.
package grid

import (
	"math"

	"github.com/throng/throng/internal/lanes"
)

// Points is the input of Build: columns of equal length, one row per point.
type Points struct {
	X, Y []float32 // finite
	Key  []uint32  // distinct; orders points of equal x
	// A row whose Flags have a bit of Hide is left out. Flags may be nil if Hide is zero.
	Flags []uint8
	Hide  uint8
}

// Index holds points in order of rank. The zero value is empty and ready for Build.
// Between builds, any number of goroutines may read it.
type Index struct {
	x, y     []float32 // by rank, and followed by padding
	rows     []uint32  // by rank; the hidden rows come last
	visible  int
	strips   []strip // ascending, and ended by one that marks the end of the visible points
	height   float32
	perStrip float64 // 1 / height
	sorter
}

type strip struct{ number, start int32 }

const (
	hiddenStrip = math.MaxInt32
	lastStrip   = hiddenStrip - 1
	// far is the coordinate of padding: out of anyone's range, yet its square is finite.
	far     = 1e18
	padding = 2 * lanes.MaxWidth
)

// Len returns the number of points that are not hidden.
func (ix *Index) Len() int { return ix.visible }

// Rows returns the row of each rank, followed by the hidden rows. It is valid until the next Build.
func (ix *Index) Rows() []uint32 { return ix.rows }

// Renumber tells the index that the caller has put its rows in the order of Rows.
func (ix *Index) Renumber() {
	for rank := range ix.rows {
		ix.rows[rank] = uint32(rank)
	}
}

func (ix *Index) stripAt(y float32) int32 {
	return int32(min(max(int64(math.Floor(float64(y)*ix.perStrip)), -lastStrip), lastStrip))
}

// StripHeight returns a good height of strips for discs that mostly have the given radius.
// It moves in steps, so that a few more discs rarely change the order of the others.
func StripHeight(radius float32) float32 {
	const exponentBits = 0x7f800000
	return 12 * math.Float32frombits(math.Float32bits(radius)&exponentBits)
}
