// Package bt runs behaviour trees. A tree is compiled once and shared; an agent's part in it is a few words.
//
// Trees are built from the functions of this package, or loaded from BehaviorTree.CPP's XML by a [Library].
// [Attach] runs one in a World, and a [Runner] without.
package bt

import (
	"fmt"

	"github.com/throng/throng/ai"
)

// Status is what has come of a node.
type Status = ai.Status

// The statuses. A leaf returns Success, Failure or Running, and anything else counts as Failure.
const (
	Idle    = ai.Idle // it has not been tried, or was halted
	Success = ai.Success
	Failure = ai.Failure
	Running = ai.Running
	Halted  = ai.Halted // only for [Steps.End]: it was interrupted
)

// Forever is a number of times, for Repeat and Retry.
const Forever = -1

// All is a number of children, for Parallel. -2 is all but one, and so on.
const All = -1

// Node describes a part of a tree. One Node may stand in many places, each with its own state.
type Node struct{ *spec }

// kind is part of a tree's layout, so new ones go last.
type kind uint8

const (
	kindCondition kind = iota
	kindAction
	kindWait
	kindList
	kindPersistent
	kindParallel
	kindBranch
	kindMap
	kindLoop
	kindCooldown
	kindTimeout
	kindLocked
	kindObserve
)

type spec struct {
	kind     kind
	reactive bool
	goOn     Status // the result after which a list or a loop goes on
	test     func(*Agent) bool
	Steps

	onSuccess, onFailure Status // what a map makes of its child's result
	successes, failures  int    // that end a parallel; with no successes, it waits for all
	times                Key[int32]
	time                 duration
	abort                Abort
	keys                 []*entry
	lock                 string

	name  string
	parts []Node
}

// duration is a constant, or milliseconds on the blackboard.
type duration struct {
	seconds float32
	msec    Key[int32]
}

// Named returns the node under another name, for Why.
func (n Node) Named(name string) Node {
	named := *n.spec
	named.name = name
	return Node{&named}
}

// Condition succeeds if test holds, and fails otherwise.
func Condition(name string, test func(*Agent) bool) Node {
	return Node{&spec{kind: kindCondition, name: name, test: test}}
}

// Is succeeds if a key has a value.
func Is[T comparable](key Key[T], value T) Node {
	n := Condition(fmt.Sprintf("%v is %v", key, value), func(a *Agent) bool { return key.Get(a) == value })
	n.keys = []*entry{key.entry}
	return n
}

// Steps is the code of an action. Start and End are hooks: they run after the thinking, one at a time and
// all Ends first, so they may change the World, and an action lets go before its successor takes hold.
type Steps struct {
	// Start, if set, takes hold of what the action needs. Such an action is Running for its first think, without
	// a Tick, and so interrupts what ran before. If Start returns false, the action fails at its next think.
	Start func(*Agent) bool
	// Tick is called at each think. If it is nil, the action runs until it is halted.
	Tick func(*Agent) Status
	// End is called exactly once after each Start that returned true, with Success, Failure or Halted.
	// Without a Start, it is called once whenever the action stops being Running.
	End func(a *Agent, how Status)
}

// Action is a leaf that may run for many thinks.
func Action(name string, steps Steps) Node {
	return Node{&spec{kind: kindAction, name: name, Steps: steps}}
}

// Do is an Action that has only a Tick.
func Do(name string, tick func(*Agent) Status) Node { return Action(name, Steps{Tick: tick}) }

// Wait runs for some seconds, and succeeds.
func Wait(seconds float32) Node {
	return Node{&spec{kind: kindWait, name: "Wait", time: duration{seconds: seconds}}}
}

// Sequence runs its children in order until one fails. It remembers which is running, and resumes there.
func Sequence(children ...Node) Node {
	return Node{&spec{kind: kindList, name: "Sequence", goOn: Success, parts: children}}
}

// Selector runs its children in order until one succeeds. It remembers which is running, and resumes there.
func Selector(children ...Node) Node {
	return Node{&spec{kind: kindList, name: "Selector", goOn: Failure, parts: children}}
}

// ReactiveSequence starts from its first child at every think, and halts a later one that it does not reach.
func ReactiveSequence(children ...Node) Node {
	return Node{&spec{kind: kindList, name: "ReactiveSequence", goOn: Success, reactive: true, parts: children}}
}

