package wire

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryMessage(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/spec/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	for number, message := range messageTypes {
		if row := fmt.Sprintf("\n| %d | %s |", number, message.Name()); !strings.Contains(string(manual), row) {
			t.Errorf("docs/spec/protocol.md lacks the row%s", row)
		}
	}
}
