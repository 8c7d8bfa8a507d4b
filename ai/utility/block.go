package utility

import (
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/ai/utility/internal/kernels"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

// block is one goroutine's room to choose for some agents at a time.
type block struct {
	*Reasoner
	kernels.Scoring
	set     isa.Set
	dt      float32
	seed    uint64
	changes []change
}

type change struct{ row, from int }

func (r *Reasoner) newBlock(set isa.Set, dt float32, seed uint64) *block {
	const size = kernels.Block
	b := &block{Reasoner: r, Scoring: r.scoring, set: set, dt: dt, seed: seed, changes: make([]change, 0, size)}
	b.Inputs, b.Scores, b.Luck = make([]float32, size*len(r.inputs)), make([]float32, size*len(r.actions)), make([]float32, size)
	b.Present, b.Best, b.Picked = make([]int32, size), make([]int32, size), make([]int32, size)
	return b
}

// choose decides for at most a block of rows, and returns those whose action has changed. ids may be nil.
func (b *block) choose(states []State, ids []kernel.ID, rows []int, tick uint64) []change {
	b.Size, b.changes = len(rows), b.changes[:0]
	for i := range b.inputs {
		mind.Fetch(&b.inputs[i], rows, b.Inputs[i*kernels.Block:])
	}
	present, wanted := b.Present[:len(rows)], b.Best[:len(rows)]
	for i, row := range rows {
		present[i] = states[row].action - 1
	}
	b.Score(b.set)
	if b.Among > 1 {
		b.draw(states, ids, rows, tick)
		wanted = b.Picked[:len(rows)]
	}
	for i, action := range wanted {
		if action != present[i] {
			b.reconsider(&states[rows[i]], i, rows[i], int(action), tick)
		}
	}
	return b.changes
}

// draw picks among the best few. An agent whose commitment has run out has new luck, and commits again if that
// picks the same action.
func (b *block) draw(states []State, ids []kernel.ID, rows []int, tick uint64) {
	var renewed [kernels.Block]bool
	for i, row := range rows {
		s := &states[row]
		if s.luck == 0 || s.action > 0 && b.actions[s.action-1].Commitment > 0 && !b.committed(s, b.dt, tick) {
			who := uint64(row)
			if ids != nil {
				who = uint64(ids[row])
			}
			s.luck, renewed[i] = 1-mind.Random(b.seed, tick, who), true
		}
		b.Luck[i] = 1 - s.luck
	}
	b.Pick(b.set)
	for i, row := range rows {
		if best := b.Best[i]; best != None && b.actions[best].Urgent {
			b.Picked[i] = best
		}
		if renewed[i] && b.Picked[i] == b.Present[i] {
			states[row].since, states[row].score = uint32(tick), b.scoreOf(i, int(b.Picked[i]))
		}
	}
}

func (r *Reasoner) committed(s *State, dt float32, tick uint64) bool {
	return s.action > 0 && !mind.Passed(uint32(tick)-s.since, dt, r.actions[s.action-1].Commitment)
}

func (b *block) scoreOf(lane, action int) float32 {
	if action == None {
		return 0
	}
	return geom.Abs(b.Scores[action*kernels.Block+lane])
}

func (b *block) reconsider(s *State, lane, row, action int, tick uint64) {
	from := s.Choice()
	if b.committed(s, b.dt, tick) && b.scoreOf(lane, from) > 0 && (action != int(b.Best[lane]) || !b.actions[action].Urgent) {
		return
	}
	s.action, s.since, s.score = int32(action+1), uint32(tick), b.scoreOf(lane, action)
	b.changes = append(b.changes, change{row, from})
}
