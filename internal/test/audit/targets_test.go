//go:build targets

package audit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/cli/toolchain"
)

// target is one way to compile the simulation.
type target struct {
	name string
	env  []string
}

var (
	amd64v1  = target{"amd64-v1", []string{"GOOS=linux", "GOARCH=amd64", "GOAMD64=v1"}}
	amd64v3  = target{"amd64-v3", []string{"GOOS=linux", "GOARCH=amd64", "GOAMD64=v3"}}
	purego   = target{"purego", []string{"GOOS=linux", "GOARCH=amd64", "GOAMD64=v1", "GOFLAGS=" + os.Getenv("GOFLAGS") + " -tags=purego"}}
	arm64    = target{"arm64", []string{"GOOS=linux", "GOARCH=arm64"}}
	wasm     = target{"wasm", []string{"GOOS=js", "GOARCH=wasm"}}
	wasmSIMD = target{"wasm-simd", []string{"GOOS=js", "GOARCH=wasm", "GOTOOLCHAIN=" + toolchain.SIMD}}
)

// command returns a command that runs at the repository's root, set up for the target.
func (target target) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), target.env...)
	return cmd
}

// goTool runs the go command for the target, and returns all that it prints.
func (target target) goTool(t *testing.T, args ...string) string {
	t.Helper()
	out, err := target.command(t, "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: go %s: %v\n%s", target.name, strings.Join(args, " "), err, out)
	}
	return string(out)
}

// deterministic lists the packages of this module that a simulated tick can reach.
func (target target) deterministic(t *testing.T) []string {
	t.Helper()
	return strings.Fields(target.goTool(t, "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}",
		"./internal/cli/builtin", "./internal/match/timeline"))
}

// need returns the path of a program. Without it the test is skipped, or fails in CI.
func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return path
}

// runner returns the program that runs the target's binaries here, or "" if they run directly.
func (target target) runner(t *testing.T) string {
	switch {
	case target.name == wasm.name || target.name == wasmSIMD.name:
		root, err := target.command(t, "go", "env", "GOROOT").Output()
		if err != nil {
			t.Fatalf("%s: the toolchain is not to be had: %v", target.name, err)
		}
		return need(t, "node") + " " + filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec_node.js")
	case target.name == arm64.name && runtime.GOOS+"/"+runtime.GOARCH != "linux/arm64":
		return need(t, "qemu-aarch64")
	case target.name != arm64.name && runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64":
		return need(t, "qemu-x86_64")
	}
	return ""
}

func TestGoldenHashesHoldOnEveryTarget(t *testing.T) {
	for _, target := range []target{amd64v1, amd64v3, purego, arm64, wasm, wasmSIMD} {
		t.Run(target.name, func(t *testing.T) {
			t.Parallel()
			out := target.goTool(t, "test", "-count=1", "-vet=off", "-v", "-exec="+target.runner(t),
				"-run=^(TestGoldenHashes|TestImportIsGolden)$", "./internal/cli/builtin", "./internal/scenefile/gltf")
			if !strings.Contains(out, "--- PASS: TestGoldenHashes/arena") || !strings.Contains(out, "--- PASS: TestImportIsGolden") {
				t.Fatalf("the golden hashes were not checked:\n%s", out)
			}
		})
	}
}

func TestVectorKernelsGiveTheBitsOfTheirSource(t *testing.T) {
	for _, target := range []target{arm64, wasmSIMD} {
		t.Run(target.name, func(t *testing.T) {
			t.Parallel()
			const test = "TestEveryTargetGivesTheBitsOfTheSource"
			out := target.goTool(t, "test", "-count=1", "-vet=off", "-v", "-short", "-exec="+target.runner(t), "-run=^"+test+"$", "./physics/internal/solver")
			if !strings.Contains(out, "--- PASS: "+test) || !strings.Contains(out, "vector kernels: true") {
				t.Fatalf("the vector kernels were not checked:\n%s", out)
			}
		})
	}
}

func TestAnalyzerPassesDeterministicPackages(t *testing.T) {
	analyzer := filepath.Join(t.TempDir(), "entrain-vet")
	target{name: "native"}.goTool(t, "build", "-o", analyzer, "./cmd/entrain-vet")
	for _, target := range []target{amd64v1, purego, arm64, wasm} {
		args := append([]string{"-test=false"}, target.deterministic(t)...)
		if out, err := target.command(t, analyzer, args...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", target.name, err, out)
		}
	}
	out, err := amd64v1.command(t, "go", "vet", "-vettool="+analyzer, fusingSample).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "may fuse") {
		t.Errorf("as a vet tool, the analyzer missed a planted fault: %v\n%s", err, out)
	}
}
