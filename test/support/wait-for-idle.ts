import { createHook } from 'node:async_hooks'
import { setImmediate } from 'node:timers/promises'
import * as Effect from 'effect/Effect'
import * as TestClock from 'effect/testing/TestClock'

const TIMEOUT_MS = 30_000
const FILE_REQUEST = /^(FSREQ|FILEHANDLECLOSEREQ)/

// `getActiveResourcesInfo` omits some file requests, such as those of `readFile` and `writeFile`.
const fileRequests = new Set()
const fileRequestHook = createHook({
  init(id, type) {
    if (FILE_REQUEST.test(type)) fileRequests.add(id)
  },
  after: (id) => void fileRequests.delete(id),
  destroy: (id) => void fileRequests.delete(id),
  trackPromises: false,
})
// Benchmarks share the fixtures, and must not pay for a hook that production lacks.
if (process.env.VITEST) fileRequestHook.enable()

/** Effect schedules fibers with `setImmediate`. */
const hasPendingWork = () => fileRequests.size > 0 || process.getActiveResourcesInfo().includes('Immediate')

/** Concurrent callers share one loop, because each would count the other's Immediate as pending work. */
let idleness

async function pollUntilIdle() {
  const deadline = performance.now() + TIMEOUT_MS
  try {
    do {
      if (performance.now() > deadline) throw new Error(`fibers were still runnable after ${TIMEOUT_MS} ms`)
      await setImmediate()
    } while (hasPendingWork())
  } finally {
    idleness = undefined
  }
}

/** Returns when no fiber is runnable and no file operation is in flight. It does not wait for sockets or children. */
export const waitForIdle = Effect.promise(() => (idleness ??= pollUntilIdle()))

/** Advances the TestClock by `duration`, with an idle runtime before and after. */
export const advanceClock = (duration) => Effect.all([waitForIdle, TestClock.adjust(duration), waitForIdle])
