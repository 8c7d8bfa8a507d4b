package smart_test

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const mechanic smart.Tags = 1

func kitchen() smart.Definition {
	steps := func(seconds float32) []smart.Step {
		return []smart.Step{{Name: "first", Animation: "reach", Seconds: seconds}, {Name: "second", Seconds: seconds}}
	}
	return smart.Definition{
		Needs: arena.Must(utility.NewNeeds(utility.Need{Name: "food", Growth: 0.05}, utility.Need{Name: "work", Growth: 0.02})),
		Kinds: []smart.Kind{{
			Name: "stove", States: []string{"working", "broken"}, Slots: []smart.Slot{{At: geom.V(2, 0)}, {At: geom.V(-2, 0)}},
			Offers: []smart.Offer{
				{Name: "meal", Effects: map[string]float32{"food": -1, "work": 0.1}, Steps: steps(0.5)},
				{Name: "repair", States: []string{"broken"}, Slots: []int{1}, For: mechanic, Then: "working", Effects: map[string]float32{"work": -1}, Steps: steps(1)},
			},
		}, {
			Name: "bush", Offers: []smart.Offer{{Name: "berry", Effects: map[string]float32{"food": -0.3}, Steps: steps(0.25)}},
		}},
	}
}

// bestByHand scores every offer of every object.
func bestByHand(def smart.Definition, objects *smart.Objects, taken map[smart.Object][2]bool, seeker smart.Seeker) (best float32, found bool) {
	for object, info := range objects.All() {
		option := utility.Option{Effects: []float32{-0.3}, Duration: 0.5}
		switch {
		case info.Pos.Sub(seeker.Pos).Len() > def.Range, info.Taken == info.Slots, info.State == "broken" && (seeker.Tags == 0 || taken[object][1]):
			continue
		case info.State == "broken":
			option = utility.Option{Effects: []float32{0, -1}, Duration: 2}
		case info.State == "working":
			option = utility.Option{Effects: []float32{-1, 0.1}, Duration: 1}
		}
		option.Travel = utility.TravelTime(seeker.Pos, info.Pos, seeker.Speed)
		score := def.Needs.Score(seeker.Levels, nil, option)
		if option.Effects = nil; score < def.Needs.Score(seeker.Levels, nil, option) && (!found || score < best) {
			best, found = score, true
		}
	}
	return best, found
}

func TestFindAgreesWithScoringEverything(t *testing.T) {
	def, random := kitchen(), rand.New(rand.NewPCG(1, 1))
	def.Range = 12.5
	site := arena.Must(smart.NewSite(arena.Must(smart.Compile(def)), 1))
	place := func() geom.Vec2 { return geom.V(float32(random.IntN(120)), float32(random.IntN(120))) }
	var all []smart.Object
	hits := 0
	for range 3000 {
		all = append(all, arena.Must(site.Objects().Add([]string{"stove", "bush"}[random.IntN(2)], place(), geom.Vec2{})))
		if i := random.IntN(len(all)); random.IntN(6) > 0 {
			arena.Check(site.Objects().Remove(all[i]))
			all = slices.Delete(all, i, i+1)
		} else {
			_ = site.Objects().SetState(all[random.IntN(len(all))], "broken") // a bush cannot be
		}
		const users = 100
		taken := map[smart.Object][2]bool{}
		for row := range users {
			if use, ok := site.Use(row); ok {
				slots := taken[use.Object]
				if slots[use.Slot] {
					t.Fatalf("two have %+v", use)
				}
				slots[use.Slot] = true
				taken[use.Object] = slots
			}
		}
		seeker := smart.Seeker{Pos: place(), Speed: 4, Levels: []float32{0.2 + random.Float32()/2, random.Float32() / 2}, Tags: smart.Tags(random.IntN(2))}
		got, found := site.Find(seeker)
		if want, exists := bestByHand(def, site.Objects(), taken, seeker); found != exists || got.Score != want {
			t.Fatalf("got %+v %v, want %v %v", got, found, want, exists)
		}
		if found {
			hits++
			arena.Check(site.Claim(smart.Who{Row: random.IntN(users)}, got))
			if err := site.Claim(smart.Who{Row: users}, got); !errors.Is(err, smart.ErrTaken) {
				t.Fatalf("claimed twice: %v", err)
			}
		}
	}
	if hits < 1000 || hits > 2950 {
		t.Errorf("%d searches found something", hits)
	}
}

// scene is a World with one stove, and a hungry agent.
type scene struct {
	arena.Arena
	*smart.Manager
	needs *utility.NeedsManager
	stove smart.Object
	id    kernel.ID
	log   []string
}

