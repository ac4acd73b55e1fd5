// Package plural words a count for the commands' output and reports.
package plural

import "fmt"

// Count puts a number before a noun, in the plural if need be.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
