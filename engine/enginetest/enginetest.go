package enginetest

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/engine"
)

// Run runs each check as a subtest, and skips those that need what a registered engine does not claim.
func Run(t *testing.T, name string) {
	t.Helper()
	e, err := engine.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range checks() {
		t.Run(c.name, func(t *testing.T) {
			if reason := c.skipReason(e.Info()); reason != "" {
				t.Skip(reason)
			}
			if err := c.try(name, e.Info()); err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] for use outside a test. Its error has a line for each check that failed.
func Check(name string) error {
	e, err := engine.Lookup(name)
	if err != nil {
		return err
	}
	for _, c := range checks() {
		if c.skipReason(e.Info()) != "" {
			continue
		}
		if fault := c.try(name, e.Info()); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", c.name, fault))
		}
	}
	return err
}

type check struct {
	name  string
	needs engine.Features
	run   func(*fixture)
}

// exact is a pseudo-feature for the checks that need Info.Exact.
const exact engine.Features = 1 << 31

func checks() []check {
	return slices.Concat(worldChecks, contactChecks, shapeChecks(), dynamicsChecks, jointChecks, drivenChecks, surfaceChecks)
}

func (c check) skipReason(info engine.Info) string {
	if lacking := c.needs &^ exact &^ info.Features; lacking != 0 {
		return fmt.Sprintf("it does not claim %v", lacking)
	}
	if c.needs.Has(exact) && !info.Exact {
		return "it does not claim to be exact"
	}
	return ""
}

func (c check) try(name string, info engine.Info) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			f, ours := cause.(failure)
			if !ours {
				panic(cause)
			}
			err = f.error
		}
	}()
	c.run(newFixture(name, info))
	return nil
}
