// Package testenv finds the test data that belongs to others and is not in the repository.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns the path of a file or folder under $THRONG_TESTDATA. It skips the test if that is not set.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("THRONG_TESTDATA")
	if root == "" {
		t.Skipf("set THRONG_TESTDATA to a folder that holds %s to run this", name)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}
