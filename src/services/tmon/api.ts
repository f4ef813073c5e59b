import * as Context from 'effect/Context'
import * as Data from 'effect/Data'
import * as Effect from 'effect/Effect'
import * as FileSystem from 'effect/FileSystem'
import * as Layer from 'effect/Layer'
import * as Path from 'effect/Path'
import * as Schema from 'effect/Schema'
import { truncateText } from '../../domain/shared/format.ts'
import type { TmonReasonCode } from '../../domain/tmon/status.ts'
import { TmonTask, isTmonId } from '../../domain/tmon/task.ts'
import { Fetch } from '../platform/fetch.ts'

const REQUEST_TIMEOUT_MS = 1500

/** tmon's data directory. */
export class TmonDirectory extends Context.Service<TmonDirectory, string>()('longrun/TmonDirectory') {}

/** tmon did not give a usable answer. That says nothing about its tasks. */
export class TmonUnavailableError extends Data.TaggedError('TmonUnavailableError')<{
  readonly code: TmonReasonCode
  readonly port: number | null
  readonly message: string
}> {}

export interface TmonResponse<A> {
  readonly port: number
  readonly value: A
}

const createJsonDecoder = <A>(schema: Schema.Codec<A, unknown>) =>
  Schema.decodeUnknownEffect(Schema.fromJsonString(schema))

const decodeHealth = createJsonDecoder(Schema.Struct({ ok: Schema.Literal(true), version: Schema.String }))
const decodeList = createJsonDecoder(Schema.Struct({ tasks: Schema.Array(TmonTask) }))
const decodeTask = createJsonDecoder(Schema.Struct({ task: TmonTask }))
const decodeError = createJsonDecoder(Schema.Struct({ error: Schema.String }))

/** tmon's HTTP API, for task statuses. Its events route is never called: polling that can break tmon. */
export class TmonApi extends Context.Service<
  TmonApi,
  {
    readonly getVersion: Effect.Effect<TmonResponse<string>, TmonUnavailableError>
    readonly listTasks: Effect.Effect<TmonResponse<ReadonlyArray<TmonTask>>, TmonUnavailableError>
    /** The value is undefined when tmon has no such task. */
    readonly findTask: (id: string) => Effect.Effect<TmonResponse<TmonTask | undefined>, TmonUnavailableError>
  }
>()('longrun/TmonApi') {
  static readonly layer = Layer.effect(
    TmonApi,
    Effect.gen(function* () {
      const fs = yield* FileSystem.FileSystem
      const send = yield* Fetch
      const portFile = (yield* Path.Path).join(yield* TmonDirectory, 'port')

      // No default port is tried: whatever listens there may be someone else's.
      const readPort = Effect.gen(function* () {
        const createError = (code: TmonReasonCode, message: string) =>
          new TmonUnavailableError({ code, port: null, message })
        const text = yield* Effect.mapError(fs.readFileString(portFile), ({ reason, message }) =>
          reason._tag === 'NotFound'
            ? createError('notRunning', `tmon is not running: there is no ${portFile}.`)
            : createError('badPortFile', message),
        )
        const port = Number(text)
        return Number.isInteger(port) && port > 0 && port < 65_536
          ? port
          : yield* createError('badPortFile', `${portFile} holds no port.`)
      })

      const getJson = Effect.fnUntraced(function* <A>(
        path: string,
        decode: (status: number, body: string) => Effect.Effect<A, Schema.SchemaError> | undefined,
      ) {
        const port = yield* readPort
        const createError = (code: TmonReasonCode, cause: string) =>
          new TmonUnavailableError({ code, port, message: `tmon at port ${port} ${cause}.` })
        const { status, body } = yield* Effect.tryPromise({
          try: async (signal) => {
            const response = await send(`http://127.0.0.1:${port}${path}`, { signal, redirect: 'manual' })
            return { status: response.status, body: await response.text() }
          },
          catch: (error) => createError('noConnection', `does not answer (${getRootCause(error)})`),
        }).pipe(
          Effect.timeoutOrElse({
            duration: REQUEST_TIMEOUT_MS,
            orElse: () => Effect.fail(createError('timeout', `did not answer within ${REQUEST_TIMEOUT_MS / 1000} s`)),
          }),
        )
        const decoded = decode(status, body)
        if (decoded === undefined) return yield* createError('httpStatus', `answered HTTP ${status}`)
        const value = yield* Effect.mapError(decoded, ({ message }) =>
          createError('badReply', `gave a reply of an unexpected shape (${truncateText(message, 160)})`),
        )
        return { port, value }
      })

      const getVersion = getJson('/api/health', (status, body) =>
        status === 200 ? Effect.map(decodeHealth(body), (health) => health.version) : undefined,
      )
      return {
        getVersion,
        listTasks: getJson('/api/tasks', (status, body) =>
          status === 200 ? Effect.map(decodeList(body), ({ tasks }) => tasks) : undefined,
        ),
        findTask: (id) =>
          isTmonId(id)
            ? getJson<TmonTask | undefined>(`/api/tasks/${id}`, (status, body) => {
                if (status === 404) return Effect.as(decodeError(body), undefined)
                return status === 200 ? Effect.map(decodeTask(body), ({ task }) => task) : undefined
              })
            : Effect.map(getVersion, ({ port }) => ({ port, value: undefined })),
      }
    }),
  )
}

/** fetch says only "fetch failed", and keeps the reason in `cause`. */
const getRootCause = (error: unknown): string =>
  error instanceof Error ? (error.cause === undefined ? error.message : getRootCause(error.cause)) : String(error)
