package movingai

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// lineReader yields the lines of a file that are not blank, and knows where it is.
type lineReader struct {
	scanner *bufio.Scanner
	name    string
	number  int
}

func newLineReader(r io.Reader, name string) *lineReader {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	return &lineReader{scanner: bufio.NewScanner(text), name: name}
}

// next returns a line without the space round it, or io.EOF.
func (r *lineReader) next() (string, error) {
	for r.scanner.Scan() {
		r.number++
		if line := strings.TrimSpace(r.scanner.Text()); line != "" {
			return line, nil
		}
	}
	r.number++
	if err := r.scanner.Err(); err != nil {
		return "", r.errorf("%w", err)
	}
	return "", io.EOF
}

// need is next for a line that must be there.
func (r *lineReader) need(what string) (string, error) {
	line, err := r.next()
	if errors.Is(err, io.EOF) {
		return "", r.errorf("the file ends before %s", what)
	}
	return line, err
}

func (r *lineReader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.number, fmt.Errorf(format, args...))
}

func withFile[T any](path string, read func(io.Reader, string) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	return read(file, path)
}