// ReactiveSelector starts from its first child at every think, and halts a later one that it does not reach.
func ReactiveSelector(children ...Node) Node {
	return Node{&spec{kind: kindList, name: "ReactiveSelector", goOn: Failure, reactive: true, parts: children}}
}

// PersistentSequence is a Sequence that keeps its place even when it fails or is halted.
func PersistentSequence(children ...Node) Node {
	return Node{&spec{kind: kindPersistent, name: "PersistentSequence", parts: children}}
}

// Parallel runs all its children until so many have succeeded, or so many have failed, or too few are left
// to succeed. Then it halts the rest.
func Parallel(successes, failures int, children ...Node) Node {
	n := ParallelAll(failures, children...)
	n.name, n.reactive, n.successes = "Parallel", true, successes
	return n
}

// ParallelAll runs all its children to their ends, and fails if so many have failed.
func ParallelAll(failures int, children ...Node) Node {
	return Node{&spec{kind: kindParallel, name: "ParallelAll", failures: failures, parts: children}}
}

// If runs a condition, and then one of two branches to its end.
func If(condition, then, otherwise Node) Node {
	return Node{&spec{kind: kindBranch, name: "If", parts: []Node{condition, then, otherwise}}}
}

// While is If, but runs the condition at every think, and changes branch when that changes.
func While(condition, then, otherwise Node) Node {
	n := If(condition, then, otherwise)
	n.name, n.reactive = "While", true
	return n
}

func mapped(name string, onSuccess, onFailure Status, child Node) Node {
	return Node{&spec{kind: kindMap, name: name, onSuccess: onSuccess, onFailure: onFailure, parts: []Node{child}}}
}

// Subtree gives a part of a tree a name.
func Subtree(name string, root Node) Node { return mapped(name, Success, Failure, root) }

// Invert swaps its child's success and failure.
func Invert(child Node) Node { return mapped("Invert", Failure, Success, child) }

// ForceSuccess succeeds however its child ends.
func ForceSuccess(child Node) Node { return mapped("ForceSuccess", Success, Success, child) }

// ForceFailure fails however its child ends.
func ForceFailure(child Node) Node { return mapped("ForceFailure", Failure, Failure, child) }

// Repeat runs its child until that has succeeded so many times, or fails. It starts the child at most once a think.
func Repeat(times int32, child Node) Node {
	return Node{&spec{kind: kindLoop, name: "Repeat", goOn: Success, times: constant(times), parts: []Node{child}}}
}

// Retry runs its child until that succeeds, or has failed so many times. It starts the child at most once a think.
func Retry(times int32, child Node) Node {
	return Node{&spec{kind: kindLoop, name: "Retry", goOn: Failure, times: constant(times), parts: []Node{child}}}
}

// Cooldown fails for some seconds after its child has succeeded, or has stopped running for any reason.
// A child that fails at once starts no cooldown.
func Cooldown(seconds float32, child Node) Node {
	return Node{&spec{kind: kindCooldown, name: "Cooldown", time: duration{seconds: seconds}, parts: []Node{child}}}
}

// Timeout halts its child and fails, once that has run for some seconds. Zero means never.
func Timeout(seconds float32, child Node) Node {
	return Node{&spec{kind: kindTimeout, name: "Timeout", time: duration{seconds: seconds}, parts: []Node{child}}}
}

// Locked fails until the game unlocks its name, for all agents. Locking it again halts the child.
func Locked(name string, child Node) Node {
	return Node{&spec{kind: kindLocked, name: "Locked " + name, lock: name, parts: []Node{child}}}
}

// Abort says what a change to an observed key may interrupt.
type Abort uint8

// The aborts.
const (
	AbortSelf  Abort = 1 << iota // the observer's own child, if the condition no longer holds
	AbortLower                   // a later child of the Selector that the observer is in, if it now holds
	AbortBoth  = AbortSelf | AbortLower
)

// Observe runs its child if a condition holds. It asks again only after one of the keys has changed, so the
// tree reacts without being reactive. The condition must not be Running. The key of an [Is] need not be listed.
func Observe(abort Abort, condition, child Node, keys ...AnyKey) Node {
	n := Node{&spec{kind: kindObserve, name: "Observe", abort: abort, parts: []Node{condition, child}}}
	for _, key := range keys {
		n.keys = append(n.keys, key.place())
	}
	return n
}
