- id: lodemap
  name: lodemap enforce
  description: Stop a commit that breaks a caller, or that the repository's policy blocks.
  entry: lodemap enforce --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
