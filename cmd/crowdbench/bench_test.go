package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestBenchPrintsEachForm(t *testing.T) {
	args := []string{"bench", "uniform", "stack", "--agents", "30,60", "--isa", "portable", "--ticks", "5"}
	out, errs := crowdbench(t, 0, append(args, "--json")...)
	var summary struct {
		CPU     string
		Results []struct {
			Name, ISA string
			Agents    int
			Ticks     int      `json:"timed_ticks"`
			Serial    *float64 `json:"serial_share"`
		}
	}
	if err := json.Unmarshal([]byte(out), &summary); err != nil || errs != "" || summary.CPU == "" || len(summary.Results) != 4 {
		t.Fatal(err, errs, out)
	}
	if r := summary.Results[3]; r.Name != "stack" || r.ISA != "portable" || r.Agents != 60 || r.Ticks != 5 || r.Serial == nil {
		t.Errorf("the last result is %+v", r)
	}
	if out, _ := crowdbench(t, 0, args...); !strings.HasPrefix(out, summary.CPU) || strings.Count(out, "portable") != 4 {
		t.Error(out)
	}
	if out, _ := crowdbench(t, 0, append(args, "--benchstat", "--count", "2")...); strings.Count(out, "\nBenchmark") != 8 {
		t.Error(out)
	}
}

func TestBenchProfilesEachRun(t *testing.T) {
	t.Chdir(t.TempDir())
	crowdbench(t, 0, "bench", "stack", "--agents", "10", "--workers", "1,2", "--isa", "portable", "--ticks", "2", "--profile", "mem")
	for _, path := range []string{"stack-10-portable-w1/mem.pprof", "stack-10-portable-w2/mem.pprof"} {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", path, err)
		}
	}
}

func TestBenchRefusesBadUsageBeforeItPrints(t *testing.T) {
	for want, args := range map[string][]string{
		"there are uniform": {"unifrom"},
		"agents must be":    {"--agents", "0"},
		"unknown back end":  {"--isa", "sse"},
		"--profile must be": {"--profile", "gpu"},
		"used together":     {"--json", "--benchstat"},
	} {
		if out, errs := crowdbench(t, exitBadInput, append([]string{"bench"}, args...)...); out != "" || !strings.Contains(errs, want) {
			t.Errorf("%q printed %q and %q", args, out, errs)
		}
	}
}
