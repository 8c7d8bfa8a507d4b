// Package tiled reads the orthogonal maps of the Tiled editor (mapeditor.org), as TMX or JSON. Each
// tile becomes a cell. docs/maps.md says which tiles and objects block and what they cost.
package tiled

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
)

// Limits, beside those of a terrain.
const (
	maxBytes = 512 << 20 // of a map with its tilesets and templates
	maxParts = 1 << 21   // XML elements or JSON values in those, apart from a layer's tiles
	maxDepth = 64        // of groups
	maxWork  = 1 << 29   // cells in the map, in all its layers and under its objects
)

// partWork is the work of handling a property or a point once, in cells.
const partWork = 64

// Options say how to turn a map into terrain. The zero value follows the conventions.
type Options struct {
	CellSize float32 // the side of a tile in world units; zero means 1
	Rules    []Rule
	// NoConventions leaves only Rules. Otherwise layers and classes with names such as "collision" and
	// "walls" block, as do collision shapes and the property "collides", and "cost" gives a cost.
	NoConventions bool
	// Base is the soil of cells that nothing selects.
	Base terrain.Soil
}

// Map is a Tiled map in world units.
type Map struct {
	Terrain *terrain.Map
	Objects []Object // from the bottom layer up
	// Origin is the tile that became cell (0, 0). An infinite map is cut down to its painted tiles.
	Origin image.Point
	// Files are the paths that were read: the map, its tilesets and its templates.
	Files []string
	// Warnings name the rules that select nothing, and a map on which nothing blocks or costs.
	Warnings []error
}

// Object is something on an object layer, with what it inherits from its template and its tile.
type Object struct {
	ID                int
	Name, Type, Layer string // Type is what Tiled now calls the class
	// Points are its outline, its path if it is a polyline, or one point. Curves become polygons.
	Points     []geom.Vec2
	Closed     bool // whether Points enclose an area
	Bounds     geom.Rect
	Properties map[string]string
}

// Load reads a map, and the tilesets and templates that it names. It needs no images.
func Load(path string, options Options) (*Map, error) {
	return load(func(name string) (io.ReadCloser, error) { return os.Open(name) }, path, options, maxWork)
}

// LoadFS is Load from a file system, such as an embed.FS, outside which the map can name nothing.
func LoadFS(fsys fs.FS, path string, options Options) (*Map, error) {
	return load(opener(fsys), path, options, maxWork)
}

func opener(fsys fs.FS) func(string) (io.ReadCloser, error) {
	return func(name string) (io.ReadCloser, error) { return fsys.Open(filepath.ToSlash(name)) }
}

func load(open func(string) (io.ReadCloser, error), path string, options Options, work int64) (*Map, error) {
	l := &loader{
		files: files{open: open, tilesets: map[string]*tileset{}, templates: map[string]*template{}},
		rules: newRules(options), workLeft: work,
	}
	defer l.inflater.close()
	if err := l.read(path, "map", &l.doc); err != nil {
		return nil, err
	}
	if err := l.build(path, options); err != nil {
		return nil, &textfile.Error{File: path, Err: err}
	}
	l.Files = l.paths
	for _, text := range l.rules.idle(l.layers) {
		l.Warnings = append(l.Warnings, textfile.Errorf(path, 0, "%s", text))
	}
	return &l.Map, nil
}

// Find returns the objects that have a name; if there are none, those of that class; and if there are
// none of those, the ones on that layer. Exact names come first, then any letter case and spacing.
func (m *Map) Find(name string) (found []Object) {
	for _, fold := range []func(string) string{func(s string) string { return s }, textfile.Fold} {
		for field := range 3 {
			for _, o := range m.Objects {
				if name != "" && fold([]string{o.Name, o.Type, o.Layer}[field]) == fold(name) {
					found = append(found, o)
				}
			}
			if found != nil {
				return found
			}
		}
	}
	return nil
}

