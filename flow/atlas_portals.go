package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// Portals is the graph between a Router's sectors, for one body. It reads the sectors in place, and
// only numbers their portals. Methods other than Renumber only read, and none may run during an Update.
type Portals struct {
	Atlas
	request   Request // its body and weights
	barrierID LayerID

	current bool
	epoch   uint64 // the Router's, when the portals were numbered
	digest  uint64
	first   []int32 // by sector: where its gates begin in ids
	ids     []int32
	portals []portal
	hops    []Hop
}

type portal struct {
	x, y    uint16
	count   uint16
	gates   [4]uint16
	sectors [4]int32
}

// Hop is one direction of a link that is switched on, between two portals.
type Hop struct {
	From, To int32
	Cost     float32
	Teams    uint64 // bit n admits team n
	Passage  Passage
}

// Passage names one direction of a link.
type Passage int32

// NewPortals prepares a body and returns its graph, whose paths also pay the given layers. The barrier
// is a layer, or zero, that lines and copies of the lattice pay too. The layers can no longer be removed.
func (r *Router) NewPortals(body Body, weights []Weight, barrier LayerID) (*Portals, error) {
	p := &Portals{Atlas: Atlas{router: r}, request: Request{Body: body, Goals: []Goal{{}}, Weights: slices.Clone(weights)}, barrierID: barrier}
	if err := p.Reconnect(); err != nil {
		return nil, err
	}
	return p, nil
}

// Reconnect must be called after each load of the Router's state.
func (p *Portals) Reconnect() (err error) {
	r := p.router
	if err = r.check(p.request); err != nil {
		return err
	}
	if p.barrierID != 0 {
		if p.barrier, err = r.layer(p.barrierID); err != nil {
			return err
		}
	}
	if p.ground, err = r.groundFor(p.request.Body); err != nil {
		return err
	}
	p.tolls, p.current = p.tolls[:0], false
	for _, weight := range p.request.Weights {
		p.tolls = append(p.tolls, weightedTolls{r.tollsFor(p.ground, weight.Layer), weight.Scale})
	}
	return nil
}

// Current reports whether the portals have been numbered since the Router last changed.
func (p *Portals) Current() bool { return p.current && p.epoch == p.router.version }

// Digest stands for the ground and the links, as of the last Renumber. It is never zero after one.
func (p *Portals) Digest() uint64 { return p.digest }

// Renumber follows the Router's last Update. It reports whether the graph has changed.
func (p *Portals) Renumber() (changed bool) {
	g, digest := p.ground, uint64(0)
	for _, s := range g.sectors {
		digest = mix(digest+uint64(len(s.pins)), s.digest)
	}
	for _, h := range g.hops {
		digest = mixFloats(mix(mix(mix(digest, h.teams), uint64(h.code)), uint64(nodeSource(h.from))<<32+uint64(nodeSource(h.to))), h.cost, 0)
	}
	if p.current, p.epoch = true, p.router.version; digest|1 == p.digest {
		return false
	}
	p.digest = digest | 1
	p.first, p.ids, p.portals, p.hops = p.first[:0], p.ids[:0], p.portals[:0], p.hops[:0]
	for _, s := range g.sectors {
		p.first = append(p.first, int32(len(p.ids)))
		for gate := range s.briefs {
			b := &s.briefs[gate]
			// The sectors to the west and north have numbered what they share with this one.
			id, at := int32(len(p.portals)), b.point()
			if earliest := g.sectorAt(at.Sub(image.Pt(1, 1))); earliest != s {
				id = p.idIn(earliest, at)
			} else {
				p.portals = append(p.portals, portal{x: b.x, y: b.y})
			}
			own := &p.portals[id]
			own.gates[own.count], own.sectors[own.count] = uint16(gate), s.id
			own.count++
			p.ids = append(p.ids, id)
		}
	}
	for _, h := range g.hops {
		if h.teams != 0 {
			p.hops = append(p.hops, Hop{p.idIn(g.sectorAt(h.from), h.from), p.idIn(g.sectorAt(h.to), h.to), h.cost, h.teams, Passage(h.code)})
		}
	}
	return true
}

func (p *Portals) idIn(s *sector, at image.Point) int32 {
	return p.ids[int(p.first[s.id])+s.gateAt(at)]
}

// Weights returns the layers that paths pay. Do not write to it.
func (p *Portals) Weights() []Weight { return p.request.Weights }

// Toll returns what the layers add to the cost of a node.
func (p *Portals) Toll(node image.Point) (sum float32) {
	s := p.ground.sectorAt(node)
	for _, t := range p.tolls {
		if sheet := t.layer.sheets[s.id]; sheet != nil {
			sum += float32(float32(sheet.costs[s.index(node)]) * t.scale)
		}
	}
	return sum / costScale
}

// Len returns the number of portals.
func (p *Portals) Len() int { return len(p.portals) }

// Node returns where a portal is.
func (p *Portals) Node(id int32) image.Point {
	return image.Pt(int(p.portals[id].x), int(p.portals[id].y))
}

// Hops returns the links. Do not write to it.
func (p *Portals) Hops() []Hop { return p.hops }

// Sides returns the sectors that share a portal.
func (p *Portals) Sides(id int32) []int32 { return p.portals[id].sectors[:p.portals[id].count] }

// Into returns the portals of the sector on one side of a portal, and the cost from each to that one,
// which may be Far. With scratch they include the layers, and may be stored there. Do not write to them.
func (p *Portals) Into(id int32, side int, scratch *[]float32) (from []int32, costs []float32) {
	s, gate := p.ground.sectors[p.portals[id].sectors[side]], int(p.portals[id].gates[side])
	n := len(s.gates)
	if scratch == nil {
		return p.ids[p.first[s.id]:][:n], s.between[gate*n:][:n]
	}
	return p.ids[p.first[s.id]:][:n], s.costsTo(gate, p.tolls, scratch)
}

// Around appends the portals that can be reached from an open node without leaving its sector.
func (p *Portals) Around(node image.Point, dst []int32) []int32 {
	s := p.ground.sectorAt(node)
	part := s.part[s.index(node)]
	for gate, i := range s.gates {
		if s.part[i] == part {
			dst = append(dst, p.ids[int(p.first[s.id])+gate])
		}
	}
	return dst
}

// Together reports whether a way within the sector of one open node leads to another.
func (p *Portals) Together(a, b image.Point) bool {
	s := p.ground.sectorAt(a)
	return b.In(s.nodes()) && s.part[s.index(a)] == s.part[s.index(b)]
}

// Bends appends the corners of the path through a sector from one of its portals to another.
func (p *Portals) Bends(sector, from, to int32, dst []image.Point) []image.Point {
	s, first := p.ground.sectors[sector], len(dst)
	u, v := s.gateAt(p.Node(from)), s.gateAt(p.Node(to))
	for _, bend := range s.path(u, v) {
		dst = append(dst, s.point(int(bend)))
	}
	if u < v {
		slices.Reverse(dst[first:])
	}
	return dst
}

// Pass returns the link of a passage and where it comes out, unless it no longer admits a team at a node.
func (p *Portals) Pass(passage Passage, entry image.Point, team uint8) (id LinkID, exit geom.Vec2, ok bool) {
	for k := range p.ground.hops {
		if h := &p.ground.hops[k]; h.code == int32(passage) && h.from == entry && h.admits(team) {
			return p.router.exitOf(h)
		}
	}
	return 0, exit, false
}
