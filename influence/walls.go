package influence

import (
	"image"
	"sync"
	"sync/atomic"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/terrain"
)

// walls is the terrain as the cells see it. It follows from the terrain alone.
//
// A cell is made of scale x scale plots, which are the terrain's cells. It stands for its largest
// connected piece of open plots, and gives each other piece to a neighbour that the piece opens onto.
// So a wall that cuts through a cell holds, and a door that is narrower than one stays open.
type walls struct {
	scale     int
	plotSize  float32
	plots     []plot // by rows
	links     []int32
	bandLinks []int32     // the same as [kernels.Walk] wants them: a plane of straight links, and one of diagonals
	spots     []geom.Vec2 // where one can stand in each cell
	walled    []uint64    // by row and tile, the cells that lack a link to a neighbour on the map
	splits    int         // the cells that have more than one piece

	skyline   *terrain.Skyline
	version   atomic.Uint64 // of the terrain
	surveying sync.Mutex
	changes   []terrain.Change
	stack     []image.Point
}

// planeScale is how finely the polygons of the endless plane are sampled.
const planeScale = 4

// What else a cell's links say.
const (
	cellOpen  = 1 << (len(steps) + iota) // some of it can be stood on
	cellSplit                            // it has more than one piece
	cellPlain                            // all its plots are open
)

// steps is the direction of each link, in the order of their bits.
var steps = [8]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

// linkTo returns the link of a step, or zero if it leads to no neighbour.
func linkTo(step image.Point) int32 {
	if uint(step.X+1) > 2 || uint(step.Y+1) > 2 {
		return 0
	}
	return [3][3]int32{
		{kernels.NorthWest, kernels.North, kernels.NorthEast},
		{kernels.West, 0, kernels.East},
		{kernels.SouthWest, kernels.South, kernels.SouthEast},
	}[step.Y+1][step.X+1]
}

// plot says which cell a plot belongs to.
type plot uint8

const (
	plotOwn   plot = iota
	plotGiven                 // and the next three: to the neighbour at steps[plot-plotGiven]
	plotStray plot = iota + 3 // cut off from its own cell's piece and from its neighbours'
	plotSolid
)

func (m *Map) startSurvey() {
	m.plotSize = m.config.CellSize / float32(m.scale)
	if !m.ground.Endless() {
		m.plotSize = m.ground.CellSize()
	}
	m.plots = make([]plot, m.size.X*m.size.Y*m.scale*m.scale)
	m.links, m.spots, m.walled = newPlane[int32](m), newPlane[geom.Vec2](m), make([]uint64, m.size.Y*m.tiles)
	m.bandLinks, m.skyline = make([]int32, 2*len(m.links)), terrain.NewSkyline(m.ground)
	m.version.Store(m.ground.Version())
	m.survey(m.cells())
}

// followEdits comes before every use of the walls, so that no answer depends on when an edit was noticed.
func (m *Map) followEdits() {
	if m.version.Load() != m.ground.Version() {
		m.surveyEdits()
	}
}

// surveyEdits surveys what was edited, or everything if that is less work. Several readers may call it at once.
func (m *Map) surveyEdits() {
	m.surveying.Lock()
	defer m.surveying.Unlock()
	defer m.version.Store(m.ground.Version())
	if m.version.Load() == m.ground.Version() {
		return
	}
	m.skyline.Update()
	m.changes = m.ground.Changes(m.version.Load(), m.changes[:0])
	edited := func(c terrain.Change) image.Rectangle {
		if !c.Classes.Has(m.config.Class) {
			return image.Rectangle{}
		}
		if m.ground.Endless() {
			return m.cells()
		}
		return image.Rectangle{Min: c.Cells.Min.Div(m.scale), Max: c.Cells.Max.Add(image.Pt(m.scale-1, m.scale-1)).Div(m.scale)}
	}
	work := 0
	for _, c := range m.changes {
		if cells := edited(c); !cells.Empty() {
			work += (cells.Dx() + 2*editMargin) * (cells.Dy() + 2*editMargin)
		}
	}
	if work > m.size.X*m.size.Y {
		m.survey(m.cells())
		return
	}
	for _, c := range m.changes {
		if cells := edited(c); !cells.Empty() {
			m.survey(cells)
		}
	}
}

