//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/registrar/registrar/internal/testing/testutil"
	"github.com/registrar/registrar/test/node"
)

const (
	startupTaint = driverName + "/agent-not-ready"
	// accountDir is private to with-node's mount namespace, like all of /run.
	accountDir = "/run/secrets/kubernetes.io/serviceaccount"
)

var (
	errNoCluster = fmt.Errorf("%w: the row with API access needs a cluster, so run this under test/node/with-node", errSkipped)

	clusterLoad = &experiment{title: "memory under load, with API access", measure: measureWithCluster}
)

// measureWithCluster repeats the load on a real node, with every feature on that uses the API server.
func measureWithCluster(ctx context.Context, b *bench, s *side) (readings, error) {
	if os.Getenv("NODE_DIR") == "" {
		return nil, errNoCluster
	}
	if err := mountServiceAccount(); err != nil {
		return nil, err
	}
	p := &pod{}
	var flags []string
	if s.isOurs() {
		p.env = []string{"NODE_NAME=" + node.Name, "KUBERNETES_SERVICE_HOST=" + node.IP, "KUBERNETES_SERVICE_PORT=6443"}
		// The driver outlives each sidecar here, so a sidecar must not wait for its end.
		flags = []string{"--startup-taint=" + startupTaint, "--emit-events", "--watch-csinode", "--shutdown-timeout=0"}
		if _, err := kubectl("taint", "node", node.Name, "--overwrite", startupTaint+":NoSchedule"); err != nil {
			return nil, err
		}
	}
	values, err := p.run(func() (readings, error) {
		if err := p.start(ctx, b, s, node.Registry, flags...); err != nil {
			return nil, err
		}
		if err := awaitCluster(true); err != nil {
			return nil, err
		}
		values, err := measureLoad(ctx, p)
		return readings{"rss-api": values["rss"]}, errors.Join(err, p.expectNoProblem())
	})
	return values, errors.Join(err, awaitCluster(false))
}

// awaitCluster waits until the Node has no startup taint, and the CSINode has the driver or not.
func awaitCluster(registered bool) error {
	return testutil.Poll(waitTimeout, func() error {
		state, err := kubectl("get", "node/"+node.Name, "csinode/"+node.Name, "-o=jsonpath={.items[*].spec}")
		if err == nil && (strings.Contains(state, startupTaint) || strings.Contains(state, `"`+driverName+`"`) != registered) {
			return fmt.Errorf("want no startup taint and registered=%t, but the cluster has %s", registered, state)
		}
		return err
	})
}

// expectNoProblem shows that the API requests succeeded, so that their memory is in the figure.
func (p *pod) expectNoProblem() error {
	_, metrics, err := node.Fetch(p.metrics, waitTimeout)
	if _, problem, found := strings.Cut(metrics, "\nregistrar_problem"); found {
		problem, _, _ = strings.Cut(problem, "\n")
		return fmt.Errorf("the sidecar has a problem: %s", problem)
	}
	return err
}

// mountServiceAccount gives plain processes the files that a pod gets. The token names a real Pod,
// which the sidecar records its Events on.
var mountServiceAccount = sync.OnceValue(func() error {
	var token string
	for _, command := range []string{
		"create clusterrolebinding footprint --clusterrole=cluster-admin --serviceaccount=default:default",
		`run footprint --image=localhost/pause:local --overrides={"spec":{"nodeName":"` + node.Name + `"}}`,
		"create token default --bound-object-kind=Pod --bound-object-name=footprint",
	} {
		var err error
		if token, err = kubectl(strings.Fields(command)...); err != nil {
			return err
		}
	}
	authority, err := os.ReadFile(filepath.Join(os.Getenv("NODE_DIR"), "certs/apiserver.crt"))
	return errors.Join(err, os.MkdirAll(accountDir, 0o700),
		os.WriteFile(filepath.Join(accountDir, "token"), []byte(token), 0o600),
		os.WriteFile(filepath.Join(accountDir, "ca.crt"), authority, 0o600),
		os.WriteFile(filepath.Join(accountDir, "namespace"), []byte("default"), 0o600))
})

func kubectl(args ...string) (string, error) {
	cmd := exec.Command("kubectl", args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}
