// Package diskcache keeps compiled programs between runs.
//
// An entry is one file, named by a hash of its key. It holds a CRC-32 of the rest, the key's length, the whole key and
// the value, so neither damage nor a collision can give a wrong value. It is written under another name and then
// renamed, so processes need no lock.
package diskcache

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Variable names the folder, or is "off".
const Variable = "THROUGHPUT_CACHE"

const (
	maxBytes    = 256 << 20 // thousands of programs
	entrySuffix = ".clbin"
	draftSuffix = ".clbin-draft"
	sumSize     = 4
	touchAfter  = 24 * time.Hour // how stale an entry's time of last use may be
)

// A Folder holds entries. It may hold other files, which are left alone.
type Folder string

// Default returns the folder that the environment chooses, or "" for none.
func Default() Folder {
	switch setting := os.Getenv(Variable); {
	case strings.EqualFold(strings.TrimSpace(setting), "off"):
		return ""
	case setting != "":
		return Folder(setting)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return Folder(filepath.Join(base, "throughput", "programs"))
}

func (f Folder) path(key string) string {
	hash := fnv.New128a()
	hash.Write([]byte(key))
	return filepath.Join(string(f), hex.EncodeToString(hash.Sum(nil))+entrySuffix)
}

func appendKey(entry []byte, key string) []byte {
	return append(binary.AppendUvarint(entry, uint64(len(key))), key...)
}

// Get returns the key's value, or nil if there is no valid entry.
func (f Folder) Get(key string) []byte {
	path := f.path(key)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil
	}
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sumSize || binary.LittleEndian.Uint32(entry) != crc32.ChecksumIEEE(entry[sumSize:]) {
		return nil
	}
	value, found := bytes.CutPrefix(entry[sumSize:], appendKey(nil, key))
	if !found {
		return nil
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchAfter {
		_ = os.Chtimes(path, now, now) // a read-only cache is never trimmed either
	}
	return bytes.Clone(value) // aligned, as a driver may expect
}

// Writable reports whether Put can be expected to work.
func (f Folder) Writable() bool {
	createTemp, err := f.createTemp()
	return err == nil && errors.Join(createTemp.Close(), os.Remove(createTemp.Name())) == nil
}

func (f Folder) createTemp() (*os.File, error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(string(f), "*"+draftSuffix)
}

// Put sets the key's value, and evicts the least recently used entries if the folder is too large.
func (f Folder) Put(key string, value []byte) error {
	entry := append(appendKey(make([]byte, sumSize), key), value...)
	binary.LittleEndian.PutUint32(entry, crc32.ChecksumIEEE(entry[sumSize:]))
	createTemp, err := f.createTemp()
	if err != nil {
		return err
	}
	_, err = createTemp.Write(entry)
	if err = errors.Join(err, createTemp.Close()); err == nil {
		err = os.Rename(createTemp.Name(), f.path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(createTemp.Name()))
	}
	f.trim(maxBytes)
	return nil
}

// trim keeps the newest entries that fit in limit bytes. Temporary files left by killed processes are evicted in the
// same way.
func (f Folder) trim(limit int64) {
	names, _ := os.ReadDir(string(f))
	var files []fs.FileInfo
	for _, name := range names {
		if suffix := filepath.Ext(name.Name()); suffix == entrySuffix || suffix == draftSuffix {
			if info, err := name.Info(); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if limit -= file.Size(); limit < 0 {
			_ = os.Remove(filepath.Join(string(f), file.Name())) // another process may have been first
		}
	}
}
