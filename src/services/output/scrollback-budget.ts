import * as Context from 'effect/Context'
import { type Scrollback, fitScrollbacks } from '../../domain/output/scrollback.ts'

const MAX_SCROLLBACK_BYTES = 16 * 1024 * 1024

export function createScrollbackBudget(maxBytes: number) {
  const members = new Set<Scrollback>()
  return {
    join: (scrollback: Scrollback): void => void members.add(scrollback),
    leave: (scrollback: Scrollback): void => void members.delete(scrollback),
    /** To be called after lines were added to a member. */
    enforce: (): void => fitScrollbacks(members, maxBytes),
  }
}

/** One cap on the kept lines of all tasks, whichever row shows them. */
export const ScrollbackBudget = Context.Reference('longrun/ScrollbackBudget', {
  defaultValue: () => createScrollbackBudget(MAX_SCROLLBACK_BYTES),
})
