package terrain

import (
	"image"
	"math"

	"github.com/throng/throng/geom"
)

// Skyline answers questions of sight over a Map: the ground is level, and cells, footprints and polygons
// stand on it, each to its height. Queries allocate nothing and may run on many goroutines, but not during Update.
type Skyline struct {
	ground  *Map
	version uint64
	edits   []Change

	flat    bitmap
	heights []*tileHeights // by tile; nil where every cell that is not flat is endlessly high
	raised  int            // how many cells are not flat
	walls   *boxTree[obstacleWall]
}

// NewSkyline returns the skyline of a map as it is now. It takes a bit for each cell,
// and four bytes more in tiles where something has a finite height.
func NewSkyline(ground *Map) *Skyline {
	s := &Skyline{ground: ground, flat: newBitmap(ground.size.X, ground.size.Y)}
	s.heights = make([]*tileHeights, ground.layers[Ground].tilesAcross*(tileOf(ground.size).Y+1))
	s.follow(Change{Cells: ground.Cells()})
	return s
}

// Update follows the edits of the map since the last one.
func (s *Skyline) Update() {
	if s.version != s.ground.version {
		s.edits = s.ground.Changes(s.version, s.edits[:0])
		s.follow(s.edits...)
	}
}

func (s *Skyline) follow(edits ...Change) {
	for _, edit := range edits {
		for tile := range tiles(edit.Cells) {
			s.survey(tile)
		}
	}
	s.walls = nil
	if index := s.ground.obstacles.index; index != nil {
		s.walls = &index().walls
	}
	s.version = s.ground.version
}

func (s *Skyline) tileIndex(tile image.Point) int {
	return tile.Y*s.ground.layers[Ground].tilesAcross + tile.X
}

func (s *Skyline) survey(tile image.Point) {
	cells := image.Rect(0, 0, tileSide, tileSide).Add(tile.Mul(tileSide)).Intersect(s.ground.Cells())
	var heights tileHeights
	s.ground.heightsIn(tile, cells, &heights)
	finite := false
	for cell := range points(cells) {
		height, wasFlat := heights[indexInTile(cell)], s.flat.has(cell.X, cell.Y)
		finite = finite || height > 0 && height < endlessHeight
		if wasFlat == (height == 0) {
			continue
		}
		s.flat.flip(cell.X, cell.Y)
		if s.raised--; wasFlat {
			s.raised += 2
		}
	}
	if kept := &s.heights[s.tileIndex(tile)]; !finite {
		*kept = nil
	} else if *kept == nil {
		*kept = new(heights)
	} else {
		**kept = heights
	}
}

// Height returns how high a cell blocks sight, apart from polygons. Off the map it is zero.
func (s *Skyline) Height(cell image.Point) float32 {
	if !cell.In(s.ground.Cells()) || s.flat.has(cell.X, cell.Y) {
		return 0
	}
	if heights := s.heights[s.tileIndex(tileOf(cell))]; heights != nil {
		return heights[indexInTile(cell)]
	}
	return endlessHeight
}

// Open reports whether an area is sure to hold nothing that blocks sight. It is much quicker than a line of sight.
func (s *Skyline) Open(area geom.Rect) bool {
	open := s.raised == 0 || s.flat.allSet(s.cellNear(area.Min), s.cellNear(area.Max))
	if open && s.walls != nil {
		s.walls.search(area, func(w *obstacleWall) { open = open && w.height == 0 })
	}
	return open
}

// cellNear returns the cell of the map that is nearest to p.
func (s *Skyline) cellNear(p geom.Vec2) image.Point {
	m := s.ground
	return image.Pt(max(floorWithin(p.X/m.cellSize, m.size.X-1), 0), max(floorWithin(p.Y/m.cellSize, m.size.Y-1), 0))
}

// Sees reports whether the line between two points, each at a height above the ground, is clear.
func (s *Skyline) Sees(eye geom.Vec2, eyeHeight float32, target geom.Vec2, targetHeight float32) bool {
	horizon := s.Horizon(eye, eyeHeight, target)
	return horizon <= targetHeight && horizon < endlessHeight
}

// Horizon returns the least height above target that can be seen from an eye: zero if the ground there can,
// and infinity if nothing can. The eye's own cell never blocks it. Points must be finite, and on the map if it has cells.
func (s *Skyline) Horizon(eye geom.Vec2, eyeHeight float32, target geom.Vec2) float32 {
	line := sightLine{eyeHeight: float64(eyeHeight)}
	if s.raised > 0 {
		s.crossCells(&line, eye, target)
	}
	if s.walls != nil && line.horizon < math.Inf(1) {
		s.walls.search(geom.Rect{Min: eye, Max: eye}.Include(target), func(w *obstacleWall) {
			before, after := side(w.A, w.B, eye), side(w.A, w.B, target)
			apart := before < 0 && after > 0 || before > 0 && after < 0
			if apart && w.height > 0 && side(eye, target, w.A)*side(eye, target, w.B) <= 0 {
				at := before / (before - after)
				line.passOver(w.height, at, at)
			}
		})
	}
	if line.horizon > math.MaxFloat32 {
		return endlessHeight
	}
	return float32(line.horizon)
}

// sightLine is the lowest line from an eye that clears all that it has passed over.
type sightLine struct{ eyeHeight, horizon float64 }

// passOver takes in something that stands between two shares of the way to the target.
func (l *sightLine) passOver(height float32, enter, leave float64) {
	// A rising line is lowest where it enters, and a falling one where it leaves.
	rise := float64(height) - l.eyeHeight
	if rise > 0 {
		leave = enter
	}
	if reached := l.eyeHeight + rise/max(leave, 1e-30); reached > l.horizon {
		l.horizon = reached
	}
}

// axis is the progress of a line across the columns of cells, or across the rows.
type axis struct {
	step, left int     // towards the target's cell, and how often still
	next, per  float64 // the share of the way at the next border, and between two
}

func newAxis(from, to, cellSize float32, first, last int) axis {
	if first == last {
		return axis{next: math.Inf(1)}
	}
	a, border := axis{step: 1, left: last - first}, first+1
	if last < first {
		a, border = axis{step: -1, left: first - last}, first
	}
	a.per = float64(cellSize) / math.Abs(float64(to)-float64(from))
	a.next = float64(math.Abs(float64(border)-float64(from/cellSize)) * a.per)
	return a
}

func (a *axis) advance() int {
	a.next += a.per
	if a.left--; a.left == 0 {
		a.next = math.Inf(1)
	}
	return a.step
}

// crossCells steps along one axis at a time, so cells that touch only at a corner leave no gap.
func (s *Skyline) crossCells(line *sightLine, eye, target geom.Vec2) {
	cell, last := s.cellNear(eye), s.cellNear(target)
	x := newAxis(eye.X, target.X, s.ground.cellSize, cell.X, last.X)
	y := newAxis(eye.Y, target.Y, s.ground.cellSize, cell.Y, last.Y)
	for range x.left + y.left {
		enter := x.next
		if y.left == 0 || x.left > 0 && x.next <= y.next {
			cell.X += x.advance()
		} else {
			enter = y.next
			cell.Y += y.advance()
		}
		if s.flat.has(cell.X, cell.Y) {
			continue
		}
		height := s.Height(cell)
		if height == endlessHeight {
			line.horizon = math.Inf(1)
			return
		}
		line.passOver(height, enter, min(x.next, y.next, 1))
	}
}
