// Package kernel is the World that a game holds: agents, their orders, and the tick that moves them.
//
// A game goes through these, and docs/tutorial.md builds one:
//
//   - Make a World with [New], and give it the game's own data and logic with [AddColumn], [AddState],
//     [World.AddStage] and [AddMessage].
//   - Add agents with [World.Spawn]; [World.SpotsNear] finds room for them. Add buildings with [World.Place].
//   - Give them a [Goal] with [World.Move], or an order that lasts with [World.NewOrder].
//   - Call [World.Step] once for each Config.Dt, then act on [World.Events] and draw [World.View].
//   - Find targets with [World.Nearest], [World.Find] and [World.NearestEnemies].
//   - Save with [World.Save] and [Snapshot.WriteFile], and load with [LoadSnapshot] and [Open].
//   - When an agent does not move as you expect, ask [World.Explain].
//
// A call that returns an error has changed nothing.
//
// One goroutine at a time may use a World, with two exceptions. Methods that only read may be
// called by many goroutines at once between steps, and from parallel stages. A [Publisher] may
// be read at any time, even during [World.Step]. Worlds share nothing with each other.
package kernel

import (
	"errors"
	"fmt"
	"sync"
	"weak"

	"github.com/throng/throng/internal/workers"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// The causes of errors, for errors.Is.
var (
	ErrStale    = errors.New("removed, or never issued")
	ErrInvalid  = errors.New("invalid value")
	ErrLimit    = errors.New("limit reached")
	ErrClosed   = errors.New("the world is closed")
	ErrInStage  = errors.New("not allowed inside this stage: use the Batch, or a message")
	ErrNoRoutes = errors.New("this world has no routes: they need a map with cells, and the crowd model")
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// asInvalid gives the cause ErrInvalid to another package's refusal of an argument.
func asInvalid(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrInvalid, err)
}

// World is a simulation. Make one with New.
type World struct {
	config Config
	pool   *workers.Pool
	tick   uint64

	agents    agents
	orders    orders
	relations relations
	motion    *motion
	buried    *soa.Outbox[ID]  // the agents that are walking out of something solid in this tick
	edits     terrain.Follower // those that have not been searched for such agents
	routing
	influences influences

	events   []Event
	raised   *soa.Outbox[Event]
	commands *soa.Outbox[command]
	messages []func() // each delivers what was sent of one type

	*finder
	states []gameState
	guides *soa.Column[Guide] // nil until the game asks for it

	schedule
	snapshots
	publishers []*Publisher
	journal    *journal // nil unless the World is observed
	gameData   []gameData
	access     access
	closed     bool
	broken     bool // by a panic in a step
}

// access is how much of a World may be changed at the moment.
type access uint8

const (
	betweenSteps access = iota // everything
	inHandler                  // agents and orders, but not the list of stages
	inSerial                   // the same, while no row moves
	inParallel                 // nothing
)

// mapsInUse holds the Terrain of each World that is not closed.
var mapsInUse sync.Map

// New returns an empty World. Close it when done.
func New(config Config) (*World, error) {
	config, err := config.resolve()
	if err != nil {
		return nil, err
	}
	if _, taken := mapsInUse.LoadOrStore(weak.Make(config.Terrain), true); taken {
		return nil, invalid("the Terrain belongs to another World, which edits it: give this one a Clone")
	}
	w := &World{
		config:    config,
		pool:      workers.New(config.Workers),
		edits:     config.Terrain.Follow(),
		agents:    newAgents(config.Capacity),
		orders:    orders{handles: soa.NewTable()},
		relations: defaultRelations(),
		buried:    soa.NewOutbox[ID](config.Workers),
		raised:    soa.NewOutbox[Event](config.Workers),
		commands:  soa.NewOutbox[command](config.Workers),
	}
	w.finder = newFinder(w)
	if err = w.startRouting(); err == nil {
		w.motion, err = newMotion(w)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	w.leaveWorkingsUnhashed()
	w.planTick()
	return w, nil
}

// Close ends the World's goroutines. The World can still be read, but no longer changed.
// Closing it again does nothing. Close panics if it is called during a step.
func (w *World) Close() {
	if w.access != betweenSteps {
		panic("kernel: Close called during Step")
	}
	if !w.closed {
		mapsInUse.Delete(weak.Make(w.config.Terrain))
	}
	w.closed = true
	w.pool.Close()
}

// Config returns the World's configuration, with Terrain, Dt, Workers and ISA filled in.
func (w *World) Config() Config { return w.config }

// Tick returns the number of steps that are complete.
func (w *World) Tick() uint64 { return w.tick }

// allow refuses a change that is safe only up to the given access.
func (w *World) allow(limit access) error {
	switch {
	case w.closed:
		return ErrClosed
	case w.access > limit:
		return ErrInStage
	}
	return nil
}

// Hash returns a checksum of all simulation state, the game's own columns included. The same
// calls give the same hash whatever the machine, the back end and the number of workers.
// It changes no result, but may not run at the same time as another call.
func (w *World) Hash() uint64 { return w.visiting().Hash(w.visitAll) }