// editMargin is how many cells away an edit can change a link: one for the pieces that are given
// to the edited cell, two for the owners of the plots beside those, and one for the diagonals.
const editMargin = 4

func (m *Map) survey(cells image.Rectangle) {
	around := func(margin int) image.Rectangle { return cells.Inset(-margin).Intersect(m.cells()) }
	for cell := range points(around(0)) {
		m.sortPlots(cell)
	}
	for cell := range points(around(1)) {
		if m.links[m.index(cell)]&cellSplit != 0 {
			m.givePieces(cell)
		}
	}
	changed := around(editMargin)
	for cell := range points(changed) {
		m.links[m.index(cell)] &^= 1<<len(steps) - 1
	}
	for cell := range points(around(editMargin + 2)) {
		m.linkPlots(cell, changed)
	}
	for cell := range points(changed) {
		m.linkDiagonals(cell)
	}
	for y := changed.Max.Y - 1; y > changed.Min.Y-bandRows; y-- {
		for i := m.rowStart(y) + changed.Min.X; i < m.rowStart(y)+changed.Max.X; i++ {
			m.stackLinks(i, m.links[i])
			m.stackLinks(i+len(m.links), m.links[i]>>4)
		}
	}
}

// stackLinks puts four of a cell's links on top of those of the cells below it, one in each byte.
func (m *Map) stackLinks(i int, links int32) {
	const lowBits = 0x01010101
	m.bandLinks[i] = m.bandLinks[i+m.stride]<<1&^lowBits | links&1 | links&2<<7 | links&4<<14 | links&8<<21
}

func (m *Map) plotsOf(cell image.Point) image.Rectangle {
	return image.Rectangle{Min: cell.Mul(m.scale), Max: cell.Add(image.Pt(1, 1)).Mul(m.scale)}
}

func (m *Map) plot(at image.Point) *plot { return &m.plots[at.Y*m.size.X*m.scale+at.X] }

func (m *Map) plotCenter(at image.Point) geom.Vec2 {
	return m.lattice.Origin.Add(vec(at).Add(geom.V(0.5, 0.5)).Scale(m.plotSize))
}

// halfDiagonal is that of a unit square, rounded up.
const halfDiagonal = 0.7072

func (m *Map) solid(at image.Point) bool {
	if m.ground.Endless() {
		return m.ground.Depth(m.config.Class, m.plotCenter(at), halfDiagonal*m.plotSize) > 0
	}
	return m.ground.Cost(m.config.Class, at) == terrain.Blocked || m.ground.SolidCell(m.config.Class, at)
}

// sortPlots finds a cell's largest piece, and its spot.
func (m *Map) sortPlots(cell image.Point) {
	i, plots, center := m.index(cell), m.plotsOf(cell), m.Center(cell)
	farFromPolygons := m.ground.Endless() && m.ground.Depth(m.config.Class, center, halfDiagonal*m.config.CellSize) == 0
	open := 0
	for at := range points(plots) {
		*m.plot(at) = plotOwn
		if !farFromPolygons && m.solid(at) {
			*m.plot(at) = plotSolid
		} else {
			open++
		}
	}
	if m.links[i]&cellSplit != 0 {
		m.splits--
	}
	m.links[i], m.spots[i] = 0, center
	if open == m.scale*m.scale {
		m.links[i] = cellOpen | cellPlain
		return
	}
	largest, seed := 0, plots.Min
	for at := range points(plots) {
		if count := m.flood(plots, at, plotOwn, plotStray); count > largest {
			largest, seed = count, at
		}
	}
	if largest == 0 {
		return
	}
	m.flood(plots, seed, plotStray, plotOwn)
	if m.links[i] = cellOpen; largest < open {
		m.links[i] |= cellSplit
		m.splits++
	}
	m.spots[i] = m.plotCenter(seed)
	for at := range points(plots) {
		if p := m.plotCenter(at); *m.plot(at) == plotOwn && p.Sub(center).LenSq() < m.spots[i].Sub(center).LenSq() {
			m.spots[i] = p
		}
	}
}

