package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pkg/profile"
)

// profiles are the kinds that --profile takes, with the file that pkg/profile gives each.
var profiles = map[string]struct {
	mode func(*profile.Profile)
	file string
}{
	"cpu":       {profile.CPUProfile, "cpu.pprof"},
	"mem":       {profile.MemProfile, "mem.pprof"},
	"allocs":    {profile.MemProfileAllocs, "mem.pprof"},
	"mutex":     {profile.MutexProfile, "mutex.pprof"},
	"block":     {profile.BlockProfile, "block.pprof"},
	"goroutine": {profile.GoroutineProfile, "goroutine.pprof"},
	"thread":    {profile.ThreadcreationProfile, "threadcreation.pprof"},
	"clock":     {profile.ClockProfile, "clock.pprof"},
	"trace":     {profile.TraceProfile, "trace.out"},
}

func profileNames() string { return strings.Join(slices.Sorted(maps.Keys(profiles)), ", ") }

// profiler does nothing if its kind is "".
type profiler struct {
	kind, dir string
	running   interface{ Stop() }
}

func newProfiler(kind, dir string) (*profiler, error) {
	p := &profiler{kind: kind, dir: filepath.Clean(dir)}
	if kind == "" {
		return p, nil
	}
	if _, known := profiles[kind]; !known {
		return nil, fmt.Errorf("--profile must be one of %s, not %q", profileNames(), kind)
	}
	if err := os.MkdirAll(p.dir, 0o777); err != nil {
		return nil, fmt.Errorf("--profile-dir: %w", err)
	}
	// pkg/profile would end the process, after the warm-up, over a file that it cannot create.
	var probe outputs
	defer probe.discard()
	_, err := probe.create("--profile-dir", p.path())
	return p, err
}

func (p *profiler) path() string { return filepath.Join(p.dir, profiles[p.kind].file) }

func (p *profiler) start() {
	if p.kind != "" {
		p.running = profile.Start(profiles[p.kind].mode, profile.ProfilePath(p.dir), profile.NoShutdownHook, profile.Quiet)
	}
}

func (p *profiler) stop() {
	if p.running != nil {
		runtime.GC() // A memory profile is as of the last collection.
		p.running.Stop()
	}
}
