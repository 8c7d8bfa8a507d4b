package rule_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/rule"
)

// One table follows the keys, and the next one the ground.
func Example() {
	var key, height float32
	machine, err := rule.Compile(rule.Definition{
		States: []rule.State{{Name: "stand"}, {Name: "run"}, {Name: "fall", Enter: func(rule.Agent) { fmt.Println("aah") }}},
		Inputs: []rule.Input{
			{Name: "key", Read: func(int) float32 { return key }},
			{Name: "height", Read: func(int) float32 { return height }},
		},
		Constants: []rule.Constant{{Name: "forward", Value: 1}},
		Tables: []rule.Table{
			{Name: "keys", CSV: `
				state, key = forward, not key
				stand, run,
				run,   ,              stand`},
			{Name: "ground", CSV: `
				state, height > 0.5, after 1 s
				*,     fall,
				fall,  ,             stand`},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	runner, memories := machine.NewRunner(0.05), make([]rule.Memory, 1)
	key, height = 1, 3
	runner.TickAll(memories, 0)
	fmt.Print(runner.Why(memories, 0, 4))

	fmt.Println(runner.Reload(rule.Table{Name: "keys", CSV: "state, key = forward\nstand, ran"}))
	// Output:
	// aah
	// fall for 0.2 s
	//   keys: from stand to run, on key = forward
	//   ground: from run to fall, on height > 0.5
	// keys:2: cell B2: there is no state named "ran"
}
