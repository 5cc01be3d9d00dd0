// Package dayfile reads and writes days and plans.
//
// [Load] and [Read] take a day as JSON. They guess nothing: a day comes back
// complete and valid, or the error lists all that is wrong with it, by record
// and field. docs/files.md describes the formats.
package dayfile
