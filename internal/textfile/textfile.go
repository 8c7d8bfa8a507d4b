// Package textfile reads text as editors and spreadsheets save it: whole, by lines, or as a
// table. Its errors name the file and the line.
package textfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Error is a fault in a file.
type Error struct {
	File string
	Line int // from 1; 0 if the fault has no line
	Err  error
}

// Error returns "file:line: cause".
func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error.
func Errorf(file string, line int, format string, args ...any) error {
	return &Error{file, line, fmt.Errorf(format, args...)}
}

// Decode turns UTF-8, or UTF-16 with a byte-order mark, into UTF-8 without one.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Read returns all the decoded text of r, if that is at most limit bytes.
func Read(r io.Reader, name string, limit int64) (string, error) {
	tooLarge := Errorf(name, 0, "the file is larger than the limit of %d MiB", (limit+1<<19)>>20)
	var text strings.Builder
	if file, ok := r.(interface{ Stat() (os.FileInfo, error) }); ok {
		if info, err := file.Stat(); err == nil && info.Size() > limit {
			return "", tooLarge
		} else if err == nil {
			text.Grow(int(info.Size()))
		}
	}
	n, err := io.Copy(&text, io.LimitReader(Decode(r), limit+1))
	if n > limit {
		return "", tooLarge
	}
	return text.String(), err
}

// Load is Read on a file.
func Load(path string, limit int64) (string, error) {
	return With(path, func(r io.Reader, name string) (string, error) { return Read(r, name, limit) })
}

// With hands an open file and its path to read.
func With[T any](path string, read func(io.Reader, string) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return read(file, path)
}

// Beside returns the path of a file that another one names, with either kind of slash.
func Beside(from, file string) string {
	file = filepath.FromSlash(strings.ReplaceAll(file, `\`, "/"))
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(filepath.Dir(from), file)
}

var nameSpacing = strings.NewReplacer("_", "", "-", "")

// Fold returns a name without what people vary: letter case, spaces, hyphens and underscores.
func Fold(name string) string {
	return strings.ToLower(nameSpacing.Replace(strings.Join(strings.Fields(name), "")))
}
