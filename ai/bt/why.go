package bt

import (
	"fmt"
	"strings"
)

// Trace is the nodes that led to what an agent does, parents before their children.
type Trace []Visit

// Visit is a node, and what came of it when it last ran.
type Visit struct {
	Name   string
	Depth  int
	Status Status
}

// String writes one node to a line, indented by its depth.
func (t Trace) String() string {
	var text strings.Builder
	for _, v := range t {
		fmt.Fprintf(&text, "%*s%s: %v\n", 2*v.Depth, "", v.Name, v.Status)
	}
	return text.String()
}

// Why tells how an agent came to do what it does. It needs no logging, as every node's last result is in the state.
func (t *Tree) Why(state []uint32) Trace { return t.trace(nil, state, 0) }

func (t *Tree) trace(trace Trace, state []uint32, index int) Trace {
	n, status := &t.nodes[index], t.status(state, index)
	if status == Idle {
		return trace
	}
	trace = append(trace, Visit{n.name, n.depth, status})
	for _, child := range n.children {
		trace = t.trace(trace, state, child)
		if n.kind == kindList && t.status(state, child) != n.goOn {
			break // what follows is left from earlier thinks
		}
	}
	return trace
}
