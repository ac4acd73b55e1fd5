package wire

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// PinnedKey returns the server's key in a token, or nil. It checks no signature, so a client can call it.
func PinnedKey(token string) []byte {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	var claims struct {
		Key []byte `json:"server_key"`
	}
	if text, err := base64.RawURLEncoding.DecodeString(payload); err != nil || json.Unmarshal(text, &claims) != nil {
		return nil
	}
	return claims.Key
}
