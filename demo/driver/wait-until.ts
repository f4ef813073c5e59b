import { setTimeout as sleep } from 'node:timers/promises'

type Falsy = undefined | null | false | '' | 0

/** Polls `check` until it gives something. */
export async function waitUntil<T>(
  check: () => T | Falsy | Promise<T | Falsy>,
  what: string,
  timeoutMs = 45_000,
): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const value = await check()
    if (value) return value
  }
  throw new Error(`Timed out waiting for ${what}`)
}
