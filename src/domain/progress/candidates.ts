/** Tokens that may be progress. A gauge looks the same, so each counts only after it was seen to increase. */
import { endsInGaugeName, isMetric, PROGRESS_LABEL } from './gauges.ts'
import { isSamePercent, type NumericToken, type Fraction } from './tokens.ts'
import { ITEM_UNITS } from './vocabulary.ts'

/** These end in -ing and describe a state, not finite work. */
const STATES =
  'warning|during|nothing|missing|monitoring|watching|waiting|pending|listening|serving|tracking|charging|running(?! [a-z])'
const ACTIVITY = new RegExp(
  String.raw`\b(?!${STATES})[a-z]{3,}ing\b|\b(?:read|written|copied|sent|received|(?:down|up)loaded|transferred|scanned|checked|converted|imported|fetched|indexed|progress)\b|进度|正在|中[ :.]`,
  'i',
)
/** `Examined 30/80`. Only listed verbs count, since most participles name a result, as in `killed 30/80`. */
const PARTICIPLE_BEFORE =
  /(?:\b(?:(?:examin|execut|encod|render|pars|generat|verifi|evaluat|migrat|insert|export|restor|analy[sz]|crawl|sync)ed|wrote|built)|已\p{Script=Han}{2})[ :]*$/iu

const UNITS = `(?:(?:${ITEM_UNITS}|part|frame|round|run|pass|stage|phase|generation)s?|batches)`
const UNIT_BEFORE = new RegExp(String.raw`(?:\b${UNITS}|文件|任务|样本|第)[ :=#]*[[(]? *$`, 'i')
const UNIT_AFTER = new RegExp(String.raw`^[\])]? ?(?:${UNITS}\b|[个条页张项行批帧])`, 'i')
const NAMES_PROGRESS = /(?<!\p{L} ?)(?:percent(?:age)?|pct)[ :=]+$/iu
const NAMES_TIME = /(?<![a-z])(?:t|[Tt]ime)[ :=]+$/
const STATE_AFTER =
  /^[\])]? *(?:\w+ )?(?:are |is )?(?:running|ready|pending|up|healthy|alive|connected|online|active|busy|available|open|in use)(?: {2}|[,.)]|$| \d)|^ ?个?(?:就绪|在线|运行中)/i
const FILE_NAME = /\w\.[a-z]\w{0,4}[ :.][^\p{L}\d]*$/iu
/** `a.txt ... 9/10` is about that one item, so the next item's number does not continue it. */
const ITEM_OF_RESULT = /\S+(?= \.{2,} +$)/
const MAX_NAME_CHARS = 60
const OPENS_WITH_CLOCK = /^ +[[(]?\d+:\d\d/
const THROUGHPUT_OR_ELAPSED = /\d ?[a-z]{1,12}\/s(?:ec)?\b|\belapsed\b|耗时|用时/i
const LETTER = /\p{L}/u

export const hasActivityWord = (text: string): boolean => ACTIVITY.test(text)

/** A verb is about the next number, unless that has a clause and a label of its own, as in `Tuning, power 45%`. */
function followsActivity(token: NumericToken): boolean {
  const text = token.before.slice(token.before.lastIndexOf('%') + 1)
  if ('total' in token) return hasActivityWord(text.split(/[,;]/).findLast((clause) => LETTER.test(clause)) ?? '')
  const clause = text.split(/[,;]|: /).at(-1) ?? ''
  return hasActivityWord(LETTER.test(clause) ? clause : text)
}

/** Work has a throughput and takes time. A level has neither. */
const isTimed = (token: NumericToken): boolean => THROUGHPUT_OR_ELAPSED.test(token.after) && !isMetric(token)

/** `45% building`. Further on, a verb may be about something else. */
export const isFollowedByActivity = ({ after }: NumericToken): boolean =>
  hasActivityWord(/^[\])]? \p{L}+/u.exec(after)?.[0] ?? '')

/**
 * The evidence that a token is progress, apart from its increase.
 * - `words`: the line describes work.
 * - `layout`: it is positioned as in a progress display, but so is a row of a table or a report.
 * - `position`: it is a count, and the first number of its message.
 * - `none`: only its behaviour over time is evidence, so it must be redrawn in place.
 */
export type Evidence = 'words' | 'layout' | 'position' | 'none'

export interface Candidate {
  readonly token: NumericToken
  /** Distinguishes one display from another. */
  readonly name: string
  readonly evidence: Evidence
}

