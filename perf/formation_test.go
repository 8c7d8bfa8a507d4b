package perf

import "testing"

func TestFormationIsMatchedNearTheBound(t *testing.T) {
	r := results(t, Options{Names: []string{"formation"}, Agents: []int{400}, Ticks: 4})[0]
	if over, measured := r.Figures["%-over-bound"]; !measured || over < 0 || over > 2 || r.Agents != 400 {
		t.Errorf("%+v", r)
	}
}
