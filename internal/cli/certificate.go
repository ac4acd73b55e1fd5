package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// certificateLife is how long a certificate is used before its files are read again, which picks up a renewal.
const certificateLife = time.Minute

// loadTLS returns nil if neither file is named.
func loadTLS(certificateFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	if certificateFile == "" && keyFile == "" {
		return nil, nil
	}
	if certificateFile == "" || keyFile == "" {
		return nil, errors.New("HTTPS needs both --tls-cert and --tls-key")
	}
	first, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load the certificate %s with the key %s: %w", certificateFile, keyFile, err)
	}
	var mu sync.Mutex
	current := &first
	readAt := time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > certificateLife {
			readAt = time.Now()
			if fresh, err := tls.LoadX509KeyPair(certificateFile, keyFile); err == nil {
				current = &fresh
			} else {
				log.Warn("cannot read the certificate again, so the old one stays in use", "error", err)
			}
		}
		return current, nil
	}}, nil
}
