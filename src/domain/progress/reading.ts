/** Parses one line. A number counts as progress only where the text around it indicates that. */
import { type BareCount, isStepCount, parseBareCounts } from './bare-counts.ts'
import {
  type Candidate,
  type Evidence,
  findCandidate,
  hasActivityWord,
  isFollowedByActivity,
  isWorkCount,
} from './candidates.ts'
import { type Counter, findCounters, GENERIC_COUNT, getCounterName, LEADING_COUNT } from './counters.ts'
import { endsInGaugeName, findGauges } from './gauges.ts'
import { isMarkedEta, parseEta, type PrintedEta } from './times.ts'
import {
  findFractions,
  findPercentages,
  type Fraction,
  hasConstantIncrement,
  isSamePercent,
  type NumericToken,
} from './tokens.ts'

/** One frame of a progress display. */
export interface Reading {
  /** A candidate counts only once it has been seen to increase. */
  readonly kind: 'bar' | 'parallel' | 'counter' | 'candidate'
  /** The same for each frame of one display. */
  readonly key: string
  readonly percent: number
  readonly fraction?: Pick<Fraction, 'done' | 'total' | 'isCount'>
  readonly label?: string
  /** Labelled as covering the whole run. */
  readonly isOverall?: boolean
  /** Labelled as covering one stage. */
  readonly isStage?: boolean
  readonly evidence?: Evidence
  readonly eta?: PrintedEta
}

export interface ParsedLine {
  readonly reading?: Reading
  readonly counters: ReadonlyArray<Counter>
  readonly bareCounts: ReadonlyArray<BareCount>
  readonly eta?: PrintedEta
}

const MAX_LINE_CHARS = 600
const MAX_LABEL_CHARS = 60
const MAX_GAP_TO_BAR = 7

