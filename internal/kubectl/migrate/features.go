package migrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/registrar/registrar/internal/shared/config"
	"github.com/registrar/registrar/internal/shared/paths"
)

// features are the options that turn on what upstream's sidecars do not have.
type features struct {
	metricsPort              int
	emitEvents, watchCSINode bool
	startupTaints            []string
	surge, allowFUSERestart  bool
	// namespace is where the workloads that name none will be installed.
	namespace string
}

func (f *features) addFlags(flags *pflag.FlagSet) {
	flags.IntVar(&f.metricsPort, "metrics-port", 0, "open this `port` for Prometheus, in a pod that has none")
	flags.BoolVar(&f.emitEvents, "emit-events", false, "record problems as Events, and add the Role for that")
	flags.StringArrayVar(&f.startupTaints, "startup-taint", nil,
		"remove the taint with this `key` once the driver is ready, and add the toleration, role and admission policy for that")
	flags.BoolVar(&f.watchCSINode, "watch-csinode", false, "restore a lost CSINode entry, and add the ClusterRole for that")
	flags.BoolVar(&f.surge, "surge", false, "update with no gap: set maxSurge to 1, and give each pod's driver a socket of its own")
	flags.BoolVar(&f.allowFUSERestart, "allow-fuse-restart", false, "convert a driver that runs FUSE in its pod, although the rollout breaks its mounts")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the namespace that the driver is installed in, if its manifests name none")
}

// check also splits the lists of taint keys.
func (f *features) check(flags *pflag.FlagSet) (err error) {
	if flags.Changed("metrics-port") && validation.IsValidPortNum(f.metricsPort) != nil {
		return fmt.Errorf("--metrics-port: %d is not a port; give a number from 1 to 65535", f.metricsPort)
	}
	if f.namespace != "" && validation.IsDNS1123Label(f.namespace) != nil {
		return fmt.Errorf("--namespace: %q is not the name of a namespace", f.namespace)
	}
	f.startupTaints, err = parseTaintKeys(f.startupTaints)
	return err
}

// parseTaintKeys reads the values of --startup-taint as the sidecar does.
func parseTaintKeys(values []string) ([]string, error) {
	args := []string{"--" + registrationPathFlag + "=/any", "--node-name=any"}
	for _, value := range values {
		args = append(args, "--startup-taint="+value)
	}
	parsed, err := config.Parse(args, config.Environment{Paths: paths.For("linux"), Getenv: func(string) string { return "" }})
	return parsed.StartupTaints, err
}

// enable sets the sidecar's flags, and adds all that they need.
func (s *sidecar) enable(in *input, f features) error {
	if len(s.pod.sidecars) > 1 && (f.metricsPort != 0 || len(f.startupTaints) > 0) {
		return errors.New("the pod has several registrars, and each needs a port and a taint key of its own; " +
			"leave out --metrics-port and --startup-taint, and give each container its flags in the manifest")
	}
	if f.metricsPort != 0 {
		if err := s.openMetricsPort(in, f.metricsPort); err != nil {
			return err
		}
		s.probeOverHTTP()
	}
	needsNode := f.watchCSINode || len(f.startupTaints) > 0
	if !needsNode && !f.emitEvents {
		return nil
	}

	account, err := s.pod.ownAccount(in, f.namespace)
	if err != nil {
		return err
	}
	s.mountToken()
	if f.emitEvents {
		s.enableFlag("emit-events")
		account.grant(role, "events", rule("", "events", "create", "patch"))
	}
	if !needsNode {
		return nil
	}
	if account.namespace == "" {
		return errors.New("its ClusterRoleBinding needs the pod's namespace, which the input does not have; add -n NAMESPACE")
	}
	s.passNodeName()
	if f.watchCSINode {
		s.enableFlag("watch-csinode")
		s.grantCSINodeAccess(account)
	}
	if len(f.startupTaints) > 0 {
		return s.enableStartupTaint(account, f.startupTaints)
	}
	return nil
}

func (s *sidecar) grantCSINodeAccess(a account) {
	const storage = "storage.k8s.io"
	var names []string
	for _, csiDriver := range a.in.csiDrivers {
		names = append(names, csiDriver.Text("metadata", "name"))
	}
	slices.Sort(names)
	a.grant(clusterRole, "watch-csinode", rule(storage, "csinodes", "list", "watch"), rule("", "nodes", "get"),
		rule(storage, "volumeattachments", "get"), withNames(rule(storage, "csidrivers", "get"), slices.Compact(names)))
}
