package main

import (
	"log"
	"os"
	"strings"
	"testing"
)

func TestTheReadmeShowsThisProgram(t *testing.T) {
	program, readme := must(os.ReadFile("main.go")), must(os.ReadFile("../../README.md"))
	_, code, _ := strings.Cut(string(program), "package main")
	if !strings.Contains(string(readme), "package main"+code+"```") {
		t.Error("README.md and examples/minimal/main.go differ")
	}
}

func TestItRuns(t *testing.T) {
	var printed strings.Builder
	log.SetOutput(&printed)
	if main(); !strings.Contains(printed.String(), "all are out") {
		t.Error(&printed)
	}
}
