package cluster_test

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/store/cluster"
)

func TestABadURLIsRefusedWithoutShowingItsPassword(t *testing.T) {
	for _, password := range []string{"secret%zz", "secret/x", "secret#x", "secret,x"} {
		_, err := cluster.Connect(t.Context(), "nats://user:"+password+"@127.0.0.1:1")
		if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "not valid") {
			t.Errorf("with %q the error is %v", password, err)
		}
	}
}