func attach(w *kernel.World, def smart.Definition) (*smart.Manager, *utility.NeedsManager) {
	needs := arena.Must(utility.AttachNeeds(w, def.Needs, utility.Config{}))
	return arena.Must(smart.Attach(w, arena.Must(smart.Compile(def)), needs, smart.Config{Every: 2, Patience: 3})), needs
}

func newScene(t *testing.T, change func(*scene, *smart.Offer), walls ...image.Rectangle) *scene {
	s, def := &scene{Arena: arena.New(t, 1, 64, walls...)}, kitchen()
	meal := &def.Kinds[0].Offers[0]
	meal.End = func(_ smart.Use, how smart.Status) { s.log = append(s.log, fmt.Sprint("meal ", how)) }
	meal.Steps[0].End = func(_ smart.Use, how smart.Status) { s.log = append(s.log, fmt.Sprint("first ", how)) }
	if change != nil {
		change(s, meal)
	}
	s.Manager, s.needs = attach(s.World, def)
	s.stove, s.id = arena.Must(s.Objects().Add("stove", geom.V(20, 20), geom.V(0, 1))), s.Block(20, 10, 1, 1)[0]
	arena.Check(s.Add(s.id))
	s.needs.Levels(s.id)[0] = 1
	return s
}

func (s *scene) untilFirstStep(t *testing.T) smart.Use {
	t.Helper()
	var use smart.Use
	s.Until(t, 10, "the first step", func() bool { use, _ = s.Use(s.id); return use.Step == "first" })
	return use
}

func (s *scene) taken() int {
	info, _ := s.Objects().Info(s.stove)
	return info.Taken
}

func TestAnAgentWalksToItsSlotAndIsSatisfied(t *testing.T) {
	s := newScene(t, nil, image.Rect(15, 14, 25, 15))
	use := s.untilFirstStep(t)
	if use.Pos != geom.V(20, 18) || use.Facing != geom.V(0, 1) || use.Animation != "reach" || s.Pos(s.id).Sub(use.Pos).Len() > 0.6 || s.taken() != 1 {
		t.Errorf("at %v: %+v", s.Pos(s.id), use)
	}
	took := s.Until(t, 2, "the meal", func() bool { return s.Status(s.id) == smart.Success })
	if took != 1 || s.needs.Levels(s.id)[0] != 0 || s.taken() != 0 || strings.Join(s.log, ", ") != "first success, meal success" {
		t.Errorf("after %v s: %v, %v", took, s.needs.Levels(s.id), s.log)
	}
}

func TestEveryInterruptionFreesTheSlotOnce(t *testing.T) {
	for want, interrupt := range map[string]func(*scene) error{
		"released first":        func(s *scene) error { return s.Release(s.id) },
		"interrupted first":     func(s *scene) error { return s.Move([]kernel.ID{s.id}, kernel.To(geom.V(50, 50))) },
		"meal: interrupted":     func(s *scene) error { return s.Suspend(s.id) },
		"offer withdrawn first": func(s *scene) error { return s.Objects().SetState(s.stove, "broken") },
		"object removed first":  func(s *scene) error { return s.Objects().Remove(s.stove) },
		"dropped":               func(s *scene) error { return s.Drop(s.id) },
		"removed":               func(s *scene) error { return s.Remove(s.id) },
	} {
		s := newScene(t, nil)
		s.untilFirstStep(t)
		arena.Check(errors.Join(s.SetManual(true, s.id), interrupt(s)))
		s.Run(2)
		why, state := s.Why(s.id).String(), kernel.Idle
		if s.Alive(s.id) {
			state = arena.Must(s.State(s.id))
		}
		if s.taken() != 0 || strings.Join(s.log, ", ") != "first halted, meal halted" || (why == "") != (want == "dropped" || want == "removed") ||
			why != "" && !strings.Contains(why, want) || (state == kernel.Moving) != (want == "interrupted first") {
			t.Errorf("%s: %d taken, %v, %v:\n%s", want, s.taken(), s.log, state, why)
		}
	}
}

func TestOnlyAMechanicRepairsAndNewObjectsAreFound(t *testing.T) {
	s := newScene(t, nil)
	arena.Check(s.Objects().SetState(s.stove, "broken"))
	if s.Run(3); s.Status(s.id) != smart.Idle {
		t.Fatal(s.Why(s.id))
	}
	bush := arena.Must(s.Objects().Add("bush", geom.V(22, 10), geom.Vec2{}))
	if use := s.untilFirstStep(t); use.Object != bush {
		t.Fatalf("%+v", use)
	}
	arena.Check(errors.Join(s.Objects().Remove(bush), s.SetTags(mechanic, s.id)))
	s.Until(t, 15, "a repair, and then a meal", func() bool { return slices.Contains(s.log, "meal success") })
	if err := s.Objects().Remove(bush); !errors.Is(err, kernel.ErrStale) {
		t.Error(err)
	}
}

