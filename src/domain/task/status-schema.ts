import * as Schema from 'effect/Schema'
import { OUTCOMES } from '../shared/ending.ts'
import { TASK_STATUSES } from './status.ts'

export const OutcomeSchema = Schema.Literals(OUTCOMES)
export const TaskStatusSchema = Schema.Literals(TASK_STATUSES)
