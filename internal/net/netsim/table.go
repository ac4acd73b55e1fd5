package netsim

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxColumns = 256 // later ones are ignored

// readText returns UTF-8 or UTF-16 text with no byte-order mark, and with "\n" ending its lines.
func readText(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("the file is over the limit of %d MiB", limit>>20)
	}
	text, _, err := transform.String(textunicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return "", err
	}
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the file is not text; save it as CSV or plain text, in UTF-8")
	}
	return strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text), nil
}

var (
	quoted       = regexp.MustCompile(`"[^"]*"`)
	spacedCells  = regexp.MustCompile(`\d +-?\d\S* +-?\d`)
	plainNumber  = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?$`)
	groupedWhole = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3}){2,}(\.\d+)?|,\d{3}\.\d+|(\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)$`)
	ambiguous    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

// findSeparator picks what sets a line's cells apart; ' ' stands for any run of white space.
// A comma comes last, since with the others it may be a decimal mark.
func findSeparator(line string) rune {
	bare := quoted.ReplaceAllString(strings.TrimSpace(line), "x")
	for _, separator := range ";|\t" {
		if strings.Count(bare, string(separator)) >= 2 {
			return separator
		}
	}
	if strings.Count(bare, ",") >= 2 && !spacedCells.MatchString(bare) {
		return ','
	}
	return ' '
}

// splitCells returns a line's cells without their quotes and padding.
func splitCells(line string, separator rune) []string {
	var cells []string
	start, inQuotes := 0, false
	for i, r := range line + "\n" {
		if r == '"' {
			inQuotes = !inQuotes
		}
		divides := r == separator || separator == ' ' && unicode.IsSpace(r)
		if i < len(line) && (inQuotes || !divides) {
			continue
		}
		if cell := strings.TrimSpace(line[min(start, i):i]); cell != "" || separator != ' ' {
			cells = append(cells, strings.TrimSpace(strings.Trim(cell, `"'`)))
		}
		start = i + len(string(r))
		if len(cells) == maxColumns {
			break
		}
	}
	return cells
}

var digitSpacing = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")

// parseNumber reads a number with either decimal mark, and with grouped digits where those leave no doubt.
// Its error completes a sentence about the cell.
func parseNumber(cell string) (float64, error) {
	text := strings.TrimSuffix(cell, "ms")
	if !plainNumber.MatchString(text) {
		text = digitSpacing.Replace(text)
		if ambiguous.MatchString(text) {
			return 0, fmt.Errorf("is %q, where the comma may mark thousands or decimals; save it with no grouping and a decimal point", cell)
		}
		if groupedWhole.MatchString(text) {
			text = strings.ReplaceAll(text, string(text[strings.IndexAny(text, ",.")]), "")
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !plainNumber.MatchString(text) {
		return 0, fmt.Errorf("is %.40q, which is not a number of milliseconds", cell)
	}
	return value, nil
}
