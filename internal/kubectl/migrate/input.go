package migrate

import "github.com/registrar/registrar/internal/kubectl/migrate/manifest"

// input sorts the objects that a migration reads.
type input struct {
	workloads            []*workload
	services, csiDrivers []manifest.Object
	// portNames are the names by which NetworkPolicies and PodMonitors refer to a pod's ports.
	portNames map[string]bool
	// registrationDirs are the directory names in the registration paths of all sidecars.
	registrationDirs map[string]bool
}

func newInput(objects []manifest.Object) *input {
	in := &input{portNames: map[string]bool{}, registrationDirs: map[string]bool{}}
	for _, object := range objects {
		switch object.Text("kind") {
		case "Service":
			in.services = append(in.services, object)
		case "CSIDriver":
			in.csiDrivers = append(in.csiDrivers, object)
		case "NetworkPolicy", "PodMonitor":
			for _, port := range append(object.Find("port"), object.Find("targetPort")...) {
				in.portNames[port.Text()] = true
			}
		default:
			if w := newWorkload(object); w != nil {
				in.workloads = append(in.workloads, w)
			}
		}
	}
	return in
}
