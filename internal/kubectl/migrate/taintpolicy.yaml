failurePolicy: Fail
matchConstraints:
  resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [nodes]
      operations: [UPDATE]
matchConditions:
  # A wildcard includes the made-up verb too. But it also includes update, which our role does not.
  - name: sidecar
    expression: >-
      request.userInfo.username.startsWith("system:serviceaccount:") &&
      authorizer.group("").resource("nodes").check("only-remove-taints").allowed() &&
      !authorizer.group("").resource("nodes").check("update").allowed()
variables:
  # dyn() lets an expression go through all fields, including those of later Kubernetes versions.
  - name: before
    expression: dyn(oldObject)
  - name: after
    expression: dyn(object)
  - name: taintsBefore
    expression: 'has(variables.before.spec.taints) ? variables.before.spec.taints : []'
  - name: taintsAfter
    expression: 'has(variables.after.spec.taints) ? variables.after.spec.taints : []'
  - name: removed
    expression: variables.taintsBefore.filter(t, !(t in variables.taintsAfter)).map(t, t.key)
  # The API server allows two authorization checks in an expression.
  - name: mayRemoveFirstPair
    expression: >-
      [0, 1].all(i, i >= size(variables.removed) ||
      authorizer.group("").resource("nodes").subresource("taints").name(variables.removed[i]).check("remove").allowed())
  - name: mayRemoveSecondPair
    expression: >-
      [2, 3].all(i, i >= size(variables.removed) ||
      authorizer.group("").resource("nodes").subresource("taints").name(variables.removed[i]).check("remove").allowed())
  - name: mayRemoveThirdPair
    expression: >-
      [4, 5].all(i, i >= size(variables.removed) ||
      authorizer.group("").resource("nodes").subresource("taints").name(variables.removed[i]).check("remove").allowed())
validations:
  - message: this account may change only the Node that its pod runs on
    reason: Forbidden
    expression: >-
      request.userInfo.?extra[?"authentication.kubernetes.io/node-name"].orValue([]) == [object.metadata.name]
  - message: this account may only remove its own startup taints, up to six at once. Its ClusterRole lists their keys
    reason: Forbidden
    expression: >-
      variables.taintsAfter == variables.taintsBefore.filter(t, t in variables.taintsAfter) && size(variables.removed) <= 6 &&
      variables.mayRemoveFirstPair && variables.mayRemoveSecondPair && variables.mayRemoveThirdPair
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
