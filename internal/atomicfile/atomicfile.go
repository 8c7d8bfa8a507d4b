// Package atomicfile writes files so that a crash or a full disk never damages what was there before.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File takes its name only once it is whole. Commit it or Discard it.
type File struct {
	*os.File
	target string // "" for a pipe or a device, which is written directly
}

// Create starts a file that will replace the one at path, or the one that path links to, and keep its permissions.
func Create(path string) (*File, error) {
	old, err := os.Stat(path)
	if err == nil {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		if !old.Mode().IsRegular() {
			return &File{File: file}, nil
		}
		_ = file.Close() // It was opened only to see that it may be written.
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	mode, target := fs.FileMode(0o666), followLinks(path)
	if old != nil {
		mode = old.Mode()
	}
	const shown = 40 // characters of the name, which may be as long as a name can be
	folder, name := filepath.Split(target)
	file, err := os.OpenFile(fmt.Sprintf("%s%.*s.%s.part", folder, shown, name, rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.Unwrap(err)}
	}
	if old != nil {
		_ = file.Chmod(mode) // The umask has taken from it. Not every file system has permissions.
	}
	return &File{file, target}, nil
}

// followLinks returns where a path leads, even if no file is there yet. Stat has refused a loop.
func followLinks(path string) string {
	to, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if folder, _ := filepath.Split(path); !filepath.IsAbs(to) {
		to = folder + to // Join would resolve ".." without regard to links.
	}
	return followLinks(to)
}

// Target returns the path that the file will have, or "" if it is written directly.
func (f *File) Target() string { return f.target }

// Commit gives the file its name, once its contents are on the disk. On an error it discards it.
func (f *File) Commit() error {
	if f.target == "" {
		return f.Close()
	}
	err := cmp.Or(f.Sync(), f.Close())
	if err == nil {
		err = os.Rename(f.Name(), f.target)
	}
	if err != nil {
		f.Discard()
	} else if folder, err := os.Open(filepath.Dir(f.target)); err == nil {
		_ = folder.Sync() // Not every system can. A crash then leaves the old file, which is whole.
		_ = folder.Close()
	}
	return err
}

// Discard removes the file, unless it has been committed.
func (f *File) Discard() {
	if _ = f.Close(); f.target != "" {
		_ = os.Remove(f.Name())
	}
}

// Write replaces the file at path with what write produces, or leaves it as it is.
func Write(path string, write func(io.Writer) error) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
