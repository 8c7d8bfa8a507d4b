// Package wire encodes calls on a World, goals and ids, for a network or a file.
//
// A message is any number of calls, one after another, so two messages joined are a message. The bytes are the
// same on every machine, and what one release has written every later one reads. docs/lockstep.md has the layout.
//
// Decoding is safe on any input. It checks all that can be checked without a World, and
// [kernel.World.Do] checks the rest, as it does for any caller.
package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/throng/throng/kernel"
)

// MaxCalls is the most calls that Decode takes in one message. A call may be one byte there, and is hundreds in memory.
const MaxCalls = 1 << 14

// The causes of errors, for errors.Is.
var (
	ErrMalformed = errors.New("malformed")
	ErrForbidden = errors.New("not allowed in this message")
)

// orders is what a player may do to units.
var orders = []kernel.Op{kernel.OpMove, kernel.OpMoveEach, kernel.OpJoin, kernel.OpNote}

// Append adds calls to a message. If one cannot be encoded, it returns the message as it was.
func Append(message []byte, calls ...kernel.Call) ([]byte, error) {
	c := codec{data: message}
	for i := range calls {
		if c.call(&calls[i]); c.err != nil {
			return message, fmt.Errorf("%v: %w", calls[i].Op, c.err)
		}
	}
	return c.data, nil
}

// Decode returns all the calls in a peer's message, or none. It takes the orders that name their agents
// in IDs, for [kernel.Call.Only] to filter (Move, MoveEach and Join), and notes; and of the other
// methods only those that are listed, so that a peer cannot spawn an army unless the game means it to.
func Decode(message []byte, also ...kernel.Op) ([]kernel.Call, error) {
	var calls []kernel.Call
	for rest := message; len(rest) > 0; {
		if len(calls) == MaxCalls {
			return nil, fmt.Errorf("%w: a message holds at most %d calls", ErrMalformed, MaxCalls)
		}
		call, after, err := Next(rest)
		if err == nil && !slices.Contains(orders, call.Op) && !slices.Contains(also, call.Op) {
			err = fmt.Errorf("%v is %w", call.Op, ErrForbidden)
		}
		if err != nil {
			return nil, fmt.Errorf("call %d, at byte %d: %w", len(calls)+1, len(message)-len(rest), err)
		}
		calls, rest = append(calls, call), after
	}
	return calls, nil
}

// Next returns the first call of a message, whatever its method, and the bytes after it.
func Next(message []byte) (call kernel.Call, rest []byte, err error) {
	c := codec{data: message, reading: true}
	if c.call(&call); c.err != nil {
		return kernel.Call{}, message, c.err
	}
	return call, c.data, nil
}

// AppendIDs adds a list of ids to a message of the game's own. Ids of nearby slots take two bytes each.
func AppendIDs(message []byte, ids ...kernel.ID) []byte {
	c := codec{data: message}
	c.ids(&ids)
	return c.data
}

// NextIDs reads what AppendIDs wrote, and returns the bytes after it.
func NextIDs(message []byte) (ids []kernel.ID, rest []byte, err error) {
	c := codec{data: message, reading: true}
	if c.ids(&ids); c.err != nil {
		return nil, message, c.err
	}
	return ids, c.data, nil
}

// AppendGoal adds a goal to a message of the game's own.
func AppendGoal(message []byte, goal kernel.Goal) ([]byte, error) {
	c := codec{data: message}
	if c.goal(&goal); c.err != nil {
		return message, c.err
	}
	return c.data, nil
}

// NextGoal reads what AppendGoal wrote, and returns the bytes after it.
func NextGoal(message []byte) (goal kernel.Goal, rest []byte, err error) {
	c := codec{data: message, reading: true}
	if c.goal(&goal); c.err != nil {
		return kernel.Goal{}, message, c.err
	}
	return goal, c.data, nil
}
