//go:build targets

package audit

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const (
	fusingSample = "./internal/test/audit/testdata/fusing"
	castSample   = "./internal/test/audit/testdata/cast"
)

// fused matches the fused multiply-adds of amd64 and arm64, scalar and vector.
var fused = regexp.MustCompile(`\b(V?FN?M(ADD|SUB)[0-9]*[SDP]+|VFML[AS])\b`)

// fusedInstructions returns those in the packages' compiled Go and in their assembly files.
// It reads the compiler's listing, because go tool objdump misreads them on amd64.
func (target target) fusedInstructions(t *testing.T, packages ...string) []string {
	listing := target.goTool(t, append([]string{"build", "-gcflags=-S"}, packages...)...)
	if !strings.Contains(listing, "STEXT") {
		t.Fatalf("%s: the compiler listed no code", target.name)
	}
	files := target.goTool(t, append([]string{"list", "-f", `{{range .SFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`}, packages...)...)
	for name := range strings.Lines(files) {
		assembly, err := os.ReadFile(strings.TrimSpace(name))
		if err != nil {
			t.Fatal(err)
		}
		listing += string(assembly)
	}
	var found []string
	for line := range strings.Lines(listing) {
		if strings.Contains(line, "FM") || strings.Contains(line, "FNM") { // Much quicker than the pattern alone.
			if fused.MatchString(line) {
				found = append(found, line)
			}
		}
	}
	return found
}

func TestNoMultiplyIsFused(t *testing.T) {
	for _, target := range []target{amd64v3, arm64} {
		t.Run(target.name, func(t *testing.T) {
			t.Parallel()
			if found := target.fusedInstructions(t, fusingSample); len(found) != 2 {
				t.Fatalf("want the 2 planted instructions, found %q", found)
			}
			if found := target.fusedInstructions(t, append(target.deterministic(t), castSample)...); len(found) > 0 {
				t.Errorf("cast the products behind these instructions:\n%s", strings.Join(found, ""))
			}
		})
	}
}
