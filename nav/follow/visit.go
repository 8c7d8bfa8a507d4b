package follow

import (
	"slices"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
)

// Visit declares all that decides what the Planner will do next. Load its Router first.
// From another version of the simulation it takes nothing, and has no paths.
func (p *Planner) Visit(v *state.Visitor) {
	defer v.Enter(v.Enter("planner"))
	if v.Foreign() {
		p.clock, p.paths, p.leads, p.vacant, p.lanes, p.kinds, p.sectors = clock{}, nil, nil, nil, [numLanes][]Path{}, nil, nil
		return
	}
	state.Value(v, "clock", &p.clock)
	state.Slice(v, "paths", &p.paths)
	state.Slice(v, "leads", &p.leads)
	state.Slice(v, "vacant", &p.vacant)
	state.Slice(v, "kinds", &p.kinds)
	for l := range p.lanes {
		state.Slice(v, "lane", &p.lanes[l])
	}
	if !v.Hashing() {
		state.Value(v, "stats", &p.stats)
	}
	if v.Loading() {
		p.reconnect(v)
	}
	for _, sectors := range p.sectors {
		sectors.Visit(v)
	}
	if v.Checking() {
		p.check(v)
	}
}

// reconnect gives each kind its graph, and keeps those that it can.
func (p *Planner) reconnect(v *state.Visitor) {
	p.sectors = p.sectors[:min(len(p.sectors), len(p.kinds))]
	for i, k := range p.kinds {
		v.Require(p.router.Prepared(k.body), "a path is for a body that is not prepared")
		if i >= len(p.sectors) || p.sectors[i].Portals().Body() != k.body {
			sectors, err := p.newSectors(k.body)
			v.Check("a path's ground", err)
			p.sectors = append(p.sectors[:i], sectors)
		}
	}
}

func (p *Planner) check(v *state.Visitor) {
	v.Require(len(p.leads) == len(p.paths), "the paths are miscounted")
	queued, vacant, counts := make([]lanes, len(p.paths)), make([]bool, len(p.paths)), make([]int, len(p.kinds))
	exists := func(handle Path) bool { return handle > 0 && int(handle) <= len(p.paths) }
	for l, lane := range p.lanes {
		for _, handle := range lane {
			v.Require(exists(handle) && queued[handle-1]>>l&1 == 0, "a path is queued twice, or does not exist")
			queued[handle-1] |= 1 << l
		}
	}
	for _, handle := range p.vacant {
		v.Require(exists(handle) && !vacant[handle-1], "a path is closed twice, or does not exist")
		vacant[handle-1] = true
	}
	for i := range p.paths {
		own := &p.paths[i]
		if v.Require(own.queued == queued[i], "a path is not in its queues"); vacant[i] {
			v.Require(*own == path{queued: own.queued}, "a closed path is in use")
			continue
		}
		v.Require(int(own.kind) < len(p.kinds) && own.count <= capacity && own.needs < numLanes.bit(), "a path is malformed")
		bounds := p.sectors[own.kind].Portals().Bounds()
		outside := func(w waypoint) bool { return !w.node().In(bounds) }
		v.Require(!slices.ContainsFunc(own.points[:], outside) && !outside(own.loan.anchor) && !outside(own.loan.rejoin), "a path leaves the map")
		counts[own.kind]++
	}
	for i, k := range p.kinds {
		v.Require(k.paths == counts[i], "the paths of a body are miscounted")
	}
}

// Owner returns whom a path was opened for, or zero if it is not open.
func (p *Planner) Owner(handle Path) soa.ID {
	if handle < 1 || int(handle) > len(p.paths) {
		return 0
	}
	return p.paths[handle-1].owner
}
