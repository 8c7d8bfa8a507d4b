package steer

import (
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Explain has the first of at most orca.MaxBlock agents decide, whether or not it is its turn, and returns
// the terms. It overwrites their columns. An agent that wants to go nowhere avoids nobody.
func Explain(config Config, agents *Agents, ground *terrain.Map, tick uint64) (orca.Decision, error) {
	config.ISA = isa.Portable
	c, err := NewCrowd(config, soa.Serial{})
	if err != nil || agents.MaxSpeed[0] == 0 || agents.Flags[0]&Held != 0 {
		return orca.Decision{}, err
	}
	agents.Flags[0] &^= Asleep
	agents.Memory[0].waited = c.newTurns().deadline - 1
	c.Bin(agents)
	c.Decide(agents, ground, tick)
	return c.workers[0].avoider.Decision(c.Index()), nil
}

// GivesWay reports whether the agent is backing off for one who has the right of way.
func (m *Memory) GivesWay() bool { return m.yielding() }
