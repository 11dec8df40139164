/** How much an `allow` hands over beyond the command that it names, from the most to the least. */
export const BREADTHS = ['everything', 'project-code', 'options', 'hooks'] as const;
export type Breadth = (typeof BREADTHS)[number];

interface WideCommands {
  /** What each of them does. It follows the command's name. */
  does: string;
  remedy: string;
  /** Separated by commas, with `|` between the alternatives for a word. */
  commands: string;
}

/** A program that is not listed is taken to do no more than its name says. */
export const WIDE_COMMANDS: Record<Breadth, WideCommands> = {
  everything: {
    does: 'can run any program, or change or send any file',
    remedy: 'That ends the sandbox in all but name. Allow a longer command, or none.',
    commands: `sh|bash|zsh|dash|ksh|csh|tcsh|fish|nu|pwsh|powershell|cmd|wsl|osascript|busybox,
      python|py|pypy|node|ruby|perl|php|lua|rscript|java|tsx|ts-node|tclsh|expect|julia,
      awk|gawk|mawk|nawk|sed|gsed|find|fd|fdfind|xargs|parallel|entr|watch|watchexec|nodemon|hyperfine,
      env|eval|exec|command|nice|ionice|taskset|nohup|time|timeout|setsid|stdbuf|flock|caffeinate|cross-env|dotenv,
      sudo|doas|su|pkexec|chroot|unshare|nsenter|script|tmux|screen|at|crontab|systemd-run|launchctl|open|xdg-open,
      ssh|scp|sftp|rsync|rclone|nc|ncat|socat|curl|wget,
      cp|mv|rm|ln|tee|dd|tar|bsdtar|cpio|unzip|patch|install|chmod,
      vi|vim|nvim|ed|ex|emacs|sqlite|gdb|lldb|strace|ltrace|perf|valgrind,
      npx|pnpx|bunx|uvx|nix-shell|codex|codex-setup|claude|gemini|aider|opencode|fzf,
      npm exec|x, pnpm|yarn exec|dlx, bun x|-e, deno run|eval, uv run, uv tool run, go run, nix run|shell|develop,
      pipx|poetry|pipenv|pdm|hatch|conda|mamba|rustup run, bundle|mise|asdf|direnv exec,
      docker|podman run|exec|create|cp, docker|podman container run|exec|create|cp, kubectl exec|run|debug|cp,
      git -c|-C|config, gh api|alias|extension|config`,
  },
  'project-code': {
    does: "runs the project's own code, which Codex can edit first",
    remedy: 'Most builds and tests need no rule: give the sandbox what they lack, with `codex-setup prove --fix`.',
    commands: `make|just|task|rake|cmake|ctest|meson|ninja|bazel|mvn|gradle|sbt|xcodebuild|mix|composer|pnpm|yarn|bun,
      pytest|tox|nox|mypy|pylint|jest|vitest|mocha|playwright|cypress|rspec|rubocop|phpunit|pre-commit,
      eslint|prettier|vite|webpack|next|turbo|nx|docker-compose|ansible-playbook,
      npm test|t|run|run-script|start|install|i|ci|update|rebuild|pack|publish|version, deno task|test,
      cargo build|check|clippy|test|run|bench|nextest|doc|install|publish, go test|generate,
      pip install|wheel|download, uv sync|add|build|lock, uv pip install, poetry|bundle install,
      dotnet build|test|run|restore|publish, swift build|test|run, docker|podman build|buildx|compose,
      mise run|install, terraform|tofu plan|apply|destroy`,
  },
  options: {
    does: 'has an option that runs another program or writes any file',
    remedy: 'With no rule it runs unasked in the sandbox, and Codex asks only when that is not enough.',
    commands: `rg|ag|ack|sort|split|uniq|tree|zip|man|less|bat|yq|openssl|psql|mysql|pandoc|ffmpeg|exiftool,
      cc|gcc|g++|c++|clang|clang++|rustc|javac|tsc, go build|vet|install|list,
      git rebase|bisect|submodule|filter-branch|difftool|mergetool|grep|clone|fetch|pull|push|ls-remote|archive,
      git log|diff|show|format-patch|apply`,
  },
  hooks: {
    does: "runs a repository's hooks and other programs, and Codex can make a repository",
    remedy: 'With no rule, Codex asks only when it has to write to the repository or reach the network.',
    commands: `git commit|merge|am|cherry-pick|revert|checkout|switch|restore|reset|stash|worktree|branch|tag|gc|hook,
      git add|rm|mv|status|ls-files|blame|remote|lfs, gh pr checkout|create|merge, gh repo clone|sync, hg`,
  },
};
