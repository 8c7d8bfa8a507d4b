package main

import (
	"os"
	"strings"
	"testing"
)

func TestBenchReportsBesideOtherMachines(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"stack", "--agents", "20,40", "--workers", "1,2", "--isa", "portable", "--ticks", "3"}
	saved, _ := crowdbench(t, 0, append([]string{"bench", "--json"}, args...)...)
	write("R&D.json", "\ufeff"+strings.ReplaceAll(saved, "portable", "neon"))
	crowdbench(t, 0, append([]string{"bench", "--compare", "R&D.json", "--report"}, args...)...)
	crowdbench(t, 0, "bench", "--no-run", "--compare", "R&D.json", "--report", "saved.html")
	for name, runs := range map[string]int{"report.html": 8, "saved.html": 4} {
		page, err := os.ReadFile(name)
		if text := string(page); err != nil || strings.Count(text, "<td>stack") != runs || !strings.Contains(text, "R&amp;D") {
			t.Errorf("%s: %v\n%.2000s", name, err, text)
		}
	}
	write("run.json", `{"ticks": 3}`)
	write("odd.json", `{"results": [{"name": "a", "workers": 1, "agents": -1}]}`)
	for want, args := range map[string][]string{
		"needs --report":    {"--compare", "R&D.json"},
		"go with --compare": {"--report", "R&D.json"},
		"run.json: there":   {"--report", "--compare", "run.json"},
		"result 1":          {"--report", "--compare", "odd.json"},
		"cannot write":      {"--report=no/where.html"},
	} {
		if out, errs := crowdbench(t, exitBadInput, append([]string{"bench"}, args...)...); out != "" || !strings.Contains(errs, want) {
			t.Errorf("%q printed %q and %q", args, out, errs)
		}
	}
}
