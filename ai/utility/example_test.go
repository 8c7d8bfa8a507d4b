package utility_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/utility"
)

// Two soldiers choose, without a World.
func Example() {
	health, distance := []float32{90, 20}, []float32{4, 4}
	reasoner, err := utility.Compile(utility.Definition{
		Inputs: []utility.Input{
			{Name: "health", Column: func() []float32 { return health }},
			{Name: "distance", Read: func(row int) float32 { return distance[row] }},
		},
		Actions: []utility.Action{
			{Name: "attack", Considerations: []utility.Consideration{{Input: "health", To: 100}, {Input: "distance", From: 20, To: 0}}},
			{Name: "flee", Commitment: 3, Considerations: []utility.Consideration{{Input: "health", From: 100, Curve: utility.Power(2)}}},
		},
		Inertia: 0.25,
	})
	if err != nil {
		log.Fatal(err)
	}
	runner, states := reasoner.NewRunner(0.05), make([]utility.State, 2)
	runner.TickAll(states, 0)
	fmt.Println(states[0].Choice(), states[1].Choice())
	fmt.Print(runner.Why(states, 1, 10))
	// Output:
	// 0 1
	// attack: 0.246
	//   health 20 gives 0.2, compensated 0.28
	//   distance 4 gives 0.8, compensated 0.88
	// flee: 0.8, inertia x 1.25, chosen 0.5 s ago at 0.64, committed
	//   health 20 gives 0.64, compensated 0.64
}

// A meal satisfies more than a snack, but takes so long that another need grows.
func ExampleNeeds() {
	const hour = 3600
	needs, err := utility.NewNeeds(
		utility.Need{Name: "food", Max: 5, Growth: 4.0 / hour},
		utility.Need{Name: "toilet", Max: 5, Growth: 2.0 / hour},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(needs.Why([]float32{4, 3}, nil, []utility.Option{
		{Name: "snack", Effects: []float32{-2}, Duration: hour / 4},
		{Name: "meal", Effects: []float32{-4}, Duration: hour},
	}))
	// Output:
	// snack: 16.25, food 2, toilet 3.5, chosen
	// meal: 25, food 0, toilet 5
}
