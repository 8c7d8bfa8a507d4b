package bt_test

import (
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/perf"
	"github.com/throng/throng/soa"
)

func BenchmarkRunner(b *testing.B) {
	const agents = 10_000
	table, random := soa.NewTable(), rand.New(rand.NewPCG(1, 1))
	facts := soa.AddColumn[uint8](table, "facts")
	tree := arena.Must(perf.SoldierTree(facts, soa.AddColumn[uint8](table, "doing"), func(*bt.Agent, bt.Status) {}))
	for range agents {
		table.Add()
	}
	runner, states := tree.NewRunner(dt), make([]uint32, agents*tree.Words())
	run := func(name string, think func(tick uint64)) {
		b.Run(name, func(b *testing.B) {
			for tick := uint64(0); b.Loop(); tick++ {
				for row := tick % 16; row < agents; row += 16 {
					facts.Rows()[row] = uint8(random.Uint32())
				}
				think(tick)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*agents), "ns/agent")
		})
	}
	run("TickAll", func(tick uint64) { runner.TickAll(states, tick) })
	run("Tick", func(tick uint64) {
		for row := range agents {
			runner.Tick(states[row*tree.Words():], bt.Who{Row: row, Tick: tick})
		}
	})
}
