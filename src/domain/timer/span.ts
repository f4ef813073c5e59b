const NUMBER = String.raw`\d+(?:\.\d+)?`
const HOURS = 'hours?|hrs?|h|小时|时'
const MINUTES = 'minutes?|mins?|m|分钟|分'
const SECONDS = 'seconds?|secs?|s|秒钟|秒'

const createUnitPattern = (unit: string): string => `(?:(${NUMBER})(?:${unit}) ?)?`
const BARE_SECONDS = new RegExp(`^${NUMBER}$`)
const PARTS = new RegExp(`^${createUnitPattern(HOURS)}${createUnitPattern(MINUTES)}${createUnitPattern(SECONDS)}$`)
const SPACE_BEFORE_UNIT = new RegExp(String.raw`(?<=\d) (?=${HOURS}|${MINUTES}|${SECONDS})`, 'g')

/** Typed text in one spelling: half-width, lower case, single spaces, and each unit joined to its number. */
export const normalizeTyped = (input: string): string =>
  input
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll('\u2212', '-')
    .replaceAll(/\s+/g, ' ')
    .trim()
    .replaceAll(SPACE_BEFORE_UNIT, '')

/** The whole seconds in `90`, `1.5m`, `1h20m` or `5分钟`, or undefined when the text is no duration. */
export function parseSpan(input: string): number | undefined {
  const text = normalizeTyped(input)
  if (BARE_SECONDS.test(text)) return Math.round(Number(text))
  const match = text === '' ? null : PARTS.exec(text)
  if (!match) return undefined
  const [, hours = 0, minutes = 0, seconds = 0] = match
  return Math.round(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))
}

/** Rounded to seconds, with no zero parts: `0s`, `2m`, `1h5s`. `parseSpan` reads it back. */
export function formatSpan(seconds: number): string {
  const total = Math.max(0, Math.round(seconds))
  const withUnit = (amount: number, unit: string): string => (amount > 0 ? `${amount}${unit}` : '')
  const text =
    withUnit(Math.floor(total / 3600), 'h') + withUnit(Math.floor(total / 60) % 60, 'm') + withUnit(total % 60, 's')
  return text || '0s'
}
