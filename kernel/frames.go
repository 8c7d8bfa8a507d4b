package kernel

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// Frame is a copy of the agents after a step, for drawing. All its slices are by the frame's own rows.
type Frame struct {
	Tick      uint64 // how many steps were complete
	IDs       []ID
	Prev, Pos []geom.Vec2 // where each was a tick earlier, and where it is
	Heading   []geom.Vec2 // the unit direction that it faces: without a turn rate, that of its last move, and along x before
	Radius    []float32
	State     []State // draw only those that are [State.InSpace]
	Jumped    []bool  // it was spawned, teleported or resumed since the last frame, so Prev is Pos

	publisher *Publisher
	columns   []frameColumn
}

// At returns a position between Prev, at blend 0, and Pos, at blend 1.
func (f *Frame) At(row int, blend float32) geom.Vec2 {
	return f.Prev[row].Add(f.Pos[row].Sub(f.Prev[row]).Scale(blend))
}

// Publisher hands frames from Step to one reader, and neither ever waits for the other.
type Publisher struct {
	world  *World
	trails *soa.Column[trail]
	chosen []func() frameColumn // each makes a copy of one column, for one frame
	fill   func()

	// Of three frames, Step owns one, the reader owns one, and they swap theirs for the third.
	frames           [3]Frame
	writing, reading uint32
	waiting          atomic.Uint32
}

const unread = 1 << 31 // marks the waiting frame as newer than the reader's

// trail is what the last frame showed of an agent.
type trail struct {
	pos, heading geom.Vec2
	known        bool
}

// Publish makes every later step end by publishing a frame. Make one Publisher for each reader.
func (w *World) Publish() *Publisher {
	p := &Publisher{world: w, reading: 1}
	p.trails = AddLocalColumn[trail](w, fmt.Sprint("kernel.trail", len(w.publishers)))
	p.fill = w.overRows(p.fillRows)
	p.waiting.Store(2)
	for i := range p.frames {
		p.frames[i].publisher = p
	}
	w.publishers = append(w.publishers, p)
	return p
}

// Latest returns the newest frame, which is empty until a step has ended. The frame stays as it is
// until the next call. Latest may be called during Step, by one goroutine at a time.
func (p *Publisher) Latest() *Frame {
	if p.waiting.Load()&unread != 0 {
		p.reading = p.waiting.Swap(p.reading) &^ unread
	}
	return &p.frames[p.reading]
}

func (w *World) publishFrames() {
	for _, p := range w.publishers {
		f, n := &p.frames[p.writing], w.Len()
		f.Tick = w.tick + 1
		f.IDs, f.Prev, f.Pos, f.Heading = resized(f.IDs, n), resized(f.Prev, n), resized(f.Pos, n), resized(f.Heading, n)
		f.Radius, f.State, f.Jumped = resized(f.Radius, n), resized(f.State, n), resized(f.Jumped, n)
		for _, add := range p.chosen[len(f.columns):] {
			f.columns = append(f.columns, add())
		}
		for _, c := range f.columns {
			c.resize(n)
		}
		p.fill()
		p.writing = p.waiting.Swap(p.writing|unread) &^ unread
	}
}

func (p *Publisher) fillRows(s span) {
	f, a, trails := &p.frames[p.writing], &p.world.agents, p.trails.Rows()
	copy(f.IDs[s.lo:s.hi], a.table.IDs()[s.lo:])
	copy(f.Radius[s.lo:s.hi], a.radius.Rows()[s.lo:])
	copy(f.State[s.lo:s.hi], a.state.Rows()[s.lo:])
	for _, c := range f.columns {
		c.copyRows(s)
	}
	for row := s.lo; row < s.hi; row++ {
		t, pos := &trails[row], a.pos(row)
		if !t.known {
			t.pos = pos
		}
		_, faced := p.world.handlingAt(row)
		if heading := cmp.Or(faced, a.vel(row).Unit()); heading != (geom.Vec2{}) {
			t.heading = heading
		} else if t.heading == heading {
			t.heading = geom.V(1, 0)
		}
		f.Prev[row], f.Pos[row], f.Heading[row], f.Jumped[row] = t.pos, pos, t.heading, !t.known
		t.pos, t.known = pos, true
	}
}

func resized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// frameColumn is one frame's copy of a column of the game's.
type frameColumn interface {
	resize(n int)
	copyRows(s span)
}

type columnCopy[T any] struct {
	source *soa.Column[T]
	values []T
}

func (c *columnCopy[T]) resize(n int)    { c.values = resized(c.values, n) }
func (c *columnCopy[T]) copyRows(s span) { copy(c.values[s.lo:s.hi], c.source.Rows()[s.lo:]) }

// Published is a column of the game's that frames include.
type Published[T any] struct {
	publisher *Publisher
	index     int
}

// PublishColumn includes a column of the same World in a publisher's later frames. Call it between steps.
func PublishColumn[T any](p *Publisher, column *soa.Column[T]) Published[T] {
	p.world.mustBeBetweenSteps("PublishColumn")
	if column.Table() != p.world.agents.table {
		panic(fmt.Sprintf("kernel: column %q belongs to another World", column.Name()))
	}
	p.chosen = append(p.chosen, func() frameColumn { return &columnCopy[T]{source: column} })
	return Published[T]{p, len(p.chosen) - 1}
}

// In returns the column's values in a frame, or nil if that frame does not include them.
func (c Published[T]) In(f *Frame) []T {
	if f.publisher != c.publisher || c.index >= len(f.columns) {
		return nil
	}
	return f.columns[c.index].(*columnCopy[T]).values
}
