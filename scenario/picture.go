package scenario

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"path/filepath"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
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
	for i, g := range r.scenario.groups {
		if exit := g.order.rect; g.order.kind == "exit" {
			c.outline([]geom.Vec2{exit.Min, {X: exit.Max.X, Y: exit.Min.Y}, exit.Max, {X: exit.Min.X, Y: exit.Max.Y}}, 1, groupColor(i))
		}
	}
	view := r.World.View()
	for row, id := range view.IDs {
		c.paintAgent(&view, row, groupColor(int(r.groupOf[id.Slot()])))
	}
	for i, g := range r.scenario.groups {
		if g.order.kind == "goal" {
			for ring, shade := range []color.RGBA{backdrop, groupColor(i), backdrop, ink} {
				c.dot(c.pixel(g.order.point), 9-2*float32(ring), shade)
			}
		}
	}
	return c.RGBA, r.caption(c)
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
		switch g.order.kind {
		case "goal":
			include(around(g.order.point, g.template.radius))
		case "exit":
			include(g.order.rect)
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

// canvas is a picture of a part of the world.
type canvas struct {
	*image.RGBA
	field  image.Rectangle // where the world is shown
	origin geom.Vec2       // the point at the field's first corner
	scale  float32         // pixels per unit
}

func newCanvas(extent geom.Rect, cells int) *canvas {
	side, size := min(max(2*cells, smallestSide), largestSide), extent.Size()
	c := &canvas{origin: extent.Min, scale: float32(side) / max(size.X, size.Y)}
	width, height := max(int(size.X*c.scale), 1), max(int(size.Y*c.scale), 1)
	full := max(width, smallestSide*2/3) // room for the caption
	c.field = image.Rect(0, 0, width, height).Add(image.Pt(margin+(full-width)/2, margin))
	c.RGBA = image.NewRGBA(image.Rect(0, 0, full+2*margin, height+margin+captionHeight+margin/2))
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(backdrop), image.Point{}, draw.Src)
	return c
}

func (c *canvas) pixel(p geom.Vec2) geom.Vec2 {
	return p.Sub(c.origin).Scale(c.scale).Add(geom.V(float32(c.field.Min.X), float32(c.field.Min.Y)))
}

func mix(a, b color.RGBA, share float32) color.RGBA {
	channel := func(a, b uint8) uint8 { return uint8(float32(a) + float32((float32(b)-float32(a))*share)) }
	return color.RGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 255}
}

// paintGround draws walls as if raised, and lit from the top left.
func (c *canvas) paintGround(ground *terrain.Map) {
	width, height := c.field.Dx(), c.field.Dy()
	world := func(x, y int) geom.Vec2 {
		return c.origin.Add(geom.V(float32(x)+0.5, float32(y)+0.5).Scale(1 / c.scale))
	}
	solid := make([]bool, width*height)
	inParts(len(solid), func(lo, hi int) bool {
		for i := lo; i < hi; i++ {
			solid[i] = ground.Solid(terrain.Ground, world(i%width, i/width))
		}
		return true
	})
	solidBefore := func(x, y, distance int) bool { return solid[max(y-distance, 0)*width+max(x-distance, 0)] }
	for i, wall := range solid {
		x, y, shade := i%width, i/width, floor
		switch cost := ground.Cost(terrain.Ground, ground.CellAt(world(x, y))); {
		case wall && !solidBefore(x, y, 2):
			shade = litStone
		case wall:
			shade = stone
		case !ground.Endless() && cost > terrain.Open && cost != terrain.Blocked:
			shade = mix(floor, costly, 1-1/geom.Sqrt(float32(cost)))
		}
		for distance := 2; distance <= 6 && !wall; distance += 2 {
			if solidBefore(x, y, distance) {
				shade = mix(shade, backdrop, 0.4)
			}
		}
		c.SetRGBA(c.field.Min.X+x, c.field.Min.Y+y, shade)
	}
}

// dot draws a smooth disc. Its centre and radius are in pixels.
func (c *canvas) dot(centre geom.Vec2, radius float32, shade color.RGBA) {
	page, box := geom.R(0, 0, float32(c.Rect.Dx()-1), float32(c.Rect.Dy()-1)), around(centre, radius+1)
	if !page.Overlaps(box) {
		return
	}
	first, last := page.Clamp(box.Min), page.Clamp(box.Max)
	for y := int(first.Y); y <= int(last.Y); y++ {
		for x := int(first.X); x <= int(last.X); x++ {
			if cover := radius + 0.5 - geom.V(float32(x)+0.5, float32(y)+0.5).Sub(centre).Len(); cover > 0 {
				c.SetRGBA(x, y, mix(c.RGBAAt(x, y), shade, min(cover, 1)))
			}
		}
	}
}

// line draws between two pixels. Only one that is mostly off the page comes out dotted.
func (c *canvas) line(from, to geom.Vec2, halfWidth float32, shade color.RGBA) {
	steps := int(math.Ceil(float64(min(to.Sub(from).Len()/halfWidth*2, 8*largestSide))))
	for i := range steps {
		c.dot(from.Add(to.Sub(from).Scale(float32(i)/float32(steps))), halfWidth, shade)
	}
}

func (c *canvas) outline(corners []geom.Vec2, halfWidth float32, shade color.RGBA) {
	for i, p := range corners {
		c.line(c.pixel(p), c.pixel(corners[(i+1)%len(corners)]), halfWidth, shade)
	}
}

// paintAgent draws a body, and if it is large enough a rim and its velocity.
func (c *canvas) paintAgent(view *kernel.View, row int, shade color.RGBA) {
	centre, radius := c.pixel(geom.V(view.X[row], view.Y[row])), max(view.Radius[row]*c.scale, 1)
	if radius < 4 {
		c.dot(centre, radius, shade)
		return
	}
	dark := mix(shade, backdrop, 0.6)
	c.dot(centre, radius, dark)
	c.dot(centre, radius-max(1, radius/10), shade)
	if velocity := geom.V(view.VX[row], view.VY[row]); velocity.LenSq() > 0 {
		c.line(centre, centre.Add(velocity.Scale(0.8*radius/max(view.MaxSpeed[row], velocity.Len()))), max(0.8, radius/9), dark)
	}
}
