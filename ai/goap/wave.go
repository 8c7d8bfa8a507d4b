package goap

import (
	"slices"

	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
)

const (
	maxWave   = 64
	setUpWork = 8 // what the budget charges for a search, beside its subgoals
)

// wave is some distinct searches that run side by side. Its size follows the work done so far
// and ignores the number of workers, so the budget cuts at the same place on any machine.
type wave struct {
	entries   []entry
	work      [maxWave]int
	followers []follower
	solve     func(chunk, worker int)
}

type follower struct {
	id    kernel.ID
	entry int
}

func (v *wave) setUp(d *Domain, workers int) {
	searchers := make([]searcher, workers)
	for i := range searchers {
		searchers[i] = d.newSearcher()
	}
	v.entries = make([]entry, 0, maxWave)
	v.solve = func(i, worker int) {
		plan := searchers[worker].solve(&v.entries[i].question)
		v.entries[i].answer, v.work[i] = answerOf(plan), plan.Work+setUpWork
	}
}

// search serves the agents that found no plan in the cache. It starts at a random one, so none waits for ever.
func (m *Manager) search(b *kernel.Batch) {
	m.stats = Stats{}
	v, n := &m.wave, len(m.waiting)
	first := int(float64(mind.Random(m.stage.Seed, b.Tick, 0)) * float64(n))
	size, dearest := 2, 0
	for i := range n {
		id := m.waiting[(first+i)%n]
		p := m.progress.Of(id)
		if p == nil || p.phase != Planning { // a hook has come between
			continue
		}
		q := m.domain.ask(&p.facts, int(p.goal), p.banned)
		if found := cache(m.known).find(&q); found != nil {
			m.send(b, id, m.domain.adopt(p, found))
			continue
		}
		at := slices.IndexFunc(v.entries, func(e entry) bool { return e.question == q })
		if at < 0 && len(v.entries) == size {
			dearest = max(dearest, m.runWave(b))
			size = min(2*size, maxWave, (m.tickBudget-m.stats.Work+dearest-1)/dearest)
		}
		if size <= 0 {
			m.stats.Waiting = n - i
			break
		}
		if at < 0 {
			at, v.entries = len(v.entries), append(v.entries, entry{question: q})
		}
		v.followers = append(v.followers, follower{id, at})
	}
	if len(v.entries) > 0 {
		m.runWave(b)
	}
	m.waiting = m.waiting[:0]
}

// runWave returns the work of its dearest search.
func (m *Manager) runWave(b *kernel.Batch) (dearest int) {
	v := &m.wave
	m.stage.World.Runner().For(len(v.entries), v.solve)
	for i := range v.entries {
		cache(m.known).add(&v.entries[i])
		m.stats.Searches, m.stats.Work, dearest = m.stats.Searches+1, m.stats.Work+v.work[i], max(dearest, v.work[i])
	}
	for _, f := range v.followers {
		m.send(b, f.id, m.domain.adopt(m.progress.Of(f.id), &v.entries[f.entry].answer))
	}
	v.entries, v.followers = v.entries[:0], v.followers[:0]
	return dearest
}
