package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/cluster"
	"github.com/registrar/registrar/internal/kubectl/plugins"
	"github.com/registrar/registrar/internal/kubectl/report"
)

// format is the value of --output.
type format string

const formatJSON format = "json"

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if value != string(formatJSON) && value != "text" {
		return errors.New("use json or text")
	}
	*f = format(value)
	return nil
}

// session is one run of why or nodes: where it reads from, and where it writes to.
type session struct {
	*plugin
	output     format
	from, save string

	// One of client and file is set once the session is open.
	client *cluster.Client
	file   *cluster.File
	// namespace comes from the flags or the kubeconfig. It is empty for a file that covers several.
	namespace string
	status    *statusLine
}

func (s *session) addFlags(cmd *cobra.Command) {
	cmd.Flags().VarP(&s.output, "output", "o", "print `json` in place of text")
	cmd.Flags().StringVar(&s.save, "save", "", "also write what was read to this `file`, for --from")
	cmd.Flags().StringVar(&s.from, "from", "", "read a `file` from --save or from kubectl get -o yaml, and no cluster; - is standard input")
	completeFlag(cmd, "output", func(*cobra.Command) []string { return []string{"json", "text"} })
}

func (s *session) open(cmd *cobra.Command) (err error) {
	for name, value := range map[string]string{"from": s.from, "save": s.save} {
		if cmd.Flags().Changed(name) && value == "" || name == "save" && value == "-" {
			return fmt.Errorf("--%s needs the name of a file", name)
		}
	}
	s.status = newStatusLine(s.errOut)
	if s.from == "" {
		if s.client, s.namespace, err = s.connection.connect(cmd.Context()); err == nil {
			s.client.Progress = s.status.show
		}
		return err
	}
	if s.file, err = s.openFile(cmd.InOrStdin()); err != nil {
		return fmt.Errorf("cannot read %s: %w. --from takes a file from --save, or the output of kubectl get -o yaml or -o json", s.from, err)
	}
	if s.namespace = s.connection.overrides.Context.Namespace; s.namespace == "" {
		s.namespace = s.file.Namespace
	}
	return nil
}

func (s *session) openFile(stdin io.Reader) (*cluster.File, error) {
	if s.from == "-" {
		return cluster.Open(stdin, time.Now())
	}
	file, err := os.Open(s.from)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if target, err := os.Stat(s.save); err == nil && os.SameFile(info, target) {
		return nil, errors.New("--save would overwrite it")
	}
	return cluster.Open(file, info.ModTime())
}

func (s *session) newView(ctx context.Context) *cluster.View {
	if s.file != nil {
		return s.file.NewView(ctx)
	}
	return s.client.NewView(ctx)
}

// finish prints the report, and saves the view that it was made from.
func (s *session) finish(ctx context.Context, view *cluster.View, r report.Report, all bool) error {
	s.status.clear()
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.save != "" {
		asJSON := strings.EqualFold(filepath.Ext(s.save), ".json")
		content, err := view.Save(cluster.SaveOptions{
			Namespace: s.namespace, JSON: asJSON, Redact: plugins.Redact, RedactExits: plugins.RedactExits,
		})
		if err == nil {
			err = os.WriteFile(s.save, content, 0o600)
		}
		if err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	s.result = r.Conclusion()
	return report.Print(s.out, r,
		report.Options{JSON: s.output == formatJSON, All: all, Now: view.Now, ClusterFlags: s.connection.clusterFlags()})
}
