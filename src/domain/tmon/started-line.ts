const STARTED = /tmon: task ([0-9a-f]{8}) started/g
const MAX_PARTIAL_CHARS = 'tmon: task 00000000 started'.length - 1

/** The tasks that tmon announces in a shell call's output. */
export const findStartedIds = (text: string): Array<string> => Array.from(text.matchAll(STARTED), ([, id]) => id!)

/** The same for output that arrives in chunks. `carry` is '' at first, and then what the last call returned. */
export function scanStarted(carry: string, text: string): { readonly carry: string; readonly ids: Array<string> } {
  const boundary = carry + text.slice(0, MAX_PARTIAL_CHARS)
  return {
    carry: (text.length > MAX_PARTIAL_CHARS ? text : boundary).slice(-MAX_PARTIAL_CHARS),
    ids: [...findStartedIds(boundary), ...findStartedIds(text)],
  }
}
