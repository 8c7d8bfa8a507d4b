package soa

// Runner is the parallel-for that Throng's packages take.
type Runner interface {
	// Workers is the most jobs that run at once, and so the number of scratch areas needed.
	Workers() int
	// For calls job once for each chunk in [0, chunks) and returns when all are done.
	// No two calls with the same worker, which is below Workers, overlap.
	For(chunks int, job func(chunk, worker int))
}

// Serial is a Runner that does all work on the calling goroutine.
type Serial struct{}

// Workers returns 1.
func (Serial) Workers() int { return 1 }

// For runs the chunks in order.
func (Serial) For(chunks int, job func(chunk, worker int)) {
	for chunk := range chunks {
		job(chunk, 0)
	}
}

// Chunks returns how many chunks of the given size cover n rows.
func Chunks(n, size int) int { return (n + size - 1) / size }

// Span returns the rows [lo, hi) that a chunk of the given size covers, out of n.
func Span(chunk, size, n int) (lo, hi int) { return chunk * size, min((chunk+1)*size, n) }
