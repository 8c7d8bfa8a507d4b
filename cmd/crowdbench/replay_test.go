package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func lastHash(out string) string { return regexp.MustCompile(`[0-9a-f]{16}`).FindString(out) }

func TestRecordReplayAndCompare(t *testing.T) {
	inFolder(t)
	ran, _ := crowdbench(t, 0, "run", "good.toml", "--json")
	recorded, _ := crowdbench(t, 0, "record", "good.toml", "a.replay")
	if err := os.WriteFile("good.toml", []byte(strings.Replace(walk, "[0, 5]", "[0, 6]", 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	played, _ := crowdbench(t, 0, "replay", "a.replay", "--isa", "portable", "--workers", "3")
	if hash := lastHash(recorded); hash == "" || !strings.Contains(ran, hash) || lastHash(played) != hash {
		t.Error(ran, recorded, played)
	}
	if out, _ := crowdbench(t, 0, "replay", "a.replay", "--until", "7", "--save", "7.save"); !strings.Contains(out, "tick 0 to 7:") {
		t.Error(out)
	}
	crowdbench(t, 0, "compare", "a.replay", "a.replay")
	crowdbench(t, 0, "record", "good.toml", "b.replay", "--ticks", "20")
	if out, _ := crowdbench(t, 1, "compare", "a.replay", "b.replay"); !strings.Contains(out, "part at tick 1\n") || !strings.Contains(out, "1v1") {
		t.Error(out)
	}
	for _, args := range [][]string{
		{"replay", "good.toml"}, {"replay", "a.replay", "--until", "101"}, {"replay", "a.replay", "--save", "a.replay"},
		{"record", "good.toml", "good.toml"}, {"compare", "a.replay", "missing"},
	} {
		crowdbench(t, 2, args...)
	}
	if err := os.Truncate("a.replay", sizeOf(t, "a.replay")-20); err != nil {
		t.Fatal(err)
	}
	if _, errs := crowdbench(t, 0, "replay", "a.replay"); !strings.Contains(errs, "never closed") {
		t.Error(errs)
	}
}

func sizeOf(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return info.Size()
}

func TestScenariosWithTimedEditsAndInfluenceReplay(t *testing.T) {
	file := t.TempDir() + "/replay"
	for _, name := range []string{"crowd-edits", "crowd-influence"} {
		recorded, _ := crowdbench(t, 0, "record", "../../scenario/golden/"+name+".toml", file)
		if played, _ := crowdbench(t, 0, "replay", file); lastHash(played) != lastHash(recorded) {
			t.Error(recorded, played)
		}
	}
}
