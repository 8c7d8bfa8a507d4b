// Package flow leads crowds across a terrain.Map with flow fields, at any angle.
//
// A [Router] serves many orders on a map that keeps changing. A search over the portals between
// sectors finds each route, and only the sectors where someone asks the way get a field. A [Field]
// covers the whole map for one set of goals.
//
// The package knows nothing of agents: it maps points to a [Heading]. Its results are the same
// on every machine, and for any number of workers.
package flow
