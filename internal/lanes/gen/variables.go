package main

import (
	"fmt"
	"go/types"
	"slices"
)

// value is the result of an expression: a *reg, a tuple, a condition, a slice, or a place
// (which is how a pointer is known, since every call is inlined).
type value any

// tuple is a struct, an array in registers, or several results.
type tuple []value

// slice is a slice whose header is in the kernel's argument.
type slice struct {
	header address
	elem   types.Type
}

// place is something that can be assigned to.
type place interface {
	load(c *compiler) value
	store(c *compiler, v value)
}

// cell is one variable, or one field of one.
type cell struct {
	value value
	born  int  // how many cells there were before it
	lanes *reg // those active at its declaration; nil if assignments ignore lanes
	forks int  // how many per-lane ifs were open at its declaration
}

// group is a struct or array whose parts are places of their own.
type group []place

// change records an assignment, so that a trial compilation can be undone.
type change struct {
	cell *cell
	was  value
}

func (c *compiler) newCell(v value, lanes *reg) *cell {
	c.cells++
	return &cell{value: v, born: c.cells, lanes: lanes, forks: c.forks}
}

func (c *compiler) set(target *cell, v value) {
	c.changes = append(c.changes, change{target, target.value})
	target.value = v
}

func (v *cell) load(*compiler) value { return v.value }

func (v *cell) store(c *compiler, next value) {
	old, isReg := v.value.(*reg)
	switch {
	case v.value == nil:
	case !isReg:
		panic(fmt.Errorf("a pointer, slice or shared condition cannot be reassigned"))
	case old.class == scalar && c.forks == v.forks:
	default:
		next = c.choose(c.activeAmong(v.lanes), next.(*reg), old)
	}
	c.set(v, next)
}

func (g group) load(c *compiler) value {
	parts := make(tuple, len(g))
	for i, part := range g {
		parts[i] = part.load(c)
	}
	return parts
}

func (g group) store(c *compiler, v value) {
	for i, part := range g {
		part.store(c, v.(tuple)[i])
	}
}

// declare makes a variable that starts as v.
func (c *compiler) declare(v value) place {
	parts, isTuple := v.(tuple)
	if !isTuple {
		return c.newCell(v, c.active())
	}
	g := make(group, len(parts))
	for i, part := range parts {
		g[i] = c.declare(part)
	}
	return g
}

// shape builds a value of type t from one leaf for each of its numbers.
func shape(t types.Type, leaf func(types.Type) value) value {
	var parts tuple
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, shape(field.Type(), leaf))
		}
	case *types.Tuple:
		for result := range t.Variables() {
			parts = append(parts, shape(result.Type(), leaf))
		}
	case *types.Array:
		for range t.Len() {
			parts = append(parts, shape(t.Elem(), leaf))
		}
	default:
		return leaf(t)
	}
	return parts
}

func (c *compiler) zero(t types.Type) value {
	return shape(t, func(t types.Type) value {
		if isPointer(t) {
			return nil // until its one assignment
		}
		return c.constant(classOf(t), 0)
	})
}

func kindOf(t types.Type) types.BasicKind {
	if basic, ok := types.Default(t).Underlying().(*types.Basic); ok {
		return basic.Kind()
	}
	return types.Invalid
}

func classOf(t types.Type) class {
	switch kindOf(t) {
	case types.Int:
		return scalar
	case types.Float32, types.Int32:
		return vector
	case types.Bool:
		return mask
	default:
		panic(fmt.Errorf("type %v is not supported: use float32, int32, bool or int", t))
	}
}

func (c *compiler) active() *reg { return c.lanes.value.(*reg) }

// activeAmong returns a mask that equals the active lanes within outer. What it says
// elsewhere does not matter, which saves combining the conditions outside a variable's scope.
func (c *compiler) activeAmong(outer *reg) *reg {
	var narrow func(lanes *reg) *reg
	narrow = func(lanes *reg) *reg {
		switch {
		case lanes == outer:
			return c.boolean(true)
		case lanes.madeBy(opAnd):
			return c.binary(opAnd, narrow(lanes.def.args[0]), lanes.def.args[1])
		}
		return lanes
	}
	return narrow(c.active())
}

// checkpoint is a moment of compilation that can be returned to.
type checkpoint struct {
	builder        builder
	changes, cells int
}

func (c *compiler) checkpoint() checkpoint { return checkpoint{c.fork(), len(c.changes), c.cells} }

func (c *compiler) rollBack(to checkpoint) {
	for _, undone := range slices.Backward(c.changes[to.changes:]) {
		undone.cell.value = undone.was
	}
	c.changes, *c.builder = c.changes[:to.changes], to.builder.fork()
}

// region compiles code that has real branches. A variable that changes inside needs one
// register, its home, on every path. Which do is found by trial: compile, look, and try again.
// The code calls settle wherever paths are about to join.
func (c *compiler) region(compile func(settle func())) {
	var homed []*cell
	for start := c.checkpoint(); ; c.rollBack(start) {
		homes := make([]*reg, len(homed))
		for i, variable := range homed {
			homes[i] = c.copyOf(variable.value.(*reg))
			c.set(variable, homes[i])
		}
		compile(func() {
			homed = c.appendChanged(homed, start)
			c.moveHome(homed[:len(homes)], homes)
			c.known = start.builder.fork().known
		})
		if len(homed) == len(homes) {
			for i, variable := range homed { // so that the allocator can treat the region apart
				c.set(variable, c.copyOf(homes[i]))
			}
			return
		}
	}
}

func (c *compiler) copyOf(r *reg) *reg {
	home := &reg{class: r.class}
	c.emit(inst{op: opMove, dst: home, args: []*reg{r}})
	return home
}

// appendChanged adds the variables from before start that differ from what they were then.
func (c *compiler) appendChanged(list []*cell, start checkpoint) []*cell {
	seen := map[*cell]bool{}
	for _, first := range c.changes[start.changes:] {
		variable := first.cell
		if !seen[variable] && variable.born <= start.cells && variable.value != first.was && !slices.Contains(list, variable) {
			list = append(list, variable)
		}
		seen[variable] = true
	}
	return list
}

func (c *compiler) moveHome(variables []*cell, homes []*reg) {
	values := make([]*reg, len(homes))
	for i, variable := range variables {
		values[i] = variable.value.(*reg)
		if values[i] != homes[i] && slices.Contains(homes, values[i]) {
			values[i] = c.copyOf(values[i]) // as in a swap, it may be overwritten first
		}
	}
	for i, variable := range variables {
		if values[i] != homes[i] {
			c.emit(inst{op: opMove, dst: homes[i], args: []*reg{values[i]}})
			c.set(variable, homes[i])
		}
	}
}
