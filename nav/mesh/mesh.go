// Package mesh finds paths for single units on a navigation mesh: convex polygons that cover where
// the centre of a body may be. A mesh comes from a terrain ([FromTerrain]), from polygon outlines
// ([FromOutlines]) or from the triangles of a 3D level ([Bake]), and a [Query] searches it.
//
// Meshes and paths depend only on their input, and not on the machine or on past edits.
// Queries may run on many goroutines at once, each with its own Query, but not during an edit.
package mesh

import (
	"fmt"
	"image"
	"iter"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh/internal/carve"
)

// Corners lie on a lattice. A cell of a terrain, or a voxel, is cellSteps wide.
const (
	cellSteps = 256
	tileCells = 256
	tileSteps = cellSteps * tileCells
)

// Point is a place. Height matters only on a baked mesh, where it tells one floor from another.
type Point struct {
	geom.Vec2
	Height float32
}

// At returns the point (x, y) at height zero.
func At(x, y float32) Point { return Point{Vec2: geom.V(x, y)} }

func (p Point) finite() bool { return p.Finite() && geom.Finite(p.Height) }

// Mesh is the walkable ground for bodies of one radius.
type Mesh struct {
	frame
	radius    float64 // in steps
	climb     float32 // on a baked mesh, how far a point on a floor may be from its stored height; else 0
	tiles     []tile  // row by row
	varied    bool    // whether any polygon has cost more than open ground
	tolerance float32 // how far a path may stray from the stored heights
	polys     int32
	exits     int32
	regions   []int32 // for each region of each tile, the lowest that it is joined to

	links         []Link
	jumps         []jump // ordered by the polygon that they leave
	jumpsByRegion carve.Groups
	shortcuts     []int32 // the jumps that cost less than the distance that they cover

	ground *groundSource
	plan   *planSource
	cutter cutter
}

// frame places the lattice in the world.
type frame struct {
	origin vec
	step   float64     // world units
	size   image.Point // in tiles
}

func (f *frame) toLattice(p geom.Vec2) vec {
	return vec{(float64(p.X) - f.origin.x) / f.step, (float64(p.Y) - f.origin.y) / f.step}
}

func (f *frame) toWorld(p vec) geom.Vec2 { return f.origin.add(p.scale(f.step)).narrow() }

func (f *frame) tileOrigin(index int32) vec {
	return vec{float64(int(index) % f.size.X * tileSteps), float64(int(index) / f.size.X * tileSteps)}
}

// tileRange returns the columns and rows of the tiles that meet a box of the lattice.
func (f *frame) tileRange(low, high vec) (x0, y0, x1, y1 int) {
	index := func(at float64, count int) int { return min(int(float64(at/tileSteps)+1)-1, count) }
	return max(index(low.x, f.size.X), 0), max(index(low.y, f.size.Y), 0), index(high.x, f.size.X-1), index(high.y, f.size.Y-1)
}

func (f *frame) tilesIn(low, high vec) iter.Seq[int32] {
	limit := vec{float64(f.size.X), float64(f.size.Y)}.scale(tileSteps)
	x0, y0, x1, y1 := f.tileRange(low.most(vec{}).least(limit), high.most(vec{-1, -1}).least(limit))
	return func(yield func(int32) bool) {
		for y := y0; y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				if !yield(int32(y*f.size.X + x)) {
					return
				}
			}
		}
	}
}

func tilesFor(width, height, perTile int) image.Point {
	return image.Pt((width+perTile-1)/perTile, (height+perTile-1)/perTile)
}

// reset empties the mesh, and leaves every tile to be cut.
func (m *Mesh) reset(f frame, radius float32) {
	m.frame, m.radius = f, float64(radius)/f.step
	m.tiles = make([]tile, f.size.X*f.size.Y)
	for i := range m.tiles {
		m.tiles[i].stale = true
	}
}

func checkRadius(radius float32) error {
	if !geom.Finite(radius) || radius < 0 {
		return fmt.Errorf("the radius must be finite and not negative, not %v", radius)
	}
	return nil
}

// PolygonID names a polygon until its tile is rebuilt.
type PolygonID struct{ tile, index int32 }

// span is a range of one of a tile's slices.
type span struct{ from, to int32 }

func within[T any](all []T, s span) []T { return all[s.from:s.to] }

type tile struct {
	// These come from cutting the tile.
	polys      []polygon
	corners    []geom.Vec2
	beyond     []int32 // by corner: the polygon across the edge that starts there, or -1
	rims       []rim   // in the order of their polygons
	sortedRims []rim
	buckets    carve.Grouped
	floors     []floor // by layer

	// These come from connecting it to its neighbours.
	portals []portal
	exits   []exit
	posts   []post
	joins   []join
	pins    []int32 // the polygons where links end
	regions int32

	firstPoly, firstExit, firstRegion int32 // its place in tables of the whole mesh
	stale, loose                      bool  // it has to be cut; it has to be connected
}

type polygon struct {
	exits    span
	cost     uint8
	layer    uint8
	junction bool  // a search has a choice here
	linked   bool  // a link ends here
	outward  int32 // in a dead end, the portal that leads out of it; else -1
	corridor int32 // names the chain of polygons without a choice that this is part of; else -1
	region   int32
	corners  span
	portals  span
}

// gate is an opening, with its ends as seen by someone about to pass.
type gate struct{ left, right geom.Vec2 }

func (g gate) reversed() gate { return gate{g.right, g.left} }

type portal struct {
	gate
	to PolygonID
}

func (m *Mesh) polygon(id PolygonID) *polygon { return &m.tiles[id.tile].polys[id.index] }

// Polygon describes a convex piece of the mesh.
type Polygon struct {
	Corners []Point // with the inside on the left
	Portals []Portal
	Cost    uint8
}

// Portal is the stretch of an edge that leads into another polygon, as seen on the way there.
type Portal struct {
	Left, Right geom.Vec2
	To          PolygonID
}

// Polygons yields every polygon.
func (m *Mesh) Polygons() iter.Seq[PolygonID] {
	return func(yield func(PolygonID) bool) {
		for t := range m.tiles {
			for i := range m.tiles[t].polys {
				if !yield(PolygonID{int32(t), int32(i)}) {
					return
				}
			}
		}
	}
}

// Polygon returns a copy of a polygon, for drawing or export.
func (m *Mesh) Polygon(id PolygonID) Polygon {
	t, p := &m.tiles[id.tile], m.polygon(id)
	out := Polygon{Cost: p.cost}
	for _, corner := range within(t.corners, p.corners) {
		out.Corners = append(out.Corners, m.point(place{widen(corner), id}))
	}
	for _, way := range within(t.portals, p.portals) {
		out.Portals = append(out.Portals, Portal{m.toWorld(widen(way.left)), m.toWorld(widen(way.right)), way.to})
	}
	return out
}
