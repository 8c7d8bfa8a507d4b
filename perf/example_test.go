package perf_test

import (
	"context"
	"fmt"
	"log"

	"github.com/throng/throng/perf"
)

func ExampleRun() {
	options := perf.Options{Names: []string{"uniform"}, Agents: []int{100, 200}, Ticks: 10}
	err := perf.Run(context.Background(), options, func(r perf.Result) {
		fmt.Println(r.Name, r.Agents, r.TimedTicks) // and r.NsPerAgentTick, r.TickMs.P99, ...
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// uniform 100 10
	// uniform 200 10
}
