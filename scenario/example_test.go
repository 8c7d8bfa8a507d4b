package scenario_test

import (
	"context"
	"fmt"
	"log"

	"github.com/throng/throng/scenario"
)

// A game can keep its own maps under test.
func ExampleRun_Check() {
	s, err := scenario.Parse("ford.toml", `
		ticks = 600
		terrain.size = [30, 20]
		block = [{ rect = [14, 0, 16, 14] }]

		[[group]]
		name = "scout"
		at = [[4, 4]]
		goal = [26, 4]
		expect = { arrive_by = 20, via = [{ rect = [14, 14, 16, 20], min = 1 }] }`)
	if err != nil {
		log.Fatal(err)
	}
	run, err := s.Start(scenario.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer run.Close()
	results, err := run.Check(context.Background())
	fmt.Println(scenario.Passed(results), err)
	// Output: true <nil>
}
