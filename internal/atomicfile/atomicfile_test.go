package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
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

func TestPermissionsAndLinksStay(t *testing.T) {
	dir := t.TempDir()
	link, path := filepath.Join(dir, "link"), filepath.Join(dir, strings.Repeat("n", 250))
	if err := os.Symlink(filepath.Base(path), link); err != nil {
		t.Skip(err)
	}
	nothing := func(io.Writer) error { return nil }
	if err := errors.Join(Write(link, nothing), os.Chmod(path, 0o666), Write(link, nothing)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(path); err != nil || info.Mode() != 0o666 {
		t.Error(info.Mode(), err)
	}
}
