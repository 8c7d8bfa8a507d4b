package kernel

import (
	"fmt"
	"slices"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// gameState is simulation state of the game's own that is not kept for each agent.
type gameState struct {
	name  string
	visit func(*state.Visitor)
}

// AddState makes a slice of the game's own part of the hash and of snapshots, whatever length it has by then.
// Restore overwrites the slice, unless the snapshot lacks it. It panics if the name is taken or T holds a pointer.
func AddState[T any](w *World, name string, values *[]T) {
	addState[T](w, name, func(v *state.Visitor) {
		if v.Has(name) {
			state.Slice(v, name, values)
		}
	})
	w.gameData = append(w.gameData, stateData(name, values))
}

// FollowTerrain returns a Follower of the terrain's edits that is part of the hash and of snapshots,
// under a name like that of a state. It panics if the name is taken.
func (w *World) FollowTerrain(name string) *terrain.Follower {
	edits := w.config.Terrain.Follow()
	addState[terrain.Change](w, name, func(v *state.Visitor) { edits.Visit(v, name, w.config.Terrain) })
	return &edits
}

func addState[T any](w *World, name string, visit func(*state.Visitor)) {
	w.mustBeBetweenSteps("AddState")
	if w.hasState(name) || w.isCarried(state.Key{Scope: stateScope, Name: name}) {
		panic(fmt.Sprintf("kernel: there is state named %q already", name))
	}
	w.gameDigest += digestOf[T](stateScope, name)
	w.states = append(w.states, gameState{name, visit})
}

func (w *World) hasState(name string) bool {
	return slices.ContainsFunc(w.states, func(s gameState) bool { return s.name == name })
}

// Runner lends the World's workers for a job over things other than agents, between steps or in a serial
// stage. The job may do what a parallel stage may. From a parallel stage, it runs on the caller alone, as worker 0.
func (w *World) Runner() soa.Runner { return lentWorkers{w} }

type lentWorkers struct{ world *World }

func (l lentWorkers) Workers() int { return l.world.pool.Workers() }

func (l lentWorkers) For(chunks int, job func(chunk, worker int)) {
	w := l.world
	run, before := w.freeWorkers(), w.access
	if before != inParallel {
		w.access = inParallel
		defer func() { w.access = before }()
	}
	run.For(chunks, job)
}
