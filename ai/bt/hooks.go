package bt

import "github.com/throng/throng/kernel"

// hooks calls the Starts and the Ends of actions, one at a time.
type hooks struct {
	*Tree
	store store
	agent Agent
	seed  uint64
	whoIs func(Who) Who // afresh, as an earlier hook may have moved its row
}

func (t *Tree) newHooks(words *[]uint32, seed uint64, whoIs func(Who) Who) *hooks {
	h := &hooks{Tree: t, store: store{tree: t, words: words}, seed: seed, whoIs: whoIs}
	h.agent.store = &h.store
	return h
}

func (h *hooks) state(at int) []uint32 { return (*h.store.words)[at : at+h.words] }

// hold sets whether an action has hold, and returns whether it had.
func (h *hooks) hold(n *node, at int, held bool) bool {
	word, mask := &h.state(at)[h.flagsAt+n.held/32], uint32(1)<<(n.held%32)
	had := *word&mask != 0
	if *word &^= mask; held {
		*word |= mask
	}
	return had
}

// focus turns the hooks' Agent to a call. A hook may cause others, so it returns how to turn it back.
func (h *hooks) focus(to turn) (before turn) {
	before = turn{h.agent.ID, h.agent.Row, h.agent.at, h.store.seed}
	h.agent.ID, h.agent.Row, h.agent.at, h.store.seed = to.id, to.row, to.at, to.seed
	return before
}

type turn struct {
	id      kernel.ID
	row, at int
	seed    uint64
}

func (h *hooks) turnTo(who Who, c call) (before turn) {
	who = h.whoIs(who)
	h.agent.Tick = who.Tick
	return h.focus(turn{who.ID, who.Row, c.at, h.seed + uint64(c.node)})
}

func (h *hooks) start(who Who, c call) {
	n := &h.nodes[c.node]
	if h.status(h.state(c.at), int(c.node)) != Running { // an earlier hook has halted it
		return
	}
	before := h.turnTo(who, c)
	if n.Start(&h.agent) {
		h.hold(n, c.at, true)
		if h.status(h.state(c.at), int(c.node)) != Running { // it has halted itself
			c.how = Halted
			h.end(who, c)
		}
	}
	h.focus(before)
}

func (h *hooks) end(who Who, c call) {
	n := &h.nodes[c.node]
	if n.Start != nil && !h.hold(n, c.at, false) || n.End == nil {
		return
	}
	before := h.turnTo(who, c)
	n.End(&h.agent, c.how)
	h.focus(before)
}

// halt interrupts one agent's whole tree, outside a think.
func (h *hooks) halt(who Who, at int) {
	for i := range h.nodes {
		n, state := &h.nodes[i], h.state(at)
		running := h.status(state, i) == Running
		if running {
			state[h.flagsAt+i/16] &^= 3 << (i % 16 * 2)
		}
		if running && n.kind == kindCooldown {
			state[n.word] = uint32(who.Tick) + 1
		}
		if running || n.Start != nil { // one may still have hold, whose End is due but has not come
			h.end(who, call{at: at, node: int32(i), how: Halted})
		}
	}
}
