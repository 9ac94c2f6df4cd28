name: Set up micromamba
description: Puts micromamba on the PATH, for .ci/install
runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      with:
        micromamba-version: 2.9.0-0
        init-shell: none
        generate-run-shell: false
        post-cleanup: none
