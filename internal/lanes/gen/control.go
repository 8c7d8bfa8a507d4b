package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// skipCost is the length from which a branch that no lane takes is jumped over.
// A mispredicted jump costs about as much as this many vector instructions.
const skipCost = 48

// leave moves the active lanes to those that wait at the end of a round or a function.
func (c *compiler) leave(waiting *cell) {
	if c.inShared {
		panic(fmt.Errorf("continue and return need a lane's own condition, not a shared one"))
	}
	c.set(waiting, c.binary(opOr, waiting.value.(*reg), c.active()))
	c.set(c.lanes, c.boolean(false))
}

func (c *compiler) switchStmt(s *ast.SwitchStmt) {
	if s.Tag != nil {
		panic(fmt.Errorf("only a switch of conditions is supported"))
	}
	c.stmt(s.Init)
	c.cases(s.Body.List)
}

func (c *compiler) cases(clauses []ast.Stmt) {
	if len(clauses) == 0 {
		return
	}
	clause := clauses[0].(*ast.CaseClause)
	switch {
	case len(clause.List) == 1:
		c.branch(c.expr(clause.List[0]), func() { c.block(clause.Body) }, func() { c.cases(clauses[1:]) })
	case len(clause.List) == 0 && len(clauses) == 1:
		c.block(clause.Body)
	default:
		panic(fmt.Errorf("a case has one condition, and default comes last"))
	}
}

func (c *compiler) branch(test value, then, otherwise func()) {
	switch test := test.(type) {
	case condition:
		c.sharedBranch(test, then, otherwise)
	case *reg:
		switch {
		case test.is(-1):
			then()
		case test.is(0):
			otherwise()
		default:
			c.laneBranch(test, then, otherwise)
		}
	}
}

func (c *compiler) sharedBranch(test condition, then, otherwise func()) {
	defer func(was bool) { c.inShared = was }(c.inShared)
	c.inShared = true
	c.region(func(settle func()) {
		second, end := c.newLabel(), c.newLabel()
		c.emit(inst{op: test.opposite, args: test.args, imm: second})
		then()
		settle()
		c.emit(inst{op: opJump, imm: end})
		c.emit(inst{op: opLabel, imm: second})
		otherwise()
		settle()
		c.emit(inst{op: opLabel, imm: end})
	})
}

func (c *compiler) laneBranch(test *reg, then, otherwise func()) {
	entered := c.active()
	yes, no := c.binary(opAnd, entered, test), c.binary(opAnd, entered, c.not(test))
	c.forks++
	stayedYes, stayedNo := c.under(yes, then), c.under(no, otherwise)
	c.forks--
	if stayedYes != yes || stayedNo != no {
		entered = c.binary(opOr, stayedYes, stayedNo)
	}
	c.set(c.lanes, entered)
}

// under compiles body for some lanes, and returns those of them that reach its end.
func (c *compiler) under(lanes *reg, body func()) *reg {
	c.set(c.lanes, lanes)
	start := c.checkpoint()
	body()
	if len(c.code)-len(start.builder.code) < skipCost && c.labels == start.builder.labels {
		return c.active()
	}
	c.rollBack(start)
	c.region(func(settle func()) {
		end := c.newLabel()
		c.emit(inst{op: opJumpNone, args: []*reg{lanes}, imm: end})
		body()
		settle()
		c.emit(inst{op: opLabel, imm: end})
	})
	return c.active()
}

// round compiles a loop's body once.
func (c *compiler) round(body *ast.BlockStmt) {
	outer, wasShared, entered, returned := c.continued, c.inShared, c.active(), c.returned.value
	c.continued, c.inShared = c.newCell(c.boolean(false), nil), false
	c.block(body.List)
	if c.returned.value != returned {
		entered = c.binary(opOr, c.active(), c.continued.value.(*reg))
	}
	c.set(c.lanes, entered)
	c.continued, c.inShared = outer, wasShared
}

// require leaves a loop unless e holds. Here && may join shared conditions too.
func (c *compiler) require(e ast.Expr, exit int64) {
	if both, ok := e.(*ast.BinaryExpr); ok && both.Op == token.LAND {
		c.require(both.X, exit)
		c.require(both.Y, exit)
		return
	}
	c.exitUnless(c.expr(e), exit)
}

func (c *compiler) exitUnless(test value, exit int64) {
	switch test := test.(type) {
	case condition:
		c.emit(inst{op: test.opposite, args: test.args, imm: exit})
	case *reg:
		c.set(c.lanes, c.binary(opAnd, c.active(), test))
		c.emit(inst{op: opJumpNone, args: []*reg{c.active()}, imm: exit})
	}
}

func (c *compiler) loop(test func(exit int64), body *ast.BlockStmt, post func()) {
	entered, returned := c.active(), c.returned.value
	c.region(func(settle func()) {
		top, end := c.newLabel(), c.newLabel()
		c.depth++
		c.emit(inst{op: opLabel, imm: top})
		test(end)
		c.round(body)
		post()
		settle()
		c.emit(inst{op: opJump, imm: top})
		c.depth--
		c.emit(inst{op: opLabel, imm: end})
	})
	if c.returned.value != returned {
		entered = c.binary(opAnd, entered, c.not(c.returned.value.(*reg)))
	}
	c.set(c.lanes, entered)
}

// rangeStmt compiles a range over an int, and unrolls it if that is a constant.
func (c *compiler) rangeStmt(s *ast.RangeStmt) {
	if kindOf(c.info.TypeOf(s.X)) != types.Int {
		panic(fmt.Errorf("only a range over an int is supported"))
	}
	count, counter := c.word(s.X), c.newCell(c.constant(scalar, 0), c.active())
	if name, ok := s.Key.(*ast.Ident); ok {
		c.variables[c.info.Defs[name]] = counter
	}
	advance := func() { c.set(counter, c.binary(opAdd, counter.value.(*reg), c.constant(scalar, 1))) }
	if !count.constant {
		test := func(exit int64) { c.exitUnless(c.compare(token.LSS, false, counter.value.(*reg), count), exit) }
		c.loop(test, s.Body, advance)
		return
	}
	for range count.bits {
		c.round(s.Body)
		advance()
	}
}
