// Package sim is the world in which trucks work: generated days, the simulated
// clock, the event log and the KPIs.
//
// It also holds the direct engine, [Run], which carries messages between the
// board and the trucks by plain calls. Package actors carries the same messages
// between actors, and gives the same plan byte for byte.
package sim
