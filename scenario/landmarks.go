package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/tiled"
)

// landmark is a place that the map names.
type landmark struct {
	bounds  geom.Rect
	outline []geom.Vec2 // if it is not the bounds
}

func (m *landmark) contains(p geom.Vec2) bool {
	return m.bounds.Contains(p) && (m.outline == nil || terrain.Inside(m.outline, p))
}

func objectLandmarks(m *tiled.Map, name string) (found []landmark, err error) {
	for _, o := range m.Find(name) {
		mark := landmark{bounds: o.Bounds}
		if o.Closed {
			mark.outline = o.Points
		}
		found = append(found, mark)
	}
	if found != nil {
		return found, nil
	}
	var names []string
	for _, o := range m.Objects {
		if name := cmp.Or(o.Name, o.Type, o.Layer); len(names) < 20 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return nil, fmt.Errorf("is not the name, class or layer of an object; the map has %.40q", names)
}

// drawnLandmarks finds the cells of a character or a colour.
func drawnLandmarks[K any](symbol func(string) (K, error), find func(K) []geom.Rect) func(string) ([]landmark, error) {
	return func(name string) (found []landmark, err error) {
		key, err := symbol(name)
		if err != nil {
			return nil, err
		}
		for _, area := range find(key) {
			found = append(found, landmark{bounds: area})
		}
		if found == nil {
			return nil, errors.New("is not in the legend, or not on the map")
		}
		return found, nil
	}
}

// marked returns the places that a key names, or nil if its value is not a name.
func (t *table) marked(key string) []landmark {
	n := t.get(key)
	if n == nil || n.kind != unstable.String || t.landmarks == nil {
		return nil
	}
	found, err := t.landmarks(n.text)
	if err == nil && len(found) > kernel.MaxPlaces {
		err = fmt.Errorf("is in %d places, and the limit is %d", len(found), kernel.MaxPlaces)
	}
	if err != nil {
		t.failf(n.line, "%s = %.40q %w", key, n.text, err)
		return nil
	}
	return found
}

// readRect reads a rect, or the name of one place.
func readRect(t *table, key string) geom.Rect {
	marks := t.marked(key)
	if marks == nil {
		return read(t, key, rect, geom.Rect{})
	}
	if len(marks) > 1 {
		t.failf(t.lineOf(key), "%s needs one place, and %q is in %d", key, t.get(key).text, len(marks))
	}
	return marks[0].bounds
}

// readCenters reads a list of points, or a name, which gives the middle of each of its places.
func readCenters(t *table, key string) (centers []geom.Vec2, lines []int) {
	for _, m := range t.marked(key) {
		centers, lines = append(centers, m.bounds.Center()), append(lines, t.lineOf(key))
	}
	if centers == nil {
		centers = read(t, key, points(1), nil)
		for i := range centers {
			lines = append(lines, t.get(key).items[i].line)
		}
	}
	return centers, lines
}

// spawnArea is where a group starts, if the map names it.
type spawnArea struct{ marks []landmark }

func (a *spawnArea) contains(p geom.Vec2) bool {
	return a == nil || slices.ContainsFunc(a.marks, func(m landmark) bool { return m.contains(p) })
}

// readArea reads where a group is scattered. Round a point of the map, that is a square with room for it.
func (l *loader) readArea(t *table, g *group) {
	marks := t.marked("area")
	if marks == nil {
		g.area = read(t, "area", rect, g.area)
		return
	}
	const room = 4 // times the square round a body, as walls may take some
	pitch, grown := max(2*g.template.radius, g.spacing), false
	g.area = marks[0].bounds
	for i := range marks {
		if m := &marks[i]; m.bounds.Size() == (geom.Vec2{}) {
			m.bounds, grown = m.bounds.Grow(float32(pitch*geom.Sqrt(room/4*float32(g.count)/float32(len(marks))))), true
		}
		g.area = g.area.Include(marks[i].bounds.Min).Include(marks[i].bounds.Max)
	}
	// Groups that share an area are placed together.
	name := t.get("area").text
	if g.within = l.spawnAreas[name]; g.within == nil || grown {
		g.within = &spawnArea{marks}
	}
	if !grown {
		l.spawnAreas[name] = g.within
	}
}

// markedPlaces returns a place for each that the map has of a name, or nil if the value is not a name.
func markedPlaces(t *table, kind string) (places []place) {
	for _, m := range t.marked(kind) {
		p := place{kind: kind, line: t.lineOf(kind), area: m.bounds}
		if size := p.area.Size(); kind == "goal" {
			p.area = around(p.area.Center(), 0)
		} else if size.X == 0 || size.Y == 0 {
			t.failf(p.line, "%s needs an area, and %q is a point or a line: use goal", kind, t.get(kind).text)
		}
		places = append(places, p)
	}
	return places
}
