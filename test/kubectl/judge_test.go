package kubectl

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/registrar/registrar/test/node"
)

// statefulSet has one pod, with the further lines of its spec. Its volume is a claim from a template, unless one is given.
func statefulSet(name, volume, spec string) string {
	set := strings.NewReplacer("kind: Deployment", "kind: StatefulSet", "  strategy: {type: }\n", "").Replace(deployment(name, "", volume, spec))
	if volume != "" {
		return set
	}
	set, _, _ = strings.Cut(set, "volumes:")
	return set + "\n  volumeClaimTemplates: [{metadata: {name: data}, spec: {" + claimSpec + "}}]\n"
}

func nodeDies(t *testing.T) {
	const tolerations = "[{key: doomed, operator: Exists}, {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]"
	doomed := node.Add(t, 1, "--register-with-taints=doomed=:NoSchedule")[0]
	d := newFaultyDriver("mortal")
	d.CSIDriver, d.NodeSelector = false, "{}" // volumes must be attached
	d.NodeSelector += fmt.Sprintf("\n      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+
		"[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s, %s]}]}]}}}", node.Name, doomed.Name())
	playController(t, d.install(t).Name)
	node.Apply(t, d.claim("mortal")+"---"+statefulSet("mortal", claimOf("mortal"), "nodeName: "+doomed.Name()+"\n  tolerations: "+tolerations))
	t.Cleanup(func() { remove(t, "statefulset/mortal") })
	node.Kubectl(t, "rollout", "status", "--timeout", timeout.String(), "statefulset/mortal")

	doomed.PowerOff(t)
	down := failure("KubeletSilent", "the node "+doomed.Name()+" is down and holds the volume")
	await(t, down, "why", "sts/mortal")
	since := node.Kubectl(t, "get", "node", doomed.Name(), "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].lastTransitionTime}`)
	node.Apply(t, strings.Replace(pod("heir", claimOf("mortal"), onNode), "name: heir", "name: heir, labels: {app: heir}", 1))
	await(t, failure("AttachedElsewhere", down.texts...), "why", "heir")

	if *long { // a sweep gives every fault a minute
		node.Kubectl(t, "wait", "--for=jsonpath={.metadata.deletionTimestamp}", "--timeout", timeout.String(), "pod/mortal-0")
		down.texts = append(down.texts, `"since": "`+since)
		await(t, down, "why", "-l", "app=mortal")
	}

	remove(t, "node/"+doomed.Name())
	gone := failure("AttachedElsewhere", "the Node "+doomed.Name()+", which no longer exists")
	await(t, gone, "why", "heir")
	if *long {
		await(t, gone, "why", "-l", "app=heir")
	}
}

// In these, a controller, the scheduler or the kubelet decides, and the plugin has to come to the same result.
func TestKubernetesIsTheJudge(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"node dies": nodeDies,
		"quota refuses a claim": func(t *testing.T) {
			node.Apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: frugal}}\n---\n"+
				`{apiVersion: v1, kind: ResourceQuota, metadata: {name: none, namespace: frugal}, spec: {hard: {persistentvolumeclaims: "0"}}}`)
			node.Kubectl(t, "wait", "-n", "frugal", "--for=jsonpath={.status.used}", "--timeout", timeout.String(), "resourcequota/none")
			node.Apply(t, strings.Replace(statefulSet("db", "", onNode), "name: db", "name: db, namespace: frugal", 1))
			await(t, failure("ClaimMissing", "exceeded quota"), "why", "-n", "frugal", "sts/db")
			await(t, failure("ClaimMissing", "exceeded quota"), "why", "-n", "frugal")
		},
		"static volume is too small": func(t *testing.T) {
			volume, _, _ := strings.Cut(boundClaim("small", "storageClassName: manual, hostPath: {path: /tmp}"), "---")
			node.Apply(t, volume+"---"+strings.Replace(claim("greedy", "storageClassName: manual"), "1Mi", "3Mi", 1))
			await(t, failure("ClaimUnbound", "pv-small, is too small: it has 1Mi"), "why", "pvc/greedy")
			node.Apply(t, strings.Replace(volume, "1Mi", "3Mi", 1))
			node.Kubectl(t, "wait", "--for=jsonpath={.status.phase}=Bound", "--timeout", timeout.String(), "pvc/greedy")
		},
		"in-tree class has no driver": func(t *testing.T) {
			node.Apply(t, "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: efs.csi.aws.com}, spec: {}}\n---\n"+
				"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gp2}, provisioner: kubernetes.io/aws-ebs}\n---"+
				claim("gp2", "storageClassName: gp2"))
			await(t, failure("ClaimUnbound", `"fix": "Install the driver ebs.csi.aws.com, with its controller, and keep it until its last volume is gone."`), "why", "pvc/gp2")
		},
		"in-tree volume has no driver": func(t *testing.T) {
			node.Kubectl(t, "label", "node", node.Name, "topology.kubernetes.io/zone=east-1a")
			const zone = "nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [east-1a]}]}]}}"
			node.Apply(t, boundClaim("zonal", "awsElasticBlockStore: {volumeID: vol-0456}, "+zone)+"---"+pod("zonal", claimOf("zonal"), scheduled))
			await(t, failure("DriverNotInstalled", "no node lists the driver ebs.csi.aws.com"), "why", "zonal")
		},
		"unmount error names nothing": func(t *testing.T) {
			d := newFaultyDriver("terse").install(t)
			remove(t, "pod/"+string(d.start(t, "terse")))
			await(t, failure("UnmountFailed", "unpublish failed: target is busy"), "why", "terse")
		},
		"sidecar exits, and logs are denied": func(t *testing.T) {
			d := newDriver("exits")
			d.Args, d.Privileged = append(d.Args, "--node-info-error=no credentials"), false
			node.Kubectl(t, "create", "clusterrole", "no-logs", "--verb=get,list", "--resource=pods,nodes,csinodes,csidrivers,daemonsets,statefulsets")
			newUser(t, "no-logs", "clusterrolebinding", "no-logs").await(t, failure("NodeInfoFailed", "no credentials", "get pods/log"), "why", d.install(t).inline(t))
		},
	})
}

// keepAlive writes the heartbeats of an absentNode, which Kubernetes would otherwise call dead after a minute.
func keepAlive(t *testing.T, name string) {
	done := make(chan struct{})
	t.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for t.Context().Err() == nil {
			status := fmt.Sprintf(`{"status": {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": %q}]}}`, time.Now().UTC().Format(time.RFC3339))
			_ = exec.Command("kubectl", "patch", "node", name, "--subresource=status", "-p", status).Run() // the next round makes up for a failure
			select {
			case <-t.Context().Done():
			case <-time.After(10 * time.Second):
			}
		}
	}()
}
