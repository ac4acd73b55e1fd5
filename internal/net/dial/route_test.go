package dial

import (
	"errors"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/net/rendezvous"
)

func TestARouteIsTriedThroughAnOutageButNotAfterAMistake(t *testing.T) {
	const second = time.Second
	down := errors.New("nobody is hosting")
	for _, test := range []struct {
		fault              error
		outage, took, left time.Duration // left is 0 for a failure
	}{
		{down, 0, 0, 30 * second},
		{down, 10 * second, 10 * second, 20 * second},
		{down, 29 * second, 29 * second, 5 * second},
		{down, time.Hour, 30 * second, 0},
		{&net.DNSError{IsTemporary: true}, 2 * second, 2 * second, 28 * second},
		{&net.DNSError{IsNotFound: true}, time.Hour, 0, 0},
		{rendezvous.ErrNotAService, time.Hour, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			_, left, err := retry(t.Context(), 30*second, func() (Route, error) {
				if time.Since(began) < test.outage {
					return nil, test.fault
				}
				return udpRoute{}, nil
			})
			if took := time.Since(began); took != test.took || left != test.left || errors.Is(err, test.fault) != (test.left == 0) {
				t.Errorf("%+v: after %v, %v is left: %v", test, took, left, err)
			}
		})
	}
}
