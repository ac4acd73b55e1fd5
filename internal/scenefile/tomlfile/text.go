package tomlfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// decodeText accepts what editors write: UTF-8 or UTF-16, with or without a
// byte order mark, and any line ending.
func (f *file) decodeText(data []byte) {
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimLeft(data, "\ufeff")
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

// utf16Order tells UTF-16 by its mark, or by the zero byte of an ASCII first character.
func utf16Order(data []byte) binary.ByteOrder {
	if len(data) < 2 || len(data)%2 != 0 {
		return nil
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if first := order.Uint16(data); first == 0xfeff || 0 < first && first < utf8.RuneSelf {
			return order
		}
	}
	return nil
}
