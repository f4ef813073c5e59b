/** A copy that shares no memory. In V8 a slice keeps the whole of its source alive, however short the slice is. */
export const copyString = (text: string): string => ` ${text}`.slice(1)

/** Text that is no slice of another, cut to `maxChars` so that the rest of it can be released. */
export const takePrefix = (text: string, maxChars: number): string =>
  text.length > maxChars ? copyString(text.slice(0, maxChars)) : text

export const isLowSurrogate = (code: number): boolean => (code & 0xfc00) === 0xdc00

export function countCharacters(text: string): number {
  if (!/[\udc00-\udfff]/.test(text)) return text.length
  let count = 0
  for (let at = 0; at < text.length; at++) if (!isLowSurrogate(text.charCodeAt(at))) count++
  return count
}
