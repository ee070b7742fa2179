package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsNeverAValue(t *testing.T) {
	f := Folder(t.TempDir())
	must(t, f.Put("key", []byte("value")))
	if got := f.Get("key"); string(got) != "value" || f.Get("other") != nil {
		t.Fatalf("got %q", got)
	}
	sound, err := os.ReadFile(f.path("key"))
	must(t, err)
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		for _, entry := range [][]byte{flipped, sound[:i], append(slices.Clone(sound), sound[i])} {
			must(t, os.WriteFile(f.path("key"), entry, 0o600))
			if got := f.Get("key"); got != nil {
				t.Errorf("%q gives %q", entry, got)
			}
		}
	}
	must(t, os.WriteFile(f.path("ke"), sound, 0o600))
	if got := f.Get("ke"); got != nil {
		t.Errorf("another key's entry gives %q", got)
	}
}

// Folders share no state in memory, so these goroutines are as far apart as processes.
func TestWritersAtOnce(t *testing.T) {
	f := Folder(filepath.Join(t.TempDir(), "new"))
	var wg sync.WaitGroup
	for writer := range 4 {
		wg.Go(func() {
			for range 20 {
				err := f.Put("key", bytes.Repeat([]byte{byte(writer)}, 10_000*(writer+1)))
				got := f.Get("key")
				if err == nil && got == nil && os.PathSeparator == '/' { // Windows cannot open a file in mid-rename
					t.Error("an entry that was written is not sound")
				}
				if got != nil && !bytes.Equal(got, bytes.Repeat(got[:1], 10_000*int(got[0]+1))) {
					t.Error("two values are mixed")
				}
			}
		})
	}
	wg.Wait()
	if files, _ := os.ReadDir(string(f)); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	f := Folder(t.TempDir())
	must(t, f.Put("old", []byte{1}))
	must(t, os.Chmod(string(f), 0o500))
	defer os.Chmod(string(f), 0o700)
	// Permissions do not bind root, but nobody can make a folder inside a file.
	if f.Writable() != (f.Put("new", []byte{2}) == nil) || f.Get("old") == nil {
		t.Error("Writable and Put disagree, or an entry cannot be read")
	}
	inFile := Folder(f.path("old"))
	if inFile.Writable() || inFile.Put("new", []byte{2}) == nil || inFile.Get("new") != nil {
		t.Error("a file serves as a folder")
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	f := Folder(t.TempDir())
	other := filepath.Join(string(f), "notes.txt")
	must(t, os.WriteFile(other, make([]byte, 5000), 0o600))
	for age, key := range []string{"a", "b", "c", "d"} {
		must(t, f.Put(key, make([]byte, 1000)))
		then := time.Now().Add(-time.Duration(age+2) * touchAfter)
		must(t, os.Chtimes(f.path(key), then, then))
	}
	f.Get("d")
	f.trim(2500)
	kept := slices.DeleteFunc([]string{"a", "b", "c", "d"}, func(key string) bool { return f.Get(key) == nil })
	if _, err := os.Stat(other); err != nil || !slices.Equal(kept, []string{"a", "d"}) {
		t.Errorf("kept %v; the other file: %v", kept, err)
	}
}

func TestDefault(t *testing.T) {
	for setting, want := range map[string]Folder{"off": "", " OFF ": "", "some folder": "some folder"} {
		if t.Setenv(Variable, setting); Default() != want {
			t.Errorf("%q gives %q", setting, Default())
		}
	}
	t.Setenv(Variable, "")
	if base, err := os.UserCacheDir(); err == nil && !strings.HasPrefix(string(Default()), base) {
		t.Errorf("%q is not in %q", Default(), base)
	}
}
