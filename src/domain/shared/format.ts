import { isLowSurrogate } from './unicode.ts'

/** Returns `text` as one line of at most `maxChars`, with control characters replaced by spaces. */
export function truncateText(text: string, maxChars: number): string {
  const line = text.slice(0, maxChars + 1).replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]/g, ' ')
  if (line.length <= maxChars) return line
  return `${line.slice(0, isLowSurrogate(line.charCodeAt(maxChars - 1)) ? maxChars - 2 : maxChars - 1)}…`
}

export const quoteText = (text: string, maxChars: number): string => JSON.stringify(truncateText(text, maxChars))

export const formatCount = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`

/** Joins the non-empty parts. */
export const joinParts = (parts: ReadonlyArray<string | false | undefined>, separator: string): string =>
  parts.filter(Boolean).join(separator)

export const appendParenthetical = (text: string, details: ReadonlyArray<string | false | undefined>): string =>
  details.some(Boolean) ? `${text} (${joinParts(details, ', ')})` : text
