package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualHasEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/crowdbench.md")
	if err != nil {
		t.Fatal(err)
	}
	usage, _ := crowdbench(t, 0, "--help")
	listed := regexp.MustCompile(`(?m)^  ([a-z]+)\b`).FindAllStringSubmatch(usage, -1)
	if len(listed) == 0 {
		t.Fatal("no commands in", usage)
	}
	for _, command := range listed {
		help, _ := crowdbench(t, 0, command[1], "--help")
		if !strings.Contains(string(manual), "`"+command[1]) {
			t.Errorf("the manual lacks %s", command[1])
		}
		for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(help, -1) {
			if !regexp.MustCompile(flag + `[^a-z-]`).Match(manual) {
				t.Errorf("the manual lacks %s %s", command[1], flag)
			}
		}
	}
}
