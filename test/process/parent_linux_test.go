package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

const logVariable = "PARENT_OF_A_CHILD_THAT_LOGS_TO"

// TestMain lets the test binary be a parent whose child shares its standard output.
func TestMain(m *testing.M) {
	log := os.Getenv(logVariable)
	if log == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sleep", "300")
	cmd.Stdout = os.Stdout
	child, err := Start(cmd, log)
	if err != nil {
		panic(err)
	}
	fmt.Println("started")
	<-child.Done()
}

func TestAChildDiesWithAParentThatIsKilled(t *testing.T) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	log := filepath.Join(t.TempDir(), "log")
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stdout = append(os.Environ(), logVariable+"="+log), input
	parent, err := Start(cmd, log)
	_ = input.Close()
	if err != nil {
		t.Fatal(err)
	}
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err, parent.Tail())
	}
	parent.Kill()
	// The pipe ends only when the child is gone too.
	if _, err := io.ReadAll(output); err != nil {
		t.Error("the child lives on:", err)
	}
}
