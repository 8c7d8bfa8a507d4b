package perf

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/throng/throng/internal/textfile"
)

// Summary is what crowdbench bench --json prints.
type Summary struct {
	Machine
	Results     []Result `json:"results"`
	Interrupted bool     `json:"interrupted,omitempty"`
}

const (
	maxSummarySize = 16 << 20
	// maxSaved is far beyond any time or count that a run gives.
	maxSaved = 1e15
)

// LoadSummary reads a saved Summary.
func LoadSummary(path string) (s Summary, err error) {
	text, err := textfile.Load(path, maxSummarySize)
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return s, textfile.Errorf(path, 0, "not what crowdbench bench --json prints: %w", err)
	}
	if len(s.Results) == 0 {
		return s, textfile.Errorf(path, 0, "there are no results of crowdbench bench --json")
	}
	for i, r := range s.Results {
		numbers := slices.AppendSeq([]float64{
			float64(r.Agents), float64(r.Workers - 1), r.NsPerAgentTick, r.TickMs.Mean, r.TickMs.P99,
		}, maps.Values(r.StageMs))
		if r.Name == "" || slices.Min(numbers) < 0 || slices.Max(numbers) > maxSaved {
			return s, textfile.Errorf(path, 0, "result %d lacks a name or workers, or has a time or a count that cannot be", i+1)
		}
	}
	return s, nil
}

// Searched reports whether the number of agents is what the run measured, and not a setting.
func (r *Result) Searched() bool {
	_, measured := r.Figures[agentsThatFit]
	return measured
}

// Notes lists the figures.
func (r *Result) Notes() string { return strings.TrimPrefix(r.figures(", ", 2), ", ") }
