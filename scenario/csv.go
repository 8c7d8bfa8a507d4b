package scenario

import (
	"errors"
	"io"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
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

// agentFile reads a table of agents.
type agentFile struct {
	*textfile.Table
	field [columnCount]int // where each column is, or -1
}

func openAgentFile(name, text string) (f agentFile, err error) {
	if f.Table, err = textfile.NewTable(name, text, "x", "y"); err != nil {
		return f, err
	}
	for c, column := range columns {
		if f.field[c], err = f.Column(column.name); err != nil {
			return f, err
		}
	}
	if (f.field[colGoalX] < 0) != (f.field[colGoalY] < 0) {
		return f, f.Errorf("a goal needs both columns, goal_x and goal_y")
	}
	return f, nil
}

// ignored returns the names of the columns that mean nothing here.
func (f *agentFile) ignored() (names []string) {
	for i, name := range f.Header {
		if name != "" && !slices.Contains(f.field[:], i) {
			names = append(names, name)
		}
	}
	return names
}

// read returns the file's agents. A value that a row lacks is that of template.
func (f *agentFile) read(template agent) ([]agent, error) {
	var agents []agent
	for need := slices.Max(f.field[:]) + 1; ; {
		row, err := f.Next(need)
		switch {
		case errors.Is(err, io.EOF) && len(agents) == 0:
			return nil, f.Errorf("there are no agents below the header")
		case errors.Is(err, io.EOF):
			return agents, nil
		case err != nil:
			return nil, err
		case len(agents) == kernel.MaxAgents:
			return nil, f.Errorf("%w", errTooMany)
		}
		a := template
		a.line = int32(f.Line)
		if err := f.readRow(row, &a); err != nil {
			return nil, err
		}
		agents = append(agents, a)
	}
}

func (f *agentFile) readRow(row []string, a *agent) error {
	value := [columnCount]float32{colRadius: a.radius, colMaxSpeed: a.maxSpeed}
	var given [columnCount]bool
	for c, field := range f.field {
		if field < 0 {
			continue
		}
		cell := row[field]
		if given[c] = cell != ""; !given[c] && c > colY {
			continue
		}
		digits, err := f.Digits(cell)
		if err != nil {
			return err
		}
		var ok bool
		if value[c], ok = columns[c].parse(digits); !ok {
			return f.Errorf("%s must be %s, not %q", columns[c].name, columns[c].want, cell)
		}
	}
	if given[colGoalX] != given[colGoalY] {
		return f.Errorf("a goal needs both goal_x and goal_y")
	}
	a.pos, a.vel = geom.V(value[colX], value[colY]), geom.V(value[colVX], value[colVY])
	a.radius, a.maxSpeed = value[colRadius], value[colMaxSpeed]
	a.goal, a.ownGoal = geom.V(value[colGoalX], value[colGoalY]), given[colGoalX]
	return nil
}
