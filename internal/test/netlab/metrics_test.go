//go:build load

package netlab_test

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"

	"github.com/entrain/entrain/host"
)

const tickTimes = "entrain_tick_seconds"

// metrics is the page that Prometheus would read.
type metrics string

func scrape(server *host.Server) metrics {
	page := httptest.NewRecorder()
	server.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	return metrics(page.Body.String())
}

func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}

// value is NaN if the page lacks it.
func (m metrics) value(name string) float64 {
	if match := regexp.MustCompile(`(?m)^` + name + ` (.+)`).FindStringSubmatch(string(m)); match != nil {
		return number(match[1])
	}
	return math.NaN()
}

// histogram counts the times up to each bound, in seconds. The last bound is infinite.
type histogram struct {
	bounds, counts []float64
	sum            float64
}

func (m metrics) histogram(name string) histogram {
	h := histogram{sum: m.value(name + "_sum")}
	for _, bucket := range regexp.MustCompile(name+`_bucket\{le="(.+)"\} (.+)`).FindAllStringSubmatch(string(m), -1) {
		h.bounds, h.counts = append(h.bounds, number(bucket[1])), append(h.counts, number(bucket[2]))
	}
	return h
}

func (h histogram) since(earlier histogram) histogram {
	h.counts, h.sum = slices.Clone(h.counts), h.sum-earlier.sum
	for i, count := range earlier.counts {
		h.counts[i] -= count
	}
	return h
}

func (h histogram) total() float64 { return h.counts[len(h.counts)-1] }

// percentile returns the first bound that holds that many of every hundred.
func (h histogram) percentile(percent float64) float64 {
	return h.bounds[slices.IndexFunc(h.counts, func(count float64) bool { return 100*count >= percent*h.total() })]
}

func (h histogram) String() string {
	return fmt.Sprintf("%.0f with a mean of %.1f ms; 90%% within %.1f ms, 99%% within %.1f, 99.9%% within %.1f",
		h.total(), 1e3*h.sum/h.total(), 1e3*h.percentile(90), 1e3*h.percentile(99), 1e3*h.percentile(99.9))
}
