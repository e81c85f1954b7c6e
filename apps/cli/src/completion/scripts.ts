/** The hidden command that the scripts call, with the words typed so far. It prints a candidate to a line. */
export const COMPLETE = '__complete';
/** In place of candidates: the shell completes a path. */
export const FILES = ':files';

export const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_drover() {
  local candidates
  mapfile -t candidates < <("\${COMP_WORDS[0]}" ${COMPLETE} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  if [[ \${candidates[0]-} == ${FILES} ]]; then
    compopt -o default
  else
    COMPREPLY=("\${candidates[@]%%$'\\t'*}")
  fi
}
complete -F _drover drover
`,
  zsh: `#compdef drover
_drover() {
  local -a candidates
  candidates=(\${(f)"$("\${words[1]}" ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ \${candidates[1]-} == ${FILES} ]]; then
    _files
  else
    candidates=("\${(@)candidates//$'\\t'/:}")
    _describe drover candidates
  fi
}
if [[ \${funcstack[1]-} == _drover ]]; then _drover "$@"; else compdef _drover drover; fi
`,
  fish: `function __drover_complete
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -l candidates ($typed[1] ${COMPLETE} $typed[2..] "$current" 2>/dev/null)
    if test "$candidates[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        string join \\n -- $candidates
    end
end
complete -c drover -f -a '(__drover_complete)'
`,
};
