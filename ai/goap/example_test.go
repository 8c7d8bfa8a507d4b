package goap_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Without a World. The door turns out to be jammed, so the agent plans a way round.
func Example() {
	domain, err := goap.Compile(goap.Definition{
		Facts: []string{"has key", "door open", "inside"},
		Actions: []goap.Action{
			{Name: "fetch key", Effects: []string{"has key"}},
			{Name: "unlock", Needs: []string{"has key"}, Effects: []string{"door open"}, Tick: func(goap.Agent) goap.Status { return goap.Failure }},
			{Name: "break in", Effects: []string{"door open"}, Cost: 5},
			{Name: "enter", Needs: []string{"door open"}, Effects: []string{"inside"}},
		},
		Goals: []goap.Goal{{Name: "get in", Wants: []string{"inside"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	planner := goap.NewPlanner(domain)
	plan, _ := planner.Plan(goap.Facts{}, 0)
	fmt.Println(plan.Actions, plan.Cost)

	var agent goap.State
	_ = planner.SetGoal(&agent, goap.Who{}, 0)
	for range 5 {
		planner.Think(&agent, goap.Who{})
	}
	fmt.Println(planner.Why(&agent))
	// Output:
	// [0 1 3] 3
	// goal get in: acting
	// planned because unlock failed
	// true: has key
	// failed: unlock
	// 1. break in (cost 5) gives door open for enter
	// 2. enter (cost 1) gives inside for the goal
}

// Utility picks the goal, the planner carries it out, and the World moves the agent.
func ExampleAttach() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	const atWell goap.Fact = 0
	well, thirst := geom.V(10, 0), kernel.AddColumn[float32](world, "thirst")

	domain, _ := goap.Compile(goap.Definition{
		Facts: []string{"at well", "thirsty"},
		Sense: func(a goap.Agent) {
			a.Set(atWell, a.Batch.Pos(a.Row).Sub(well).Len() < 1)
			a.Set(1, thirst.Rows()[a.Row] > 0)
		},
		Actions: []goap.Action{{
			Name: "walk to well", Effects: []string{"at well"},
			Start: func(a goap.Agent) bool { return world.Move([]kernel.ID{a.ID}, kernel.To(well)) == nil },
			Tick: func(a goap.Agent) goap.Status {
				if a.Has(atWell) {
					return goap.Success
				}
				return goap.Running
			},
		}, {
			Name: "drink", Needs: []string{"at well"}, Effects: []string{"!thirsty"},
			Tick: func(a goap.Agent) goap.Status { thirst.Rows()[a.Row] = 0; return goap.Success },
			End:  func(_ goap.Agent, how goap.Status) { fmt.Println("drink:", how) },
		}},
		Goals: []goap.Goal{{Name: "quench", Wants: []string{"!thirsty"}}},
	})
	plans, _ := goap.Attach(world, domain, goap.Config{Every: 2})
	urges, _ := utility.Compile(utility.Definition{
		Inputs: []utility.Input{{Name: "thirst", Column: thirst.Rows}},
		Actions: []utility.Action{{
			Name: "quench", Considerations: []utility.Consideration{{Input: "thirst", To: 1, Curve: utility.Linear()}},
			Start: func(a utility.Agent) { _ = plans.SetGoal(0, a.ID) },
		}},
	})
	choices, _ := utility.Attach(world, urges, utility.Config{Every: 8})

	id, _ := world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4})
	*thirst.Of(id) = 1
	_, _ = plans.Add(id), choices.Add(id)
	for range 100 {
		world.Step()
	}
	fmt.Println(plans.Agent(id).Phase())
	// Output:
	// drink: success
	// achieved
}
