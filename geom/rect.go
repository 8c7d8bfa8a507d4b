package geom

// Rect is an axis-aligned rectangle that includes its edges.
type Rect struct{ Min, Max Vec2 }

// R returns the rectangle from (x0, y0) to (x1, y1), of which the first must be the lower in x and y.
func R(x0, y0, x1, y1 float32) Rect { return Rect{Vec2{x0, y0}, Vec2{x1, y1}} }

// Size returns the width and the height.
func (r Rect) Size() Vec2 { return r.Max.Sub(r.Min) }

// Center returns the middle of r.
func (r Rect) Center() Vec2 { return r.Min.Add(r.Max).Scale(0.5) }

// Contains reports whether p is inside r or on its edge.
func (r Rect) Contains(p Vec2) bool {
	return p.X >= r.Min.X && p.X <= r.Max.X && p.Y >= r.Min.Y && p.Y <= r.Max.Y
}

// Overlaps reports whether r and s share a point.
func (r Rect) Overlaps(s Rect) bool {
	return r.Min.X <= s.Max.X && s.Min.X <= r.Max.X && r.Min.Y <= s.Max.Y && s.Min.Y <= r.Max.Y
}

// Grow returns r with each edge moved outwards by margin.
func (r Rect) Grow(margin float32) Rect {
	return Rect{r.Min.Sub(Vec2{margin, margin}), r.Max.Add(Vec2{margin, margin})}
}

// Include returns the smallest rectangle that holds r and p.
func (r Rect) Include(p Vec2) Rect {
	return R(min(r.Min.X, p.X), min(r.Min.Y, p.Y), max(r.Max.X, p.X), max(r.Max.Y, p.Y))
}

// Clamp returns the point of r that is nearest to p.
func (r Rect) Clamp(p Vec2) Vec2 {
	return Vec2{min(max(p.X, r.Min.X), r.Max.X), min(max(p.Y, r.Min.Y), r.Max.Y)}
}
