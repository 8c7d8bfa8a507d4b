// Libthrong is the C library. throng.h declares it, and docs/c-library.md describes it:
//
//	go build -buildmode=c-shared -o libthrong.so ./cmd/libthrong
package main

/*
// Thread-local storage would otherwise make the DLL need another.
#cgo windows LDFLAGS: -static-libgcc

#include <stdlib.h>
#include "throng.h"

void throng_internal_set_error(const char *text);
int32_t throng_internal_mode_is_default(void);
*/
import "C"

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/throng/throng/kernel"
)

func main() {}

// cleanStart tells whether Go's own threads have the default floating-point mode: see entry.c.
var cleanStart = C.throng_internal_mode_is_default() != 0

// codedError is an error with a code of the library's own.
type codedError struct {
	code C.throng_result
	text string
}

func fail(code C.throng_result, format string, args ...any) error {
	return &codedError{code, fmt.Sprintf(format, args...)}
}

func (f *codedError) Error() string { return f.text }

func codeOf(err error) C.throng_result {
	if err == nil {
		return C.THRONG_OK
	}
	own, isOwn := errors.AsType[*codedError](err)
	_, isPath := errors.AsType[*fs.PathError](err)
	switch {
	case isOwn:
		return own.code
	case errors.Is(err, kernel.ErrStale):
		return C.THRONG_STALE
	case errors.Is(err, kernel.ErrLimit):
		return C.THRONG_LIMIT
	case isPath:
		return C.THRONG_IO
	case errors.Is(err, kernel.ErrCorrupt), errors.Is(err, kernel.ErrTruncated), errors.Is(err, kernel.ErrNewer), errors.Is(err, kernel.ErrMismatch):
		return C.THRONG_BAD_DATA
	}
	return C.THRONG_INVALID
}

// guard runs the body of an exported function. Nothing that goes wrong in it gets further than a code and a text.
func guard(body func() error) C.throng_result {
	err := recovered(body)
	if err != nil {
		const longest = 1000 // bytes, which entry.c has room for
		text := C.CString(strings.ToValidUTF8(err.Error()[:min(len(err.Error()), longest)], ""))
		defer C.free(unsafe.Pointer(text))
		C.throng_internal_set_error(text)
	}
	return codeOf(err)
}

// recovered also turns most uses of a wild pointer into an error.
func recovered(body func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *codedError:
			err = cause
		default:
			err = fail(C.THRONG_BROKEN, "panic: %v", cause)
		}
	}()
	return body()
}

// The checks of arguments panic with a *codedError, so a body makes them before it changes anything.

func need[T any](name string, p *T) *T {
	if p == nil {
		panic(fail(C.THRONG_NULL, "%s is NULL", name))
	}
	return p
}

// array views the caller's memory as a slice.
func array[T any](name string, p *T, count C.size_t) []T {
	const mostBytes = 1 << 36
	if count == 0 {
		return nil
	}
	if uint64(count) > mostBytes/uint64(unsafe.Sizeof(*p)) {
		panic(fail(C.THRONG_LIMIT, "%s cannot have %d elements", name, count))
	}
	return unsafe.Slice(need(name, p), count)
}

// arrayOf is array for a Go type that has the layout of the C one.
func arrayOf[T, From any](name string, p *From, count C.size_t) []T {
	return array(name, (*T)(unsafe.Pointer(p)), count)
}

// optional is arrayOf for what may be NULL.
func optional[T, From any](name string, p *From, count C.size_t) []T {
	if p == nil {
		return nil
	}
	return arrayOf[T](name, p, count)
}

// tellCount gives the length of a result, and checks that it fits.
func tellCount(n int, capacity C.size_t, count *C.size_t) C.size_t {
	if *need("count", count) = C.size_t(n); *count > capacity {
		panic(fail(C.THRONG_TOO_SMALL, "the capacity is %d, and %d are needed", capacity, n))
	}
	return *count
}

// lastHandle is shared by all registries, so that no handle is ever taken for another.
var lastHandle atomic.Uint64

// registry stands between C and Go's pointers.
type registry[T any] struct {
	kind    string
	entries sync.Map // from uint64 to *entry[T]
}

type entry[T any] struct {
	sync.Mutex
	value *T // nil once freed
}

func (r *registry[T]) add(value *T) C.uint64_t {
	const tag = 0x7467 << 48 // keeps small numbers, such as ids, from being handles
	handle := tag | lastHandle.Add(1)
	r.entries.Store(handle, &entry[T]{value: value})
	return C.uint64_t(handle)
}

// lock returns a handle's entry, which the caller must unlock.
func (r *registry[T]) lock(handle C.uint64_t) *entry[T] {
	if found, ok := r.entries.Load(uint64(handle)); ok {
		e := found.(*entry[T])
		if e.Lock(); e.value != nil {
			return e
		}
		e.Unlock()
	}
	panic(fail(C.THRONG_BAD_HANDLE, "%#x is no %s, or has been freed", uint64(handle), r.kind))
}

func (r *registry[T]) remove(handle C.uint64_t) (value *T) {
	e := r.lock(handle)
	defer e.Unlock()
	r.entries.Delete(uint64(handle))
	value, e.value = e.value, nil
	return value
}
