package terrain

import (
	"image"
	"math/bits"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// Areas are rounded out to squares of so many cells, so that a crowd asks for the same ones again.
	cacheShift = 2
	// A WallCache has at most so many lists, and room for wallsPerList walls in each on average.
	mostLists, wallsPerList = 1 << 13, 4
	longestList             = 96
	// After more edits than this, starting afresh is quicker than finding what they spoil.
	mostEdits = 8
)

// WallCache answers as Map.Walls does, but faster when much the same areas are asked for again and again.
// It follows the map's edits. The zero value remembers nothing until Reserve. Each goroutine needs its own.
type WallCache struct {
	ground  *Map
	version uint64
	edits   []Change
	lists   []wallList // by hash
	walls   []boundedWall
	refused int // lists that have found no room
}

type wallList struct {
	squares      squares
	start, count int32
}

// squares is a class and a rectangle of squares, which includes both corners.
type squares struct {
	left, top, right, bottom uint16
	class                    uint32 // plus one, so that the zero value matches nothing
}

type boundedWall struct {
	bounds geom.Rect
	Wall
}

// Reserve makes room for about so many areas, up to a limit.
func (c *WallCache) Reserve(areas int) {
	if size := min(1<<bits.Len(uint(areas|63)), mostLists); size > len(c.lists) {
		c.lists, c.walls = make([]wallList, size), make([]boundedWall, 0, size*wallsPerList+longestList)
		c.edits = make([]Change, 0, mostEdits)
	}
}

// Walls is Map.Walls.
func (c *WallCache) Walls(m *Map, class Class, area geom.Rect, dst []Wall) []Wall {
	const rounding = 1.0 / 64 // of a cell: more than float32 loses on the largest map
	perCell := 1 / m.cellSize
	low, high := area.Min.Scale(perCell).Sub(geom.V(rounding, rounding)), area.Max.Scale(perCell).Add(geom.V(rounding, rounding))
	onMap := low.X >= 0 && low.Y >= 0 && high.X < float32(m.size.X) && high.Y < float32(m.size.Y)
	if !onMap || len(c.lists) == 0 || low.X > high.X || low.Y > high.Y {
		return m.Walls(class, area, dst)
	}
	first, last := image.Pt(int(low.X), int(low.Y)), image.Pt(int(high.X), int(high.Y))
	if !m.layers[class].rows.allSet(first, last) {
		known, ok := c.list(m, class, first, last)
		if !ok {
			return m.Walls(class, area, dst)
		}
		dst = appendMeeting(dst, known, area)
	}
	if m.obstacles.index == nil {
		return dst
	}
	return m.ObstacleWalls(class, area, dst)
}

// appendMeeting has no branch on the walls, as it would be mispredicted.
func appendMeeting(dst []Wall, known []boundedWall, area geom.Rect) []Wall {
	var chosen [longestList]uint8
	n := 0
	for i := range known {
		b := &known[i].bounds
		chosen[n] = uint8(i)
		n += lanes.Count(b.Min.X <= area.Max.X) & lanes.Count(area.Min.X <= b.Max.X) & lanes.Count(b.Min.Y <= area.Max.Y) & lanes.Count(area.Min.Y <= b.Max.Y)
	}
	for _, i := range chosen[:n] {
		dst = append(dst, known[i].Wall)
	}
	return dst
}

// list returns the walls of the squares that hold some cells, unless they are too many to keep.
func (c *WallCache) list(m *Map, class Class, first, last image.Point) ([]boundedWall, bool) {
	if c.ground != m || c.version != m.version {
		c.follow(m)
	}
	key := squares{uint16(first.X >> cacheShift), uint16(first.Y >> cacheShift), uint16(last.X >> cacheShift), uint16(last.Y >> cacheShift), uint32(class) + 1}
	hash := mix(uint64(key.left) | uint64(key.top)<<14 | uint64(key.right)<<28 | uint64(key.bottom)<<42 | uint64(class)<<56)
	l := &c.lists[hash&uint64(len(c.lists)-1)]
	if l.squares != key {
		// A cache that is too small for the crowd keeps what it has for a good while.
		if cap(c.walls)-len(c.walls) < longestList {
			if c.refused++; c.refused < len(c.lists) {
				return nil, false
			}
			c.forget()
		}
		*l = c.find(class, key)
	}
	return c.walls[l.start:][:max(l.count, 0)], l.count >= 0
}

// find gives a list that is too long a negative count.
func (c *WallCache) find(class Class, key squares) wallList {
	cells, start, count := key.cells(), len(c.walls), 0
	c.ground.eachWallOfCells(class, geom.Rect{Min: c.ground.corner(cells.Min), Max: c.ground.corner(cells.Max)}, func(w Wall) {
		if count++; count <= longestList {
			c.walls = append(c.walls, boundedWall{w.bounds(), w})
		}
	})
	if count > longestList {
		c.walls, count = c.walls[:start], -1
	}
	return wallList{key, int32(start), int32(count)}
}

func (s squares) cells() image.Rectangle {
	return image.Rectangle{Min: image.Pt(int(s.left), int(s.top)).Mul(1 << cacheShift), Max: image.Pt(int(s.right)+1, int(s.bottom)+1).Mul(1 << cacheShift)}
}

func (c *WallCache) forget() {
	clear(c.lists)
	c.walls, c.refused = c.walls[:0], 0
}

func (c *WallCache) follow(m *Map) {
	if c.ground != m || m.version-c.version > mostEdits {
		c.forget()
	} else {
		for _, edit := range m.Changes(c.version, c.edits) {
			spoilt := edit.Cells.Inset(-wordBits - 2) // an edit moves the far end of a wall too
			for i := range c.lists {
				if l := &c.lists[i]; l.squares.cells().Overlaps(spoilt) {
					*l = wallList{}
				}
			}
		}
	}
	c.ground, c.version = m, m.version
}