// flood turns a connected piece of plots from one kind into another, and counts them.
func (m *Map) flood(within image.Rectangle, seed image.Point, from, to plot) (count int) {
	m.stack = append(m.stack[:0], seed)
	for len(m.stack) > 0 {
		at := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		if at.In(within) && *m.plot(at) == from {
			*m.plot(at) = to
			count++
			m.stack = append(m.stack, at.Add(steps[0]), at.Add(steps[1]), at.Add(steps[2]), at.Add(steps[3]))
		}
	}
	return count
}

// givePieces hands each lesser piece of a cell to the first neighbour whose own piece it touches.
func (m *Map) givePieces(cell image.Point) {
	plots, all := m.plotsOf(cell), image.Rectangle{Max: m.size.Mul(m.scale)}
	for at := range points(plots) {
		if p := m.plot(at); *p != plotOwn && *p != plotSolid {
			*p = plotStray
		}
	}
	for at := range points(plots) {
		for way, step := range steps[:4] {
			if next := at.Add(step); *m.plot(at) == plotStray && !next.In(plots) && next.In(all) && *m.plot(next) == plotOwn {
				m.flood(plots, at, plotStray, plotGiven+plot(way))
			}
		}
	}
}

// owner returns the cell that a plot of the given cell belongs to, if any.
func (m *Map) owner(cell, at image.Point) (image.Point, bool) {
	p := *m.plot(at)
	if p >= plotGiven && p < plotStray {
		return cell.Add(steps[p-plotGiven]), true
	}
	return cell, p == plotOwn
}

// linkPlots links the owners of the plots that touch across a cell's east and south sides.
func (m *Map) linkPlots(cell image.Point, changed image.Rectangle) {
	link := func(from, to image.Point) {
		if from.In(changed) {
			m.links[m.index(from)] |= linkTo(to.Sub(from))
		}
	}
	for _, step := range steps[:2] {
		next := cell.Add(step)
		if !next.In(m.cells()) {
			continue
		}
		side := m.plotsOf(cell).Intersect(m.plotsOf(next).Sub(step))
		for at := range points(side) {
			a, aOwned := m.owner(cell, at)
			if b, bOwned := m.owner(next, at.Add(step)); aOwned && bOwned {
				link(a, b)
				link(b, a)
			}
			if m.links[m.index(cell)]&m.links[m.index(next)]&cellPlain != 0 {
				break
			}
		}
	}
}

// linkDiagonals cuts no corner: both ways round must be linked.
func (m *Map) linkDiagonals(cell image.Point) {
	i, walled := m.index(cell), uint64(0)
	for way, step := range steps {
		if way >= 4 {
			alongX, alongY := linkTo(image.Pt(step.X, 0)), linkTo(image.Pt(0, step.Y))
			if m.links[i]&alongX != 0 && m.links[i]&alongY != 0 && m.links[i+step.X]&alongY != 0 && m.links[i+step.Y*m.stride]&alongX != 0 {
				m.links[i] |= 1 << way
			}
		}
		if m.links[i]>>way&1 == 0 && cell.Add(step).In(m.cells()) {
			walled = 1
		}
	}
	word, bit := &m.walled[cell.Y*m.tiles+cell.X/kernels.Tile], cell.X%kernels.Tile
	*word = *word&^(1<<bit) | walled<<bit
}

// indexAt is CellAt, in memory.
func (m *Map) indexAt(p geom.Vec2) int {
	m.followEdits()
	i := int(m.lattice.Cell(p))
	if i != kernels.Nowhere && m.links[i]&cellSplit != 0 {
		return m.ownerAt(i, p)
	}
	return i
}

// ownerAt returns the cell that stands for a point in the cell with the given index.
func (m *Map) ownerAt(index int, p geom.Vec2) int {
	cell := m.cell(index)
	plots, p := m.plotsOf(cell), p.Sub(m.lattice.Origin)
	owner, _ := m.owner(cell, image.Pt(
		min(max(int(p.X/m.plotSize), plots.Min.X), plots.Max.X-1),
		min(max(int(p.Y/m.plotSize), plots.Min.Y), plots.Max.Y-1)))
	return m.index(owner)
}
