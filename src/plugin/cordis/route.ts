import type { IncomingMessage, ServerResponse } from 'node:http'
import * as Cause from 'effect/Cause'
import * as Data from 'effect/Data'
import * as Effect from 'effect/Effect'
import * as FiberSet from 'effect/FiberSet'
import type * as Schema from 'effect/Schema'
import type * as Scope from 'effect/Scope'
import type { OperationError } from '../../domain/shared/errors.ts'
import { createDecoder } from './decode.ts'
import { Cordis, getErrorMessage, withHostService } from './context.ts'
import { getRejectionStatus } from '../host/route-guard.ts'

const MAX_BODY_BYTES = 256 * 1024

/** Responds with `status`. Any other failure has status 400. */
export class HttpError extends Data.TaggedError('HttpError')<{ readonly status: number; readonly message: string }> {}

export interface RouteRequest {
  readonly query: URLSearchParams
  readonly body: <A>(schema: Schema.Codec<A, unknown>) => Effect.Effect<A, OperationError | HttpError>
}

/** Returns the response's JSON. A failure is sent as `{ok: false, error}`. */
export type RouteHandler<R> = (request: RouteRequest) => Effect.Effect<unknown, OperationError | HttpError, R>

interface WebServer {
  register(route: {
    kind: 'exact'
    path: string
    handler: (request: IncomingMessage, response: ServerResponse) => void
  }): () => void
}

const readJson = (request: IncomingMessage): Effect.Effect<unknown, HttpError> =>
  Effect.callback<Buffer, HttpError>((resume) => {
    const parts: Array<Buffer> = []
    let size = 0
    request.on('data', (part: Buffer) => {
      size += part.length
      if (size <= MAX_BODY_BYTES) parts.push(part)
      else resume(Effect.fail(new HttpError({ status: 413, message: `The body is over ${MAX_BODY_BYTES} bytes.` })))
    })
    request.on('end', () => resume(Effect.succeed(Buffer.concat(parts))))
    request.on('error', ({ message }) => resume(Effect.fail(new HttpError({ status: 400, message }))))
  }).pipe(
    Effect.flatMap((bytes) =>
      Effect.try({
        try: () => JSON.parse(new TextDecoder().decode(bytes) || '{}'),
        catch: (error) => new HttpError({ status: 400, message: `The body is not JSON: ${getErrorMessage(error)}` }),
      }),
    ),
  )

/** Serves JSON at one path, behind the guard that all our routes share. Without a web server it does nothing. */
export const registerRoute = Effect.fnUntraced(function* <R>(
  path: string,
  handlers: Partial<Record<'GET' | 'POST' | 'PUT', RouteHandler<R>>>,
): Effect.fn.Return<void, never, R | Cordis | Scope.Scope> {
  const ctx = yield* Cordis
  const fork = yield* FiberSet.makeRuntime<R>()
  const allow = Object.keys(handlers).join(', ')

  const handleRequest = Effect.fnUntraced(function* (request: IncomingMessage) {
    const status = getRejectionStatus(request, ctx.get('connection'))
    if (status) return yield* new HttpError({ status, message: "Only DSH's own page may call this route." })
    const handler = handlers[request.method as keyof typeof handlers]
    if (!handler) return yield* new HttpError({ status: 405, message: `This route takes ${allow}.` })
    return yield* handler({
      query: new URL(request.url ?? '', 'http://localhost').searchParams,
      body: (schema) => Effect.flatMap(readJson(request), createDecoder(schema, 'body')),
    })
  })

  const handler = (request: IncomingMessage, response: ServerResponse): void => {
    const sendJson = (status: number, body: unknown) =>
      Effect.sync(() => {
        const headers = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store', allow }
        response.writeHead(status, { ...headers, 'x-content-type-options': 'nosniff' }).end(JSON.stringify(body))
      })
    fork(
      Effect.onExit(handleRequest(request), (exit) => {
        if (exit._tag === 'Success') return sendJson(200, exit.value)
        const failure = exit.cause.reasons.find(Cause.isFailReason)?.error
        const status = failure === undefined ? 500 : failure._tag === 'HttpError' ? failure.status : 400
        return sendJson(status, { ok: false, error: getErrorMessage(Cause.squash(exit.cause)) })
      }),
    )
  }
  yield* withHostService<WebServer>('webServer', (server) => server.register({ kind: 'exact', path, handler }))
})
