package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/throng/throng/geom"
)

// Batch is the agents that one call of a stage serves. It is valid until that call returns.
//
// Its commands are checked at once, and carried out after the stage and its messages, in the order
// of the batches' rows. One whose agent or order has gone by then is dropped.
type Batch struct {
	View          // of all agents
	Rows   []int  // the rows to serve, ascending
	Tick   uint64 // how many steps were complete before this one
	Worker int    // below Config.Workers: an index for scratch memory, which must not affect a result

	*finder
	chunk     int
	stageKey  uint64
	source    rand.PCG
	random    *rand.Rand
	randomRow int
}

// fill takes the rows of a span that are due, and reports whether there are any.
// Turns go by the id's slot, which stays the same when rows move.
func (b *Batch) fill(s span, every uint32) bool {
	w := b.world
	b.View, b.Tick, b.chunk, b.randomRow = w.View(), w.tick, s.chunk, -1
	rows, n := resized(b.Rows, s.hi-s.lo), 0
	if every == 1 {
		for i := range rows {
			rows[i] = s.lo + i
		}
		b.Rows = rows
		return len(rows) > 0
	}
	// slot % every is turn if slot + every - turn is a multiple of every, which one product tells.
	// Rows fall due in no pattern, so the loop does not branch.
	inverse, shift := math.MaxUint64/uint64(every)+1, uint64(every)-w.tick%uint64(every)
	for i, slot := range w.agents.slot.Rows()[s.lo:s.hi] {
		rows[n] = s.lo + i
		if (uint64(slot)+shift)*inverse <= inverse-1 {
			n++
		}
	}
	b.Rows = rows[:n]
	return n > 0
}

// Rand returns random numbers that depend only on the seed, the stage, the tick and the id in a row.
// The sequence goes on while calls name the same row. NormFloat64 and ExpFloat64 use functions that
// differ between machines: keep them out of a lockstep game.
func (b *Batch) Rand(row int) *rand.Rand {
	if row != b.randomRow {
		b.randomRow = row
		// The first draws scramble the keys, so that neighbouring ids and ticks share no pattern.
		b.source.Seed(b.stageKey, b.Tick)
		b.source.Seed(b.source.Uint64(), uint64(b.IDs[row]))
		b.source.Seed(b.source.Uint64(), b.source.Uint64())
	}
	return b.random
}

type commandKind uint8

const (
	commandMove commandKind = iota
	commandMoveTo
	commandJoin
	commandTeleport
	commandGuide
	commandImpulse
	commandRemove
	commandSpawn // from here on, a command names no agent
	commandPlan
)

type command struct {
	kind  commandKind
	id    ID
	goal  Goal
	agent Agent // all of it to spawn; otherwise the point or the order
}

// Move is a deferred [World.Move] of one agent. To send many to one place, make an order and Join it.
func (b *Batch) Move(id ID, goal Goal) error {
	return b.queue(command{kind: commandMove, id: id, goal: goal}, b.world.checkGoal(&goal))
}

// MoveTo is a deferred [World.MoveEach] of one agent.
func (b *Batch) MoveTo(id ID, point geom.Vec2) error {
	return b.queue(command{kind: commandMoveTo, id: id, agent: Agent{Pos: point}}, checkGoalPoint(point))
}

// Join is a deferred [World.Join].
func (b *Batch) Join(order Order, id ID) error {
	return b.queue(command{kind: commandJoin, id: id, agent: Agent{Order: order}}, b.world.checkOrder(order))
}

// Teleport is a deferred [World.Teleport].
func (b *Batch) Teleport(id ID, pos geom.Vec2) error {
	return b.queue(command{kind: commandTeleport, id: id, agent: Agent{Pos: pos}}, b.world.checkPosition(pos))
}

// Guide is a deferred [World.Guide].
func (b *Batch) Guide(id ID, pos geom.Vec2) error {
	return b.queue(command{kind: commandGuide, id: id, agent: Agent{Pos: pos}}, b.world.checkGuide(pos))
}

// Impulse is a deferred [World.Impulse].
func (b *Batch) Impulse(id ID, velocity geom.Vec2) error {
	return b.queue(command{kind: commandImpulse, id: id, agent: Agent{Vel: velocity}}, b.world.checkImpulse(velocity))
}

// Remove is a deferred [World.Remove].
func (b *Batch) Remove(id ID) error { return b.queue(command{kind: commandRemove, id: id}, nil) }

// Spawn is a deferred [World.Spawn]; an EventSpawned tells the id. If its order has gone by then,
// the agent is idle. To fill in the game's columns as well, spawn from the handler of a [Message].
func (b *Batch) Spawn(agent Agent) error {
	return b.queue(command{kind: commandSpawn, agent: agent}, b.world.checkAgent(agent))
}

func (b *Batch) queue(c command, err error) error {
	if c.kind < commandSpawn {
		err = cmp.Or(b.world.checkIDs(c.id), err)
	}
	if err == nil {
		b.world.commands.Put(b.chunk, b.Worker, c)
	}
	return err
}

// obey carries out a command. Its values were checked when it was queued,
// so it can fail only by having gone stale, or in a world that is full.
func (w *World) obey(c command) {
	if c.kind < commandSpawn && !w.Alive(c.id) {
		return
	}
	switch c.kind {
	case commandMove:
		_ = w.Move([]ID{c.id}, c.goal)
	case commandMoveTo:
		_ = w.MoveEach([]ID{c.id}, []geom.Vec2{c.agent.Pos})
	case commandJoin:
		_ = w.Join(c.agent.Order, c.id)
	case commandTeleport:
		_ = w.Teleport(c.id, c.agent.Pos)
	case commandGuide:
		_ = w.Guide(c.id, c.agent.Pos)
	case commandImpulse:
		_ = w.Impulse(c.id, c.agent.Vel)
	case commandRemove:
		_ = w.Remove(c.id)
	case commandPlan:
		w.plan(c.agent)
	case commandSpawn:
		if c.agent.Order != 0 && w.checkOrder(c.agent.Order) != nil {
			c.agent.Order = 0
		}
		if _, err := w.Spawn(c.agent); err == nil {
			w.events = append(w.events, w.eventAt(w.Len()-1, EventSpawned))
		}
	}
}
