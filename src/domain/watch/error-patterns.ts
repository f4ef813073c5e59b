/** Anchored, because a banner or a job name may contain these messages. */
const LOGIN_REFUSED =
  /^(?:\S+: )?Permission denied(?: \([\w,@.-]+\)\.$|, please try)|^(?:Received disconnect|Disconnect).*Too many authentication failures|^Host key verification failed/
/** `ssh: 1 windows` is a tmux session. */
const UNREACHABLE =
  /^(?:ssh|\w+_exchange_identification|client_loop|packet_write_wait): \D|^Connection (?:closed|reset|timed out)|^slurm_\w+ error: |^LSF is down/
const SLURM_ERROR = /^s(?:queue|acct): (?:error|fatal): /
/** Slurm's commands also print `error:` for an invalid line in slurm.conf, and then succeed. */
const SLURM_OUTAGE = /fatal|connect|contact|timed out|database|slurmdbd|persist|auth/i

export const isRefusedLogin = (line: string): boolean => LOGIN_REFUSED.test(line)

/** Such a line is never a banner, even beside rows: a command may query two hosts and reach only one. */
export const isOutageMessage = (line: string): boolean =>
  isRefusedLogin(line) || UNREACHABLE.test(line) || (SLURM_ERROR.test(line) && SLURM_OUTAGE.test(line))

/** Such a line is never a row, even if `2>&1` puts it on stdout and `linePattern` matches it. */
export const isErrorMessage = (line: string): boolean => SLURM_ERROR.test(line) || isOutageMessage(line)
