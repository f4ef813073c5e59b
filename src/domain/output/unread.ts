import { getByteLength } from '../shared/text.ts'

/** Whole lines that `job_output` has yet to give, of which the newest are kept. */
export interface Unread {
  readonly parts: Array<{ readonly text: string; readonly bytes: number }>
  bytes: number
  droppedBytes: number
}

export const createUnread = (): Unread => ({ parts: [], bytes: 0, droppedBytes: 0 })

export function addUnread(unread: Unread, text: string, maxBytes: number): void {
  unread.parts.push({ text, bytes: getByteLength(text) })
  unread.bytes += unread.parts.at(-1)!.bytes
  while (unread.bytes > maxBytes) {
    const oldest = unread.parts.shift()!
    // A character is a byte or more, so cutting this many characters is enough.
    const cutAt = oldest.text.indexOf('\n', unread.bytes - maxBytes - 1) + 1
    const kept = cutAt === 0 ? '' : oldest.text.slice(cutAt)
    const keptBytes = getByteLength(kept)
    if (kept !== '') unread.parts.unshift({ text: kept, bytes: keptBytes })
    unread.bytes -= oldest.bytes - keptBytes
    unread.droppedBytes += oldest.bytes - keptBytes
  }
}

export function takeUnread(unread: Unread): string {
  const loss = unread.droppedBytes > 0 ? `[${unread.droppedBytes} bytes of older matches were dropped]\n` : ''
  const parts = unread.parts.splice(0)
  unread.bytes = unread.droppedBytes = 0
  return loss + parts.map(({ text }) => text).join('')
}
