package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/scenario"
)

type verifyCmd struct{}

func (verifyCmd) Run(ctx context.Context, to *console) error {
	fmt.Fprintf(to.out, "%s/%s, %s, back ends %v %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.Version(), isa.Available(), cpuid.CPU.BrandName)
	var runs, wrong int
	err := scenario.Verify(ctx, func(v scenario.Verdict) {
		runs++
		outcome := "ok"
		if v.Got != v.Want {
			wrong, outcome = wrong+1, "FAIL: should be "+v.Want
		}
		fmt.Fprintf(to.out, "%-14s %-8v %-9s  %s  %s\n", v.Scenario, v.ISA, count(v.Workers, "worker"), v.Got, outcome)
	})
	if err != nil {
		return err
	}
	if wrong > 0 {
		return fmt.Errorf("%d of %d runs %w: this build on this machine would fall out of lockstep", wrong, runs, errFailed)
	}
	_, err = fmt.Fprintf(to.out, "\nAll %d runs gave the recorded hashes.\n", runs)
	return err
}
