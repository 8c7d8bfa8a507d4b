package main

// #include "throng.h"
import "C"

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
)

type saved struct {
	*kernel.Snapshot
	size int64 // in the file format; zero until someone asks
}

var snapshots = registry[saved]{kind: "snapshot"}

// withSnapshot locks a snapshot. Whoever needs a world too locks that first.
func withSnapshot(handle C.throng_snapshot, body func(*saved) error) error {
	e := snapshots.lock(handle)
	defer e.Unlock()
	return body(e.value)
}

func addSnapshot(handle *C.throng_snapshot, fill func(*saved) error) error {
	need("snapshot", handle)
	s := &saved{Snapshot: new(kernel.Snapshot)}
	err := fill(s)
	if err == nil {
		*handle = snapshots.add(s)
	}
	return err
}

//export goSave
func goSave(handle C.throng_world, snapshot *C.throng_snapshot) C.throng_result {
	return with(handle, func(w *instance) error {
		save := func(s *saved) error {
			s.size = 0
			return w.Save(s.Snapshot)
		}
		if *need("snapshot", snapshot) == 0 {
			return addSnapshot(snapshot, save)
		}
		return withSnapshot(*snapshot, save)
	})
}

//export goRestore
func goRestore(handle C.throng_world, snapshot C.throng_snapshot) C.throng_result {
	return with(handle, func(w *instance) error {
		return withSnapshot(snapshot, func(s *saved) error { return w.Restore(s.Snapshot) })
	})
}

//export goOpen
func goOpen(snapshot C.throng_snapshot, workers C.int32_t, handle *C.throng_world) C.throng_result {
	return guard(func() error {
		return withSnapshot(snapshot, func(s *saved) error {
			return addWorld(handle, func() (*kernel.World, error) {
				return kernel.Open(s.Snapshot, kernel.Config{Workers: int(workers)}, nil)
			})
		})
	})
}

//export goSnapshotFree
func goSnapshotFree(snapshot C.throng_snapshot) C.throng_result {
	return guard(func() error {
		snapshots.remove(snapshot)
		return nil
	})
}

//export goSnapshotEncode
func goSnapshotEncode(snapshot C.throng_snapshot, data *C.uint8_t, capacity C.size_t, count *C.size_t) C.throng_result {
	return guard(func() error {
		return withSnapshot(snapshot, func(s *saved) (err error) {
			if s.size == 0 {
				if s.size, err = s.WriteTo(io.Discard); err != nil {
					return err
				}
			}
			room := arrayOf[byte]("bytes", data, tellCount(int(s.size), capacity, count))
			_, err = s.WriteTo(bytes.NewBuffer(room[:0]))
			return err
		})
	})
}

//export goSnapshotDecode
func goSnapshotDecode(data *C.uint8_t, count C.size_t, snapshot *C.throng_snapshot) C.throng_result {
	return guard(func() error {
		return addSnapshot(snapshot, func(s *saved) error { return s.UnmarshalBinary(arrayOf[byte]("bytes", data, count)) })
	})
}

//export goSnapshotWrite
func goSnapshotWrite(snapshot C.throng_snapshot, path *C.char) C.throng_result {
	return guard(func() error {
		return withSnapshot(snapshot, func(s *saved) error {
			if err := s.WriteFile(C.GoString(need("path", path))); err != nil {
				return fail(C.THRONG_IO, "%v", err)
			}
			return nil
		})
	})
}

//export goSnapshotRead
func goSnapshotRead(path *C.char, snapshot *C.throng_snapshot) C.throng_result {
	return guard(func() error {
		return addSnapshot(snapshot, func(s *saved) (err error) {
			s.Snapshot, err = kernel.LoadSnapshot(C.GoString(need("path", path)))
			return err
		})
	})
}

//export goRecord
func goRecord(handle C.throng_world, path *C.char) C.throng_result {
	return with(handle, func(w *instance) error {
		if w.recorder != nil {
			return fail(C.THRONG_INVALID, "the world is being recorded already")
		}
		file, err := os.OpenFile(C.GoString(need("path", path)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if w.recorder, err = replay.Record(w.World, file, replay.Options{}); err != nil {
			return errors.Join(err, file.Close(), os.Remove(file.Name()))
		}
		w.tape = file
		return nil
	})
}

//export goRecordEnd
func goRecordEnd(handle C.throng_world) C.throng_result {
	return with(handle, (*instance).endRecording)
}

func (w *instance) endRecording() error {
	if w.recorder == nil {
		return nil
	}
	err := errors.Join(w.recorder.Close(), w.tape.Sync(), w.tape.Close())
	w.recorder, w.tape = nil, nil
	return err
}
