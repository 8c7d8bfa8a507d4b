package astar

import (
	"encoding/binary"
	"image"
	"math/bits"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

const (
	// DetourReach is how far apart the ends of a detour may be along either axis, in cells.
	DetourReach = 96
	// A detour stays within this many cells and body widths of its ends' box, or else in their sectors.
	marginCells, marginWidths = 12, 4
	stepWork                  = 3
)

// Blocker is a disc that a detour keeps the body's centre out of, unless that costs more than going through.
type Blocker struct {
	Center geom.Vec2
	Radius float32
	Cost   uint8 // added to each node in the disc
}

// Detour finds short ways round, on a copy of the ground near their ends. The zero value is ready.
type Detour struct {
	search latticeSearch
	window lattice
}

// Find appends the two ends and the corners of the cheapest way between two open nodes that stays near them.
// If there is none, or they are further apart than DetourReach, it appends nothing. Work is counted as by SectorSearch.
func (d *Detour) Find(atlas *flow.Atlas, from, to image.Point, blockers []Blocker, dst []image.Point) (_ []image.Point, work int) {
	if span := to.Sub(from); max(abs(span.X), abs(span.Y)) > DetourReach || !atlas.Open(from) || !atlas.Open(to) {
		return dst, 1
	}
	margin := marginCells + int(2*marginWidths*atlas.Body().Radius/atlas.CellSize())
	box := image.Rectangle{Min: from, Max: to}.Canon().Inset(-margin).Union(atlas.Sector(from)).Union(atlas.Sector(to)).Intersect(atlas.Bounds())
	w := &d.window
	count := box.Dx() * box.Dy()
	w.size, w.cost, w.ways = box.Size(), slices.Grow(w.cost[:0], count)[:count], slices.Grow(w.ways[:0], count)[:count]
	atlas.Read(box, w.cost, w.ways, w.size.X)
	w.fence()
	for _, b := range blockers {
		w.obstruct(atlas, box, b)
	}

	s := &d.search
	s.work = 0
	s.beginOn(w, from.Sub(box.Min), to.Sub(box.Min), Options{}, isUniform(w.cost))
	s.run(s, Unlimited)
	if first := len(dst); s.status == Found {
		dst = s.corners(dst)
		for i := first; i < len(dst); i++ {
			dst[i] = dst[i].Add(box.Min)
		}
	}
	return dst, count/32 + stepWork*(s.work+len(blockers))
}

// fence shuts the ways that leave the lattice.
func (l *lattice) fence() {
	leaving := func(axis int) uint8 { return 1<<axis | bits.RotateLeft8(0x99, axis)&^axes }
	for x := range l.size.X {
		l.ways[x] &^= leaving(north)
		l.ways[len(l.ways)-1-x] &^= leaving(south)
	}
	for first := 0; first < len(l.ways); first += l.size.X {
		l.ways[first] &^= leaving(west)
		l.ways[first+l.size.X-1] &^= leaving(east)
	}
}

func (l *lattice) obstruct(atlas *flow.Atlas, box image.Rectangle, b Blocker) {
	if !b.Center.Finite() || !(b.Radius > 0) {
		return
	}
	nodes := atlas.NodesIn(geom.Rect{Min: b.Center, Max: b.Center}.Grow(b.Radius)).Intersect(box)
	for at := nodes.Min; at.Y < nodes.Max.Y; at.Y++ {
		for at.X = nodes.Min.X; at.X < nodes.Max.X; at.X++ {
			if cost := &l.cost[l.index(at.Sub(box.Min))]; atlas.Position(at).Sub(b.Center).LenSq() < b.Radius*b.Radius {
				*cost = uint8(min(int(*cost)+int(b.Cost), int(terrain.MaxCost)))
			}
		}
	}
}

func isUniform(costs []uint8) bool {
	var all uint64
	for ; len(costs) >= 8; costs = costs[8:] {
		all |= binary.LittleEndian.Uint64(costs)
	}
	return all&^0x0101010101010101 == 0 && !slices.ContainsFunc(costs, func(cost uint8) bool { return cost > terrain.Open })
}
