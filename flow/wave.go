package flow

import (
	"math"
	"slices"
	"unsafe"

	"github.com/throng/throng/geom"
)

// wave solves the eikonal equation by fast marching, on a stencil of eight neighbours. It computes
// each node once, when the first of its neighbours is passed. It advances a band at a time, in
// short loops without unpredictable branches, which takes half the time of going node by node.
type wave struct {
	seeds   []seed
	distant queue     // seeds, and nodes on dear ground, by band
	coming  []arrival // nodes in the next few bands
	band    []int32
	fresh   []int32 // the band's neighbours that have no distance yet
	lows    []low   // by fresh node
}

type arrival struct {
	index int32
	dist  uint32
}

// low holds the least distance along a node's edges, and across its quads. The two lowest bits of
// a distance are kept at zero, and here they say which neighbour it came from.
type low struct{ edge, quad uint32 }

const (
	// A node depends only on nodes that are lower by 0.7 or more, so all those within
	// 1/bands of each other can be dealt with at once, and in any order.
	bands = 1.5
	// A wave's lean is the sine of its angle to the nearest axis, in this many steps.
	leans = 1024
)

// shut holds, for four bits of ways, what to or into the distance along each: its number, or so
// much that it is never the least.
var shut = func() (table [16][4]uint32) {
	for ways := range table {
		for k := range table[ways] {
			table[ways][k] = uint32(k | (1-ways>>k&1)*0x7ffffffc)
		}
	}
	return table
}()

// rises gives, by lean, how far a node lies above its lowest edge for each sixteenth of its cost.
// Past 45 degrees, the way is along the diagonal.
var rises = func() (table [leans]float32) {
	for lean := range table {
		slope := float32((float32(lean) + 0.5) / leans)
		sine := min(slope, diagonal)
		table[lean] = (geom.Sqrt(1-float32(sine*sine)) + (sine - slope)) / costScale
	}
	return table
}()

// bearings gives a node's direction by its lowest edge, its lowest quad and its lean. Where those
// two are not side by side, two waves meet, and the direction is towards the better one.
var bearings = func() (table [16][leans/8 + 1]bearing) {
	for pair := range table {
		ahead := vec(steps[pair/4])
		side := vec(steps[4+pair%4]).Sub(ahead)
		for k := range table[pair] {
			sine := min(float32(k)/(leans/8), diagonal)
			switch {
			case side.LenSq() == 1:
				table[pair][k] = bearingOf(ahead.Scale(geom.Sqrt(1 - float32(sine*sine))).Add(side.Scale(sine)))
			case sine > math.Sqrt2-1:
				table[pair][k] = bearingOf(ahead.Add(side).Unit())
			default:
				table[pair][k] = bearingOf(ahead)
			}
		}
	}
	return table
}()

// spread fills blank nodes from the seeds, and returns how many it reached. The slice has width
// nodes to a row. It must hold the eight neighbours of every open node, which are read without
// bounds checks. thinWalls says whether an edge between two open nodes may be closed.
func (w *wave) spread(nodes []node, width int, thinWalls bool) (work int) {
	w.distant.reset()
	for k, s := range w.seeds {
		// Early, so that it is in place when its neighbours lean on it.
		w.distant.push(int64(s.dist*bands)-1, ^int32(k))
	}
	w.coming = w.coming[:0]
	for band := int64(0); ; band++ {
		if len(w.coming) == 0 {
			if !w.distant.ready() {
				return work
			}
			band = w.distant.key()
		}
		w.admit(nodes, band)
		w.takeBand(band)
		w.claim(nodes, width, thinWalls)
		first, count := len(w.coming), len(w.fresh)
		w.coming, w.lows = slices.Grow(w.coming, count)[:first+count], slices.Grow(w.lows[:0], count)[:count]
		gather(&nodes[0], width, w.fresh, w.lows)
		evaluate(&nodes[0], w.fresh, w.lows, w.coming[first:])
		work += count
	}
}

// admit moves what is due from the distant queue to the coming nodes.
func (w *wave) admit(nodes []node, band int64) {
	for w.distant.due(band) {
		item := w.distant.pop()
		if item < 0 {
			s := w.seeds[^item]
			n := &nodes[s.index]
			if s.dist >= n.dist {
				continue
			}
			*n.bits(), item = math.Float32bits(s.dist)&^3, s.index
			n.word = uint32(s.bearing) | uint32(n.ways())<<waysShift | uint32(s.mark)<<markShift
		}
		w.coming = append(w.coming, arrival{item, *nodes[item].bits()})
	}
}

