// Package textmap reads a map that is typed as rows of characters.
package textmap

import (
	"errors"
	"io"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/internal/drawing"
)

// Options say what the characters mean.
type Options struct {
	CellSize float32 // zero means 1
	// Marks are characters that only name places, for [Map.Find]. Their cells are open,
	// unless the character has a meaning already.
	Marks string
	// Legend adds to the usual characters, or changes them: '.' is open, '#' is blocked, and a digit
	// from 1 to 9 is a cost. None of those affects Air.
	Legend map[rune]terrain.Soil
}

// Map is a terrain that remembers its characters.
type Map struct {
	Terrain *terrain.Map

	drawing drawing.Drawing
	symbols map[rune]uint16
}

// Load reads a text file.
func Load(path string, options Options) (*Map, error) {
	return textfile.With(path, func(r io.Reader, name string) (*Map, error) { return Read(r, name, options) })
}

// Parse reads rows from a string.
func Parse(rows string, options Options) (*Map, error) {
	return Read(strings.NewReader(rows), "rows", options)
}

// Read reads rows of equal length, of which the first becomes row 0. Blank lines, the space round
// a row, and a title of another length and mostly other characters do not count. If ' ' is in the legend,
// each one is a cell, and only tabs indent. Errors start with name and the line.
func Read(r io.Reader, name string, options Options) (*Map, error) {
	legend := map[rune]terrain.Soil{'.': {}, '#': terrain.SoilOf(terrain.Blocked, terrain.Surface)}
	for cost := range uint8(9) {
		legend['1'+rune(cost)] = terrain.SoilOf(1+cost, terrain.Surface)
	}
	for _, char := range options.Marks {
		if _, usual := legend[char]; !usual {
			legend[char] = terrain.Soil{}
		}
	}
	if maps.Copy(legend, options.Legend); len(legend) > drawing.MaxSymbols {
		return nil, textfile.Errorf(name, 0, "a legend holds at most %d characters", drawing.MaxSymbols)
	}
	m := &Map{symbols: map[rune]uint16{}}
	for char, soil := range legend {
		m.symbols[char], m.drawing.Legend = uint16(len(m.drawing.Legend)), append(m.drawing.Legend, soil)
	}
	lines := textfile.NewLines(r, name)
	_, lines.KeepSpaces = legend[' ']
	if err := m.readRows(lines); err != nil {
		return nil, err
	}
	var err error
	if m.Terrain, err = m.drawing.Terrain(options.CellSize); err != nil {
		return nil, textfile.Errorf(name, 0, "%w", err)
	}
	return m, nil
}

func (m *Map) readRows(lines *textfile.Lines) error {
	d := &m.drawing
	var title error // what is wrong with the first line, if it is not a title after all
	for height := 1; ; height++ {
		row, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return title
		}
		if err != nil {
			return err
		}
		width := utf8.RuneCountInString(row)
		if err := terrain.CheckSize(width, height); err != nil {
			return lines.Errorf("%w", err)
		}
		unknown, err := m.addRow(row, lines)
		switch {
		case height == 1 && title == nil && 2*unknown > width:
			title, height, d.Cells = err, 0, d.Cells[:0]
		case title != nil && (err != nil || width == d.Width):
			return title
		case err != nil:
			return err
		case height > 1 && width != d.Width:
			return lines.Errorf("the row has %d cells, and those above have %d", width, d.Width)
		default:
			title = nil
		}
		d.Width = width
	}
}

// addRow returns how many characters are not in the legend, and an error for the first.
func (m *Map) addRow(row string, lines *textfile.Lines) (unknown int, err error) {
	start, last := len(m.drawing.Cells), rune(-1)
	var symbol uint16
	var known bool
	for _, char := range row {
		if char != last {
			symbol, known = m.symbols[char]
		}
		if m.drawing.Cells, last = append(m.drawing.Cells, symbol), char; known {
			continue
		}
		if unknown++; err == nil {
			err = lines.Errorf("cell %d is %q, which is not in the legend; . is open, # is blocked, and 1 to 9 are costs",
				len(m.drawing.Cells)-start, char)
		}
	}
	return unknown, err
}

// Find returns rectangles that cover the cells of one character, such as a spawn area or a goal.
func (m *Map) Find(char rune) []geom.Rect {
	if symbol, ok := m.symbols[char]; ok {
		return m.drawing.Find(symbol, m.Terrain)
	}
	return nil
}
