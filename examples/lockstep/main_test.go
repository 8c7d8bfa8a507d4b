package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("LOCKSTEP_PEER") != "" {
		main()
		return
	}
	m.Run()
}

func lockstep(t *testing.T, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	command.Env = append(os.Environ(), "LOCKSTEP_PEER=1")
	return command
}

// startHost returns its address, and a function that waits for the rest of what it prints.
func startHost(t *testing.T, args ...string) (address string, wait func() (string, error)) {
	host := lockstep(t, append(args, "-listen", "127.0.0.1:0", "-workers", "1", "-join-at", "20", "-ticks", "60")...)
	pipe, err := host.StdoutPipe()
	if host.Stderr = host.Stdout; err != nil || host.Start() != nil {
		t.Fatal("the host does not start", err)
	}
	lines := bufio.NewReader(pipe)
	first, _ := lines.ReadString('\n')
	address, ok := strings.CutPrefix(strings.TrimSpace(first), "host: listening on ")
	if !ok {
		t.Fatal(first)
	}
	return address, func() (string, error) {
		rest, _ := io.ReadAll(lines)
		return string(rest), host.Wait()
	}
}

func TestTwoProcessesStayInStep(t *testing.T) {
	out, err := lockstep(t, "-workers", "2").CombinedOutput()
	ends := regexp.MustCompile(`in step at tick 400 with (\d+) units left, hash (\w+); sent (\d+) bytes`).FindAllStringSubmatch(string(out), -1)
	if err != nil || len(ends) != 2 || ends[0][2] != ends[1][2] || !strings.Contains(string(out), "joined at tick 100") {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, end := range ends {
		left, _ := strconv.Atoi(end[1])
		sent, _ := strconv.Atoi(end[3])
		if empty := 304 * headerSize; left == 2*armySize || sent <= empty || sent > 300*100 {
			t.Errorf("want a fight, and turns with orders alone:\n%s", out)
		}
	}
}

func TestAnotherSimulationVersionIsRefused(t *testing.T) {
	address, wait := startHost(t)
	out, err := lockstep(t, "-join", address, "-claim-version", "0").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "and this one 0") {
		t.Errorf("%v\n%s", err, out)
	}
	if out, err := lockstep(t, "-join", address).CombinedOutput(); err != nil {
		t.Fatalf("the next guest: %v\n%s", err, out)
	}
	if out, err := wait(); err != nil || !strings.Contains(out, "refused a guest: the other peer has simulation version 0") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestADesyncIsCaughtAndTraced(t *testing.T) {
	paths := [2]string{filepath.Join(t.TempDir(), "host"), filepath.Join(t.TempDir(), "guest")}
	address, wait := startHost(t, "-record", paths[0])
	guestOut, guestErr := lockstep(t, "-join", address, "-meddle-at", "40", "-record", paths[1]).CombinedOutput()
	hostOut, hostErr := wait()
	if both := hostOut + string(guestOut); hostErr == nil || guestErr == nil || strings.Count(both, "desync at tick 40") != 2 {
		t.Fatal(both)
	}
	var replays [2]*replay.Replay
	for i, path := range paths {
		var err error
		if replays[i], err = replay.Open(path); err != nil {
			t.Fatal(err)
		}
		defer replays[i].Close()
	}
	d, err := replay.Compare(replays[0], replays[1], func(r *replay.Replay) (*kernel.World, error) {
		g, err := openGame(r.Start(), 1)
		return g.World, err
	})
	if err != nil || d == nil || d.Tick != 41 || d.SeenAt != 41 || d.Difference.Field != "health" || d.Difference.Agent == 0 {
		t.Errorf("%v, %v", d, err)
	}
}
