import { verbatim } from '../report/line.ts';
import { badChoice, print, printJson, type Run } from './shared/session.ts';

const BASH = `# Completion for codex-setup. In ~/.bashrc: eval "$(codex-setup completion bash)"
_codex_setup() {
  local answer line current=\${COMP_WORDS[COMP_CWORD]}
  COMPREPLY=()
  answer=$(codex-setup __complete bash "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "\${2:-$current}" 2>/dev/null) || return
  [[ $current == = ]] && current=
  case $answer in
    file) compopt -o filenames 2>/dev/null; answer=$(compgen -f -- "$current") ;;
    folder) compopt -o filenames 2>/dev/null; answer=$(compgen -d -- "$current") ;;
    *) answer=\${answer#words} ;;
  esac
  while IFS= read -r line; do
    [[ -n $line ]] && COMPREPLY+=("\${line%%$'\\t'*}")
  done <<<"$answer"
  return 0
}
complete -F _codex_setup codex-setup
`;

const ZSH = `#compdef codex-setup
# Completion for codex-setup. In ~/.zshrc, after compinit: source <(codex-setup completion zsh)
_codex-setup() {
  local -a answer offers tables
  local line entry
  answer=("\${(@f)$(codex-setup __complete zsh "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  case $answer[1] in
    file) compset -P '--*='; _files ;;
    folder) compset -P '--*='; _files -/ ;;
    words)
      for line in "\${(@)answer[2,-1]}"; do
        entry=\${\${\${line%%$'\\t'*}//:/\\\\:}}
        [[ $entry == *. ]] && tables+=("$entry") && continue
        offers+=("$entry\${\${line#*$'\\t'}:+:\${line#*$'\\t'}}")
      done
      _describe codex-setup offers -- tables -S '' ;;
  esac
}
# Loaded from $fpath, this file is itself the first call.
if [[ $funcstack[1] == _codex-setup ]]; then _codex-setup "$@"; else compdef _codex-setup codex-setup; fi
`;

const FISH = `# Completion for codex-setup. Save it as ~/.config/fish/completions/codex-setup.fish
function __codex_setup
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    set -l answer (codex-setup __complete fish $words "$current" 2>/dev/null)
    switch "$answer[1]"
        case file
            set -l flag (string match -r -- '^--[^=]*=' "$current")
            string join \\n -- "$flag"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current"))
        case folder
            __fish_complete_directories "$current"
        case words
            set -e answer[1]
            string join \\n -- $answer
    end
end
complete -c codex-setup -f -a '(__codex_setup)'
`;

// The PowerShell script puts a `+` before the last word, because Windows PowerShell drops an empty argument. When the
// script returns nothing, PowerShell completes paths by itself.
const POWERSHELL = `# Completion for codex-setup. In $PROFILE: codex-setup completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName codex-setup, codex-setup.cmd -ScriptBlock {
    param($current, $command, $cursor)
    $words = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } |
        ForEach-Object { if ($_.Value -is [string]) { $_.Value } else { $_.Extent.Text } })
    $kind, $offers = codex-setup __complete powershell @words "+$current" 2>$null
    if ($kind -ne 'words') { return }
    if (-not $offers) { return '' }
    foreach ($offer in $offers) {
        $word, $help = $offer -split [char]9, 2
        [System.Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$help ")
    }
}
`;

/** The scripts only pass the command line to `codex-setup __complete`, so an installed script never goes stale. */
const SCRIPTS = new Map(Object.entries({ bash: BASH, zsh: ZSH, fish: FISH, powershell: POWERSHELL }));

export const completion: Run = async (session, [shell = '']) => {
  const script = SCRIPTS.get(shell);
  if (script === undefined) throw badChoice('The shell', shell, [...SCRIPTS.keys()]);
  if (session.flags.json) printJson({ shell, script });
  else print(script.trimEnd().split('\n').map(verbatim));
  return 0;
};
