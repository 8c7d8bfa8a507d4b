package scenario

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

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
			shade = wallColor(ground, world(x, y))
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

func wallColor(ground *terrain.Map, p geom.Vec2) color.RGBA {
	cell := ground.CellAt(p)
	switch {
	case !ground.Solid(terrain.Hover, p) || !ground.Solid(terrain.Water, p):
		return water
	case !ground.Endless() && ground.Cost(terrain.Ground, cell) != terrain.Blocked: // breachable
		return timber
	default:
		return stone
	}
}

func (c *canvas) paintPlace(p place, shade color.RGBA) {
	switch area := p.area; p.kind {
	case "goal":
		for ring, shade := range []color.RGBA{backdrop, shade, backdrop, ink} {
			c.dot(c.pixel(area.Min), 9-float32(2*ring), shade)
		}
	case "into", "exit":
		c.outline([]geom.Vec2{area.Min, {X: area.Max.X, Y: area.Min.Y}, area.Max, {X: area.Min.X, Y: area.Max.Y}}, 1, shade)
	}
}

// dot draws a smooth disc. Its centre and radius are in pixels.
func (c *canvas) dot(centre geom.Vec2, radius float32, shade color.RGBA) {
	c.wash(centre, radius, shade, 1)
}

func (c *canvas) wash(centre geom.Vec2, radius float32, shade color.RGBA, opacity float32) {
	page, box := geom.R(0, 0, float32(c.Rect.Dx()-1), float32(c.Rect.Dy()-1)), around(centre, radius+1)
	if !page.Overlaps(box) {
		return
	}
	first, last := page.Clamp(box.Min), page.Clamp(box.Max)
	for y := int(first.Y); y <= int(last.Y); y++ {
		for x := int(first.X); x <= int(last.X); x++ {
			if cover := radius + 0.5 - geom.V(float32(x)+0.5, float32(y)+0.5).Sub(centre).Len(); cover > 0 {
				c.SetRGBA(x, y, mix(c.RGBAAt(x, y), shade, min(cover, 1)*opacity))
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
