package cmd

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/registrar/registrar/internal/shared/text"
)

const (
	// statusInterval also keeps the line from showing at all in a quick run.
	statusInterval = 200 * time.Millisecond
	maxStatusLen   = 70
)

// statusLine shows progress on one line of a terminal. It uses no escape codes, which not every Windows console reads.
type statusLine struct {
	out io.Writer // nil if the stream is no terminal

	mu    sync.Mutex
	shown time.Time
	width int
}

func newStatusLine(out io.Writer) *statusLine {
	s := &statusLine{shown: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.out = out
	}
	return s
}

func (s *statusLine) show(status string) { s.write(status, statusInterval) }
func (s *statusLine) clear()             { s.write("", 0) }

func (s *statusLine) write(status string, interval time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.out == nil || time.Since(s.shown) < interval || status == "" && s.width == 0 {
		return
	}
	status = text.Clip(text.Printable(status), maxStatusLen)
	fmt.Fprintf(s.out, "%-*s\r", s.width, status)
	s.shown, s.width = time.Now(), len(status)
}
