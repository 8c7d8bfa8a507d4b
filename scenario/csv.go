package scenario

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// The columns of an agent file.
const (
	colX = iota
	colY
	colVX
	colVY
	colRadius
	colMaxSpeed
	colGoalX
	colGoalY
	columnCount
)

var columns = [columnCount]struct {
	name string
	span
}{
	{"x", coordinate}, {"y", coordinate}, {"vx", velocity}, {"vy", velocity},
	{"radius", bodyRadius}, {"max_speed", speed}, {"goal_x", coordinate}, {"goal_y", coordinate},
}

// maxTitleLines is how far down the header row is looked for.
const maxTitleLines = 20

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	nameSpacing  = strings.NewReplacer(" ", "", "_", "", "-", "")
	numberSigns  = strings.NewReplacer(",", ".", "−", "-")
	groupedWhole = regexp.MustCompile(`^\D?[1-9]\d{0,2},\d{3}$`)
)

// agentFile reads a table of agents, as a program or a spreadsheet saves it.
type agentFile struct {
	name      string
	separator rune
	header    int // its line
	width     int
	field     [columnCount]int // where each column is, or -1
	ignored   []string         // the names of other columns

	// A file has one decimal mark. These are the first numbers that show which.
	withPoint, withComma, ambiguous string
	ambiguousLine                   int
}

// read returns the file's agents. A value that a row lacks is that of template.
func (f *agentFile) read(text string, template agent) ([]agent, error) {
	body, err := f.findHeader(lineEnds.Replace(text))
	if err != nil {
		return nil, &Error{f.name, f.header, err}
	}
	var agents []agent
	for rows := newRows(body, f.separator); ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, &Error{f.name, f.header + fault.StartLine, fault.Err}
		}
		if blank(row) {
			continue
		}
		line, _ := rows.FieldPos(0)
		a := template
		line += f.header
		a.line = int32(line)
		if len(agents) == kernel.MaxAgents {
			return nil, &Error{f.name, line, errTooMany}
		}
		if err := f.readRow(row, &a); err != nil {
			return nil, &Error{f.name, line, err}
		}
		agents = append(agents, a)
	}
	if f.ambiguous != "" && f.withComma == "" {
		return nil, &Error{f.name, f.ambiguousLine, fmt.Errorf(
			"the comma in %q may mark decimals or thousands: write numbers as 1.234 or 1234", f.ambiguous)}
	}
	if len(agents) == 0 {
		return nil, &Error{f.name, f.header, errors.New("there are no agents below the header")}
	}
	return agents, nil
}

func newRows(text string, separator rune) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t' // It would swallow empty fields.
	return rows
}

func blank(fields []string) bool {
	return !slices.ContainsFunc(fields, func(s string) bool { return strings.TrimSpace(s) != "" })
}

func columnNamed(name string) int {
	name = nameSpacing.Replace(strings.TrimSpace(name))
	for c, column := range columns {
		if strings.EqualFold(name, nameSpacing.Replace(column.name)) {
			return c
		}
	}
	return -1
}

// findHeader takes the first line that names x and y, and returns the text below it.
func (f *agentFile) findHeader(text string) (body string, err error) {
	for f.header = 1; f.header <= maxTitleLines; f.header++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, f.separator = range ",;\t" {
			names, _ := newRows(line, f.separator).Read() // A title need not be valid CSV.
			has := func(c int) bool {
				return slices.ContainsFunc(names, func(s string) bool { return columnNamed(s) == c })
			}
			if has(colX) && has(colY) {
				return text, f.readHeader(names)
			}
		}
	}
	f.header = 1
	return "", errors.New("there is no header row that names the columns x and y, separated by commas, semicolons or tabs")
}

func (f *agentFile) readHeader(names []string) error {
	for c := range f.field {
		f.field[c] = -1
	}
	f.width = len(names)
	for i, name := range names {
		switch c := columnNamed(name); {
		case c >= 0 && f.field[c] >= 0:
			return fmt.Errorf("there are two columns named %s", columns[c].name)
		case c >= 0:
			f.field[c] = i
		case strings.TrimSpace(name) != "":
			f.ignored = append(f.ignored, name)
		}
	}
	if (f.field[colGoalX] < 0) != (f.field[colGoalY] < 0) {
		return errors.New("a goal needs both columns, goal_x and goal_y")
	}
	return nil
}

func (f *agentFile) readRow(row []string, a *agent) error {
	if len(row) <= slices.Max(f.field[:]) {
		return fmt.Errorf("the row has %d fields and the header %d", len(row), f.width)
	}
	if len(row) > f.width && !blank(row[f.width:]) {
		return fmt.Errorf("the row has %d fields and the header %d; with decimal commas, separate fields by semicolons",
			len(row), f.width)
	}
	value := [columnCount]float32{colRadius: a.radius, colMaxSpeed: a.maxSpeed}
	var given [columnCount]bool
	for c, field := range f.field {
		if field < 0 {
			continue
		}
		cell := strings.TrimSpace(row[field])
		if given[c] = cell != ""; !given[c] && c > colY {
			continue
		}
		var ok bool
		if value[c], ok = columns[c].parse(numberSigns.Replace(cell)); !ok {
			return fmt.Errorf("%s must be %s, not %q", columns[c].name, columns[c].want, cell)
		}
		if err := f.noteMark(cell, int(a.line)); err != nil {
			return err
		}
	}
	if given[colGoalX] != given[colGoalY] {
		return errors.New("a goal needs both goal_x and goal_y")
	}
	a.pos, a.vel = geom.V(value[colX], value[colY]), geom.V(value[colVX], value[colVY])
	a.radius, a.maxSpeed = value[colRadius], value[colMaxSpeed]
	a.goal, a.ownGoal = geom.V(value[colGoalX], value[colGoalY]), given[colGoalX]
	return nil
}

// noteMark refuses a file with both decimal marks, as one of them may group thousands.
func (f *agentFile) noteMark(cell string, line int) error {
	switch {
	case strings.Contains(cell, "."):
		f.withPoint = cmp.Or(f.withPoint, cell)
	case f.withComma != "" || !strings.Contains(cell, ","):
	case f.separator == ';' || !groupedWhole.MatchString(cell):
		f.withComma = cell
	case f.ambiguous == "":
		f.ambiguous, f.ambiguousLine = cell, line
	}
	if f.withPoint != "" && f.withComma != "" {
		return fmt.Errorf("the file has both %q and %q: use one decimal mark and no thousands separator",
			f.withPoint, f.withComma)
	}
	return nil
}
