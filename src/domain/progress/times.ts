/** Times that a program prints: its own ETA, and the timestamps of its log lines. */

export type PrintedEta =
  /**
   * `paired`: printed as `elapsed<remaining`, which always describes the bar that it follows.
   * `unlabelled`: the last duration of a line, which is an ETA only if it counts down.
   */
  | { readonly remainingMs: number; readonly form: (typeof FORMS)[number] }
  /** Epoch ms, if the program has this host's time zone. */
  | { readonly finishAt: number }

/** One for each pattern of `REMAINING_TIME`. */
const FORMS = ['paired', 'labelled', 'labelled', 'unlabelled'] as const

const DAY_MS = 86_400_000
const UNIT_MS: Readonly<Record<string, number>> = { d: DAY_MS, h: 3_600_000, m: 60_000, s: 1000 }
const CHINESE_UNITS: Readonly<Record<string, string>> = { 天: 'd', 小: 'h', 时: 'h', 分: 'm', 秒: 's' }

const UNIT = '(?:d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z/])|天|小?时|分钟?|秒'
const PART = String.raw`(\d{1,9}(?:\.\d{1,15})?) ?(?:\(in )?(${UNIT})`
const CLOCK = String.raw`\d{1,4}(?::\d\d){1,3}(?:\.\d+)?`
/** Seconds are the last part of a duration, so `80s, 170s to go` holds two. */
const DURATION = String.raw`(?<![\d.]|\d:)(?<duration>(?:${PART}(?<!\d ?s(?:ec(?:ond)?s?)?|秒)[,:]? ?(?:and )?){0,3}(?:${CLOCK}|${PART}))`
const LABEL = String.raw`(?<![a-z])(?:ET[AR]|remain(?:ing|s)?|left|time to (?:finish|complet\w+|go)|finish(?==)|finish in|est(?:\.|imated) time)(?:(?: [a-z]+){0,2}[ _]time)?|(?:剩余|还剩|还需要?)(?:时间)?约?`
const REMAINING_TIME = [
  String.raw`\d:\d\d ?< ?${DURATION}`,
  String.raw`(?:${LABEL})[ :=~(]{0,12}${DURATION}`,
  String.raw`${DURATION} ?(?:left|remaining|to go|ETA)\b`,
  String.raw`^(?=.*%).*\s${DURATION}(?:\s|$)`,
].map((source) => new RegExp(source, 'i'))
const DATE = String.raw`\d{4}-\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?|[a-z]{3} +\d\d? \d\d:\d\d:\d\d \d{4}`
const FINISH_TIME = new RegExp(String.raw`\b(?:ETA|finish|completion)\b[a-z :=]{1,12}?(${DATE})`, 'i')
const MAY_HAVE_ETA = /\d:\d\d|%|eta|etr|remain|left|to go|finish|complet|est|剩|还需/i

export function parseEta(line: string): PrintedEta | undefined {
  if (!MAY_HAVE_ETA.test(line)) return undefined
  const finishAt = Date.parse(FINISH_TIME.exec(line)?.[1] ?? '')
  if (!Number.isNaN(finishAt)) return { finishAt }
  for (const [index, form] of FORMS.entries()) {
    const duration = REMAINING_TIME[index]?.exec(line)?.groups?.['duration']
    if (duration) return { remainingMs: parseDuration(duration), form }
  }
  return undefined
}

/** An ETA that the program marks as one. */
export const isMarkedEta = (eta: PrintedEta | undefined): boolean =>
  eta !== undefined && !('form' in eta && eta.form === 'unlabelled')

function parseDuration(text: string): number {
  const clock = new RegExp(`${CLOCK}$`).exec(text)?.[0].split(':') ?? []
  const parts = [
    ...clock.toReversed().map((digits, index) => [digits, 'smhd'.charAt(index)] as const),
    ...Array.from(text.matchAll(new RegExp(PART, 'gi')), ([, digits, unit = '']) => [digits, unit.charAt(0)] as const),
  ]
  const getUnitMs = (unit: string) => UNIT_MS[CHINESE_UNITS[unit] ?? unit.toLowerCase()] ?? 0
  return Math.round(parts.reduce((sum, [digits, unit]) => sum + Number(digits) * getUnitMs(unit), 0))
}

/** At most three words, such as a weekday, a month or a log level, precede the timestamp of a line. */
const TIMESTAMP = /^(?:[^\p{L}]{0,16}?(?!eta)\p{L}{1,9}(?!\p{L})){0,3}?[^\p{L}<]{0,24}?(?<![\d<])(\d\d):(\d\d):(\d\d)/iu
const ISO_DATE = /\d{4}-\d\d-\d\d/
/** Lines of several threads may be out of order. A larger step back is midnight. */
const MAX_REORDERING_MS = 3_600_000

/** Returns the time of each line that has a timestamp, in ms from an arbitrary origin. */
export function parseTimestamps(lines: ReadonlyArray<string>): Array<number | undefined> {
  let dayStart = 0
  let previous = -Infinity
  return lines.map((line) => {
    const [prefix = '', hours, minutes, seconds] = TIMESTAMP.exec(line) ?? []
    if (hours === undefined) return undefined
    const timeOfDay = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000
    const date = Date.parse(ISO_DATE.exec(prefix)?.[0] ?? '')
    if (!Number.isNaN(date)) dayStart = date
    else if (dayStart + timeOfDay < previous - MAX_REORDERING_MS) dayStart += DAY_MS
    return (previous = dayStart + timeOfDay)
  })
}
