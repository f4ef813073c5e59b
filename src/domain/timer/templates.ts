import type { Language } from '../shared/session.ts'
import type { Plan } from './plan.ts'
import { formatSpan } from './span.ts'

export const TEMPLATE_KEYS = ['start', 'before', 'firstOverdue', 'afterOverdue'] as const
export type TemplateKey = (typeof TEMPLATE_KEYS)[number]
export type Templates = Readonly<Record<TemplateKey, string>>

export const MAX_TEMPLATE_CHARS = 8000

export const DEFAULT_TEMPLATES: Readonly<Record<Language, Templates>> = {
  en: {
    start:
      'The user has given this turn a time budget of &t2&. Do what matters most first, and leave time to report what is done, what is not, and how to go on.',
    before: '&t4& left of the &t2& budget. If the rest will not fit, narrow the work and keep time for the report.',
    firstOverdue:
      'The &t2& budget ran out &t4& ago. Start nothing new. Leave the work in a safe state, then tell the user what is done, what is not, and how to go on. Do not call unchecked work finished.',
    afterOverdue:
      'You are &t4& over the &t2& budget. Wrap up now with an honest report: what is done, what is not, and how to go on.',
  },
  zh: {
    start: '用户给本轮的时间预算是 &t2&。请先做最重要的部分，并留出时间说明：完成了什么、还差什么、接下来怎么继续。',
    before: '&t2& 的预算还剩 &t4&。如果剩下的做不完，请缩小范围，并留出汇报的时间。',
    firstOverdue:
      '&t2& 的预算已在 &t4& 前用完。不要再开始新的工作。把手头的事停在安全的状态，然后告诉用户：完成了什么、还差什么、接下来怎么继续。没有验证过的不要说成已完成。',
    afterOverdue: '已超出 &t2& 的预算 &t4&。请现在收尾并如实汇报：完成了什么、还差什么、接下来怎么继续。',
  },
}

/** `&t1&` to `&t3&` are the plan, and `&t4&` the time left or over. Higher numbers are removed. */
export function fillTemplate(
  template: string,
  { key, plan, leftMs }: { readonly key: TemplateKey; readonly plan: Plan; readonly leftMs: number },
): string {
  const values = [plan.every, plan.budget, plan.overdueEvery].map(formatSpan)
  if (key !== 'start') values.push(formatSpan(Math.abs(leftMs) / 1000))
  return template.replaceAll(/&t([1-9]\d*)&/g, (_, position: string) => values[Number(position) - 1] ?? '')
}
