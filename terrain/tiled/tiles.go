package tiled

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"sort"

	"github.com/throng/throng/terrain"
)

// The high bits of a tile's number. The fourth turns hexagons, and may be left over from them.
const (
	flipX        = 1 << 31
	flipY        = 1 << 30
	flipDiagonal = 1 << 29
	idMask       = 1<<28 - 1
)

// maxTile is how far from Tiled's origin a chunk may lie.
const maxTile = 1 << 24

// tileRef is a tile as a layer or an object uses it.
type tileRef struct {
	*tile
	set *tileset
	gid uint32
}

func lookUp(sets []tileset, gid uint32) tileRef {
	ref := tileRef{new(tile), new(tileset), gid}
	id := whole(gid & idMask)
	if i := sort.Search(len(sets), func(i int) bool { return sets[i].FirstGID > id }); i > 0 && id > 0 {
		ref.set, ref.ID = &sets[i-1], id-sets[i-1].FirstGID
		ref.tile = cmp.Or(ref.set.byID[ref.ID], ref.tile)
	}
	return ref
}

func (t tileRef) String() string { return fmt.Sprintf("tile %d of %.40q", t.ID, t.set.Name) }

// pixels returns the tile's own size.
func (t tileRef) pixels() point {
	return point{
		cmp.Or(t.Width, t.Image.Width, t.ImageWidth, t.set.TileWidth, 1),
		cmp.Or(t.Height, t.Image.Height, t.ImageHeight, t.set.TileHeight, 1),
	}
}

// shapes returns the collision shapes of a tile that is drawn at some size, from its bottom left corner.
func (l *loader) shapes(t tileRef, drawn point) (shapes []shape, err error) {
	if !l.rules.shapes {
		return nil, nil
	}
	own := t.pixels()
	scale := point{drawn.X / own.X, drawn.Y / own.Y}
	if t.set.FillMode == "preserve-aspect-fit" {
		scale = point{min(scale.X, scale.Y), min(scale.X, scale.Y)}
	}
	if t.gid&flipDiagonal != 0 {
		drawn = point{drawn.Y, drawn.X}
	}
	center := drawn.times(point{0.5, -0.5}).add(t.set.TileOffset.times(scale))
	for i := range t.ObjectGroup.Objects {
		o := &t.ObjectGroup.Objects[i]
		s := o.outline().moved(o.place)
		if err := l.spend(partWork * int64(1+len(s.points))); err != nil {
			return nil, err
		}
		if len(s.points) > 1 {
			shapes = append(shapes, s.moved(func(p point) point {
				return flip(p.add(own.times(point{-0.5, -0.5})).times(scale), t.gid).add(center)
			}))
		}
	}
	return shapes, nil
}

func flip(p point, gid uint32) point {
	if gid&flipDiagonal != 0 {
		p = point{p.Y, p.X}
	}
	if gid&flipX != 0 {
		p.X = -p.X
	}
	if gid&flipY != 0 {
		p.Y = -p.Y
	}
	return p
}

func (l *loader) tileSize() point { return point{float64(l.doc.TileWidth), float64(l.doc.TileHeight)} }

// shift returns a layer's offset to the nearest whole tile.
func (l *loader) shift(layer *placedLayer) image.Point {
	return image.Pt(int(math.Round(layer.offset.X/l.tileSize().X)), int(math.Round(layer.offset.Y/l.tileSize().Y)))
}

// chunks returns the parts of a layer. That of a finite map has one.
func (l *loader) chunks(layer *placedLayer) (*tileData, []chunk) {
	data := cmp.Or(layer.XMLData, &layer.tileData)
	if l.doc.Infinite || data.Chunks != nil || layer.kind() == "group" || layer.kind() == "objectgroup" {
		return data, data.Chunks
	}
	return data, []chunk{{Width: cmp.Or(layer.Width, l.doc.Width), Height: cmp.Or(layer.Height, l.doc.Height), content: data.content}}
}

