package determinism

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

func TestProductsAndTheirFixes(t *testing.T) {
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), Analyzer, "floats")
}

func TestSourcesAndExemptions(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), Analyzer, "sources", "escapes")
}
