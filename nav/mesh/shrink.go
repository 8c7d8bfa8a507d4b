package mesh

// wall is a piece of the outline of something solid, which lies on its left.
type wall struct {
	a, b               vec
	before, dir, after vec // the unit directions of the previous wall, this one and the next
}

const (
	// slack is how much of the radius is given up, in steps, so that a gap of exactly a body's width stays open.
	slack = 1
	// thinMargin gives a wall without an inside enough thickness to survive rounding.
	thinMargin = 3
	// maxMitre is how far a margin reaches from its wall, as a share of the radius: 1/cos(22.5°), rounded up.
	maxMitre = 1.09
)

// reach returns how far from a tile a wall can be and still shape it.
func (m *Mesh) reach() float64 { return float64(m.radius*maxMitre) + 2*thinMargin }

// wall adds a wall, moved out by the radius. Each wall sweeps a margin that takes in the corner at its end.
// Margins overlap freely: the walkable ground is where the depth of solids and margins is zero.
func (c *cutter) wall(w *wall, radius float64) {
	if radius -= slack; w.after == w.dir.scale(-1) {
		radius = max(radius, thinMargin)
	}
	if radius < 1 {
		c.line(w.a, w.b, 1)
		return
	}
	c.tangled = true
	first := len(c.margins)
	c.margins = c.appendCorner(c.margins, w.a, w.before, w.dir, radius)
	c.margins = append(c.margins[:first], w.a, c.margins[len(c.margins)-1])
	c.margins = c.appendCorner(c.margins, w.b, w.dir, w.after, radius)
	for i := first + 2; i < len(c.margins); i++ { // The other edges cancel those of the solid and of the next margins.
		c.line(c.margins[i-1], c.margins[i], 1)
	}
	c.margins = append(c.margins, w.b)
	c.ends = append(c.ends, int32(len(c.margins)))
}

// appendCorner appends the points by which a moved wall gets round a corner. Outside a bend they
// enclose the circle, and inside one they go by way of the corner itself, unless both walls are sure to be
// long enough to meet in a mitre.
func (c *cutter) appendCorner(points []vec, corner, in, out vec, radius float64) []vec {
	const cos45 = 0.707
	from, to := in.right(), out.right()
	inside := in.cross(out) < 0
	if inside && (!c.onlyCells || radius > cellSteps/2) {
		return append(points, corner.add(from.scale(radius)).rounded(), corner, corner.add(to.scale(radius)).rounded())
	}
	if inside || in.dot(out) >= cos45 {
		return append(points, corner.add(from.add(to).scale(radius/(1+in.dot(out)))).rounded())
	}
	halfway := to.sub(from).unit()
	return c.appendCorner(c.appendCorner(points, corner, in, halfway, radius), corner, halfway, out, radius)
}

// marginsOver counts the margins that cover a point.
func (c *cutter) marginsOver(p vec) int {
	count, first := 0, int32(0)
	for _, end := range c.ends {
		count += winding(c.margins[first:end], p)
		first = end
	}
	return count
}

// winding counts how often a loop goes round a point, leftwards.
func winding(loop []vec, p vec) int {
	count, a := 0, loop[len(loop)-1]
	for _, b := range loop {
		count, a = count+crossesRay(p, a, b), b
	}
	return count
}
