package sense_test

import (
	"cmp"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var guard = sense.Profile{Range: 20, HalfAngle: math.Pi / 4}

func field(t *testing.T, config sense.Config) scene {
	if config.Profiles == nil {
		config.Profiles = []sense.Profile{guard, {Range: 20, Flying: true}, {}}
	}
	return newScene(t, kernel.Config{Terrain: must(terrain.New(60, 40, 1))}, config)
}

func TestExplainNamesTheStepThatFails(t *testing.T) {
	s := field(t, sense.Config{})
	watcher, other := s.stand(10.5, 20.5, 0), s.stand(5, 20.5, 0)
	wall := image.Rect(19, 15, 20, 25)
	want := func(verdict sense.Verdict, share float32, edits ...error) {
		t.Helper()
		check(errors.Join(edits...))
		if got := must(s.senses.Explain(watcher, other)); got.Verdict != verdict || got.Share != share {
			t.Fatalf("%+v, want %v with a share of %v", got, verdict, share)
		}
	}
	want(sense.NoEnemy, 0)
	want(sense.OutsideCone, 0, s.SetTeam(other, 1))
	want(sense.Unattended, 1, s.senses.Face(watcher, geom.V(-3, 0)))
	want(sense.OutOfSpace, 0, s.Suspend(other))
	want(sense.OutOfRange, 0, s.Resume(other, geom.V(31, 20.5)), s.senses.Face(watcher, geom.V(1, 0)))
	want(sense.Unattended, 1, s.Teleport(other, geom.V(20.5, 20.5)), s.ground.Fill(terrain.Only(terrain.Ground), wall, terrain.Blocked))
	want(sense.Hidden, 0, s.ground.Fill(0, wall, terrain.Blocked))
	want(sense.Unattended, 1, s.senses.SetProfile(other, 1))
	want(sense.Unattended, 0.8, s.senses.SetProfile(other, 0), s.ground.SetHeight(wall, 1))
	want(sense.Hidden, 0, s.senses.SetPosture(other, sense.Prone))
	check(s.senses.SetPosture(other, sense.Standing))
	s.run(4, watcher)
	want(sense.GaugeNotFull, 0.8)
	s.run(20, watcher)
	want(sense.Aware, 0.8)
	want(sense.OutOfRange, 0, s.senses.SetProfile(watcher, 2))
}

func TestNoticingAndLosing(t *testing.T) {
	rates := sense.Rates{Near: 1, Far: 1, Dark: 0.5, Drain: 0.5}
	s := field(t, sense.Config{Profiles: []sense.Profile{{Range: 20, Rates: rates}}, Light: func(geom.Vec2) float32 { return 0 }})
	watcher, thief := s.stand(10, 20, 0), s.stand(20, 20, 1)
	event := sense.Event{Agent: watcher, Target: thief, Pos: geom.V(20, 20)}
	wantAfter := func(polls int, kind sense.EventKind) {
		t.Helper()
		event.Kind = kind
		if early, due := s.run(4*(polls-1), watcher), s.run(4, watcher); len(early) > 0 || !slices.Equal(due, []sense.Event{event}) {
			t.Fatalf("%v and then %v, want %v at poll %d", early, due, event, polls)
		}
	}
	if _, known := s.senses.LastKnown(watcher); known {
		t.Error("it knows of someone before it has looked")
	}
	wantAfter(10, sense.Noticed)
	check(s.Teleport(thief, geom.V(55, 20)))
	wantAfter(10, sense.Lost)
	if trace, known := s.senses.LastKnown(watcher); !known || trace.Target != thief || trace.Pos != event.Pos || trace.Tick != 36 {
		t.Errorf("the last that it knows is %+v", trace)
	}
	check(s.Teleport(thief, event.Pos))
	wantAfter(10, sense.Noticed)
	check(s.Remove(thief))
	wantAfter(1, sense.Lost)
	check(s.senses.SetTimer(watcher, 1))
	event = sense.Event{Agent: watcher}
	wantAfter(6, sense.Timer) // its polls come in the first tick of four
	check(errors.Join(s.senses.SetTimer(watcher, 0.1), s.senses.StopTimer(watcher)))
	if events := s.run(20, watcher); len(events) > 0 {
		t.Errorf("%v after the timer was stopped", events)
	}
}

func TestAPlainEnemyDisplacesAFaintOne(t *testing.T) {
	s := field(t, sense.Config{Postures: []sense.Posture{{1, 1}, {1, 0.001}}})
	watcher, sneak := s.stand(10, 20, 0), s.stand(13, 20, 1)
	check(s.senses.SetPosture(sneak, 1))
	s.run(20, watcher)
	runner := s.stand(16, 21, 1)
	if events := s.run(30, watcher); len(events) != 1 || events[0].Target != runner {
		t.Errorf("%v, want it to notice %v", events, runner)
	}
}

func TestBadCallsAreRefused(t *testing.T) {
	s, nan := field(t, sense.Config{}), float32(math.NaN())
	id, before := s.stand(5, 5, 0), s.Hash()
	errOf := func(_ any, err error) error { return err }
	for i, err := range []error{
		errOf(sense.New(s.World, sense.Config{})),
		errOf(sense.New(s.World, sense.Config{Profiles: []sense.Profile{{HalfAngle: 60}}})),
		errOf(sense.New(s.World, sense.Config{Profiles: []sense.Profile{guard}})), // a second time
		errOf(s.senses.AddFog(sense.FogConfig{CellSize: 1e-5})),
		errOf(s.senses.AddFog(sense.FogConfig{Bounds: geom.R(0, 0, nan, 1)})),
		s.senses.SetProfile(id, 3), s.senses.SetPosture(id, -1), s.senses.Face(id, geom.V(nan, 0)), s.senses.SetTimer(id, -1),
		s.senses.MakeNoise(sense.Noise{Pos: geom.V(-1, 0)}), s.senses.MakeNoise(sense.Noise{Loudness: 1e6}),
	} {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
	if err := s.senses.SetProfile(id+1, 0); !errors.Is(err, kernel.ErrStale) || s.Hash() != before {
		t.Errorf("a stale id gave %v, or the hash has changed", err)
	}
}

var (
	patrolProfiles = []sense.Profile{
		{Range: 12, HalfAngle: 1, Height: 2, Eye: 1.5, Rates: sense.Rates{Near: 4, Far: 0.5, Dark: 0.25, Speed: 0.5, Drain: 1}},
		{Range: 6, HalfAngle: 2.5, Height: 1, Eye: 0.75, Rates: sense.Rates{Near: 2, Far: 2, Dark: 1, Drain: 2}},
	}
	patrolPostures = []sense.Posture{{1, 1}, {0.5, 0.5}}
	patrolPoints   = []sense.Point{{0, 1}, {1, 0.5}, {0, 0.3}, {-1, 0.5}}
)

func dusk(p geom.Vec2) float32 { return p.X / ruinsSide }

// patrols is agents who wander through ruins. One's profile and posture follow from its id.
func patrols(t *testing.T, config kernel.Config, contacts, agents int) scene {
	r := rand.New(rand.NewPCG(config.Seed, 1))
	config.Terrain = ruins(r)
	s := newScene(t, config, sense.Config{Profiles: patrolProfiles, Postures: patrolPostures, Points: patrolPoints, Light: dusk, Contacts: contacts})
	for range agents {
		pos := s.openSpot(r)
		id := must(s.Spawn(kernel.Agent{Pos: pos, Radius: 0.4, MaxSpeed: 3, Team: kernel.Team(pos.X/30 + r.Float32()/4)}))
		check(cmp.Or(
			s.Move([]kernel.ID{id}, kernel.Drive(geom.Direction(7*r.Float32()).Scale(3))),
			s.senses.SetProfile(id, int(id.Slot()%3/2)), s.senses.SetPosture(id, int(id.Slot()%5/4)),
		))
	}
	return s
}

// rateByHand is the documented formula, with every line of sight traced.
func (s scene) rateByHand(row, other int) (rate float64, distance float32) {
	v := s.View()
	kind := func(row int) (sense.Profile, sense.Posture) {
		return patrolProfiles[v.IDs[row].Slot()%3/2], patrolPostures[v.IDs[row].Slot()%5/4]
	}
	own, ownPosture := kind(row)
	their, posture := kind(other)
	pos, target := v.Pos(row), v.Pos(other)
	if v.Team[row] == v.Team[other] || pos.Sub(target).Len() > 13 {
		return 0, 0
	}
	cone := kernel.Cone(pos, s.senses.Facing(v.IDs[row]), own.HalfAngle, own.Range)
	distance, inCone := cone.Touches(geom.Rect{Min: target, Max: target}, 0.4)
	share := 0.0
	for _, p := range patrolPoints {
		at := target.Add(target.Sub(pos).Unit().Left().Scale(0.4 * p.Side))
		if inCone && s.Skyline().Sees(pos, own.Eye*ownPosture.Height, at, p.Up*their.Height*posture.Height) {
			share += 0.25
		}
	}
	r, speed := own.Rates, geom.V(v.VX[other], v.VY[other]).Len()
	byDistance, byLight := r.Near+(r.Far-r.Near)*max(distance, 0)/own.Range, r.Dark+(1-r.Dark)*dusk(target)
	return float64(byDistance*byLight*posture.Exposure*(1+r.Speed*speed)) * share, distance
}

// TestPollsAgainstLookingAtAll checks every poll: each gauge moves by its rate, and free places go to the nearest in view.
func TestPollsAgainstLookingAtAll(t *testing.T) {
	for _, places := range []int{1, 3} {
		s := patrols(t, kernel.Config{Seed: uint64(places)}, places, 200)
		known, aware, events := map[kernel.ID][]sense.Contact{}, map[[2]kernel.ID]bool{}, 0
		for tick := range 70 {
			s.Step()
			for _, e := range s.senses.Events() {
				pair := [2]kernel.ID{e.Agent, e.Target}
				if events++; aware[pair] == (e.Kind == sense.Noticed) {
					t.Fatalf("%+v twice in a row", e)
				}
				aware[pair] = e.Kind == sense.Noticed
			}
			for row, id := range s.View().IDs {
				now := s.senses.Contacts(id, nil)
				if int(id.Slot())%4 == tick%4 {
					s.checkPoll(t, row, places, known[id], now)
				} else if !slices.Equal(now, known[id]) {
					t.Fatalf("%v was polled out of turn", id)
				}
				if known[id] = now; slices.ContainsFunc(now, func(c sense.Contact) bool { return c.Noticed != aware[[2]kernel.ID{id, c.Target}] }) {
					t.Fatalf("the events of %v do not tell %+v", id, now)
				}
			}
		}
		if events < 50 {
			t.Errorf("only %d events", events)
		}
	}
}

func (s scene) checkPoll(t *testing.T, row, places int, before, now []sense.Contact) {
	ids := s.View().IDs
	gaugeIn := func(contacts []sense.Contact, id kernel.ID) float64 {
		if i := slices.IndexFunc(contacts, func(c sense.Contact) bool { return c.Target == id }); i >= 0 {
			return float64(contacts[i].Gauge)
		}
		return 0
	}
	drain := float64(patrolProfiles[ids[row].Slot()%3/2].Rates.Drain)
	nearestLeftOut, furthestTaken, displaced, taken := float32(99), float32(-1), 0, 0
	for other, id := range ids {
		rate, distance := s.rateByHand(row, other)
		was, is := gaugeIn(before, id), gaugeIn(now, id)
		want := min(max(was+0.2*cmp.Or(rate, -drain), 0), 1)
		switch {
		case was == 0 && is == 0:
			if rate > 0 {
				nearestLeftOut = min(nearestLeftOut, distance)
			}
		case is == 0 && want > 1e-4:
			displaced++
		case math.Abs(is-want) > 1e-4:
			t.Fatalf("the gauge of %v for %v went from %v to %v, want %v", ids[row], id, was, is, want)
		case was == 0:
			furthestTaken, taken = max(furthestTaken, distance), taken+1
		}
	}
	if nearestLeftOut < furthestTaken || nearestLeftOut < 99 && len(now) < places || displaced > min(taken, 1) {
		t.Fatalf("%v went from %+v to %+v, and left out one at %v", ids[row], before, now, nearestLeftOut)
	}
}

func TestSameEverywhereWithoutAllocating(t *testing.T) {
	var wantHash uint64
	var wantEvents []sense.Event
	for i, set := range append(isa.Available(), isa.Auto) {
		s := patrols(t, kernel.Config{ISA: set, Workers: 1 + i}, 2, 1100)
		must(s.senses.AddFog(sense.FogConfig{}))
		check(s.AddStage(kernel.Stage{Name: "shout", Every: 200, Run: func(b *kernel.Batch) {
			for _, row := range b.Rows {
				check(s.senses.SendNoise(b, sense.Noise{Pos: b.Pos(row), Loudness: 6, Source: b.IDs[row]}))
			}
		}}))
		var events []sense.Event
		for range 12 {
			s.Step()
			events = append(events, s.senses.Events()...)
		}
		if i > 0 {
			if s.Hash() != wantHash || !slices.Equal(events, wantEvents) {
				t.Errorf("%v on %d workers differs", set, 1+i)
			}
			continue
		}
		wantHash, wantEvents = s.Hash(), events
		s.run(60, 0)
		if allocs := testing.AllocsPerRun(30, s.Step); allocs > 0 {
			t.Errorf("%v allocations a tick", allocs)
		}
	}
}
