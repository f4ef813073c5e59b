import { parseRedirections } from '../../domain/output/redirection.ts'
import type { Channel } from '../../domain/shared/chunk.ts'
import { resolvePath } from './log-access.ts'
import { tryStat } from './process-files.ts'

export interface NamedRedirect {
  readonly path: string
  readonly channel: Channel
  /** The bytes before this offset were there before the command. */
  readonly start: number
}

/** The files that `command` names for its output. To be called before it starts, so that `start` is exact. */
export const listNamedRedirects = (command: string, directory: string | undefined): ReadonlyArray<NamedRedirect> =>
  parseRedirections(command).map(({ path: name, channel, isAppend }) => {
    const path = resolvePath(name, directory)
    return { path, channel, start: isAppend ? Number(tryStat(path)?.size ?? 0) : 0 }
  })
