package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestPathPrintsLengths(t *testing.T) {
	t.Chdir(t.TempDir())
	row := func(ends string) string { return "0\tyard.map\t7\t5\t" + strings.ReplaceAll(ends, " ", "\t") + "\t0\n" }
	for name, text := range map[string]string{
		"yard.map":   "type octile\nheight 5\nwidth 7\nmap\n" + strings.Repeat(".....@.\n", 5),
		"yard.scen":  "version 1\n" + row("0 0 4 0") + row("0 0 6 0") + row("2 2 2 2") + row("5 0 5 1") + row("0 0 4 4"),
		"other.scen": "version 1\n0\tother.map\t9\t5\t0\t0\t1\t1\t0\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for every, want := range map[string]string{"1": "0,4.0000 1, 2,0.0000 3, 4,5.6569 ", "4": "0,4.0000 4,5.6569 "} {
		for method := range pathMethods {
			out, _ := crowdbench(t, 0, "path", "yard.map", "yard.scen", "--method", method, "--every", every)
			if got := regexp.MustCompile(`,[0-9.]+\n`).ReplaceAllString(out, " "); got != "row,length,micros\n"+want {
				t.Errorf("%s, every %s: %q", method, every, out)
			}
		}
	}
	for want, args := range map[string][]string{
		"other.scen:2": {"other.scen"}, "--every": {"yard.scen", "--every", "0"}, "missing.scen": {"missing.scen"}, "--method": {"yard.scen", "--method", "x"},
	} {
		if out, errs := crowdbench(t, exitBadInput, append([]string{"path", "yard.map"}, args...)...); out != "" || !strings.Contains(errs, want) {
			t.Errorf("%q: %q and %q", args, out, errs)
		}
	}
}
