import type * as Effect from 'effect/Effect'
import type * as Scope from 'effect/Scope'
import { type Cordis, withHostService } from './context.ts'

interface SystemPrompt {
  section(section: { name: string; order: number; text: string }): () => void
  getSectionOrder?(name: string): number
}

const JOBS_SECTION_ORDER_ON_0_1 = 106

/**
 * Adds a section `orderOffset` steps after the host's own section on jobs.
 * DSH reads the text as a template, so it must hold nothing from the user's config.
 */
export const registerPromptSection = (section: {
  readonly name: string
  readonly orderOffset: number
  readonly text: string
}): Effect.Effect<void, never, Cordis | Scope.Scope> =>
  withHostService<SystemPrompt>('systemPrompt', (prompt) => {
    const order = (prompt.getSectionOrder?.('TOOL_JOBS') ?? JOBS_SECTION_ORDER_ON_0_1) + section.orderOffset
    return prompt.section({ name: section.name, order, text: section.text })
  })

export const registerSkill = (skill: {
  readonly name: string
  readonly description: string
  readonly content: string
}): Effect.Effect<void, never, Cordis | Scope.Scope> =>
  withHostService<{ register(skill: object): () => void }>('skills', (skills) =>
    skills.register({ ...skill, source: 'bundled' }),
  )
