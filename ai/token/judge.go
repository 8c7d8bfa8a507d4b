package token

import (
	"math"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/roster"
	"github.com/throng/throng/kernel"
)

const (
	never = math.MaxInt64
	// incumbency is by how many seconds a rival must be better placed to take a token, so that none flickers.
	incumbency = 0.5
	// farthest bounds the seconds that distance counts for, so that even one who cannot walk has a turn.
	farthest = 60
)

// judge is one worker's view of the target that it has in hand.
type judge struct {
	*Manager
	roster.Group
	now    int64
	dt     float32
	budget Budget
	rivals []rival
	queue  []uint64
}

// rival is an attacker that is in space.
type rival struct {
	*hold
	*Fighter
	row      int32
	gap      float32
	travel   int64 // ticks that it would take to close the gap
	entitled bool  // it should be standing close
}

func (j *judge) serve(g roster.Group) {
	j.Group, j.now, j.budget = g, int64(j.world.Tick()), j.BudgetOf(g.Target)
	extent, found := j.world.Locate(g.Target)
	j.rivals = j.rivals[:0]
	holds := j.holds.Rows()
	for _, row := range g.Rows {
		j.rivals = append(j.rivals, rival{})
		r := &j.rivals[len(j.rivals)-1]
		r.hold, r.Fighter, r.row = &holds[row], &j.fighters[holds[row].fighter], row
		r.gap = max(extent.Gap(j.view.Pos(int(row)), j.view.Radius[row]), 0)
		present := found && j.view.State[row].InSpace()
		if r.attacking && (!present || j.now >= r.until) {
			j.finish(r, present)
		}
		switch {
		case !found:
			j.raise(r, Lost)
			j.disengage(int(row))
		case !present:
			j.dismiss(r)
			r.ticket = never
		default:
			r.travel = int64(min(r.gap/max(j.view.MaxSpeed[row], 1e-9), farthest) / j.dt)
			continue
		}
		j.rivals = j.rivals[:len(j.rivals)-1]
	}
	j.rank()
	j.admit()
	j.grantAttacks()
}

func (j *judge) raise(r *rival, kind EventKind) {
	j.raised.Put(j.Chunk, j.Worker, Event{kind, j.view.IDs[r.row], j.Target, int(r.fighter), int(r.attack)})
}

func (r *rival) reaches(a *Attack) bool { return a.Reach == 0 || r.gap <= a.Reach }

func (j *judge) finish(r *rival, present bool) {
	attack, kind := &r.Attacks[r.attack], Missed
	if present && r.reaches(attack) {
		kind = Struck
	}
	j.raise(r, kind)
	if r.attacking, r.attack, r.until = false, 0, j.now; attack.Rest > 0 {
		r.until += check.Ticks(j.world, attack.Rest)
	}
}

func (j *judge) dismiss(r *rival) {
	if r.close {
		r.close = false
		j.raise(r, Dismissed)
	}
}

// enqueue adds a rival under a tick, the earliest first. Ties go by row.
func (j *judge) enqueue(rival int, tick int64) {
	const indexBits, span = 24, 1 << 39
	j.queue = append(j.queue, uint64(min(max(tick-j.now, -span), span-1)+span)<<indexBits|uint64(rival))
}

func (j *judge) queued(key uint64) *rival { return &j.rivals[key%kernel.MaxAgents] }

