# Allows the service account one change to Nodes: removing its own taints from the node that its pod runs on.
# It needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sample-csi-startup-taint
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [nodes]
        operations: [UPDATE]
  matchConditions:
    # This must be the account in rbac.yaml, or nothing is limited. kustomize does not update it
    # when you set a namespace or a name prefix.
    - name: sidecar
      expression: request.userInfo.username == "system:serviceaccount:kube-system:sample-csi"
  variables:
    # The same keys as in --startup-taint.
    - name: keys
      expression: '["sample.example.com/agent-not-ready"]'
    # dyn() lets an expression go through all fields, including those of later Kubernetes versions.
    - name: before
      expression: dyn(oldObject)
    - name: after
      expression: dyn(object)
    - name: taintsBefore
      expression: 'has(variables.before.spec.taints) ? variables.before.spec.taints : []'
    - name: taintsAfter
      expression: 'has(variables.after.spec.taints) ? variables.after.spec.taints : []'
  validations:
    - message: this account may change only the Node that its pod runs on
      reason: Forbidden
      expression: >-
        request.userInfo.?extra[?"authentication.kubernetes.io/node-name"].orValue([]) == [object.metadata.name]
    - message: this account may only remove its own startup taints
      reason: Forbidden
      expression: >-
        variables.taintsAfter.all(t, t in variables.taintsBefore) &&
        variables.taintsAfter.filter(t, !(t.key in variables.keys)) == variables.taintsBefore.filter(t, !(t.key in variables.keys))
    - message: this account may change nothing in the spec but the taints
      reason: Forbidden
      expression: >-
        variables.after.spec.all(f, f == "taints" || f in variables.before.spec && variables.after.spec[f] == variables.before.spec[f]) &&
        variables.before.spec.all(f, f == "taints" || f in variables.after.spec)
    # The API server itself updates managedFields with every change.
    - message: this account may not change the metadata
      reason: Forbidden
      expression: >-
        variables.after.metadata.all(f, f == "managedFields" || f in variables.before.metadata && variables.after.metadata[f] == variables.before.metadata[f]) &&
        variables.before.metadata.all(f, f == "managedFields" || f in variables.after.metadata)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sample-csi-startup-taint
spec:
  policyName: sample-csi-startup-taint
  validationActions: [Deny]
