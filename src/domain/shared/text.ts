/** The size of `text` in UTF-8. */
export function getByteLength(text: string): number {
  let bytes = text.length
  if (!/[^\0-\x7f]/.test(text)) return bytes
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index)
    if (unit > 0x7f) bytes += unit <= 0x7ff || (unit & 0xf800) === 0xd800 ? 1 : 2
  }
  return bytes
}

/** A pattern that matches exactly `text`. */
export const escapeForRegExp = (text: string): string => text.replaceAll(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`)
