package perf

import "testing"

func TestPlannersAreTimed(t *testing.T) {
	all := results(t, Options{Names: []string{"goap", "htn", "director", "smart"}, Agents: []int{101}, Ticks: 20})
	for _, r := range all {
		if r.Agents != 101 || r.Figures["think-ns/agent"]+r.Figures["smart-ns/agent"] <= 0 {
			t.Errorf("%+v", r)
		}
	}
	if len(all) != 4 {
		t.Errorf("%d results", len(all))
	}
}
