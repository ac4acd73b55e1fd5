// Package viahelper registers a scene through another package.
package viahelper

import "github.com/entrain/entrain/internal/cli/gamesource/testdata/helper"

func init() { helper.Register("helper") }
