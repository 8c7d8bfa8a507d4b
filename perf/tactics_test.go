package perf

import "testing"

func TestTacticsAreTimed(t *testing.T) {
	options := Options{Names: []string{"commands", "patrols", "melee", "mob"}, Agents: []int{60}, Ticks: 20, Map: "testdata/divide.map"}
	all := results(t, options)
	for _, r := range all {
		if r.Agents != 60 || r.StageMs["commands"]+r.StageMs["slots"] <= 0 || r.Figures["%-of-tick"] <= 0 {
			t.Errorf("%+v", r)
		}
	}
	if len(all) != 4 {
		t.Errorf("%d results", len(all))
	}
}
