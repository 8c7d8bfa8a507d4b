package perf

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

// Machine is where the suite runs.
type Machine struct {
	CPU   string    `json:"cpu"`
	Cores int       `json:"cores"` // that Go may use
	ISAs  []isa.Set `json:"isas"`
	OS    string    `json:"goos"`
	Arch  string    `json:"goarch"`
	Go    string    `json:"go"`
}

// ThisMachine describes the running one.
func ThisMachine() Machine {
	// cpuid has no brand name on linux/arm64.
	cpu := cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), strings.TrimSpace(cpuid.CPU.VendorString+" "+runtime.GOARCH+" CPU"))
	return Machine{CPU: cpu, Cores: runtime.GOMAXPROCS(0), ISAs: isa.Available(), OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
}

// Setup says what one run is.
type Setup struct {
	Name    string       `json:"name"`
	Model   kernel.Model `json:"model"`
	Agents  int          `json:"agents"`
	Workers int          `json:"workers"`
	ISA     isa.Set      `json:"isa"`
}

// Result is what one run measured.
type Result struct {
	Setup
	Timing
	// BytesPerAgent is all that the World holds on the heap after the run, its map included, over its agents.
	BytesPerAgent float64 `json:"bytes_per_agent"`
	// Figures are what only some benchmarks measure. Their names are units without spaces, as benchstat wants.
	Figures map[string]float64 `json:"figures,omitempty"`
}

func (r *Result) add(figure string, value float64) {
	if r.Figures == nil {
		r.Figures = map[string]float64{}
	}
	r.Figures[figure] = value
}

// Format is a way to print the suite line by line.
type Format interface {
	Header(Machine) string
	Line(Result) string
}

// Table is the Format for people.
type Table struct{}

// Header names the machine and the columns.
func (Table) Header(m Machine) string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s\n\n%-13s %-5s %8s %7s %-8s %13s %8s %8s %8s %6s %7s %6s",
		m.CPU, m.Cores, m.OS, m.Arch, m.Go,
		"benchmark", "model", "agents", "workers", "isa", "ns/agent-tick", "p50 ms", "p99 ms", "max ms", "serial", "B/agent", "allocs")
}

// Line is one row.
func (Table) Line(r Result) string {
	return fmt.Sprintf("%-13s %-5v %8d %7d %-8v %13.1f %8.3f %8.3f %8.3f %5.1f%% %7.0f %6.3g%s",
		r.Name, r.Model, r.Agents, r.Workers, r.ISA, r.NsPerAgentTick, r.TickMs.P50, r.TickMs.P99, r.TickMs.Max,
		100*r.SerialShare, r.BytesPerAgent, r.AllocsPerTick, r.figures("  ", 2))
}

// Benchstat is the Format of go test -bench. An op is a tick.
type Benchstat struct{}

// Header is the configuration lines.
func (Benchstat) Header(m Machine) string {
	return fmt.Sprintf("goos: %s\ngoarch: %s\npkg: github.com/throng/throng/perf\ncpu: %s", m.OS, m.Arch, m.CPU)
}

// Line is one benchmark line.
func (Benchstat) Line(r Result) string {
	size := fmt.Sprintf("/agents=%d", r.Agents)
	if r.Searched() {
		size = "" // Runs are compared by name, so a name must not hold a result.
	}
	return fmt.Sprintf("Benchmark%s/model=%v%s/workers=%d/isa=%v\t%d\t%.0f ns/op\t%.2f ns/agent-tick\t%.0f p99-ns\t%.2f %%serial\t%.1f B/agent\t%.2f allocs/op%s",
		strings.ToUpper(r.Name[:1])+r.Name[1:], r.Model, size, r.Workers, r.ISA, r.TimedTicks,
		1e6*r.TickMs.Mean, r.NsPerAgentTick, 1e6*r.TickMs.P99, 100*r.SerialShare, r.BytesPerAgent, r.AllocsPerTick, r.figures("\t", 4))
}

func (r *Result) figures(separator string, decimals int) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Figures)) {
		value := strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.*f", decimals, r.Figures[name]), "0"), ".")
		fmt.Fprintf(&text, "%s%s %s", separator, value, name)
	}
	return text.String()
}
