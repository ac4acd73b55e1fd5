package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/entrain/entrain/internal/scenefile/textfile"
)

// parseJSON accepts UTF-8 and UTF-16, with or without a byte order mark. An error starts with its line and column.
func parseJSON(data []byte) (root any, err error) {
	text := bytes.TrimRight(textfile.Decode(data), "\x00\x1a \t\r\n")
	switch {
	case len(text) == 0:
		return nil, errors.New("1:1: the file is empty")
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return nil, errors.New("1:1: this is a Git LFS pointer, not the model: run git lfs pull")
	}
	if offset, problem := checkText(text); problem != "" {
		return nil, errorAt(text, offset, problem)
	}
	err = json.Unmarshal(text, &root)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if err.Error() == "unexpected end of JSON input" {
			return nil, errorAt(text, len(text), "the JSON stops short: the file is truncated")
		}
		return nil, errorAt(text, int(syntax.Offset)-1, "this is not JSON: "+err.Error())
	}
	if number, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, errorAt(text, int(number.Offset)-1, "this number is too large")
	}
	return root, err
}

// checkText checks the encoding and the limits, without allocating.
func checkText(text []byte) (offset int, problem string) {
	depth, values, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(text[i:])
			if r == utf8.RuneError && size == 1 {
				return i, "this is not UTF-8 text: save the file as UTF-8"
			}
			i += size - 1
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '[' || c == '{':
			depth++
			values++
			if depth > maxNesting {
				return i, fmt.Sprintf("the JSON is nested over the limit of %d deep", maxNesting)
			}
		case c == ']' || c == '}':
			depth--
		case c == ',':
			values++
			if values > maxValues {
				return i, fmt.Sprintf("the JSON has over the limit of %d values", maxValues)
			}
		}
	}
	return 0, ""
}

func errorAt(text []byte, offset int, problem string) error {
	before := text[:max(0, min(offset, len(text)))]
	line, start := bytes.Count(before, []byte("\n"))+1, bytes.LastIndexByte(before, '\n')+1
	return fmt.Errorf("%d:%d: %s", line, utf8.RuneCount(before[start:])+1, problem)
}
