package migrate

import (
	"slices"

	"github.com/registrar/registrar/internal/kubectl/migrate/manifest"
)

// input sorts the objects that a migration reads.
type input struct {
	// objects also has those that the migration adds.
	objects                        []manifest.Object
	workloads                      []*workload
	services, csiDrivers, bindings []manifest.Object
	// portUsers are the NetworkPolicies and PodMonitors, by each port name or number that they refer to.
	portUsers map[string][]manifest.Object
	// registrationDirs are the directory names in the registration paths of all sidecars.
	registrationDirs map[string]bool
}

func newInput(objects []manifest.Object) *input {
	in := &input{objects: objects, portUsers: map[string][]manifest.Object{}, registrationDirs: map[string]bool{}}
	for _, object := range in.objects {
		switch object.Text("kind") {
		case "Service":
			in.services = append(in.services, object)
		case "CSIDriver":
			in.csiDrivers = append(in.csiDrivers, object)
		case "RoleBinding", "ClusterRoleBinding":
			in.bindings = append(in.bindings, object)
		case "NetworkPolicy", "PodMonitor":
			for _, port := range slices.Concat(object.Find("port"), object.Find("targetPort"), object.Find("portNumber")) {
				if users := in.portUsers[port.Text()]; len(users) == 0 || users[len(users)-1].Node != object.Node {
					in.portUsers[port.Text()] = append(users, object)
				}
			}
		default:
			if w := newWorkload(object); w != nil {
				in.workloads = append(in.workloads, w)
			}
		}
	}
	return in
}

// find returns the first object with this kind and name, in any namespace.
func (in *input) find(kind, name string) manifest.Node {
	for _, object := range in.objects {
		if object.Text("kind") == kind && object.Text("metadata", "name") == name {
			return object.Node
		}
	}
	return manifest.Node{}
}
