import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as Schema from 'effect/Schema'
import { SessionId } from '../../../domain/shared/session.ts'
import {
  type Action,
  ACTION_PATH,
  FEED_PATH,
  MAX_CLAIMED_KEYS,
  NOTICES_PATH,
  TASK_ACTIONS,
} from '../../../domain/ui/protocol.ts'
import { NotificationQueue } from '../../../services/notice/notification-queue.ts'
import { Feed } from '../../../services/ui/feed.ts'
import { registerRoute } from '../../cordis/route.ts'

const Name = Schema.NonEmptyString.check(Schema.isMaxLength(512))

const ActionBody: Schema.Codec<Action> = Schema.Union([
  Schema.Struct({
    action: Schema.Literals([...TASK_ACTIONS, 'restore']),
    task: Name,
    session: Schema.optionalKey(Name),
  }),
  Schema.Struct({
    action: Schema.Literal('acknowledge'),
    task: Schema.optionalKey(Name),
    session: Schema.optionalKey(Name),
  }),
  Schema.Struct({ action: Schema.Literal('pause'), session: Name, paused: Schema.Boolean }),
  Schema.Struct({
    action: Schema.Literal('claim'),
    keys: Schema.Array(Name).check(Schema.isMaxLength(MAX_CLAIMED_KEYS)),
  }),
])

/** The routes of the browser client. */
export const layer = Layer.effectDiscard(
  Effect.gen(function* () {
    const feed = yield* Feed
    const notices = yield* NotificationQueue
    yield* registerRoute(FEED_PATH, { GET: ({ query }) => feed.read(Object.fromEntries(query)) })
    yield* registerRoute(NOTICES_PATH, {
      GET: ({ query }) => notices.getDelivered(SessionId(query.get('session') ?? '')),
    })
    yield* registerRoute(ACTION_PATH, {
      POST: ({ body }) =>
        Effect.map(Effect.flatMap(body(ActionBody), feed.runAction), (reply) => ({ ok: true, ...reply })),
    })
  }),
).pipe(Layer.provide(Feed.layer))
