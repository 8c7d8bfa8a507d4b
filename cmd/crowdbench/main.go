// Crowdbench runs, checks and times Throng scenarios. Given nothing, it runs a battle of
// 50,000 agents. It is described in docs/crowdbench.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/throng/throng/scenario"
)

// commands is the command line. A command's Run method may ask for a context.Context,
// which Ctrl-C cancels, and for the *console.
type commands struct {
	Demo    demoCmd    `cmd:"" default:"withargs" help:"Run a battle of 50,000 agents on a generated map (the default)."`
	Run     runCmd     `cmd:"" help:"Run a scenario, time it and check its expectations."`
	View    viewCmd    `cmd:"" help:"Show a scenario in a browser, and give it orders."`
	Bench   benchCmd   `cmd:"" help:"Run the benchmark suite."`
	Path    pathCmd    `cmd:"" help:"Find the paths of a Moving AI scenario, and print their lengths and times."`
	Sweep   sweepCmd   `cmd:"" help:"Check many scenarios, under other seeds, tick rates and orientations."`
	Record  recordCmd  `cmd:"" help:"Record a scenario as a replay."`
	Replay  replayCmd  `cmd:"" help:"Play a replay, and check its hashes."`
	Compare compareCmd `cmd:"" help:"Name the first tick, agent and field in which two replays differ."`
	Verify  verifyCmd  `cmd:"" help:"Check that this machine computes the same bits as every other."`
}

// Exit statuses.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// errFailed is wrapped by the error of a command whose input was good and whose check failed.
var errFailed = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(execute(ctx, os.Args[1:], &console{out: os.Stdout, err: os.Stderr}))
}

// execute runs a command line and returns the exit status.
func execute(ctx context.Context, args []string, to *console) int {
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("crowdbench"),
		kong.Description("Runs, checks and times crowd simulations."),
		kong.Writers(to.out, to.err),
		kong.Exit(func(int) { helped = true }),
		kong.Vars{"builtins": strings.Join(scenario.Builtins(), ", "), "profiles": profileNames()},
		kong.Bind(to),
		kong.BindFor(ctx),
	)
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		to.warn(fmt.Errorf("%w (see crowdbench --help)", err))
		return exitBadInput
	}
	switch err := command.Run(); {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		to.warn(errors.New("interrupted"))
		return exitInterrupted
	case errors.Is(err, errFailed):
		to.warn(err)
		return exitFailed
	default:
		to.warn(err)
		return exitBadInput
	}
}

// console is where a command writes: results to out, and all else to err.
type console struct{ out, err io.Writer }

func (c *console) warn(err error) { fmt.Fprintln(c.err, "crowdbench:", err) }

func (c *console) json(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// progress returns a bar that shows only on a terminal, and leaves no trace when it is cleared.
func (c *console) progress(total int, description string) *progressbar.ProgressBar {
	file, isFile := c.err.(*os.File)
	return progressbar.NewOptions(max(total, 1),
		progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetWriter(c.err),
		progressbar.OptionSetDescription(description),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}
