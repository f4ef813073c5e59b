/** How severe a line reads. It only decides which lines may use the last wakes of the budget, never what is shown. */

const FATAL =
  /\b(?:fatal|panic(?:ked)?|critical|traceback|segfault|segmentation fault|core dumped|abort(?:ed)?|killed|out.?of.?memory|oom|nan|deadlock)\b|OutOfMemory|no space left|崩溃|致命|内存不足|显存不足/i
/** The level comes first in a line, so `WARN request failed` is a warning. */
const LEVEL = /(warn|deprecat|警告)|error|fail|exception|错误|失败|异常/i

export const SEVERITY = { warning: 0, other: 1, error: 2, fatal: 3 } as const

export function getSeverity(text: string): number {
  if (FATAL.test(text)) return SEVERITY.fatal
  const level = LEVEL.exec(text)
  return level ? (level[1] ? SEVERITY.warning : SEVERITY.error) : SEVERITY.other
}
