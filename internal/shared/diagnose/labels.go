package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/registrar/registrar/internal/shared/plugintype"
	"github.com/registrar/registrar/internal/shared/problem"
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

// Collision is a topology key for which the driver and the Node's label have different values.
type Collision struct{ Key, Reported, Labeled string }

// ReadCollision finds a collision in the kubelet's error text.
func ReadCollision(kubeletError string) (c Collision, found bool) {
	_, details, _ := strings.Cut(kubeletError, "topology value collision: driver reported ")
	_, err := fmt.Sscanf(details, "%q:%q but existing label is %q:%q", &c.Key, &c.Reported, new(string), &c.Labeled)
	return c, err == nil
}

// CanRelabel says whether the driver's value is a valid label that the kubelet would leave in place.
// It does not say that a change is safe: a volume may need the present value.
func (c Collision) CanRelabel() bool {
	return plugintype.CheckLabel(c.Key, c.Reported) == nil && !slices.Contains(computedLabels, c.Key) && !slices.Contains(configuredLabels, c.Key)
}

// Fix puts the label last and offers no command for it, because only a caller that sees the volumes can tell that a change is safe.
func (c Collision) Fix() string {
	fix := problem.UndoFirst + "make the driver report the value of the Node's label " + c.Key + ", or use a topology key of its own."
	switch {
	case slices.Contains(computedLabels, c.Key):
		return fix + " Do not change the label: the kubelet sets it back at its next start."
	case slices.Contains(configuredLabels, c.Key):
		return fix + " " + problem.RelabelLast + " Correct its source first, which is the kubelet's --node-labels or the cloud provider: " +
			"the kubelet sets a label from --node-labels back at its next start."
	case c.CanRelabel():
		return fix + " " + problem.RelabelLast
	}
	return fix
}
