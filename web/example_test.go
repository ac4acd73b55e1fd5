package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/web"
)

// The page can be mounted under any prefix, beside "ws" and "sectors".
func ExampleHandler() {
	page := web.Handler(web.Config{Source: entrain.Source()})
	defer page.Close()
	mux := http.NewServeMux()
	mux.Handle("/play/", http.StripPrefix("/play", page))

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/play/no-such-file", nil))
	fmt.Println(response.Code)
	// Output: 404
}
