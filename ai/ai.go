// Package ai holds the types that the decision packages below it share. Each of those repeats the ones that it
// uses under names of its own, such as bt.Config and bt.Who, so a game seldom imports this one.
//
// docs/decisions.md compares the packages.
package ai

import (
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/kernel"
)

// Config says when agents think. The zero Config works.
type Config struct {
	// Name labels the stage and its state. The default is the package's name, so a second
	// definition in one World needs a name of its own.
	Name string
	// Every staggers the thinking: each agent thinks once in this many ticks. Zero means 1.
	Every int
	// Serial has all thinking done on one goroutine, where it may do what a serial stage may.
	Serial bool
}

// Agent is whom a callback is about.
type Agent struct {
	ID   kernel.ID
	Row  int // in the World's columns, or in the caller's own without a World; -1 once it has been removed
	Tick uint64
	// Batch is set while a World's stage thinks. It is nil in hooks, which use the World directly.
	Batch *kernel.Batch
}

// Input is a number that each agent decides by. Set one of Column and Read.
type Input struct {
	Name string
	// Column returns every agent's value by row, as a column's Rows method does. It is the faster.
	Column func() []float32
	// Read returns one agent's value. It may be called from several goroutines at once.
	Read func(row int) float32
}

// Status is what has come of something that an agent does.
type Status uint8

// The statuses.
const (
	Idle Status = iota
	Success
	Failure
	Running
	Halted
)

// String returns the status in lower case.
func (s Status) String() string {
	return enum.Name(s, "idle", "success", "failure", "running", "halted")
}
