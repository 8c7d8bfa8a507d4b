package steer

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Explain has the first of at most 256 agents decide, whether or not it is its turn, and returns
// the terms. It overwrites their columns. An agent that wants to go nowhere avoids nobody.
func Explain(config Config, agents *Agents, ground *terrain.Map, tick uint64) (orca.Decision, error) {
	config.ISA = isa.Portable
	c, err := NewCrowd(config, soa.Serial{})
	if err != nil || agents.MaxSpeed[0] == 0 || agents.Flags[0]&Held != 0 {
		return orca.Decision{}, err
	}
	agents.Flags[0] &^= Asleep
	agents.Memory[0].of.Backdate(int32(tick) - c.deadline())
	c.Bin(agents)
	c.Decide(agents, ground, tick)
	s, i := &c.workers[0].survey, slices.Index(c.index.Rows(), 0)
	d := orca.Decision{Wanted: geom.V(s.WantX[i], s.WantY[i]), Chosen: agents.Memory[0].of.Chosen, Walls: s.Walls.Of(i)}
	for j := 0; j < s.Heeded && c.scratch.minds[i].Speed > 0 && int(s.Neighbors[i+j*stride]) != i; j++ {
		d.Neighbors, d.Planes = append(d.Neighbors, int(c.index.Rows()[s.Neighbors[i+j*stride]])), append(d.Planes, s.Planes.Load(j, i))
	}
	return d, nil
}

// GivesWay reports whether the agent is backing off for one who has the right of way.
func (m *Memory) GivesWay() bool { return m.of.Yielding() }
