package words

import "testing"

func TestATypoIsToldFromASibling(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"SSD", "ssd"}: true, {"disk_type", "disktype"}: true, {"sdd", "ssd"}: true, {"databse", "database"}: true,
		{"datbaase", "database"}: true, {"worker", "workers"}: true,
		{"ssd", "hdd"}: false, {"cpu", "gpu"}: false, {"worker-1", "worker-2"}: false, {"eu-west-1a", "eu-west-1b"}: false,
		{"us-east-1", "us-west-1"}: false, {"amd64", "arm64"}: false, {"a", "b"}: false, {"same", "same"}: false, {"", "x"}: false,
	} {
		if got := IsTypo(pair[0], pair[1]); got != want {
			t.Errorf("IsTypo(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}

func TestOnlyASingleCandidateIsMeant(t *testing.T) {
	if got, found := Meant("fst", []string{"fast", "slow"}); got != "fast" || !found {
		t.Errorf("got %q, %v", got, found)
	}
	if got, found := Meant("fst", []string{"fast", "fist"}); found {
		t.Errorf("guessed %q", got)
	}
}
