// Package movingai reads the grid maps (.map) and path problems (.scen) of the Moving AI
// benchmarks (N. Sturtevant, "Benchmarks for Grid-Based Pathfinding", 2012).
package movingai

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
)

// The characters of a map.
const (
	land     = ".GS"
	water    = "W"
	obstacle = "@OT"
)

// Load reads a .map file, with cells one world unit wide.
func Load(path string) (*terrain.Map, error) { return LoadScaled(path, 1) }

// LoadScaled reads a .map file, with cells of the given size.
func LoadScaled(path string, cellSize float32) (*terrain.Map, error) {
	return textfile.With(path, func(r io.Reader, name string) (*terrain.Map, error) { return Read(r, name, cellSize) })
}

// Read reads a map whose first row becomes row 0. Errors start with name and the line.
//
// Ground crosses '.', 'G' and 'S', and air crosses everything. If the map has water ('W'),
// the water class crosses only that, and hover crosses both; if not, they move as ground does.
func Read(r io.Reader, name string, cellSize float32) (*terrain.Map, error) {
	lines := textfile.NewLines(r, name)
	width, height, err := readHeader(lines)
	if err != nil {
		return nil, err
	}
	if err := terrain.CheckSize(width, height); err != nil {
		return nil, lines.Errorf("%w", err)
	}
	cells, err := readRows(lines, width, height)
	if err != nil {
		return nil, err
	}
	m, err := terrain.New(width, height, cellSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if !bytes.ContainsAny(cells, water) {
		return m, m.SetCosts(terrain.Surface, costs(cells, land))
	}
	return m, errors.Join(
		m.SetCosts(terrain.Only(terrain.Ground), costs(cells, land)),
		m.SetCosts(terrain.Only(terrain.Hover), costs(cells, land+water)),
		m.SetCosts(terrain.Only(terrain.Water), costs(cells, water)),
	)
}

func readHeader(lines *textfile.Lines) (width, height int, err error) {
	sizes := map[string]int{}
	var title error // what is wrong with the first line, unless a header follows it
	for begun := false; ; {
		line, err := lines.Need(`the line "map"`)
		if err != nil {
			return 0, 0, cmp.Or(title, err)
		}
		words := strings.Fields(strings.ToLower(line))
		key, value := words[0], strings.Join(words[1:], " ")
		if key == "map" && !begun && value != "" {
			key = "" // a title such as "Map of the north"
		}
		if key == "type" || key == "width" || key == "height" {
			begun, title = true, nil
		}
		switch key {
		case "type":
		case "width", "height":
			if _, twice := sizes[key]; twice {
				return 0, 0, lines.Errorf("the %s is given twice", key)
			}
			if sizes[key], err = strconv.Atoi(strings.TrimSuffix(value, ".0")); err != nil {
				return 0, 0, lines.Errorf("the %s, %.40q, is not a number of cells", key, value)
			}
		case "map":
			if len(sizes) < 2 {
				return 0, 0, lines.Errorf(`both the height and the width must come before "map"`)
			}
			return sizes["width"], sizes["height"], nil
		default:
			title = cmp.Or(title, lines.Errorf(`a Moving AI map starts with the lines "type", "height", "width" and "map", not %.40q`, line))
			if begun || lines.Number >= textfile.MaxTitleLines {
				return 0, 0, title
			}
		}
	}
}

// readRows grows its result row by row, so that a header cannot claim more memory than the file fills.
func readRows(lines *textfile.Lines, width, height int) ([]byte, error) {
	var cells bytes.Buffer
	for row := range height {
		line, err := lines.Need(fmt.Sprintf("row %d of %d", row+1, height))
		if err != nil {
			return nil, err
		}
		if rest := strings.TrimLeft(line, land+water+obstacle); rest != "" {
			return nil, lines.Errorf("cell %d is %.1q, which is none of %s", len(line)-len(rest)+1, rest, land+water+obstacle)
		}
		if len(line) != width {
			return nil, lines.Errorf("the row has %d cells, but the header gives a width of %d", len(line), width)
		}
		cells.WriteString(line)
	}
	switch _, err := lines.Next(); {
	case err == nil:
		return nil, lines.Errorf("there are more rows than the header's height of %d", height)
	case !errors.Is(err, io.EOF):
		return nil, err
	}
	return cells.Bytes(), nil
}

func costs(cells []byte, open string) []uint8 {
	costOf := bytes.Repeat([]byte{terrain.Blocked}, 256)
	for _, char := range []byte(open) {
		costOf[char] = terrain.Open
	}
	result := make([]uint8, len(cells))
	for i, char := range cells {
		result[i] = costOf[char]
	}
	return result
}
