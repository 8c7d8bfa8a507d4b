package mind

import (
	"cmp"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
)

// CheckInputs refuses inputs that have no name of their own, or not exactly one source.
func CheckInputs(inputs []ai.Input) error {
	err := check.Names("input", inputs, func(in ai.Input) string { return in.Name })
	for _, in := range inputs {
		if (in.Column == nil) == (in.Read == nil) {
			err = cmp.Or(err, check.Invalid("input %q needs either a Column or a Read", in.Name))
		}
	}
	return err
}

// Fetch sets values[i] to the input of rows[i]. The rows ascend, and there is at least one.
func Fetch(in *ai.Input, rows []int, values []float32) {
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
