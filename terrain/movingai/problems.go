package movingai

import (
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

// Problem is one row of a .scen file.
type Problem struct {
	Line        int    // in the file
	Bucket      int    // a class of problems of about one length
	Map         string // as the file names it, which is often no longer where the map is
	Size        image.Point
	Start, Goal image.Point
	Optimal     float64 // the length of the shortest 8-way path that cuts no corner, in cells
}

// LoadProblems reads a .scen file.
func LoadProblems(path string) ([]Problem, error) { return textfile.With(path, ReadProblems) }

// ReadProblems reads the rows of a .scen file. Errors start with name and the line.
func ReadProblems(r io.Reader, name string) ([]Problem, error) {
	lines := textfile.NewLines(r, name)
	header, err := lines.Need(`the line "version 1"`)
	if err != nil {
		return nil, err
	}
	if version := strings.Join(strings.Fields(strings.ToLower(header)), " "); version != "version 1" && version != "version 1.0" {
		return nil, lines.Errorf(`a Moving AI scenario starts with "version 1", not %.40q`, header)
	}
	var problems []Problem
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return problems, nil
		}
		if err != nil {
			return nil, err
		}
		p, err := parseProblem(strings.Fields(line))
		if err != nil {
			return nil, lines.Errorf("%w", err)
		}
		p.Line = lines.Number
		problems = append(problems, p)
	}
}

var columns = []string{"bucket", "map", "width", "height", "start x", "start y", "goal x", "goal y", "length"}

func parseProblem(fields []string) (Problem, error) {
	var p Problem
	spaces := len(fields) - len(columns) // in the map's path
	if spaces < 0 {
		return p, fmt.Errorf("the row has %d of the %d columns: %s", len(fields), len(columns), strings.Join(columns, ", "))
	}
	p.Map = strings.Join(fields[1:2+spaces], " ")
	fields = slices.Delete(fields, 2, 2+spaces)
	var err error
	for i, number := range []*int{&p.Bucket, nil, &p.Size.X, &p.Size.Y, &p.Start.X, &p.Start.Y, &p.Goal.X, &p.Goal.Y} {
		if number == nil {
			continue
		}
		if *number, err = strconv.Atoi(fields[i]); err != nil {
			return p, fmt.Errorf("the %s, %.40q, is not a whole number", columns[i], fields[i])
		}
	}
	length := fields[len(fields)-1]
	if p.Optimal, err = strconv.ParseFloat(length, 64); err != nil || math.IsNaN(p.Optimal) || math.IsInf(p.Optimal, 0) || p.Optimal < 0 {
		return p, fmt.Errorf("the length, %.40q, is not a distance such as 12.5", length)
	}
	if cells := (image.Rectangle{Max: p.Size}); !p.Start.In(cells) || !p.Goal.In(cells) {
		return p, fmt.Errorf("the path from %v to %v leaves the %d x %d map", p.Start, p.Goal, p.Size.X, p.Size.Y)
	}
	return p, nil
}
