package throng_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced  = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	inline  = regexp.MustCompile("`[^`]*`")
	link    = regexp.MustCompile(`\]\(([^)]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	dropped = regexp.MustCompile(`[^\pL\pN _-]`) // from a heading, to make its anchor
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func prose(t *testing.T, path string) string { return fenced.ReplaceAllString(read(t, path), "") }

func anchors(t *testing.T, path string) (all []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, path), -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkResolves(t *testing.T) {
	for _, page := range append(glob(t, "*.md"), glob(t, "docs/*.md")...) {
		for _, match := range link.FindAllStringSubmatch(inline.ReplaceAllString(prose(t, page), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			target := page
			file, anchor, _ := strings.Cut(match[1], "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, manual, _ := strings.Cut(read(t, "README.md"), "## Manual")
	for _, page := range glob(t, "docs/*.md") {
		if !strings.Contains(manual, "("+filepath.ToSlash(page)+")") {
			t.Errorf("the table of pages lacks %s", page)
		}
	}
}

func TestTheTutorialShowsItsExample(t *testing.T) {
	var program strings.Builder
	for _, path := range glob(t, "examples/tutorial/*.go") {
		program.WriteString(read(t, path))
	}
	shown := 0
	for _, block := range fenced.FindAllStringSubmatch(read(t, "docs/tutorial.md"), -1) {
		if block[1] != "go" {
			continue
		}
		for part := range strings.SplitSeq(block[2], "\n\n") {
			if shown++; !strings.Contains(program.String(), part) {
				t.Errorf("examples/tutorial does not have:\n%s", part)
			}
		}
	}
	if shown == 0 {
		t.Error("the tutorial shows no code")
	}
}
