package gauntlet

import (
	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/director"
	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/ai/rule"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
)

type tactics struct {
	senses     *sense.Senses
	commands   *command.Manager
	tokens     *token.Manager
	slots      *slot.Manager
	formations *formation.Manager
}

func (g *game) addTactics(unseen *influence.Layer) {
	g.senses = must(sense.New(g.World, sense.Config{Profiles: []sense.Profile{{Range: 12, HalfAngle: 1}}}))
	check(must(g.senses.AddFog(sense.FogConfig{CellSize: 3})).Feed(0, unseen))
	g.commands, g.formations = must(command.New(g.World, command.Config{})), must(formation.New(g.World))
	g.tokens = must(token.New(g.World, token.Config{
		Budget:   token.Budget{Close: 8, Attack: 3},
		Fighters: []token.Fighter{{Weight: 4, Attacks: []token.Attack{{Weight: 3, Reach: 1, Duration: 1.5}}}},
		Ready:    func(row int) bool { return g.slots.InSlot(row) },
	}))
	g.slots = must(slot.New(g.World, slot.Config{Admit: g.tokens.MayStandClose}))
	must(g.commands.Define(command.Definition{
		Fights: true,
		Run: func(t *command.Task) command.Outcome {
			if g.tokens.Engage(t.Agent, t.Command.Target, 0) != nil || g.slots.Claim(t.Agent, t.Command.Target, slot.Request{}) != nil {
				return command.Done
			}
			t.Sleep(0.3)
			return command.Running
		},
		End: func(e command.Event) {
			g.tokens.Disengage(e.Agent)
			check(g.slots.Release(e.Agent))
		},
	}))
}

type minds struct {
	trees    *bt.Manager
	rules    *rule.Manager
	choices  *utility.Manager
	needs    *utility.NeedsManager
	plans    *goap.Manager
	teams    *htn.Manager
	objects  *smart.Manager
	director *director.Manager
}

func (g *game) addMinds() {
	wander := bt.Do("wander", func(a *bt.Agent) bt.Status {
		g.counts.Send(a.Batch, wandered)
		check(a.Batch.MoveTo(a.ID, geom.V(a.Random(0), a.Random(1)).Scale(12).Add(geom.V(52, 14))))
		return bt.Success
	})
	g.trees = must(bt.Attach(g.World, must(bt.Compile(bt.Sequence(wander, bt.Wait(2)), nil)), bt.Config{Every: 2}))

	threat := rule.Input{Name: "threat", Read: func(row int) float32 { view := g.View(); return g.threat.At(view.Pos(row)) }}
	g.rules = must(rule.Attach(g.World, must(rule.Compile(rule.Definition{
		States: []rule.State{{Name: "calm"}, {Name: "alarmed", Enter: func(rule.Agent) { g.tally[alarmed]++ }}},
		Inputs: []rule.Input{threat},
		Tables: []rule.Table{{Name: "nerves", CSV: "state, threat > 0.05, after 1 s\ncalm, alarmed,\nalarmed, , calm"}},
	})), rule.Config{Every: 3}))

	needs := must(utility.NewNeeds(utility.Need{Name: "hunger", Growth: 0.1}))
	g.needs = must(utility.AttachNeeds(g.World, needs, utility.Config{Name: "needs"}))
	g.objects = must(smart.Attach(g.World, must(smart.Compile(smart.Definition{Needs: needs, Kinds: []smart.Kind{{
		Name: "stove", Slots: []smart.Slot{{At: geom.V(1, 0)}},
		Offers: []smart.Offer{{Name: "meal", Effects: map[string]float32{"hunger": -1}, Steps: []smart.Step{{Name: "eat", Seconds: 1}}}},
	}}})), g.needs, smart.Config{Every: 2}))
	g.choices = must(utility.Attach(g.World, must(utility.Compile(utility.Definition{
		Inputs: []utility.Input{g.needs.Input("hunger")}, Inertia: 0.1,
		Actions: []utility.Action{
			{Name: "grumble", Start: func(utility.Agent) { g.tally[chose]++ }, Considerations: []utility.Consideration{{Input: "hunger", To: 1, Curve: utility.Logistic(0.4, 8)}}},
			{Name: "whistle", Start: func(utility.Agent) { g.tally[fed]++ }, Considerations: []utility.Consideration{{Input: "hunger", From: 1, Curve: utility.Power(2)}}},
		},
	})), utility.Config{Every: 4}))

	g.addPlanners()
	g.director = must(director.Attach(g.World, must(director.Compile(director.Definition{WaveEvery: 3})), director.Config{
		Every: 2, Wave: func(director.Who, director.Wave) { g.tally[directed]++ },
	}))
}