// takeBand moves the coming nodes that are due to the band.
func (w *wave) takeBand(number int64) {
	// A little more, since far out floats are coarser than a band.
	end := math.Float32bits(float32(number+1)/bands) + 4
	coming := w.coming
	band := slices.Grow(w.band[:0], len(coming))[:len(coming)]
	taken, kept := 0, 0
	for _, a := range coming {
		band[taken], coming[kept] = a.index, a
		due := int((a.dist - end) >> 31)
		taken, kept = taken+due, kept+1-due
	}
	w.band, w.coming = band[:taken], coming[:kept]
	if kept <= 4*taken {
		return
	}
	// Most are on dear ground, and would be looked at for many bands to come.
	w.coming = coming[:0]
	for _, a := range coming[:kept] {
		if key := int64(math.Float32frombits(a.dist) * bands); key > number+3 {
			w.distant.push(key, a.index)
		} else {
			w.coming = append(w.coming, a)
		}
	}
}

func (n *node) plus(offset int) *node {
	return (*node)(unsafe.Add(unsafe.Pointer(n), offset*int(unsafe.Sizeof(*n))))
}

// claim lists the band's unreached neighbours, an axis at a time so that none depends on another.
func (w *wave) claim(nodes []node, width int, thinWalls bool) {
	size := len(w.band)
	// The list is followed by room for the part of the band that is open along an axis.
	fresh, count := slices.Grow(w.fresh[:0], 5*size)[:5*size], 0
	for axis, offset := range [4]int{1, width, -1, -width} {
		band := w.band
		if thinWalls {
			open := 0
			band = fresh[4*size:]
			for _, i := range w.band {
				band[open] = i
				open += int(nodes[i].ways() >> axis & 1)
			}
			band = band[:open]
		}
		count = claimAlong(&nodes[0], band, int32(offset), fresh, count)
	}
	w.fresh = fresh[:count]
}

// claimAlong sets what it lists to Far, so that it is listed once.
//
//go:noinline
func claimAlong(nodes *node, band []int32, offset int32, fresh []int32, count int) int {
	for _, i := range band {
		next := nodes.plus(int(i + offset)).bits()
		// Adding the lowest bit of the exponent carries into the sign for +Inf alone.
		isNew := (*next + 1<<23) >> 31
		*next -= isNew
		fresh[count] = i + offset
		count += int(isNew)
	}
	return count
}

func gather(nodes *node, width int, fresh []int32, lows []low) {
	lows = lows[:len(fresh)]
	for k, i := range fresh {
		n := nodes.plus(int(i))
		below, above, ways := n.plus(width), n.plus(-width), uint(n.ways())
		edges := &shut[ways&15]
		edge := min(min(*n.plus(1).bits()|edges[0], *below.bits()|edges[1]), min(*n.plus(-1).bits()|edges[2], *above.bits()|edges[3]))
		lows[k].edge = edge
		quads := &shut[ways>>4]
		lows[k].quad = min(min(*below.plus(1).bits()|quads[0], *below.plus(-1).bits()|quads[1]),
			min(*above.plus(-1).bits()|quads[2], *above.plus(1).bits()|quads[3]), edge)
	}
}

func evaluate(nodes *node, fresh []int32, lows []low, coming []arrival) {
	const steepest = 0x447fc000 // the bits of float32(leans - 1)
	lows, coming = lows[:len(fresh)], coming[:len(fresh)]
	for k, i := range fresh {
		n, edge, quad := nodes.plus(int(i)), lows[k].edge, lows[k].quad
		cost, near := float32(n.bearing()), math.Float32frombits(edge&^3)
		slope := (near - math.Float32frombits(quad&^3)) * (leans * costScale / cost)
		lean := uint32(int32(math.Float32frombits(min(math.Float32bits(slope), steepest)))) % leans
		dist := (math.Float32bits(near+float32(cost*rises[lean])) + 4) &^ 3
		coming[k] = arrival{i, dist}
		*n.bits() = dist
		n.setBearing(bearings[edge&3<<2|quad&3][(lean+4)/8])
	}
}