const BAR =
  /[█▉▊▋▌▍▎▏▓▒░■□▰▱━╸╺⣿▇▪▫●○◼◻▮▯]{4}|[[|<:][#=>.\-_ oO*+]{10,}(?:[\]|>]|\(\d)|#{2,} {3,}\d|#{10}|%\|[^|]+\||▕[^▕]+▏|(?<=% )\|?[█▉▊▋▌▍▎▏]+/
const TWO_TONE_BAR = /(█*)[▏▎▍▌▋▊▉]?░+/
/** An ETA that has no value yet. */
const UNKNOWN_ETA = /\bETA\b|:\d\d<\?/
const SPEED_AND_CLOCK = /\/s +\d+:\d\d:\d\d|\d:\d\d:\d\d$/
const CLOCK = /\d:\d\d/
const SPEED = /\d ?(?:[kKMGT]i?)?(?:B|it|b)\/s/
/** A table row of percentages without a percent sign, each followed by a size, and then the total, spent and remaining time. */
const METER_ROW =
  /^ *(\d{1,3}) +[1-9][\d.]*[kMGTP]? +\d{1,3} +[\d.]+[kMGTP]? +\d{1,3} +[\d.]+[kMGTP]? .* ([\d-]+:[\d-]{2}:[\d-]{2})/
/** `0...10...20..`, which grows along one line. */
const SCALE = /(?<![\w.])\d{1,2}%?(?:\.{2,4} ?\d{1,3}%?){2,20}(?=\.{0,4}$)/
const MIN_SCALE_STEP = 5
/** An offset and a row of dots. */
const DOT_ROW = /^ *\d+K[ .,]{20,}$/
/** One of several concurrent transfers, each named by a digest. */
const DIGEST_ROW = /^(?:[\da-f]{12}: (?:Downloading|Extracting)|(?:#\d+| => =>) sha256:\w+) /
/** `Receiving objects:`, before a percentage that a count restates. */
const ACTIVITY_LABEL = /^(?:\w+: )?((?:[A-Z][a-z]+ing|接收|处理|压缩|写入|对象计数)[\p{L} ]*): *$/u

const METRIC = /loss|acc|损失/i
const STEP =
  /(?:\b(?:(?:global_)?steps?|iter(?:ations?)?|batch|chunk|fold|trial|episode)|步骤|批次|迭代)[ :=]*[[(]? *$/i
/** `epoch 3: 200/400`. */
const FOLLOWS_COUNTER = /\bepoch(?:\(\w+\))?[ :[]*\d+[\] :,|[]+$|\d\]\[ *$/i
const PROGRESS_WORD_BEFORE =
  /(?:\bprogress(?: \(\d+\))?|\b(?:completed?|processed|finished|done)|进度|已?完成|已处理|已下载)[ :=]*(?:\d+ \(|[[(])? *$/i
const PROGRESS_WORD_AFTER = /^[)\]]? ?(?:completed?\b|done\b|finished\b|已?完成)/i
const TRANSFER =
  /(?:\b(?:(?:down|up)?load|copy|build|compil|process|extract|install|render|encod|transferr|writ|index|convert|train)ing|正在(?:下载|上传|处理|复制|编译|安装|训练))[ :.]*$/i

/** The label of a display that covers the whole run, whatever is printed beside it. */
const OVERALL = /(?<!\p{L} ?)(?:(?:total|overall)(?: progress)?|[总整]体?进度)\P{L}*$/iu

/** `Stage copy: 45%`. A stage with a number is a counter. */
const NAMED_STAGE = /^\P{L}*(?:stage|phase):? \p{L}+:/iu

/** Up to a log level, unless that is part of a message that shows progress before it. */
const LOG_PREFIX =
  /^(?:(?!\d ?%|(?<![\d/])\d+\/\d+(?![\d/]| \d\d:)|[Ee]poch).){0,80}?\b(?:INFO?|DEBUG|NOTE)\b[\]\s:|-]*/

const EMPTY_LINE: ParsedLine = { counters: [], bareCounts: [] }

/** NFKC turns full-width digits and punctuation into ASCII. Without its quotes, a line of JSON reads like any other. */
export const normalizeLine = (line: string): string =>
  line.slice(0, MAX_LINE_CHARS).normalize('NFKC').slice(0, MAX_LINE_CHARS).replaceAll(/["']/g, '')

export function parseLine(rendered: string): ParsedLine {
  const line = normalizeLine(rendered).replace(LOG_PREFIX, '')
  if (!/\d/.test(line)) return EMPTY_LINE
  const withoutPercentSign = readMeterRow(line) ?? readScale(line)
  if (withoutPercentSign) return { ...EMPTY_LINE, reading: withoutPercentSign }
  const bar = BAR.exec(line)
  const eta = parseEta(line)
  const hasEta = isMarkedEta(eta) || UNKNOWN_ETA.test(line)
  const [allPercentages, allFractions] = [findPercentages(line), findFractions(line)]
  const gauges = findGauges([...allPercentages, ...allFractions], line)
  // No gauge has a remaining time, so such a bar is progress whatever its label says.
  const isProgress = (token: NumericToken) => !gauges.has(token) || (bar && hasEta && isAdjacent(token, bar))
  const percentages = allPercentages.filter(isProgress)
  const fractions = allFractions.filter(isProgress)
  // In `Epoch 3/10: 45%|██` the count is a counter. In `Epoch: 30%|██| 3/10` it belongs to an ordinary bar.
  const unnamed = fractions.filter((fraction) => !getCounterName(fraction))
  const reading = readDisplay({ line, bar, hasEta, percentages, fractions: unnamed })
  const bareCounts = parseBareCounts(line)
  const isSummary = !reading && !bareCounts.some(isStepCount) && METRIC.test(line)
  const named = findCounters(line, fractions).map((counter) => ({ ...counter, isSummary }))
  const counters = named.length > 0 ? named : findUnnamedCounter(reading, percentages, unnamed)
  // Only an epoch is progress on sight. Any other named count that is alone on its line is read as a display too.
  const display =
    reading ??
    (named.some(({ name }) => name === 'epoch')
      ? undefined
      : readDisplay({ line, bar, hasEta, percentages: [], fractions }))
  return { reading: display && { ...display, eta, isStage: NAMED_STAGE.test(line) }, counters, bareCounts, eta }
}

/** A line, and those of its tokens that are not gauges. */
interface TokenizedLine {
  readonly line: string
  readonly bar: RegExpExecArray | null
  readonly hasEta: boolean
  readonly percentages: NumericToken[]
  readonly fractions: Fraction[]
}

const readDisplay = (tokenized: TokenizedLine) =>
  readRowLayout(tokenized) ??
  readBar(tokenized) ??
  readTimed(tokenized) ??
  readWorded(tokenized) ??
  readCandidate(findCandidate(tokenized.percentages, tokenized.fractions))

function findUnnamedCounter(
  reading: Reading | undefined,
  percentages: NumericToken[],
  fractions: Fraction[],
): Counter[] {
  const [first] = fractions
  if (!reading || !first?.isCount || first.mayBeDate) return []
  // The counts between the first and the one that is read are loops too, so the two alone give no figure for the run.
  const hasMiddleCount = fractions.findIndex(({ total }) => total === reading.fraction?.total) > 1
  const counter = { index: first.done, total: hasMiddleCount ? undefined : first.total }
  const isRead = first.done === reading.fraction?.done && first.total === reading.fraction.total
  if (reading.kind !== 'bar') {
    // A count is a detail of a percentage that precedes or restates it.
    const isDetail = percentages.some(
      (other) => isSamePercent(other, first) || other.before.length < first.before.length,
    )
    return isDetail || !isWorkCount(first, []) ? [] : [{ ...counter, name: GENERIC_COUNT }]
  }
  const isLeading = !isRead && /%|\d ?\/ ?\d/.test(first.after) && !BAR.test(first.before)
  return isLeading ? [{ ...counter, name: LEADING_COUNT }] : []
}

function createReading(kind: Reading['kind'], token: NumericToken | Fraction, label?: string): Reading {
  const isOverall = OVERALL.test(token.before)
  if (!('total' in token))
    return { kind, key: isOverall ? `overall ${kind}` : kind, percent: token.percent, label, isOverall }
  const { percent, done, total, isCount } = token
  // A build's total grows as it runs, so only a total of another magnitude makes it another counter.
  const key = `${kind} ${kind === 'counter' ? Math.round(Math.log2(total)) : total}`
  return { kind, key, percent, fraction: { done, total, isCount }, label, isOverall }
}

/** Returns the words that open a line, if they are short enough to be a name for the work. */
function extractLabel(before: string): string | undefined {
  const words = /^[^\p{L}\d]*(\p{L}[\p{L}\d _./-]*)/u.exec(before)?.[1]?.split('  ')[0]?.trim()
  return words && words.length <= MAX_LABEL_CHARS ? words : undefined
}

/** A count that restates a rounded percentage is the more precise of the two. */
const selectPrecise = (percentage: NumericToken, fractions: Fraction[]): NumericToken =>
  fractions.findLast((fraction) => isSamePercent(fraction, percentage)) ?? percentage

function readMeterRow(line: string): Reading | undefined {
  const [, percent, remaining] = METER_ROW.exec(line) ?? []
  if (percent === undefined) return undefined
  return { kind: 'counter', key: 'meter', percent: Math.min(100, Number(percent)), eta: parseEta(`ETA ${remaining}`) }
}

function readScale(line: string): Reading | undefined {
  const marks = SCALE.exec(line)?.[0].match(/\d+/g)?.map(Number) ?? []
  const [first = 0, second = 0] = marks
  const percent = marks.at(-1) ?? 0
  const isScale = second - first >= Math.max(first, MIN_SCALE_STEP) && percent <= 100 && hasConstantIncrement(marks)
  return isScale ? { kind: 'counter', key: 'scale', percent } : undefined
}

function readRowLayout({ line, percentages: [percentage], fractions }: TokenizedLine): Reading | undefined {
  if (fractions[0] && DIGEST_ROW.test(line)) {
    return createReading('parallel', fractions[0], line.includes('Extracting') ? 'Extracting' : 'Downloading')
  }
  if (!percentage) return undefined
  if (DOT_ROW.test(percentage.before)) return createReading('counter', percentage)
  const count = selectPrecise(percentage, fractions)
  const label = count !== percentage && ACTIVITY_LABEL.exec(percentage.before)?.[1]
  return label ? { ...createReading('counter', count, label), key: label } : undefined
}

/** Just before the bar, or after it with no word in between. */
const isAdjacent = ({ before, after }: NumericToken, bar: RegExpExecArray): boolean =>
  before.length < bar.index
    ? bar.index - (bar.input.length - after.length) <= MAX_GAP_TO_BAR
    : !/\p{L}{2}/u.test(before.slice(bar.index + bar[0].length))

/** A clock before the bar may be a log's timestamp. */
const isInProgress = ({ input, index }: RegExpExecArray): boolean =>
  CLOCK.test(input.slice(index)) || SPEED.test(input) || hasActivityWord(input)

function readBar({ line, bar, hasEta, percentages, fractions }: TokenizedLine): Reading | undefined {
  if (!bar || (!hasEta && endsInGaugeName(line.slice(0, bar.index)))) return undefined
  const adjacent = percentages.filter((token) => isAdjacent(token, bar))
  const percentage = adjacent.findLast(({ before }) => before.length < bar.index) ?? adjacent[0]
  const token = percentage
    ? selectPrecise(percentage, fractions)
    : fractions.findLast((other) => isAdjacent(other, bar))
  if (token) {
    const head = line.slice(0, Math.min(bar.index, (percentage ?? token).before.length))
    if (hasEta || 'total' in token || isInProgress(bar)) return createReading('bar', token, extractLabel(head))
    // Charts and gauges are drawn with bars too.
    const name = head.replace(/\P{L}/gu, '').slice(0, MAX_LABEL_CHARS)
    const isRow = /\p{L}{2}/u.test(line.slice(bar.index + bar[0].length))
    return readCandidate({ token, name: `bar ${name}`, evidence: isRow ? 'layout' : 'words' }, extractLabel(head))
  }
  const [drawn, filled = ''] = (hasEta && TWO_TONE_BAR.exec(line)) || []
  return drawn ? { kind: 'bar', key: 'bar', percent: (100 * filled.length) / drawn.length } : undefined
}

/** A number beside a remaining time. */
function readTimed({ line, hasEta, percentages: [percentage], fractions }: TokenizedLine): Reading | undefined {
  if (!hasEta && !(SPEED.test(line) && SPEED_AND_CLOCK.test(line))) return undefined
  // A step count outranks a percentage beside it, which may be some metric.
  const step = fractions.find(({ before }) => STEP.test(before))
  const token = step ?? (percentage ? selectPrecise(percentage, fractions) : fractions[0])
  return token && createReading('counter', token)
}

/** `[3/8] Linking`, with at most a timestamp, a log level or a build step's number before it. */
const OPENS_LINE = /^(?:[\d\s:.,TZ#=>+-]|\[[\w :.,+-]+\]|Building [\d.]+s)*[[(](?:[\w-]+ )? *$/
/** `4445 (11%) failed` is a line of a summary. */
const RESTATES_AMOUNT = /^ *[\d.,]+ *\( *$/

function readWorded({ percentages, fractions }: TokenizedLine): Reading | undefined {
  const isWorded = ({ before, after }: NumericToken) =>
    PROGRESS_WORD_BEFORE.test(before) || PROGRESS_WORD_AFTER.test(after) || TRANSFER.test(before)
  const opensLine = ({ before, after }: NumericToken) =>
    /^[\])]/.test(after) && OPENS_LINE.test(before) && !RESTATES_AMOUNT.test(before)
  const isTag = (token: NumericToken) =>
    / \[ *$/.test(token.before) && (token.after === ']' || (token.after.startsWith(']') && isFollowedByActivity(token)))
  const token =
    fractions.find(
      (other) =>
        isWorded(other) ||
        STEP.test(other.before) ||
        FOLLOWS_COUNTER.test(other.before) ||
        (other.isCount && !other.mayBeDate && opensLine(other)),
    ) ?? percentages.find((other) => isWorded(other) || opensLine(other) || isTag(other))
  return token && createReading('counter', token)
}

function readCandidate(candidate: Candidate | undefined, label?: string): Reading | undefined {
  if (!candidate) return undefined
  const reading = createReading('candidate', candidate.token, label)
  return { ...reading, key: `${reading.key} ${candidate.name}`, evidence: candidate.evidence }
}
