import { describeProgress } from '../progress/messages.ts'
import { formatElapsed } from '../shared/duration.ts'
import { appendParenthetical, formatCount, joinParts, quoteText, truncateText } from '../shared/format.ts'
import { getOutputPhase } from '../supervisor/output-phase.ts'
import { describeHeldOutput, describeMaskedExitCode } from '../supervisor/pipeline.ts'
import type { Activity, Wait } from './activity.ts'
import type { TaskRecord } from './record.ts'
import { getSilenceMs } from './status.ts'

const BUFFERING_HINT = 'programs often buffer output sent to a pipe (python -u or stdbuf -oL turns that off)'
const MAX_NAMED_SURVIVORS = 5

/**
 * What was observed of a task, in one line: `last output 45s ago; working without output (CPU 98%); progress 37%`.
 * It draws no conclusion, since confident wording makes models kill healthy work.
 * `waitedMs` is how long the wait in `record.activity` has lasted, where that was observed.
 */
export function describeEvidence(record: TaskRecord, now: number, waitedMs?: number): string {
  const { activity, ending, label, errorLine = '' } = record
  const isRunningShell = record.piped && !ending
  const wait = activity?.wait
  // A program that waits on a peer or a lock is silent for that reason, and so is a shell that runs `sleep`.
  const mayBuffer =
    record.lastOutputAt === undefined && (!wait || (/timer|listen/.test(wait.kind) && wait.process !== 'sleep'))
  return joinParts(
    [
      describeSilence(record, now),
      activity && describeActivity(activity, waitedMs),
      record.progress && describeProgress(record.progress, ending === undefined),
      record.readError && `reading its output: ${truncateText(record.readError, 120)}`,
      isRunningShell && (describeHeldOutput(label) ?? (mayBuffer && record.lineCount !== undefined && BUFFERING_HINT)),
      record.piped && ending?.exitCode === 0 && describeMaskedExitCode(label, [errorLine]),
      describeSurvivors(record.survivors),
    ],
    '; ',
  )
}

function describeSilence(record: TaskRecord, now: number): string | undefined {
  const silenceMs = getSilenceMs(record, now)
  if (silenceMs === undefined) return undefined
  if (record.lastOutputAt === undefined) return `no output seen since it started ${formatElapsed(silenceMs)} ago`
  return getOutputPhase(record, now).isAnimated
    ? `only a spinner or a clock has changed for ${formatElapsed(now - record.lastContentAt!)}`
    : `last output ${formatElapsed(silenceMs)} ago`
}

function describeActivity(
  { state, cpuPercent, ioBytesPerSecond, prompt = '', wait }: Activity,
  waitedMs?: number,
): string {
  const figures = [
    cpuPercent !== undefined && `CPU ${cpuPercent}%`,
    ioBytesPerSecond !== undefined && `I/O ${formatBytes(ioBytesPerSecond)}/s`,
  ]
  switch (state) {
    case 'working':
      return appendParenthetical('working without output', figures)
    case 'idle':
      return `${appendParenthetical('idle', figures)}${wait ? `: ${describeWait(wait, waitedMs)}` : ', as any program is while it waits'}`
    case 'prompt':
      return `waiting at a prompt: ${quoteText(prompt, 80)}`
    case 'unmeasured':
      return 'CPU and I/O not measured'
  }
}

const WAIT_PHRASES: Record<Wait['kind'], string> = {
  peer: 'waiting on',
  connect: 'trying to connect to',
  listen: 'listening on',
  fileEvents: 'watching for file changes',
  fileLock: 'waiting for a file lock',
  lock: 'waiting for a lock or another thread',
  pipe: 'waiting on a pipe',
  input: 'waiting for terminal input',
  child: 'waiting for a child process',
  disk: 'waiting for disk I/O',
  timer: 'sleeping on a timer',
  stopped: 'stopped by a signal',
  event: 'waiting for an event',
}

/** A job chooses its process names and paths, so anything but a plain word is quoted. */
const formatName = (name: string): string => (/^[\w./:[\]+-]{1,80}$/.test(name) ? name : quoteText(name, 80))

/** `curl is waiting on 127.0.0.1:8000`, or with a duration `curl has been waiting on 127.0.0.1:8000 for 1m 00s`. */
export function describeWait({ kind, process: name, target }: Wait, durationMs?: number): string {
  const isPath = kind === 'fileLock' || kind === 'pipe'
  return joinParts(
    [
      formatName(name),
      durationMs === undefined ? 'is' : 'has been',
      WAIT_PHRASES[kind],
      target && (isPath ? `(${formatName(target)})` : formatName(target)),
      durationMs !== undefined && `for ${formatElapsed(durationMs)}`,
    ],
    ' ',
  )
}

export function describeSurvivors(survivors: TaskRecord['survivors'] = []): string | undefined {
  if (survivors.length === 0) return undefined
  const names = survivors.slice(0, MAX_NAMED_SURVIVORS).map(({ pid, name }) => `${formatName(name)} (pid ${pid})`)
  const list = joinParts([...names, survivors.length > names.length && `${survivors.length - names.length} more`], ', ')
  return `it left ${formatCount(survivors.length, 'process', 'processes')} running: ${list}`
}

function formatBytes(bytes: number): string {
  if (bytes >= 1e6) return `${(bytes / 1e6).toFixed(1)} MB`
  return bytes >= 1e3 ? `${Math.round(bytes / 1e3)} kB` : `${bytes} B`
}
