package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode"
)

// maxLine is the length of the longest line, in bytes.
const maxLine = 1 << 20

// Lines yields the lines of a file that are not blank, and knows where it is.
type Lines struct {
	Number int // of the last line read, from 1
	// KeepSpaces makes the character ' ' text like any other, at the ends of a line too.
	KeepSpaces bool

	scanner *bufio.Scanner
	name    string
}

// NewLines decodes r. Errors call it name.
func NewLines(r io.Reader, name string) *Lines {
	scanner := bufio.NewScanner(Decode(r))
	scanner.Split(scanLines)
	scanner.Buffer(nil, maxLine)
	return &Lines{scanner: scanner, name: name}
}

// scanLines is bufio.ScanLines that also ends a line at a carriage return on its own.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// Next returns a line without the space round it, or io.EOF.
func (r *Lines) Next() (string, error) {
	for r.scanner.Scan() {
		r.Number++
		if line := r.trim(r.scanner.Text()); line != "" {
			return line, nil
		}
	}
	r.Number++
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", r.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	case err != nil:
		return "", r.Errorf("%w", err)
	}
	return "", io.EOF
}

func (r *Lines) trim(line string) string {
	if r.KeepSpaces {
		return strings.TrimFunc(line, func(char rune) bool { return char != ' ' && unicode.IsSpace(char) })
	}
	return strings.TrimSpace(line)
}

// Need is Next for a line that must be there.
func (r *Lines) Need(what string) (string, error) {
	line, err := r.Next()
	if errors.Is(err, io.EOF) {
		return "", r.Errorf("the file ends before %s", what)
	}
	return line, err
}

// Errorf returns a fault of the last line read.
func (r *Lines) Errorf(format string, args ...any) error {
	return Errorf(r.name, r.Number, format, args...)
}
