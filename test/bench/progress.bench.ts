import { emptyTracker } from '../../src/domain/progress/tracker.ts'
import {
  measureEtaErrors,
  observeLines,
  type Recording,
  readRecordings,
  scoreRecording,
} from '../support/progress-recordings.ts'
import { formatMs, getMedian, measureCpuMs } from './measure.ts'

const MIN_FOUND_SHARE = 0.9
const MAX_MEDIAN_ERROR = 0.15
const RUN_SHARES = [0.25, 0.5, 0.75]
const OBSERVATIONS = 200

const formatPercent = (share: number | undefined) => (share === undefined ? '-' : `${Math.round(100 * share)}%`)

function reportRecognition(report: (row: object) => void, work: string, recordings: ReadonlyArray<Recording>) {
  const scores = recordings.map((recording) => ({ name: recording.name, ...scoreRecording(recording) }))
  const [found = [], missed = [], wrong = [], silent = [], alarms = []] = [
    'found',
    'missed',
    'wrong',
    'silent',
    'false alarm',
  ].map((expected) => scores.filter(({ verdict }) => verdict === expected).map(({ name }) => name))
  const formatNames = (names: string[]) => `${names.length}${names.length > 0 ? ` (${names.join(', ')})` : ''}`
  const total = found.length + missed.length + wrong.length
  const withEta = scores.filter(({ hasPrintedEta }) => hasPrintedEta !== undefined)
  const unusedEtas = withEta.filter(({ hasPrintedEta }) => !hasPrintedEta).map(({ name }) => name)
  report({
    work,
    result:
      `${found.length} of ${total} found, missed ${formatNames(missed)}, wrong ${formatNames(wrong)}; ` +
      `of ${silent.length + alarms.length} without progress, false alarms ${formatNames(alarms)}; ` +
      `of ${withEta.length} printed ETAs, not used ${formatNames(unusedEtas)}`,
    target: '90% found, no wrong figure or false alarm',
    met: found.length / total >= MIN_FOUND_SHARE && wrong.length + alarms.length === 0,
  })
}

function reportEtaErrors(report: (row: object) => void, recordings: ReadonlyArray<Recording>) {
  const runs = recordings.map((recording) => ({
    recording,
    errors: RUN_SHARES.map((share) => measureEtaErrors(recording, share)),
  }))
  for (const { recording, errors } of runs) {
    const formatErrors = (key: keyof (typeof errors)[0]) => errors.map((error) => formatPercent(error[key])).join(' ')
    report({
      work: `ETA error at 25%, 50% and 75% of ${recording.name}${recording.timed?.isNested ? ' (nested)' : ''}`,
      result: `${formatErrors('reported')}; rate alone ${formatErrors('fromRate')}; program ${formatErrors('printed')}; inner bar ${formatErrors('innerBar')}`,
    })
  }
  const all = runs.flatMap(({ errors }) => errors)
  const median = getMedian(all.map(({ reported }) => reported))
  report({
    work: `Median ETA error of ${runs.length} runs`,
    result: `${formatPercent(median)}; rate alone ${formatPercent(getMedian(all.map(({ fromRate }) => fromRate)))}`,
    target: formatPercent(MAX_MEDIAN_ERROR),
    met: median <= MAX_MEDIAN_ERROR,
  })
  const nested = all.filter(({ innerBar }) => innerBar !== undefined)
  const [nestedMedian, innerMedian] = [
    getMedian(nested.map(({ reported }) => reported)),
    getMedian(nested.map(({ innerBar }) => innerBar)),
  ]
  report({
    work: "Median ETA error of nested runs, beside the inner bar's",
    result: `${formatPercent(nestedMedian)} beside ${formatPercent(innerMedian)}`,
    target: 'at most half',
    met: nestedMedian <= innerMedian / 2,
  })
}

export default async function bench(report: (row: object) => void) {
  const recordings = readRecordings()
  for (const [set, members] of Map.groupBy(recordings, ({ set }) => set)) {
    reportRecognition(report, `Progress in the ${set} recordings (model-labelled)`, members)
  }
  reportEtaErrors(
    report,
    recordings.filter(({ timed }) => timed),
  )

  for (const lineCount of [12, 2000]) {
    const lines = Array.from(
      { length: lineCount },
      (_, n) => `12:00:${10 + (n % 50)} INFO step ${n}/8000 loss 0.${n} acc 9${n % 10}%`,
    )
    // A tracker that has used up its searches for timestamps, as in a flood.
    const tracker = { ...emptyTracker, replayAttempts: Infinity }
    const totalMs = await measureCpuMs(() => {
      for (let count = 0; count < OBSERVATIONS; count++) observeLines(tracker, lines, count)
    })
    report({ work: `One observation of ${lineCount} new lines`, result: formatMs(totalMs / OBSERVATIONS) })
  }
}
