package mesh

import (
	"cmp"
	"fmt"
	"slices"
)

// Link is a way that is not walked: a jump, a drop, a ladder or a teleporter.
type Link struct {
	From, To Point
	TwoWay   bool
	// Cost is the length of open ground that the link is worth. Zero means its own length.
	Cost float32
}

// MaxLinks limits the links of a mesh.
const MaxLinks = 1 << 16

// jump is one direction of a link whose ends are both on the mesh.
type jump struct {
	from, to place
	cost     float64 // in steps
	link     int32
}

// SetLinks replaces the mesh's links. Each end moves to the nearest point of the mesh. While that is
// further than twice the radius and a cell, as under a building, the link is out of use.
func (m *Mesh) SetLinks(links []Link) error {
	if len(links) > MaxLinks {
		return fmt.Errorf("%d links are too many: the limit is %d", len(links), MaxLinks)
	}
	for i, link := range links {
		if !link.From.finite() || !link.To.finite() {
			return fmt.Errorf("link %d: its ends must be finite, not %v and %v", i, link.From, link.To)
		}
		if !(link.Cost >= 0 && link.Cost <= maxLinkCost) {
			return fmt.Errorf("link %d: its cost must be from 0 to %v, not %v", i, maxLinkCost, link.Cost)
		}
	}
	m.links = append(m.links[:0], links...)
	m.rebuild(nil)
	return nil
}

const maxLinkCost = 1e9

// LinkInUse reports whether both ends of a link, given by its index, are near enough to the mesh.
func (m *Mesh) LinkInUse(index int) bool {
	return slices.ContainsFunc(m.jumps, func(j jump) bool { return int(j.link) == index })
}

func compareIDs(a, b PolygonID) int {
	return cmp.Or(cmp.Compare(a.tile, b.tile), cmp.Compare(a.index, b.index))
}

// placeLinks finds the links' ends on the mesh, and loosens the tiles where those have changed.
func (m *Mesh) placeLinks() {
	m.jumps, m.shortcuts = m.jumps[:0], m.shortcuts[:0]
	var ends []PolygonID
	reach := float64(2*m.radius) + cellSteps
	for i, link := range m.links {
		from, fromNear := m.nearest(link.From, reach, nil)
		to, toNear := m.nearest(link.To, reach, nil)
		if !fromNear || !toNear {
			continue
		}
		cost := float64(link.Cost) / m.step
		if cost == 0 {
			across := from.distance(to.vec)
			cost = max(across, vec{across, float64(m.height(to)-m.height(from)) / m.step}.length())
		}
		m.jumps, ends = append(m.jumps, jump{from, to, cost, int32(i)}), append(ends, from.PolygonID, to.PolygonID)
		if link.TwoWay {
			m.jumps = append(m.jumps, jump{to, from, cost, int32(i)})
		}
	}
	slices.SortStableFunc(m.jumps, func(a, b jump) int { return compareIDs(a.from.PolygonID, b.from.PolygonID) })
	for i, j := range m.jumps {
		if j.cost < j.from.distance(j.to.vec) {
			m.shortcuts = append(m.shortcuts, int32(i))
		}
	}
	slices.SortFunc(ends, compareIDs)
	var pins []int32
	for index := range m.tiles {
		for pins = pins[:0]; len(ends) > 0 && int(ends[0].tile) == index; ends = ends[1:] {
			pins = append(pins, ends[0].index)
		}
		if t := &m.tiles[index]; !slices.Equal(t.pins, pins) {
			t.pins, t.loose = append(t.pins[:0], pins...), true
		}
	}
}

// jumpsFrom returns the jumps that leave a polygon.
func (m *Mesh) jumpsFrom(id PolygonID) span {
	first, _ := slices.BinarySearchFunc(m.jumps, id, func(j jump, id PolygonID) int { return compareIDs(j.from.PolygonID, id) })
	end := first
	for end < len(m.jumps) && m.jumps[end].from.PolygonID == id {
		end++
	}
	return span{int32(first), int32(end)}
}
