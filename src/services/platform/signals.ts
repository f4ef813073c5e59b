import * as Context from 'effect/Context'

export interface ProcessSignals {
  /** Sends signal 0. A negative `pid` names a process group. */
  readonly isAlive: (pid: number) => boolean
}

/** Signals to other processes. Like Effect's Clock, it has a live default that a Layer can replace. */
export const Signals = Context.Reference<ProcessSignals>('longrun/Signals', {
  defaultValue: () => ({
    isAlive(pid) {
      try {
        return process.kill(pid, 0)
      } catch (error) {
        return (error as NodeJS.ErrnoException).code === 'EPERM'
      }
    },
  }),
})
