package tomlfile

import (
	"bytes"
	"unicode/utf8"

	"github.com/entrain/entrain/internal/scenefile/textfile"
)

// decodeText sets the text, in UTF-8 with "\n" ending its lines.
func (f *file) decodeText(data []byte) {
	data = textfile.Decode(data)
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	f.text = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	for offset := 0; offset < len(f.text) && f.err == nil; {
		r, size := utf8.DecodeRune(f.text[offset:])
		if r == utf8.RuneError && size == 1 {
			f.fail(offset, "this line is not UTF-8 text: save the file as UTF-8")
		}
		offset += size
	}
}
