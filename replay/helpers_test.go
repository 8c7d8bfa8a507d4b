package replay

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func did(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// game has a column, a state, a cache and a stage. The version 1 file depends on their names and types.
type game struct {
	*kernel.World
	health *soa.Column[float32]
	gold   []int32
	total  int32         // of gold: derived
	glitch func(g *game) // what no replay can reproduce
}

func (g *game) setUp(w *kernel.World) error {
	g.World, g.health = w, kernel.AddColumn[float32](w, "health")
	kernel.AddState(w, "gold", &g.gold)
	w.OnRestore(g.count)
	return w.AddStage(kernel.Stage{Name: "heal", Serial: true, Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			g.health.Rows()[row] += float32(1 + g.total%3)
		}
		if w.Len() > 0 && b.Tick%5 == 0 {
			_ = w.Impulse(b.IDs[0], geom.V(0, 1)) // would count twice if it were recorded
		}
		if g.glitch != nil {
			g.glitch(g)
		}
	}})
}

func (g *game) count() {
	g.total = 0
	for _, gold := range g.gold {
		g.total += gold
	}
}

func newGame(t testing.TB) *game {
	g := new(game)
	did(t, g.setUp(everycall.World(t)))
	return g
}

func openGame(r *Replay) (*kernel.World, error) {
	return kernel.Open(r.Start(), kernel.Config{Workers: 2}, new(game).setUp)
}

func (g *game) steps(n int) {
	for range n {
		g.Step()
	}
}

func record(t testing.TB, w *kernel.World, options Options, play func()) []byte {
	var file bytes.Buffer
	recorder := must(Record(w, &file, options))
	play()
	did(t, recorder.Close())
	return file.Bytes()
}

// everything is a recording with each method and each kind of frame.
func everything(t testing.TB, g *game) []byte {
	return record(t, g.World, Options{Label: "every call"}, func() {
		everycall.Play(t, g.World)
		g.health.Rows()[3], g.gold = 100, append(g.gold, 5, 6)
		g.count()
		g.steps(2)
	})
}

func read(file []byte) (*Replay, error) { return Read(bytes.NewReader(file), int64(len(file))) }

// playThrough returns the hash at the end of a replay that must hold.
func playThrough(t testing.TB, file []byte, w *kernel.World) uint64 {
	t.Helper()
	did(t, must(must(read(file)).Play(w)).Finish())
	return w.Hash()
}

type frame struct {
	what kind
	body []byte
}

// framesOf reads frames for as long as their lengths fit, whatever their checksums.
func framesOf(file []byte) (frames []frame) {
	for rest := file[min(preambleSize, len(file)):]; len(rest) > 0; {
		length, body, ok := cutNumber(rest[1:])
		if !ok || len(body) < sumSize || length > uint64(len(body)-sumSize) {
			break
		}
		frames, rest = append(frames, frame{kind(rest[0]), body[:length]}), body[length+sumSize:]
	}
	return frames
}

func fileOf(frames []frame) []byte {
	var file frameWriter
	file.begin()
	for _, f := range frames {
		file.add(f.what, f.body)
	}
	return file.pending
}

func count(file []byte, what kind) (n int) {
	for _, f := range framesOf(file) {
		if f.what == what {
			n++
		}
	}
	return n
}

// fullDisk takes so many bytes.
type fullDisk struct {
	bytes.Buffer
	room int
}

func (d *fullDisk) Write(data []byte) (int, error) {
	n, _ := d.Buffer.Write(data[:min(len(data), d.room-d.Len())])
	if n < len(data) {
		return n, io.ErrShortWrite
	}
	return n, nil
}
