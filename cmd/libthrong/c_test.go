//go:build cgo && linux

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
	"github.com/throng/throng/scenario"
)

var target = flag.String("target", "", "build the library for this GOARCH, and run C programs on it; arm64 may be emulated")

// toolchain builds C programs in a folder that holds the library.
type toolchain struct {
	testing.TB
	dir, cc  string
	emulator []string
}

func buildLibrary(t testing.TB) toolchain {
	if *target == "" {
		t.Skip("building the library takes long: give -target")
	}
	c := toolchain{TB: t, dir: t.TempDir(), cc: "gcc"}
	if *target != runtime.GOARCH {
		c.cc, c.emulator = "aarch64-linux-gnu-gcc", []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}
	}
	build := exec.Command("go", "build", "-buildmode=c-shared", "-o", filepath.Join(c.dir, "libthrong.so"), ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=1", "GOARCH="+*target, "CC="+c.cc)
	output(t, build)
	return c
}

func output(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	var errs strings.Builder
	command.Stderr = &errs
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, out, &errs)
	}
	return strings.TrimSpace(string(out))
}

func (c toolchain) compile(source string, flags ...string) (program string) {
	program = filepath.Join(c.dir, strings.TrimSuffix(filepath.Base(source), ".c"))
	common := []string{"-std=c99", "-D_GNU_SOURCE", "-O1", "-Wall", "-Wextra", "-Werror", "-I.", source, "-o", program, "-lm"}
	output(c, exec.Command(c.cc, append(common, flags...)...))
	return program
}

func (c toolchain) link(source string, flags ...string) string {
	return c.compile(source, append(flags, "-L"+c.dir, "-lthrong", "-Wl,-rpath,"+c.dir)...)
}

func (c toolchain) run(t testing.TB, args ...string) string {
	t.Helper()
	args = append(append([]string(nil), c.emulator...), args...)
	command := exec.Command(args[0], args[1:]...)
	command.Dir = c.dir
	return output(t, command)
}

func TestFromC(t *testing.T) {
	c := buildLibrary(t)
	same := func(t *testing.T, got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("C prints %q, and Go %q", got, want)
		}
	}
	t.Run("the example", func(t *testing.T) {
		got := c.run(t, c.link("../../examples/c/siege.c", "-pedantic"))
		t.Log(got)
		same(t, got, siege(t))
	})
	t.Run("every call", func(t *testing.T) {
		want := fmt.Sprintf("version %d, hash %016x", kernel.SimulationVersion, calls(t))
		same(t, c.run(t, c.link("testdata/calls.c", "-pthread")), want)
		same(t, fmt.Sprintf("version %d, hash %016x", kernel.SimulationVersion, play(t, filepath.Join(c.dir, "calls.replay"))), want)
	})
	t.Run("in a host's floating-point mode", func(t *testing.T) {
		host, plugin, want := c.compile("testdata/host.c", "-ldl"), c.link("testdata/drift.c", "-shared", "-fPIC"), drift(t)
		same(t, c.run(t, host, "default", "after", plugin, "unguarded"), want)
		for _, mode := range []string{"flush", "up", "zero"} {
			if c.run(t, host, mode, "after", plugin, "unguarded") == want {
				t.Errorf("the mode %q would not change this scene anyway", mode)
			}
		}
		for _, mode := range []string{"flush", "up", "flush,zero,trap"} {
			for _, when := range []string{"before", "after"} {
				same(t, c.run(t, host, mode, when, plugin), want)
			}
		}
	})
	t.Run("the header is C++ too", func(t *testing.T) {
		output(t, exec.Command("g++", "-std=c++11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-x", "c++", "throng.h"))
	})
}

func play(t *testing.T, path string) (hash uint64) {
	r := must(replay.Open(path))
	defer r.Close()
	w := must(kernel.Open(r.Start(), kernel.Config{}, nil))
	defer w.Close()
	if err := must(r.Play(w)).Finish(); err != nil || !r.Finished {
		t.Errorf("the replay gives %v, and %q", err, r.Warnings())
	}
	return w.Hash()
}

// BenchmarkTickThroughC runs the same ticks of the demo in Go and in C by turns, and sums the least time of each.
func BenchmarkTickThroughC(b *testing.B) {
	const ticks, rounds = 30, 7
	c := buildLibrary(b)
	program, path := c.link("testdata/times.c"), filepath.Join(c.dir, "demo.save")
	run := must(must(scenario.Builtin(scenario.Demo)).Start(scenario.Options{Workers: 1}))
	defer run.Close()
	for range 40 {
		did(b, run.Step())
	}
	var saved kernel.Snapshot
	did(b, run.World.Save(&saved), saved.WriteFile(path))
	var least [2][ticks]float64
	note := func(side, tick int, ns float64) {
		if best := &least[side][tick]; *best == 0 || ns < *best {
			*best = ns
		}
	}
	for range rounds {
		w := must(kernel.Open(must(kernel.LoadSnapshot(path)), kernel.Config{Workers: 1}, nil))
		for tick := range ticks {
			start := time.Now()
			w.Step()
			note(0, tick, float64(time.Since(start)))
		}
		w.Close()
		for tick, ns := range strings.Fields(c.run(b, program, path, strconv.Itoa(ticks))) {
			note(1, tick, must(strconv.ParseFloat(ns, 64)))
		}
	}
	var inGo, inC float64
	for tick := range ticks {
		inGo, inC = inGo+least[0][tick], inC+least[1][tick]
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(inGo/ticks/1e6, "Go-ms/tick")
	b.ReportMetric(inC/ticks/1e6, "C-ms/tick")
	b.ReportMetric(inC/inGo, "C/Go")
}

func BenchmarkEveryCall(b *testing.B) {
	c := buildLibrary(b)
	program := c.link("testdata/times.c")
	for _, agents := range []string{"100", "1000000"} {
		fmt.Printf("%s agents\n%s\n", agents, c.run(b, program, agents))
	}
}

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
