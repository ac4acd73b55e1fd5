//go:build !bullet

package main

import (
	"errors"

	"github.com/entrain/entrain/internal/cli/bench"
	"github.com/entrain/entrain/internal/cli/builtin"
)

func measureBulletAlone(builtin.Benchmark) (bench.Result, error) {
	return bench.Result{}, errors.New("this build lacks the tag bullet")
}
