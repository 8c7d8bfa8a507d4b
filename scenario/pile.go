package scenario

import "github.com/throng/throng/geom"

// pile is a set of discs that have their places, of any mix of sizes. It is a bounding
// volume hierarchy that splits only where it is searched.
type pile struct {
	box    geom.Rect
	discs  []disc
	halves [2]*pile
}

// newPile keeps and reorders discs, of which there must be some.
func newPile(discs []disc) *pile {
	p := &pile{box: around(discs[0].centre(), 0), discs: discs}
	for _, d := range discs {
		box := around(d.centre(), d.radius)
		p.box = p.box.Include(box.Min).Include(box.Max)
	}
	return p
}

func (p *pile) split() {
	middle, wide := p.box.Center(), p.box.Size().X > p.box.Size().Y
	low := 0
	for i, d := range p.discs {
		if wide && d.x < middle.X || !wide && d.y < middle.Y {
			p.discs[low], p.discs[i] = d, p.discs[low]
			low++
		}
	}
	if low == 0 || low == len(p.discs) {
		low = len(p.discs) / 2
	}
	p.halves, p.discs = [2]*pile{newPile(p.discs[:low]), newPile(p.discs[low:])}, nil
}

// hits reports whether a disc would overlap one of the pile's.
func (p *pile) hits(centre geom.Vec2, radius float32) bool {
	if !p.box.Overlaps(around(centre, radius)) {
		return false
	}
	const leafSize = 8
	if len(p.discs) > leafSize {
		p.split()
	}
	for _, d := range p.discs {
		if closer(centre, d.centre(), float64(radius)+float64(d.radius)) {
			return true
		}
	}
	return p.discs == nil && (p.halves[0].hits(centre, radius) || p.halves[1].hits(centre, radius))
}

func (d disc) centre() geom.Vec2 { return geom.V(d.x, d.y) }

// around returns the box of a disc.
func around(centre geom.Vec2, radius float32) geom.Rect {
	return geom.Rect{Min: centre, Max: centre}.Grow(radius)
}
