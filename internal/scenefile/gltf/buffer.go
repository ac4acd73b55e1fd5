package gltf

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var meshopt = []string{"EXT_meshopt_compression", "KHR_meshopt_compression"}

// view is a range of bytes in a buffer.
type view struct {
	buffer, offset int
	data           []byte
	stride         int // 0: tightly packed
	compressed     bool
}

// image is empty if it cannot be drawn.
type image struct {
	data []byte
	mime string
	view int // -1 unless a buffer holds it
}

func (f *File) readBuffers(bin []byte) {
	for _, v := range f.root.get("buffers").items() {
		size := v.require("byteLength").integer(0)
		var data []byte
		switch uri := v.get("uri"); {
		case f.err != nil:
			return
		case v.extension(meshopt...).get("fallback").flag():
			size = 0
		case uri != nil:
			var err error
			data, err = f.fetch(uri.text())
			if err != nil {
				uri.fail("cannot be read: %v", err)
			}
		case v.index == 0:
			data = bin
		}
		if size > len(data) {
			v.fail("has %d bytes, but its byteLength is %d: the data is truncated or missing", len(data), size)
			return
		}
		f.buffers = append(f.buffers, data[:size])
	}
}

func (f *File) readViews() {
	for _, v := range f.root.get("bufferViews").items() {
		buffer := v.require("buffer").pick(f.root.get("buffers"), "buffers")
		offset, size, stride := v.get("byteOffset").integer(0), v.require("byteLength").integer(0), v.get("byteStride").integer(0)
		switch {
		case f.err != nil:
			return
		case v.extension(meshopt...) != nil:
			f.views = append(f.views, view{compressed: true})
		case size > len(f.buffers[buffer.index])-offset:
			v.fail("takes %d bytes from byte %d, but its buffer has %d", size, offset, len(f.buffers[buffer.index]))
		default:
			f.views = append(f.views, view{buffer.index, offset, f.buffers[buffer.index][offset : offset+size], stride, false})
		}
	}
}

// view returns the view that v indexes.
func (f *File) view(v *value) (view, bool) {
	if item := v.pick(f.root.get("bufferViews"), "buffer views"); item != nil {
		return f.views[item.index], true
	}
	return view{}, false
}

// readImages only notes a missing image, but fails for one outside the folder.
func (f *File) readImages() {
	for _, v := range f.root.get("images").items() {
		stored, _ := f.view(v.get("bufferView"))
		img := image{data: stored.data, view: v.get("bufferView").integer(-1)}
		var err error
		if uri := v.get("uri"); uri != nil && img.view < 0 && f.err == nil {
			img.data, err = f.fetch(uri.text())
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errRemote) {
				f.notes.add(nil, "a texture is not drawn: %v", err)
			} else if err != nil {
				uri.fail("cannot be read: %v", err)
			}
		}
		img.mime = imageType(img.data)
		if img.mime == "" && err == nil {
			f.notes.add(v, "a texture that is not PNG, JPEG or WebP is not drawn")
		}
		f.images = append(f.images, img)
	}
}

// imageType goes by content, so that only images are served as images.
func imageType(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		return "image/png"
	case bytes.HasPrefix(data, []byte("\xff\xd8\xff")):
		return "image/jpeg"
	case len(data) > 12 && string(data[:4]) == "RIFF" && string(data[8:12]) == "WEBP":
		return "image/webp"
	}
	return ""
}

var (
	errRemote = errors.New("it is on the network; save it beside the scene")
	absolute  = regexp.MustCompile(`^(/|[A-Za-z][A-Za-z0-9+.-]*:)`)
)

// fetch returns what a URI holds or names.
func (f *File) fetch(uri string) ([]byte, error) {
	switch lower := strings.ToLower(uri[:min(len(uri), 8)]); {
	case strings.HasPrefix(lower, "data:"):
		return decodeDataURI(uri)
	case strings.HasPrefix(lower, "http:") || strings.HasPrefix(lower, "https:"):
		return nil, fmt.Errorf("%.200q: %w", uri, errRemote)
	}
	data, err := []byte(nil), fs.ErrNotExist
	for _, path := range candidatePaths(uri) {
		if absolute.MatchString(path) {
			return nil, fmt.Errorf("%.200q leads out of the scene's folder; export with relative paths, or as .glb", uri)
		}
		data, err = f.open(path, f.bytesLeft)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	f.bytesLeft -= len(data)
	if f.bytesLeft < 0 {
		err = fmt.Errorf("the scene's files are over the limit of %d MiB", MaxBytes>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%.200q: %w", uri, err)
	}
	return data, nil
}

// candidatePaths lists the paths that a URI may mean. Exporters differ on escapes, and file systems on accents.
func candidatePaths(uri string) []string {
	uri = strings.ReplaceAll(uri, `\`, "/")
	path, err := url.PathUnescape(uri)
	if err != nil {
		path = uri
	}
	return slices.Compact([]string{path, norm.NFC.String(path), norm.NFD.String(path), uri})
}

func decodeDataURI(uri string) ([]byte, error) {
	header, content, _ := strings.Cut(uri, ",")
	content, err := url.PathUnescape(content)
	if err != nil {
		return nil, errors.New("its data has a broken % escape")
	}
	if !strings.HasSuffix(strings.ToLower(header), ";base64") {
		return []byte(content), nil
	}
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(content, "=\r\n"))
}
