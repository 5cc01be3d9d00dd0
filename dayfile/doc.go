// Package dayfile reads and writes days and plans.
//
// [Load] and [Read] take a day as JSON, and [LoadTables] takes one from CSV or
// XLSX tables as planners save them. They guess nothing: a day comes back
// complete and valid, or the error lists all that is wrong with it, by record
// and field. docs/files.md describes the formats.
//
// The JSON reader follows the json tags of freight's types, so a new field tagged
// omitzero needs nothing here. A new column is a line in columns.go.
package dayfile
