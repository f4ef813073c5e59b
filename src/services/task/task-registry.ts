import * as Clock from 'effect/Clock'
import * as Context from 'effect/Context'
import * as Deferred from 'effect/Deferred'
import * as Effect from 'effect/Effect'
import * as Layer from 'effect/Layer'
import * as PubSub from 'effect/PubSub'
import type * as Scope from 'effect/Scope'
import * as Stream from 'effect/Stream'
import { AccessError, NotFoundError, type OperationError, ValidationError } from '../../domain/shared/errors.ts'
import type { SessionId } from '../../domain/shared/session.ts'
import { type Attention, type AttentionCause, getEndingAttention } from '../../domain/task/attention.ts'
import type { TaskChange } from '../../domain/task/change.ts'
import { describeUnknownId, normalizeId } from '../../domain/task/query.ts'
import type { TaskRecord } from '../../domain/task/record.ts'
import { addWhileInScope } from '../platform/scoped-member.ts'
import type { ProvidedTask, Task } from './task.ts'

export type { Task }

/** Past this count the task that ended first is released, and only the history has it. */
export const MAX_ENDED_TASKS = 200

export interface TaskProvider {
  /** Adds a task, or replaces the one with its id. Call it again when it ends or its session changes. */
  readonly put: (task: ProvidedTask) => Effect.Effect<void>
  readonly remove: (id: string) => Effect.Effect<void>
}

interface ProviderOptions {
  /** Looks up a task that is not listed, such as a member of an array. */
  readonly resolve?: (id: string, session: SessionId | undefined) => Effect.Effect<Task | undefined, OperationError>
  /** Its tasks are hidden by any live task with the same id. */
  readonly isArchive?: boolean
}

interface Entry {
  task: ProvidedTask
  /** As of the last `put`, with `attention`. */
  record: TaskRecord
  attention?: Attention | undefined
  end?: Deferred.Deferred<TaskRecord>
  /** A `job_wait` result has given its ending. */
  isEndReported?: boolean | undefined
}

const isVisible = (record: TaskRecord, session: SessionId | undefined): boolean =>
  session === undefined || record.session === undefined || record.session === session

const addAttention = (record: TaskRecord, { attention }: Entry): TaskRecord =>
  attention ? { ...record, attention } : record

const getCachedRecord = (entry: Entry): Effect.Effect<TaskRecord> =>
  Effect.map(entry.task.cachedRecord, (record) => addAttention(record, entry))

/** A monitor keeps an unseen match. A hang or a prompt has passed when its task ends. */
function getAttentionAtEnd({ record, task, attention }: Entry): Attention | undefined {
  if (task.acknowledge || record.foreground) return undefined
  return getEndingAttention(record) ?? (record.monitor && attention)
}

