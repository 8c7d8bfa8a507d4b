// Package kernels holds the inner loop of thinking. docs/kernels.md describes its language.
package kernels

import "github.com/throng/throng/internal/lanes"

// Block is how many agents one call handles at most, and the stride of the inputs.
const Block = 256

// Test fails the columns Inside if the input that starts at Input is from Low to High, and else those Outside.
type Test struct {
	Input           int
	Low, High       float32
	Inside, Outside int32
}

// Glance is the part of an agent's memory that tells whether anything can happen to it.
type Glance struct {
	State, Since, Events int32
	A, B, C              int32 // the rest
}

// Sifting is the tables, with their columns in two halves of 32, and a block of agents.
type Sifting struct {
	Tests           []Test
	LowTests        int // how many of them are for the first half
	Columns, States int
	LastState       int32
	// By state, and at least [lanes.LookupSize] long.
	LeavingLow, LeavingHigh []int32   // the columns that lead elsewhere by thresholds alone
	Soonest                 []float32 // the shortest timer

	Size, First int     // First is the first row if the rest follow it, and otherwise -1 and they are in Rows
	Rows        []int32 // with junk after Size
	LastRow     int32
	Now         int32
	Dt          float32
	Memories    []Glance
	Inputs      []float32

	// The agents to whom something may happen: how many, their rows, and the columns whose thresholds they do not meet.
	Count, Due, FailedLow, FailedHigh []int32
}

func (s *Sifting) failed(first, end, i int) int32 {
	failed := int32(0)
	for n := first; n < end; n++ {
		value, columns := lanes.Load(s.Inputs, s.Tests[n].Input+i), s.Tests[n].Outside
		if value >= s.Tests[n].Low && value <= s.Tests[n].High {
			columns = s.Tests[n].Inside
		}
		failed |= columns
	}
	return failed
}

// sift tests all thresholds, and passes over the agents to whom nothing can happen.
//
//lanes:kernel
func (s *Sifting) sift() {
	count := 0
	for i := 0; i < s.Size; i += lanes.Width() {
		row := lanes.Load(s.Rows, i)
		if s.First >= 0 {
			row = lanes.Index(s.First + i)
		}
		m := s.Memories[min(row, s.LastRow)]
		state := max(min(m.State, s.LastState), 0)
		low, high := s.failed(0, s.LowTests, i), int32(0)
		causes := lanes.Lookup(s.LeavingLow, s.States, state)&^low | m.Events
		if s.Columns > 32 {
			high = s.failed(s.LowTests, len(s.Tests), i)
			causes |= lanes.Lookup(s.LeavingHigh, s.States, state) &^ high
		}
		ticks := s.Now - m.Since
		late := ticks < 0 || (float32(ticks)+1)*s.Dt > lanes.Lookup(s.Soonest, s.States, state)
		due := (causes != 0 || late) && lanes.Index(i) < int32(s.Size)
		lanes.Pack(s.Due, count, due, row)
		lanes.Pack(s.FailedLow, count, due, low)
		if s.Columns > 32 {
			lanes.Pack(s.FailedHigh, count, due, high)
		}
		count += lanes.Count(due)
	}
	lanes.Store(s.Count, 0, int32(count))
}
