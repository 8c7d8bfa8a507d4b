package viewer

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var (
	masonry = color.RGBA{92, 102, 126, 255}
	timber  = color.RGBA{158, 112, 66, 255}
	tar     = color.RGBA{52, 130, 112, 120}
)

// drawBuilt draws the footprints and the links.
func (v *Viewer) drawBuilt(c *Canvas, s *session) {
	ground := v.world.Config().Terrain
	for id, f := range ground.Footprints() {
		area, shape, shade := ground.Area(f.Cells), shapeBlock, masonry
		bevel := min(area.Size().X/10, area.Size().Y/10, ground.CellSize())
		if f.Breachable {
			shade = timber
		} else if !f.Solid() {
			shape, shade = shapeBox, tar
		}
		if v.config.FootprintColor != nil && area.Overlaps(c.area) {
			shade = cmp.Or(v.config.FootprintColor(id), shade)
		}
		c.add(shape, area.Min, area.Max, bevel, shade)
	}
	for _, link := range v.world.Links() {
		shade := Violet
		if link.Off {
			shade = Fade(Grey, 0.5)
		}
		c.Ring(link.From, 6*s.look.Pixel, shade)
		c.Ring(link.To, 6*s.look.Pixel, shade)
		if c.Arrow(link.From, link.To, 0, shade); link.TwoWay {
			c.Arrow(link.To, link.From, 0, shade)
		}
	}
}

// guide is an agent whose route the overlays show.
type guide struct {
	id  kernel.ID
	pos geom.Vec2
}

// guides returns some of the selected agents that have routes, or with none selected, some of all.
// They are picked by slot, so that the picture holds still while rows move.
func (v *Viewer) guides(s *session) (guides []guide) {
	const wanted = 96
	view, ids := v.world.View(), s.selected
	if len(ids) == 0 {
		ids = view.IDs
	}
	mask := uint32(0)
	passedOver := func(g guide) bool { return g.id.Slot()*0x9e3779b1>>8&mask != 0 }
	for _, id := range ids {
		if passedOver(guide{id: id}) {
			continue
		}
		row, _ := v.world.Row(id)
		if view.State[row] == kernel.Idle || !v.canSee(s, &view, row) || v.world.HeadingAt(id, view.Pos(row)).Status == flow.NoRoute {
			continue
		}
		if guides = append(guides, guide{id, view.Pos(row)}); len(guides) > wanted {
			mask = mask<<1 | 1
			guides = slices.DeleteFunc(guides, passedOver)
		}
	}
	return guides
}

func nearest(guides []guide, p geom.Vec2) kernel.ID {
	best, least := kernel.ID(0), float32(math.MaxFloat32)
	for _, g := range guides {
		if d := g.pos.Sub(p).LenSq(); d < least {
			best, least = g.id, d
		}
	}
	return best
}

func (v *Viewer) drawRoutes(c *Canvas, s *session) {
	if !s.look.shows("flow") && !s.look.shows("sectors") || v.world.Len() == 0 {
		return
	}
	guides := v.guides(s)
	if s.look.shows("sectors") {
		// Without a route, any agent still shows the portals for its size.
		v.drawSectors(c, &s.look, cmp.Or(nearest(guides, s.look.Area.Center()), slices.Min(v.world.View().IDs)))
	}
	if s.look.shows("flow") && len(guides) > 0 {
		v.drawFlow(c, &s.look, guides)
	}
}

