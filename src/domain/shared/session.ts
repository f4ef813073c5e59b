import type * as Brand from 'effect/Brand'

export type SessionId = Brand.Branded<string, 'SessionId'>

export const SessionId = (id: string): SessionId => id as SessionId

export type Language = 'en' | 'zh'

/** Undefined for text that shows neither: Chinese users type `ok`, commands and paths too. */
export function detectLanguage(text: string): Language | undefined {
  const sample = text.slice(0, 2000)
  if (/\p{Script=Han}/u.test(sample)) return 'zh'
  return /\b[a-z]+ [a-z]+ [a-z]+\b/i.test(sample) ? 'en' : undefined
}
