package scenario

import (
	"fmt"
	"image"
	"image/color"
	"path/filepath"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/throng/throng/geom"
)

// The picture's layout, in pixels.
const (
	smallestSide, largestSide = 1600, 2400
	margin, captionHeight     = 24, 56
)

var (
	backdrop = color.RGBA{12, 15, 21, 255}
	floor    = color.RGBA{24, 30, 40, 255}
	costly   = color.RGBA{30, 78, 72, 255}
	stone    = color.RGBA{74, 84, 103, 255}
	litStone = color.RGBA{139, 151, 174, 255}
	timber   = color.RGBA{128, 98, 66, 255}
	water    = color.RGBA{28, 62, 104, 255}
	danger   = color.RGBA{226, 64, 82, 255}
	ink      = color.RGBA{226, 231, 240, 255}

	groupColors = []color.RGBA{
		{255, 107, 94, 255}, {77, 181, 255, 255}, {255, 205, 74, 255}, {98, 224, 146, 255}, {199, 139, 255, 255},
		{255, 154, 60, 255}, {74, 228, 225, 255}, {255, 133, 196, 255}, {190, 226, 84, 255}, {232, 224, 205, 255},
	}
)

func groupColor(group int) color.RGBA { return groupColors[group%len(groupColors)] }

// Picture draws the present tick: terrain, costs, obstacles, goals, and agents by group.
// As in a map file, y grows downwards.
func (r *Run) Picture() (image.Image, error) {
	c := newCanvas(r.extent(), max(r.ground.Width(), r.ground.Height()))
	c.paintGround(r.ground)
	for _, o := range r.scenario.obstacles {
		c.outline(o.points, 1.2, litStone)
	}
	for _, s := range r.scenario.stamps {
		if r.present(s.period) {
			c.wash(c.pixel(s.center), float32(s.radius*c.scale), danger, 0.25)
		}
	}
	for _, l := range r.scenario.links {
		if from, to := c.pixel(l.From), c.pixel(l.To); r.present(l.period) {
			c.line(from, to, 1, litStone)
			c.dot(from, 6, ink)
			c.dot(to, 6, litStone)
		}
	}
	view := r.World.View()
	for row, id := range view.IDs {
		if view.State[row].InSpace() {
			c.paintAgent(&view, row, groupColor(int(r.groupOf[id.Slot()])))
		}
	}
	for i, g := range r.scenario.groups {
		for _, p := range g.order.places {
			c.paintPlace(p, groupColor(i))
		}
	}
	return c.RGBA, r.caption(c)
}

func (r *Run) present(p period) bool {
	return r.scenario.tickFrom(p.from) <= r.Tick() && r.Tick() < r.scenario.tickFrom(p.until)
}

// extent is the terrain, or on the endless plane whatever there is to see.
func (r *Run) extent() geom.Rect {
	if !r.ground.Endless() {
		return r.ground.Bounds()
	}
	box := geom.R(never, never, -never, -never)
	include := func(other geom.Rect) { box = box.Include(other.Min).Include(other.Max) }
	view := r.World.View()
	for row := range view.IDs {
		if finite(&view, row) {
			include(around(geom.V(view.X[row], view.Y[row]), float32(4*view.Radius[row])))
		}
	}
	for _, o := range r.scenario.obstacles {
		for _, p := range o.points {
			include(around(p, 0))
		}
	}
	for _, g := range r.scenario.groups {
		for _, p := range g.order.places {
			if p.name == "" {
				include(p.area)
			}
		}
	}
	if size := box.Size(); size.X > 0 || size.Y > 0 {
		return box.Grow(max(size.X, size.Y) / 30)
	}
	return geom.R(-1, -1, 1, 1)
}

func (r *Run) caption(c *canvas) error {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 22, DPI: 72})
	if err != nil {
		return err
	}
	baseline := c.Rect.Dy() - captionHeight/2
	pen := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(margin, baseline)}
	pen.DrawString(fmt.Sprintf("%s  ·  %d agents  ·  %.5g s", filepath.Base(r.scenario.Name), r.World.Len(), r.scenario.seconds(r.Tick())))
	for i, g := range r.scenario.groups {
		pen.Dot.X += fixed.I(50)
		if (pen.Dot.X + pen.MeasureString(g.name)).Ceil() > c.Rect.Dx()-margin {
			break
		}
		c.dot(geom.V(float32(pen.Dot.X.Round()-15), float32(baseline-7)), 8, groupColor(i))
		pen.DrawString(g.name)
	}
	return face.Close()
}
