package lastnode_test

import (
	"testing"

	"github.com/unpend/unpend/test/contract"
	"github.com/unpend/unpend/watcher/lastnode"
)

func TestTheStoredFormatIsPinned(t *testing.T) {
	contract.CheckStored[lastnode.Record](t, "testdata/format-1*.json")
}
