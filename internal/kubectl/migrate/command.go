// Package migrate rewrites a CSI driver's manifests to run this sidecar in place of
// node-driver-registrar and livenessprobe. It needs no cluster.
package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
	"github.com/registrar/registrar/internal/shared/text"
)

// imageReference has the characters of an image's name, tag and digest.
var imageReference = regexp.MustCompile(`^[\w\[][\w.\[\]:@+-]*(/[\w.:@+-]+)*$`)

type options struct {
	image, file, output string
	features
}

// NewCommand returns the migrate command. If it fails, it writes nothing to out.
func NewCommand(in io.Reader, out, errOut io.Writer) *cobra.Command {
	var o options
	var files []string
	cmd := &cobra.Command{
		Use:   "migrate --image IMAGE [-f FILE] [-o yaml|kustomize]",
		Short: "Replace node-driver-registrar and livenessprobe in a driver's manifests",
		Long: fmt.Sprintf(`Replace node-driver-registrar and livenessprobe in a driver's manifests.

Reads up to %d MiB of YAML or JSON, prints the result, and lists the changes on standard error.
If a workload cannot be converted safely, it prints the reason and no manifests. It needs no cluster.`, manifest.MaxSize>>20),
		Example: `  # Manifests in a file
  kubectl registrar migrate --image IMAGE -f driver.yaml > migrated.yaml
  kubectl diff -f migrated.yaml
  kubectl apply -f migrated.yaml

  # The same, with metrics, Events and a startup taint
  kubectl registrar migrate --image IMAGE -f driver.yaml -n NAMESPACE \
    --metrics-port=9809 --emit-events --startup-taint=disk.example.com/agent-not-ready > migrated.yaml

  # Updates with no gap
  kubectl registrar migrate --image IMAGE -f driver.yaml --surge > migrated.yaml

  # A running DaemonSet
  kubectl get daemonset csi-node -o yaml | kubectl registrar migrate --image IMAGE | kubectl replace -f -

  # A chart, with Helm 3
  helm upgrade RELEASE CHART --post-renderer kubectl-registrar \
    --post-renderer-args migrate --post-renderer-args --image=IMAGE

  # Patches for kustomize, Flux or Argo CD
  helm template RELEASE CHART | kubectl registrar migrate --image IMAGE -o kustomize`,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0:
				return fmt.Errorf("unexpected argument %q; to read a file, use -f FILE", args[0])
			case len(files) > 1:
				return errors.New("-f takes one file; to convert several together, join them with --- lines")
			case len(files) == 1:
				o.file = files[0]
			}
			if err := cmp.Or(o.check(), o.features.check(cmd.Flags())); err != nil {
				return err
			}
			return o.run(cmd.Context(), in, out, errOut)
		},
	}
	cmd.Flags().StringVar(&o.image, "image", "", "the sidecar's image, such as registry.example/registrar:v1 (required)")
	cmd.Flags().StringArrayVarP(&files, "filename", "f", nil, "the `file` to read, in place of standard input")
	cmd.Flags().StringVarP(&o.output, "output", "o", "yaml", "yaml for the manifests, or kustomize for patches")
	o.addFlags(cmd.Flags())
	return cmd
}

func (o options) run(ctx context.Context, in io.Reader, out, errOut io.Writer) error {
	// A read from a terminal or a pipe cannot be canceled, so Ctrl-C leaves it behind.
	var stream *manifest.Stream
	read := make(chan error, 1)
	go func() {
		var err error
		stream, err = o.read(in)
		read <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-read:
		if err != nil {
			return errors.New(text.Printable(err.Error()))
		}
	}
	report, err := migrate(stream.Objects(), o.image, o.features)
	if err != nil {
		return err
	}

	var result []byte
	if o.output == "kustomize" {
		result, err = kustomizePatches(stream.Objects())
	} else {
		result, err = stream.Bytes()
	}
	if err != nil {
		return err
	}
	for _, line := range report {
		fmt.Fprintln(errOut, text.Printable(line))
	}
	_, err = out.Write(result)
	return err
}

func (o options) check() error {
	switch {
	case o.image == "":
		return errors.New("--image is required: name the sidecar's image, such as registry.example/registrar:v1")
	case !imageReference.MatchString(o.image):
		return fmt.Errorf("--image: %q is not an image reference, such as registry.example/registrar:v1", o.image)
	case isLivenessprobeImage(o.image):
		return fmt.Errorf("--image: %q runs only livenessprobe, and would not register the driver; use the sidecar's main tag", o.image)
	case o.output != "yaml" && o.output != "kustomize":
		return fmt.Errorf("--output: %q is unknown; use yaml or kustomize", o.output)
	}
	return nil
}

func (o options) read(in io.Reader) (*manifest.Stream, error) {
	if o.file == "" || o.file == "-" {
		return manifest.Read(in)
	}
	file, err := os.Open(o.file)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; pass one file, or the output of kubectl kustomize or helm template", o.file)
	}
	stream, err := manifest.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.file, err)
	}
	return stream, nil
}
