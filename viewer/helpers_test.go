package viewer

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"image"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// must and check panic, which fails the test with the line that went wrong.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// field returns a map with a wall at x = 40, and 25 agents of team 0 round (14, 14) and of team 1 round (14, 44).
func field(t testing.TB) *kernel.World {
	ground := must(terrain.New(80, 60, 1))
	check(ground.Fill(0, image.Rect(40, 0, 42, 30), terrain.Blocked))
	w := must(kernel.New(kernel.Config{Terrain: ground, Workers: 1}))
	t.Cleanup(w.Close)
	for i := range 50 {
		team := i / 25
		must(w.Spawn(kernel.Agent{Pos: geom.V(float32(10+i%5*2), float32(10+i%25/5*2+30*team)), Radius: 0.5, MaxSpeed: 8, Team: kernel.Team(team)}))
	}
	return w
}

func start(t testing.TB, w *kernel.World, config Config) *Viewer {
	config.Addr = "127.0.0.1:0"
	v := must(New(w, config))
	t.Cleanup(func() { check(v.Close()) })
	return v
}

// browser is the page's side of the stream. Its methods also turn the Viewer's loop, and never step the World.
type browser struct {
	testing.TB
	*Viewer
	conn   *websocket.Conn
	ctx    context.Context
	frames chan []byte
}

func dial(t testing.TB, v *Viewer) *browser {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	conn, _, err := websocket.Dial(ctx, v.URL()+"stream", nil) //nolint:bodyclose // Dial does
	check(err)
	t.Cleanup(func() {
		cancel()
		_ = conn.CloseNow()
	})
	conn.SetReadLimit(-1)
	return &browser{t, v, conn, ctx, make(chan []byte, 1)}
}

// watch returns a browser and its first frame.
func watch(t testing.TB, v *Viewer) (*browser, *frame) {
	b := dial(t, v)
	go func() {
		for {
			_, data, err := b.conn.Read(b.ctx)
			if err != nil {
				return
			}
			b.frames <- data
		}
	}()
	return b, b.next()
}

func (b *browser) send(c command) { check(wsjson.Write(b.ctx, b.conn, c)) }

// next waits for a frame. The test does not wait for the frame rate.
func (b *browser) next() *frame {
	for b.ctx.Err() == nil {
		for _, s := range b.sessions {
			s.nextFrame = time.Time{}
		}
		b.takeMessages()
		b.show()
		select {
		case data := <-b.frames:
			return decode(data)
		case <-time.After(200 * time.Microsecond):
		}
	}
	panic("no frame came")
}

// do sends some commands, and returns the first frame after them.
func (b *browser) do(commands ...command) *frame {
	for _, c := range commands {
		b.send(c)
	}
	b.send(command{Do: "drawn"})
	for len(b.sessions[0].link.spare) == 0 && b.ctx.Err() == nil {
		time.Sleep(100 * time.Microsecond)
	}
	return b.next()
}

func decode(data []byte) *frame {
	f, end := &frame{data: data}, len(data)-4
	check(json.Unmarshal(data[end-int(binary.LittleEndian.Uint32(data[end:])):end], f))
	return f
}

func part[T any](f *frame, name string) []T {
	at := f.Parts[name]
	values := make([]T, at[1]/binary.Size(new(T)))
	must(binary.Decode(f.data[at[0]:][:at[1]], binary.LittleEndian, values))
	return values
}

// seenMark is a mark as a browser reads it.
type seenMark struct {
	A, B  geom.Vec2
	Size  float32
	Shape shape
	Color [4]uint8
}

func marksOf(f *frame, layer string, want shape) (marks []seenMark) {
	for _, m := range part[seenMark](f, layer) {
		if m.Shape == want {
			marks = append(marks, m)
		}
	}
	return marks
}

var wholeField = geom.R(0, 0, 80, 60)

func looking(l look) command {
	l.Area, l.Pixel = wholeField, 0.1
	return command{Do: "look", Look: l}
}

func steps(w *kernel.World, n int) {
	for range n {
		w.Step()
	}
}
