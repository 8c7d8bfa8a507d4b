package scenario

import (
	"path/filepath"
	"testing"
)

// The scenarios in testdata/crowds put the crowd model in hard places; those in
// testdata/routes show each feature of routing from file to arrival.
func TestScenariosMeetTheirExpectations(t *testing.T) {
	for _, dir := range []string{"crowds", "routes"} {
		paths, _ := filepath.Glob(filepath.Join("testdata", dir, "*.toml"))
		if len(paths) == 0 {
			t.Fatalf("no scenarios in %s", dir)
		}
		for _, path := range paths {
			t.Run(dir+"/"+filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				s, err := Load(path)
				must(t, err)
				wantPassed(t, check(t, s))
			})
		}
	}
}
