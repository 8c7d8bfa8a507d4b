package token_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

const (
	soldier = iota
	troll
	archer
	duellist
)

const arrows = 1

var fighters = []token.Fighter{
	soldier:  {Weight: 4, Attacks: []token.Attack{{Weight: 3, Duration: 0.5}}},
	troll:    {Weight: 8, Attacks: []token.Attack{{Weight: 9, Duration: 1}}},
	archer:   {Attacks: []token.Attack{{Weight: 2, Pool: arrows, Duration: 0.35, Rest: 0.2}}},
	duellist: {Weight: 4, Attacks: []token.Attack{{Weight: 6, Reach: 3, Duration: 1}, {Weight: 2, Reach: 3, Duration: 1}}},
}

type fight struct {
	arena.Arena
	tokens *token.Manager
	target kernel.Target
}

func newFight(t testing.TB, workers int, budget token.Budget) fight {
	a := arena.New(t, workers, 100)
	return fight{a, arena.Must(token.New(a.World, token.Config{Budget: budget, Fighters: fighters})), a.Enemy(50, 50, 0.5)}
}

// engage puts fighters round the target, each a little further off than the last.
func (f fight) engage(kinds ...int) (ids []kernel.ID) {
	for _, kind := range kinds {
		n := float32(f.Len())
		pos := geom.V(50, 50).Add(geom.Direction(2.4 * n).Scale(2 + 0.25*n))
		ids = append(ids, f.Block(pos.X, pos.Y, 1, 1)...)
		arena.Check(f.tokens.Engage(ids[len(ids)-1], f.target, kind))
	}
	return ids
}

