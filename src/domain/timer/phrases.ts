import type { Language } from '../shared/session.ts'
import { type ArgumentName, MAX_ARGUMENT_CHARS } from './arguments.ts'
import { MAX_REMINDERS } from './plan.ts'
import { MAX_CARD_INTERVAL_SECONDS } from './settings.ts'
import { MAX_TEMPLATE_CHARS } from './templates.ts'

const en = {
  argument: {
    t1: 'The reminder interval',
    t2: 'The budget',
    t3: 'The overdue interval',
    interval: 'The interval',
  } satisfies Record<ArgumentName, string>,
  tooLong: `The arguments are longer than ${MAX_ARGUMENT_CHARS} characters.`,
  count: (count: number) => `Give one duration or three, not ${count}.`,
  invalid: (argument: string, input: string) => `${argument} must be a duration, not "${input}".`,
  range: (argument: string, input: string, max: string) => `${argument} must be from 1s to ${max}, not "${input}".`,
  example: (command: string) => ` Try ${command}`,
  setTimeHelp: 'Give a budget alone (/set-time 20m), or interval, budget and overdue interval. /set-time off cancels.',
  clockHelp: '/clock off hides the card.',
  durationHelp: 'Write a duration as one word: 90, 45s, 1.5m or 1h30m.',

  noPlan: 'No time budget is set.',
  cancelled: 'The time budget is cancelled.',
  waiting: (budget: string) => `Budget ${budget}, from your next message. `,
  running: (budget: string, remaining: string) => `Budget ${budget} for this turn, ${remaining}. `,
  left: (span: string) => `${span} left`,
  over: (span: string) => `${span} over`,
  remindsEvery: (every: string) => `Reminders every ${every}`,
  remindsCapped: (every: string) => `Reminders thinned to every ${every}`,
  remindsAtStart: 'Reminders at the start',
  thenEvery: (every: string) => `, overdue every ${every}.`,
  thenNone: ', overdue once.',
  chosen: (command: string) => `These intervals were chosen for you, the same as ${command}.`,
  capped: (requested: string) =>
    `A turn gets at most ${MAX_REMINDERS} reminders, so they are thinned out evenly from every ${requested}.`,
  overdueCap: (count: number) =>
    `Overdue reminders may stop after ${count} repeats: a turn gets at most ${MAX_REMINDERS} in all.`,

  cardEvery: (every: string) => `The elapsed-time card shows every ${every} while a turn runs.`,
  cardOff: 'The elapsed-time card is off.',
  settingsUnavailable: (cause: string) => `The settings file cannot be used. ${cause}`,
  invalidSetting: {
    intervalSeconds: `The card interval must be a whole number of seconds from 1 to ${MAX_CARD_INTERVAL_SECONDS}.`,
    templates: `A reminder must be text of at most ${MAX_TEMPLATE_CHARS} characters.`,
  },

  noTurn: 'No turn has started',
  turnRunning: (turn: number, elapsed: string) => `Turn ${turn} has run for ${elapsed}`,
  turnEnded: (turn: number, elapsed: string) => `Turn ${turn} ended after ${elapsed}`,
  budgetLeft: (span: string, budget: string) => `, with ${span} left of its ${budget} budget`,
  budgetOver: (span: string, budget: string) => `, and is ${span} over its ${budget} budget`,
  stop: '.',

  /** The turn fold recognizes a reminder in a session's log by this prefix, so it must not change. */
  reminderPrefix: 'Time budget ',
  reminderSummary: (budget: string, remaining: string) => `${budget}: ${remaining}`,
  alreadyLate: (span: string) => `That budget already ran out ${span} ago.`,
}

const zh: typeof en = {
  argument: { t1: '提醒间隔', t2: '时间预算', t3: '超时后的提醒间隔', interval: '间隔' },
  tooLong: `参数超过了 ${MAX_ARGUMENT_CHARS} 个字符。`,
  count: (count) => `需要一个或三个时长，收到了 ${count} 个。`,
  invalid: (argument, input) => `${argument}应为时长，而不是“${input}”。`,
  range: (argument, input, max) => `${argument}应在 1s 到 ${max} 之间，而不是“${input}”。`,
  example: (command) => `例如 ${command}`,
  setTimeHelp: '可以只给预算（/set-time 20m），或依次给出提醒间隔、预算和超时后的间隔。/set-time off 取消。',
  clockHelp: '/clock off 关闭卡片。',
  durationHelp: '一个时长中间不加空格：90、45s、1.5m、1h30m 或 5分钟。',

  noPlan: '当前没有时间预算。',
  cancelled: '已取消时间预算。',
  waiting: (budget) => `预算 ${budget}，从你的下一条消息开始。`,
  running: (budget, remaining) => `本轮预算 ${budget}，${remaining}。`,
  left: (span) => `还剩 ${span}`,
  over: (span) => `已超时 ${span}`,
  remindsEvery: (every) => `每 ${every} 提醒一次`,
  remindsCapped: (every) => `提醒已放缓为每 ${every} 一次`,
  remindsAtStart: '开始时提醒一次',
  thenEvery: (every) => `，超时后每 ${every} 一次。`,
  thenNone: '，超时后只提醒一次。',
  chosen: (command) => `提醒间隔是自动选的，相当于 ${command}。`,
  capped: (requested) => `每轮最多提醒 ${MAX_REMINDERS} 次，因此原定 ${requested} 的间隔已均匀拉长。`,
  overdueCap: (count) => `超时提醒可能在 ${count} 次后停止：每轮合计最多 ${MAX_REMINDERS} 次。`,

  cardEvery: (every) => `每轮运行期间，每隔 ${every} 显示一次用时卡片。`,
  cardOff: '用时卡片已关闭。',
  settingsUnavailable: (cause) => `无法使用设置文件。${cause}`,
  invalidSetting: {
    intervalSeconds: `卡片间隔应为 1 到 ${MAX_CARD_INTERVAL_SECONDS} 之间的整数秒。`,
    templates: `提醒内容应为不超过 ${MAX_TEMPLATE_CHARS} 个字符的文本。`,
  },

  noTurn: '还没有开始任何一轮',
  turnRunning: (turn, elapsed) => `第 ${turn} 轮已运行 ${elapsed}`,
  turnEnded: (turn, elapsed) => `第 ${turn} 轮已结束，用时 ${elapsed}`,
  budgetLeft: (span, budget) => `，${budget} 的预算还剩 ${span}`,
  budgetOver: (span, budget) => `，已超出 ${budget} 的预算 ${span}`,
  stop: '。',

  reminderPrefix: '时间预算 ',
  reminderSummary: (budget, remaining) => `${budget}：${remaining}`,
  alreadyLate: (span) => `这个预算已在 ${span} 前用完。`,
}

export const PHRASES: Readonly<Record<Language, typeof en>> = { en, zh }
