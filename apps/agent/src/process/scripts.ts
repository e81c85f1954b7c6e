// The shell that stands between the agent and a task. It outlives the agent, at a fraction of a Node process's memory.
// No text of a job is ever part of a script: it travels in arguments and in the environment.

/** A task may signal its whole group, and so does the agent. Only the task should end of it. */
export const SURVIVED_SIGNALS =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM TSTP TTIN TTOU XCPU XFSZ VTALRM PROF IO SYS';

/**
 * Copies its input to `$2.0`, `$2.1`, ... until the last writer has gone. `dd` passes on each read at once and never
 * reads ahead, so nothing is delayed or lost. A file ends with a whole line, unless that line is longer than a block.
 * When a log cannot be written, its output is dropped rather than the task blocked or killed.
 */
const PUMP = `
pump() {
  block=$1.block log=$2 index=$3 limits=\${1%/*}/limits
  PATH=/usr/bin:/bin:$4
  while :; do
    if ! dd bs=8192 count=1 >"$block"; then
      [ $(($(dd bs=65536 count=1 | wc -c))) -gt 0 ] && continue || return
    fi
    [ -s "$block" ] || return
    read -r max_bytes max_files <"$limits"
    size=$(($(wc -c <"$log.$index") + 0))
    if [ $((max_bytes - size)) -ge 65536 ]; then
      cat "$block" >>"$log.$index"
    else
      head -n 1 "$block" >>"$log.$index"
      index=$((index + 1)) size=0
      tail -n +2 "$block" >>"$log.$index"
      for old in "$log".*; do
        [ "\${old#"$log".}" -le $((index - max_files)) ] && rm -f "$old"
      done
    fi
    dd bs=8192 count=$(((max_bytes - size) / 8192 - 3)) >>"$log.$index"
  done
}`;

/**
 * Arguments: the run's directory, where its two outputs go, and the command. Writes `started`, then becomes the task.
 * Its own redirections keep the wrapper's remarks out of the logs. In a pid namespace, only /proc tells the host's pid.
 */
export const BECOME_TASK = `drover_pid=$$
[ -r /proc/self/stat ] && read -r drover_pid drover_rest </proc/self/stat
exec </dev/null >"$2" 2>"$3" && echo "$drover_pid $drover_pumps" >"$1/started" && unset drover_pumps && shift 3 && exec "$@"`;

/**
 * Arguments: the run's directory; the logs' path less `.stdout.N`, or empty for none; the two logs' current indexes;
 * the agent's PATH; and a command that leads to `BECOME_TASK`.
 *
 * It does nothing until the agent, having stored its pid, sends a line. If the agent dies first, it reads end of file
 * and leaves, so no task runs that the store does not know. The task runs in the foreground, since a shell starts
 * background commands with SIGINT ignored. The pipes are open to any user, for a task that writes to /dev/stdout; their
 * directory is not.
 */
export const WRAPPER = `${PUMP}
trap : ${SURVIVED_SIGNALS}
read -r drover_go || exit
drover_run=$1 drover_out=/dev/null drover_err=/dev/null drover_pumps=
if [ -n "$2" ]; then
  drover_out=$1/stdout drover_err=$1/stderr
  (PATH=/usr/bin:/bin:$5; mkfifo -m 622 "$drover_out" "$drover_err") || exit
  (trap '' ${SURVIVED_SIGNALS}; pump "$drover_out" "$2.stdout" "$3" "$5" <"$drover_out") &
  drover_pumps=$!
  (trap '' ${SURVIVED_SIGNALS}; pump "$drover_err" "$2.stderr" "$4" "$5" <"$drover_err") &
  drover_pumps="$drover_pumps $!"
fi
shift 5
export drover_pumps
"$@" 2>"$drover_run/complaint"
echo $? >"$drover_run/exit"
[ -s "$drover_run/started" ] || : 1<>"$drover_out" 2<>"$drover_err"
`;
