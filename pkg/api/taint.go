package api

// TaintStatus is the state of one startup taint on the sidecar's Node.
type TaintStatus struct {
	Key   string     `json:"key"`
	State TaintState `json:"state"`
}

// TaintState says whether a Node has a taint.
type TaintState string

// The states of a startup taint.
const (
	TaintUnknown TaintState = "Unknown" // the Node cannot be read
	TaintPresent TaintState = "Present"
	TaintAbsent  TaintState = "Absent"
)