// drawFlow draws at each point of a lattice the way on for the nearest guide.
func (v *Viewer) drawFlow(c *Canvas, l *look, guides []guide) {
	const leastPixels, mostArrows = 18, 6000
	ground := v.world.Config().Terrain
	cells, stride := ground.CellsIn(l.Area), 1
	for stride < terrain.MaxSide && (float32(stride)*ground.CellSize() < leastPixels*l.Pixel || cells.Dx()*cells.Dy() > mostArrows*stride*stride) {
		stride *= 2
	}
	half := min(0.36*float32(stride)*ground.CellSize(), 14*l.Pixel)
	for y := cells.Min.Y/stride*stride + stride/2; y < cells.Max.Y; y += stride {
		for x := cells.Min.X/stride*stride + stride/2; x < cells.Max.X; x += stride {
			if ground.Cost(terrain.Ground, image.Pt(x, y)) == terrain.Blocked {
				continue
			}
			p := ground.CellCenter(image.Pt(x, y))
			h, shade := v.world.HeadingAt(nearest(guides, p), p), Fade(White, 0.7)
			switch h.Status {
			case flow.NoRoute, flow.Pending:
				continue
			case flow.Coarse:
				shade = Fade(Grey, 0.4)
			case flow.Stranded:
				shade = Fade(Orange, 0.8)
			}
			c.Arrow(p.Sub(h.Dir.Scale(half)), p.Add(h.Dir.Scale(half)), 0, shade)
		}
	}
}

func (v *Viewer) drawSectors(c *Canvas, l *look, id kernel.ID) {
	const leastPixels = 24 // across a sector, for its portals to be told apart
	for sector := range v.world.Sectors(id, l.Area) {
		if sector.Solved {
			c.Box(sector.Area, Fade(Cyan, 0.07))
		}
		if c.Outline(sector.Area, Fade(Cyan, 0.22)); sector.Area.Size().X < leastPixels*l.Pixel {
			continue
		}
		for _, portal := range sector.Portals {
			c.Disc(portal, min(3*l.Pixel, sector.Area.Size().X/36), Yellow)
		}
	}
}

// drawPreview draws the places of the formation that the player is drawing.
func (v *Viewer) drawPreview(c *Canvas, s *session) {
	const mostPlaces = 20_000 // Laying out more at each move of the pointer would hold the game up.
	if s.look.Stroke == nil || len(s.selected) == 0 || len(s.selected) > mostPlaces {
		return
	}
	if s.preview == nil {
		// A plan that is refused shows nothing. The player learns why on giving it.
		ids := v.playersOf(s.selected)
		plan, err := v.plan(ids, *s.look.Stroke)
		if s.preview = []geom.Vec2{}; err == nil && v.config.Formations != nil {
			s.preview, _ = v.config.Formations.Preview(ids, plan, s.preview)
		} else if err == nil {
			s.preview, _ = formation.Preview(v.world, ids, plan, s.preview)
		}
	}
	least := slices.Min(v.world.View().Radius)
	for _, place := range s.preview {
		c.Disc(place, least, Fade(Green, 0.65))
	}
}

// hover is the last answer of a tool's Check, which may be too costly to ask for in every frame.
type hover struct {
	tool      *Tool
	cells     image.Rectangle
	asked     time.Time
	objection string
}

// drawGhost draws the tool in hand, and returns why it may not be used there, if so.
func (v *Viewer) drawGhost(c *Canvas, s *session) string {
	const recheck = 400 * time.Millisecond
	l := &s.look
	if l.Tool == nil || l.Pointer == nil || *l.Tool < 0 || *l.Tool >= len(v.config.Tools) {
		return ""
	}
	tool := &v.config.Tools[*l.Tool]
	click := v.click(s, tool, *l.Pointer)
	if h := &s.hover; tool != h.tool || click.Cells != h.cells || click.Cells.Empty() || time.Since(h.asked) > recheck {
		if *h = (hover{tool: tool, cells: click.Cells, asked: time.Now()}); tool.Check != nil {
			if err := tool.Check(click); err != nil {
				h.objection = err.Error()
			}
		}
	}
	shade, center := Green, click.Pos
	if s.hover.objection != "" {
		shade = Red
	}
	if !click.Cells.Empty() {
		area := v.world.Config().Terrain.Area(click.Cells)
		c.Box(area, Fade(shade, 0.35))
		c.Outline(area, shade)
		center = area.Center()
	}
	if tool.Range > 0 {
		c.Disc(center, tool.Range, Fade(shade, 0.06))
		c.Ring(center, tool.Range, Fade(shade, 0.6))
	}
	return s.hover.objection
}
