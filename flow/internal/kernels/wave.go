package kernels

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// Unreached is the distance, +Inf, of an open node that no wave has come to.
	Unreached = 0x7f800000
	// CostScale is the cost of open ground in a node that is unreached.
	CostScale = 16
)

// Front is the arguments of the steps of a wave. Distances are the bits of floats, which order
// like the floats themselves, and their two lowest bits are zero. A list holds nodes by the index
// of their distance in Words, and has room for lanes.MaxWidth more than it can come to hold.
type Front struct {
	Words []int32 // each node's distance, and then its Corner.Bits
	Width int32   // words in a row

	Coming, ComingDist []int32 // nodes that have a distance and have not been passed
	ComingSize         int
	Band               []int32 // nodes being passed
	BandSize           int
	Fresh, FreshBits   []int32 // their neighbours that need a distance
	FreshSize          int

	End       int32 // of the band
	ThinWalls int32 // not 0 if an edge between two open nodes may be closed
}

// takeBand moves the coming nodes that are below End to the band.
//
//lanes:kernel
func (f *Front) takeBand() {
	taken, kept := 0, 0
	for i := 0; i < f.ComingSize; i += lanes.Width() {
		node, dist := lanes.Load(f.Coming, i), lanes.Load(f.ComingDist, i)
		listed := lanes.Index(i) - int32(f.ComingSize)
		due, waits := listed&(dist-f.End) < 0, listed&^(dist-f.End) < 0
		lanes.Pack(f.Band, taken, due, node)
		lanes.Pack(f.Coming, kept, waits, node)
		lanes.Pack(f.ComingDist, kept, waits, dist)
		taken += lanes.Count(due)
		kept += lanes.Count(waits)
	}
	f.BandSize, f.ComingSize = taken, kept
}

// claim lists the band's unreached neighbours in Fresh, once for each way that leads to them.
//
//lanes:kernel
func (f *Front) claim() {
	size := 0
	for i := 0; i < f.BandSize; i += lanes.Width() {
		node, ways := lanes.Load(f.Band, i), int32(15<<16)
		if lanes.Index(i) >= int32(f.BandSize) {
			node, ways = f.Band[0], 0
		}
		if lanes.Any(f.ThinWalls != 0) {
			ways &= f.Words[node+1]
		}
		size = f.claimOne(size, node+2, ways<<15)
		size = f.claimOne(size, node+f.Width, ways<<14)
		size = f.claimOne(size, node-2, ways<<13)
		size = f.claimOne(size, node-f.Width, ways<<12)
	}
	f.FreshSize = size
}

// claimOne lists a node if it is unreached and the sign bit of open is set.
func (f *Front) claimOne(size int, node, open int32) int {
	// Adding the lowest bit of the exponent carries into the sign for +Inf alone.
	isNew := (f.Words[node]+1<<23)&open < 0
	lanes.Pack(f.Fresh, size, isNew, node)
	return size + lanes.Count(isNew)
}

// along returns a neighbour's distance with its number in the lowest bits, or more than any if
// the way to it is closed.
func along(dist, bits, way, number int32) int32 {
	return dist | number | ^(bits<<(15-way)>>31)&0x7ffffffc
}

// evaluate appends the fresh nodes to Coming with their distances, and puts their directions in
// FreshBits. Each comes from the node's lowest neighbours along an edge and across a quad.
//
//lanes:kernel
func (f *Front) evaluate() {
	for i := 0; i < f.FreshSize; i += lanes.Width() {
		node := lanes.Load(f.Fresh, i)
		if lanes.Index(i) >= int32(f.FreshSize) {
			node = f.Fresh[0]
		}
		bits, below, above := f.Words[node+1], node+f.Width, node-f.Width
		edge := min(min(along(f.Words[node+2], bits, 0, 0), along(f.Words[below], bits, 1, 1)),
			min(along(f.Words[node-2], bits, 2, 2), along(f.Words[above], bits, 3, 3)))
		quad := min(min(along(f.Words[below+2], bits, 4, 0), along(f.Words[below-2], bits, 5, 1)),
			min(along(f.Words[above-2], bits, 6, 2), along(f.Words[above+2], bits, 7, 3)))
		near, cost := lanes.FromBits(edge&^3), float32(float32(bits&0xffff)*(1.0/CostScale))
		slope := lanes.FromBits(min(lanes.Bits((near-lanes.FromBits(min(quad, edge)&^3))/cost), 0x3f800000))
		// Past 45 degrees, the way is along the diagonal.
		sine := lanes.FromBits(min(lanes.Bits(slope), 0x3f3504f3))
		cosine := geom.Sqrt(1 - float32(sine*sine))
		lanes.Store(f.Coming, f.ComingSize+i, node)
		lanes.Store(f.ComingDist, f.ComingSize+i, (lanes.Bits(near+float32(cost*(cosine+(sine-slope))))+4)&^3)

		major, minor, axis := int32(float32(cosine*DirScale)+0.5), int32(float32(sine*DirScale)+0.5), edge&3
		if (axis-quad)&2 != 0 {
			// The two are not side by side: waves meet here, and the better one wins.
			major, minor = DirScale, 0
			if slope > math.Sqrt2-1 {
				major, minor, axis = 90, 90, quad&3
			}
		}
		// Lean to the quad's side and turn from east to the axis, by masks: branches would mispredict.
		left, turned, back := (axis-quad)<<31>>31, axis<<31>>31, axis<<30>>31
		x, y := major, minor^left-left
		x, y = x&^turned|-y&turned, y&^turned|x&turned
		x, y = x^back-back, y^back-back
		lanes.Store(f.FreshBits, i, bits&^0xffff|x&0xff|y&0xff<<8)
	}
}
