package scenario

import (
	"errors"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
	"github.com/throng/throng/terrain/pngmap"
	"github.com/throng/throng/terrain/textmap"
	"github.com/throng/throng/terrain/tiled"
)

// mapReader reads the keys of one format from [terrain], and returns what loads the map.
type mapReader func(l *loader, t *table, cellSize float32) (load func(path string) error)

// mapReaders are by extension. Any other file is Moving AI's.
var mapReaders = map[string]mapReader{
	".tmx": tiledReader, ".tmj": tiledReader, ".json": tiledReader, ".xml": tiledReader,
	".png": pictureReader, ".txt": textReader,
}

func (l *loader) readTerrain(t *table) {
	file := read(t, "file", fileName, "")
	size := read(t, "size", list(whole(1, terrain.MaxSide), 2, 2, "[width, height]"), nil)
	cellSize := read(t, "cell_size", positive.number, 1)
	generate := read(t, "generate", choice("battlefield"), "")
	seed := read(t, "seed", whole[int64](math.MinInt64, math.MaxInt64), 1)
	l.readDrag(t.sub("drag", "drag = { class = share }"))
	source := t.oneOf("file", "size", "rows")
	t.oneOf("file", "rows", "generate")
	if source == "" {
		t.failf(t.line, "[terrain] needs a file or a size, or rows; for the endless plane, leave it out")
	}
	if t.has("seed") {
		t.require("generate")
	}
	reader := mapReaders[strings.ToLower(filepath.Ext(file))]
	if source == "rows" {
		reader = textReader
	}
	// A map that may name places is loaded at once, as the keys that follow need them.
	if reader != nil {
		if load := reader(l, t, cellSize); l.fault == nil {
			if file != "" {
				file = l.path(file)
			}
			if err := load(file); err != nil && l.fault == nil {
				l.fault = l.at(t.lineOf(source), err)
			}
		}
		return
	}
	l.later = append(l.later, func() (err error) {
		switch {
		case file != "":
			l.config.Terrain, err = movingai.LoadScaled(l.path(file), cellSize)
		case generate != "":
			l.config.Terrain, err = Battlefield(size[0], size[1], cellSize, uint64(seed))
		default:
			l.config.Terrain, err = terrain.New(size[0], size[1], cellSize)
		}
		return l.at(t.lineOf(source), err)
	})
}

func tiledReader(l *loader, t *table, cellSize float32) func(string) error {
	options := tiled.Options{
		CellSize: cellSize, Rules: subs(t, "rule", "[[terrain.rule]]", readRule),
		NoConventions: !read(t, "conventions", boolean, true), Base: readSoil(t, "base"),
	}
	return func(path string) error {
		m, err := tiled.Load(path, options)
		if err != nil {
			return err
		}
		l.config.Terrain, l.Files, l.Warnings = m.Terrain, append(l.Files, m.Files[1:]...), append(l.Warnings, m.Warnings...)
		l.landmarks = func(name string) ([]landmark, error) { return objectLandmarks(m, name) }
		return nil
	}
}

func readRule(t *table) tiled.Rule {
	rule := tiled.Rule{
		Layer: read(t, "layer", text, ""), Type: read(t, "type", text, ""), Object: read(t, "object", text, ""),
		Property: read(t, "property", text, ""), Value: read(t, "value", scalar, ""),
		Cost: read(t, "cost", cost, 0), CostFrom: read(t, "cost_from", text, ""),
		Classes: readClasses(t), Bridge: read(t, "bridge", boolean, false),
	}
	t.oneOf("cost", "cost_from")
	return rule
}

func pictureReader(l *loader, t *table, cellSize float32) func(string) error {
	options := pngmap.Options{
		CellSize: cellSize, MaxCost: read(t, "max_cost", whole(terrain.Open, terrain.MaxCost), 0), Legend: readLegend(t, colour),
	}
	return func(path string) error {
		m, err := pngmap.Load(path, options)
		if err == nil {
			l.config.Terrain, l.landmarks = m.Terrain, drawnLandmarks(colour, m.Find)
		}
		return err
	}
}

func textReader(l *loader, t *table, cellSize float32) func(string) error {
	options := textmap.Options{CellSize: cellSize, Legend: readLegend(t, character)}
	rows := read(t, "rows", textRows, "")
	return func(path string) (err error) {
		var m *textmap.Map
		if path != "" {
			m, err = textmap.Load(path, options)
		} else {
			m, err = textmap.Parse(rows, options)
			if fault, ok := errors.AsType[*Error](err); ok {
				t.failf(t.get("rows").lineOfRow(fault.Line), "rows: %w", fault.Err)
			}
		}
		if err == nil {
			l.config.Terrain, l.landmarks = m.Terrain, drawnLandmarks(character, m.Find)
		}
		return err
	}
}

// textRows is one text of many lines, or a list of them.
func textRows(n *node) (string, error) {
	if n.kind == unstable.String {
		return n.text, nil
	}
	rows, err := list(text, 1, math.MaxInt, "the map as text in triple quotes, or a list of its rows")(n)
	return strings.Join(rows, "\n"), err
}

// lineOfRow returns where a row of textRows is, counting rows from 1.
func (n *node) lineOfRow(row int) int {
	switch {
	case row == 0:
		return n.line
	case n.kind == unstable.Array:
		return n.items[min(row, len(n.items))-1].line
	default:
		return max(n.lastLine-strings.Count(n.text, "\n")+row-1, n.line)
	}
}

func readLegend[K comparable](t *table, symbol func(string) (K, error)) map[K]terrain.Soil {
	entries, legend := t.sub("legend", "legend = { symbol = cost }"), map[K]terrain.Soil{}
	for _, n := range entries.items {
		key, err := symbol(n.key)
		if _, twice := legend[key]; err != nil {
			t.failf(n.line, "the legend's key %.40q %w", n.key, err)
		} else if twice {
			t.failf(n.line, "the legend has %q twice", n.key)
		}
		legend[key] = readSoil(entries, n.key)
	}
	return legend
}

func character(name string) (rune, error) {
	if utf8.RuneCountInString(name) != 1 {
		return 0, errors.New("is not one character")
	}
	return []rune(name)[0], nil
}

func colour(name string) (pngmap.RGB, error) {
	digits := strings.TrimPrefix(name, "#")
	rgb, err := strconv.ParseUint(digits, 16, 24)
	if err != nil || len(digits) != len("rrggbb") {
		return 0, errors.New(`is not a colour such as "#ff8000"`)
	}
	return pngmap.RGB(rgb), nil
}

// readSoil reads one cost for all classes but air, or a table of costs by class.
func readSoil(t *table, key string) (soil terrain.Soil) {
	if n := t.get(key); n == nil || n.kind != unstable.Table {
		return terrain.SoilOf(read(t, key, cost, 0), terrain.Surface)
	}
	costs := t.sub(key, key+" = { class = cost }")
	for c := range soil {
		soil[c] = read(costs, terrain.Class(c).String(), cost, 0)
	}
	return soil
}

func cost(n *node) (uint8, error) {
	if name, err := choice("open", "blocked")(n); err == nil {
		return map[string]uint8{"open": terrain.Open, "blocked": terrain.Blocked}[name], nil
	}
	value, err := whole(terrain.Open, terrain.MaxCost)(n)
	if err != nil {
		return 0, &misfit{n, `a whole number from 1 to 254, "open" or "blocked"`}
	}
	return value, nil
}

func scalar(n *node) (string, error) {
	if n.text == "" {
		return "", &misfit{n, "some text, a number, true or false"}
	}
	return n.text, nil
}
