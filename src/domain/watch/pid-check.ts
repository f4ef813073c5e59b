/** Linux gives pids below this only to the first processes of a namespace: at boot, or in each sandboxed call. */
const RESERVED_PIDS = 300
const PF_KTHREAD = 0x20_00_00
const PRINTS_PIDS = /\$[!$]|\$\{!\}|BASHPID|getpid|\b(?:pgrep|pidof|ps|jobs)\b/
const MAX_PIDS_PER_CALL = 200

/** The numbers in `output`, if `command` is one that prints pids. */
export const findPrintedPids = (command: string, output: string): Array<string> =>
  PRINTS_PIDS.test(command) ? (output.slice(-65_536).match(/\b\d{1,7}\b/g) ?? []).slice(-MAX_PIDS_PER_CALL) : []

export interface PidEvidence {
  /** The host's `/proc/PID/stat`, if that exists. */
  readonly stat: string | undefined
  readonly isSandboxed: boolean
  readonly wasPrintedInSandbox: boolean
}

/** Why the local Linux process `pid` must not be watched, if there is a reason. */
export function getPidRejectionReason(
  pid: string,
  { stat, isSandboxed, wasPrintedInSandbox }: PidEvidence,
): string | undefined {
  const flags = Number(stat?.slice(stat.lastIndexOf(')') + 2).split(' ')[6])
  const isKernelThread = (flags & PF_KTHREAD) !== 0
  if (isSandboxed && (stat === undefined || isKernelThread || wasPrintedInSandbox || Number(pid) < RESERVED_PIDS)) {
    return (
      'a pid from a sandboxed shell call names no process outside it, and the sandbox kills that process when the ' +
      'call returns. Start the command with run_in_background instead'
    )
  }
  return isKernelThread ? 'it is a kernel thread' : undefined
}
