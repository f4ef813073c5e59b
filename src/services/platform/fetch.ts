import * as Context from 'effect/Context'

/** The HTTP client. Like Effect's Clock, it has a live default that a Layer can replace. */
export const Fetch = Context.Reference<typeof fetch>('longrun/Fetch', { defaultValue: () => fetch })
