// Package web serves the browser client: the Go client compiled to WebAssembly,
// and the page that draws it with three.js.
//
// The page is built on first use, into the user's cache, which needs go and npm
// on the PATH. Every package that registered a game or a scene while the program
// started is compiled in, so a user's own game is served like a built-in one. Such
// a package must not be package main, and must compile for GOOS=js.
//
// The page expects a WebSocket at "ws" and the list of sectors at "sectors",
// beside its own address. Package host provides both.
package web
