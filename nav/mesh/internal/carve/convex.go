package carve

import "math/bits"

// Polygons is a set of convex polygons, each with its inside on the left of its edges.
type Polygons struct {
	Labels  []uint8
	Ends    []int32 // by polygon: where its corners end
	Corners []Point
	Beyond  []int32 // by corner: the polygon across the edge that starts there, or -1
}

// Merge joins triangles of one label into convex polygons (Hertel and Mehlhorn, 1983).
func (c *Carver) Merge(out *Polygons) {
	const gone, unseen = -2, -1
	count := len(c.edges)
	c.before, c.after, c.polygonOf = Resize(c.before, count), Resize(c.after, count), Resize(c.polygonOf, count)
	for e := range int32(count) {
		c.before[e], c.after[e], c.polygonOf[e] = previous(e), next(e), unseen
	}
	c.rankEdges()
	for _, e := range c.candidates.items {
		f := c.edges[e].twin
		if c.convexWithout(e, f) && c.convexWithout(f, e) {
			c.after[c.before[e]], c.before[c.after[f]] = c.after[f], c.before[e]
			c.after[c.before[f]], c.before[c.after[e]] = c.after[e], c.before[f]
			c.polygonOf[e], c.polygonOf[f] = gone, gone
		}
	}

	*out = Polygons{out.Labels[:0], out.Ends[:0], out.Corners[:0], out.Beyond[:0]}
	for first := range int32(count) {
		if c.labels[first/3] == 0 || c.polygonOf[first] != unseen {
			continue
		}
		for e := first; c.polygonOf[e] == unseen; e = c.after[e] {
			c.polygonOf[e] = int32(len(out.Labels))
			out.Corners, out.Beyond = append(out.Corners, c.start(e)), append(out.Beyond, c.edges[e].twin)
		}
		out.Labels, out.Ends = append(out.Labels, c.labels[first/3]), append(out.Ends, int32(len(out.Corners)))
	}
	for i, twin := range out.Beyond {
		out.Beyond[i] = c.polygonOf[twin]
	}
}

// rankEdges lists the edges that may go, longest first. Those of a notch in a wall come last: a search
// skips dead ends at no cost, and a polygon that has swallowed a notch can join few others.
func (c *Carver) rankEdges() {
	const lengths = 44
	notch := func(e int32) bool {
		return c.labels[c.edges[next(e)].twin/3]|c.labels[c.edges[previous(e)].twin/3] == 0
	}
	for e := range int32(len(c.edges)) {
		twin, label := c.edges[e].twin, c.labels[e/3]
		if twin < e || label == 0 || label != c.labels[twin/3] {
			continue
		}
		a, b := c.start(e), c.start(twin)
		rank := lengths - bits.Len64(uint64(along(a, b, b)))
		if notch(e) || notch(twin) {
			rank += lengths
		}
		c.candidates.Add(rank, e)
	}
	c.candidates.Sort(2 * lengths)
}

// convexWithout reports whether the corner at the start of e stays convex if e and its twin f go.
func (c *Carver) convexWithout(e, f int32) bool {
	p, q, r := c.start(c.before[e]), c.start(e), c.start(next(c.after[f]))
	side := turn(p, q, r)
	return side > 0 || side == 0 && along(q, p, r) < 0
}
