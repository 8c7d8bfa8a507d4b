package replay

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
)

var create = flag.Bool("create", false, "write the fixture of the present format, if there is none")

// Never replace a fixture: it stands for files that players have.
func TestAVersion1FileOpens(t *testing.T) {
	if *create {
		file := must(os.OpenFile(fmt.Sprintf("testdata/v%d.replay", formatVersion), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666))
		must(file.Write(everything(t, newGame(t))))
		did(t, file.Close())
	}
	r := must(Open("testdata/v1.replay"))
	defer r.Close()
	if r.Label != "every call" || r.SimulationVersion != 1 || r.First != 0 || r.Last != 22 || !r.Finished {
		t.Errorf("%+v", r)
	}
	g := new(game)
	defer must(kernel.Open(r.Start(), kernel.Config{}, g.setUp)).Close()
	player := must(r.Play(g.World))
	fresh, calls := newGame(t), 0
	made := everycall.Calls(t, fresh.World, func() { everycall.Play(t, fresh.World) }) // those recorded, and any added since
	player.OnCall = func(c kernel.Call) {
		i := slices.IndexFunc(made, func(m kernel.Call) bool { return reflect.DeepEqual(m, c) })
		if i < 0 {
			t.Errorf("a call now reads as %v", c)
		}
		made, calls = made[i+1:], calls+1
	}
	for err := error(nil); !errors.Is(err, io.EOF); {
		err = player.Step()
		// Trajectories are the golden hashes' business.
		if _, astray := errors.AsType[*DesyncError](err); err != nil && !astray && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	if calls != 58 || g.Tick() != 22 || player.Skipped > 0 || !slices.Equal(g.gold, []int32{5, 6}) || slices.Max(g.health.Rows()) != 106 {
		t.Errorf("%d calls, tick %d, %d skipped, gold %v, health %v", calls, g.Tick(), player.Skipped, g.gold, g.health.Rows())
	}
}

func ofVersion(file []byte, version int) []byte {
	frames := framesOf(file)
	frames[0].body = fmt.Appendf(nil, `{"simulation_version": %d}`, version)
	return fileOf(frames)
}

func TestAnOlderReplayPlaysAndSaysSo(t *testing.T) {
	file := everything(t, newGame(t))
	r, g := must(read(ofVersion(file, 0))), newGame(t)
	if warnings := r.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "hashes belong to simulation version 0") {
		t.Error(warnings)
	}
	player := must(r.Play(g.World))
	did(t, player.Step(), g.Remove(1<<32|8)) // as if it had died in this version
	if err := player.Finish(); err != nil || g.Tick() != 22 || player.Skipped == 0 {
		t.Error(err, g.Tick(), player.Skipped)
	}
	if _, err := Compare(r, must(read(file)), nil); err == nil || !strings.Contains(err.Error(), "simulation versions") {
		t.Error(err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	file := everything(t, newGame(t))
	if _, err := read(ofVersion(file, kernel.SimulationVersion+1)); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
	frames := framesOf(file)
	if _, err := read(fileOf(append(frames, frames[3]))); !errors.Is(err, ErrCorrupt) {
		t.Error(err)
	}
	file[len(magic)]++
	if _, err := read(file); !errors.Is(err, ErrNewer) {
		t.Error(err)
	}
	for _, text := range []string{"", "THRONG", "ticks = 100\n[[group]]\n"} {
		if _, err := read([]byte(text)); err == nil || !strings.Contains(err.Error(), "not a replay") {
			t.Error(err)
		}
	}
}

// places returns offsets in a file: few in its two snapshots, which are most of it.
func places(r *Replay, lo, hi int) (offsets []int) {
	for at := lo; at < hi; at += 1 + at%23 {
		offsets = append(offsets, at)
		if first := int(r.begin.offset); at > 100 && at < first {
			at += (first - at) / 2
		} else if at > int(r.witnesses[0].offset)+50 {
			at += (hi - at) / 2
		}
	}
	return offsets
}

func TestWhatACrashLeavesStillPlays(t *testing.T) {
	file := everything(t, newGame(t))
	whole, g := must(read(file)), newGame(t)
	for _, cut := range places(whole, 0, len(file)) {
		// A power cut may leave zeros where the last writes should be.
		r, err := read(append(file[:cut:cut], make([]byte, cut%2*600)...))
		if int64(cut) < whole.begin.offset {
			if err == nil {
				t.Fatalf("%d bytes hold no state, and yet open", cut)
			}
			continue
		}
		did(t, err)
		var want uint64
		for _, step := range whole.steps[1:] {
			if step.offset <= int64(cut) {
				want = step.tick - 1
			}
		}
		if r.Finished || r.Last < want || !strings.Contains(r.Warnings()[0], "never closed") {
			t.Fatalf("%d bytes: want tick %d: %q", cut, want, r.Warnings())
		}
		if cut%5 == 0 && (must(r.Play(g.World)).Finish() != nil || g.Tick() < r.Last) {
			t.Fatalf("%d bytes play to tick %d of %d", cut, g.Tick(), r.Last)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	file := everything(t, newGame(t))
	for _, at := range places(must(read(file)), preambleSize, len(file)-len(endMark)-sumSize) {
		damaged := bytes.Clone(file)
		damaged[at] ^= 1 << (at % 8)
		if _, err := read(damaged); !errors.Is(err, ErrCorrupt) {
			t.Fatalf("byte %d: %v", at, err)
		}
	}
	steps := must(read(file)).steps
	if _, err := read(slices.Concat(file[:steps[2].offset], file[steps[3].offset:])); !errors.Is(err, ErrCorrupt) {
		t.Error("a lost tick:", err)
	}
}

// FuzzRead mends the checksums, or it would test little else. The snapshots have a target of their own,
// so it keeps the first, which keeps its inputs short.
func FuzzRead(f *testing.F) {
	frames := framesOf(everything(f, newGame(f)))
	head, start, whole := frames[0], frames[1], must(read(fileOf(frames)))
	frames = slices.DeleteFunc(frames[2:], func(f frame) bool { return f.what == frameWitness })
	f.Add(head.body, fileOf(frames))
	f.Add([]byte("{}"), fileOf(frames[len(frames)-7:]))
	g := newGame(f)
	f.Add(head.body, fileOf(framesOf(record(f, g.World, Options{}, func() { everycall.Furnish(f, g.World); g.Step() }))[2:]))
	f.Fuzz(func(t *testing.T, header, rest []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = read(rest)
		file := fileOf(append([]frame{{frameHeader, header}, start}, framesOf(rest)...))
		r, err := read(append(file, header[:len(header)%3]...))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(1<<22+100*(len(header)+len(rest))) {
			t.Fatalf("reading allocates %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
		if err != nil {
			return
		}
		_, _ = Compare(r, whole, nil)
		player, err := r.Play(newGame(t).World)
		for ticks := 0; err == nil && player.err == nil && ticks < 30; ticks++ {
			if err := player.Step(); err != nil && strings.Contains(err.Error(), ": panic: ") {
				t.Fatal(err)
			}
		}
	})
}