func TestWhatCannotBeReachedIsLeft(t *testing.T) {
	s := newScene(t, nil, image.Rect(0, 14, 30, 15))
	s.Run(0.5)
	arena.Must(s.Objects().Add("bush", geom.V(50, 5), geom.Vec2{}))
	arena.Must(s.Place(terrain.Footprint{Cells: image.Rect(30, 14, 64, 15)}))
	if use := s.untilFirstStep(t); use.Kind != "bush" || strings.Join(s.log, ", ") != "meal failure" {
		t.Errorf("%+v, %v", use, s.log)
	}
	if s.Run(5); len(s.log) != 1 {
		t.Errorf("it tried the stove again: %v", s.log)
	}

	s = newScene(t, nil)
	s.Run(0.5)
	arena.Check(s.SetMaxSpeed(s.id, 0))
	if took := s.Until(t, 4, "giving up", func() bool { return len(s.log) > 0 }); took < 2.5 || !strings.Contains(s.Why(s.id).String(), "gave up") {
		t.Errorf("after %v s: %v", took, s.Why(s.id))
	}
}

func TestAStepMayBeATreeThatMovesTheAgent(t *testing.T) {
	for _, want := range []string{"fetch success, first success, meal success", "fetch halted, first halted, meal halted"} {
		s := newScene(t, func(s *scene, meal *smart.Offer) {
			meal.Steps[0].Tree = arena.Must(bt.Compile(bt.Action("fetch", bt.Steps{
				Tick: func(a *bt.Agent) bt.Status {
					use, _ := s.Use(a.ID)
					if !errors.Is(s.Release(a.ID), kernel.ErrInStage) {
						return bt.Failure
					}
					if arena.Check(a.Batch.MoveTo(a.ID, use.Pos.Add(geom.V(8, 0)))); a.Batch.X[a.Row] < 26 {
						return bt.Running
					}
					return bt.Success
				},
				End: func(_ *bt.Agent, how bt.Status) { s.log = append(s.log, fmt.Sprint("fetch ", how)) },
			}), nil))
		})
		s.untilFirstStep(t)
		if s.Run(0.5); strings.Contains(want, "halted") {
			arena.Check(s.Remove(s.id))
		}
		if s.Until(t, 5, "the end", func() bool { return len(s.log) >= 3 }); strings.Join(s.log, ", ") != want {
			t.Errorf("got %v, want %s", s.log, want)
		}
	}
}

func TestAManualAgentTakesOnlyWhatItIsGiven(t *testing.T) {
	s := newScene(t, nil)
	arena.Check(s.SetManual(true, s.id))
	s.Run(1)
	choice, found := s.Find(smart.Who{ID: s.id})
	if !found || s.taken() != 0 || !errors.Is(s.Claim(s.id, smart.Choice{}), smart.ErrTaken) {
		t.Fatal(s.Why(s.id))
	}
	arena.Check(s.Claim(s.id, choice))
	if s.Run(10); strings.Join(s.log, ", ") != "first success, meal success" {
		t.Error(s.log)
	}
}

// canteen has too few stoves for its agents. With churn, hooks also break, remove and add objects and agents.
func canteen(w *kernel.World, agents int, churn bool) (m *smart.Manager, owed *[]int32) {
	def := kitchen()
	owed = &[]int32{0}
	kernel.AddState(w, "owed", owed)
	meddle := func(use smart.Use) {
		if !churn {
			return
		}
		ids := w.View().IDs
		id := []kernel.ID{use.ID, ids[(use.Tick+uint64(use.Object))%uint64(len(ids))]}[use.Tick/2%2]
		switch (use.Tick*31 + uint64(use.Object.Number())) % 17 { // errors are for what has gone already
		case 0:
			_ = w.Remove(id)
		case 1:
			_ = m.Release(id)
		case 2:
			_ = m.Objects().SetState(use.Object, "broken")
		case 3, 4:
			if m.Objects().Remove(use.Object) == nil {
				arena.Must(m.Objects().Add("stove", use.Pos, use.Facing))
			}
		}
	}
	step := &def.Kinds[0].Offers[0].Steps[0]
	step.Start = func(use smart.Use) bool { meddle(use); (*owed)[0]++; return true }
	step.End = func(use smart.Use, _ smart.Status) { (*owed)[0]--; meddle(use) }
	def.Kinds[0].Offers[0].End = func(use smart.Use, _ smart.Status) { meddle(use) }
	def.Kinds[0].Offers[0].Steps[1].Tree = arena.Must(bt.Compile(bt.Wait(0.3), nil))
	m, needs := attach(w, def)
	for i, id := range (arena.Arena{World: w}).Block(0, 0, 30, agents) {
		arena.Check(errors.Join(m.Add(id), m.SetTags(smart.Tags(i%2), id)))
		if needs.Levels(id)[0] = float32(i%7) / 7; i%4 == 0 {
			arena.Must(m.Objects().Add("stove", arena.Must(w.Agent(id)).Pos, geom.Direction(float32(i))))
		}
	}
	return m, owed
}

