// Package textfile turns the bytes of a scene or settings file into UTF-8.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode accepts UTF-8 and UTF-16, with or without byte order marks. It leaves invalid UTF-8 for the parser to report.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unmarked(data).NewDecoder()), data) // these decoders never fail
	return bytes.TrimLeft(text, "\ufeff")
}

// unmarked returns the encoding of a file with no mark. The library does not detect UTF-16 without one, but
// such files are documented to open. TOML and JSON start with an ASCII character, whose zero byte tells.
func unmarked(data []byte) encoding.Encoding {
	switch bytes.IndexByte(data[:min(len(data), 2)], 0) {
	case 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
