// Package audit holds the tests of the repository as a whole: the order of its
// packages and, with the build tag "targets", its determinism on every target.
package audit
