package kernel_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/snapedit"
	"github.com/throng/throng/kernel"
)

func allocatedBy(job func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	job()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func smallFile(t testing.TB) []byte {
	w := newWorld(t, kernel.Config{Workers: 1})
	check(w.Move(spawnBlock(w, geom.V(0, 0), 2, 3), kernel.To(geom.V(9, 9))))
	w.Step()
	var s kernel.Snapshot
	check(w.Save(&s))
	check(s.Attach("title", []byte("Dawn")))
	return must(s.MarshalBinary())
}

func TestDamagedFileIsRefusedWithItsCause(t *testing.T) {
	file := smallFile(t)
	var s kernel.Snapshot
	if check(s.UnmarshalBinary(file)); !bytes.Equal(snapedit.Seal(1, kernel.SimulationVersion, snapedit.Body(file)), file) || !bytes.Equal(must(s.MarshalBinary()), file) {
		t.Fatal("the file is not as documented, or changes on being read")
	}
	for n := 0; n < len(file); n += 1 + n/40 {
		wantError(t, s.UnmarshalBinary(file[:n]), kernel.ErrTruncated, "bytes")
		flipped := slices.Clone(file)
		flipped[n] ^= 0x10
		wantError(t, s.UnmarshalBinary(flipped), kernel.ErrCorrupt, "")
	}
	wantError(t, s.UnmarshalBinary(snapedit.Seal(2, 9, []byte("anything"))), kernel.ErrNewer, "version 2")
	wantError(t, s.UnmarshalBinary(snapedit.Seal(1, kernel.SimulationVersion+1, snapedit.Body(file))), kernel.ErrNewer, "simulation version")
	wantError(t, s.UnmarshalBinary(append(slices.Clone(file), 0)), kernel.ErrCorrupt, "after its end")
	wantError(t, s.UnmarshalBinary([]byte("type octile\n")), kernel.ErrCorrupt, "no snapshot")
	wantError(t, s.UnmarshalBinary(snapedit.Seal(1, 1, nil)), kernel.ErrCorrupt, "no world")
	if s.Tick() != 1 || string(s.Attachment("title")) != "Dawn" {
		t.Error("a refusal has changed the snapshot")
	}

	stream := bytes.NewBuffer(append(slices.Clone(file), "next"...))
	if must(kernel.ReadSnapshot(stream)); stream.String() != "next" {
		t.Errorf("%q is left of the stream", stream)
	}
}

func TestStructsThatEndInAnEmptyFieldCanBeReadBack(t *testing.T) {
	type unit struct {
		Health int64
		Flying struct{} // Go puts a whole word of padding after it
	}
	var saved, loaded [][2]unit
	w := newWorld(t, kernel.Config{Workers: 1})
	saved = append(saved, [2]unit{{Health: 3}, {Health: 4}})
	kernel.AddState(w, "pairs", &saved)
	var s kernel.Snapshot
	check(w.Save(&s))
	must(kernel.Open(viaFile(&s), kernel.Config{Workers: 1}, func(w *kernel.World) error {
		kernel.AddState(w, "pairs", &loaded)
		return nil
	})).Close()
	if !slices.Equal(loaded, saved) {
		t.Error(loaded)
	}
}

func TestSmallFileCannotClaimMuchMemory(t *testing.T) {
	file := smallFile(t)
	long := append(snapedit.Header(1, 1, 1<<40), file...)
	vast := snapedit.Body(file)
	copy(snapedit.Values(vast, "terrain shape"), []byte{1: 32, 9: 32}) // 8192 x 8192
	many := binary.AppendUvarint([]byte("\x01a\x01b\x01\x01\x00u\x01\x00\x01\x01"), math.MaxInt32)
	for words, claim := range map[string][]byte{"cut short": long, "lacks some of its cells": snapedit.Seal(1, 1, vast), "past the end": snapedit.Seal(1, 1, many)} {
		var err error
		taken := allocatedBy(func() {
			var s kernel.Snapshot
			if err = s.UnmarshalBinary(claim); err == nil {
				_, err = kernel.Open(&s, kernel.Config{}, nil)
			}
		})
		if wantError(t, err, err, words); taken > 1<<20 {
			t.Errorf("%s: %d bytes allocated", words, taken)
		}
	}
}

// victim is a game that is given files with nonsense in them.
type victim struct {
	*player
	own  *kernel.Snapshot
	body []byte // of another game
}

func newVictim(t testing.TB, model kernel.Model) victim {
	p := newPlayer(t, kernel.Config{Model: model, Workers: 1})
	p.play(90, 0)
	body := snapedit.Body(must(p.save().MarshalBinary()))
	p.play(2, 1)
	return victim{p, p.save(), body}
}

// suffer restores a body. If that is refused nothing may have changed, and if not the world must be able to go on.
func (v victim) suffer(t *testing.T, simulation uint32, body []byte) error {
	check(v.w.Restore(v.own))
	var s kernel.Snapshot
	hash, err := v.w.Hash(), s.UnmarshalBinary(snapedit.Seal(1, simulation, body))
	if err == nil {
		err = v.w.Restore(&s)
	}
	if err == nil {
		run(v.w, 5)
	} else if !errors.Is(err, kernel.ErrCorrupt) && !errors.Is(err, kernel.ErrMismatch) || v.w.Hash() != hash {
		t.Errorf("%v, after which: %v", err, kernel.Diff(v.own, v.save()))
	}
	return err
}

func TestNonsenseWithAValidChecksumIsRefused(t *testing.T) {
	v, nan := newVictim(t, kernel.Crowd), []byte{0, 0, 0xc0, 0x7f}
	for _, c := range []struct {
		entry string
		with  []byte
		words string
	}{
		{"column kernel.x", nan, "kernel.x is NaN"},
		{"column kernel.radius", make([]byte, 4), "radius is 0"},
		{"column kernel.goal", []byte{0, 0, 0, 0x56}, "goal is"},
		{"column kernel.class", []byte{9}, "movement class"},
		{"column kernel.intent", bytes.Repeat([]byte{5}, 9), "order"},
		{"column id", []byte{0xff, 0xff}, "ids"},
		{"column wound", []byte{2}, "wound.Fresh is 2"},
		{"terrain costs", []byte{0}, "costs 0"},
		{"router route.slotOf", []byte{0xff, 0xff}, "sectors"},
		{"router search.pages", []byte{0xff, 0xff, 0xff, 0x7f}, "portals"},
		{"router ground.sectors", make([]byte, 9*16), "a wall that it does not know of"},
		{"router grounds", []byte{0, 0, 0x80, 0x7f}, "radius"},
		{"column kernel.path", []byte{0xff, 0xff}, "path"},
	} {
		body := slices.Clone(v.body)
		data := snapedit.Values(body, c.entry)
		if copy(data, c.with); c.entry == "router search.pages" { // only some searches are in use
			copy(data, bytes.Repeat(c.with, len(data)))
		}
		wantError(t, v.suffer(t, kernel.SimulationVersion, body), kernel.ErrCorrupt, c.words)
	}
}

// FuzzSnapshotContents changes a real snapshot and mends its checksum.
func FuzzSnapshotContents(f *testing.F) {
	victims := []victim{newVictim(f, kernel.Crowd), newVictim(f, kernel.Boids)}
	for seed := range 12 {
		f.Add(snapedit.Edits(seed, 1+seed%2), seed%6 == 5, seed%4 == 3)
	}
	f.Fuzz(func(t *testing.T, edits []byte, foreign, boids bool) {
		v, simulation := victims[0], uint32(kernel.SimulationVersion)
		if boids {
			v = victims[1]
		}
		if foreign {
			simulation--
		}
		body := snapedit.Mutate(v.body, edits, func(string) bool { return true })
		_ = v.suffer(t, simulation, body) // It has made its own checks.
	})
}

// FuzzSnapshotFile reads any bytes, as a file and as the body of one.
func FuzzSnapshotFile(f *testing.F) {
	f.Add(smallFile(f))
	f.Add(snapedit.Body(smallFile(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, file := range [][]byte{data, snapedit.Seal(1, kernel.SimulationVersion, data)} {
			var s kernel.Snapshot
			taken := allocatedBy(func() {
				if s.UnmarshalBinary(file) != nil {
					return
				}
				if w, err := kernel.Open(&s, kernel.Config{Workers: 1}, nil); err == nil {
					defer w.Close()
					run(w, 3)
					var later kernel.Snapshot
					check(w.Save(&later))
					kernel.Diff(&s, &later)
				}
			})
			if taken > 16<<20+200*uint64(len(file)) {
				t.Errorf("%d bytes allocated for a file of %d", taken, len(file))
			}
		}
	})
}

func TestWriteFileReplacesWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "game.snap")
	var s kernel.Snapshot
	check(s.UnmarshalBinary(smallFile(t)))
	check(s.WriteFile(path))
	wantError(t, new(kernel.Snapshot).WriteFile(path), kernel.ErrInvalid, "empty")
	if d := kernel.Diff(must(kernel.LoadSnapshot(path)), &s); d != nil || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("a write that failed has left a trace: %v", d)
	}
	check(os.Truncate(path, 100))
	_, err := kernel.LoadSnapshot(path)
	wantError(t, err, kernel.ErrTruncated, "game.snap")
}

