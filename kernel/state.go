package kernel

import (
	"fmt"
	"slices"

	"github.com/throng/throng/soa"
)

// gameState is simulation state of the game's own that is not kept for each agent.
type gameState struct {
	name   string
	values any // a pointer to a slice
	hash   func(*soa.Hasher)
}

// AddState makes a slice of the game's own count towards the hash, whatever length it has by then.
// It panics if the name is taken or T holds a pointer.
func AddState[T any](w *World, name string, values *[]T) {
	w.mustBeBetweenSteps("AddState")
	if slices.ContainsFunc(w.states, func(s gameState) bool { return s.name == name }) {
		panic(fmt.Sprintf("kernel: there is state named %q already", name))
	}
	soa.Hash[T](new(soa.Hasher)) // refuses a type that is not plain
	w.states = append(w.states, gameState{name, values, func(h *soa.Hasher) { soa.Hash(h, *values...) }})
	w.gameData = append(w.gameData, stateData(name, values))
}

func (w *World) hashStates(h *soa.Hasher) {
	for _, s := range w.states {
		s.hash(h)
	}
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
