// Package variable registers a scene in the value of a variable.
package variable

import "github.com/entrain/entrain/internal/cli/gamesource/testdata/helper"

var _ = helper.Register("variable")
