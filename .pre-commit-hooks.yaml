- id: codex-setup-doctor
  name: codex-setup doctor
  description: Check Codex's configs, profiles, roles, hooks, rules and requirements.
  entry: scripts/pre-commit.js doctor
  language: script
  files: (^|/)(\.codex/(config\.toml|[^/]+\.config\.toml|hooks\.json|rules/[^/]+\.rules|agents/.+\.toml)|\.?codex/requirements\.toml)$
  require_serial: true
