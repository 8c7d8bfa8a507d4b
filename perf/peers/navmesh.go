package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
	"github.com/throng/throng/perf"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

// meshJob is one map or level, with the ways to bake it. Without pairs, it takes random ones that Detour connects.
type meshJob struct {
	ours   func() (*mesh.Mesh, error)
	theirs func(partition) detourMesh
	pairs  [][2]mesh.Point
}

const meshQueries = 200

func loadMeshJob(path string) (job meshJob, err error) {
	if strings.EqualFold(filepath.Ext(path), ".obj") {
		level, err := obj.Load(path)
		job.ours = func() (*mesh.Mesh, error) { return mesh.Bake(level, mesh.BakeConfig{}) }
		job.theirs = func(by partition) detourMesh { return recastLevel(level, by) }
		return job, err
	}
	ground, err := movingai.Load(path)
	if err != nil {
		return job, err
	}
	job.ours = func() (*mesh.Mesh, error) { return mesh.FromTerrain(ground, terrain.Ground, 0) }
	job.theirs = func(by partition) detourMesh { return recastCells(ground, by) }
	problems, err := movingai.LoadProblems(path + ".scen")
	for i := 0; i < len(problems); i += len(problems)/meshQueries + 1 {
		p := problems[i]
		job.pairs = append(job.pairs, [2]mesh.Point{{Vec2: ground.CellCenter(p.Start)}, {Vec2: ground.CellCenter(p.Goal)}})
	}
	return job, err
}

func runMeshes(out io.Writer, paths []string) error {
	if len(paths) == 0 {
		return errors.New("-mesh needs a .obj level, or a .map with its .map.scen beside it")
	}
	fmt.Fprintf(out, "%s, one thread\n\n%-22s %35s %32s\n%-22s %9s %8s %7s %8s %7s %7s %7s %8s\n", perf.ThisMachine().CPU,
		"", "ms to bake", "µs a path", "", "watershed", "monotone", "Throng", "speed-up", "Detour", "Throng", "faster", "length")
	for _, path := range paths {
		job, err := loadMeshJob(path)
		if err != nil {
			return err
		}
		r, err := job.compare()
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintf(out, "%-22s %9.1f %8.1f %7.1f %8.2f %7.1f %7.1f %7.2f %8.3f\n", filepath.Base(path), 1e3*r.watershed, 1e3*r.monotone,
			1e3*r.bake, min(r.watershed, r.monotone)/r.bake, 1e6*r.detour, 1e6*r.query, r.detour/r.query, r.length)
	}
	return nil
}

// meshResult is in seconds, but for length: that of our paths as a share of Detour's.
type meshResult struct{ watershed, monotone, bake, detour, query, length float64 }

// fastest runs the jobs turn by turn, and keeps the best time of each. A slow job runs only once.
func fastest(rounds int, jobs map[*float64]func()) {
	for round := range rounds {
		for best, job := range jobs {
			if round == 0 || *best < 1 {
				start := time.Now()
				job()
				if took := time.Since(start).Seconds(); round == 0 || took < *best {
					*best = took
				}
			}
		}
	}
}

func (job *meshJob) compare() (r meshResult, err error) {
	var ours *mesh.Mesh
	var theirs detourMesh
	defer func() { theirs.close() }()
	fastest(5, map[*float64]func(){
		&r.watershed: func() { theirs.close(); theirs = job.theirs(watershed) },
		&r.monotone:  func() { job.theirs(monotone).close() },
		&r.bake:      func() { ours, err = job.ours() },
	})
	if err != nil {
		return r, err
	} else if theirs.handle == nil {
		return r, errors.New("recast cannot bake it")
	}
	pairs := job.pairs
	if pairs == nil {
		pairs = randomPairs(theirs.middles(), 4*meshQueries)
	}
	// Only pairs that both sides join are timed: for any other, Detour searches all that it can reach.
	query, lengths, joined := ours.NewQuery(), make([]float32, len(pairs)), pairs[:0:0]
	theirs.findPaths(pairs, lengths)
	var theirSum, ourSum float64
	for i, p := range pairs {
		if path := query.Find(p[0], p[1]); lengths[i] >= 0 && path.Status == mesh.Reached {
			joined, theirSum, ourSum = append(joined, p), theirSum+float64(lengths[i]), ourSum+float64(path.Cost)
		}
	}
	if len(joined) == 0 {
		r.detour, r.query, r.length = math.NaN(), math.NaN(), math.NaN()
		return r, nil
	}
	fastest(9, map[*float64]func(){
		&r.detour: func() { theirs.findPaths(joined, lengths) },
		&r.query: func() {
			for _, p := range joined {
				query.Find(p[0], p[1])
			}
		},
	})
	r.detour, r.query, r.length = r.detour/float64(len(joined)), r.query/float64(len(joined)), ourSum/theirSum
	return r, nil
}

func randomPairs(points []mesh.Point, count int) [][2]mesh.Point {
	random, pairs := rand.New(rand.NewPCG(1, 1)), make([][2]mesh.Point, count)
	for i := range pairs {
		pairs[i] = [2]mesh.Point{points[random.IntN(len(points))], points[random.IntN(len(points))]}
	}
	return pairs
}
