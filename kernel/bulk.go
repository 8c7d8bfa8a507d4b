package kernel

// CheckAgent returns the error that Spawn would give for the agent's values. It only reads.
func (w *World) CheckAgent(agent Agent) error { return w.checkAgent(agent) }

// Reserve makes room for n more agents at once, which is quicker than growing while many are spawned.
// It changes no result, and does nothing where Spawn is not allowed.
func (w *World) Reserve(n int) {
	if w.allow(inHandler) == nil && n > w.Len()/4 { // for fewer, the table's own growth keeps the cost amortised
		w.agents.table.Reserve(w.Len() + min(n, MaxAgents-w.Len()))
	}
}
