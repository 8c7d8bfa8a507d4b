package replay

import (
	"fmt"
	"testing"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

type meter int

func (m *meter) Write(data []byte) (int, error) {
	*m += meter(len(data))
	return len(data), nil
}

// BenchmarkRecording steps two equal Worlds by turns, one of them recorded. Before each step the game
// orders 50 agents and writes to the column of one.
func BenchmarkRecording(b *testing.B) {
	for _, side := range []int{10, 100, 316} {
		b.Run(fmt.Sprint(side*side), func(b *testing.B) {
			var games [2]game
			for i := range games {
				did(b, games[i].setUp(must(kernel.New(kernel.Config{Workers: 1}))))
				defer games[i].Close()
				for n := range side * side {
					must(games[i].Spawn(kernel.Agent{Pos: geom.V(float32(n%side*2), float32(n/side*2)), Radius: 0.5, MaxSpeed: 3}))
				}
				did(b, games[i].Move(games[i].View().IDs, kernel.To(geom.V(1e4, 0))))
			}
			var size meter
			var spent [2]time.Duration
			must(Record(games[1].World, &size, Options{}))
			for size = 0; b.Loop(); {
				for i := range games {
					g, start := &games[i], time.Now()
					did(b, g.Move(g.View().IDs[:50], kernel.To(geom.V(1e4, 9))))
					g.health.Rows()[0] = 0
					g.Step()
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "recorded/plain")
			b.ReportMetric(float64(size)/float64(b.N), "bytes/tick")
		})
	}
}