const createRegistry = Effect.gen(function* () {
  const live = new Map<string, Entry>()
  const archived = new Map<string, Entry>()
  const running = new Set<Entry>()
  const endedIds = new Set<string>()
  const resolvers = new Set<NonNullable<ProviderOptions['resolve']>>()
  const changes = yield* PubSub.unbounded<TaskChange>()
  const publish = (type: TaskChange['type'], { record }: Entry): void =>
    void PubSub.publishUnsafe(changes, { type, record })

  function listEntries(session: SessionId | undefined): Array<Entry> {
    const unhidden = archived.values().filter(({ record }) => !live.has(record.id))
    return [...live.values(), ...unhidden].filter(({ record }) => isVisible(record, session))
  }

  function removeLive(id: string): void {
    const entry = live.get(id)
    if (!entry) return
    live.delete(id)
    running.delete(entry)
    endedIds.delete(id)
    if (entry.end) Deferred.doneUnsafe(entry.end, Effect.succeed(entry.record))
    publish('removed', entry)
    if (archived.has(id)) publish('archived', archived.get(id)!)
  }

  function putArchived(entry: Entry): void {
    archived.set(entry.record.id, entry)
    if (!live.has(entry.record.id)) publish('archived', entry)
  }

  function removeArchived(id: string): void {
    const entry = archived.get(id)
    if (entry && archived.delete(id) && !live.has(id)) publish('removed', entry)
  }

  function renameLive(previousId: string, id: string): void {
    const entry = live.get(previousId)
    if (!entry || live.has(id)) return
    live.set(id, entry).delete(previousId)
    publish('removed', entry)
  }

  const putLive = Effect.fnUntraced(function* (task: ProvidedTask, record: TaskRecord) {
    if (task.previousId !== undefined) renameLive(task.previousId, record.id)
    const previous = live.get(record.id)
    const hasEnded = record.ending !== undefined && previous !== undefined && !previous.record.ending
    const entry = Object.assign(previous ?? {}, { task, record }) as Entry
    if (hasEnded) entry.attention = getAttentionAtEnd(entry)
    entry.record = addAttention(record, entry)
    live.set(record.id, entry)
    publish(hasEnded ? 'ended' : previous ? 'updated' : 'added', entry)
    running[record.ending ? 'delete' : 'add'](entry)
    entry.isEndReported &&= record.ending !== undefined
    if (!record.ending) return void endedIds.delete(record.id)
    if (entry.end) yield* Deferred.succeed(entry.end, entry.record)
    delete entry.end
    if (task.acknowledge || endedIds.add(record.id).size <= MAX_ENDED_TASKS) return
    const oldest = live.get(endedIds.values().next().value!)!
    removeLive(oldest.record.id)
    yield* oldest.task.release ?? Effect.void
  })

  const setAttention = Effect.fnUntraced(function* (entry: Entry, attention: Attention | undefined) {
    entry.attention = attention
    entry.record = yield* getCachedRecord(entry)
    publish('attention', entry)
  })

  const findEntry = Effect.fnUntraced(function* (id: string, session: SessionId | undefined) {
    const exact = live.get(id) ?? archived.get(id)
    if (exact && isVisible(exact.record, session)) return exact
    const matches = listEntries(session).filter(({ task }) => task.aliases?.includes(id))
    if (matches.length > 1) {
      const ids = matches.slice(0, 5).map(({ record }) => record.id)
      return yield* new ValidationError(`${id} names ${matches.length} tasks: use ${ids.join(' or ')}.`)
    }
    return matches[0] ?? (exact && (yield* new AccessError(`${id} belongs to another session.`)))
  })

  const find = Effect.fnUntraced(function* (
    id: string,
    session: SessionId | undefined,
  ): Effect.fn.Return<Task & { readonly id: string }, OperationError> {
    for (const spelling of new Set([id, normalizeId(id)])) {
      const entry = yield* findEntry(spelling, session)
      if (entry) {
        const record = Effect.map(entry.task.record, (current) => addAttention(current, entry))
        return { ...entry.task, id: entry.record.id, record }
      }
      for (const resolve of resolvers) {
        const task = yield* resolve(spelling, session)
        if (task) return { ...task, id: spelling }
      }
    }
    const records = session === undefined ? [] : listEntries(session).map(({ record }) => record)
    return yield* new NotFoundError(describeUnknownId(id, records))
  })

  return {
    /** The provider's tasks are removed when the Scope closes. */
    openProvider: Effect.fnUntraced(function* ({ resolve, isArchive }: ProviderOptions = {}) {
      const ids = new Set<string>()
      const remove = (id: string) => {
        if (ids.delete(id)) (isArchive ? removeArchived : removeLive)(id)
      }
      if (resolve) yield* addWhileInScope(resolvers, resolve)
      yield* Effect.addFinalizer(() => Effect.sync(() => ids.forEach(remove)))
      return {
        put: Effect.fnUntraced(function* (task) {
          const record = yield* task.cachedRecord
          ids.add(record.id)
          if (isArchive) return putArchived({ task, record })
          const release = Effect.suspend(() => (ids.delete(record.id), task.release ?? Effect.void))
          yield* putLive({ ...task, release }, record)
        }),
        remove: (id) => Effect.sync(() => remove(id)),
      } satisfies TaskProvider as TaskProvider
    }),

    /** One session's tasks, or every session's, newest first. An ended task's record keeps its identity. */
    list: Effect.fnUntraced(function* (session: SessionId | undefined) {
      const records: Array<TaskRecord> = []
      for (const entry of listEntries(session)) {
        records.push(entry.record.ending ? entry.record : yield* getCachedRecord(entry))
      }
      return records.sort((a, b) => b.startedAt - a.startedAt) as ReadonlyArray<TaskRecord>
    }),

    /** Every session's tasks that have not ended. */
    listRunning: Effect.suspend(() => Effect.forEach([...running], getCachedRecord)),

    /** Fails for another session's task, unless `session` is undefined. The result has the canonical id. */
    find,

    /** The live task with exactly this id. */
    get: (id: string): Effect.Effect<ProvidedTask | undefined> =>
      Effect.sync(() => {
        const entry = live.get(id)
        return entry && { ...entry.task, cachedRecord: getCachedRecord(entry) }
      }),

    /** Subscribes at once, so that no later change is missed. */
    subscribe: Effect.map(PubSub.subscribe(changes), Stream.fromSubscription) as Effect.Effect<
      Stream.Stream<TaskChange>,
      never,
      Scope.Scope
    >,

    /** Gives the task's final record. That has no `ending` if the task was removed before it ended. */
    awaitEnd: Effect.fnUntraced(function* (id: string, session: SessionId | undefined) {
      const task = yield* find(id, session)
      const entry = live.get(task.id)
      if (!entry) return yield* task.awaitEnd ?? task.record
      return entry.record.ending ? entry.record : yield* Deferred.await((entry.end ??= Deferred.makeUnsafe()))
    }),

    markEndReported: (id: string): Effect.Effect<void> =>
      Effect.sync(() => {
        const entry = live.get(id) ?? archived.get(id)
        if (entry) entry.isEndReported = true
      }),

    isEndReported: (id: string): Effect.Effect<boolean> =>
      Effect.sync(() => (live.get(id) ?? archived.get(id))?.isEndReported === true),

    raiseAttention: Effect.fnUntraced(function* (id: string, cause: AttentionCause) {
      const entry = live.get(id)
      if (!entry || entry.attention?.cause === cause) return
      yield* setAttention(entry, { cause, at: yield* Clock.currentTimeMillis })
    }),

    /** For a cause that has passed, such as a hang that ended. */
    clearAttention: (id: string, cause: AttentionCause): Effect.Effect<void> =>
      Effect.suspend(() => {
        const entry = live.get(id)
        return entry?.attention?.cause === cause ? setAttention(entry, undefined) : Effect.void
      }),

    /** The user has seen the task `id`, or without one every task of the session. */
    acknowledge: Effect.fnUntraced(function* (session: SessionId | undefined, id?: string) {
      for (const entry of listEntries(session)) {
        if (!entry.record.attention || (id !== undefined && entry.record.id !== id)) continue
        if (entry.attention) yield* setAttention(entry, undefined)
        else yield* entry.task.acknowledge ?? Effect.void
      }
    }),
  }
})

/** Every kind of task. It owns visibility, retention, attention and the stream of changes. */
export class TaskRegistry extends Context.Service<TaskRegistry, Effect.Success<typeof createRegistry>>()(
  'longrun/TaskRegistry',
) {
  static readonly layer = Layer.effect(TaskRegistry, createRegistry)
}
