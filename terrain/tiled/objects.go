package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
	"github.com/throng/throng/terrain"
)

// maxPoints bounds the points of all objects and collision shapes.
const maxPoints = 4 * terrain.MaxObstaclePoints

// solid is a polygon or a thin wall that is to be added.
type solid struct {
	points  []geom.Vec2
	classes terrain.Classes
	cell    int // of the tile that it belongs to, or -1
	owner   string
}

func (l *loader) placeObjects(path string, layer *placedLayer) error {
	for _, o := range layer.Objects {
		if err := l.placeObject(path, layer, o); err != nil {
			return fmt.Errorf("%s: %w", &o, err)
		}
	}
	return nil
}

func (o *object) String() string {
	return strings.TrimSuffix(fmt.Sprintf("object %d %.40q", o.ID, o.Name), ` ""`)
}

// inherit fills in what an object leaves to its template and its tile. It returns that tile, and the
// properties from the weakest to the object's own.
func (l *loader) inherit(path string, o *object) (t tileRef, own traits, err error) {
	base, sets := new(object), l.doc.Tilesets
	if o.Template != "" {
		var baseSets []tileset
		if base, baseSets, err = l.template(textfile.Beside(path, o.Template)); err != nil {
			return t, own, err
		}
		if o.GID == 0 {
			o.GID, sets = base.GID, baseSets
		}
		if o.Width <= 0 || o.Height <= 0 {
			o.size = base.size
		}
		if !o.Ellipse && !o.Capsule && !o.Point && o.Polygon == nil && o.Polyline == nil {
			o.form = base.form
		}
		o.Name, o.Rotation = cmp.Or(o.Name, base.Name), cmp.Or(o.Rotation, base.Rotation)
	}
	t = lookUp(sets, uint32(o.GID))
	o.Class = cmp.Or(o.Class, o.Type, base.Class, base.Type, t.Class, t.Type)
	if o.GID != 0 {
		o.Width, o.Height = cmp.Or(o.Width, t.pixels().X), cmp.Or(o.Height, t.pixels().Y)
	}
	return t, own.with("", t.set.Properties).with("", t.Properties).with("", base.Properties).with("", o.Properties), nil
}

// anchor returns the bottom left corner of a tile object, from its position.
func anchor(alignment string, size point) point {
	share := point{-0.5, 0.5}
	if alignment == "" || alignment == "unspecified" {
		alignment = "bottomleft"
	}
	switch {
	case strings.HasSuffix(alignment, "left"):
		share.X = 0
	case strings.HasSuffix(alignment, "right"):
		share.X = -1
	}
	switch {
	case strings.HasPrefix(alignment, "top"):
		share.Y = 1
	case strings.HasPrefix(alignment, "bottom"):
		share.Y = 0
	}
	return size.times(share)
}

func (l *loader) placeObject(path string, layer *placedLayer, o object) error {
	t, own, err := l.inherit(path, &o)
	if err != nil {
		return err
	}
	all := layer.with(o.Class, nil)
	all.object, all.properties = textfile.Fold(o.Name), slices.Concat(all.properties, own.properties)
	if err := l.spend(all.weight()); err != nil {
		return err
	}
	p, err := l.rules.judge(all)
	if err != nil {
		return err
	}
	o.point = o.add(layer.offset)
	outline := o.outline().moved(o.place)
	if o.GID != 0 {
		if outline, err = l.placeTile(&o, t, &p); err != nil {
			return err
		}
	}
	points, bounds, err := l.inWorld(outline)
	if err != nil {
		return err
	}
	l.Objects = append(l.Objects, Object{
		ID: int(o.ID), Name: o.Name, Type: o.Class, Layer: layer.Name, Points: points, Closed: outline.closed, Bounds: bounds,
		Properties: own.values(func(name string) string { return name }),
	})
	return l.paintObject(outline, p, o.String())
}

// placeTile returns the outline of a tile object, and adds its collision shapes. Those take the place
// of the outline where p blocks, as a tree's trunk is meant and not its picture.
func (l *loader) placeTile(o *object, t tileRef, p *paint) (shape, error) {
	size, own := point{o.Width, o.Height}, t.pixels()
	corner := anchor(t.set.ObjectAlignment, size)
	outline := rectangle(size.times(point{1, -1})).moved(t.set.TileOffset.times(point{size.X / own.X, size.Y / own.Y}).add)
	shapes, err := l.shapes(t, size)
	classes, _ := p.blocks()
	for _, s := range shapes {
		l.rules.touched, *p = true, p.withoutBlocks()
		err = cmp.Or(err, l.addSolid(s.moved(corner.add).moved(o.place), classes, -1, o.String()))
	}
	return outline.moved(corner.add).moved(o.place), err
}

