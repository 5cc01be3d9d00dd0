// Package report shows results to people: tables, plots and pages.
//
// A [Day] writes a plan as a summary, CSV, a workbook with the drivers' sheets, or a page.
// A [Page] holds any text, tables and charts in one HTML file that needs no network.
package report
