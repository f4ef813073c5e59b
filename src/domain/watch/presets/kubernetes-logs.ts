import type { OutputQuery, OutputRequest, OutputUpdate } from '../lister.ts'

/** Per container. A longer increment loses its oldest lines, which is reported as a gap. */
const MAX_LINES_PER_READ = 5000
const MAX_TRACKED_CONTAINERS = 1000
const LOG_LINE = /^\[pod\/(\S+)\] (\d{4}-\S+(?:Z|[+-]\d\d:\d\d)) (.*)$/s

/** The timestamp of the last line that was read, by `pod/container`. */
type LogCursor = ReadonlyMap<string, string>

/** Removes the options that select Jobs, and keeps those that select the cluster and the namespace. */
export function omitListOptions(args: ReadonlyArray<string>, subcommand: 'get' | 'logs'): Array<string> {
  const takesSelector = (word = '') => /^(?:-l|--selector|--field-selector)$/.test(word)
  return args.filter(
    (word, index) =>
      !/^(?:-l|--selector|--field-selector)/.test(word) &&
      !takesSelector(args[index - 1]) &&
      (subcommand === 'get' || !/^(?:-A|--all-namespaces)/.test(word)),
  )
}

/** Nodes' clocks differ, so a read starts this long before the newest line. */
const CLOCK_SKEW_MS = 10_000

function getSinceOption(cursor: LogCursor | undefined): Array<string> {
  const newest = Math.max(...[...(cursor?.values() ?? [])].map(Date.parse))
  return Number.isFinite(newest) ? [`--since-time=${new Date(newest - CLOCK_SKEW_MS).toISOString()}`] : []
}

function parseLogs(stdout: string, { cursor = new Map() }: OutputRequest<LogCursor>): OutputUpdate<LogCursor> {
  const entries = stdout.split('\n').flatMap((line) => {
    const [, container = '', timestamp = '', text] = LOG_LINE.exec(line) ?? []
    return text === undefined || timestamp <= (cursor.get(container) ?? '') ? [] : { container, timestamp, text }
  })
  const byContainer = Map.groupBy(entries, ({ container }) => container)
  const positions = [...byContainer].map(([container, lines]) => [container, lines.at(-1)!.timestamp] as const)
  // The pods of a retried Job come in the order of their random names.
  entries.sort((a, b) => Number(a.timestamp > b.timestamp) - Number(a.timestamp < b.timestamp))
  return {
    cursor: new Map([...new Map([...cursor, ...positions])].slice(-MAX_TRACKED_CONTAINERS)),
    text: entries.map(({ text }) => `${text}\n`).join(''),
    gapBefore: byContainer.values().some((lines) => lines.length >= MAX_LINES_PER_READ),
    writtenAt: Date.parse(entries.at(-1)?.timestamp ?? '') || undefined,
  }
}

/** The logs of all containers in all pods of a Job, merged by time. */
export const podLogs: OutputQuery<LogCursor> = {
  isReadable: ({ phase }) => phase !== undefined && phase !== 'waiting' && phase !== 'blocked',
  buildCommand: ([request], args) => [
    'kubectl',
    'logs',
    ...omitListOptions(args, 'logs'),
    '-l',
    `job-name=${request!.jobId}`,
    '--all-containers',
    '--ignore-errors',
    '--prefix',
    '--timestamps',
    `--tail=${MAX_LINES_PER_READ}`,
    ...getSinceOption(request!.cursor),
  ],
  parse: parseLogs,
}
