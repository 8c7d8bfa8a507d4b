package main

import (
	"bytes"
	"fmt"
	"go/format"
	"go/types"
	"strings"
)

type backEnd struct {
	name   string // of its constant in package isa
	width  int
	target target
}

type architecture struct {
	name       string
	constraint string
	backEnds   []backEnd
	print      func([]*machine) ([]byte, error)
}

var architectures = []architecture{
	{"amd64", "amd64", []backEnd{{"AVX512", 16, x86{wide: true}}, {"AVX2", 8, x86{}}}, printX86},
	{"arm64", "arm64", []backEnd{{"NEON", 4, neon{}}}, printNEON},
	{"other", "!amd64 && !arm64", nil, nil},
}

func (a architecture) assembly(p *program, kernels []*types.Func) ([]byte, error) {
	var machines []*machine
	for _, kernel := range kernels {
		for _, be := range a.backEnds {
			code, err := compile(p.files, p.sources, kernel, be.width)
			if err != nil {
				return nil, err
			}
			machines = append(machines, assemble(kernel.Name()+be.name, code, be.target))
		}
	}
	return a.print(machines)
}

// dispatchers writes, for each kernel, an exported method that runs it on a given back end.
func (a architecture) dispatchers(kernels []*types.Func) ([]byte, error) {
	const module = "github.com/throng/throng"
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s\n//go:build %s\n\npackage %s\n\n", generatedHeader, a.constraint, kernels[0].Pkg().Name())
	if a.backEnds == nil {
		fmt.Fprintf(&out, "import %q\n", module+"/isa")
	} else {
		fmt.Fprintf(&out, "import (\n%q\n%q\n)\n\nvar %s = lanes.NewTables()\n", module+"/internal/lanes", module+"/isa", tablesName)
	}
	for _, kernel := range kernels {
		name := kernel.Name()
		exported := strings.ToUpper(name[:1]) + name[1:]
		receiver := types.TypeString(kernel.Signature().Recv().Type(), types.RelativeTo(kernel.Pkg()))
		fmt.Fprintf(&out, "\n// %s runs %s on a resolved back end.\nfunc (k %s) %[1]s(set isa.Set) {\nswitch set {\n", exported, name, receiver)
		for _, be := range a.backEnds {
			fmt.Fprintf(&out, "case isa.%s:\n%s%[1]s(k)\n", be.name, name)
		}
		fmt.Fprintf(&out, "default:\nk.%s()\n}\n}\n", name)
		for _, be := range a.backEnds {
			fmt.Fprintf(&out, "\n//go:noescape\nfunc %s%s(args %s)\n", name, be.name, receiver)
		}
	}
	return format.Source(out.Bytes())
}
