package scenario

import (
	"encoding/json"
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "record the golden hashes anew")

// TestGolden is what crowdbench verify runs. After a deliberate change to trajectories:
//
//	go test ./scenario -run TestGolden -update
func TestGolden(t *testing.T) {
	first := map[string]string{}
	err := Verify(t.Context(), func(v Verdict) {
		if first[v.Scenario] == "" {
			first[v.Scenario] = v.Got
			if v.Got != v.Want && !*update {
				t.Errorf("%s: hash %s, recorded %s; if trajectories were meant to change, run this test with -update", v.Scenario, v.Got, v.Want)
			}
		}
		if v.Got != first[v.Scenario] {
			t.Errorf("%s: hash %s on %v with %d workers, but %s in the first run", v.Scenario, v.Got, v.ISA, v.Workers, first[v.Scenario])
		}
	})
	if err != nil || len(first) == 0 {
		t.Fatalf("ran %d scenarios: %v", len(first), err)
	}
	if *update && !t.Failed() {
		text, err := json.MarshalIndent(first, "", "  ")
		must(t, err)
		must(t, os.WriteFile(goldenHashes, append(text, '\n'), 0o666))
	}
}
