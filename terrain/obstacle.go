package terrain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/state"
)

// Limits on polygon obstacles.
const (
	MaxCoordinate     = 1e9     // world units from the origin
	MaxPolygonPoints  = 1 << 14 // in one polygon
	MaxObstaclePoints = 1 << 20 // in all the polygons of a map
)

// AddObstacle adds a solid polygon for good. It may be concave and in either winding, may
// repeat its first point at the end, and must not cross itself. Two points make a thin wall.
// Bodies meet its exact edges; routing keeps out of every cell that it reaches into.
func (m *Map) AddObstacle(points []geom.Vec2, classes Classes) error {
	return m.AddLowObstacle(points, classes, 0)
}

// AddLowObstacle is AddObstacle for a polygon with a height, as in [Footprint].
func (m *Map) AddLowObstacle(points []geom.Vec2, classes Classes, height float32) error {
	if err := cmp.Or(classes.Check(), checkHeight(height)); err != nil {
		return err
	}
	shape, err := newOutline(points)
	if err != nil {
		return err
	}
	if m.obstacles.points+len(shape) > MaxObstaclePoints {
		return fmt.Errorf("the polygons of one map may have %d points in all", MaxObstaclePoints)
	}
	m.obstacles.add(obstacle{shape, classes.orSurface(), height})
	m.record(classes, m.blockRoutes(shape, classes))
	return nil
}

type obstacle struct {
	outline outline
	classes Classes
	height  float32
}

type obstacleWall struct {
	Wall
	classes Classes
	height  float32 // up to which it blocks sight
}

type obstacleSet struct {
	all      []obstacle
	points   int
	checksum uint64
	// index is built by the first query after an edit, so that adding n polygons is not quadratic.
	index func() *obstacleIndex
}

type obstacleIndex struct {
	walls    boxTree[obstacleWall]
	polygons boxTree[obstacle]
}

func (s *obstacleSet) add(o obstacle) {
	s.all = append(s.all, o)
	s.points += len(o.outline)
	hash := uint64(o.classes) | uint64(math.Float32bits(o.height))<<8
	for _, p := range o.outline {
		hash = state.Mix(hash + uint64(math.Float32bits(p.X))<<32 + uint64(math.Float32bits(p.Y)))
	}
	s.checksum += hash
	all := s.all
	s.index = sync.OnceValue(func() *obstacleIndex { return newObstacleIndex(all) })
}

func newObstacleIndex(all []obstacle) *obstacleIndex {
	// Sorting by content keeps the order in which they were added out of the order of walls.
	all = slices.SortedFunc(slices.Values(all), func(a, b obstacle) int {
		return cmp.Or(slices.CompareFunc(a.outline, b.outline, comparePoints), cmp.Compare(a.classes, b.classes))
	})
	var walls []boxed[obstacleWall]
	var polygons []boxed[obstacle]
	for _, o := range all {
		for i := range o.outline {
			w := o.outline.wall(i)
			walls = append(walls, boxed[obstacleWall]{w.bounds(), obstacleWall{w, o.classes, heightOf(o.height, true, o.classes)}})
		}
		if !o.outline.thin() {
			polygons = append(polygons, boxed[obstacle]{o.outline.bounds(), o})
		}
	}
	return &obstacleIndex{walls: newBoxTree(walls), polygons: newBoxTree(polygons)}
}

func (s *obstacleSet) eachWall(class Class, area geom.Rect, visit func(Wall)) {
	if s.index == nil {
		return
	}
	s.index().walls.search(area, func(w *obstacleWall) {
		if w.classes.Has(class) {
			visit(w.Wall)
		}
	})
}

func (s *obstacleSet) contains(class Class, p geom.Vec2) bool {
	if s.index == nil {
		return false
	}
	inside := false
	s.index().polygons.search(geom.Rect{Min: p, Max: p}, func(o *obstacle) {
		inside = inside || o.classes.Has(class) && o.outline.contains(p)
	})
	return inside
}
