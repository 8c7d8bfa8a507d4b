package textfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// MaxTitleLines is how far down the header row is looked for.
const MaxTitleLines = 20

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	numberSigns  = strings.NewReplacer(",", ".", "−", "-")
	groupedWhole = regexp.MustCompile(`^\D?[1-9]\d{0,2},\d{3}$`)
)

// Table reads CSV as a program or a spreadsheet saves it: with commas, semicolons or tabs, titles
// above the header, blank rows, and either decimal mark.
type Table struct {
	Header     []string // the columns' names, without the space round them
	HeaderLine int
	Line       int // of the last row read
	Row        int // the same as a spreadsheet counts, in which a cell may have several lines

	above, wraps int // the lines before those of rows, and the line breaks in cells so far

	name string
	rows *csv.Reader

	// A file has one decimal mark. These are the first numbers that show which.
	withPoint, withComma, ambiguous string
	ambiguousLine                   int
}

// NewTable takes as its header the first line of decoded text that has all the required columns,
// whose names are compared as by Fold.
func NewTable(name, text string, required ...string) (*Table, error) {
	return FindTable(name, text, "the columns "+strings.Join(required, " and "), func(names []string) bool {
		return !slices.ContainsFunc(required, func(column string) bool { return indexOf(names, column) < 0 })
	})
}

// FindTable takes as its header the first line that isHeader accepts. The error for a text without
// one says that no row names what.
func FindTable(name, text, what string, isHeader func(names []string) bool) (*Table, error) {
	text = lineEnds.Replace(text)
	rest := text
	for above := range MaxTitleLines {
		for _, separator := range ",;\t" {
			t := &Table{name: name, above: above, rows: newRows(rest, separator)}
			names, err := t.rows.Read()
			if err != nil { // A title need not be valid CSV.
				continue
			}
			t.wraps = wrapsIn(text[:len(text)-len(rest)], separator)
			if t.count(names); !blank(names) && isHeader(names) {
				t.Header, t.HeaderLine = slices.Clone(names), t.Line
				return t, nil
			}
		}
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return nil, Errorf(name, 1, "there is no header row that names %s, separated by commas, semicolons or tabs", what)
}

func newRows(text string, separator rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t' // It would swallow empty fields.
	return rows
}

// count notes where the row that has just been read is.
func (t *Table) count(row []string) {
	line, _ := t.rows.FieldPos(0)
	t.Line, t.Row = t.above+line, t.above+line-t.wraps
	for _, field := range row {
		t.wraps += strings.Count(field, "\n")
	}
}

// wrapsIn counts the line breaks in the cells of titles, as far as those are CSV.
func wrapsIn(titles string, separator rune) int {
	t := Table{rows: newRows(titles, separator)}
	for row, err := t.rows.Read(); err == nil; row, err = t.rows.Read() {
		t.count(row)
	}
	return t.wraps
}

// blank trims the fields, and reports whether nothing is left.
func blank(fields []string) bool {
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return !slices.ContainsFunc(fields, func(s string) bool { return s != "" })
}

func indexOf(names []string, column string) int {
	column = Fold(column)
	return slices.IndexFunc(names, func(name string) bool { return Fold(name) == column })
}

// Column returns the place of a column in each row, or -1. Two of one name are an error.
func (t *Table) Column(name string) (int, error) {
	i := indexOf(t.Header, name)
	if i >= 0 && indexOf(t.Header[i+1:], name) >= 0 {
		return i, Errorf(t.name, t.HeaderLine, "there are two columns named %s", name)
	}
	return i, nil
}

// Next returns the trimmed fields of the next row that is not blank, valid until the next call, or
// io.EOF. The row must have at least need fields; it is then padded to the header's width.
func (t *Table) Next(need int) ([]string, error) {
	for {
		row, err := t.rows.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, &Error{t.name, t.above + fault.StartLine, fault.Err}
		}
		if errors.Is(err, io.EOF) && t.ambiguous != "" && t.withComma == "" {
			return nil, Errorf(t.name, t.ambiguousLine,
				"the comma in %q may mark decimals or thousands: write numbers as 1.234 or 1234", t.ambiguous)
		}
		if err != nil {
			return nil, err
		}
		if t.count(row); !blank(row) {
			return t.fit(row, need)
		}
	}
}

func (t *Table) fit(row []string, need int) ([]string, error) {
	width := len(t.Header)
	if len(row) < need {
		return nil, t.Errorf("the row has %d fields and the header %d", len(row), width)
	}
	if len(row) > width && !blank(row[width:]) {
		return nil, t.Errorf("the row has %d fields and the header %d; with decimal commas, separate fields by semicolons",
			len(row), width)
	}
	return append(row, make([]string, max(width-len(row), 0))...)[:width], nil
}

// Digits returns a number of the last row as strconv reads it. It refuses a file with both decimal
// marks, as one of them may group thousands; Next does so at the end if a comma stayed ambiguous.
func (t *Table) Digits(number string) (string, error) {
	switch {
	case strings.Contains(number, "."):
		t.withPoint = cmp.Or(t.withPoint, number)
	case t.withComma != "" || !strings.Contains(number, ","):
	case t.rows.Comma == ';' || !groupedWhole.MatchString(number):
		t.withComma = number
	case t.ambiguous == "":
		t.ambiguous, t.ambiguousLine = number, t.Line
	}
	if t.withPoint != "" && t.withComma != "" {
		return "", t.Errorf("the file has both %q and %q: use one decimal mark and no thousands separator",
			t.withPoint, t.withComma)
	}
	return numberSigns.Replace(number), nil
}

// Errorf returns a fault of the last row read, or of the header before any.
func (t *Table) Errorf(format string, args ...any) error {
	return &Error{t.name, t.Line, fmt.Errorf(format, args...)}
}
