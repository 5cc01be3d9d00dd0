// Package table reads CSV, TSV and XLSX files as people save them.
//
// [Load] finds the separator or the sheet, and the header under any title. It
// gives rows of text, numbered as a spreadsheet shows them. A [Parser] turns a
// column's cells into numbers and times. A cell that could mean two things, such
// as 1,234 or 01/02/2024, is settled by an option or by the other cells, and is
// otherwise refused.
//
// The package knows nothing of days or orders.
package table