func (g *game) addPlanners() {
	const atWell, thirsty goap.Fact = 0, 1
	well := geom.V(70, 24)
	g.plans = must(goap.Attach(g.World, must(goap.Compile(goap.Definition{
		Facts: []string{"at well", "thirsty"},
		Sense: func(a goap.Agent) {
			a.Set(atWell, a.Batch.Pos(a.Row).Sub(well).Len() < 3)
			a.Set(thirsty, g.health.Rows()[a.Row] < 5)
		},
		Actions: []goap.Action{{
			Name: "walk", Effects: []string{"at well"},
			Start: func(a goap.Agent) bool { return g.Move([]kernel.ID{a.ID}, kernel.To(well)) == nil },
			Tick:  func(a goap.Agent) goap.Status { return doneIf(a.Has(atWell)) },
		}, {
			Name: "drink", Needs: []string{"at well"}, Effects: []string{"!thirsty"},
			Tick: func(a goap.Agent) goap.Status {
				g.health.Rows()[a.Row] += 0.04
				return doneIf(g.health.Rows()[a.Row] >= 5)
			},
			End: func(goap.Agent, goap.Status) { g.tally[planned]++ },
		}},
		Goals: []goap.Goal{{Name: "quench", Wants: []string{"!thirsty"}}},
	})), goap.Config{Every: 2}))

	g.teams = must(htn.Attach(g.World, drill(func() { g.tally[delegated]++ }), htn.Config{Every: 2}))
}

func drill(ended func()) *htn.Domain {
	return must(htn.Compile(htn.Definition{
		Repeat: true,
		Operators: []htn.Operator{{
			Task: "salute(?who)", By: "?who",
			Tick: func(who htn.Who, _ htn.Task) htn.Status { return doneIf(who.Tick%14 < 2) },
			End:  func(htn.Who, htn.Task, htn.Status) { ended() },
		}},
		Methods: []htn.Method{{Name: "in pairs", Task: "drill", If: "member(?a), member(?b), ?a != ?b", Do: "salute(?a), salute(?b)"}},
	}))
}

func doneIf(done bool) bt.Status {
	if done {
		return bt.Success
	}
	return bt.Running
}

func (g *game) enrolMinds() {
	check(g.rules.Add(g.View().IDs...))
	wanderers, drinkers, diners := g.squad(6, 52, 14, kernel.Agent{}), g.squad(4, 50, 54, kernel.Agent{}), g.squad(4, 78, 36, kernel.Agent{})
	check(g.trees.Add(wanderers...))
	check(g.plans.Add(drinkers...))
	check(g.plans.SetGoal(0, drinkers...))
	check(g.teams.Form(must(drill(nil).Task("drill")), wanderers[:3]...))
	must(g.objects.Objects().Add("stove", geom.V(72, 36), geom.V(1, 0)))
	for _, add := range []func(...kernel.ID) error{g.needs.Add, g.objects.Add, g.choices.Add} {
		check(add(diners...))
	}
	check(g.director.Add(wanderers[0]))
	check(g.director.Hunt(wanderers[0], g.squad(1, 56, 46, kernel.Agent{Team: 1})...))
}