var newFixture = flag.String("fixture", "", "write a snapshot of a game to this file, for a new format")

// TestVersion1FixtureOpensAndGoesOn must pass in every release. Never write the file again.
func TestVersion1FixtureOpensAndGoesOn(t *testing.T) {
	if *newFixture != "" {
		writeFixture(t, *newFixture)
	}
	file := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/version1.snap.gz")))))))
	body := snapedit.Body(file)
	floats := func(name string) []float32 {
		values := make([]float32, len(snapedit.Values(body, name))/4)
		must(binary.Decode(snapedit.Values(body, name), binary.LittleEndian, values))
		return values
	}
	for _, file := range [][]byte{file, snapedit.Seal(1, 0, body)} { // as it is, and as from another simulation
		s := must(kernel.ReadSnapshot(bytes.NewReader(file)))
		p := must(resume(t, s, kernel.Config{Workers: 1}))
		view := p.w.View()
		if s.Tick() != fixtureTicks || !slices.Equal(view.X, floats("column kernel.x")) || !slices.Equal(view.Radius, floats("column kernel.radius")) ||
			len(p.ids) != remembered || p.wounds.Rows()[1].Depth != floats("column wound")[3] || !p.w.Config().Terrain.HasObstacles() {
			t.Fatalf("tick %d, %d agents, wounds %v", s.Tick(), p.w.Len(), p.wounds.Rows())
		}
		arrivals := 0
		for range 100 {
			p.w.Step()
			p.audit(t)
			arrivals += len(ofKind(p.w.Events(), kernel.EventArrived))
		}
		if p.play(10, 0); arrivals < 5 || p.w.RouteStats().Routes == 0 {
			t.Errorf("simulation version %d: %d arrivals, and %+v", s.SimulationVersion(), arrivals, p.w.RouteStats())
		}
	}
}

const fixtureTicks = 300

func writeFixture(t *testing.T, path string) {
	p := newPlayer(t, kernel.Config{Seed: 2, Workers: 1})
	p.play(fixtureTicks, 0)
	var file bytes.Buffer
	packer := must(gzip.NewWriterLevel(&file, gzip.BestCompression))
	must(p.save().WriteTo(packer))
	check(errors.Join(packer.Close(), os.WriteFile(path, file.Bytes(), 0o666)))
}
