// Package enginetest checks that an engine does what its Info claims.
//
// The checks use a world as a game would, and compare with analytic results. Their
// tolerances admit any sound solver at 60 Hz: they find what is missing or
// wrong, and do not grade accuracy.
package enginetest
