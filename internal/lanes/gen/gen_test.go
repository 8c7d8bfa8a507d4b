package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// What the generator accepts is tested by running it, in ../conformance. These are the
// constructs that would mean something else in vector code, and so must be refused.
func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		"n := 0\nif k.X[0] > 0 { n++ }\nk.N = n": "an int is shared by the lanes",
		"if k.X[0] > 0 { k.N = 1 }":              "only an int can be stored",
		"k.X[0] = 1":                             "use lanes.Store",
		"k.X[k.I[0]] = 1":                        "places of their own choice",
		"if k.N > 0 { return }":                  "not a shared one",
		"for range k.N { break }":                "break is not supported",
		"_ = float64(k.X[0])":                    "cannot be converted",
		"_ = min(k.X[0], 1)":                     "use lanes.Min",
		"var a [4]float32\n_ = a[k.N]":           "needs a constant index",
	} {
		dir := t.TempDir()
		source := "package p\ntype K struct{ X []float32; I []int32; N int }\n//lanes:kernel\nfunc (k *K) run() {\n" + body + "\n}\n"
		for name, content := range map[string]string{"go.mod": "module p\ngo 1.26\n", "p.go": source} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := generate(dir, "."); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "p.go:") {
			t.Errorf("%q: got %v, want a position and %q", body, err, want)
		}
	}
}
