- id: okf-validate
  name: okf validate
  description: Check that the bundle conforms to the Open Knowledge Format.
  entry: okf validate
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: okf-guard
  name: okf guard
  description: Refuse a commit that breaks a hold or a check.
  entry: okf guard --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
