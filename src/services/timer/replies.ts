import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import type { CommandReplyView } from '../../domain/ui/features.ts'

const REPLY_RETENTION_MS = 60_000

/** The latest reply to `/set-time` or `/clock` in each session. DSH shows none in a session that has no turn yet. */
export class CommandReplies extends Context.Service<
  CommandReplies,
  {
    readonly addReply: (reply: Omit<CommandReplyView, 'at'>) => Effect.Effect<void>
    readonly listRecent: Effect.Effect<ReadonlyArray<CommandReplyView>>
  }
>()('longrun/CommandReplies') {
  static readonly layer = Layer.sync(CommandReplies, () => {
    let replies: ReadonlyArray<CommandReplyView> = []
    const listSince = (now: number) => replies.filter(({ at }) => now - at < REPLY_RETENTION_MS)
    return {
      addReply: (reply) =>
        Effect.map(Clock.currentTimeMillis, (at) => {
          replies = [...listSince(at).filter(({ session }) => session !== reply.session), { ...reply, at }]
        }),
      listRecent: Effect.map(Clock.currentTimeMillis, listSince),
    }
  })
}
