package mind

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
)

// Input is a number that each agent decides by. Set one of Column and Read.
type Input struct {
	Name string
	// Column returns every agent's value by row, as a column's Rows method does. It is the faster.
	Column func() []float32
	// Read returns one agent's value. It may be called from several goroutines at once.
	Read func(row int) float32
}

// CheckInputs refuses inputs that have no name of their own, or not exactly one source.
func CheckInputs(inputs []Input) error {
	err := check.Names("input", inputs, func(in Input) string { return in.Name })
	for _, in := range inputs {
		if (in.Column == nil) == (in.Read == nil) {
			err = cmp.Or(err, check.Invalid("input %q needs either a Column or a Read", in.Name))
		}
	}
	return err
}

// Fetch sets values[i] to the input of rows[i]. The rows ascend, and there is at least one.
func Fetch(in *Input, rows []int, values []float32) {
	values = values[:len(rows)]
	if in.Column == nil {
		for i, row := range rows {
			values[i] = in.Read(row)
		}
		return
	}
	column := in.Column()
	if first, last := rows[0], rows[len(rows)-1]; last-first == len(rows)-1 {
		copy(values, column[first:last+1:len(column)])
		return
	}
	for i, row := range rows {
		values[i] = column[row]
	}
}

// Count fills rows with those from first on, below end, and returns as many as it has filled.
func Count(rows []int, first, end int) []int {
	rows = rows[:min(len(rows), end-first)]
	for i := range rows {
		rows[i] = first + i
	}
	return rows
}
