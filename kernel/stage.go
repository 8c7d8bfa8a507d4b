package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/throng/throng/soa"
)

// Stage is work of the game's own, which runs in every tick after the agents have moved.
type Stage struct {
	// Name labels the stage in timings and profiles, and keys its random numbers.
	Name string
	// Every staggers the stage: each tick serves one in Every of the agents, and each agent is served
	// exactly once in Every ticks. Zero means 1.
	Every int
	// Serial makes Run be called exactly once a tick, with all the rows that are due, even if none are.
	// It may then write any row, and call any method of the World that changes it but Spawn and Remove.
	Serial bool
	// NoRows is Serial for a stage that serves no agents: Rows stays empty, which saves listing them.
	NoRows bool
	// Run is otherwise called on several goroutines at once, each with some of the rows. It may write
	// the game's columns in those rows, and read whatever no other call writes.
	Run func(*Batch)
}

// AddStage adds a stage after those added before it.
func (w *World) AddStage(s Stage) error {
	if err := cmp.Or(w.allow(betweenSteps), checkRange("Every", s.Every, 0, math.MaxInt32)); err != nil {
		return err
	}
	if s.Name == "" || s.Run == nil {
		return invalid("a stage needs a Name and a Run")
	}
	if slices.ContainsFunc(w.times, func(t StageTime) bool { return t.Name == s.Name }) {
		return invalid("there is a stage named %q already", s.Name)
	}
	w.insertStage(len(w.stages)-1, s.Name, w.gameStage(s))
	return nil
}

// rowsPerBatch is small because a game may spend microseconds on an agent.
const rowsPerBatch = 256

func (w *World) gameStage(s Stage) func() {
	every := uint32(max(s.Every, 1))
	var key soa.Hasher
	soa.Hash(&key, []byte(s.Name)...)
	soa.Hash(&key, w.config.Seed)
	batches := make([]*Batch, w.config.Workers)
	for i := range batches {
		b := &Batch{Worker: i, finder: w.finder, stageKey: key.Sum64()}
		b.random = rand.New(&b.source)
		batches[i] = b
	}
	serve := func(rows span) {
		if b := batches[rows.worker]; b.fill(rows, every) || s.Serial || s.NoRows {
			s.Run(b)
		}
	}
	run, during := w.anticipate(w.overChunks(rowsPerBatch*int(min(every, 8)), serve)), inParallel
	if s.Serial {
		run, during = func() { serve(span{hi: w.Len()}) }, inSerial
	}
	if s.NoRows {
		run, during = func() { serve(span{}) }, inSerial
	}
	return func() {
		w.access = during
		run()
		w.access = inHandler
		for _, deliver := range w.messages {
			deliver()
		}
		w.commands.Drain(w.obey)
	}
}

// Message carries values of one type out of a stage, to act on agents other than a Batch's own.
type Message[T any] struct{ outbox *soa.Outbox[T] }

// AddMessage registers a type of message. After each stage, handle gets the values that were sent in it,
// one at a time, in the order of the batches' rows. It may write any row, and spawn, remove and order
// agents; so an agent that a value names may be gone.
func AddMessage[T any](w *World, handle func(T)) Message[T] {
	w.mustBeBetweenSteps("AddMessage")
	outbox := soa.NewOutbox[T](w.config.Workers)
	w.messages = append(w.messages, func() { outbox.Drain(handle) })
	return Message[T]{outbox}
}

// Send queues a value for the end of the stage.
func (m Message[T]) Send(b *Batch, value T) { m.outbox.Put(b.chunk, b.Worker, value) }
