package rule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/textfile"
)

const maxTerms = 16

// condition is the heading of a column. All its terms must hold.
type condition struct {
	tests  []test
	events uint32
	after  float32 // seconds in the state
	timed  bool
	plain  string // the heading, spelled in one way
}

type test struct {
	input    int
	operator string
	value    float32
}

var (
	spellings   = strings.NewReplacer("≤", "<=", "≥", ">=", "≠", "!=", "<>", "!=", "==", "=")
	conjunction = regexp.MustCompile(`(?i)\s+and\s+|&&?`)
	comparison  = regexp.MustCompile(`^(.*?)\s*(<=|>=|!=|<|>|=)\s*(.*)$`)
	timer       = regexp.MustCompile(`(?i)^after\s+([^a-z]+?)\s*(ms|s|secs?|seconds?|)$`)
	negation    = regexp.MustCompile(`(?i)^(?:not\s+|!)(.*)$`)
)

// digits turns a number as a file spells it into one that strconv reads.
type digits func(string) (string, error)

func (v *vocabulary) condition(heading string, spelled digits) (c condition, err error) {
	terms := conjunction.Split(spellings.Replace(strings.Join(strings.Fields(heading), " ")), maxTerms+1)
	if len(terms) > maxTerms {
		return c, fmt.Errorf("a condition has at most %d terms", maxTerms)
	}
	for i, term := range terms {
		if terms[i], err = v.term(&c, strings.TrimSpace(term), spelled); err != nil {
			return c, err
		}
	}
	c.plain = strings.Join(terms, " and ")
	return c, nil
}

// term adds to a condition, and returns the term's plain spelling.
func (v *vocabulary) term(c *condition, term string, spelled digits) (string, error) {
	folded := textfile.Fold(term)
	if folded == "always" || folded == "else" {
		return "always", nil
	}
	if event, ok := v.events[folded]; ok {
		c.events |= 1 << event
		return v.Events[event], nil
	}
	if input, ok := v.inputs[folded]; ok {
		c.tests = append(c.tests, test{input, "!=", 0})
		return v.Inputs[input].Name, nil
	}
	if match := timer.FindStringSubmatch(term); match != nil {
		seconds, err := number(match[1], spelled)
		if strings.EqualFold(match[2], "ms") {
			seconds /= 1000
		}
		c.after, c.timed = max(c.after, seconds), true
		return "after " + plainNumber(seconds) + " s", cmp.Or(err, check.Seconds("the time", seconds))
	}
	match := comparison.FindStringSubmatch(term)
	if negated := negation.FindStringSubmatch(term); match == nil && negated != nil {
		match = []string{term, negated[1], "=", "0"}
	}
	if match == nil {
		return "", fmt.Errorf(`%q is not an input or an event, nor like "health < 30" or "after 2 s"; a column of notes starts with #`, term)
	}
	return v.threshold(c, match[1], match[2], match[3], spelled)
}

func (v *vocabulary) threshold(c *condition, name, operator, operand string, spelled digits) (plain string, err error) {
	input, ok := v.inputs[textfile.Fold(name)]
	if !ok {
		return "", fmt.Errorf("there is no input named %q", name)
	}
	t := test{input: input, operator: operator}
	if constant, ok := v.constants[textfile.Fold(operand)]; ok && !strings.HasPrefix(operand, "-") {
		t.value, operand = v.Constants[constant].Value, v.Constants[constant].Name
	} else {
		t.value, err = number(operand, spelled)
		operand = plainNumber(t.value)
	}
	c.tests = append(c.tests, t)
	return v.Inputs[input].Name + " " + operator + " " + operand, err
}

func number(text string, spelled digits) (float32, error) {
	if spelled == nil {
		return 0, errors.New("it has a number")
	}
	plain, err := spelled(text)
	if err != nil {
		return 0, errors.Unwrap(err) // the caller adds the place
	}
	value, err := strconv.ParseFloat(plain, 32)
	if err != nil || !geom.Finite(float32(value)) {
		return 0, fmt.Errorf("%q is not a number or a constant", text)
	}
	return float32(value), nil
}

func plainNumber(value float32) string { return strconv.FormatFloat(float64(value), 'f', -1, 32) }
