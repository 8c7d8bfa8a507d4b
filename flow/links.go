package flow

import (
	"cmp"
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// MaxLinks is the most links that a Router holds at once.
const MaxLinks = 1 << 16

const maxTeams = 64

// Link is a way from one point to another that is not walked: a drop, a teleporter, or a door
// through a wall. It is idle for any body that cannot stand at both ends.
type Link struct {
	From, To  geom.Vec2
	Cost      float32 // in world units of open ground; 0 means the distance between its ends
	TwoWay    bool
	Off       bool
	Teams     uint64          // bit n admits team n; 0 admits all
	Classes   terrain.Classes // 0 means the surface classes
	MaxRadius float32         // of the bodies that fit; 0 means any
}

// LinkID names a link. Zero is none, and none is used twice.
type LinkID int32

type namedLink struct {
	Link
	id LinkID
}

type linkTable struct {
	links   []namedLink // by id
	last    LinkID
	changed bool
}

// hop is one direction of a link, on a Ground.
type hop struct {
	from, to image.Point
	cost     float32
	teams    uint64 // 0 while the link is off
	code     int32  // twice the link's id, plus 1 if it runs backwards
}

func (h *hop) admits(team uint8) bool { return h.teams>>team&1 != 0 }

// hopsTo returns the hops that come out on a node of a sector.
func (g *Ground) hopsTo(s *sector, at image.Point) []hop {
	if len(s.pins) == 0 {
		return nil
	}
	search := func(source int32) int {
		k, _ := slices.BinarySearchFunc(g.hops, source, func(h hop, to int32) int { return cmp.Compare(nodeSource(h.to), to) })
		return k
	}
	return g.hops[search(nodeSource(at)):search(nodeSource(at)+1)]
}

func (r *Router) checkLink(l Link) error {
	switch bounds := r.terrain.Bounds(); {
	case !bounds.Contains(l.From) || !bounds.Contains(l.To):
		return invalid("link from %v to %v leaves the map", l.From, l.To)
	case !(l.Cost >= 0 && l.Cost <= maxCoord):
		return invalid("link cost %v is not between 0 and %g", l.Cost, maxCoord)
	case !(l.MaxRadius >= 0):
		return invalid("link radius %v is not 0 or more", l.MaxRadius)
	case l.Classes.Check() != nil:
		return invalid("link: %v", l.Classes.Check())
	}
	return nil
}

func (t *linkTable) find(id LinkID) (int, error) {
	k, found := slices.BinarySearchFunc(t.links, id, func(l namedLink, id LinkID) int { return cmp.Compare(l.id, id) })
	if !found {
		return 0, invalid("no link %d", id)
	}
	return k, nil
}

// AddLink adds a link. Like every edit, it takes effect in the next Update.
func (r *Router) AddLink(l Link) (LinkID, error) {
	if err := r.checkLink(l); err != nil {
		return 0, err
	}
	t := &r.links
	if len(t.links) == MaxLinks || t.last == 1<<30-1 {
		return 0, invalid("too many links: the most is %d", MaxLinks)
	}
	t.last++
	t.links, t.changed = append(t.links, namedLink{l, t.last}), true
	return t.last, nil
}

// Link returns a link's settings.
func (r *Router) Link(id LinkID) (Link, error) {
	k, err := r.links.find(id)
	if err != nil {
		return Link{}, err
	}
	return r.links.links[k].Link, nil
}

// SetLink changes a link: to shut a door, set Off.
func (r *Router) SetLink(id LinkID, l Link) error {
	k, err := r.links.find(id)
	if err = cmp.Or(err, r.checkLink(l)); err != nil {
		return err
	}
	r.links.links[k].Link, r.links.changed = l, true
	return nil
}

// RemoveLink removes a link.
func (r *Router) RemoveLink(id LinkID) error {
	k, err := r.links.find(id)
	if err != nil {
		return err
	}
	r.links.links, r.links.changed = slices.Delete(r.links.links, k, k+1), true
	return nil
}

// LinkAt returns the link to take where the status is AtLink, and where it comes out.
// It may run concurrently with sampling.
func (r *Router) LinkAt(route Route, p geom.Vec2) (id LinkID, exit geom.Vec2, ok bool) {
	rt, at, ok := r.find(route, p)
	if !ok {
		return 0, p, false
	}
	f := r.cache.held(rt.slot(at.sector.id))
	if f == nil {
		return 0, p, false
	}
	h := r.hopAt(rt, f, at.sector.index(at.home))
	if h == nil {
		return 0, p, false
	}
	return r.exitOf(h)
}

func (r *Router) exitOf(h *hop) (id LinkID, exit geom.Vec2, ok bool) {
	id = LinkID(h.code / 2)
	l, err := r.Link(id)
	return id, [2]geom.Vec2{l.To, l.From}[h.code%2], err == nil
}

// hopAt returns the hop that a field takes from a node, unless it has been shut since.
func (r *Router) hopAt(rt *route, f *cached, index int) *hop {
	for _, entry := range f.links {
		if int(entry.index) != index || f.nodes[index].mark()&markLink == 0 {
			continue
		}
		for k := range rt.ground.hops {
			if h := &rt.ground.hops[k]; h.code == entry.code && h.admits(rt.Team) {
				return h
			}
		}
	}
	return nil
}

// placeLinks puts the links on a surveyed Ground. It adds to sectors those whose pins changed,
// and reports whether the hops did.
func (g *Ground) placeLinks(table *linkTable, sectors []int32) (all []int32, changed bool) {
	old := g.hops
	g.hops, g.spareHops = g.spareHops[:0], old
	for _, l := range table.links {
		if !l.Classes.Has(g.body.Class) || l.MaxRadius > 0 && g.body.Radius > fit(g.terrain, l.MaxRadius) {
			continue
		}
		from, fromOK := g.linkEnd(l.From)
		to, toOK := g.linkEnd(l.To)
		if !fromOK || !toOK || from == to {
			continue
		}
		// At least a cell, so that no cycle of links is free.
		cost := quantize(min(max(cmp.Or(l.Cost, l.To.Sub(l.From).Len())*g.perUnit, 1), maxCoord))
		teams := cmp.Or(l.Teams, 1<<maxTeams-1) * uint64(bit(!l.Off))
		g.hops = append(g.hops, hop{from, to, cost, teams, 2 * int32(l.id)})
		if l.TwoWay {
			g.hops = append(g.hops, hop{to, from, cost, teams, 2*int32(l.id) + 1})
		}
	}
	slices.SortStableFunc(g.hops, func(a, b hop) int { return cmp.Compare(nodeSource(a.to), nodeSource(b.to)) })
	if slices.Equal(old, g.hops) {
		return sectors, false
	}
	return g.repin(old, sectors), true
}

func (g *Ground) linkEnd(p geom.Vec2) (image.Point, bool) {
	at, ok := g.locate(p)
	return at.home, ok && !g.terrain.Solid(g.body.Class, p) && at.q.Sub(vec(at.home)).Len() <= g.radius+goalReach
}

// repin makes portals of the ends of the hops, and adds the sectors that this changes.
func (g *Ground) repin(old []hop, sectors []int32) []int32 {
	if slices.EqualFunc(old, g.hops, func(a, b hop) bool { return a.from == b.from && a.to == b.to }) {
		return sectors
	}
	pins := map[int32][]uint16{}
	for age, hops := range [2][]hop{old, g.hops} {
		for _, h := range hops {
			for _, end := range [2]image.Point{h.from, h.to} {
				for _, s := range g.sectorsAt(end, new([4]*sector)) {
					pins[s.id] = append(pins[s.id], []uint16{uint16(s.index(end))}[:age]...)
				}
			}
		}
	}
	for id, nodes := range pins {
		slices.Sort(nodes)
		if nodes = slices.Compact(nodes); !slices.Equal(nodes, g.sectors[id].pins) {
			g.own(id).pins, sectors = nodes, append(sectors, id)
		}
	}
	slices.Sort(sectors)
	return slices.Compact(sectors)
}
