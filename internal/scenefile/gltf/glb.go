package gltf

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	glbMagic        = "glTF"
	glbHeaderSize   = 12
	chunkHeaderSize = 8
	jsonChunk       = "JSON"
	binaryChunk     = "BIN\x00"
)

var littleEndian = binary.LittleEndian

// IsBinary reports whether data starts as a .glb file does.
func IsBinary(data []byte) bool { return bytes.HasPrefix(data, []byte(glbMagic)) }

// splitGLB returns the first chunk of each sort.
func splitGLB(data []byte) (text, bin []byte, err error) {
	if len(data) < glbHeaderSize {
		return nil, nil, fmt.Errorf("the file is truncated: it ends at byte %d, within its header", len(data))
	}
	if version := littleEndian.Uint32(data[4:]); version != 2 {
		return nil, nil, fmt.Errorf("this is version %d of GLB; export it as glTF 2.0", version)
	}
	size := int64(littleEndian.Uint32(data[8:]))
	if size > int64(len(data)) {
		return nil, nil, fmt.Errorf("the file is truncated: its header gives %d bytes, but it has %d", size, len(data))
	}
	for at := int64(glbHeaderSize); at+chunkHeaderSize <= size; {
		start := at + chunkHeaderSize
		end := start + int64(littleEndian.Uint32(data[at:]))
		if end > size {
			return nil, nil, fmt.Errorf("the chunk at byte %d runs to byte %d, but the file ends at %d", at, end, size)
		}
		switch kind := string(data[at+4 : start]); {
		case kind == jsonChunk && text == nil:
			text = data[start:end]
		case kind == binaryChunk && bin == nil:
			bin = data[start:end]
		}
		at = end
	}
	if text == nil {
		return nil, nil, fmt.Errorf("the file has no JSON chunk in its %d bytes", size)
	}
	return text, bin, nil
}

// joinGLB is the reverse of splitGLB.
func joinGLB(text, bin []byte) []byte {
	text, bin = padded(text, ' '), padded(bin, 0)
	size := glbHeaderSize + 2*chunkHeaderSize + len(text) + len(bin)
	data := append(make([]byte, 0, size), glbMagic...)
	data = littleEndian.AppendUint32(littleEndian.AppendUint32(data, 2), uint32(size))
	data = append(append(littleEndian.AppendUint32(data, uint32(len(text))), jsonChunk...), text...)
	return append(append(littleEndian.AppendUint32(data, uint32(len(bin))), binaryChunk...), bin...)
}

// padded fills data to a multiple of four bytes.
func padded(data []byte, fill byte) []byte {
	for len(data)%4 != 0 {
		data = append(data, fill)
	}
	return data
}
