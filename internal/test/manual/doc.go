// Package manual holds the tests of the documentation: its code compiles, its scenes load, its links
// and paths resolve, and its command lines parse. CONTRIBUTING.md says how to write a page that passes them.
package manual
