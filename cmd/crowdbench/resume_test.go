package main

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestResumedRunEndsLikeOneThatNeverStopped(t *testing.T) {
	inFolder(t)
	ending := func(status int, args ...string) (r struct {
		Ticks, Agents int
		Hash          string
		Expectations  []map[string]any
	}) {
		out, _ := crowdbench(t, status, append([]string{"run", "good.toml", "--json"}, args...)...)
		if err := json.Unmarshal([]byte(out), &r); err != nil {
			t.Fatal(err)
		}
		return r
	}
	want := ending(0)
	ending(0, "--ticks", "5", "--save", "a.snap")
	ending(0, "--ticks", "70", "--resume", "a.snap", "--save", "a.snap", "--workers", "3", "--isa", "portable")
	if got := ending(0, "--resume", "a.snap", "--warmup", "29"); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, want %+v", got, want)
	}

	whole, _ := os.ReadFile("a.snap")
	if err := os.WriteFile("half.snap", whole[:len(whole)/2], 0o666); err != nil {
		t.Fatal(err)
	}
	crowdbench(t, 0, "run", "good.toml", "--ticks", "5", "--no-check", "--save", "unchecked.snap")
	for args, cause := range map[string]string{
		"good.toml --resume half.snap --save a.snap": "cut short",
		"good.toml --resume good.toml":               "no snapshot",
		"good.toml --resume a.snap --ticks 69":       "tick 70",
		"good.toml --resume a.snap --warmup 30":      "--warmup",
		"good.toml --resume a.snap --trace a.snap":   "reads that file",
		"good.toml --resume unchecked.snap":          "--no-check",
		"junction --resume a.snap":                   "another scenario",
	} {
		if _, errs := crowdbench(t, 2, append([]string{"run"}, strings.Fields(args)...)...); !strings.Contains(errs, cause) {
			t.Errorf("%s: %s", args, errs)
		}
	}
	if after, _ := os.ReadFile("a.snap"); string(after) != string(whole) {
		t.Error("a run that failed has changed the snapshot")
	}
}
