// Package dial gets a client's datagrams to a server, which an address or an invite names.
package dial

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/entrain/entrain/internal/net/identity"
	"github.com/entrain/entrain/internal/net/link"
	"github.com/entrain/entrain/internal/net/rendezvous"
	"github.com/entrain/entrain/internal/net/transport/address"
)

const scheme = "entrain://"

// Target names a server.
type Target struct {
	Address string // HOST:PORT of the server or, if there is a room, of the rendezvous
	Room    string
	Key     []byte // nil if it is not known
}

// Parse reads HOST:PORT, or an invite: entrain://HOST:PORT/KEY or entrain://HOST:PORT/ROOM/KEY.
func Parse(text string) (t Target, err error) {
	rest, isInvite := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), scheme)
	parts := strings.Split(strings.TrimSuffix(rest, "/"), "/")
	t.Address = parts[0]
	if !isInvite {
		t.Address = strings.TrimSpace(text)
	}
	host, portText, err := net.SplitHostPort(t.Address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	switch {
	case err != nil || portErr != nil || strings.ContainsAny(host, "/# \t\r\n"):
		return t, fmt.Errorf("a server is HOST:PORT, such as %s, or an invite that starts with %s", address.Default, scheme)
	case port == 0:
		return t, fmt.Errorf("the address %q needs the server's port, not 0", t.Address)
	case !isInvite:
		return t, nil
	case len(parts) == 3:
		t.Room = parts[1]
		if len(t.Room) != rendezvous.RoomLength || strings.Trim(t.Room, "abcdefghijklmnopqrstuvwxyz234567") != "" {
			return t, errors.New("the invite is damaged: its room is not one that a server prints")
		}
	case len(parts) != 2:
		return t, errors.New("the invite is cut short, or has too many parts")
	}
	t.Key, err = identity.Parse(parts[len(parts)-1])
	if err != nil {
		return t, fmt.Errorf("the invite is cut short or damaged: %w", err)
	}
	return t, nil
}

// Invite formats the target, which must have a key, as an invite.
func (t Target) Invite() string {
	if t.Room == "" {
		return scheme + t.Address + "/" + identity.Format(t.Key)
	}
	return scheme + t.Address + "/" + t.Room + "/" + identity.Format(t.Key)
}

// Name describes the target for logs. It omits the room and the key, which would let a reader join.
func (t Target) Name() string {
	if t.Room != "" {
		return "the host at the rendezvous " + t.Address
	}
	return t.Address
}

// Trust implements trust on first use: a target with no key gets the stored one. The caller passes the result of
// connecting to finish, which stores a new key or explains a changed one. Nothing is stored without a file, or for
// loopback, where nobody can intercept and many servers use one port in turn.
func (t *Target) Trust(known identity.KnownServers) (finish func(key []byte, err error) error, err error) {
	host, _, _ := net.SplitHostPort(t.Address)
	ip, _ := netip.ParseAddr(host)
	if known == "" || t.Key != nil || host == "" || host == "localhost" || ip.IsLoopback() || ip.IsUnspecified() {
		return func(_ []byte, err error) error { return err }, nil
	}
	t.Key, err = known.Key(t.Address)
	isNew := t.Key == nil
	return func(key []byte, err error) error {
		switch {
		case errors.Is(err, link.ErrWrongKey):
			return fmt.Errorf("%w: it has changed since the first visit, so someone may be posing as the server. "+
				"If its owner did change it, remove the line for %s from %s", err, t.Address, known)
		case err != nil || !isNew:
			return err
		}
		if err := known.Add(t.Address, key); err != nil {
			return fmt.Errorf("cannot remember the server's key; set ENTRAIN_HOME to a folder that can be written: %w", err)
		}
		return nil
	}, err
}