// loader turns one document into a Map.
type loader struct {
	Map
	files
	doc      mapDoc
	rules    *rules
	layers   []*placedLayer
	inflater inflater
	workLeft int64

	soil   []terrain.Soil // by cell; zero where nothing has been selected
	solids []solid
	points int          // in solids and Objects
	shaped map[int]bool // the cells that own solids
	spans  map[int]int  // by cell, how many solids there were when a bridge was last laid on it
}

func (l *loader) build(path string, options Options) (err error) {
	if o := l.doc.Orientation; o != "orthogonal" && o != "" {
		return fmt.Errorf("the orientation is %.40q, and only orthogonal maps are supported", o)
	}
	if l.doc.TileWidth < 1 || l.doc.TileHeight < 1 {
		return fmt.Errorf("tiles of %d x %d pixels are empty", l.doc.TileWidth, l.doc.TileHeight)
	}
	if err := cmp.Or(l.resolveTilesets(path, l.doc.Tilesets), l.flatten(l.doc.Layers, &placedLayer{})); err != nil {
		return err
	}
	if err := l.rules.check(l.layers); err != nil {
		return err
	}
	bounds, err := l.bounds()
	if err != nil {
		return err
	}
	if l.Terrain, err = terrain.New(bounds.Dx(), bounds.Dy(), options.CellSize); err != nil {
		return err
	}
	l.Origin, l.soil = bounds.Min, make([]terrain.Soil, bounds.Dx()*bounds.Dy())
	l.shaped, l.spans = map[int]bool{}, map[int]int{}
	for _, layer := range l.layers {
		if err := cmp.Or(l.paintTiles(layer), l.placeObjects(path, layer)); err != nil {
			return fmt.Errorf("layer %q: %w", layer.Name, err)
		}
	}
	return l.finish(options.Base)
}

func (l *loader) finish(base terrain.Soil) error {
	if base != (terrain.Soil{}) {
		for i, soil := range l.soil {
			for c := range soil {
				l.soil[i][c] = cmp.Or(soil[c], base[c])
			}
		}
	}
	if err := l.Terrain.SetSoil(func(i int) terrain.Soil { return l.soil[i] }); err != nil {
		return err
	}
	for i, s := range l.solids {
		if s.cell >= 0 && i < l.spans[s.cell] {
			continue
		}
		if err := l.Terrain.AddObstacle(s.points, s.classes); err != nil {
			return fmt.Errorf("%s: %w", s.owner, err)
		}
	}
	return nil
}

// spend counts work before it is done, so that a small file cannot ask for an endless amount.
func (l *loader) spend(cells int64) error {
	if l.workLeft -= cells; l.workLeft < 0 {
		return fmt.Errorf("the layers and objects cover more than the limit of %d cells in all", maxWork)
	}
	return nil
}

// placedLayer is a layer with what it inherits from its groups.
type placedLayer struct {
	*layer
	traits
	offset point // in pixels
}

func (l *loader) flatten(layers []layer, parent *placedLayer) error {
	if len(parent.layers) > maxDepth {
		return fmt.Errorf("groups are nested more than %d deep", maxDepth)
	}
	for i := range layers {
		own := &layers[i]
		if !slices.Contains([]string{"layer", "tilelayer", "objectgroup", "group"}, own.kind()) {
			continue
		}
		placed := &placedLayer{layer: own, offset: parent.offset.add(point{own.OffsetX, own.OffsetY})}
		placed.traits = parent.with(own.Class, own.Properties)
		placed.layers = append(slices.Clip(parent.layers), textfile.Fold(own.Name))
		if !placed.offset.inRange() {
			return fmt.Errorf("layer %q: the offset is not within %d pixels", own.Name, maxPixel)
		}
		l.layers = append(l.layers, placed)
		if err := l.flatten(own.Layers, placed); err != nil {
			return err
		}
	}
	return nil
}