func (f fight) close(ids []kernel.ID) (indexes []int) {
	for i, id := range ids {
		if f.tokens.Status(id).Close {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (f fight) kinds(id kernel.ID) (kinds []token.EventKind) {
	for _, e := range f.tokens.Events() {
		if e.Agent == id {
			kinds = append(kinds, e.Kind)
		}
	}
	return kinds
}

func TestABudgetOfTwelveFitsThreeSoldiersOrATrollAndOne(t *testing.T) {
	for _, c := range []struct{ kinds, want []int }{
		{[]int{soldier, soldier, soldier, soldier}, []int{0, 1, 2}},
		{[]int{troll, soldier, soldier}, []int{0, 1}},
		{[]int{troll, troll, soldier, archer}, []int{0, 2, 3}},
	} {
		f := newFight(t, 1, token.Budget{Close: 12})
		ids := f.engage(c.kinds...)
		if f.Step(); !slices.Equal(f.close(ids), c.want) {
			t.Errorf("of %v, %v stand close, want %v", c.kinds, f.close(ids), c.want)
		}
	}
}

func TestATokenPassesToOneBetterPlacedButDoesNotFlicker(t *testing.T) {
	f := newFight(t, 1, token.Budget{Close: 4})
	ids := f.engage(soldier, soldier)
	f.Step()
	for _, c := range []struct {
		x    float32
		want int
	}{{53, 0}, {70, 1}} {
		arena.Check(f.Teleport(ids[0], geom.V(c.x, 50)))
		if f.Step(); !slices.Equal(f.close(ids), []int{c.want}) {
			t.Errorf("with the holder at x = %v, %v stand close", c.x, f.close(ids))
		}
	}
	arena.Check(f.Remove(ids[1]))
	if f.Step(); !slices.Equal(f.kinds(ids[0]), []token.EventKind{token.Admitted}) {
		t.Errorf("after the holder's removal: %v", f.tokens.Events())
	}
}

func TestShortOfBudgetItDropsToACheaperAttack(t *testing.T) {
	f := newFight(t, 1, token.Budget{Close: 12, Attack: 9})
	ids := f.engage(duellist, duellist, duellist)
	f.Step()
	for i, want := range []token.Status{{Attacking: true}, {Attacking: true, Attack: 1}, {}} {
		if want.Target, want.Close = f.target, true; f.tokens.Status(ids[i]) != want {
			t.Errorf("duellist %d: %+v", i, f.tokens.Status(ids[i]))
		}
	}
	arena.Check(f.Teleport(ids[1], geom.V(60, 50)))
	if f.Run(1); f.kinds(ids[0])[0] != token.Struck || !slices.Equal(f.kinds(ids[1]), []token.EventKind{token.Missed}) || !f.tokens.Status(ids[2]).Attacking {
		t.Errorf("after a second: %v", f.tokens.Events())
	}
	arena.Check(f.Remove(f.target.Agent))
	if f.Step(); !slices.Equal(f.kinds(ids[2]), []token.EventKind{token.Missed, token.Lost}) || f.tokens.Status(ids[2]) != (token.Status{}) {
		t.Errorf("after the target's removal: %v", f.tokens.Events())
	}
}

// Each attack deals its weight for each second that it takes. The blows of one second are of attacks
// that lay within that second and the longest duration before it.
func TestDamageIsBoundedByTheBudgetAndEveryoneHasTurns(t *testing.T) {
	for _, budget := range []token.Budget{{Close: 8, Attack: 9}, {Close: 12, Attack: 12, Pools: [8]int32{arrows: 2}}, {Close: 40, Attack: 24}, {Close: 999, Attack: 999}} {
		f := newFight(t, 1, budget)
		ids := f.engage(soldier, troll, archer, soldier, soldier, archer, soldier, troll, archer, soldier, archer, soldier)
		var damage []float32
		var worst, total float32
		last, longest := map[kernel.ID]uint64{}, uint64(0)
		f.Run(180, func() {
			damage = append(damage, 0)
			for _, e := range f.tokens.Events() {
				if attack := fighters[e.Fighter].Attacks[e.Attack]; e.Kind == token.Struck {
					damage[len(damage)-1] += float32(attack.Weight) * attack.Duration
					last[e.Agent] = f.Tick()
				}
			}
			var second float32
			for _, d := range damage[max(len(damage)-arena.Second, 0):] {
				second += d
			}
			worst, total = max(worst, second), total+damage[len(damage)-1]
			for _, id := range ids {
				longest = max(longest, f.Tick()-last[id])
			}
		})
		t.Logf("%v: worst second %.1f, mean %.1f, longest wait %d s", budget, worst, total/180, longest/arena.Second)
		if limit := float32(budget.Attack); worst > 2*limit || total/180 > limit || total/180 < min(limit, 40)/2 || longest > 45*arena.Second {
			t.Error("that is out of bounds")
		}
	}
}

// The oracle knows nothing but the events, and adds up what they say is held.
func TestRandomPlayKeepsWithinEveryBudget(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		f, random := newFight(t, workers, token.Budget{Close: 12, Attack: 10, Pools: [8]int32{arrows: 4}}), rand.New(rand.NewPCG(5, 5))
		var targets []kernel.Target
		for i := range 40 {
			targets = append(targets, f.Enemy(float32(2*i+5), 5, 0.5), f.Building(image.Rect(2*i, 90, 2*i+1, 91)))
			arena.Check(f.tokens.SetBudgetOf(targets[random.IntN(len(targets))], &token.Budget{Close: random.Int32N(20), Attack: random.Int32N(20)}))
		}
		ids, ledger, blows := f.Block(10, 10, 30, 600), ledger{}, 0
		for range 300 {
			for range 10 {
				i := random.IntN(len(ids))
				switch before := f.tokens.Status(ids[i]).Target; random.IntN(8) {
				case 0:
					arena.Check(f.Remove(ids[i]))
					delete(ledger, ids[i])
					ids[i] = f.Block(5+90*random.Float32(), 7, 1, 1)[0]
				case 1:
					f.tokens.Disengage(ids[i])
					delete(ledger, ids[i])
				case 2:
					arena.Check(f.Suspend(ids[i]))
				case 3:
					arena.Check(f.Resume(ids[i], geom.V(5+90*random.Float32(), 7)))
				default:
					if target := targets[random.IntN(len(targets))]; target != before {
						arena.Check(f.tokens.Engage(ids[i], target, random.IntN(len(fighters))))
						delete(ledger, ids[i])
					}
				}
			}
			f.Step()
			blows += ledger.audit(t, f)
			hashes = append(hashes, f.Hash())
		}
		if blows < 1000 {
			t.Errorf("only %d attacks ended", blows)
		}
		return hashes
	})
}

type ledger map[kernel.ID]entry

type entry struct {
	token.Status
	fighter int
}

func (l ledger) audit(t *testing.T, f fight) (blows int) {
	for _, e := range f.tokens.Events() {
		s := l[e.Agent]
		legal := s.Attacking
		switch s.Target, s.fighter = e.Target, e.Fighter; e.Kind {
		case token.Admitted, token.Dismissed:
			legal, s.Close = s.Close == (e.Kind == token.Dismissed) && !s.Attacking, !s.Close
		case token.Began:
			legal, s.Attacking, s.Attack = s.Close && !s.Attacking, true, e.Attack
		default:
			s.Attacking, s.Attack, blows = false, 0, blows+1
		}
		if l[e.Agent] = s; !legal {
			t.Fatalf("tick %d: %+v is out of order", f.Tick(), e)
		}
	}
	used := map[kernel.Target]token.Budget{}
	for id, s := range l {
		sum, budget := used[s.Target], f.tokens.BudgetOf(s.Target)
		if s.Close {
			sum.Close += fighters[s.fighter].Weight
		}
		if attack := fighters[s.fighter].Attacks[s.Attack]; s.Attacking {
			sum.Attack, sum.Pools[attack.Pool] = sum.Attack+attack.Weight, sum.Pools[attack.Pool]+attack.Weight
		}
		overPool := budget.Pools[arrows] > 0 && sum.Pools[arrows] > budget.Pools[arrows]
		if used[s.Target] = sum; sum.Close > budget.Close || sum.Attack > budget.Attack || overPool || f.tokens.Status(id) != s.Status {
			t.Fatalf("tick %d: %v is used of %v; the status is %+v, and by the events %+v", f.Tick(), sum, budget, f.tokens.Status(id), s)
		}
	}
	return blows
}

func TestDifficultyChangesInPlayAndATickAllocatesNothing(t *testing.T) {
	f := newFight(t, 2, token.Budget{Close: 12, Attack: 9})
	ids := f.engage(soldier, soldier, soldier, soldier, soldier)
	for _, c := range []struct {
		change func() error
		want   int
	}{
		{func() error { return f.tokens.SetBudget(token.Budget{Close: 4, Attack: 3}) }, 1},
		{func() error { return f.tokens.SetBudgetOf(f.target, &token.Budget{Close: 20, Attack: 15}) }, 5},
		{func() error { return f.tokens.SetBudgetOf(f.target, nil) }, 1},
	} {
		before := f.Hash()
		if arena.Check(c.change()); f.Hash() == before {
			t.Error("budgets are not in the hash")
		}
		if f.Run(0.6); len(f.close(ids)) != c.want {
			t.Errorf("%v stand close, want %d", f.close(ids), c.want)
		}
	}
	if allocs := testing.AllocsPerRun(2, func() { f.Run(5) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	f := newFight(t, 1, token.Budget{})
	id := f.Block(1, 1, 1, 1)[0]
	errs := []error{
		f.tokens.Engage(id, f.target, len(fighters)), f.tokens.Engage(id, kernel.Target{Agent: id}, 0),
		f.tokens.SetBudget(token.Budget{Close: -1}), f.tokens.SetBudgetOf(f.target, &token.Budget{Pools: [8]int32{1}}),
	}
	for _, attack := range []token.Attack{{Weight: -1}, {Pool: 8}, {Duration: float32(math.NaN())}, {Reach: -1}} {
		_, err := token.New(arena.New(t, 1, 0).World, token.Config{Fighters: []token.Fighter{{Attacks: []token.Attack{attack}}}})
		errs = append(errs, err)
	}
	for i, err := range errs {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestNewcomersAreAdmittedNearestFirstWhileTheyFit(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 100 {
		room, kinds := random.Int32N(60), make([]int, 1+random.IntN(20))
		f := newFight(t, 1, token.Budget{Close: room})
		var want []int
		for i := range kinds {
			if kinds[i] = random.IntN(len(fighters)); fighters[kinds[i]].Weight <= room {
				want, room = append(want, i), room-fighters[kinds[i]].Weight
			}
		}
		ids := f.engage(kinds...)
		if f.Step(); !slices.Equal(f.close(ids), want) {
			t.Fatalf("of %v, %v stand close, want %v", kinds, f.close(ids), want)
		}
	}
}
