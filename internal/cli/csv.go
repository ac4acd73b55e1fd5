package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
)

// bodyTable is a CSV file whose rows are a time, a body's name, and numbers.
type bodyTable struct {
	file   *os.File
	writer *csv.Writer
	row    []string
}

func createBodyTable(path string, numberColumns ...string) (*bodyTable, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write the CSV file: %w", err)
	}
	t := &bodyTable{file: file, writer: csv.NewWriter(file)}
	_ = t.writer.Write(append([]string{"time", "body"}, numberColumns...)) // an error sticks, and close reports it
	return t, nil
}

func (t *bodyTable) add(seconds float64, body string, numbers ...float32) error {
	t.row = append(t.row[:0], strconv.FormatFloat(seconds, 'f', -1, 64), escapeFormula(body))
	for _, n := range numbers {
		t.row = append(t.row, strconv.FormatFloat(float64(n), 'g', -1, 32))
	}
	return t.writer.Write(t.row)
}

// close returns the error of the work that filled the table, or else that of finishing the file.
func (t *bodyTable) close(workErr error) error {
	t.writer.Flush()
	if err := errors.Join(t.writer.Error(), t.file.Close()); err != nil {
		return fmt.Errorf("cannot write the CSV file: %w", err)
	}
	return workErr
}

// escapeFormula puts an apostrophe before a cell that a spreadsheet would run as a formula.
func escapeFormula(cell string) string {
	if start := strings.TrimLeftFunc(cell, unicode.IsSpace); strings.IndexAny(start, "=+-@") == 0 || start != cell {
		return "'" + cell
	}
	return cell
}
