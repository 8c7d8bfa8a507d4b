package command

import (
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

const (
	// audit is the seconds in which a built-in command learns that it has been overridden.
	audit = 2
	// Stacks take their turns to look, and to be audited, in blocks. Those who were spawned together
	// tend to stay together, so a block's rows and surroundings share the cache.
	stacksPerBlock = 32
	blocksPerChunk = 64
)

// rounds finds, on all workers, the few stacks that need attention in a step.
type rounds struct {
	auditTicks int64
	job        func(chunk, worker int)
	due        *soa.Outbox[kernel.ID]

	targeting kernel.Targeting
	watching  *soa.Outbox[lookout]
	lookouts  []kernel.ID
	towers    []kernel.Tower
	hits      []kernel.Hit
}

type lookout struct {
	id    kernel.ID
	tower kernel.Tower
}

func (r *rounds) init(m *Manager) {
	workers := m.world.Config().Workers
	r.auditTicks, r.due, r.watching = check.Ticks(m.world, audit), soa.NewOutbox[kernel.ID](workers), soa.NewOutbox[lookout](workers)
	r.job = func(chunk, worker int) {
		lo, hi := soa.Span(chunk, blocksPerChunk, soa.Chunks(len(m.alarms), stacksPerBlock))
		for block := lo; block < hi; block++ {
			m.inspect(block, chunk, worker)
		}
	}
}

func (m *Manager) step(b *kernel.Batch) {
	w, r := m.world, &m.rounds
	if m.view = b.View; m.targeting != nil {
		r.targeting = m.targeting()
	}
	for _, event := range w.Events() {
		if m.stackOf(event.Agent) != nil {
			m.alarms[event.Agent.Slot()].wake = 0
		}
	}
	w.Runner().For(soa.Chunks(len(m.alarms), stacksPerBlock*blocksPerChunk), r.job)
	r.lookouts, r.towers = r.lookouts[:0], r.towers[:0]
	r.watching.Drain(func(l lookout) { r.lookouts, r.towers = append(r.lookouts, l.id), append(r.towers, l.tower) })
	r.due.Drain(func(id kernel.ID) {
		switch a := &m.alarms[id.Slot()]; {
		case a.owner != id: // a command that ran before this one has cleared it
		case !w.Alive(id):
			m.popAll(id, Removed)
		default:
			if m.run(id, Woken, kernel.Target{}); m.alarms[id.Slot()].keen {
				m.watch(id)
			}
		}
	})
	m.lookForEnemies()
	m.forgetOrders()
	m.events, m.pending = m.pending, m.events[:0]
}

func (m *Manager) inspect(block, chunk, worker int) {
	w, r, now := m.world, &m.rounds, int64(m.world.Tick())
	looks, audits := (now+int64(block))%m.look == 0, (now+int64(block))%r.auditTicks == 0
	lo, hi := soa.Span(block, stacksPerBlock, len(m.alarms))
	for i, alarms := 0, m.alarms[lo:hi]; i < len(alarms); i++ {
		a := &alarms[i]
		if a.owner == 0 {
			continue
		}
		row, alive := w.Row(a.owner)
		if !alive || a.wake <= now || a.quarry != 0 && !w.Alive(a.quarry) || audits && a.audited && m.stacks[lo+i].course != w.Course(row) {
			r.due.Put(chunk, worker, a.owner)
		}
		if looks && alive && a.sight > 0 && m.view.State[row].InSpace() {
			r.watching.Put(chunk, worker, lookout{a.owner, m.tower(row, a.sight)})
		}
	}
}

func (m *Manager) tower(row int, sight float32) kernel.Tower {
	r := &m.rounds
	tower := kernel.Tower{Pos: m.view.Pos(row), Range: sight, Team: m.view.Team[row]}
	if r.targeting.LayersOf != nil {
		tower.Layers = r.targeting.LayersOf[row]
	}
	return tower
}

// watch has an agent look out of its turn.
func (m *Manager) watch(id kernel.ID) {
	r := &m.rounds
	row, _ := m.world.Row(id)
	if sight := m.alarms[id.Slot()].sight; sight > 0 && m.view.State[row].InSpace() {
		r.lookouts, r.towers = append(r.lookouts, id), append(r.towers, m.tower(row, sight))
	}
}

func (m *Manager) lookForEnemies() {
	r := &m.rounds
	r.hits = slices.Grow(r.hits[:0], len(r.towers))[:len(r.towers)]
	m.world.NearestEnemiesOf(r.towers, r.targeting, r.hits)
	for i, hit := range r.hits {
		// It may have come to another command since it was listed.
		if id := r.lookouts[i]; hit.Found() && hit.Agent != id && max(hit.Distance, 0) < m.alarms[id.Slot()].sight {
			m.run(id, Sighted, hit.Target())
		}
	}
}
