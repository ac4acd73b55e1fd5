// Package disk keeps a server's sectors in a folder, as one bbolt file.
package disk
