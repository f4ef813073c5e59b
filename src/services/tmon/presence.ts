import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import { isOnPath } from '../platform/program-search.ts'

/** `directory`: tmon has been used here, but its command is not on this process's PATH. */
type Presence = 'command' | 'directory' | 'absent'

const STAT_TIMEOUT_MS = 2000

export const findTmon = Effect.fnUntraced(function* (
  dataDirectory: string,
): Effect.fn.Return<Presence, never, FileSystem.FileSystem> {
  if (yield* isOnPath('tmon')) return 'command'
  return yield* (yield* FileSystem.FileSystem).stat(dataDirectory).pipe(
    Effect.timeout(STAT_TIMEOUT_MS),
    Effect.match({
      onSuccess: ({ type }) => (type === 'Directory' ? 'directory' : 'absent'),
      onFailure: () => 'absent' as const,
    }),
  )
})
