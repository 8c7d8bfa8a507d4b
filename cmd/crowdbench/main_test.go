package main

import (
	"context"
	"encoding/json"
	"image/png"
	"os"
	"strings"
	"testing"
)

// crowdbench runs a command line, checks its exit status and returns what it printed.
func crowdbench(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := execute(t.Context(), args, &console{&out, &errs}); got != status {
		t.Fatalf("%q exited with %d, want %d\n%s%s", args, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

const walk = "ticks = 100\n[[group]]\nname = 'pair'\nat = [[0, 0], [0, 5]]\nshift = [4, 0]\n"

// inFolder moves to a new folder that holds a scenario that passes and one that fails.
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"good.toml": walk + "expect.arrive_by = 4", "late.toml": walk + "expect.arrive_by = 1"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRunReportsAsJSON(t *testing.T) {
	inFolder(t)
	out, errs := crowdbench(t, 0, "run", "good.toml", "--json", "--ticks", "90", "--warmup", "10", "--workers", "3", "--isa", "portable")
	var r struct {
		Ticks, Agents, Workers int
		ISA, Hash              string
		Timed                  int                `json:"timed_ticks"`
		Cost                   float64            `json:"ns_per_agent_tick"`
		Tick                   map[string]float64 `json:"tick_ms"`
		Stages                 map[string]float64 `json:"stage_ms"`
		Allocs                 *float64           `json:"allocs_per_tick"`
	}
	if err := json.Unmarshal([]byte(out), &r); err != nil || errs != "" {
		t.Fatal(err, errs)
	}
	if r.Ticks != 90 || r.Timed != 80 || r.Agents != 2 || r.Workers != 3 || r.ISA != "portable" || len(r.Hash) != 16 ||
		r.Allocs == nil || len(r.Stages) == 0 || r.Tick["p50"] > r.Tick["p99"] || r.Tick["p99"] > r.Tick["max"] {
		t.Error(out)
	}
	if ratio := r.Cost * 2 / (r.Tick["mean"] * 1e6); ratio < 0.999 || ratio > 1.001 {
		t.Errorf("two agents' cost is %v of the mean tick", ratio)
	}
}

func TestFailedExpectationIsShownBesideItsLimit(t *testing.T) {
	inFolder(t)
	out, errs := crowdbench(t, exitFailed, "run", "late.toml")
	if !strings.Contains(strings.Join(strings.Fields(out), " "), "<= 1 FAIL") || !strings.Contains(errs, "pair.arrive_by") {
		t.Error(out, errs)
	}
	if out, _ := crowdbench(t, exitFailed, "run", "late.toml", "--json"); !json.Valid([]byte(out)) {
		t.Error(out)
	}
	crowdbench(t, 0, "run", "late.toml", "--no-check")
}

func TestBadUsageChangesNoFile(t *testing.T) {
	inFolder(t)
	for args, cause := range map[string]string{
		"run":                                    "scenario",
		"run absent.toml":                        "absent.toml",
		"run absent":                             "battle",
		"run good.toml --fast":                   "--fast",
		"run good.toml --isa sse":                "avx512",
		"run good.toml --ticks=-1":               "--ticks",
		"run good.toml --warmup 100":             "--warmup",
		"run good.toml --workers 9999":           "--workers",
		"run good.toml --trace-every 0":          "--trace-every",
		"run good.toml --profile heat":           "cpu",
		"run good.toml --png .":                  "--png",
		"run good.toml --trace good.toml":        "reads that file",
		"run good.toml --trace a --png ./a":      "same file",
		"run good.toml --trace a --png no/a.png": "no/a.png",
		"run good.toml --trace late.toml --profile cpu --profile-dir good.toml": "--profile-dir",
		"sweep . --hz 0": "--hz",
	} {
		if out, errs := crowdbench(t, exitBadInput, strings.Fields(args)...); out != "" || !strings.Contains(errs, cause) {
			t.Errorf("%s printed %q and %q", args, out, errs)
		}
	}
	if files, _ := os.ReadDir("."); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
	crowdbench(t, exitFailed, "run", "late.toml")
}

func TestRunWritesItsFiles(t *testing.T) {
	inFolder(t)
	crowdbench(t, 0, "run", "good.toml", "--trace", "t.csv", "--trace-every", "50", "--png", "p.png", "--profile", "mem", "--profile-dir", "new/dir")
	trace, _ := os.ReadFile("t.csv")
	rows := strings.Fields(string(trace))
	if len(rows) != 7 || rows[0] != "tick,id,x,y,vx,vy,radius,state" || !strings.HasPrefix(rows[2], "0,1,0,5,0,0,0.5,") ||
		!strings.HasPrefix(rows[6], "100,1,") || !strings.HasSuffix(rows[6], ",arrived") {
		t.Errorf("the trace is\n%s", trace)
	}
	picture, _ := os.ReadFile("p.png")
	if _, err := png.DecodeConfig(strings.NewReader(string(picture))); err != nil {
		t.Error(err)
	}
	if info, err := os.Stat("new/dir/mem.pprof"); err != nil || info.Size() == 0 {
		t.Errorf("no profile: %v", err)
	}
}

func TestInterruptReportsWhatRan(t *testing.T) {
	inFolder(t)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var out, errs strings.Builder
	status := execute(ctx, []string{"run", "good.toml", "--json"}, &console{&out, &errs})
	if status != exitInterrupted || !strings.Contains(out.String(), `"interrupted": true`) {
		t.Error(status, &out, &errs)
	}
}

func TestDemoAndHelp(t *testing.T) {
	if out, _ := crowdbench(t, 0, "--ticks", "1"); !strings.Contains(out, "50000 agents") {
		t.Error(out)
	}
	if out, _ := crowdbench(t, 0, "run", "--help"); !strings.Contains(out, "battle") {
		t.Error(out)
	}
}

func TestSweep(t *testing.T) {
	inFolder(t)
	out, errs := crowdbench(t, exitFailed, "sweep", ".", "--seeds", "1", "--hz", "10,60", "--mirror", "--turn")
	if strings.Count(out, "ok   good") != 8 || strings.Count(out, "FAIL late") != 8 || !strings.Contains(errs, "8 of 16 runs failed") {
		t.Error(out, errs)
	}
	crowdbench(t, 0, "sweep", ".", "--skip", "late")
	if out, _ := crowdbench(t, exitFailed, "sweep", ".", "--failures", "--pictures", "shots"); strings.Contains(out, "good") {
		t.Error(out)
	}
	if files, _ := os.ReadDir("shots"); len(files) != 1 || files[0].Name() != "late-as-is.png" {
		t.Errorf("the pictures are %v", files)
	}
}
