package scenario

import (
	"errors"
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// period is when a feature of the map is there, with the line that says so.
type period struct {
	line        int
	from, until float32
}

type block struct {
	period
	name        string
	rect        geom.Rect
	footprint   terrain.Footprint // without its cells
	breaksAfter float32
}

type obstacle struct {
	line    int
	points  []geom.Vec2
	classes terrain.Classes
}

type link struct {
	period
	kernel.Link
}

// stamp is a disc of extra cost on a named layer.
type stamp struct {
	period
	layer        string
	center       geom.Vec2
	radius, cost float32
}

func readPeriod(t *table) period {
	p := period{t.line, read(t, "from", notNegative.number, 0), read(t, "until", notNegative.number, never)}
	if p.until <= p.from {
		t.failf(t.lineOf("until"), "until = %v must be later than from = %v", p.until, p.from)
	}
	return p
}

func readClasses(t *table) terrain.Classes {
	return terrain.Only(read(t, "classes", list(class, 1, math.MaxInt, `a list such as ["ground", "hover"]`), nil)...)
}

func (l *loader) readBlock(t *table) block {
	t.require("rect")
	b := block{
		name: read(t, "name", text, ""), rect: readRect(t, "rect"), period: readPeriod(t),
		footprint: terrain.Footprint{
			Cost:       read(t, "cost", whole(terrain.Open, terrain.MaxCost), terrain.Blocked),
			Classes:    readClasses(t),
			Breachable: read(t, "breachable", boolean, false),
		},
		breaksAfter: read(t, "breaks_after", notNegative.number, never),
	}
	if b.footprint.Breachable {
		t.require("cost")
	} else if t.has("breaks_after") {
		t.failf(t.lineOf("breaks_after"), "breaks_after needs breachable = true")
	}
	l.later = append(l.later, func() error {
		if l.config.Terrain.CellsIn(b.rect).Empty() {
			l.Warnings = append(l.Warnings, l.at(b.line, errors.New("the block does nothing: no cell's centre lies in its rect")))
		}
		return nil
	})
	return b
}

func readObstacle(t *table) obstacle {
	t.require("points")
	return obstacle{t.lineOf("points"), read(t, "points", points(2), nil), readClasses(t)}
}

func readLink(t *table) link {
	t.require("points")
	ends := read(t, "points", list(point, 2, 2, "its two ends, [[x, y], [x, y]]"), make([]geom.Vec2, 2))
	return link{readPeriod(t), kernel.Link{
		From: ends[0], To: ends[1],
		Cost:      read(t, "cost", positive.number, 0),
		Time:      read(t, "time", between(0, kernel.MaxTime).number, 0),
		TwoWay:    read(t, "two_way", boolean, false),
		Teams:     kernel.TeamsOf(read(t, "teams", list(team, 1, math.MaxInt, "a list such as [0, 2]"), nil)...),
		Classes:   readClasses(t),
		MaxRadius: read(t, "max_radius", bodyRadius.number, 0),
	}}
}

func readStamp(t *table) stamp {
	for _, key := range []string{"layer", "center", "radius", "cost"} {
		t.require(key)
	}
	return stamp{
		readPeriod(t), read(t, "layer", text, ""), read(t, "center", point, geom.Vec2{}),
		read(t, "radius", bodyRadius.number, 0), read(t, "cost", extraCost.number, 0),
	}
}
