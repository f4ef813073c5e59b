import { homedir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Alerts, Cordis, Features, Home, HttpError, JsonStores, NotificationQueue, SessionId, Sessions, ValidationError, WaitRelease, formatElapsed, joinParts, mountRow, onHostEvent, parseStored, registerRoute, registerTool, withHostService } from "./shared.js";
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Stream from "effect/Stream";
import * as SubscriptionRef from "effect/SubscriptionRef";
import * as Schema from "effect/Schema";
import * as FileSystem from "effect/FileSystem";
import * as FiberSet from "effect/FiberSet";
import * as Option from "effect/Option";
import * as Queue from "effect/Queue";
import * as Ref from "effect/Ref";
// src/domain/timer/span.ts
const NUMBER = String.raw`\d+(?:\.\d+)?`;
const HOURS = "hours?|hrs?|h|小时|时";
const MINUTES = "minutes?|mins?|m|分钟|分";
const SECONDS = "seconds?|secs?|s|秒钟|秒";
const createUnitPattern = (unit) => `(?:(${NUMBER})(?:${unit}) ?)?`;
const BARE_SECONDS = new RegExp(`^${NUMBER}$`);
const PARTS = new RegExp(`^${createUnitPattern(HOURS)}${createUnitPattern(MINUTES)}${createUnitPattern(SECONDS)}$`);
const SPACE_BEFORE_UNIT = new RegExp(String.raw`(?<=\d) (?=${HOURS}|${MINUTES}|${SECONDS})`, "g");
const normalizeTyped = (input) => input.normalize("NFKC").toLowerCase().replaceAll("−", "-").replaceAll(/\s+/g, " ").trim().replaceAll(SPACE_BEFORE_UNIT, "");
function parseSpan(input) {
	const text = normalizeTyped(input);
	if (BARE_SECONDS.test(text)) return Math.round(Number(text));
	const match = text === "" ? null : PARTS.exec(text);
	if (!match) return void 0;
	const [, hours = 0, minutes = 0, seconds = 0] = match;
	return Math.round(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
function formatSpan(seconds) {
	const total = Math.max(0, Math.round(seconds));
	const withUnit = (amount, unit) => amount > 0 ? `${amount}${unit}` : "";
	return withUnit(Math.floor(total / 3600), "h") + withUnit(Math.floor(total / 60) % 60, "m") + withUnit(total % 60, "s") || "0s";
}
// src/domain/timer/templates.ts
const TEMPLATE_KEYS = [
	"start",
	"before",
	"firstOverdue",
	"afterOverdue"
];
const MAX_TEMPLATE_CHARS = 8e3;
const DEFAULT_TEMPLATES = {
	en: {
		start: "The user has given this turn a time budget of &t2&. Do what matters most first, and leave time to report what is done, what is not, and how to go on.",
		before: "&t4& left of the &t2& budget. If the rest will not fit, narrow the work and keep time for the report.",
		firstOverdue: "The &t2& budget ran out &t4& ago. Start nothing new. Leave the work in a safe state, then tell the user what is done, what is not, and how to go on. Do not call unchecked work finished.",
		afterOverdue: "You are &t4& over the &t2& budget. Wrap up now with an honest report: what is done, what is not, and how to go on."
	},
	zh: {
		start: "用户给本轮的时间预算是 &t2&。请先做最重要的部分，并留出时间说明：完成了什么、还差什么、接下来怎么继续。",
		before: "&t2& 的预算还剩 &t4&。如果剩下的做不完，请缩小范围，并留出汇报的时间。",
		firstOverdue: "&t2& 的预算已在 &t4& 前用完。不要再开始新的工作。把手头的事停在安全的状态，然后告诉用户：完成了什么、还差什么、接下来怎么继续。没有验证过的不要说成已完成。",
		afterOverdue: "已超出 &t2& 的预算 &t4&。请现在收尾并如实汇报：完成了什么、还差什么、接下来怎么继续。"
	}
};
function fillTemplate(template, { key, plan, leftMs }) {
	const values = [
		plan.every,
		plan.budget,
		plan.overdueEvery
	].map(formatSpan);
	if (key !== "start") values.push(formatSpan(Math.abs(leftMs) / 1e3));
	return template.replaceAll(/&t([1-9]\d*)&/g, (_, position) => values[Number(position) - 1] ?? "");
}
// src/domain/timer/settings.ts
const CONFIG_PATH = "/dsh-time-watchdog/api/config";
const MAX_CARD_INTERVAL_SECONDS = 3600;
const DEFAULT_SETTINGS = {
	intervalSeconds: null,
	toastOnPrompt: true,
	toastDetail: false,
	templates: {}
};
const resolveTemplates = (settings, language) => ({
	...DEFAULT_TEMPLATES[language],
	...settings.templates
});
function changeSettings(settings, change) {
	const merged = {
		...settings.templates,
		...change.templates
	};
	const templates = {};
	for (const key of TEMPLATE_KEYS) {
		const text = merged[key];
		const isDefault = Object.values(DEFAULT_TEMPLATES).some((defaults) => defaults[key] === text);
		if (typeof text === "string" && !isDefault) templates[key] = text;
	}
	return {
		...settings,
		...change,
		templates
	};
}
// src/domain/timer/plan.ts
const OVERDUE_RESERVE = 8;
const MIN_CHOSEN_INTERVAL = 10;
const countRemindersBeforeDeadline = ({ every, budget }) => Math.ceil(budget / every) - 1;
const getOverdueReminderLimit = (plan) => 28 - countRemindersBeforeDeadline(plan);
function capReminderCount(plan) {
	const maxCount = 28 - (plan.overdueEvery > 0 ? OVERDUE_RESERVE : 0);
	if (countRemindersBeforeDeadline(plan) <= maxCount) return plan;
	const every = Math.ceil(plan.budget / (maxCount + 1));
	const stretched = Math.min(Math.ceil(plan.overdueEvery * every / plan.every), every);
	return {
		every,
		budget: plan.budget,
		overdueEvery: Math.max(plan.overdueEvery, stretched)
	};
}
const createPlan = (budget) => ({
	every: roundInterval(budget / 4),
	budget,
	overdueEvery: roundInterval(budget / 10)
});
function roundInterval(seconds) {
	const unit = seconds >= 120 ? 60 : 5;
	return Math.max(MIN_CHOSEN_INTERVAL, Math.round(seconds / unit) * unit);
}
const MAX_PLAN_SECONDS = 86400;
const OFF = new Set(["off", "关闭"]);
function parseSetTime(input) {
	if (input.length > 200) return {
		type: "error",
		problem: "tooLong"
	};
	const text = normalizeTyped(input);
	if (text === "") return { type: "report" };
	if (OFF.has(text)) return { type: "cancel" };
	const words = text.split(" ");
	if (words.length === 1) {
		const budget = readSeconds("t2", text, MAX_PLAN_SECONDS);
		return typeof budget === "number" ? {
			type: "set",
			plan: createPlan(budget),
			intervalsChosen: true
		} : budget;
	}
	if (words.length !== 3) return {
		type: "error",
		problem: "count",
		count: words.length
	};
	const [t1 = "", t2 = "", t3 = ""] = words;
	const every = readSeconds("t1", t1, MAX_PLAN_SECONDS);
	if (typeof every !== "number") return every;
	const budget = readSeconds("t2", t2, MAX_PLAN_SECONDS);
	if (typeof budget !== "number") return budget;
	const overdueEvery = isOff(t3) || parseSignedSpan(t3) < 0 ? 0 : readSeconds("t3", t3, MAX_PLAN_SECONDS);
	if (typeof overdueEvery !== "number") return overdueEvery;
	return {
		type: "set",
		plan: {
			every,
			budget,
			overdueEvery
		},
		intervalsChosen: false
	};
}
function parseClock(input) {
	if (input.length > 200) return {
		type: "error",
		problem: "tooLong"
	};
	const text = normalizeTyped(input);
	if (text === "") return { type: "report" };
	if (isOff(text)) return {
		type: "set",
		intervalSeconds: null
	};
	const intervalSeconds = readSeconds("interval", text, MAX_CARD_INTERVAL_SECONDS);
	return typeof intervalSeconds === "number" ? {
		type: "set",
		intervalSeconds
	} : intervalSeconds;
}
const parseSignedSpan = (text) => text.startsWith("-") ? -(parseSpan(text.slice(1)) ?? NaN) : parseSpan(text) ?? NaN;
const isOff = (text) => OFF.has(text) || parseSignedSpan(text) === 0;
function readSeconds(argument, input, max) {
	const seconds = parseSignedSpan(input);
	if (Number.isNaN(seconds)) return {
		type: "error",
		problem: "invalid",
		argument,
		input
	};
	return seconds >= 1 && seconds <= max ? seconds : {
		type: "error",
		problem: "range",
		argument,
		input,
		max
	};
}
const PHRASES = {
	en: {
		argument: {
			t1: "The reminder interval",
			t2: "The budget",
			t3: "The overdue interval",
			interval: "The interval"
		},
		tooLong: `The arguments are longer than 200 characters.`,
		count: (count) => `Give one duration or three, not ${count}.`,
		invalid: (argument, input) => `${argument} must be a duration, not "${input}".`,
		range: (argument, input, max) => `${argument} must be from 1s to ${max}, not "${input}".`,
		example: (command) => ` Try ${command}`,
		setTimeHelp: "Give a budget alone (/set-time 20m), or interval, budget and overdue interval. /set-time off cancels.",
		clockHelp: "/clock off hides the card.",
		durationHelp: "Write a duration as one word: 90, 45s, 1.5m or 1h30m.",
		noPlan: "No time budget is set.",
		cancelled: "The time budget is cancelled.",
		waiting: (budget) => `Budget ${budget}, from your next message. `,
		running: (budget, remaining) => `Budget ${budget} for this turn, ${remaining}. `,
		left: (span) => `${span} left`,
		over: (span) => `${span} over`,
		remindsEvery: (every) => `Reminders every ${every}`,
		remindsCapped: (every) => `Reminders thinned to every ${every}`,
		remindsAtStart: "Reminders at the start",
		thenEvery: (every) => `, overdue every ${every}.`,
		thenNone: ", overdue once.",
		chosen: (command) => `These intervals were chosen for you, the same as ${command}.`,
		capped: (requested) => `A turn gets at most 30 reminders, so they are thinned out evenly from every ${requested}.`,
		overdueCap: (count) => `Overdue reminders may stop after ${count} repeats: a turn gets at most 30 in all.`,
		cardEvery: (every) => `The elapsed-time card shows every ${every} while a turn runs.`,
		cardOff: "The elapsed-time card is off.",
		settingsUnavailable: (cause) => `The settings file cannot be used. ${cause}`,
		invalidSetting: {
			intervalSeconds: `The card interval must be a whole number of seconds from 1 to ${MAX_CARD_INTERVAL_SECONDS}.`,
			templates: `A reminder must be text of at most ${MAX_TEMPLATE_CHARS} characters.`
		},
		noTurn: "No turn has started",
		turnRunning: (turn, elapsed) => `Turn ${turn} has run for ${elapsed}`,
		turnEnded: (turn, elapsed) => `Turn ${turn} ended after ${elapsed}`,
		budgetLeft: (span, budget) => `, with ${span} left of its ${budget} budget`,
		budgetOver: (span, budget) => `, and is ${span} over its ${budget} budget`,
		stop: ".",
		reminderPrefix: "Time budget ",
		reminderSummary: (budget, remaining) => `${budget}: ${remaining}`,
		alreadyLate: (span) => `That budget already ran out ${span} ago.`
	},
	zh: {
		argument: {
			t1: "提醒间隔",
			t2: "时间预算",
			t3: "超时后的提醒间隔",
			interval: "间隔"
		},
		tooLong: `参数超过了 200 个字符。`,
		count: (count) => `需要一个或三个时长，收到了 ${count} 个。`,
		invalid: (argument, input) => `${argument}应为时长，而不是“${input}”。`,
		range: (argument, input, max) => `${argument}应在 1s 到 ${max} 之间，而不是“${input}”。`,
		example: (command) => `例如 ${command}`,
		setTimeHelp: "可以只给预算（/set-time 20m），或依次给出提醒间隔、预算和超时后的间隔。/set-time off 取消。",
		clockHelp: "/clock off 关闭卡片。",
		durationHelp: "一个时长中间不加空格：90、45s、1.5m、1h30m 或 5分钟。",
		noPlan: "当前没有时间预算。",
		cancelled: "已取消时间预算。",
		waiting: (budget) => `预算 ${budget}，从你的下一条消息开始。`,
		running: (budget, remaining) => `本轮预算 ${budget}，${remaining}。`,
		left: (span) => `还剩 ${span}`,
		over: (span) => `已超时 ${span}`,
		remindsEvery: (every) => `每 ${every} 提醒一次`,
		remindsCapped: (every) => `提醒已放缓为每 ${every} 一次`,
		remindsAtStart: "开始时提醒一次",
		thenEvery: (every) => `，超时后每 ${every} 一次。`,
		thenNone: "，超时后只提醒一次。",
		chosen: (command) => `提醒间隔是自动选的，相当于 ${command}。`,
		capped: (requested) => `每轮最多提醒 30 次，因此原定 ${requested} 的间隔已均匀拉长。`,
		overdueCap: (count) => `超时提醒可能在 ${count} 次后停止：每轮合计最多 30 次。`,
		cardEvery: (every) => `每轮运行期间，每隔 ${every} 显示一次用时卡片。`,
		cardOff: "用时卡片已关闭。",
		settingsUnavailable: (cause) => `无法使用设置文件。${cause}`,
		invalidSetting: {
			intervalSeconds: `卡片间隔应为 1 到 ${MAX_CARD_INTERVAL_SECONDS} 之间的整数秒。`,
			templates: `提醒内容应为不超过 ${MAX_TEMPLATE_CHARS} 个字符的文本。`
		},
		noTurn: "还没有开始任何一轮",
		turnRunning: (turn, elapsed) => `第 ${turn} 轮已运行 ${elapsed}`,
		turnEnded: (turn, elapsed) => `第 ${turn} 轮已结束，用时 ${elapsed}`,
		budgetLeft: (span, budget) => `，${budget} 的预算还剩 ${span}`,
		budgetOver: (span, budget) => `，已超出 ${budget} 的预算 ${span}`,
		stop: "。",
		reminderPrefix: "时间预算 ",
		reminderSummary: (budget, remaining) => `${budget}：${remaining}`,
		alreadyLate: (span) => `这个预算已在 ${span} 前用完。`
	}
};
// src/domain/timer/messages.ts
const isReminderSummary = (summary) => Object.values(PHRASES).some(({ reminderPrefix }) => summary.startsWith(reminderPrefix));
const formatDistance = (leftMs) => formatSpan(Math.abs(leftMs) / 1e3);
const describeRemainingTime = (leftMs, language) => PHRASES[language][leftMs > 0 ? "left" : "over"](formatDistance(leftMs));
const joinLines = (...parts) => joinParts(parts, "\n");
const EXAMPLES = {
	setTime: "/set-time 5m 20m 2m",
	clock: "/clock 30s"
};
function describeArgumentError(error, command, language) {
	const phrases = PHRASES[language];
	const describeCause = () => {
		switch (error.problem) {
			case "tooLong": return phrases.tooLong;
			case "count": return phrases.count(error.count);
			case "invalid": return phrases.invalid(phrases.argument[error.argument], error.input);
			case "range": return phrases.range(phrases.argument[error.argument], error.input, formatSpan(error.max));
		}
	};
	return joinLines(describeCause() + phrases.example(EXAMPLES[command]), phrases[`${command}Help`], phrases.durationHelp);
}
function describeBudget(status, language, isCapped = false) {
	const phrases = PHRASES[language];
	if (!status) return joinLines(phrases.noPlan + phrases.example("/set-time 20m"), phrases.setTimeHelp);
	const { every, budget, overdueEvery } = status.plan;
	return (status.turn === void 0 ? phrases.waiting(formatSpan(budget)) : phrases.running(formatSpan(budget), describeRemainingTime(status.leftMs, language))) + (every < budget ? phrases[isCapped ? "remindsCapped" : "remindsEvery"](formatSpan(every)) : phrases.remindsAtStart) + (overdueEvery > 0 ? phrases.thenEvery(formatSpan(overdueEvery)) : phrases.thenNone);
}
function describeNewBudget(status, requested, language) {
	const phrases = PHRASES[language];
	const { every, budget, overdueEvery } = status.plan;
	const overdueLimit = getOverdueReminderLimit(status.plan);
	const reachesLimitEarly = overdueEvery > 0 && overdueLimit * overdueEvery < budget;
	const isCapped = every !== requested.plan.every;
	return joinLines(describeBudget(status, language, isCapped), requested.intervalsChosen && phrases.chosen(`/set-time ${[
		every,
		budget,
		overdueEvery
	].map(formatSpan).join(" ")}`), isCapped && phrases.capped(formatSpan(requested.plan.every)), reachesLimitEarly && phrases.overdueCap(overdueLimit));
}
const describeCard = (intervalSeconds, language) => intervalSeconds === null ? PHRASES[language].cardOff : PHRASES[language].cardEvery(formatSpan(intervalSeconds));
function describeTurn(reading, budget, language) {
	const phrases = PHRASES[language];
	if (reading.turn === 0 && !reading.running) return phrases.noTurn + phrases.stop;
	const clock = phrases[reading.running ? "turnRunning" : "turnEnded"](reading.turn, reading.elapsedText);
	if (!budget) return clock + phrases.stop;
	return clock + (0, phrases[budget.leftMs > 0 ? "budgetLeft" : "budgetOver"])(formatDistance(budget.leftMs), formatSpan(budget.plan.budget)) + phrases.stop;
}
function formatReminder(due, templates, language) {
	const phrases = PHRASES[language];
	const text = fillTemplate(templates[due.key], due);
	if (text.trim() === "") return void 0;
	const startsLate = due.key === "start" && due.leftMs <= 0;
	return {
		text: joinLines(text, startsLate && phrases.alreadyLate(formatDistance(due.leftMs))),
		summary: phrases.reminderPrefix + phrases.reminderSummary(formatSpan(due.plan.budget), describeRemainingTime(due.leftMs, language))
	};
}
// src/domain/timer/schedule.ts
const TICK_MS = 2e3;
function advanceSchedule(schedule, input) {
	if (input.type === "set") {
		const { plan, runningTurn, at } = input;
		return [runningTurn === void 0 ? {
			phase: "waiting",
			plan
		} : startPlan(plan, runningTurn, at)];
	}
	if (schedule === void 0 || input.type === "cancel") return [void 0];
	if (schedule.phase === "waiting") return advanceWaiting(schedule, input);
	switch (input.type) {
		case "tick":
		case "turnStarted": return [addElapsedTime(schedule, input.at)];
		case "turnEnded": return [input.turn >= schedule.turn ? void 0 : schedule];
		case "step": return input.turn === schedule.turn ? takeDueReminder(addElapsedTime(schedule, input.at)) : [void 0];
	}
}
function getBudgetStatus(schedule, at) {
	const { plan } = schedule;
	if (schedule.phase === "waiting") return {
		plan,
		leftMs: plan.budget * 1e3
	};
	return {
		plan,
		turn: schedule.turn,
		leftMs: plan.budget * 1e3 - addElapsedTime(schedule, at).elapsedMs
	};
}
const isDeadlinePending = (schedule) => schedule.phase === "running" && schedule.last?.key !== "firstOverdue" && schedule.last?.key !== "afterOverdue";
const startPlan = (plan, turn, at) => ({
	phase: "running",
	plan,
	turn,
	readAt: at,
	elapsedMs: 0,
	sentCount: 0
});
function advanceWaiting(waiting, input) {
	const { plan, turnStart } = waiting;
	if (input.type === "turnStarted") return [{
		...waiting,
		turnStart: input
	}];
	if (input.type !== "step") return [waiting];
	if (!input.fromUser) return [{
		phase: "waiting",
		plan
	}];
	const startAt = turnStart?.turn === input.turn ? turnStart.at : input.at;
	return takeDueReminder(addElapsedTime(startPlan(plan, input.turn, startAt), input.at));
}
function addElapsedTime(running, at) {
	const gap = at - running.readAt;
	const awakeMs = gap > 3e4 ? 0 : Math.max(0, gap);
	return {
		...running,
		readAt: at,
		elapsedMs: running.elapsedMs + awakeMs
	};
}
function takeDueReminder(running) {
	const { plan, elapsedMs, sentCount } = running;
	const leftMs = plan.budget * 1e3 - elapsedMs;
	const key = getDueTemplateKey(running, leftMs);
	return key ? [{
		...running,
		sentCount: sentCount + 1,
		last: {
			key,
			elapsedMs
		}
	}, {
		key,
		plan,
		leftMs
	}] : [running];
}
function getDueTemplateKey({ plan, elapsedMs, sentCount, last }, leftMs) {
	if (!last) return "start";
	const hasPassed = (seconds) => elapsedMs - last.elapsedMs >= seconds * 1e3;
	if (leftMs > 0) return hasPassed(plan.every) && sentCount < 29 ? "before" : void 0;
	if (last.key === "start" || last.key === "before") return "firstOverdue";
	return plan.overdueEvery > 0 && hasPassed(plan.overdueEvery) && sentCount < 30 ? "afterOverdue" : void 0;
}
// src/services/timer/plan-store.ts
const ALERT_KEY = "time-budgets";
const Seconds = Schema.Int.check(Schema.isGreaterThan(0));
const PlanFile = Schema.Struct({
	version: Schema.Literal(1),
	plans: Schema.Array(Schema.Struct({
		session: Schema.String,
		every: Seconds,
		budget: Seconds,
		overdueEvery: Schema.Natural
	}))
});
const openPlanStore = Effect.gen(function* () {
	const alerts = yield* Alerts;
	const store = (yield* JsonStores).open({
		path: (yield* Home).path("longrun", "time-budgets.json"),
		version: 1,
		schema: PlanFile,
		empty: {
			version: 1,
			plans: []
		}
	});
	const raiseAlert = ({ message }) => alerts.raise({
		key: ALERT_KEY,
		message: `Time budgets will not survive a restart. ${message}`,
		messageZh: `时间预算在重启后将不会保留。${message}`
	});
	return {
		readAll: store.read.pipe(Effect.map(({ plans }) => plans.map(({ session, ...plan }) => [SessionId(session), plan])), Effect.catch((error) => Effect.as(raiseAlert(error), []))),
		save: (session, getPlan) => store.update((file) => {
			const plan = getPlan();
			const others = file.plans.filter((stored) => stored.session !== session);
			return {
				...file,
				plans: [...others, ...plan ? [{
					session,
					...plan
				}] : []].slice(-500)
			};
		}).pipe(Effect.andThen(alerts.clear(ALERT_KEY)), Effect.catch(raiseAlert))
	};
});
const Interval = Schema.NullOr(Schema.Int.check(Schema.isBetween({
	minimum: 1,
	maximum: MAX_CARD_INTERVAL_SECONDS
})));
const createTemplatesSchema = (field) => Schema.Struct({
	start: field,
	before: field,
	firstOverdue: field,
	afterOverdue: field
});
const withDefault = (field, value) => field.pipe(Schema.catchDecoding(() => Effect.succeedSome(value)), Schema.withDecodingDefaultTypeKey(Effect.succeed(value)));
const OptionalText = Schema.optionalKey(Schema.String).pipe(Schema.catchDecoding(() => Effect.succeedNone));
const StoredSettings = Schema.Struct({
	version: withDefault(Schema.Int, 1),
	intervalSeconds: withDefault(Interval, DEFAULT_SETTINGS.intervalSeconds),
	toastOnPrompt: withDefault(Schema.Boolean, DEFAULT_SETTINGS.toastOnPrompt),
	toastDetail: withDefault(Schema.Boolean, DEFAULT_SETTINGS.toastDetail),
	templates: withDefault(createTemplatesSchema(OptionalText), {})
});
const SettingsChangeBody = Schema.Struct({
	intervalSeconds: Schema.optionalKey(Interval),
	toastOnPrompt: Schema.optionalKey(Schema.Boolean),
	toastDetail: Schema.optionalKey(Schema.Boolean),
	templates: Schema.optionalKey(createTemplatesSchema(Schema.optionalKey(Schema.NullOr(Schema.String.check(Schema.isMaxLength(MAX_TEMPLATE_CHARS))))))
});
// src/services/timer/settings-store.ts
const SETTINGS_FILE = ["storages", "dsh-time-watchdog.json"];
const FORMAT = {
	version: 1,
	schema: StoredSettings
};
var TimerSettingsStore = class TimerSettingsStore extends Context.Service()("longrun/TimerSettingsStore") {
	static layer = (originalPath) => Layer.effect(TimerSettingsStore, Effect.gen(function* () {
		const path = (yield* Home).path(...SETTINGS_FILE);
		const empty = (path === originalPath ? void 0 : yield* readOriginal(originalPath)) ?? {
			version: 1,
			...DEFAULT_SETTINGS
		};
		const store = (yield* JsonStores).open({
			...FORMAT,
			path,
			empty
		});
		let cached = empty;
		const updateCache = Effect.map((settings) => cached = settings);
		const read = updateCache(store.read);
		const readOrCached = Effect.catch(read, ({ message }) => Effect.map(Effect.logWarning(message), () => cached));
		yield* readOrCached;
		return {
			read,
			readOrCached,
			cached: Effect.sync(() => cached),
			change: (change) => updateCache(store.update((stored) => ({
				...changeSettings(stored, change),
				version: 1
			})))
		};
	}));
};
const readOriginal = Effect.fnUntraced(function* (path) {
	const fs = yield* FileSystem.FileSystem;
	const stored = parseStored(yield* fs.readFileString(path), FORMAT);
	return "value" in stored ? stored.value : void 0;
}, Effect.orElseSucceed(() => void 0));
// src/services/timer/turn-clocks.ts
var TurnClocks = class extends Context.Service()("longrun/TurnClocks") {};
// src/services/timer/budgets.ts
const getMonotonicMs = Effect.map(Clock.monotonicTimeNanos, (nanos) => Number(nanos / 1000000n));
const listRunningSessions = (schedules) => [...schedules].flatMap(([session, { phase }]) => phase === "running" ? [session] : []);
const getWaitingPlan = (schedule) => schedule?.phase === "waiting" ? schedule.plan : void 0;
var Budgets = class Budgets extends Context.Service()("longrun/Budgets") {
	static layer = Layer.effect(Budgets, Effect.gen(function* () {
		const sessions = yield* Sessions;
		const notices = yield* NotificationQueue;
		const clocks = yield* TurnClocks;
		const settings = yield* TimerSettingsStore;
		const scope = yield* Effect.scope;
		const store = yield* openPlanStore;
		const state = yield* SubscriptionRef.make(new Map((yield* store.readAll).map(([session, plan]) => [session, {
			phase: "waiting",
			plan
		}])));
		const getSchedule = (session) => SubscriptionRef.getUnsafe(state).get(session);
		const dispatch = Effect.fnUntraced(function* (session, event) {
			const previous = getSchedule(session);
			if (event.type !== "set" && !previous) return void 0;
			const input = {
				...event,
				at: yield* getMonotonicMs
			};
			const due = yield* SubscriptionRef.modify(state, (schedules) => {
				const [schedule, due] = advanceSchedule(schedules.get(session), input);
				const next = new Map(schedules);
				if (schedule) next.set(session, schedule);
				else next.delete(session);
				return [due, next];
			});
			const getPlan = () => getWaitingPlan(getSchedule(session));
			if (getPlan() === getWaitingPlan(previous)) return due;
			const save = store.save(session, getPlan);
			yield* event.type === "step" ? Effect.forkIn(save, scope) : save;
			return due;
		});
		const getReminder = Effect.fnUntraced(function* ({ session, turn, fromUser }) {
			const due = yield* dispatch(session, {
				type: "step",
				turn,
				fromUser
			});
			if (!due) return void 0;
			const language = yield* sessions.getLanguage(session);
			return formatReminder(due, resolveTemplates(yield* settings.readOrCached, language), language);
		});
		const handleSessionEvent = Effect.fnUntraced(function* (event) {
			const { session } = event;
			if (event.type === "turnStarted" || event.type === "turnEnded") yield* dispatch(session, event);
			if (event.type !== "unloaded" && event.type !== "deleted" || !getSchedule(session)) return;
			if (!(getWaitingPlan(getSchedule(session)) && (yield* sessions.getState(session)) !== "deleted")) yield* dispatch(session, { type: "cancel" });
		});
		yield* sessions.subscribe(handleSessionEvent);
		yield* notices.beforeStep(getReminder);
		yield* Effect.forkScoped(Effect.forEach(SubscriptionRef.getUnsafe(state).keys(), sessions.getState));
		yield* Effect.gen(function* () {
			yield* Stream.runHead(Stream.filter(SubscriptionRef.changes(state), (schedules) => listRunningSessions(schedules).length > 0));
			yield* Effect.sleep(TICK_MS);
			for (const session of listRunningSessions(yield* SubscriptionRef.get(state))) yield* dispatch(session, { type: "tick" });
		}).pipe(Effect.forever, Effect.forkScoped);
		const sleepUntilDeadline = Effect.fnUntraced(function* (schedule) {
			if (!schedule || !isDeadlinePending(schedule)) return yield* Effect.never;
			const { leftMs } = getBudgetStatus(schedule, yield* getMonotonicMs);
			if (leftMs > 2e3) return yield* Effect.never;
			return yield* Effect.sleep(Math.max(0, leftMs + 1));
		});
		return {
			setPlan: Effect.fnUntraced(function* (session, requested) {
				const clock = yield* clocks.getClock(session);
				const turn = clock.turnStartedAt === null ? void 0 : clock.turn;
				const plan = capReminderCount(requested);
				yield* dispatch(session, {
					type: "set",
					plan,
					runningTurn: turn
				});
				return {
					plan,
					turn,
					leftMs: plan.budget * 1e3
				};
			}),
			cancelPlan: (session) => Effect.asVoid(dispatch(session, { type: "cancel" })),
			getStatuses: Effect.zipWith(SubscriptionRef.get(state), getMonotonicMs, (schedules, at) => new Map(Array.from(schedules, ([session, schedule]) => [session, getBudgetStatus(schedule, at)]))),
			awaitDeadline: (session) => SubscriptionRef.changes(state).pipe(Stream.switchMap((schedules) => Stream.fromEffect(sleepUntilDeadline(schedules.get(session)))), Stream.runHead, Effect.asVoid)
		};
	}));
};
// src/services/timer/replies.ts
const REPLY_RETENTION_MS = 6e4;
var CommandReplies = class CommandReplies extends Context.Service()("longrun/CommandReplies") {
	static layer = Layer.sync(CommandReplies, () => {
		let replies = [];
		const listSince = (now) => replies.filter(({ at }) => now - at < REPLY_RETENTION_MS);
		return {
			addReply: (reply) => Effect.map(Clock.currentTimeMillis, (at) => {
				replies = [...listSince(at).filter(({ session }) => session !== reply.session), {
					...reply,
					at
				}];
			}),
			listRecent: Effect.map(Clock.currentTimeMillis, listSince)
		};
	});
};
// src/plugin/cordis/command.ts
const registerCommand = Effect.fnUntraced(function* ({ name, description, hint, run }) {
	const runPromise = yield* FiberSet.makeRuntimePromise();
	const handler = ({ agent, rawInput }) => runPromise(Effect.match(run(rawInput, SessionId(agent.id)), {
		onSuccess: (text) => ({
			kind: "success",
			text
		}),
		onFailure: ({ message }) => ({
			kind: "error",
			text: message
		})
	}));
	yield* withHostService("commands", (commands) => commands.register({
		name,
		description,
		input: { hint },
		handler
	}));
});
// src/domain/timer/turn-clock.ts
const NO_TURN = {
	turn: 0,
	turnStartedAt: null,
	lastTurnElapsedMs: null,
	injectSeq: 0,
	lastInjectionAt: null,
	lastNoticeText: null
};
function foldTurn(clock, event) {
	switch (event.type) {
		case "started": return {
			...clock,
			turn: event.turn,
			turnStartedAt: event.at
		};
		case "ended":
			if (clock.turnStartedAt === null || event.turn !== clock.turn) return clock;
			return {
				...clock,
				turnStartedAt: null,
				lastTurnElapsedMs: getElapsedMs(clock, event.at)
			};
		case "reminded": return {
			...clock,
			injectSeq: clock.injectSeq + 1,
			lastInjectionAt: event.at,
			lastNoticeText: event.text
		};
	}
}
const getElapsedMs = (clock, now) => clock.turnStartedAt === null ? clock.lastTurnElapsedMs ?? 0 : Math.max(0, now - clock.turnStartedAt);
function readTurn(clock, now) {
	const elapsedMs = getElapsedMs(clock, now);
	return {
		turn: clock.turn,
		running: clock.turnStartedAt !== null,
		elapsedMs,
		elapsedSeconds: Math.floor(elapsedMs / 1e3),
		elapsedText: formatElapsed(elapsedMs)
	};
}
// src/domain/timer/follow-turns.ts
const followTurns = (events) => Stream.mapAccum(events, () => new Map(), (turns, [session, event]) => {
	const clock = foldTurn(turns.get(session) ?? NO_TURN, event);
	const next = new Map(turns).set(session, clock);
	if (clock.turnStartedAt === null) next.delete(session);
	return [next, [next]];
});
// src/plugin/host/projection.ts
const KEY = "watchdog";
const STATE_VERSION = 3;
function isReminder({ source: { kind, plugin, summary } }) {
	const sender = plugin ?? kind.replace(/^plugin:/, "");
	return sender === "dsh-time-watchdog" || sender === "dsh-longrun" && isReminderSummary(summary ?? "");
}
function toTurnEvent({ type, time: at, data }) {
	if (type === "turn/start") return {
		type: "started",
		turn: data.turn,
		at
	};
	if (type === "turn/end") return {
		type: "ended",
		turn: data.turn,
		at
	};
	if (type !== "user/message" || !isReminder(data)) return void 0;
	return {
		type: "reminded",
		text: data.content.map(({ text }) => text ?? "").join(""),
		at
	};
}
const Time = Schema.NullOr(Schema.Finite);
const decodeClock = Schema.decodeUnknownOption(Schema.Struct({
	turn: Schema.Finite,
	turnStartedAt: Time,
	lastTurnElapsedMs: Time,
	injectSeq: Schema.Finite,
	lastInjectionAt: Time,
	lastNoticeText: Schema.NullOr(Schema.String)
}));
const schema = { parse: (value) => Option.getOrElse(decodeClock(value), () => NO_TURN) };
const getView = (clock) => clock;
const turnProjection = {
	key: KEY,
	stateVersion: STATE_VERSION,
	init: () => NO_TURN,
	apply(clock, logged) {
		const event = toTurnEvent(logged);
		return event ? foldTurn(clock, event) : clock;
	},
	schema,
	view: getView,
	stateSchema: schema,
	wire: {
		viewSchema: schema,
		view: getView
	}
};
const layer = Layer.effect(TurnClocks, Effect.gen(function* () {
	const ctx = yield* Cordis;
	yield* withHostService("sessionProjections", (projections) => {
		const registration = projections.register(turnProjection);
		return "dispose" in registration ? () => registration.dispose() : registration;
	});
	const events = yield* Queue.unbounded();
	yield* onHostEvent("session/event", ({ header }, logged) => {
		const event = logged.type !== "user/message" && toTurnEvent(logged);
		if (event) Queue.offerUnsafe(events, [SessionId(header.id), event]);
	});
	let runningTurns = new Map();
	yield* followTurns(Stream.fromQueue(events)).pipe(Stream.runForEach((turns) => Effect.sync(() => runningTurns = turns)), Effect.forkScoped);
	const getProjectedClock = (id) => {
		const session = ctx.get("agents").get(id)?.session;
		const projections = ctx.get("sessionProjections");
		return session && projections?.snapshot(session, [KEY]).values[KEY];
	};
	return { getClock: (id) => Effect.sync(() => runningTurns.get(id) ?? getProjectedClock(id) ?? NO_TURN) };
}));
// src/plugin/rows/timer/clock-tool.ts
const Reading = Schema.Struct({
	summary: Schema.String,
	turn: Schema.Finite,
	running: Schema.Boolean,
	elapsedMs: Schema.Finite,
	elapsedSeconds: Schema.Finite,
	elapsedText: Schema.String,
	budgetMs: Schema.optionalKey(Schema.Finite),
	remainingMs: Schema.optionalKey(Schema.Finite),
	overdueMs: Schema.optionalKey(Schema.Finite)
});
const readClock = Effect.fnUntraced(function* (session) {
	const reading = readTurn(session ? yield* (yield* TurnClocks).getClock(session) : NO_TURN, yield* Clock.currentTimeMillis);
	const status = session && (yield* (yield* Budgets).getStatuses).get(session);
	const budget = reading.running && status?.turn === reading.turn ? status : void 0;
	return {
		summary: describeTurn(reading, budget, yield* (yield* Sessions).getLanguage(session)),
		...reading,
		...budget && {
			budgetMs: budget.plan.budget * 1e3,
			[budget.leftMs > 0 ? "remainingMs" : "overdueMs"]: Math.abs(budget.leftMs)
		}
	};
});
const clockTool = {
	name: "clock_elapsed",
	description: "How long this turn has run, and the time left or over if the user set a time budget.",
	parameters: Schema.Struct({}),
	result: Reading,
	run: (_, session) => readClock(session),
	render: ({ summary, ...fields }) => `${summary}\n${JSON.stringify(fields)}`
};
// src/plugin/rows/timer/commands.ts
const succeedWith = (format) => ({
	kind: "success",
	format
});
const failWith = (format) => ({
	kind: "error",
	format
});
const withReply = (getReply) => Effect.fnUntraced(function* (input, session) {
	const { kind, format } = yield* getReply(input, session);
	yield* (yield* CommandReplies).addReply({
		session,
		kind,
		text: format("en"),
		textZh: format("zh")
	});
	const text = format((yield* Ref.get((yield* Features).pageLanguage)) ?? (yield* (yield* Sessions).getLanguage(session)));
	return kind === "error" ? yield* new ValidationError(text) : text;
});
const runSetTime = Effect.fnUntraced(function* (input, session) {
	const budgets = yield* Budgets;
	const request = parseSetTime(input);
	const current = (yield* budgets.getStatuses).get(session);
	switch (request.type) {
		case "error": return failWith((language) => describeArgumentError(request, "setTime", language));
		case "report": return succeedWith((language) => describeBudget(current, language));
		case "cancel":
			yield* budgets.cancelPlan(session);
			return succeedWith((language) => PHRASES[language][current ? "cancelled" : "noPlan"]);
		case "set": {
			const status = yield* budgets.setPlan(session, request.plan);
			return succeedWith((language) => describeNewBudget(status, request, language));
		}
	}
});
const runClock = Effect.fnUntraced(function* (input) {
	const settings = yield* TimerSettingsStore;
	const request = parseClock(input);
	if (request.type === "error") return failWith((language) => describeArgumentError(request, "clock", language));
	return yield* Effect.match(request.type === "set" ? settings.change({ intervalSeconds: request.intervalSeconds }) : settings.read, {
		onSuccess: ({ intervalSeconds }) => succeedWith((language) => describeCard(intervalSeconds, language)),
		onFailure: ({ message }) => failWith((language) => PHRASES[language].settingsUnavailable(message))
	});
});
const setTimeCommand = {
	name: "set-time",
	description: "Give a turn a time budget · 设定本轮时间预算",
	hint: "20m | <every> <budget> <overdue every> | off",
	run: withReply(runSetTime)
};
const clockCommand = {
	name: "clock",
	description: "Show how long a turn has run, at an interval · 定时显示本轮用时",
	hint: "30s | 5m | off",
	run: withReply(runClock)
};
// src/plugin/rows/timer/config-route.ts
const getRequestedLanguage = (query) => ["en", "zh"].find((language) => language === query.get("language"));
function localizeError(error, query) {
	const language = getRequestedLanguage(query);
	const messages = Object.entries(language ? PHRASES[language].invalidSetting : {}).flatMap(([field, message]) => error.message.includes(`["${field}"]`) ? [message] : []);
	return messages.length > 0 ? new ValidationError(messages.join(" ")) : error;
}
const createResponse = Effect.fnUntraced(function* (query, stored) {
	const language = getRequestedLanguage(query) ?? (yield* (yield* Sessions).getLanguage(void 0));
	const settings = yield* Effect.mapError(stored, ({ message }) => new HttpError({
		status: 500,
		message
	}));
	const { intervalSeconds, toastOnPrompt, toastDetail } = settings;
	return {
		ok: true,
		intervalSeconds,
		toastOnPrompt,
		toastDetail,
		templates: resolveTemplates(settings, language),
		defaults: DEFAULT_TEMPLATES[language],
		templateKeys: TEMPLATE_KEYS
	};
});
const getConfig = ({ query }) => TimerSettingsStore.use((store) => createResponse(query, store.read));
const configHandlers = {
	GET: getConfig,
	POST: getConfig,
	PUT: Effect.fnUntraced(function* ({ query, body }) {
		const store = yield* TimerSettingsStore;
		const change = yield* Effect.catchTag(body(SettingsChangeBody), "ValidationError", (error) => localizeError(error, query));
		return yield* createResponse(query, store.change(change));
	})
};
// src/plugin/rows/timer/view.ts
const DEADLINE_RESOLUTION_MS = 100;
const announceTimer = Effect.gen(function* () {
	const budgets = yield* Budgets;
	const settings = yield* TimerSettingsStore;
	const replies = yield* CommandReplies;
	const view = Effect.gen(function* () {
		const { intervalSeconds, toastOnPrompt, toastDetail, templates } = yield* settings.cached;
		const now = yield* Clock.currentTimeMillis;
		const views = Array.from(yield* budgets.getStatuses, ([session, { plan, turn, leftMs }]) => ({
			session,
			budgetSeconds: plan.budget,
			remindsAtDeadline: templates.firstOverdue?.trim() !== "",
			deadlineAt: turn === void 0 ? void 0 : Math.round((now + leftMs) / DEADLINE_RESOLUTION_MS) * DEADLINE_RESOLUTION_MS
		}));
		return { timer: {
			cards: {
				intervalSeconds,
				toastOnPrompt,
				toastDetail
			},
			budgets: views,
			replies: yield* replies.listRecent
		} };
	});
	yield* (yield* Features).announce(view);
});
// src/plugin/rows/timer/index.ts
const name = "longrun-timer";
const register = Effect.gen(function* () {
	yield* registerTool(clockTool);
	yield* registerCommand(setTimeCommand);
	yield* registerCommand(clockCommand);
	yield* registerRoute(CONFIG_PATH, configHandlers);
	yield* announceTimer;
	const budgets = yield* Budgets;
	yield* (yield* WaitRelease).addTrigger((session) => Effect.as(budgets.awaitDeadline(session), { type: "deadline" }));
});
function apply(ctx) {
	const settings = TimerSettingsStore.layer(join(homedir(), ".dsh", ...SETTINGS_FILE));
	const services = Layer.provideMerge(Budgets.layer, Layer.mergeAll(settings, layer, CommandReplies.layer));
	return mountRow(ctx, name, Layer.provide(Layer.effectDiscard(register), services));
}
export { apply, name };
