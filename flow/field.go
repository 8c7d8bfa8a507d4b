package flow

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/terrain"
)

// Field holds the way to the nearest goal from everywhere on a map. It takes 8 bytes a cell.
// The zero Field leads nowhere; building it again reuses its memory.
type Field struct {
	// ISA is the back end that Build uses. It does not affect results.
	ISA isa.Set

	ground  *Ground
	goals   []Goal
	targets []target
	nodes   []node
	width   int
	wave    wave
}

// Build solves the field for the map as it is now.
func (f *Field) Build(g *Ground, goals ...Goal) error {
	if err := checkGoals(goals...); err != nil {
		return err
	}
	set, err := f.ISA.Resolve()
	if err != nil {
		return err
	}
	f.wave.set = set
	if g.edits.Behind(g.terrain) {
		var scratch surveyor
		var changes []terrain.Change
		for _, id := range g.edited(&changes, nil) {
			scratch.survey(g, g.sectors[id])
		}
	}
	f.ground, f.goals, f.targets = g, append(f.goals[:0], goals...), f.targets[:0]
	for _, goal := range goals {
		f.targets = append(f.targets, g.target(goal))
	}
	f.width = g.size.X*sectorSide + 1
	if n := f.width * (g.size.Y*sectorSide + 1); n != len(f.nodes) {
		f.nodes = make([]node, n)
	}
	f.wave.seeds = f.wave.seeds[:0]
	thinWalls := false
	for _, s := range g.sectors {
		thinWalls = thinWalls || s.polygons
		for y := range sectorSide + 1 {
			from, to := tileIndex(0, y), (s.origin.Y+y)*f.width+s.origin.X
			loadRow(f.nodes[to:], s.cost[from:from+sectorSide+1], s.ways[from:])
		}
		first := len(f.wave.seeds)
		f.wave.seeds = g.seedTargets(s, f.targets, f.wave.seeds)
		for k := first; k < len(f.wave.seeds); k++ {
			at := s.point(int(f.wave.seeds[k].index))
			f.wave.seeds[k].index = int32(at.Y*f.width + at.X)
		}
	}
	f.wave.spread(f.nodes, f.width, thinWalls)
	return nil
}

// At returns the way on from p. Where no goal can be reached it is Stranded, with no direction.
// Calls may run concurrently.
func (f *Field) At(p geom.Vec2) Heading {
	g := f.ground
	if g == nil || !p.Finite() {
		return Heading{}
	}
	at, ok := g.locate(p)
	home := at.home.Y*f.width + at.home.X
	if !ok || f.nodes[home].dist >= Far {
		return Heading{Distance: Far, Status: Stranded}
	}
	h := g.follow(f.nodes, f.width, home, 0, &at)
	if f.nodes[home].mark()&markDirect != 0 {
		h = g.finish(h, p, f.goals[nearestGoal(f.goals, p)].Nearest(p), &at)
	}
	return h
}
