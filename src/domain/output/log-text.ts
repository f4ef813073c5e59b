/** A UTF-16 BOM wins over the named encoding: it is what PowerShell's `>` writes. */
export function createLogDecoder(head: Uint8Array, encoding = 'utf-8'): TextDecoder {
  if (head[0] === 0xff && head[1] === 0xfe) return new TextDecoder('utf-16le')
  return new TextDecoder(head[0] === 0xfe && head[1] === 0xff ? 'utf-16be' : encoding)
}

/** NUL is what UTF-16 without a BOM looks like. */
export const isUndecoded = (text: string): boolean => text.includes('\ufffd') || /[^\0]\0[^\0]\0/.test(text)

/** Compressed or other binary data: over 2% of the characters are controls that text does not have. */
export function isBinary(text: string): boolean {
  const sample = text.slice(0, 1024)
  return (sample.match(/[\x01-\x06\x10-\x17\x1c-\x1f]/g)?.length ?? 0) > sample.length / 50
}

/** A writer that keeps its offset after its log was truncated leaves NULs before its next line. */
export const removeNuls = (text: string): string => text.replace(/\0+/g, '')

const isLineEnd = (code: number | undefined): boolean => code === 0x0a || code === 0x0d

/** The index just after the last line end in `bytes`, which begin at `fileOffset`; or 0. */
export function findLastLineEnd(bytes: Uint8Array, fileOffset: number, encoding: string): number {
  const isWide = encoding.startsWith('utf-16')
  const [low, high] = encoding === 'utf-16be' ? [1, 2] : [2, 1]
  for (let end = bytes.length; end > 0; end--) {
    if (
      !isWide
        ? isLineEnd(bytes[end - 1])
        : (fileOffset + end) % 2 === 0 && isLineEnd(bytes[end - low]) && bytes[end - high] === 0
    ) {
      return end
    }
  }
  return 0
}
