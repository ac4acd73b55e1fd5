package store_test

import (
	"context"
	"fmt"

	"github.com/entrain/entrain/store"
)

// A writer who has missed a page can add no more.
func Example() {
	var logs store.Memory
	ctx := context.Background()
	first, _ := logs.Append(ctx, "harbour", 0, store.Page{Owner: "a", Fresh: true})
	_, _ = logs.Append(ctx, "harbour", first, store.Page{Owner: "b", Fresh: true})
	_, err := logs.Append(ctx, "harbour", first, store.Page{Owner: "a"})
	fmt.Println(err)
	// Output: another writer has added to the log
}
