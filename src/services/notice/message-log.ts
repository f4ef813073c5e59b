import * as Effect from 'effect/Effect'
import { StoredMessage } from '../../domain/notice/schema.ts'
import type { DeliveredMessage } from '../../domain/notice/views.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { Home } from '../host/home.ts'
import { hashKey, RecordDirectories } from '../storage/record-directory.ts'

const MAX_MESSAGES = 1000
const MAX_MESSAGES_PER_READ = 200
const WRITES_BETWEEN_PRUNES = 50

/** The notices of each delivered message, for the chat's cards. A message's source has no room for them. */
export const createMessageLog = Effect.gen(function* () {
  const path = (yield* Home).path('longrun', 'messages')
  const directory = (yield* RecordDirectories).open({ path, version: 1, schema: StoredMessage })
  /** Holds a message from before its write starts, since the page asks for it at once. */
  const cache = new Map<string, DeliveredMessage>()
  let writeCount = 0

  /** A key starts with its time, so these are oldest first. */
  const listKeys = (session?: SessionId) =>
    Effect.map(directory.listKeys, (keys) => {
      const suffix = session ? hashKey(session) : ''
      return [...new Set([...keys, ...cache.keys()])].filter((key) => key.endsWith(suffix)).toSorted()
    })

  const removeAll = (keys: ReadonlyArray<string>) =>
    Effect.forEach(keys, (key) => Effect.map(directory.remove(key), () => cache.delete(key)), { discard: true })

  const readMessage = Effect.fnUntraced(function* (key: string) {
    const message = cache.get(key) ?? (yield* directory.get(key))
    if (message) cache.set(key, message)
    return message ? [message] : []
  })

  return {
    append: Effect.fnUntraced(function* (session: SessionId, message: DeliveredMessage) {
      const key = `${String(message.at).padStart(15, '0')}-${message.messageId}-${hashKey(session)}`
      cache.set(key, message)
      yield* directory.put(key, { version: 1, ...message })
      if (writeCount++ % WRITES_BETWEEN_PRUNES === 0) yield* removeAll((yield* listKeys()).slice(0, -MAX_MESSAGES))
    }),
    read: (session: SessionId) =>
      Effect.flatMap(listKeys(session), (keys) =>
        Effect.map(Effect.forEach(keys.slice(-MAX_MESSAGES_PER_READ), readMessage), (messages) => messages.flat()),
      ),
    removeSession: (session: SessionId) => Effect.flatMap(listKeys(session), removeAll),
  }
})
