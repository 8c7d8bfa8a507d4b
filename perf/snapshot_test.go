package perf

import "testing"

func TestSnapshotsAreTimed(t *testing.T) {
	all := results(t, Options{Names: []string{"snapshot"}, Agents: []int{1000}, Ticks: 10})
	if r := all[0].Figures; r["%-hash"] <= 0 || r["%-save"] <= 0 || r["%-restore"] <= 0 || r["file-MB"] < 0.05 {
		t.Errorf("%+v", all)
	}
}
