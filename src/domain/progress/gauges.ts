/** Tokens that look like progress and are not: gauges, results, and counts of retries. */
import { isSamePercent, type NumericToken } from './tokens.ts'

const MAX_CONTEXT_CHARS = 120

const GAUGES = String.raw`v?cpus?|gpus?|v?ram|mem(?:ory)?|heap|swap|disk|load|util\w*|usage|allocated|reserved|occupied|available|used?|using|free|idle|full|quota|capacity|battery|charging|volume|humidity|temperature|fan|active|online|busy|pool|slots|cover\w*|cov|statements|branches|functions|lines|acc|accuracy|precision|recall|f1|top-?\d|score|loss|errors?|rate|ratio|hits?|confidence|similarity|threshold|try|connections|workers?|rank|replicas|users|vus|players|clients|peers|threads|instances|found|remaining|left|faster|slower|queue|buffer|cache|correct|solved|accepted|rejected|matched|connected|assigned|failed|degraded|hp|health|context|budget|success|win|reward|m?iou|auc|wer|mfu|\w+(?:ance|ancy|ency|sity|idity|ility|uration)`
const CHINESE_GAUGES =
  '率|占用|内存|显存|磁盘|负载|电量|精度|得分|显卡|温度|并发|已用|使用|命中|连接|队列|积压|在线|剩余'
const GAUGE_BEFORE = new RegExp(
  String.raw`(?:(?<![a-z])(?:${GAUGES})|${CHINESE_GAUGES})(?: (?:is|at|of|now)| ?\d+:?|[为第池数量])?[^\p{L}\d,;]*$`,
  'iu',
)
const GAUGE_AFTER = new RegExp(
  String.raw`^\)? ?(?:of |packet )?(?:(?:${GAUGES})(?![\w.:=/-]| [\d:=])|${CHINESE_GAUGES}(?![:\d]))`,
  'i',
)
/** A count towards a limit, which the work is not meant to reach. */
const RETRY =
  /\b(?:attempts?|retr(?:y|ies|ying)|reconnect\w*|patience|early.?stop\w*)\b(?! ?[:=] ?\d+\b(?! ?\/| of))|重试|尝试|重连/i

export const endsInGaugeName = (text: string): boolean => GAUGE_BEFORE.test(text.slice(-MAX_CONTEXT_CHARS))

/** `loss 1.9, mfu 24%`: a labelled percentage after another labelled number is one metric of several. */
const IN_METRIC_LIST = /\p{L}[ :=]+-?\d[^ ]* .*?(?<![\w./-])(\p{L}[\w@/-]*)[ :=]+$|(?<![\w./-])(\p{L}[\w@/-]*) ?= ?$/u
export const PROGRESS_LABEL =
  /(?:ing|ed|progress|complete|done|percent(?:age)?|pct|total|overall)$|^(?:at|of|to)$|进度|完成/i

export function isMetric(token: NumericToken): boolean {
  const [, label, assignedLabel] = IN_METRIC_LIST.exec(token.before.slice(-MAX_CONTEXT_CHARS)) ?? []
  const name = label ?? assignedLabel
  return name !== undefined && !PROGRESS_LABEL.test(name) && !/^ ?(?:\||done|complete)/i.test(token.after)
}

const isGauge = (token: NumericToken, tokens: ReadonlyArray<NumericToken>): boolean =>
  endsInGaugeName(token.before) ||
  GAUGE_AFTER.test(token.after) ||
  (isMetric(token) && !tokens.some((other) => 'total' in other && isSamePercent(other, token)))

/** The tokens of `line` that are gauges. `Statements: 85% (17/20)` gives one gauge twice, and both are among them. */
export function findGauges(tokens: ReadonlyArray<NumericToken>, line: string): ReadonlySet<NumericToken> {
  if (RETRY.test(line)) return new Set(tokens)
  const named = tokens.filter((token) => isGauge(token, tokens))
  const isRestated = (token: NumericToken) =>
    (/[\d%] ?[(=] ?$/.test(token.before) || /^ ?[(=] ?\d/.test(token.after)) &&
    named.some((other) => isSamePercent(other, token))
  return new Set([...named, ...tokens.filter(isRestated)])
}
