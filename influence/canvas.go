package influence

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// canvas is the maker of a layer that the game writes to. What it writes shows after the next Update.
type canvas struct {
	layer *Layer
	next  []float32
	limit float32 // of an unseen layer's ages; zero for a painted one
	dirty bool
	job   func(band, worker int)
}

func (m *Map) addCanvas(name string, limit float32) *Layer {
	c := &canvas{next: newPlane[float32](m), limit: limit}
	c.layer, c.job = m.addLayer(name, c), c.show
	for i := range c.next {
		c.next[i], c.layer.values[i] = limit, limit
	}
	return c.layer
}

// AddPainted adds a layer whose values come from Paint, such as the worth of the land.
func (m *Map) AddPainted(name string) (*Layer, error) {
	if err := m.checkNames(name); err != nil {
		return nil, err
	}
	return m.addCanvas(name, 0), nil
}

// AddUnseen adds a layer of the seconds since See last saw each cell. They stop at limit,
// which is also the value of a cell that was never seen.
func (m *Map) AddUnseen(name string, limit float32) (*Layer, error) {
	// Past 2^23 ticks, adding one more would be lost in rounding.
	if err := cmp.Or(m.checkNames(name), checkRange("the limit", limit, m.config.Dt, min(m.config.Dt*(1<<23), MaxValue))); err != nil {
		return nil, err
	}
	return m.addCanvas(name, limit), nil
}

// Paint sets each cell of a painted layer to the value at its spot, from the next Update. NaN counts as zero.
func (l *Layer) Paint(value func(spot geom.Vec2) float32) error {
	c, ok := l.maker.(*canvas)
	if !ok || c.limit > 0 {
		return invalid("layer %q is not one from AddPainted", l.name)
	}
	l.m.followEdits()
	for cell := range points(l.m.cells()) {
		i := l.m.index(cell)
		c.next[i] = bounded(value(l.m.spots[i]))
	}
	c.dirty = true
	return nil
}

// See sets an unseen layer to zero in each cell whose spot is visible, from the next Update.
func (l *Layer) See(visible func(spot geom.Vec2) bool) error {
	c, ok := l.maker.(*canvas)
	if !ok || c.limit == 0 {
		return invalid("layer %q is not one from AddUnseen", l.name)
	}
	l.m.followEdits()
	for cell := range points(l.m.cells()) {
		if i := l.m.index(cell); visible(l.m.spots[i]) {
			c.next[i] = 0
		}
	}
	return nil
}

func (c *canvas) advance(runner soa.Runner) bool {
	due := c.dirty || c.limit > 0
	if c.dirty = false; due {
		runner.For(c.layer.m.bands(), c.job)
	}
	return due
}

func (c *canvas) show(band, _ int) {
	m := c.layer.m
	from, to := m.band(band)
	copy(c.layer.values[from:to], c.next[from:])
	if c.limit > 0 {
		m.clamp(c.next[from:to], m.config.Dt, 0, c.limit)
	}
}
