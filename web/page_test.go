package web_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/web"
)

func request(page http.Handler, method, path string, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, path, nil)
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	response := httptest.NewRecorder()
	page.ServeHTTP(response, r)
	return response
}

func TestMissingToolsAreNamedInTheLogAndThePage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	var log bytes.Buffer
	page := web.Handler(web.Config{Source: entrain.Source(), CacheDir: t.TempDir(), Log: slog.New(slog.NewTextHandler(&log, nil))})
	err := page.Wait(t.Context())
	if err == nil {
		t.Fatal("the page was built without tools")
	}
	response := request(page, http.MethodGet, "/")
	page.Close()
	if response.Code != http.StatusServiceUnavailable {
		t.Errorf("status %d, want 503", response.Code)
	}
	for place, text := range map[string]string{"error": err.Error(), "log": log.String(), "page": response.Body.String()} {
		for _, want := range []string{"npm is needed", "install Node.js", "go is needed", "install Go"} {
			if !strings.Contains(text, want) {
				t.Errorf("the %s does not say %q:\n%s", place, want, text)
			}
		}
	}
}

func TestOtherRequestsStartNoBuild(t *testing.T) {
	var log bytes.Buffer
	page := web.Handler(web.Config{Log: slog.New(slog.NewTextHandler(&log, nil))}) // a build would fail, and say so
	if got := request(page, http.MethodGet, "/go.mod").Code; got != http.StatusNotFound {
		t.Errorf("an unknown path got %d, want 404", got)
	}
	if got := request(page, http.MethodPost, "/").Code; got != http.StatusMethodNotAllowed {
		t.Errorf("a POST got %d, want 405", got)
	}
	page.Close()
	if log.Len() > 0 {
		t.Errorf("a build ran: %s", &log)
	}
}
