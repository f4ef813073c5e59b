import * as fc from 'fast-check'

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 8 })

/** Cuts between characters, taking the sizes in turn. */
export function splitIntoChunks(text: string, sizes: ReadonlyArray<number>): string[] {
  const characters = Array.from(text)
  const chunks: string[] = []
  for (let at = 0; at < characters.length;) {
    const size = sizes[chunks.length % sizes.length] ?? 1
    chunks.push(characters.slice(at, (at += size)).join(''))
  }
  return chunks
}

/** Pieces of escape sequences, controls and awkward characters, in any order. */
export const terminalNoise = fc
  .array(
    fc.oneof(
      fc.constantFrom('\x1b', '\x1b[', '\x1b[', '\x1b[?', '\x1b]', '\x1bP', '\x1b\\', '\x1b(0', '\x1b[31m', ';', ':'),
      fc.constantFrom(...Array.from('\r\n\n\b\t\x07\x18\x7f\x9b\0 !')),
      fc.constantFrom(...Array.from('ABCDEFGHIJKLMPSTXZ@`abcdefghlmrsu78')),
      fc.constantFrom('0', '1', '2', '3', '4', '6', '7', '47', '1049', '2047', '99999999999'),
      fc.constantFrom('error', 'a few words ', '错误', '😀', '𝐀', '\u0301', '\u200d', '█'),
    ),
    { maxLength: 200, size: 'max' },
  )
  .map((pieces) => pieces.join(''))
