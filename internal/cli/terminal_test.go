package cli

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/registrar/registrar/internal/testing/testutil"
)

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this opens a terminal as Linux does")
	}
	tty, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skipf("no terminal can be had: %v", err)
	}
	defer tty.Close()
	reader, pipe, err := os.Pipe()
	testutil.Check(t, err)
	defer reader.Close()
	defer pipe.Close()
	for _, test := range []struct {
		out           *os.File
		term, noColor string
		want          bool
	}{
		{tty, "xterm", "", true}, {tty, "dumb", "", false}, {tty, "xterm", "1", false}, {pipe, "xterm", "", false},
	} {
		t.Setenv("TERM", test.term)
		t.Setenv("NO_COLOR", test.noColor)
		if got := newTerminal(test.out).colours; got != test.want {
			t.Errorf("%s with TERM=%s and NO_COLOR=%s has colours: %t", test.out.Name(), test.term, test.noColor, got)
		}
	}
}

func TestColumnsAlignAroundColoursAndEscapes(t *testing.T) {
	for colours, want := range map[bool]string{
		false: "ok    1\né\\tb  2\n",
		true:  "\x1b[32mok\x1b[0m    1\né\\tb  2\n",
	} {
		var out strings.Builder
		(&terminal{&out, colours}).table([]cell{{"ok", green}, {text: "1"}}, cells("é\tb", "2"))
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestProseWrapsAndCommandsDoNot(t *testing.T) {
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("word ", n)) }
	var out strings.Builder
	newTerminal(&out).paragraph("Fix: ", words(20)+" or run: kubectl "+words(30))
	if want := "Fix: " + words(19) + "\n     word or run:\n     kubectl " + words(30) + "\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
