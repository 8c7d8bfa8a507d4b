package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// output is a file that takes its name only once it is whole, so that a run that fails
// leaves the last good one in place.
type output struct {
	*os.File
	target string // "" for a pipe or a device, which is written directly
}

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
		err = cause.Err // Its path may be the temporary one.
	}
	if err != nil {
		return nil, fmt.Errorf("%s: cannot write %s: %w", flag, path, err)
	}
	o.open = append(o.open, file)
	return file, nil
}

func (o *outputs) createFile(path string) (*output, error) {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		for _, input := range o.inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
				return nil, errors.New("the scenario reads that file")
			}
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil || !old.Mode().IsRegular() {
			return &output{File: file}, err
		}
		_ = file.Close() // It was opened only to see that it may be written.
		mode = old.Mode()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.part", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		err = errors.New("another flag names the same file")
	}
	return &output{file, path}, err
}

func (o *outputs) commit() error {
	for _, file := range o.open {
		err := file.Close()
		if err == nil && file.target != "" {
			err = os.Rename(file.Name(), file.target)
		}
		if err != nil {
			return err
		}
	}
	o.open = nil
	return nil
}

// discard removes what has not been committed.
func (o *outputs) discard() {
	for _, file := range o.open {
		_ = file.Close()
		if file.target != "" {
			_ = os.Remove(file.Name())
		}
	}
}
