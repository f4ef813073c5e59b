const REQUEST_TIMEOUT_MS = 10_000

/** The body of a failed request. Without `error`, DSH did not answer, or not with JSON. */
export interface RequestFailure {
  readonly error?: string
}

export const toRequestFailure = (thrown: unknown): RequestFailure =>
  (thrown instanceof Error && (thrown.cause as RequestFailure | undefined)) || {}

/** Calls one of our routes. An error status is thrown, with its body as the `cause`. */
export async function requestJson<Reply>(
  path: string,
  {
    method = 'GET',
    body,
    timeoutMs = REQUEST_TIMEOUT_MS,
  }: { method?: string; body?: unknown; timeoutMs?: number } = {},
): Promise<Reply> {
  const response = await fetch(path, {
    method,
    cache: 'no-store',
    signal: AbortSignal.timeout(timeoutMs),
    ...(body !== undefined && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }),
  })
  if (response.ok) return (await response.json()) as Reply
  const status = `HTTP ${response.status}`
  throw new Error(`${method} ${path}: ${status}`, { cause: await response.json().catch(() => ({ error: status })) })
}
