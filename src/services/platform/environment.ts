import * as Context from 'effect/Context'

export interface HostEnvironment {
  readonly variables: Readonly<Record<string, string | undefined>>
  readonly platform: NodeJS.Platform
  readonly pid: number
  /** Node, or DSH's single executable or desktop app, which each embed it. */
  readonly executablePath: string
}

/** The process that DSH runs in. Like Effect's Clock, it has a live default that a Layer can replace. */
export const Environment = Context.Reference<HostEnvironment>('longrun/Environment', {
  defaultValue: () => ({
    variables: process.env,
    platform: process.platform,
    pid: process.pid,
    executablePath: process.execPath,
  }),
})
