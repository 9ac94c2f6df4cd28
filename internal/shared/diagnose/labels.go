package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
	"github.com/registrar/registrar/pkg/api"
)

// The kubelet sets these labels back at each start (updateDefaultLabels in its source).
var (
	// computedLabels always have a value of the kubelet's own.
	computedLabels = []string{
		"kubernetes.io/hostname", "kubernetes.io/os", "kubernetes.io/arch",
		"beta.kubernetes.io/os", "beta.kubernetes.io/arch", "node.kubernetes.io/windows-build",
	}
	// configuredLabels get their value from the kubelet's --node-labels or from the cloud provider.
	configuredLabels = []string{
		"topology.kubernetes.io/zone", "topology.kubernetes.io/region", "node.kubernetes.io/instance-type",
		"failure-domain.beta.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/region", "beta.kubernetes.io/instance-type",
	}
)

// reservedDomains belong to Kubernetes, a cloud provider or a node autoscaler, with their subdomains.
var reservedDomains = []string{
	"kubernetes.io", "k8s.io", "karpenter.sh",
	"k8s.aws", "amazonaws.com", "cloud.google.com", "azure.com", "oraclecloud.com", "digitalocean.com", "alibabacloud.com",
}

// IsReservedLabel says whether Kubernetes or a cloud provider owns a label key, so that the Node may have it already.
// A key with "csi" in its domain, such as topology.disk.csi.azure.com/zone, belongs to a driver.
func IsReservedLabel(key string) bool {
	domain, _, hasDomain := strings.Cut(key, "/")
	if !hasDomain || slices.Contains(strings.Split(domain, "."), "csi") {
		return false
	}
	return slices.ContainsFunc(reservedDomains, func(reserved string) bool { return strings.HasSuffix("."+domain, "."+reserved) })
}

// ExplainRelabel gives p the fix for a driver whose topology has key=value while the Node's label has another value.
// thenReregister is for a driver that is still registered, so that no retry will follow the change of the label.
func (s *Setup) ExplainRelabel(p api.Problem, key, value string, thenReregister bool) api.Problem {
	return explainRelabel(p, s.Sidecar, key, value, thenReregister)
}

func explainRelabel(p api.Problem, sidecar *problem.Sidecar, key, value string, thenReregister bool) api.Problem {
	const changeDriver = "Make the driver report the value of the Node's label %s, or use a topology key of its own. "
	switch {
	case plugintype.CheckLabel(key, value) != nil: // only a valid label may go into a command
		return p
	case slices.Contains(computedLabels, key):
		return p.WithFix(changeDriver+"Do not change the label: the kubelet sets it back at its next start.", key)
	case slices.Contains(configuredLabels, key):
		return p.WithFix(changeDriver+"If the label is wrong, correct its source first, which is the kubelet's --node-labels or the cloud provider: "+
			"the kubelet sets a label from --node-labels back at its next start.", key)
	}

	next := "Registration is then retried automatically."
	if thenReregister {
		next = "Then register the driver again."
	}
	p = p.WithFix("If the label is right, make the driver report its value. If the driver is right, set the Node's label %s=%s. %s", key, value, next)
	node := sidecar.NodeArgument()
	if node == "" {
		return p
	}
	command := fmt.Sprintf("kubectl label node %s %s=%s --overwrite", node, key, value)
	if reregister := sidecar.Command("reregister"); thenReregister && reregister != "" {
		command += " && " + reregister
	}
	return p.WithCommand(command)
}
