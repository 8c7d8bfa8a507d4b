package kernel

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/steer"
)

// Hindrance is what keeps an agent from its goal.
type Hindrance uint8

// The hindrances. Where several apply, the first counts.
const (
	Unhindered    Hindrance = iota
	Buried                  // it is walking out of something solid
	Immobile                // its top speed is zero
	CutOff                  // no route leads to its goal
	Breaching               // a breachable footprint is in its way
	GivingWay               // it is backing off for one who has the right of way
	Barred                  // it is up against agents that are held, or that it may not push
	BehindArrived           // those who have arrived are in its way
	Crowded                 // it makes little progress among its neighbours
	Obstructed              // it makes little progress, with only walls near
	AwaitingRoute           // it heads straight for its goal until its route is searched
)

var hindranceNames = []string{
	Unhindered:    "nothing",
	Buried:        "it is walking out of something solid",
	Immobile:      "its top speed is zero",
	CutOff:        "no route leads to its goal",
	Breaching:     "a breachable footprint is in its way",
	GivingWay:     "it is giving way to oncoming agents",
	Barred:        "it is up against agents that it may not push",
	BehindArrived: "agents that have arrived are in its way",
	Crowded:       "the crowd ahead is slow",
	Obstructed:    "a wall is in its way",
	AwaitingRoute: "its route is still being searched",
}

// String returns the hindrance in words.
func (h Hindrance) String() string { return enum.Name(h, hindranceNames...) }

// Explanation is why an agent moves as it does.
type Explanation struct {
	Hindrance Hindrance
	Progress  float32 // the share of its preferred progress that it has made lately; 1 outside the Crowd model
	Stalled   float32 // for how many seconds it has made little
	// Decision is what avoidance would do if the agent decided now, with the preferred velocity of the
	// last step. Its Neighbors are rows of the View. It is empty before the first step, and in the Boids model.
	orca.Decision
}

// Explain says why an agent moves as it does. It runs the model's own code on a copy of the agent's
// surroundings, which takes a pass over all agents. It only reads.
func (w *World) Explain(id ID) (Explanation, error) {
	row, err := w.find(id)
	e := Explanation{Progress: 1}
	if err != nil || !w.agents.state.Rows()[row].InSpace() {
		return e, err
	}
	if e.Decision, err = w.rehearse(row); err != nil || w.config.Model != Crowd {
		return e, err
	}
	if state := w.agents.state.Rows()[row]; state == Moving || state == Unreachable {
		memory := &w.motion.memory.Rows()[row]
		e.Progress, e.Hindrance = 1-memory.Lag(), w.hindrance(row, memory, &e.Decision)
		if speed := w.agents.maxSpeed.Rows()[row]; speed > 0 {
			e.Stalled = memory.Stalled() * w.agents.radius.Rows()[row] / speed
		}
	}
	return e, nil
}

func (w *World) hindrance(row int, memory *steer.Memory, d *orca.Decision) Hindrance {
	a := &w.agents
	heading, _ := w.Heading(a.table.IDs()[row])
	slow := memory.Lag() >= lagging
	switch {
	case a.marks.Rows()[row]&markBuried != 0:
		return Buried
	case a.maxSpeed.Rows()[row] == 0:
		return Immobile
	case a.state.Rows()[row] == Unreachable:
		return CutOff
	case a.breaching.Rows()[row] != 0:
		return Breaching
	case memory.GivesWay():
		return GivingWay
	case slow && memory.TouchesImmovable():
		return Barred
	case slow && memory.TouchesArrived():
		return BehindArrived
	case slow && len(d.Neighbors) > 0:
		return Crowded
	case slow && len(d.Walls) > 0:
		return Obstructed
	case heading.Status == flow.Pending:
		return AwaitingRoute
	}
	return Unhindered
}

func (w *World) rehearse(row int) (d orca.Decision, err error) {
	c, m := &w.config, w.motion
	if c.Model == Boids || m.census.stripHeight == 0 {
		return d, nil
	}
	config := orca.Config{Dt: c.Dt, MaxNeighbors: c.MaxNeighbors, NeighborDist: c.NeighborDist, TimeHorizon: c.TimeHorizon, ObstacleHorizon: c.ObstacleHorizon}
	rows := w.surroundings(row)
	if c.Model == ORCA {
		d, err = orca.Explain(config, excerpt(m.bodies(w), rows), m.census.stripHeight, w.walls())
	} else {
		along := func(_ int, route uint32, p geom.Vec2) geom.Vec2 { return w.along(flow.Onlooker, route, p) }
		agents := excerpt(m.crowdAgents(w), rows)
		d, err = steer.Explain(steer.Config{Config: config, Route: func(i int) uint32 { return w.routeAt(rows[i]) }, Along: along}, &agents, w.walls(), w.tick)
	}
	for i, neighbor := range d.Neighbors {
		d.Neighbors[i] = rows[neighbor]
	}
	return d, err
}

// surroundings returns a row, and then those of the agents nearest to it: several times as many as it can heed.
func (w *World) surroundings(row int) []int {
	const most = 4 * MaxNeighbors
	type other struct {
		gap float32
		row int
	}
	view := w.View()
	near, limit := make([]other, 0, 4*most), float32(4*MaxCoord)
	trim := func() {
		slices.SortFunc(near, func(a, b other) int { return cmp.Or(cmp.Compare(a.gap, b.gap), a.row-b.row) })
		if len(near) > most {
			near, limit = near[:most], near[most].gap
		}
	}
	// Rows are roughly in spatial order, so starting from the agent's own tightens the limit at once.
	for n, i := 1, row; n < len(view.IDs); n++ {
		if i++; i == len(view.IDs) {
			i = 0
		}
		if gap := view.Pos(i).Sub(view.Pos(row)).Len() - view.Radius[i]; gap < limit && view.State[i].InSpace() {
			if near = append(near, other{gap, i}); len(near) == cap(near) {
				trim()
			}
		}
	}
	trim()
	rows := []int{row}
	for _, o := range near {
		rows = append(rows, o.row)
	}
	return rows
}

// excerpt copies some rows of a column, or of a struct in which every slice is a column or nil.
func excerpt[T any](columns T, rows []int) T {
	var cut func(reflect.Value)
	cut = func(v reflect.Value) {
		switch {
		case v.Kind() == reflect.Struct:
			for _, field := range v.Fields() {
				cut(field)
			}
		case v.Kind() == reflect.Slice && v.Len() > 0:
			part := reflect.MakeSlice(v.Type(), len(rows), len(rows))
			for i, row := range rows {
				part.Index(i).Set(v.Index(row))
			}
			v.Set(part)
		}
	}
	cut(reflect.ValueOf(&columns).Elem())
	return columns
}
