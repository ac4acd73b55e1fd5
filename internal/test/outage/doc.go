// Package outage holds the tests that kill, pause and starve real servers and real NATS nodes, on Linux
// and on loopback. They need the build tag "outage": see "make outage" and "make capacity".
package outage
