package htn_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/htn"
)

// One plan, without a World. The first taxi is too dear, so the search backtracks to the second.
func Example() {
	domain, err := htn.Compile(htn.Definition{
		Predicates: []string{"at(?place)", "cash(?sum)", "far(?from, ?to)", "fare(?taxi, ?sum)"},
		Symbols:    []string{"home", "park", "limo", "cab"},
		Operators: []htn.Operator{
			{Task: "walk(?to)", If: "at(?from)", Effects: "not at(?from), at(?to)"},
			{Task: "ride(?taxi, ?to)", If: "at(?from)", Effects: "not at(?from), at(?to)"},
			{Task: "pay(?sum)", If: "cash(?had), ?had >= ?sum, ?left = ?had - ?sum", Effects: "not cash(?had), cash(?left)"},
		},
		Methods: []htn.Method{
			{Name: "on foot", Task: "travel(?to)", If: "at(?from), not far(?from, ?to)", Do: "walk(?to)"},
			{Name: "by taxi", Task: "travel(?to)", If: "fare(?taxi, ?sum)", Do: "ride(?taxi, ?to), pay(?sum)"},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	facts := domain.NewFacts()
	_ = facts.Parse("at(home), cash(20), far(home, park), fare(limo, 50), fare(cab, 12)")
	task, _ := domain.Task("travel(park)")

	planner := htn.NewPlanner(domain)
	plan, _ := planner.Plan(facts, task)
	fmt.Println(plan.Outcome, len(plan.Tasks))
	fmt.Println(planner.Why())
	// Output:
	// found 2
	// travel(park) by "by taxi"; "on foot" needs not far(?from, ?to)
	//   ride(cab, park)
	//   pay(12)
}
