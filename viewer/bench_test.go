package viewer

import (
	"io"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// BenchmarkWatched times ticks of 100,000 marching agents, and the Update between them. Unless the browser
// is stalled, every tick is sent, as in real time. Sending is off the game's goroutine, and not counted.
func BenchmarkWatched(b *testing.B) {
	for _, name := range []string{"none", "stalled", "fast", "inspecting"} {
		b.Run(name, func(b *testing.B) {
			w := must(kernel.New(kernel.Config{Terrain: must(terrain.New(1024, 640, 1)), Workers: 1}))
			defer w.Close()
			for i := range 100_000 {
				must(w.Spawn(kernel.Agent{Pos: geom.V(float32(20+i%250*3/2), float32(20+i/250*3/2)), Radius: 0.45, MaxSpeed: 4}))
			}
			check(w.Move(w.View().IDs, kernel.Exit(geom.R(1000, 0, 1024, 640))))
			steps(w, 20)
			v, live := start(b, w, Config{}), name == "fast" || name == "inspecting"
			if name != "none" {
				attend(dial(b, v), live, name == "inspecting")
			}
			var stepping, viewing time.Duration
			for b.Loop() {
				for live && len(v.sessions[0].link.spare) == 0 {
					time.Sleep(time.Millisecond)
					v.sessions[0].nextFrame = time.Time{}
				}
				begun := time.Now()
				w.Step()
				stepped := time.Now()
				v.Update()
				stepping, viewing = stepping+stepped.Sub(begun), viewing+time.Since(stepped)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(millis(stepping)/float64(b.N), "step-ms")
			b.ReportMetric(millis(viewing)/float64(b.N), "viewer-ms")
		})
	}
}

// attend has a browser take its first frame, and if it is live, every later one at once.
func attend(b *browser, live, inspecting bool) {
	for len(b.sessions) == 0 {
		b.Update()
	}
	if s := b.sessions[0]; inspecting {
		s.look = look{Area: b.world.Config().Terrain.Bounds(), Pixel: 0.7, Overlays: overlayNames}
		s.selected = []kernel.ID{b.world.View().IDs[50_000]}
	}
	go func() {
		for live {
			_, frame, err := b.conn.Reader(b.ctx)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, frame)
			_ = b.conn.Write(b.ctx, websocket.MessageText, []byte(`{"do": "drawn"}`))
		}
	}()
}
