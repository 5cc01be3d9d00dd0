// Package districts routes deliveries: many stops with demands, vehicles of one
// capacity, one depot, and a city in districts.
//
// [Solve] is the entry point. It builds a first solution, by Clarke and Wright's savings,
// by Sweep or with the networks of package learned, and shortens it by local search for
// the time that is left. Package cvrp has the problem and its checker, and package
// routefile reads and writes files.
package districts
