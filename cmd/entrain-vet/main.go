// Command entrain-vet reports game code that may give different bits on
// different machines. Run it on the packages that hold a game's rules:
//
//	entrain-vet ./...
//	entrain-vet -fix ./...
//	go vet -vettool="$(command -v entrain-vet)" ./...
//
// docs/determinism.md lists what it finds and how to excuse a line.
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/entrain/entrain/internal/determinism"
)

func main() { singlechecker.Main(determinism.Analyzer) }
