package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"time"
)

// archiveFile is one file of an archive.
type archiveFile struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func packTar(folder string, members []archiveFile, modified time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	archive := tar.NewWriter(packer)
	for _, m := range members {
		header := &tar.Header{Name: folder + "/" + m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: modified}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), packer.Close())
	return buffer.Bytes(), err
}

func packZip(folder string, members []archiveFile, modified time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, m := range members {
		header := &zip.FileHeader{Name: folder + "/" + m.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(m.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}