// rank decides who should stand close: the longest waiting and nearest first, and then any who still fit.
// It takes no notice of who does, so light fighters cannot keep a heavy one out by filling each gap.
func (j *judge) rank() {
	j.queue = j.queue[:0]
	var wanted int64
	for i := range j.rivals {
		r := &j.rivals[i]
		r.ticket = min(r.ticket, j.now+r.travel) // the walk to the target does not count as waiting
		tick := r.ticket + r.travel
		if r.close {
			if held := j.now - r.since; held >= j.turn && r.began > r.since || held >= 3*j.turn {
				r.ticket, r.since = j.now, j.now
			}
			tick = r.ticket + r.travel - int64(incumbency/j.dt)
		}
		wanted += int64(r.Weight)
		j.enqueue(i, tick)
	}
	room := j.budget.Close
	if wanted <= int64(room) {
		for i := range j.rivals {
			j.rivals[i].entitled = true
		}
		return
	}
	// A budget is mostly spent on the first few, so they are picked out, and only any who still fit are sorted.
	const picks = 4
	first := min(picks, len(j.queue))
	for i := range first {
		least := i + slices.Index(j.queue[i:], slices.Min(j.queue[i:]))
		j.queue[i], j.queue[least] = j.queue[least], j.queue[i]
		j.queued(j.queue[i]).entitle(&room)
	}
	rest := slices.DeleteFunc(j.queue[first:], func(key uint64) bool { return j.queued(key).Weight > room })
	slices.Sort(rest)
	for _, key := range rest {
		j.queued(key).entitle(&room)
	}
	j.queue = j.queue[:first+len(rest)]
}

func (r *rival) entitle(room *int32) {
	if r.Weight <= *room {
		r.entitled, *room = true, *room-r.Weight
	}
}

// admit passes tokens on to the entitled. One that is attacking keeps its own until it has finished.
func (j *judge) admit() {
	room := j.budget.Close
	for i := range j.rivals {
		if r := &j.rivals[i]; r.close && (r.entitled || r.attacking) {
			room -= r.Weight
		} else {
			j.dismiss(r)
		}
	}
	for _, key := range j.queue {
		if r := j.queued(key); r.entitled && !r.close && r.Weight <= max(room, 0) {
			r.close, r.since, room = true, j.now, room-r.Weight
			j.raise(r, Admitted)
		}
	}
}

// allowance is what is left of the attack budget, at index 0, and of each pool.
type allowance [MaxPool + 1]int32

func (b *Budget) allowance() allowance {
	all := allowance(b.Pools)
	for pool, limit := range all {
		if limit == 0 {
			all[pool] = b.Attack
		}
	}
	return all
}

func (left *allowance) covers(a *Attack) bool { return a.Weight <= max(min(left[0], left[a.Pool]), 0) }

func (left *allowance) spend(a *Attack) {
	if left[0] -= a.Weight; a.Pool != 0 {
		left[a.Pool] -= a.Weight
	}
}

// grantAttacks serves first those whose last attack is the longest ago.
func (j *judge) grantAttacks() {
	whole := j.budget.allowance()
	left := whole
	j.queue = j.queue[:0]
	for i := range j.rivals {
		switch r := &j.rivals[i]; {
		case r.attacking:
			left.spend(&r.Attacks[r.attack])
		case r.close && r.entitled && j.now >= r.until && (j.ready == nil || j.ready(int(r.row))):
			j.enqueue(i, r.began+r.travel)
		}
	}
	slices.Sort(j.queue)
	for _, key := range j.queue {
		j.grantAttack(j.queued(key), &whole, &left)
	}
}

// grantAttack begins the best attack that a rival can afford. Failing that, it sets aside what the cheapest
// needs, or those behind it in the queue would for ever take each scrap of budget as it came free.
func (j *judge) grantAttack(r *rival, whole, left *allowance) {
	var cheapest *Attack
	for i := range r.Attacks {
		switch a := &r.Attacks[i]; {
		case !r.reaches(a) || !whole.covers(a):
		case left.covers(a):
			left.spend(a)
			r.attacking, r.attack, r.began, r.until = true, uint8(i), j.now+1, j.now+check.Ticks(j.world, a.Duration)
			j.raise(r, Began)
			return
		case cheapest == nil || a.Weight < cheapest.Weight:
			cheapest = a
		}
	}
	if cheapest == nil {
		return
	}
	if pool := cheapest.Pool; pool != 0 && whole[pool] < whole[0] && left[pool] < cheapest.Weight {
		left[pool] = 0 // it waits for its pool, which need not hold up other kinds of attack
	} else {
		left[0] = 0
	}
}
