// Package traffic tests what exact neighbourhoods cost: the bytes of the built-in scenes, and the fallback to
// streamed state where a budget, a link or a client's processor has no room. The flag -long runs every case in full.
package traffic
