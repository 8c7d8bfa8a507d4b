package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestOldFileStaysUntilTheNewOneIsWhole(t *testing.T) {
	dir, full := t.TempDir(), errors.New("the disk is full")
	path := filepath.Join(dir, "save")
	for _, c := range []struct {
		text, before, after string
		failure             error
	}{{"one", "", "one", nil}, {"tw", "one", "one", full}, {"three", "one", "three", nil}} {
		err := Write(path, func(to io.Writer) error {
			_, err := io.WriteString(to, c.text)
			if now, _ := os.ReadFile(path); string(now) != c.before {
				t.Errorf("a crash would leave %q, want %q", now, c.before)
			}
			return errors.Join(err, c.failure)
		})
		now, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); !errors.Is(err, c.failure) || string(now) != c.after || len(files) != 1 {
			t.Errorf("writing %q: error %v, %d files, and it holds %q", c.text, err, len(files), now)
		}
	}
}
