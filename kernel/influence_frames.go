package kernel

import "github.com/throng/throng/influence"

// PublishedLayer is an influence layer that frames include.
type PublishedLayer struct {
	publisher *Publisher
	index     int
}

// PublishLayer includes a layer of one of the World's influence maps in a publisher's later frames,
// for drawing while the World steps. Call it between steps.
func PublishLayer(p *Publisher, layer *influence.Layer) PublishedLayer {
	p.world.mustBeBetweenSteps("PublishLayer")
	mustSucceed(p.world.checkInfluenceLayer(layer))
	p.chosen = append(p.chosen, func() frameColumn { return &layerCopy{source: layer, world: p.world} })
	return PublishedLayer{p, len(p.chosen) - 1}
}

// In returns the layer's values in a frame, row by row, or nil if that frame does not include them.
func (l PublishedLayer) In(f *Frame) []float32 {
	if f.publisher != l.publisher || l.index >= len(f.columns) {
		return nil
	}
	return f.columns[l.index].(*layerCopy).values
}

// layerCopy is a frameColumn that has nothing to do with rows.
type layerCopy struct {
	source  *influence.Layer
	world   *World
	version [2]uint64 // the layer's, and how often the World had been restored
	values  []float32
}

func (c *layerCopy) resize(int) {
	if now := [2]uint64{c.source.Version(), c.world.restores}; c.values == nil || c.version != now {
		c.version, c.values = now, c.source.AppendValues(c.values[:0])
	}
}

func (*layerCopy) copyRows(span) {}
