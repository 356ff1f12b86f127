package lab

import (
	"os"
	"testing"
)

func TestANewLabRemovesOnlyTheFoldersOfDeadOnes(t *testing.T) {
	parent := t.TempDir()
	create := func() *folder {
		f, err := newFolder(parent)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(f.remove)
		return f
	}
	live, dead := create(), create()
	_ = dead.lock.Close()
	create()
	if _, err := os.Stat(live.path); err != nil {
		t.Error("a live lab lost its folder:", err)
	}
	if _, err := os.Stat(dead.path); err == nil {
		t.Error("a dead lab's folder is still there")
	}
}
