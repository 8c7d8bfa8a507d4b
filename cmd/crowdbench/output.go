package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/throng/throng/internal/atomicfile"
)

// output is a file that takes its name only once it is whole, so that a run that fails
// leaves the last good one in place.
type output = atomicfile.File

// outputs opens a command's files before its work starts, so that a bad path costs no time.
type outputs struct {
	inputs []string // which must not be overwritten
	open   []*output
}

// create returns nil for an empty path.
func (o *outputs) create(flag, path string) (*output, error) {
	if path == "" {
		return nil, nil
	}
	file, err := o.createFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // The path is named below.
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot write %s: %w", flag, path, err)
	}
	return file, nil
}

func (o *outputs) createFile(path string) (*output, error) {
	if slices.ContainsFunc(o.inputs, func(input string) bool { return sameFile(input, path) }) {
		return nil, errors.New("this command reads that file")
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, err
	}
	taken := slices.ContainsFunc(o.open, func(other *output) bool {
		a, b := file.Target(), other.Target()
		return a != "" && filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
	})
	if o.open = append(o.open, file); taken {
		return nil, errors.New("another flag names the same file")
	}
	return file, nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (o *outputs) commit() error {
	for _, file := range o.open {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	o.open = nil
	return nil
}

// discard removes what has not been committed.
func (o *outputs) discard() {
	for _, file := range o.open {
		file.Discard()
	}
}
