/** The supervisor's text for the model. */
import { formatElapsed } from '../shared/duration.ts'
import { joinParts, quoteText } from '../shared/format.ts'
import { describeEvidence, describeSurvivors, describeWait } from '../task/evidence.ts'
import type { TaskRecord } from '../task/record.ts'
import { describeMaskedExitCode } from './pipeline.ts'
import { type ReleaseReason, describeReleaseReason } from './release.ts'

const MAX_NAME_CHARS = 60
const MAX_PATH_CHARS = 200
const MAX_NAMED_PATHS = 3

export const KILLED_WORKERS_NOTE =
  'Under the sandbox, a process started with `&`, nohup or tmux is killed when its shell exits. To keep one running, start it with run_in_background, without those.'

export const describeRelease = (reason: ReleaseReason, waitedMs: number): string =>
  `This call returned early, after ${formatElapsed(waitedMs)}, because ${describeReleaseReason(reason)}. The job was not stopped.`

export const describeDiagnosis = (record: TaskRecord, now: number, waitedMs?: number): string =>
  `Diagnosis: ${describeEvidence(record, now, waitedMs)}.`

/** For a job whose output is redirected to `paths`. Undefined if there are none. */
export function describeRedirection(id: string, paths: Iterable<string> = []): string | undefined {
  const names = Array.from(paths, (path) => quoteText(path, MAX_PATH_CHARS))
  if (names.length === 0) return undefined
  const list = joinParts([...names.slice(0, MAX_NAMED_PATHS), names.length > MAX_NAMED_PATHS && 'more'], ' and ')
  return `Output of ${id} is redirected to ${list}. job_inspect shows it, and job_output does not.`
}

/** `record.activity` is the idle activity that lasted `stalledMs`. */
export function describeHang(record: TaskRecord, stalledMs: number, now: number) {
  const { id, description, label, activity } = record
  const cause = activity?.wait ? describeWait(activity.wait, stalledMs) : `idle for ${formatElapsed(stalledMs)}`
  return {
    headline: `${id} may be hung: ${cause}`,
    remarks: [
      `Job ${id} (${quoteText(description ?? label, MAX_NAME_CHARS)}) is still running: ${describeEvidence(record, now)}.`,
      'If this wait is expected, leave it: it is reported only once. Otherwise fix the cause, or stop it with job_kill.',
    ],
  }
}

/** What the host's "completed" leaves out about an ended job. Undefined if that is nothing. */
export function describeEndingCaveats(record: TaskRecord): string | undefined {
  const caveats = joinParts(
    [
      record.ending?.exitCode === 0 && describeMaskedExitCode(record.label, [record.errorLine ?? '']),
      describeSurvivors(record.survivors),
    ],
    '; ',
  )
  return caveats ? `The shell of ${record.id} has exited, but ${caveats}.` : undefined
}
