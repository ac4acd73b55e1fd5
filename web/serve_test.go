package web

import "testing"

func TestAcceptsGzip(t *testing.T) {
	for header, want := range map[string]bool{
		"":                     false,
		"br":                   false,
		"gzip":                 true,
		"br, GZIP":             true,
		"br;q=1, gzip ; q=0.5": true,
		"gzip;q=0":             false,
		"gzip; q=0.000, br":    false,
	} {
		if got := acceptsGzip(header); got != want {
			t.Errorf("%q: got %v, want %v", header, got, want)
		}
	}
}
