// Package kernels holds the inner loop of testing thresholds. docs/kernels.md describes its language.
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

// Testing is the tests of up to 32 columns, and a block of agents.
type Testing struct {
	Size   int
	Tests  []Test
	Inputs []float32
	Failed []int32 // a bit for each column
}

// run finds the columns whose thresholds each agent does not meet.
//
//lanes:kernel
func (t *Testing) run() {
	for i := 0; i < t.Size; i += lanes.Width() {
		failed := int32(0)
		for n := 0; n < len(t.Tests); n++ {
			value, columns := lanes.Load(t.Inputs, t.Tests[n].Input+i), t.Tests[n].Outside
			if value >= t.Tests[n].Low && value <= t.Tests[n].High {
				columns = t.Tests[n].Inside
			}
			failed |= columns
		}
		lanes.Store(t.Failed, i, failed)
	}
}