func TestSlotsAndEndsBalanceOnAnyWorkers(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a := arena.New(t, workers, 0)
		m, owed := canteen(a.World, 1100, true)
		a.Run(4, func() { hashes = append(hashes, a.Hash()) })
		before := a.Len()
		for _, id := range slices.Clone(a.View().IDs) {
			_ = m.Drop(id) // a hook may have removed it
		}
		a.Run(0.2)
		for object, info := range m.Objects().All() {
			if info.Taken != 0 {
				t.Fatalf("%v: %+v", object, info)
			}
		}
		if (*owed)[0] != 0 || before == 1100 {
			t.Errorf("%d ends are owed, and %d agents left", (*owed)[0], before)
		}
		return hashes
	})
}

func TestThinkingAllocatesNothing(t *testing.T) {
	a := arena.New(t, 1, 0)
	_, owed := canteen(a.World, 200, false)
	a.Run(5)
	if allocs := testing.AllocsPerRun(40, a.Step); allocs != 0 || (*owed)[0] == 0 {
		t.Errorf("%v allocations a tick, with %d at a stove", allocs, (*owed)[0])
	}
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*smart.Offer){
		`kind "stove": offer "meal": invalid value: no need is named "fod"`: func(o *smart.Offer) { o.Effects["fod"] = 1 },
		`stove has no state named "hot"`:                                    func(o *smart.Offer) { o.Then = "hot" },
		`stove has no state named "cold"`:                                   func(o *smart.Offer) { o.States = []string{"cold"} },
		`a slot is -1`:                                                      func(o *smart.Offer) { o.Slots = []int{-1} },
		`the number of steps is 0`:                                          func(o *smart.Offer) { o.Steps = nil },
		`the Seconds of first is -1`:                                        func(o *smart.Offer) { o.Steps[0].Seconds = -1 },
		`more than one offer named "repair"`:                                func(o *smart.Offer) { o.Name = "repair" },
	} {
		def := kitchen()
		spoil(&def.Kinds[0].Offers[0])
		if _, err := smart.Compile(def); !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSnapshots(t *testing.T) {
	arena.RollsBack(t, 50, func(w *kernel.World) { canteen(w, 400, true) })
}

func TestASnapshotIsRefusedIfItsNumbersMeanSomethingElse(t *testing.T) {
	game := func(change func(*smart.Definition)) func(*kernel.World) {
		def := kitchen()
		def.Kinds[1].Offers[0].Steps[0].Tree = arena.Must(bt.Compile(bt.Wait(1), nil))
		change(&def)
		return func(w *kernel.World) { attach(w, def) }
	}
	same := game(func(*smart.Definition) {})
	for name, change := range map[string]func(*smart.Definition){
		"smart.kind ": func(d *smart.Definition) { slices.Reverse(d.Kinds) }, //nolint:gocritic // the space tells it from longer names
		"working":     func(d *smart.Definition) { slices.Reverse(d.Kinds[0].States) },
		"meal":        func(d *smart.Definition) { slices.Reverse(d.Kinds[0].Offers) },
		"first":       func(d *smart.Definition) { slices.Reverse(d.Kinds[0].Offers[0].Steps) },
		"tree": func(d *smart.Definition) {
			d.Kinds[1].Offers[0].Steps[0].Tree = arena.Must(bt.Compile(bt.Repeat(2, bt.Action("pick", bt.Steps{})), nil))
		},
	} {
		arena.WantMismatch(t, arena.Carried(t, 1, same, game(change)), name)
	}
	if err := arena.Carried(t, 1, same, game(func(d *smart.Definition) { d.Kinds = append(d.Kinds, smart.Kind{Name: "rock"}) })); err != nil {
		t.Errorf("with a kind more: %v", err)
	}
}

func TestABranchThatCouldNeverBeUnlockedIsRefused(t *testing.T) {
	def := kitchen()
	def.Kinds[0].Offers[0].Steps[0].Tree = arena.Must(bt.Compile(bt.Locked("feast", bt.Wait(1)), nil))
	if _, err := smart.Compile(def); !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), "feast") {
		t.Error(err)
	}
}
