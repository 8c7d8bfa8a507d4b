package halfplane

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// Columns is the most agents in a Table.
	Columns = 256
	// Stride is the distance between the rows of a Table, or of anything else laid out like it.
	Stride    = Columns + lanes.MaxWidth
	planeSize = 3 * Stride
)

// Table holds the half-planes of a block of agents, with a column for each agent.
type Table []float32

// NewTable returns a table of zero Planes.
func NewTable(planes int) Table { return make(Table, planes*planeSize) }

// Load is lanes.Load for a plane.
func (t Table) Load(plane, column int) Plane {
	at := plane*planeSize + column
	return Plane{geom.V(lanes.Load(t, at), lanes.Load(t, at+Stride)), lanes.Load(t, at+2*Stride)}
}

// Store is lanes.Store for a plane.
func (t Table) Store(plane, column int, p Plane) {
	at := plane*planeSize + column
	lanes.Store(t, at, p.Normal.X)
	lanes.Store(t, at+Stride, p.Normal.Y)
	lanes.Store(t, at+2*Stride, p.Offset)
}

// Pack is lanes.Pack for a plane.
func (t Table) Pack(plane, column int, keep bool, p Plane) {
	at := plane*planeSize + column
	lanes.Pack(t, at, keep, p.Normal.X)
	lanes.Pack(t, at+Stride, keep, p.Normal.Y)
	lanes.Pack(t, at+2*Stride, keep, p.Offset)
}

// Walls is the half-planes that walls set for a block of agents.
type Walls struct {
	Planes Table
	Counts []int // how many of them each batch of lanes uses, at its first agent
	Most   int   // the greatest of Counts
}

// Of returns the planes of one agent, if they were found by the portable back end.
func (w *Walls) Of(column int) (planes []Plane) {
	for j := range w.Counts[column] {
		planes = append(planes, w.Planes.Load(j, column))
	}
	return planes
}
