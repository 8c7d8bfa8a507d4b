// Package throng is a crowd and RTS simulation kernel. It has no code of its own: start with package kernel,
// and with docs/tutorial.md.
//
//   - [github.com/throng/throng/kernel] is the World that a game holds: agents, orders, the tick and snapshots.
//   - [github.com/throng/throng/terrain] is the ground, and the packages below it read map files.
//   - [github.com/throng/throng/geom] has points and rectangles.
//   - [github.com/throng/throng/ai] and the packages below it decide what agents do.
//   - [github.com/throng/throng/viewer] shows a World in a browser.
//   - [github.com/throng/throng/wire] and [github.com/throng/throng/replay] send and record orders.
//
// A World is made of flow, grid, orca, steer, boids, influence and nav, each of which also works alone.
package throng
