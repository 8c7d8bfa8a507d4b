package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/throng/throng/perf"
	webpage "github.com/throng/throng/perf/report"
)

type reportFlags struct {
	Report  pagePath `placeholder:"FILE.html" help:"Also write charts to one web page (without a file: report.html)."`
	Compare []string `placeholder:"FILE.json" help:"Set the saved --json of other machines beside this one in the report."`
	NoRun   bool     `help:"Report on the saved files alone."`
}

// pagePath is the value of a flag that may stand alone, even before the name of a benchmark.
type pagePath string

var _ kong.MapperValue = new(pagePath)

// Decode takes the next argument only if it looks like a path.
func (p *pagePath) Decode(ctx *kong.DecodeContext) error {
	next := ctx.Scan.Peek()
	if *p = "report.html"; next.Type == kong.FlagValueToken || next.IsValue() && strings.ContainsAny(next.String(), `./\`) {
		return ctx.Scan.PopValueInto("path", (*string)(p))
	}
	return nil
}

// prepare reads the saved files and opens the page before any time goes on benchmarks. It returns what finishes the page.
func (f *reportFlags) prepare(files *outputs, to *console) (finish func(perf.Summary) error, err error) {
	if f.Report == "" && f.Compare != nil || f.NoRun && f.Compare == nil {
		return nil, errors.New("--compare needs --report, and --no-run needs both")
	}
	if strings.EqualFold(filepath.Ext(string(f.Report)), ".json") {
		return nil, fmt.Errorf("--report names the page to write, not %s: saved results go with --compare", f.Report)
	}
	var saved []webpage.Source
	for _, path := range f.Compare {
		summary, err := perf.LoadSummary(path)
		if err != nil {
			return nil, err
		}
		saved = append(saved, webpage.Source{Name: f.nameOf(path), Summary: summary})
	}
	files.inputs = f.Compare
	page, err := files.create("--report", string(f.Report))
	return func(own perf.Summary) error {
		if len(own.Results) > 0 {
			saved = append([]webpage.Source{{Name: "this machine", Summary: own}}, saved...)
		}
		if page == nil || saved == nil {
			return nil
		}
		if err := webpage.Write(page, saved); err != nil {
			return fmt.Errorf("--report: %w", err)
		}
		if err := files.commit(); err != nil {
			return err
		}
		fmt.Fprintln(to.err, "wrote", f.Report)
		return nil
	}, err
}

// nameOf calls a machine by its file, with the folder if another file has the same name.
func (f *reportFlags) nameOf(path string) string {
	name := filepath.Base(path)
	for _, other := range f.Compare {
		if other != path && filepath.Base(other) == name {
			name = filepath.Join(filepath.Base(filepath.Dir(path)), name)
		}
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