// eachRow visits the rows of a layer, with the position of the first tile of each.
func (l *loader) eachRow(layer *placedLayer, visit func(first image.Point, gids []uint32) error) error {
	data, chunks := l.chunks(layer)
	for i := range chunks {
		c := &chunks[i]
		corner := image.Pt(int(c.X), int(c.Y)).Add(l.shift(layer))
		err := l.inflater.eachRow(data, c, func(y int, gids []uint32) error { return visit(corner.Add(image.Pt(0, y)), gids) })
		if err != nil && data.Chunks != nil {
			return fmt.Errorf("chunk (%d, %d): %w", c.X, c.Y, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkSize(width, height whole) error {
	return terrain.CheckSize(int(min(width, math.MaxInt32)), int(min(height, math.MaxInt32)))
}

// bounds checks every size, and returns the tiles that the terrain will cover.
func (l *loader) bounds() (painted image.Rectangle, _ error) {
	if err := checkSize(l.doc.Width, l.doc.Height); err != nil && !l.doc.Infinite {
		return painted, err
	}
	for _, layer := range l.layers {
		_, chunks := l.chunks(layer)
		for _, c := range chunks {
			if max(c.X, -c.X, c.Y, -c.Y) > maxTile {
				return painted, fmt.Errorf("layer %q: chunk (%d, %d) is more than %d tiles from the origin", layer.Name, c.X, c.Y, maxTile)
			}
			if err := cmp.Or(checkSize(c.Width, c.Height), l.spend(int64(c.Width*c.Height))); err != nil {
				return painted, fmt.Errorf("layer %q: %w", layer.Name, err)
			}
		}
	}
	for _, layer := range l.layers {
		if !l.doc.Infinite {
			break
		}
		if err := l.eachRow(layer, func(first image.Point, gids []uint32) error {
			for x, gid := range gids {
				if gid&idMask != 0 {
					painted = painted.Union(image.Rect(x, 0, x+1, 1).Add(first))
				}
			}
			return nil
		}); err != nil {
			return painted, fmt.Errorf("layer %q: %w", layer.Name, err)
		}
	}
	width, height := whole(painted.Dx()), whole(painted.Dy())
	if painted.Empty() {
		width, height = l.doc.Width, l.doc.Height
	}
	if err := checkSize(width, height); err != nil {
		return painted, err
	}
	painted.Max = painted.Min.Add(image.Pt(int(width), int(height)))
	return painted, l.spend(int64(width * height))
}

// brush is what one tile does wherever it lies on a layer.
type brush struct {
	paint
	shapes []shape // from the cell's bottom left corner
	name   string
}

// brushWork is the work of making a brush, in cells. It bounds how many different tiles are kept.
const brushWork = 256

func (l *loader) newBrush(layer *placedLayer, gid uint32) (b *brush, err error) {
	t := lookUp(l.doc.Tilesets, gid)
	traits := layer.with("", t.set.Properties).with(cmp.Or(t.Class, t.Type), t.Properties)
	if err := l.spend(brushWork + traits.weight()); err != nil {
		return nil, err
	}
	b = &brush{name: t.String()}
	if b.paint, err = l.rules.judge(traits); err != nil {
		return nil, fmt.Errorf("%v: %w", t, err)
	}
	if b.bridge != (paint{}).bridge {
		return b, nil
	}
	drawn := t.pixels()
	if t.set.TileRenderSize == "grid" {
		drawn = l.tileSize()
	}
	if b.shapes, err = l.shapes(t, drawn); len(b.shapes) > 0 {
		l.rules.touched = true
	}
	// A shape that fills the cell is the usual case, and cells are far cheaper than polygons.
	cell := rectangle(l.tileSize().times(point{1, -1}))
	if i := slices.IndexFunc(b.shapes, cell.same); i >= 0 {
		b.shapes = slices.Delete(b.shapes, i, i+1)
		wall := paint{soil: terrain.SoilOf(terrain.Blocked, terrain.Surface)}
		wall.over(&b.soil)
	}
	return b, err
}

func (l *loader) paintTiles(layer *placedLayer) error {
	brushes := map[uint32]*brush{}
	var b *brush
	var last uint32
	cells := l.Terrain.Cells()
	slip := layer.offset.add(pointOf(l.shift(layer)).times(l.tileSize()).times(point{-1, -1}))
	return l.eachRow(layer, func(first image.Point, gids []uint32) (err error) {
		for x, gid := range gids {
			at := image.Pt(first.X+x, first.Y)
			cell := at.Sub(l.Origin)
			if gid&idMask == 0 || !cell.In(cells) {
				continue
			}
			if gid != last {
				if b, last = brushes[gid], gid; b == nil {
					if b, err = l.newBrush(layer, gid); err != nil {
						return err
					}
					brushes[gid] = b
				}
			}
			i := cell.Y*cells.Max.X + cell.X
			l.paintCell(i, &b.paint)
			for _, s := range b.shapes {
				corner := pointOf(at.Add(image.Pt(0, 1))).times(l.tileSize()).add(slip)
				if err := l.addSolid(s.moved(corner.add), terrain.Surface, i, b.name); err != nil {
					return fmt.Errorf("%s: %w", b.name, err)
				}
			}
		}
		return nil
	})
}

func (l *loader) paintCell(i int, p *paint) {
	p.over(&l.soil[i])
	if p.bridge[terrain.Ground] && l.shaped[i] {
		l.spans[i] = len(l.solids)
	}
}
