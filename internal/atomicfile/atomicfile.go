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
	mode, target := fs.FileMode(0o666), path
	if old, err := os.Stat(path); err == nil {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		if !old.Mode().IsRegular() {
			return &File{File: file}, nil
		}
		_ = file.Close() // It was opened only to see that it may be written.
		mode = old.Mode()
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%s.part", target, rand.Text()[:8]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		cause.Path = path
		return nil, cause
	}
	return &File{file, target}, err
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
