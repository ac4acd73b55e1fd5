package audit

import (
	"strings"
	"testing"
)

// reach adds all that a package imports, directly or through this module's other packages.
func (g graph) reach(pkg string, found map[string]bool) map[string]bool {
	for _, imported := range g[pkg] {
		if target, ours := within(imported); !found[imported] {
			found[imported] = true
			if ours {
				g.reach(target, found)
			}
		}
	}
	return found
}

func TestOnlyServersPayForWebRTCAndMetrics(t *testing.T) {
	packages := importsByPackage(t)
	for pkg, want := range map[string]bool{"host": true, "physics": false, "lab": false, "sector": false, "client": false, "web/wasm": false} {
		var heavy []string
		for imported := range packages.reach(pkg, map[string]bool{}) {
			if strings.Contains(imported, "/pion/") || strings.Contains(imported, "/prometheus/") || imported == "net/http" {
				heavy = append(heavy, imported)
			}
		}
		if len(heavy) > 0 != want {
			t.Errorf("%s imports %v", pkg, heavy)
		}
	}
}
