package perf

import "testing"

func TestDecisionsAreTimed(t *testing.T) {
	all := results(t, Options{Names: []string{"tree", "rule", "utility"}, Agents: []int{300}, Ticks: 20})
	for _, r := range all {
		if r.Figures["think-ns/agent"] <= 0 || r.Figures["of-orca"] <= 0 {
			t.Errorf("%+v", r)
		}
	}
	if len(all) != 3 {
		t.Errorf("%d results", len(all))
	}
}