export function findCandidate(
  percentages: ReadonlyArray<NumericToken>,
  fractions: ReadonlyArray<Fraction>,
): Candidate | undefined {
  if ([...percentages, ...fractions].some(isUnderGaugeHeading)) return undefined
  const counts = fractions.filter(
    ({ before, after }) => !isInDate(before, after) && !before.endsWith(' from ') && !STATE_AFTER.test(after),
  )
  const eligiblePercentages = percentages.filter(
    ({ before, after }) => !/ (?:to|by) $/.test(before) && !/^ of \p{L}/u.test(after),
  )
  const count = counts.find((other) => isWorkCount(other, percentages))
  const matched = count ?? eligiblePercentages.find(isWorkPercentage)
  if (!matched) return findUnlabelled(eligiblePercentages, counts)
  const { before, after } = matched
  const name = ITEM_OF_RESULT.exec(before.slice(-MAX_NAME_CHARS))?.[0] ?? getFirstWord(before)
  // A report has several measures on a line. A display has one, possibly in two notations.
  const isRow = count
    ? [...percentages, ...fractions].filter((other) => !isSamePercent(other, count)).length > 1
    : name !== '' || (/\d/.test(after) && !OPENS_WITH_CLOCK.test(after))
  const isWorded =
    followsActivity(matched) ||
    isTimed(matched) ||
    isFollowedByActivity(matched) ||
    (!count && (isTag(matched) || NAMES_PROGRESS.test(before)))
  return { token: matched, name, evidence: isRow && !isWorded ? 'layout' : 'words' }
}

function findUnlabelled(
  eligiblePercentages: ReadonlyArray<NumericToken>,
  counts: ReadonlyArray<Fraction>,
): Candidate | undefined {
  // A count is identified by its total, since the name of the current item may precede it.
  const count = counts.find((other) => other.isCount && !other.mayBeDate && !isMetric(other))
  if (count) return { token: count, name: '', evidence: /\p{L}.*\d/u.test(count.before) ? 'none' : 'position' }
  const token = [...eligiblePercentages, ...counts.filter(({ isCount }) => !isCount)].find(
    (other) => isLabelled(other) && ('total' in other || mayLabelWork(other)),
  )
  return token && { token, name: getFirstWord(token.before), evidence: 'none' }
}

const getFirstWord = (text: string): string => /\p{L}{1,20}/u.exec(text)?.[0] ?? ''

export function isWorkCount(fraction: Fraction, percentages: ReadonlyArray<NumericToken>): boolean {
  const { isCount, mayBeDate, before, after } = fraction
  if (followsActivity(fraction) || PARTICIPLE_BEFORE.test(before) || NAMES_TIME.test(before)) return true
  if (percentages.some((other) => isSamePercent(other, fraction)) && (isCount || !LETTER.test(before))) return true
  if (!isCount || (mayBeDate && before.trim() === '')) return false
  const isBracketed = /[[(] *$/.test(before) && /^[\])]/.test(after)
  return (
    !LETTER.test(before) ||
    isBracketed ||
    isTimed(fraction) ||
    UNIT_BEFORE.test(before) ||
    UNIT_AFTER.test(after) ||
    FILE_NAME.test(before)
  )
}

/** `[ 45% ]`. */
const isTag = ({ before, after }: NumericToken): boolean => /\[ *$/.test(before) && /^ *\]/.test(after)

function isWorkPercentage(token: NumericToken): boolean {
  const { before } = token
  return (
    /^[^\p{L}\d|]*(?:\d+ \( *)?$/u.test(before) ||
    isTag(token) ||
    NAMES_PROGRESS.test(before) ||
    followsActivity(token) ||
    (/(?:\(|\bat )$/.test(before) && isTimed(token)) ||
    isFollowedByActivity(token) ||
    FILE_NAME.test(before)
  )
}

/** A lone percentage with an unknown label is a gauge, unless it is timed or belongs to a file. */
const mayLabelWork = ({ before, after }: NumericToken): boolean =>
  PROGRESS_LABEL.test(/\p{L}+(?=\P{L}*$)/u.exec(before.slice(-40))?.[0] ?? '') ||
  /\d:\d\d|\w\.[a-z]/i.test(before + after)

/** Named by the text before it, as opposed to a cell of a table, which only a heading names. */
const isLabelled = ({ before }: NumericToken): boolean => /(?:[:=[(] *|[^\s|] )$/.test(before)

/** `Coverage: edges 45/100`. */
const isUnderGaugeHeading = ({ before }: NumericToken): boolean =>
  endsInGaugeName(/^ *\p{L}+ *:(?! *\d)/u.exec(before)?.[0] ?? '')

const isInDate = (before: string, after: string): boolean =>
  /^ \d\d?:\d\d/.test(after) || /\b(?:on|date:?) $/i.test(before)
