// Package roads gives a day real road times in place of the built-in estimate.
//
// A [Matrix] reads them from a CSV or XLSX file, by the places' names. An [OSRM]
// asks a routing server, by the places' positions, and keeps its answers on
// disk. Both take a day's Sites and return what its Roads field holds. A
// [Source] serves sites that come one by one. [ParseSpeeds] reads speed factors
// by time of day.
package roads
