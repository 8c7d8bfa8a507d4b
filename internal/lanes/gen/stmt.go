package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

// function is a declaration with what is needed to understand it.
type function struct {
	decl *ast.FuncDecl
	info *types.Info
	pkg  *types.Package
}

// scope is the state of the function being inlined.
type scope struct {
	function
	variables map[types.Object]place
	results   group
	returned  *cell // the lanes that have returned
	continued *cell // the lanes that wait for the innermost loop's next round
	inShared  bool  // the innermost if since that loop is a real branch
}

// compiler turns a kernel into the intermediate form. Where lanes disagree at an if, both
// branches run, and assignments take effect only in the active lanes.
type compiler struct {
	*builder
	scope
	sources     map[*types.Func]function
	lanes       *cell // the active ones
	tables      *reg
	argument    *reg
	written     map[int64]bool // the offsets of the argument's fields that the kernel sets
	consecutive map[*reg]*reg  // the results of lanes.Index, and their arguments
	cells       int
	changes     []change
	forks       int
	position    token.Pos
}

func compile(files *token.FileSet, sources map[*types.Func]function, kernel *types.Func, width int) (b *builder, err error) {
	var c *compiler
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v: %v", files.Position(c.position), cause)
		}
	}()
	written := map[int64]bool{}
	for range 2 { // the first pass finds what is written
		c = &compiler{builder: newBuilder(width), sources: sources, consecutive: map[*reg]*reg{}, written: written}
		c.lanes = c.newCell(c.boolean(true), nil)
		c.tables, c.argument = c.produce(scalar, inst{op: opTables}), c.produce(scalar, inst{op: opArgument})
		c.inline(sources[kernel], []value{shared{address{base: c.argument}, kernel.Signature().Recv().Type().(*types.Pointer).Elem()}})
	}
	return c.builder, nil
}

func (c *compiler) block(list []ast.Stmt) {
	for _, s := range list {
		if !c.active().is(0) {
			c.stmt(s)
		}
	}
}

func (c *compiler) stmt(s ast.Stmt) {
	if s == nil {
		return
	}
	c.position = s.Pos()
	switch s := s.(type) {
	case *ast.BlockStmt:
		c.block(s.List)
	case *ast.ExprStmt:
		c.expr(s.X)
	case *ast.DeclStmt:
		c.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		c.assignment(s)
	case *ast.IncDecStmt:
		operator := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		c.update(s.X, operator, c.one(c.info.TypeOf(s.X)))
	case *ast.IfStmt:
		c.stmt(s.Init)
		c.branch(c.expr(s.Cond), func() { c.stmt(s.Body) }, func() { c.stmt(s.Else) })
	case *ast.SwitchStmt:
		c.switchStmt(s)
	case *ast.ForStmt:
		c.stmt(s.Init)
		c.loop(func(exit int64) { c.require(s.Cond, exit) }, s.Body, func() { c.stmt(s.Post) })
	case *ast.RangeStmt:
		c.rangeStmt(s)
	case *ast.ReturnStmt:
		c.returnStmt(s)
	case *ast.BranchStmt:
		if s.Tok != token.CONTINUE || s.Label != nil {
			panic(fmt.Errorf("%v is not supported: use the loop's condition, continue or return", s.Tok))
		}
		c.leave(c.continued)
	default:
		panic(fmt.Errorf("%T is not supported", s))
	}
}

func (c *compiler) one(t types.Type) *reg {
	if kindOf(t) == types.Float32 {
		return c.float(1)
	}
	return c.constant(classOf(t), 1)
}

func (c *compiler) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		if len(spec.Values) > 0 {
			panic(fmt.Errorf("use := for a variable with a first value"))
		}
		for _, name := range spec.Names {
			t := c.info.TypeOf(name)
			if array, ok := t.Underlying().(*types.Array); ok && kindOf(array.Elem()) == types.Invalid {
				c.variables[c.info.Defs[name]] = private{c.reserve(wordsIn(t)), t, c.active()}
			} else {
				c.variables[c.info.Defs[name]] = c.declare(c.zero(t))
			}
		}
	}
}

// values evaluates a list that yields count values, perhaps from one call.
func (c *compiler) values(list []ast.Expr, count int) (values tuple) {
	for _, e := range list {
		values = append(values, c.expr(e))
	}
	if len(values) < count {
		return values[0].(tuple)
	}
	return values
}

func (c *compiler) assignment(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		c.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, c.word(s.Rhs[0]))
		return
	}
	values := c.values(s.Rhs, len(s.Lhs))
	targets := make([]place, len(values))
	for i, target := range s.Lhs {
		name, _ := target.(*ast.Ident)
		switch {
		case name != nil && name.Name == "_":
		case c.info.Defs[name] != nil:
			c.variables[c.info.Defs[name]] = c.declare(values[i])
		default:
			targets[i] = c.place(target)
		}
	}
	for i, target := range targets {
		if target != nil {
			target.store(c, values[i])
		}
	}
}

func (c *compiler) update(e ast.Expr, operator token.Token, y *reg) {
	target := c.place(e)
	target.store(c, c.operate(operator, c.info.TypeOf(e), target.load(c).(*reg), y))
}

func (c *compiler) returnStmt(s *ast.ReturnStmt) {
	if len(s.Results) > 0 {
		c.results.store(c, c.values(s.Results, len(c.results)))
	}
	c.leave(c.returned)
}
