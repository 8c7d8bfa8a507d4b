package rule

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

const blank = -1

// sheet is one table, understood.
type sheet struct {
	name       string
	conditions []condition
	next       [][]int16 // by state, and then by condition
	plain      string    // as CSV that is the same however the file was saved
}

// sheetReader knows which field of a row is what.
type sheetReader struct {
	*vocabulary
	*sheet
	file   *textfile.Table
	key    int   // the field that names the row's state
	fields []int // of the conditions
	lines  []int // by state, and last for the row of all states; zero if it has no row
}

func isStateHeading(heading string) bool {
	return slices.Contains([]string{"state", "states"}, textfile.Fold(heading))
}

// isNote reports whether a column is only for people.
func isNote(text string) bool {
	return strings.HasPrefix(text, "#") || slices.Contains([]string{"note", "notes", "comment", "comments", "remark", "remarks", "description"}, textfile.Fold(text))
}

func (v *vocabulary) read(table Table) (*sheet, error) {
	text, err := textfile.Read(strings.NewReader(table.CSV), table.Name, maxFileSize)
	if err != nil {
		return nil, err
	}
	file, err := textfile.FindTable(table.Name, text, `"state" and then the conditions`, func(names []string) bool {
		return slices.ContainsFunc(names, isStateHeading) && slices.ContainsFunc(names, func(name string) bool { return name != "" && !isStateHeading(name) })
	})
	if err != nil {
		return nil, err
	}
	rows := len(v.States) + 1
	r := sheetReader{vocabulary: v, sheet: &sheet{name: table.Name, next: make([][]int16, rows)}, file: file, lines: make([]int, rows)}
	for err = r.header(); err == nil; {
		err = r.row()
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if slices.Max(r.lines) == 0 {
		return nil, file.Errorf("the table has no rows")
	}
	r.finish()
	return r.sheet, nil
}

// fault names a cell of the last row read, as a spreadsheet does.
func (r *sheetReader) fault(field int, format string, args ...any) error {
	letters := ""
	for n := field + 1; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return r.file.Errorf("cell %s%d: %w", letters, r.file.Row, fmt.Errorf(format, args...))
}

func (r *sheetReader) header() error {
	r.key = slices.IndexFunc(r.file.Header, isStateHeading)
	for field, heading := range r.file.Header {
		if field == r.key || heading == "" || isNote(heading) {
			continue
		}
		c, err := r.condition(heading, r.file.Digits)
		if err != nil {
			return r.fault(field, "%w", err)
		}
		if len(r.conditions) == MaxColumns {
			return r.fault(field, "there are more than %d conditions", MaxColumns)
		}
		r.conditions, r.fields = append(r.conditions, c), append(r.fields, field)
	}
	if len(r.conditions) == 0 {
		return r.file.Errorf("the table has no conditions")
	}
	for state := range r.next {
		r.next[state] = slices.Repeat([]int16{blank}, len(r.conditions))
	}
	return nil
}

func (r *sheetReader) row() error {
	cells, err := r.file.Next(1)
	if err != nil || strings.HasPrefix(cells[r.key], "#") {
		return err
	}
	state := len(r.States)
	if cells[r.key] != "*" {
		if state, err = r.stateIn(cells, r.key); err != nil {
			return err
		}
	}
	if r.lines[state] != 0 {
		return r.fault(r.key, "%s has a row on line %d already", cells[r.key], r.lines[state])
	}
	r.lines[state] = r.file.Line
	for field, cell := range cells {
		column := slices.Index(r.fields, field)
		switch {
		case textfile.Fold(cell) == "":
		case r.file.Header[field] == "":
			return r.fault(field, "%q is in a column that has no condition", cell)
		case column >= 0:
			next, err := r.stateIn(cells, field)
			if err != nil {
				return err
			}
			r.next[state][column] = int16(next)
		}
	}
	return nil
}

func (r *sheetReader) stateIn(cells []string, field int) (int, error) {
	state, ok := r.states[textfile.Fold(cells[field])]
	if !ok {
		return 0, r.fault(field, "there is no state named %q", cells[field])
	}
	return state, nil
}

// finish fills blank cells from the row of all states, and writes the plain CSV.
func (r *sheetReader) finish() {
	common := r.next[len(r.States)]
	r.next = r.next[:len(r.States)]
	records := [][]string{{"state"}}
	for _, c := range r.conditions {
		records[0] = append(records[0], c.plain)
	}
	for state, row := range r.next {
		record := append(make([]string, 0, len(row)+1), r.States[state].Name)
		for column := range row {
			if row[column] == blank {
				row[column] = common[column]
			}
			if record = append(record, ""); row[column] != blank {
				record[column+1] = r.States[row[column]].Name
			}
		}
		records = append(records, record)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // a Builder never fails
	r.plain = text.String()
}

func isReserved(heading string) bool { return isNote(heading) || isStateHeading(heading) }
