# Older versions of kustomize, such as the one in kubectl 1.30, would rename the policy and leave its binding pointing at nothing.
nameReference:
  - kind: ValidatingAdmissionPolicy
    fieldSpecs:
      - kind: ValidatingAdmissionPolicyBinding
        path: spec/policyName
