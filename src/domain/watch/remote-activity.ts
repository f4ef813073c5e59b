import { type Activity, type TreeSample, classifyActivity, selectProcessTree } from '../task/activity.ts'
import { PS_COMMAND, parseProcIo, parseProcStat, parsePs } from '../task/process-listing.ts'
import { joinShellWords, splitSections } from './lister.ts'

const SAMPLE_INTERVAL_SECONDS = 2

const SAMPLE =
  'if [ -r /proc/self/stat ]; then echo @stat; cat /proc/[0-9]*/stat; echo @io; grep -H . /proc/[0-9]*/io; ' +
  `else echo @ps; LC_ALL=C ${joinShellWords(PS_COMMAND)}; fi`

/** Takes both samples in one command, so that a measurement costs one ssh login. */
export const ACTIVITY_SCRIPT = `exec 2>/dev/null; ${SAMPLE}; sleep ${SAMPLE_INTERVAL_SECONDS}; echo @next; ${SAMPLE}; true`

function parseSample(text: string, rootPid: number, at: number): TreeSample {
  const sections = splitSections(text)
  const getLines = (name: string) => sections.find(({ header }) => header[0] === name)?.lines ?? []
  const processes = [
    ...getLines('stat').flatMap((line) => parseProcStat(line) ?? []),
    ...parsePs(getLines('ps').join('\n')),
  ]
  const ioLines = Map.groupBy(getLines('io'), (line) => Number(line.split('/')[2]))
  const getIo = (pid: number) => parseProcIo((ioLines.get(pid) ?? []).join('\n').replace(/^\/proc\/\d+\/io:/gm, ''))
  return { at, processes: selectProcessTree(processes, rootPid).map((usage) => ({ ...usage, io: getIo(usage.pid) })) }
}

/** Returns the activity of the process tree under `rootPid`, given the output of `ACTIVITY_SCRIPT`. */
export function parseActivity(stdout: string, rootPid: number): Activity {
  const [before, after] = stdout
    .split(/^@next$/m, 2)
    .map((text, index) => parseSample(text, rootPid, index * SAMPLE_INTERVAL_SECONDS * 1000))
  return before?.processes.length && after?.processes.length ? classifyActivity(before, after) : { state: 'unmeasured' }
}
