package movingai

import (
	"bufio"
	"bytes"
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
	scanner := bufio.NewScanner(text)
	scanner.Split(scanLines)
	return &lineReader{scanner: scanner, name: name}
}

// scanLines is bufio.ScanLines that also ends a line at a carriage return on its own.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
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