func (p paint) withoutBlocks() paint {
	for c, cost := range p.soil {
		if cost == terrain.Blocked {
			p.soil[c] = 0
		}
	}
	return p
}

// paintObject blocks along an object's exact edges, and gives costs to the cells that it reaches into.
func (l *loader) paintObject(s shape, p paint, owner string) error {
	if classes, blocks := p.blocks(); blocks && len(s.points) > 1 && !l.followsCells(s) {
		if err := l.addSolid(s, classes, -1, owner); err != nil {
			return err
		}
		p = p.withoutBlocks()
	}
	if p == (paint{}) {
		return nil
	}
	pieces, err := l.pieces(s)
	for _, piece := range pieces {
		cell := l.Terrain.CellAt(piece[0])
		runs := []image.Rectangle{image.Rect(0, 0, 1, 1).Add(cell).Intersect(l.Terrain.Cells())}
		if len(piece) > 1 {
			if runs, err = l.Terrain.CellsUnder(piece); err != nil {
				break
			}
		}
		for _, run := range runs {
			for x := run.Min.X; x < run.Max.X; x++ {
				l.paintCell(run.Min.Y*l.Terrain.Width()+x, &p)
			}
		}
	}
	return err
}

// followsCells reports whether every edge of a polygon lies on the borders of cells.
func (l *loader) followsCells(s shape) bool {
	for i, p := range s.points {
		next := s.points[(i+1)%len(s.points)]
		if math.Mod(p.X, l.tileSize().X) != 0 || math.Mod(p.Y, l.tileSize().Y) != 0 || p.X != next.X && p.Y != next.Y {
			return false
		}
	}
	return s.closed
}

func (l *loader) addSolid(s shape, classes terrain.Classes, cell int, owner string) error {
	pieces, err := l.pieces(s)
	for _, piece := range pieces {
		if len(piece) > 1 {
			l.solids, l.shaped[cell] = append(l.solids, solid{piece, classes, cell, owner}), true
		}
	}
	return err
}

// pieces returns a polygon or a point whole and a polyline by segments, and pays for the cells under them.
func (l *loader) pieces(s shape) (pieces [][]geom.Vec2, err error) {
	points, bounds, err := l.inWorld(s)
	if err != nil {
		return nil, err
	}
	var work float64
	for i := range points[1:] {
		step := points[i+1].Sub(points[i])
		work += float64(min((geom.Abs(step.X)+geom.Abs(step.Y))/l.Terrain.CellSize(), 2*terrain.MaxSide))
	}
	if points = slices.Compact(points); s.closed || len(points) == 1 {
		under := l.Terrain.CellsIn(bounds).Size()
		pieces, work = [][]geom.Vec2{points}, work+float64(under.X*under.Y)
	} else {
		for i := range points[1:] {
			pieces = append(pieces, points[i:i+2])
		}
	}
	if err := l.spend(int64(work)); err != nil {
		return nil, err
	}
	return pieces, nil
}

func (l *loader) inWorld(s shape) (points []geom.Vec2, bounds geom.Rect, err error) {
	if l.points += len(s.points); l.points > maxPoints {
		return nil, bounds, fmt.Errorf("objects and collision shapes have more than the limit of %d points", maxPoints)
	}
	if len(s.points) == 0 {
		return nil, bounds, errors.New("the shape has no points")
	}
	cell := float64(l.Terrain.CellSize())
	for i, p := range s.points {
		if !p.inRange() {
			return nil, bounds, fmt.Errorf("the point (%v, %v) is not within %d pixels of the origin", p.X, p.Y, maxPixel)
		}
		q := point{p.X / l.tileSize().X, p.Y / l.tileSize().Y}.add(pointOf(l.Origin.Mul(-1))).times(point{cell, cell})
		if points = append(points, geom.V(float32(q.X), float32(q.Y))); i == 0 {
			bounds = geom.Rect{Min: points[0], Max: points[0]}
		}
		bounds = bounds.Include(points[i])
	}
	return points, bounds, nil
}
