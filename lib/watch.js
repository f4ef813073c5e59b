import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import * as Fiber from "effect/Fiber";
import * as FiberSet from "effect/FiberSet";
import * as Stream from "effect/Stream";
import { AccessError, Alerts, Environment, ExternalError, Home, HostJobs, Ids, JsonStores, LogFiles, NotFoundError, NotificationQueue, OutcomeSchema, PS_COMMAND, ProcessTable, SessionId, Sessions, Shell, Signals, TaskRegistry, ValidationError, appendParenthetical, classifyActivity, countMembers, createActivityProbe, createExpectedEndCheck, createMergedSource, createOutputBuffer, createSteadyClock, defineParameter, describeEnding, describeFailedStep, describeSchedule, encodeStatus, findErrorLine, formatCount, formatElapsed, isHeader, isOnPath, isPromptLine, isUndecoded, isValidId, joinParts, joinPortableWords, joinShellWords, mountRow, normalizeJobId, openOutputView, parseClockMs, parseEachLine, parseInteger, parseProcIo, parseProcStat, parsePs, partitionIds, quoteText, registerPromptSection, registerRoute, registerSkill, registerTool, selectProcessTree, splitFields, splitIds, splitLines, splitSections, truncateText, withConfig } from "./shared.js";
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Option from "effect/Option";
import * as Semaphore from "effect/Semaphore";
import * as SubscriptionRef from "effect/SubscriptionRef";
import * as Predicate from "effect/Predicate";
import * as SchemaParser from "effect/SchemaParser";
import * as SchemaTransformation from "effect/SchemaTransformation";
import { memoize } from "effect/Function";
import * as Arr from "effect/Array";
import * as Result$1 from "effect/Result";
import { homedir } from "node:os";
import * as FileSystem from "effect/FileSystem";
import * as Path from "effect/Path";
import * as FiberMap from "effect/FiberMap";
import * as Latch from "effect/Latch";
import * as RcMap from "effect/RcMap";
import * as Deferred from "effect/Deferred";
// src/domain/watch/settings.ts
const DEFAULTS = {
	pollMinutes: 30,
	heartbeatSeconds: 60,
	commandTimeoutSeconds: 45,
	minPollGapSeconds: 20,
	requestStaleSeconds: 300,
	unknownAfterSeconds: 420,
	pruneDays: 7,
	outageNoticeMinutes: 15
};
const optional$1 = (schema) => Schema.optionalKey(Schema.NullOr(schema));
const Amount$1 = optional$1(Schema.Union([Schema.Number, Schema.String]));
const WatchConfig = Schema.Struct({
	...Object.fromEntries(Object.keys(DEFAULTS).map((key) => [key, Amount$1])),
	missingMeans: optional$1(Schema.Literals(["done", "unknown"])),
	statePath: optional$1(Schema.String),
	adoptSubmissions: optional$1(Schema.Boolean),
	providers: optional$1(Schema.Array(Schema.Unknown))
});
function resolveSettings(config) {
	const getAmount = (key) => {
		const given = Number(config[key]);
		return given > 0 && Number.isFinite(given) ? given : DEFAULTS[key];
	};
	return {
		pollMinutes: getAmount("pollMinutes"),
		pollMs: getAmount("pollMinutes") * 6e4,
		heartbeatMs: getAmount("heartbeatSeconds") * 1e3,
		commandTimeoutMs: getAmount("commandTimeoutSeconds") * 1e3,
		minPollGapMs: getAmount("minPollGapSeconds") * 1e3,
		requestStaleMs: getAmount("requestStaleSeconds") * 1e3,
		graceMs: getAmount("unknownAfterSeconds") * 1e3,
		pruneMs: getAmount("pruneDays") * 864e5,
		longOutageMs: getAmount("outageNoticeMinutes") * 6e4,
		missingMeans: config.missingMeans ?? "done",
		adoptSubmissions: config.adoptSubmissions ?? true
	};
}
// src/domain/watch/status.ts
const PHASES = [
	"running",
	"waiting",
	"blocked",
	"odd",
	"failed",
	"cancelled",
	"left",
	"ended",
	"succeeded"
];
const OUTCOMES = {
	failed: "failed",
	cancelled: "cancelled",
	left: "unknown",
	ended: "unknown",
	succeeded: "succeeded"
};
const getOutcome = (phase) => OUTCOMES[phase];
const isActive = ({ phase }) => phase === "running" || phase === "waiting" || phase === "blocked";
const isQueued = ({ phase }) => phase === "waiting" || phase === "blocked";
const isFailure = (word) => word === "failed" || word === "cancelled";
function selectHighestPriority(statuses) {
	let first;
	for (const status of statuses) if (!first || PHASES.indexOf(status.phase) < PHASES.indexOf(first.phase)) first = status;
	return first;
}
const createStateTable = (words) => new Map(PHASES.flatMap((phase) => words[phase]?.split(" ").map((word) => [word, phase]) ?? []));
function lookUpPhase(table, stat) {
	const whole = stat.trim().toUpperCase();
	return table.get(whole) ?? table.get(whole.replace(/[+ ].*/s, "")) ?? "odd";
}
const COMMON_STATES = createStateTable({
	running: "RUN RUNNING START STARTING COMPLETING RESIZING SIGNALING STAGE_OUT",
	waiting: "WAIT WAITING PEND PENDING QUEUE QUEUED REQUEUE REQUEUED SUSP SUSPENDED DEPEND CONFIGURING STOPPED EXPEDITING REQUEUE_HOLD REQUEUE_FED RESV_DEL_HOLD SPECIAL_EXIT PROV PSUSP USUSP SSUSP",
	succeeded: "DONE COMPLETE COMPLETED SUCCESS SUCCEEDED",
	failed: "EXIT FAIL FAILED FAILURE ABORT ABORTED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL DEADLINE",
	cancelled: "KILL KILLED CANCEL CANCELLED CANCELED",
	ended: "EXITED"
});
// src/domain/watch/job-timing.ts
const JITTER_MS = 5e3;
const ignoreJitter = (previous, next) => previous !== void 0 && Math.abs(next - previous) <= JITTER_MS ? previous : next;
function getTimeLimit(job, row, now) {
	if (row?.phase !== "running" || row.limitMs === void 0 || row.runMs === void 0) return void 0;
	return {
		at: ignoreJitter(job.timeLimit?.at, now - row.runMs + row.limitMs),
		limitMs: row.limitMs,
		member: row.isHeterogeneous ? void 0 : parseInteger(row.indexes)
	};
}
const getQueuedMs = (submittedAt, startAt) => submittedAt === void 0 || startAt === void 0 ? void 0 : Math.max(0, startAt - submittedAt);
function applyJobTiming(draft, row, now) {
	const { runMs, startAt, submittedAt = draft.submittedAt } = row;
	const isWaitingToStart = isQueued(row) && !runMs;
	const latestStartAt = runMs === void 0 ? void 0 : now - runMs;
	const endedRunStart = getOutcome(row.phase) && latestStartAt && Math.min(latestStartAt, startAt ?? 1e400);
	draft.runMs = runMs;
	draft.submittedAt = submittedAt;
	draft.timeLimit = getTimeLimit(draft, row, now);
	draft.expectedStartAt = isWaitingToStart ? startAt : void 0;
	draft.runStartedAt = isWaitingToStart ? void 0 : draft.runStartedAt ?? (endedRunStart || latestStartAt);
	if (!isWaitingToStart) draft.queuedMs = getQueuedMs(submittedAt, startAt) ?? draft.queuedMs;
}
function getArrayTiming(job, queue, history, now) {
	let { runStartedAt, submittedAt } = job;
	let runEndedAt = runStartedAt === void 0 ? -1e400 : runStartedAt + (job.runMs ?? 0);
	let expectedStartAt;
	let longestRunning;
	for (const row of [...queue, ...history]) {
		const { startAt, runMs = 0 } = row;
		if (row.submittedAt !== void 0) submittedAt = Math.min(submittedAt ?? 1e400, row.submittedAt);
		if (startAt === void 0) continue;
		if (isQueued(row)) expectedStartAt = Math.min(expectedStartAt ?? 1e400, startAt);
		else if (row.phase !== "cancelled" || runMs > 0) {
			runStartedAt = Math.min(runStartedAt ?? 1e400, startAt);
			runEndedAt = Math.max(runEndedAt, startAt + runMs);
		}
	}
	for (const row of queue) if (row.phase === "running" && (row.runMs ?? 0) > (longestRunning?.runMs ?? -1)) longestRunning = row;
	return {
		submittedAt,
		runStartedAt,
		runMs: runStartedAt === void 0 ? void 0 : runEndedAt - runStartedAt,
		queuedMs: getQueuedMs(submittedAt, runStartedAt),
		expectedStartAt,
		timeLimit: getTimeLimit(job, longestRunning, now)
	};
}
function getRunInterval(job) {
	const { runMs, runStartedAt, seenAt = job.startedAt, endedAt = seenAt } = job;
	if (job.outcome !== void 0) {
		if (runMs === void 0) return {
			startedAt: runStartedAt ?? job.startedAt,
			endedAt
		};
		const startedAt = runStartedAt ?? endedAt - runMs;
		return {
			startedAt,
			endedAt: startedAt + runMs
		};
	}
	if (runStartedAt === void 0 || runMs === void 0 || job.members) return { startedAt: runStartedAt ?? job.startedAt };
	return { startedAt: ignoreJitter(runStartedAt, seenAt - runMs) };
}
function getExpectedEndAt(job) {
	const startAt = isQueued(job) && job.runStartedAt === void 0 && job.runMs !== void 0 ? job.expectedStartAt : job.runStartedAt ?? job.startedAt;
	return job.etaMinutes === void 0 || startAt === void 0 ? void 0 : startAt + job.etaMinutes * 6e4;
}
const CONFIRMATION_SHARE = .1;
const MAX_CONFIRMATION_MS = 3e5;
function stepOverrunCheck(exceededSince, { at, limitMs }, etaMs, now) {
	if (etaMs === void 0) return {
		exceededSince,
		isConfirmed: false
	};
	if (now + etaMs <= at) return { isConfirmed: false };
	const since = exceededSince ?? now;
	const confirmationMs = Math.min(limitMs * CONFIRMATION_SHARE, MAX_CONFIRMATION_MS, (at - now) / 2);
	return {
		exceededSince: since,
		isConfirmed: now - since >= confirmationMs
	};
}
const Text$3 = Schema.optionalKey(Schema.String);
const Amount = Schema.optionalKey(Schema.Finite);
const Flag = Schema.optionalKey(Schema.Boolean);
const Texts = Schema.optionalKey(Schema.Array(Schema.String));
const JobState = Schema.Literals([
	"running",
	"done",
	"unknown"
]);
const UNKNOWN_STATE_TOPIC = "doubt";
const Topic = Schema.Literals([
	"adopted",
	"failure",
	"blocked",
	UNKNOWN_STATE_TOPIC,
	"outage",
	"limit",
	"end"
]);
const Phase = Schema.Literals(PHASES);
const statusFields = {
	stat: Text$3,
	exitCode: Amount,
	reason: Text$3,
	failedStep: Schema.optionalKey(Schema.Struct({
		exitCode: Amount,
		signal: Amount
	}))
};
const MemberGroup = Schema.Struct({
	phase: Phase,
	...statusFields,
	indexes: Schema.String,
	count: Schema.Finite
});
const MemberLogs = Schema.Struct({
	indexes: Schema.String,
	patterns: Schema.Array(Schema.String)
});
const Job = Schema.Struct({
	jobId: Schema.String,
	provider: Schema.String,
	sessionId: Schema.String,
	state: JobState,
	outcome: Schema.optionalKey(OutcomeSchema),
	...statusFields,
	detail: Text$3,
	statusIfGone: Schema.optionalKey(Schema.Struct({
		phase: Phase,
		...statusFields
	})),
	name: Text$3,
	note: Text$3,
	etaMinutes: Amount,
	registeredAt: Schema.Finite,
	startedAt: Schema.Finite,
	seenAt: Amount,
	launchedAt: Amount,
	endedAt: Amount,
	runMs: Amount,
	submittedAt: Amount,
	expectedStartAt: Amount,
	queuedMs: Amount,
	runStartedAt: Amount,
	timeLimit: Schema.optionalKey(Schema.Struct({
		at: Schema.Finite,
		limitMs: Schema.Finite,
		member: Amount
	})),
	overrunEndAt: Amount,
	acked: Schema.Boolean,
	ackedAt: Amount,
	phase: Schema.optionalKey(Phase),
	members: Schema.optionalKey(Schema.Array(MemberGroup)),
	memberLogs: Schema.optionalKey(Schema.Array(MemberLogs)),
	memberRuns: Text$3,
	isHeterogeneous: Flag,
	identity: Text$3,
	pid: Amount,
	logs: Texts,
	lastLines: Texts,
	missingSince: Amount,
	doubt: Text$3,
	stale: Schema.optionalKey(Schema.Struct({
		since: Schema.Finite,
		error: Schema.String,
		isLong: Schema.Boolean
	})),
	candidates: Texts,
	givenId: Text$3,
	adopted: Flag,
	batch: Text$3,
	wake: Flag,
	wakes: Amount,
	told: Schema.optionalKey(Schema.Array(Topic)),
	host: Amount
});
const OutboxEntry = Schema.Struct({
	id: Schema.String,
	sessionId: Schema.String,
	urgency: Schema.Literals(["ending", "news"]),
	wake: Schema.Boolean,
	headline: Schema.String,
	quoted: Schema.Array(Schema.String),
	remarks: Schema.Array(Schema.String),
	logOf: Text$3,
	jobKeys: Texts,
	topic: Schema.optionalKey(Schema.Union([Topic, Schema.Literal("moved")])),
	writtenAt: Schema.Finite,
	host: Amount,
	heldAt: Amount
});
const Change = Schema.Struct({
	jobId: Schema.String,
	provider: Schema.String,
	from: Text$3,
	to: Text$3,
	stat: Text$3,
	outcome: Schema.optionalKey(OutcomeSchema)
});
const ProviderState = Schema.Struct({
	id: Schema.String,
	banner: Schema.Array(Schema.String),
	refusal: Text$3
});
const Stored = Schema.Struct({
	version: Schema.Literal(3),
	jobs: Schema.Record(Schema.String, Job),
	outbox: Schema.Array(OutboxEntry),
	providers: Schema.Array(ProviderState),
	archiveRevision: Amount,
	lastPollAt: Amount,
	lastPollOk: Flag,
	lastPollMs: Amount,
	lastChanges: Schema.optionalKey(Schema.Array(Change))
});
const EMPTY_LEDGER = {
	version: 3,
	jobs: new Map(),
	outbox: [],
	providers: []
};
const omitNulls = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));
function upgradeJob(stored) {
	if (!Predicate.isObject(stored)) return stored;
	const job = omitNulls(stored);
	const stat = typeof job.stat === "string" ? job.stat : "";
	return {
		acked: false,
		startedAt: job.registeredAt,
		...job,
		jobId: typeof job.jobId === "number" ? String(job.jobId) : job.jobId,
		...job.state === "done" && { outcome: getOutcome(lookUpPhase(COMMON_STATES, stat)) ?? "unknown" }
	};
}
function upgradeLedger(stored) {
	if (Predicate.isObject(stored) && stored.version === 2) return {
		...stored,
		version: 3
	};
	if (!Predicate.isObject(stored) || (stored.version ?? 1) !== 1 || !Predicate.isObject(stored.jobs)) return stored;
	const jobs = Object.fromEntries(Object.entries(stored.jobs).map(([key, job]) => [key, upgradeJob(job)]));
	const { lastChanges } = stored;
	const changes = Array.isArray(lastChanges) ? lastChanges.filter(Predicate.isObject).map(omitNulls) : null;
	return omitNulls({
		...stored,
		...EMPTY_LEDGER,
		jobs,
		lastChanges: changes
	});
}
const decodeStored = SchemaParser.decodeUnknownEffect(Stored);
const Ledger = Schema.Unknown.pipe(Schema.decodeTo(Schema.declare((ledger) => Predicate.hasProperty(ledger, "jobs")), SchemaTransformation.transformEffect({
	decode: (json) => Effect.map(decodeStored(upgradeLedger(json)), (stored) => ({
		...stored,
		jobs: new Map(Object.values(stored.jobs).map((job) => [getJobKey(job), job]))
	})),
	encode: (ledger) => Effect.succeed({
		...ledger,
		jobs: Object.fromEntries(ledger.jobs)
	})
})));
const getJobKey = ({ provider, jobId }) => `${provider}:${jobId}`;
const hasEnded = (job) => job.outcome !== void 0;
const hasOwnLog = ({ logs, members, phase, runMs }) => logs !== void 0 && (members !== void 0 || !isQueued({ phase }) && !(phase === "cancelled" && runMs === 0));
const isUnlisted = (job) => job.seenAt === void 0 && !hasEnded(job);
const isTentative = (job) => job.adopted === true && job.seenAt === void 0;
const listVisibleJobs = (ledger) => [...ledger.jobs.values()].filter((job) => !isTentative(job));
const getProviderState = (ledger, id) => ledger.providers.find((state) => state.id === id) ?? {
	id,
	banner: []
};
const setProviderState = (ledger, state) => ({
	...ledger,
	providers: [...ledger.providers.filter(({ id }) => id !== state.id), state]
});
const getProviderIds = (job) => job.candidates ?? [job.provider];
const getLoginError = (ledger, job) => getProviderIds(job).map((id) => getProviderState(ledger, id).refusal).find(Boolean);
const isUnreachable = (ledger, job) => job.stale !== void 0 && (job.stale.isLong || getLoginError(ledger, job) !== void 0);
function findCurrentJob(ledger, job) {
	const current = ledger.jobs.get(getJobKey(job));
	if (current) return current.startedAt === job.startedAt || isUnlisted(job) ? current : void 0;
	if (!job.candidates) return void 0;
	return ledger.jobs.values().find((other) => other.batch === job.batch && (other.givenId ?? other.jobId) === job.jobId);
}
function mapJobs(ledger, change) {
	let jobs;
	ledger.jobs.forEach((job, key) => {
		const changed = change(job, key);
		if (changed === job) return;
		jobs ??= new Map(ledger.jobs);
		if (changed) jobs.set(key, changed);
		else jobs.delete(key);
	});
	return jobs ? {
		...ledger,
		jobs
	} : ledger;
}
const MEMBER_ID = /^(\d+)(?:[_+](\d+|\[[\d,:%.-]*\]?)|(\[[\d,:%-]*\]))$/;
const RANGE = /^(\d{1,9})(?:-(\d{1,9})(?::(\d{1,9}))?)?$/;
function splitMemberId(id) {
	const match = MEMBER_ID.exec(id);
	if (!match) return { id };
	const [, base = id, suffix, brackets] = match;
	return brackets === "[]" ? { id: base } : {
		id: base,
		indexes: suffix ?? brackets
	};
}
const isTruncated = (indexes) => indexes.startsWith("[") && !/^[\d,:-]*[%\]]/.test(indexes.slice(1));
function expandIndexes(indexes) {
	const parts = indexes.replace(/^\[|[%\]].*/g, "").split(",");
	const members = [];
	for (const part of isTruncated(indexes) ? parts.slice(0, -1) : parts) {
		const [, first, last = first, step = 1] = RANGE.exec(part) ?? [];
		for (let index = Number(first); index <= Number(last) && members.length < 1e5;) {
			members.push(index);
			index += Number(step) || 1;
		}
	}
	return members;
}
function formatIndexes(members) {
	const sorted = members.toSorted((a, b) => a - b);
	const parts = [];
	for (let from = 0, to = 0; from < sorted.length; from = ++to) {
		while (sorted[to + 1] === sorted[to] + 1) to++;
		parts.push(from === to ? `${sorted[from]}` : `${sorted[from]}-${sorted[to]}`);
	}
	return parts.join(",");
}
function splitClusterId(jobId) {
	if (!jobId.includes(";")) return { id: jobId };
	const [, id = jobId, cluster] = /^(\d[\d_+]*);([\w.-]+)$/.exec(jobId) ?? [];
	return {
		id,
		cluster
	};
}
function formatMemberId(jobId, index, isHeterogeneous = false) {
	const { id, cluster } = splitClusterId(jobId);
	return `${id}${isHeterogeneous ? "+" : "_"}${index}${cluster === void 0 ? "" : `;${cluster}`}`;
}
const expandIndexPattern = (pattern, index) => !pattern.includes("%") ? pattern : pattern.replace(/%%|%(\d{0,2})a/g, (_whole, width) => width === void 0 ? "%" : String(index).padStart(Math.min(Number(width), 10), "0"));
// src/domain/watch/members.ts
const indexByMember = memoize((rows) => {
	const members = new Map();
	const singles = new Map();
	for (const row of rows) {
		const { indexes = "" } = row;
		if (/^\[?\d{1,9}\]?$/.test(indexes)) {
			const index = Number.parseInt(indexes.replace("[", ""));
			const other = singles.get(index);
			singles.set(index, other ? selectRepresentativeRow([other, row]) : row);
		} else if (members.size < 1e5) for (const index of expandIndexes(indexes)) members.set(index, row);
	}
	for (const [index, row] of singles) members.set(index, row);
	return members;
});
const selectRepresentativeRow = (rows) => selectHighestPriority(rows.filter((row) => row.stat !== "REQUEUED")) ?? rows[0];
function foldMembers(known, queue, history, isComplete) {
	const members = new Map(indexByMember(queue));
	const past = indexByMember(history);
	const canProveAbsence = isComplete && !queue.some((row) => row.indexes !== void 0 && isTruncated(row.indexes));
	let hasLostMember = false;
	for (const group of known) {
		const hasEnded = getOutcome(group.phase) !== void 0;
		for (const index of expandIndexes(group.indexes)) {
			if (members.has(index) || past.has(index) && (!hasEnded || group.phase === "left")) continue;
			const isLost = !hasEnded && canProveAbsence;
			hasLostMember ||= isLost;
			members.set(index, isLost ? { phase: "left" } : group);
		}
	}
	for (const [index, status] of past) if (!members.has(index)) members.set(index, status);
	return {
		groups: toGroups(members),
		hasLostMember
	};
}
function toGroups(members) {
	const getCause = ({ phase, stat, exitCode, reason, failedStep: step }) => `${phase} ${stat?.replace(/ by \d+$/, "")} ${exitCode} ${reason} ${step?.exitCode} ${step?.signal}`;
	return [...Map.groupBy(members, ([, status]) => getCause(status)).values()].map((group) => {
		const { phase, stat, exitCode, reason, failedStep } = group[0][1];
		return {
			phase,
			stat,
			exitCode,
			reason,
			failedStep,
			indexes: formatIndexes(group.map(([index]) => index)),
			count: group.length
		};
	}).sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || b.count - a.count || parseInt(a.indexes) - parseInt(b.indexes));
}
const indexPatterns = (memberLogs = []) => new Map(memberLogs.flatMap(({ indexes, patterns }) => expandIndexes(indexes).map((index) => [index, patterns])));
function foldMemberLogs(known, queue) {
	if (!known && !queue.some((row) => row.logPatterns)) return void 0;
	const patternsByIndex = indexPatterns(known);
	for (const [index, { logPatterns }] of indexByMember(queue)) if (logPatterns) patternsByIndex.set(index, logPatterns);
	else patternsByIndex.delete(index);
	return [...Map.groupBy(patternsByIndex, ([, patterns]) => patterns.join("\0")).values()].map((group) => ({
		indexes: formatIndexes(group.map(([index]) => index)),
		patterns: group[0][1]
	}));
}
const parseMemberRuns = (text) => new Map(text?.split(",").map((entry) => [Number.parseInt(entry), entry.split(":").map(Number)]));
function foldMemberRuns(known, rows) {
	const runs = parseMemberRuns(known);
	for (const row of rows) {
		const { rawId, indexes, startAt, runMs } = row;
		if (rawId === void 0 || startAt === void 0 || runMs === void 0 || isQueued(row)) continue;
		const index = Number(indexes);
		if (Number.isInteger(index)) runs.set(index, [
			index,
			startAt / 1e3,
			runMs / 1e3
		]);
	}
	return [...runs.values()].map((run) => run.join(":")).join(",") || void 0;
}
const getMemberJobs = memoize((job) => {
	const { provider, sessionId, name, batch, registeredAt, startedAt, seenAt, submittedAt, stale } = job;
	const patternsByIndex = indexPatterns(job.memberLogs);
	const runs = parseMemberRuns(job.memberRuns);
	const members = new Map();
	for (const { indexes, count: _count, ...status } of job.members ?? []) {
		const outcome = getOutcome(status.phase) ?? job.outcome;
		const state = outcome ? "done" : status.phase === "odd" ? "unknown" : "running";
		const template = {
			provider,
			sessionId,
			name,
			batch,
			registeredAt,
			startedAt,
			seenAt,
			submittedAt,
			acked: true,
			...status,
			state,
			outcome,
			stale: outcome ? void 0 : stale
		};
		for (const index of expandIndexes(indexes)) {
			const [, start, run] = runs.get(index) ?? [];
			const patterns = isQueued(status) ? void 0 : patternsByIndex.get(index);
			members.set(index, {
				...template,
				jobId: formatMemberId(job.jobId, index, job.isHeterogeneous),
				runStartedAt: start && start * 1e3,
				runMs: run && run * 1e3,
				timeLimit: job.timeLimit?.member === index ? job.timeLimit : void 0,
				logs: patterns?.map((pattern) => expandIndexPattern(pattern, index))
			});
		}
	}
	return members;
});
// src/domain/watch/error-patterns.ts
const LOGIN_REFUSED = /^(?:\S+: )?Permission denied(?: \([\w,@.-]+\)\.$|, please try)|^(?:Received disconnect|Disconnect).*Too many authentication failures|^Host key verification failed/;
const UNREACHABLE = /^(?:ssh|\w+_exchange_identification|client_loop|packet_write_wait): \D|^Connection (?:closed|reset|timed out)|^slurm_\w+ error: |^LSF is down/;
const SLURM_ERROR = /^s(?:queue|acct): (?:error|fatal): /;
const SLURM_OUTAGE = /fatal|connect|contact|timed out|database|slurmdbd|persist|auth/i;
const isRefusedLogin = (line) => LOGIN_REFUSED.test(line);
const isOutageMessage = (line) => isRefusedLogin(line) || UNREACHABLE.test(line) || SLURM_ERROR.test(line) && SLURM_OUTAGE.test(line);
const isErrorMessage = (line) => SLURM_ERROR.test(line) || isOutageMessage(line);
// src/domain/watch/remote.ts
const START_MARKER = "dsh-longrun-begins";
const toSshOptions = (...settings) => settings.flatMap((setting) => ["-o", setting]);
const FIXED_OPTIONS = toSshOptions("BatchMode=yes", "ControlMaster=no", "ControlPersist=no", "ClearAllForwardings=yes", "RemoteCommand=none");
const DEFAULT_OPTIONS = toSshOptions("ConnectTimeout=10");
const ASKPASS_SCRIPT = `#!/bin/sh
# dsh-longrun has ssh run this in place of a prompt.
case "$1" in 'Enter passphrase'* | 'Enter PIN'* | 'Confirm user presence'* | *'(yes/no'*) exit 1 ;; esac
echo 'Permission denied (password).' >&2
kill -KILL $PPID
`;
const joinLoginShellWords = (words) => words.map((word) => /^[\w./-]+$/.test(word) ? word : `'${word.replace(/['!\\]/g, "'\\$&'")}'`).join(" ");
const printsMarker = ({ ssh, setup }) => ssh !== void 0 || setup !== void 0;
function buildInvocation(provider, command) {
	const { ssh, sshArgs = [], setup, askpass = "false" } = provider;
	if (!printsMarker(provider)) return { command };
	const argv = typeof command !== "string" ? command : command === provider.command ? void 0 : [
		"sh",
		"-c",
		command
	];
	const marker = joinLoginShellWords([
		"sh",
		"-c",
		`echo ${START_MARKER}; echo ${START_MARKER} >&2`
	]);
	const script = [
		...setup ? [setup.trim()] : [],
		marker,
		argv ? joinLoginShellWords(argv) : command
	].join("\n");
	if (ssh === void 0) return { command: script };
	return {
		command: [
			"ssh",
			"-T",
			...FIXED_OPTIONS,
			...sshArgs,
			...DEFAULT_OPTIONS,
			"--",
			ssh,
			script
		],
		env: {
			SSH_ASKPASS: askpass,
			SSH_ASKPASS_REQUIRE: "force"
		}
	};
}
function stripLoginOutput(provider, result) {
	if (!printsMarker(provider) || result.failure !== void 0) return result;
	const stripBanner = (text) => text.includes(START_MARKER) ? text.slice(text.indexOf(START_MARKER) + 18) : text;
	if (result.stdout.includes(START_MARKER)) return {
		...result,
		stdout: stripBanner(result.stdout),
		stderr: stripBanner(result.stderr)
	};
	return {
		...result,
		failure: `${provider.ssh ? "ssh" : "setup"} exited with ${result.exitCode}`
	};
}
// src/domain/watch/command-result.ts
const MAX_ERROR_CHARS = 400;
const SSH_FAILED = 255;
const NOT_FOUND = 127;
const getBannerKey = (line) => line.replace(/\d+/g, "0").slice(0, 200);
const formatLastLines = (lines) => truncateText(lines.slice(-2).join(" / "), MAX_ERROR_CHARS);
function describeFailure(result) {
	const messages = splitLines(result.stderr).map((line) => line.trim());
	const loginError = messages.find(isRefusedLogin);
	if (loginError) return {
		error: formatLastLines([loginError]),
		cause: "login"
	};
	const isMissing = result.exitCode === NOT_FOUND || result.failure?.endsWith(": not found");
	return {
		error: joinParts([result.failure ?? `exited with ${result.exitCode}`, formatLastLines(messages)], ": "),
		cause: isMissing ? "unavailable" : void 0
	};
}
function classifyCommandResult(provider, query, rawResult, banner) {
	const result = stripLoginOutput(provider, rawResult);
	const { stdout } = result;
	const failure = describeFailure(result);
	const outage = {
		rows: [],
		absence: "unproven",
		...failure
	};
	if (result.failure !== void 0) return outage;
	const { rows, unparsedLines = [], isComplete = false, error } = query.parse(stdout);
	if (error !== void 0) return {
		rows,
		absence: "unproven",
		error: formatLastLines([error])
	};
	const hasValidRows = rows.some((row) => row.phase !== "odd");
	const exitCode = hasValidRows && result.exitCode === query.harmlessExitCode ? 0 : result.exitCode;
	const isValid = hasValidRows || isComplete && exitCode === 0;
	const isHarmless = (line) => Boolean(query.ignoredMessages?.test(line) || provider.harmlessStderr?.test(line));
	const messages = [...unparsedLines, ...splitLines(result.stderr)].map((line) => line.trim());
	const bannerKeys = new Set(banner);
	const errorLines = messages.filter((line) => !isHarmless(line) && (isOutageMessage(line) || !bannerKeys.has(getBannerKey(line))));
	if (messages.some((line) => query.unavailable?.test(line))) return {
		...outage,
		cause: "unavailable"
	};
	if (errorLines.some(isOutageMessage) || errorLines.length > 0 && !(isValid && exitCode === 0)) {
		const cause = errorLines.some(isRefusedLogin) ? "login" : failure.cause;
		return {
			rows: isValid ? rows : [],
			absence: "unproven",
			error: formatLastLines(errorLines),
			cause
		};
	}
	if (exitCode === 0) return {
		rows,
		absence: "gone",
		banner: errorLines.map(getBannerKey)
	};
	const usesSsh = provider.ssh !== void 0 || /\bssh\b/.test(provider.command ?? "");
	const reportsEmpty = messages.some((line) => query.ignoredMessages?.test(line));
	if (exitCode === SSH_FAILED && usesSsh && !reportsEmpty) return outage;
	if (messages.some(isHarmless) || provider.emptyExitCodes?.includes(exitCode)) return {
		rows,
		absence: "gone"
	};
	if (provider.command === void 0 || provider.emptyExitCodes !== void 0 && !isValid) return outage;
	if (isValid) return {
		rows,
		absence: "gone",
		warning: `exited with ${exitCode}`
	};
	return {
		rows: [],
		absence: "ambiguous",
		error: `the command listed nothing and exited with ${exitCode} in silence. On the provider, set emptyExitCodes: [${exitCode}] if that means no jobs, or emptyExitCodes: [] if it means a failure`
	};
}
// src/domain/watch/poll-provider.ts
const MAX_IDS_PER_QUERY = 4e3;
const groupRowsById = (rows) => Map.groupBy(rows, (row) => row.id);
const NOT_POLLED = {
	queue: new Map(),
	history: new Map(),
	absence: "unproven",
	error: "not polled yet"
};
function selectClusterResult(result, jobId) {
	const { cluster } = splitClusterId(jobId);
	if (cluster === void 0 || !result.clusters) return result;
	return {
		...result.clusters.get(cluster) ?? NOT_POLLED,
		isLong: result.isLong
	};
}
const listClusterResults = (result) => [result, ...result.clusters?.values() ?? []];
const getRowsByRawId = memoize((listing) => new Map([...listing.values()].flat().map((row) => [row.rawId, row])));
function getRows(listing, jobId) {
	if (listing.size === 0) return [];
	const localId = splitClusterId(jobId).id;
	const rows = listing.get(jobId) ?? listing.get(localId);
	if (rows) return rows;
	const { id, indexes } = splitMemberId(localId);
	const array = listing.get(id);
	const row = indexes === void 0 ? getRowsByRawId(listing).get(id) : array && indexByMember(array).get(expandIndexes(indexes)[0] ?? -1);
	return row ? [{
		...row,
		indexes: void 0,
		isHeterogeneous: void 0
	}] : [];
}
const pollProvider = Effect.fnUntraced(function* (provider, ids, hints, run) {
	const { selectCluster } = provider.lister;
	if (!selectCluster) return yield* pollCluster(provider, ids, hints, run);
	const idsByCluster = Map.groupBy(ids, (id) => splitClusterId(id).cluster);
	const result = yield* pollCluster(provider, idsByCluster.get(void 0) ?? [], hints, run);
	const clusters = new Map();
	for (const [cluster, clusterIds] of idsByCluster) {
		if (cluster === void 0) continue;
		const selected = {
			...provider,
			args: [...provider.args ?? [], ...selectCluster(cluster)]
		};
		const localIds = clusterIds.map((id) => splitClusterId(id).id);
		clusters.set(cluster, result.cause === "login" ? result : yield* pollCluster(selected, localIds, hints, run));
	}
	return {
		...result,
		clusters
	};
});
const pollCluster = Effect.fnUntraced(function* (provider, ids, { banner, hasHistory }, run) {
	const { queue, history, retentionMs } = provider.lister;
	const runQuery = (query, queriedIds, knownBanner) => {
		const command = query.command(queriedIds, provider.args ?? []);
		return Effect.map(run(buildInvocation(provider, command), command), (result) => classifyCommandResult(provider, query, result, knownBanner));
	};
	const { rows: queueRows, ...status } = yield* runQuery(queue, ids, banner);
	const result = {
		...status,
		queue: groupRowsById(queueRows),
		history: new Map()
	};
	if (!history || result.absence !== "gone") return result;
	const droppedIds = ids.filter((id) => {
		const rows = getRows(result.queue, id);
		return rows.length === 0 || rows.some((row) => row.indexes !== void 0);
	});
	const isProbe = droppedIds.length === 0 && hasHistory === void 0 && retentionMs !== void 0;
	const historyIds = isProbe ? ids.slice(0, 1) : droppedIds;
	if (historyIds.length === 0) return result;
	let historyRows = [];
	for (const chunk of Arr.chunksOf(historyIds, MAX_IDS_PER_QUERY)) {
		const { rows, absence, error, cause } = yield* runQuery(history, chunk, [...banner, ...result.banner ?? []]);
		if (absence !== "gone") {
			const isOutage = cause === "login" || cause !== "unavailable" && !isProbe;
			return {
				...result,
				hasHistory: false,
				...isOutage && {
					absence: "unproven",
					error,
					cause
				}
			};
		}
		historyRows = historyRows.concat(rows);
	}
	return {
		...result,
		absence: "lagging",
		history: groupRowsById(historyRows),
		hasHistory: true
	};
});
// src/domain/watch/job.ts
const MAX_NAME_CHARS = 200;
const MAX_DETAIL_CHARS = 400;
const MAX_STAT_CHARS = 60;
const MAX_ADOPTION_AGE_MS = 36e5;
function selectOwnRows(job, result, jobId = job.jobId) {
	const { queue, history } = selectClusterResult(result, jobId);
	const isSameJob = ({ identity = job.identity }) => job.identity === void 0 || identity === job.identity;
	const isEarlierJob = ({ phase, submittedAt = 1e400, startAt = submittedAt, runMs = 0 }) => getOutcome(phase) !== void 0 && (job.submittedAt === void 0 ? job.adopted === true && startAt + runMs < job.registeredAt - MAX_ADOPTION_AGE_MS : !job.members && submittedAt < job.submittedAt);
	return {
		queue: getRows(queue, jobId).filter(isSameJob),
		history: getRows(history, jobId).filter((row) => isSameJob(row) && !isEarlierJob(row))
	};
}
function stepJob(previous, pollResult, now, rules) {
	if (hasEnded(previous)) return previous;
	const result = selectClusterResult(pollResult, previous.jobId);
	const job = adoptCurrentIdentity(previous, result);
	const { queue, history } = selectOwnRows(job, pollResult);
	if (!(queue.length > 0 || history.length > 0) && (result.absence === "unproven" || result.absence === "ambiguous")) return applyOutage(job, result, now);
	const draft = {
		...job,
		stale: void 0,
		doubt: void 0
	};
	draft.told &&= draft.told.filter((topic) => topic !== "outage");
	if (job.members || queue.some(isMember) || history.some(isMember)) return stepArray(draft, queue, history, result, now, rules) ?? applyOutage(job, result, now);
	const row = selectRepresentativeRow(queue) ?? selectRepresentativeRow(history);
	if (row) {
		applyRow(draft, row, now);
		applyJobTiming(draft, row, now);
		draft.missingSince = void 0;
		return applyStatus(draft, row, now, rules);
	}
	if (job.seenAt === void 0) return applyNeverListed(draft, now, rules);
	draft.runMs = draft.timeLimit = void 0;
	return applyDeparture(draft, job.statusIfGone ?? { phase: "left" }, result, now, rules);
}
function adoptCurrentIdentity(job, { queue }) {
	if (job.identity === void 0 || (job.seenAt ?? 1e400) >= job.registeredAt) return job;
	const { identity = job.identity } = getRows(queue, job.jobId)[0] ?? {};
	if (identity === job.identity) return job;
	return {
		...job,
		identity,
		startedAt: job.registeredAt,
		launchedAt: void 0,
		runStartedAt: void 0
	};
}
const isMember = (row) => row.indexes !== void 0;
function stepArray(job, queue, history, result, now, rules) {
	const { groups, hasLostMember } = foldMembers(job.members ?? [], queue, history, result.absence !== "unproven");
	const failures = history.filter((row) => !isMember(row) && isFailure(row.phase));
	const status = selectHighestPriority([
		...groups,
		...queue,
		...failures
	]) ?? selectRepresentativeRow(history) ?? { phase: "left" };
	const rows = [...queue, ...history];
	const rowsWithLogs = rows.filter((row) => row.logs);
	const row = rowsWithLogs.find(({ phase }) => isFailure(phase)) ?? selectHighestPriority(rowsWithLogs) ?? rows[0];
	const keepsLogs = job.logs && job.members?.some((group) => isFailure(group.phase));
	const next = {
		...job,
		...getArrayTiming(job, queue, history, now),
		members: groups,
		memberLogs: foldMemberLogs(job.memberLogs, queue),
		memberRuns: foldMemberRuns(job.memberRuns, [...history, ...queue]),
		isHeterogeneous: job.isHeterogeneous ?? row?.isHeterogeneous,
		missingSince: hasLostMember ? now : job.missingSince
	};
	if (row) applyRow(next, row, now);
	if (keepsLogs) next.logs = job.logs;
	const isRunning = rows.some(({ phase }) => !getOutcome(phase)) && !getOutcome(status.phase);
	const isAccountedFor = groups.every(({ phase }) => phase !== "left" && getOutcome(phase));
	if (isRunning || isAccountedFor && (job.members || result.absence !== "unproven")) return applyStatus(next, status, now, rules);
	return result.absence === "unproven" ? void 0 : applyDeparture(next, status, result, now, rules);
}
function applyRow(draft, row, now) {
	draft.seenAt = now;
	if (row.name) draft.name = truncateText(row.name, MAX_NAME_CHARS);
	draft.detail = row.detail && truncateText(row.detail, MAX_DETAIL_CHARS);
	draft.statusIfGone = row.statusIfGone;
	draft.identity = row.identity;
	if (row.pid !== void 0) draft.pid = row.pid;
	if (row.logs) draft.logs = row.logs;
}
const normalizeStat = (stat) => stat.replace(/[^\p{L}\p{N}_+:,. -]/gu, "?").slice(0, MAX_STAT_CHARS);
function applyStatus(draft, status, now, rules) {
	const { phase } = status;
	const outcome = getOutcome(phase);
	if (phase === "running" && isQueued(draft)) draft.launchedAt = now;
	draft.phase = phase;
	draft.stat = status.stat && normalizeStat(status.stat);
	draft.reason = status.reason && normalizeStat(status.reason);
	draft.state = phase === "odd" ? "unknown" : phase === "left" ? rules.missingMeans : outcome ? "done" : "running";
	if (phase === "odd") draft.doubt = `its state ${draft.stat} is not a known one`;
	if (!outcome) return draft;
	draft.outcome = outcome;
	draft.exitCode = status.exitCode;
	draft.failedStep = status.failedStep;
	draft.endedAt = Math.max(now, draft.startedAt);
	draft.timeLimit = void 0;
	if (phase === "left") draft.runMs = void 0;
	return draft;
}
function applyDeparture(job, status, result, now, rules) {
	const missingSince = Math.min(job.missingSince ?? now, now);
	return result.absence === "lagging" && now - missingSince < rules.graceMs ? {
		...job,
		state: "running",
		missingSince
	} : applyStatus(job, status, now, rules);
}
function applyNeverListed(job, now, rules) {
	if (rules.listsAtOnce) return applyStatus({ ...job }, { phase: "left" }, now, {
		...rules,
		missingMeans: "unknown"
	});
	if (now - job.registeredAt < rules.graceMs) return {
		...job,
		state: "running"
	};
	return {
		...job,
		state: "unknown",
		doubt: "it has never been listed: check the id and the provider"
	};
}
function applyOutage(job, result, now) {
	const { absence, error = "no answer", isLong = false } = result;
	if (absence === "ambiguous") return {
		...job,
		state: "unknown",
		doubt: error,
		stale: void 0
	};
	if (job.stale?.error === error && job.stale.isLong === isLong) return job;
	return {
		...job,
		stale: {
			since: Math.min(job.stale?.since ?? now, now),
			error,
			isLong
		}
	};
}
// src/domain/watch/presets/lsf.ts
const FORMAT = "jobid stat exit_code run_time exit_reason job_name delimiter='|'";
const HISTORY_FILE_COUNT = 10;
const NO_LSF_JOBS = /^No (?:\w+ )?job found/;
const CANCELLATION = /^TERM_(?:(?:FORCE_)?(?:OWNER|ADMIN)|BUCKET_KILL)$/;
function toStatus(state, exitReason, exitCode) {
	const cause = /^TERM_\w+/.exec(exitReason)?.[0];
	const phase = lookUpPhase(COMMON_STATES, state);
	return {
		phase: phase === "failed" && CANCELLATION.test(cause ?? "") ? "cancelled" : phase,
		stat: cause ? `${state} ${cause}` : state,
		exitCode: parseInteger(exitCode)
	};
}
function parseQueueRow$1(line) {
	const [id = "", state, code, runTime = "", reason = "", listedName = ""] = splitFields(line, 6);
	if (!state || !/^\d+$/.test(id)) return void 0;
	const [, name = listedName, indexes] = /^(.*)\[(\d+)\]$/.exec(listedName) ?? [];
	const seconds = parseInteger(runTime.split(" ")[0]);
	return {
		id,
		indexes,
		...toStatus(state, reason, code),
		name,
		runMs: seconds === void 0 ? void 0 : seconds * 1e3
	};
}
function parseHistoryRecord(record) {
	const [, id, indexes] = /^Job <(\d+)(?:\[(\d+)\])?>/.exec(record) ?? [];
	const events = [...record.matchAll(/^\w{3} \w{3} [ \d]\d [\d:]{5,8}(?: \d{4})?: (.*)/gm)].map(([, text]) => text);
	const ending = events.slice(events.findLastIndex((text) => /^(?:Submitted|Pending|Dispatched|Starting)/.test(text)) + 1).filter((text) => /^(?:Done successfully|Exited|Completed <exit>)/.test(text)).join("\n");
	if (id === void 0 || ending === "" || ending.includes("TERM_REQUEUE")) return [];
	const status = toStatus(ending.startsWith("Done") ? "DONE" : "EXIT", /TERM_\w+/.exec(ending)?.[0] ?? "", /exit code (\d+)/.exec(ending)?.[1]);
	const seconds = parseInteger(/^ +PEND +PSUSP +RUN .*\n +\d+ +\d+ +(\d+)/m.exec(record)?.[1]);
	return [{
		id,
		indexes,
		...status,
		runMs: seconds === void 0 ? void 0 : seconds * 1e3
	}];
}
function parseHistory(stdout) {
	const records = stdout.replace(/\r/g, "").replace(/\n {21}/g, "").split(/^(?=Job <)/m);
	return {
		rows: records.flatMap(parseHistoryRecord),
		isComplete: records.at(-1).startsWith("Job <")
	};
}
const lsf = {
	submitter: "bsub",
	canonicalizeId: (id) => /^\d+$/.test(splitMemberId(id).id) ? id : void 0,
	queue: {
		command: (_ids, args) => [
			"bjobs",
			...args,
			"-a",
			"-noheader",
			"-o",
			FORMAT
		],
		parse: parseEachLine(parseQueueRow$1),
		ignoredMessages: NO_LSF_JOBS,
		harmlessExitCode: 255
	},
	history: {
		command: (ids) => [
			"bhist",
			"-l",
			"-n",
			`${HISTORY_FILE_COUNT}`,
			...new Set(ids.map((id) => splitMemberId(id).id))
		],
		parse: parseHistory,
		ignoredMessages: NO_LSF_JOBS,
		unavailable: /lsb\.events|[Pp]ermission denied$/
	}
};
// src/domain/watch/presets/slurm-reasons.ts
const NEVER_STARTS = "DependencyNeverSatisfied";
const HELD_STATES = new Set([
	"SPECIAL_EXIT",
	"REQUEUE_HOLD",
	"RESV_DEL_HOLD"
]);
const BLOCKING_REASON$1 = new RegExp(`^(?:${NEVER_STARTS}|JobHeldAdmin|JobHoldMaxRequeue|Partition(?:TimeLimit|NodeLimit|Config)|BadConstraints|Invalid(?:Account|QOS)|(?:QOS|Account)NotAllowed|Reservation(?:Deleted|Invalid)|MaxMemPerLimit|QOSMin\\w+|(?:QOS|Assoc)Max\\w+PerJob(?:Limit)?)$|requeued.held$|requeued.in.held.state$`);
const needsIntervention = (stat, reason = "") => HELD_STATES.has(stat) || BLOCKING_REASON$1.test(reason);
function markBrokenChains(rows) {
	const marked = new Set(rows.filter(({ reason }) => reason === NEVER_STARTS));
	if (marked.size === 0) return rows;
	const waiting = rows.filter(({ phase, reason }) => phase === "waiting" && reason === "Dependency");
	const dependents = new Map();
	const targetsByRow = new Map(waiting.map((row) => [row, listTargets(row)]));
	for (const [row, targets] of targetsByRow) for (const target of targets) (dependents.get(target) ?? dependents.set(target, []).get(target)).push(row);
	const blockedIds = new Set();
	for (const { id, indexes } of marked) for (const target of [id, `${id}_${indexes}`].filter((target) => !blockedIds.has(target))) {
		blockedIds.add(target);
		for (const row of dependents.get(target) ?? []) if (!row.dependency?.includes("?") || targetsByRow.get(row).every((other) => blockedIds.has(other))) marked.add(row);
	}
	return rows.map((row) => marked.has(row) ? {
		...row,
		phase: "blocked",
		reason: NEVER_STARTS
	} : row);
}
function listTargets({ dependency = "", indexes }) {
	return dependency.split(/[,?]/).filter((condition) => !condition.endsWith("(failed)")).map((condition) => {
		const [, type, target = ""] = /^(\w+):(\d+(?:_\d+)?)/.exec(condition) ?? [];
		return type === "aftercorr" && indexes !== void 0 ? `${target}_${indexes}` : target;
	});
}
// src/domain/watch/presets/tmux-prompt.ts
const SHELL_NAMES = "sh|bash|zsh|dash|ash|ksh|mksh|fish|csh|tcsh|nu";
const INTERACTIVE_SHELL = new RegExp(String.raw`^-?(?:\S*/)?(?:${SHELL_NAMES})(?: -[abd-z]+| --(?:rcfile|init-file) \S+| --[a-z-]+)*$`);
const PROMPT_HELPER = /^\S*\bgitstatusd/;
const PROMPT_SYMBOL = /[$#%>❯»λ]$/;
const PROCESS_ROW = /^ *(\d+) +(\d+) +(-?\d+) +(\S+) +(.*)$/;
const parseTerminalProcesses = (lines) => lines.flatMap((line) => {
	const [, pid, parent, foregroundGroup, state = "", args] = PROCESS_ROW.exec(line) ?? [];
	if (args === void 0 || state.startsWith("Z") || PROMPT_HELPER.test(args)) return [];
	const isIdleShell = /^[SI]/.test(state) && INTERACTIVE_SHELL.test(args.trim());
	return {
		pid: Number(pid),
		parent: Number(parent),
		foregroundGroup: Number(foregroundGroup),
		isIdleShell
	};
});
function getShellState(processes, pane) {
	const foregroundPid = processes.find(({ pid }) => pid === pane.pid)?.foregroundGroup;
	const tree = new Set(processes.filter(({ pid }) => pid === foregroundPid));
	for (const member of tree) for (const child of processes) if (child.parent === member.pid) tree.add(child);
	const isIdle = tree.size > 0 && tree.values().every(({ isIdleShell }) => isIdleShell);
	const lastLine = pane.lines.at(-1) ?? "";
	const asksForInput = isPromptLine(lastLine) && !PROMPT_SYMBOL.test(lastLine);
	if (!isIdle || pane.cursorColumn === 0 || asksForInput) return "busy";
	return hasRunCommand(pane) ? "returned" : "unused";
}
function hasRunCommand({ lines, historySize, startCommand }) {
	const command = startCommand.replace(/^"(.*)"$/, "$1");
	if (historySize > 0 || command !== "" && !INTERACTIVE_SHELL.test(command)) return true;
	const prompt = lines.at(-1) ?? "";
	const [firstWord] = prompt.split(" ");
	const symbol = PROMPT_SYMBOL.exec(prompt)?.[0];
	return lines.slice(0, -1).some((line) => line !== prompt && (line.startsWith(`${firstWord} `) || symbol && line.includes(`${symbol} `)));
}
// src/domain/watch/presets/tmux-screen.ts
const SHALLOW_ROW_COUNT = 200;
const DEEP_ROW_COUNT = 1e4;
const ANCHOR_LINE_COUNT = 20;
const HEADER_FORMAT = "@#{pane_pid} #{history_size} #{history_limit} #{pane_height} #{cursor_x} #{pane_dead} #{window_activity} #{pane_current_command}";
const ESCAPE_SEQUENCE = /\x1b\[[\d;:]*m|\x1b\]8;[^\x1b]*\x1b\\|[\x0e\x0f]/g;
const SHELL_NAME = new RegExp(`^-?(?:${SHELL_NAMES})$`);
const INITIAL_CURSOR = {
	tail: [],
	anchorCount: 0,
	tailRow: 0,
	isWholePane: true,
	needsDeepCapture: true
};
const buildTmuxCall = (args) => joinShellWords([
	"tmux",
	"-u",
	...args
]);
const getCaptureDepth = ({ cursor = INITIAL_CURSOR }) => cursor.needsDeepCapture ? DEEP_ROW_COUNT : SHALLOW_ROW_COUNT;
function buildCommand(requests, args) {
	const tmux = buildTmuxCall(args);
	const cases = requests.map((request) => `${request.pid}) depth=${getCaptureDepth(request)};;`).join(" ");
	return [
		"exec 2>/dev/null",
		`${tmux} list-panes -a -F '#{pane_pid} #{pane_id}' | while read -r pid pane`,
		`do case $pid in ${cases} *) continue;; esac`,
		`${tmux} display -p -t $pane '${HEADER_FORMAT}' ';' capture-pane -p -e -J -S -$depth -t $pane | sed '1!s/^/ /'`,
		"done"
	].join("; ");
}
const stripEscapes = (line) => line.replace(ESCAPE_SEQUENCE, "").trimEnd();
function trimCapture(rows, isTerminated, isDead) {
	const isContent = (row) => stripEscapes(row) !== "" && !(isDead && stripEscapes(row).startsWith("Pane is dead"));
	const lines = rows.slice(0, rows.findLastIndex(isContent) + 1);
	return isTerminated || isDead ? [...lines, ""] : lines;
}
function findAnchor(lines, cursor, expectedIndex) {
	const anchor = cursor.tail.slice(0, cursor.anchorCount).map(stripEscapes);
	const matchesAt = (start) => start >= 0 && anchor.every((line, offset) => start + offset < lines.length && stripEscapes(lines[start + offset]) === line);
	if (cursor.isWholePane) return matchesAt(0) ? 0 : void 0;
	const origin = Math.min(Math.max(expectedIndex, 0), lines.length);
	for (let distance = 0; distance <= lines.length; distance++) {
		const start = [origin - distance, origin + distance].find(matchesAt);
		if (start !== void 0) return start;
	}
}
function renderDifference(before, after) {
	const isUnchanged = (index) => index < before.length && index < after.length && stripEscapes(before[index]) === stripEscapes(after[index]);
	const lastIndex = before.length - 1;
	if (lastIndex < 0) return after.join("\n");
	let start = Math.max(0, before.length - 50);
	while (start < lastIndex && start < after.length - 1 && isUnchanged(start)) start++;
	const changedLines = after.slice(start);
	if (start === lastIndex && changedLines.length > 0) {
		if (isUnchanged(start)) return changedLines.with(0, "").join("\n");
		if (changedLines[0].startsWith(before[start])) return changedLines.join("\n").slice(before[start].length);
	}
	return `\r${start < lastIndex ? `\x1b[${lastIndex - start}A` : ""}${changedLines.map((line, offset) => isUnchanged(start + offset) && offset < changedLines.length - 1 ? "" : `\x1b[K${line}`).join("\n")}${after.length < before.length ? "\x1B[J" : ""}`;
}
function parseCapture(stdout, request) {
	const { pid, cursor = INITIAL_CURSOR } = request;
	const section = splitSections(stdout).find(({ header }) => header[0] === `${pid}`);
	if (!section) return {
		cursor,
		text: "",
		needsPoll: true
	};
	const [, historySize = 0, historyLimit = 0, height = 0, cursorColumn, dead, activityAt = 0] = section.header.map(Number);
	const command = section.header.slice(7).join(" ");
	const rows = section.lines.map((line) => line.slice(1).trimEnd());
	const lines = trimCapture(rows, cursorColumn === 0, dead === 1);
	const firstRow = historySize + height - rows.length;
	const reachesStart = historySize <= getCaptureDepth(request);
	const isSamePane = (cursor.pid ?? pid) === pid;
	const expectedIndex = cursor.tailRow - firstRow;
	const mayContainAnchor = reachesStart || !cursor.isWholePane && (expectedIndex >= 0 || cursor.needsDeepCapture);
	const anchorIndex = isSamePane && mayContainAnchor ? findAnchor(lines, cursor, expectedIndex) : void 0;
	if (anchorIndex === void 0 && !reachesStart && !cursor.needsDeepCapture) return {
		cursor: {
			...cursor,
			needsDeepCapture: true
		},
		text: "",
		needsReread: true
	};
	const text = anchorIndex === void 0 ? `${cursor.tail.at(-1) ? "\n" : ""}${lines.join("\n")}` : renderDifference(cursor.tail, lines.slice(anchorIndex));
	const isHistoryTruncated = !reachesStart || historySize >= historyLimit * .9;
	const tailIndex = Math.max(0, lines.length - height - ANCHOR_LINE_COUNT);
	const tail = lines.slice(tailIndex);
	const lastLine = stripEscapes(lines.at(-1) ?? "");
	const mayBeAtPrompt = SHELL_NAME.test(command) && lastLine !== "" && (text !== "" || command !== cursor.command);
	return {
		cursor: {
			pid,
			tail,
			anchorCount: Math.max(0, tail.length - height),
			tailRow: firstRow + tailIndex,
			isWholePane: tailIndex === 0 && reachesStart,
			command
		},
		text,
		gapBefore: isHistoryTruncated && (anchorIndex === void 0 || cursor.isWholePane && cursor.anchorCount === 0),
		writtenAt: request.cursor || !(activityAt > 0) ? void 0 : activityAt * 1e3,
		prompt: isPromptLine(lastLine) ? lastLine : void 0,
		needsPoll: dead === 1 || mayBeAtPrompt
	};
}
const tmuxScreen = {
	isBatched: true,
	isReadable: ({ pid }) => pid !== void 0,
	buildCommand,
	parse: parseCapture
};
// src/domain/watch/presets/tmux.ts
const PANE_FORMAT = "#{pane_dead} #{pane_pid}|#{pane_dead_status}|#{pane_dead_signal}|#{session_name}";
const SHELL_FORMAT = "#{pane_id} #{pane_pid} #{pane_tty} #{pane_current_command}";
const SCREEN_FORMAT = "@screen #{pane_pid} #{cursor_x} #{history_size} #{=100:pane_start_command}";
const REAP_CHILDREN = [
	"run-shell",
	"true",
	";"
];
const NO_TMUX_SERVER = /^no server running on |^error connecting to .*\(No such file or directory\)$/;
const NO_SESSIONS = new RegExp(`${NO_TMUX_SERVER.source}|^no current target$`);
const canonicalizeId$2 = (name) => name.replace(/[.:]/g, "_");
function buildScript$3(args) {
	const tmux = buildTmuxCall(args);
	return [
		`${buildTmuxCall([
			...args,
			...REAP_CHILDREN,
			"list-panes",
			"-a",
			"-F",
			PANE_FORMAT
		])} || exit`,
		"exec 2>/dev/null",
		`${tmux} list-panes -a -F '${SHELL_FORMAT}' | grep -E ' -?(${SHELL_NAMES})$' | { ttys=`,
		"while read -r pane pid tty rest",
		`do ${tmux} display -p -t $pane '${SCREEN_FORMAT}' ';' capture-pane -p -J -t $pane | sed '1!s/^/ /'`,
		"ttys=$ttys,${tty#/dev/}",
		"done",
		"echo @processes",
		"[ -z \"$ttys\" ] || ps -o pid= -o ppid= -o tpgid= -o stat= -o args= -t \"${ttys#,}\"",
		"true; }"
	].join("; ");
}
function parsePane(line) {
	const [head = "", status, signal, name] = splitFields(line, 4);
	const [dead, pid] = head.split(" ");
	if (!name) return void 0;
	const id = canonicalizeId$2(name);
	const pane = {
		id,
		name: id === name ? void 0 : name,
		pid: parseInteger(pid)
	};
	if (dead !== "1") return dead === "0" ? {
		...pane,
		phase: "running"
	} : void 0;
	if (signal) return {
		...pane,
		phase: "failed",
		stat: `signal ${signal}`
	};
	const exitCode = parseInteger(status);
	return {
		...pane,
		phase: exitCode === void 0 ? "ended" : exitCode === 0 ? "succeeded" : "failed",
		exitCode
	};
}
function parseListing$4(stdout) {
	const [panes, ...sections] = splitSections(stdout);
	const listing = parseEachLine(parsePane)(panes.lines.join("\n"));
	const processes = parseTerminalProcesses(sections.find(({ header }) => header[0] === "processes")?.lines ?? []);
	const screens = new Map(sections.map((section) => [Number(section.header[1]), section]));
	function applyShellState(pane) {
		const screen = screens.get(pane.pid ?? 0);
		if (!screen || pane.phase !== "running") return pane;
		const [, , cursorColumn, historySize, ...startCommand] = screen.header;
		const state = getShellState(processes, {
			pid: pane.pid,
			lines: screen.lines.map((line) => line.trim()).filter(Boolean),
			cursorColumn: Number(cursorColumn),
			historySize: Number(historySize),
			startCommand: startCommand.join(" ")
		});
		if (state === "unused") return {
			...pane,
			phase: "waiting",
			reason: "NoCommandYet"
		};
		return state === "returned" ? {
			...pane,
			phase: "ended",
			stat: "back at the shell prompt"
		} : pane;
	}
	const rows = [...Map.groupBy(listing.rows.map(applyShellState), ({ id }) => id).values()].map((sessionPanes) => selectHighestPriority(sessionPanes.filter(({ phase }) => phase !== "waiting")) ?? sessionPanes[0]);
	return {
		...listing,
		rows
	};
}
const tmux = {
	program: "tmux",
	submitter: "tmux",
	isHostLocal: true,
	hasProcesses: true,
	canonicalizeId: canonicalizeId$2,
	queue: {
		command: (_ids, args) => buildScript$3(args),
		parse: parseListing$4,
		ignoredMessages: NO_SESSIONS
	},
	output: tmuxScreen
};
// src/domain/watch/pattern-lister.ts
const MAX_LINE_CHARS = 4096;
const EMPTY_LISTING = new RegExp(`${NO_TMUX_SERVER.source}|${NO_LSF_JOBS.source}`);
function buildStateTable({ runningStates, doneStates, succeededStates, failedStates }) {
	const table = new Map([...COMMON_STATES].filter(([, phase]) => !(isActive({ phase }) ? runningStates : doneStates)?.length));
	const addStates = (words = [], phase) => {
		for (const word of words) table.set(word.trim().toUpperCase(), phase(lookUpPhase(COMMON_STATES, word)));
	};
	addStates(doneStates, (common) => getOutcome(common) ? common : "ended");
	addStates(runningStates, (common) => common === "waiting" ? common : "running");
	addStates(succeededStates, () => "succeeded");
	addStates(failedStates, () => "failed");
	return table;
}
function createPatternLister(command, pattern, states) {
	const table = buildStateTable(states);
	function parseRow(line) {
		const match = pattern.exec(line.trim()) ?? pattern.exec(line);
		const id = (match?.groups?.id ?? match?.[1])?.trim();
		if (!match || !id || isHeader(line)) return void 0;
		const { stat: listedStat, name, exit } = match.groups ?? {};
		const stat = listedStat?.trim();
		if (!stat) return {
			id,
			phase: "running",
			name: name?.trim()
		};
		const phase = lookUpPhase(table, stat);
		const exitCode = getOutcome(phase) && parseInteger(exit?.trim());
		return {
			...splitMemberId(id),
			phase: refinePhase(phase, exitCode, line),
			stat,
			exitCode,
			name: name?.trim()
		};
	}
	function parse(stdout) {
		const { unparsedLines, listed = [] } = Object.groupBy(splitLines(stdout), (line) => isErrorMessage(line.trim()) || EMPTY_LISTING.test(line.trim()) ? "unparsedLines" : "listed");
		return {
			rows: listed.flatMap((line) => parseRow(line.slice(0, MAX_LINE_CHARS)) ?? []),
			unparsedLines
		};
	}
	return {
		canonicalizeId: (id) => id,
		queue: {
			command: () => command,
			parse,
			ignoredMessages: EMPTY_LISTING
		}
	};
}
function refinePhase(phase, exitCode, line) {
	if (phase === "waiting" && line.includes("DependencyNeverSatisfied")) return "blocked";
	if (exitCode === void 0 || phase !== "ended" && phase !== "succeeded") return phase;
	return exitCode === 0 ? "succeeded" : "failed";
}
// src/domain/watch/presets/github.ts
const MAX_LOG_LINES = 2e3;
const STATES$2 = createStateTable({
	waiting: "QUEUED REQUESTED PENDING",
	blocked: "WAITING ACTION_REQUIRED",
	running: "IN_PROGRESS",
	succeeded: "SUCCESS",
	failed: "FAILURE TIMED_OUT STARTUP_FAILURE STALE",
	cancelled: "CANCELLED",
	ended: "NEUTRAL SKIPPED"
});
const RUN_ID = /^(?:(?:https?:\/\/[^/]+\/)?(\w[\w-]*\/[\w.-]+)\/(?:actions\/runs\/)?)?(\d{1,15})(?:\/(?:job|attempts)\/\d+)?\/?$/;
const Step = Schema.Struct({
	name: Schema.String,
	conclusion: Schema.String
});
const Run = Schema.Struct({
	status: Schema.String,
	conclusion: Schema.String,
	workflowName: Schema.String,
	startedAt: Schema.String,
	updatedAt: Schema.String,
	jobs: Schema.Array(Schema.Struct({
		...Step.fields,
		steps: Schema.Array(Step)
	}))
});
const decodeRun = Schema.decodeUnknownOption(Schema.fromJsonString(Run));
function canonicalizeId$1(id) {
	const [, repository, runNumber] = RUN_ID.exec(id) ?? [];
	return repository ? `${repository}/${runNumber}` : runNumber;
}
function buildViewCall(id, args) {
	const [, repository, runNumber = ""] = RUN_ID.exec(id) ?? [];
	return [
		"gh",
		"run",
		"view",
		runNumber,
		...args,
		...repository ? ["-R", repository] : []
	];
}
function buildScript$2(ids, args) {
	return ["echo runs", ...ids.map((id) => {
		return `echo @${id} && (${joinPortableWords([
			...buildViewCall(id, args),
			"--json",
			Object.keys(Run.fields).join(",")
		])} 2>&1 || echo gh failed)`;
	})].join(" && ");
}
function toRow$1(id, run) {
	const stat = run.status === "completed" ? run.conclusion : run.status;
	const phase = lookUpPhase(STATES$2, stat);
	const hasFailed = ({ conclusion }) => lookUpPhase(STATES$2, conclusion) === "failed";
	const failedSteps = run.jobs.filter(hasFailed).map(({ name, steps }) => [name, steps.find(hasFailed)?.name ?? []].flat().join(" / "));
	const runMs = Date.parse(run.updatedAt) - Date.parse(run.startedAt);
	return {
		id,
		phase,
		stat,
		name: run.workflowName,
		reason: phase === "blocked" ? "ApprovalRequired" : void 0,
		detail: failedSteps.length > 0 ? `Failed: ${failedSteps.join(", ")}` : void 0,
		runMs: getOutcome(phase) && runMs >= 0 ? runMs : void 0
	};
}
function parseListing$3(stdout) {
	const [preamble, ...sections] = splitSections(stdout);
	const rows = [];
	let error = preamble.lines.some((line) => line.trim() === "runs") ? void 0 : "the command printed no listing";
	for (const { header: [id = ""], lines } of sections) {
		const run = decodeRun(lines.find((line) => line.startsWith("{")));
		const [message = "no output"] = splitLines(lines.join("\n"));
		if (Option.isSome(run)) rows.push(toRow$1(id, run.value));
		else if (!message.startsWith("failed to get run: HTTP 404")) error = `run ${id}: ${message}`;
	}
	return {
		rows,
		error,
		isComplete: true
	};
}
function parseFailedLog(stdout) {
	const lines = stdout.split(/\r?\n/).flatMap((line) => /^[^\t]*\t[^\t]*\t\uFEFF?(?:[\dT:.-]+Z ?)?(.*)/s.exec(line)?.[1] ?? []);
	const end = lines.findLastIndex((line) => line.startsWith("##[error]")) + 1 || lines.length;
	return lines.slice(Math.max(0, end - MAX_LOG_LINES), end).filter((line) => line !== "##[endgroup]").map((line) => `${line.replace(/^##\[group\]/, "").replace(/^##\[error\]/, "Error: ")}\n`).join("");
}
const github = {
	program: "gh",
	submitter: "gh",
	namedOnly: true,
	canonicalizeId: (id) => id.includes("/") ? canonicalizeId$1(id) : void 0,
	idHint: "the run's URL, or OWNER/REPO/NUMBER",
	applyArgs: (args) => args.some((word) => /^(?:-R|--repo)/.test(word)) ? {
		...github,
		canonicalizeId: canonicalizeId$1
	} : github,
	ownsId: (id) => id.includes("/actions/runs/") && RUN_ID.test(id),
	queue: {
		command: buildScript$2,
		parse: parseListing$3
	},
	output: {
		isReadable: ({ phase, cursor }) => isFailure(phase) && cursor === void 0,
		buildCommand: ([request], args) => [...buildViewCall(request.jobId, args), "--log-failed"],
		parse: (stdout) => ({
			cursor: "read",
			text: parseFailedLog(stdout)
		})
	}
};
// src/domain/watch/presets/kubernetes-logs.ts
const MAX_LINES_PER_READ = 5e3;
const LOG_LINE = /^\[pod\/(\S+)\] (\d{4}-\S+(?:Z|[+-]\d\d:\d\d)) (.*)$/s;
function omitListOptions(args, subcommand) {
	const takesSelector = (word = "") => /^(?:-l|--selector|--field-selector)$/.test(word);
	return args.filter((word, index) => !/^(?:-l|--selector|--field-selector)/.test(word) && !takesSelector(args[index - 1]) && (subcommand === "get" || !/^(?:-A|--all-namespaces)/.test(word)));
}
const CLOCK_SKEW_MS = 1e4;
function getSinceOption(cursor) {
	const newest = Math.max(...[...cursor?.values() ?? []].map(Date.parse));
	return Number.isFinite(newest) ? [`--since-time=${new Date(newest - CLOCK_SKEW_MS).toISOString()}`] : [];
}
function parseLogs(stdout, { cursor = new Map() }) {
	const entries = stdout.split("\n").flatMap((line) => {
		const [, container = "", timestamp = "", text] = LOG_LINE.exec(line) ?? [];
		return text === void 0 || timestamp <= (cursor.get(container) ?? "") ? [] : {
			container,
			timestamp,
			text
		};
	});
	const byContainer = Map.groupBy(entries, ({ container }) => container);
	const positions = [...byContainer].map(([container, lines]) => [container, lines.at(-1).timestamp]);
	entries.sort((a, b) => Number(a.timestamp > b.timestamp) - Number(a.timestamp < b.timestamp));
	return {
		cursor: new Map([...new Map([...cursor, ...positions])].slice(-1e3)),
		text: entries.map(({ text }) => `${text}\n`).join(""),
		gapBefore: byContainer.values().some((lines) => lines.length >= MAX_LINES_PER_READ),
		writtenAt: Date.parse(entries.at(-1)?.timestamp ?? "") || void 0
	};
}
const podLogs = {
	isReadable: ({ phase }) => phase !== void 0 && phase !== "waiting" && phase !== "blocked",
	buildCommand: ([request], args) => [
		"kubectl",
		"logs",
		...omitListOptions(args, "logs"),
		"-l",
		`job-name=${request.jobId}`,
		"--all-containers",
		"--ignore-errors",
		"--prefix",
		"--timestamps",
		`--tail=${MAX_LINES_PER_READ}`,
		...getSinceOption(request.cursor)
	],
	parse: parseLogs
};
// src/domain/watch/presets/kubernetes.ts
const MAX_SELECTOR_IDS = 50;
const optional = (schema) => Schema.optionalKey(Schema.NullOr(schema));
const Text$2 = optional(Schema.String);
const Cause = {
	reason: Text$2,
	message: Text$2
};
const Conditions = optional(Schema.Array(Schema.Struct({
	type: Schema.String,
	status: Schema.String,
	lastTransitionTime: Text$2,
	...Cause
})));
const ContainerState = optional(Schema.Struct({
	waiting: optional(Schema.Struct(Cause)),
	terminated: optional(Schema.Struct({
		exitCode: Schema.Int,
		...Cause
	}))
}));
const Containers = optional(Schema.Array(Schema.Struct({
	state: ContainerState,
	lastState: ContainerState
})));
const Reference = Schema.Struct({
	name: Text$2,
	uid: Text$2
});
const Resource = Schema.Struct({
	kind: Text$2,
	metadata: Schema.Struct({
		name: Schema.String,
		uid: Text$2,
		creationTimestamp: Text$2,
		ownerReferences: optional(Schema.Array(Reference))
	}),
	status: optional(Schema.Struct({
		phase: Text$2,
		reason: Text$2,
		startTime: Text$2,
		active: optional(Schema.Int),
		ready: optional(Schema.Int),
		conditions: Conditions,
		containerStatuses: Containers,
		initContainerStatuses: Containers
	})),
	involvedObject: optional(Reference),
	lastTimestamp: Text$2,
	...Cause
});
const decodeList = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Struct({ items: Schema.Array(Resource) })));
const BLOCKING_REASON = /^(?:ImagePullBackOff|ErrImagePull|ErrImageNeverPull|InvalidImageName|CreateContainer(?:Config)?Error)$/;
const FAILURE_EVENT = /^(?:BackoffLimitExceeded|DeadlineExceeded|PodFailurePolicy|FailedIndexes|MaxFailedIndexesExceeded)$/;
const COMPLETE = {
	phase: "succeeded",
	stat: "Complete"
};
const findCondition = ({ status }, type, value = "True") => status?.conditions?.find((condition) => condition.type === type && condition.status === value);
const listContainers = ({ status }) => [...status?.initContainerStatuses ?? [], ...status?.containerStatuses ?? []];
const getTimestamp = ({ lastTimestamp, metadata }) => lastTimestamp ?? metadata.creationTimestamp ?? "";
function getFailedStatus(jobReason, pods) {
	const termination = pods.flatMap(listContainers).map(({ state, lastState }) => state?.terminated ?? lastState?.terminated).find((terminated) => terminated?.exitCode);
	const podReason = pods[0]?.status?.reason ?? termination?.reason;
	return {
		phase: "failed",
		stat: [...new Set([
			"Failed",
			jobReason,
			podReason === "Error" ? void 0 : podReason
		])].filter(Boolean).join(" "),
		exitCode: termination?.exitCode
	};
}
function findBlockingCause(pod) {
	if (pod.status?.phase !== "Pending") return void 0;
	const scheduling = findCondition(pod, "PodScheduled", "False");
	if (scheduling?.reason === "Unschedulable") return scheduling;
	return listContainers(pod).find(({ state }) => BLOCKING_REASON.test(state?.waiting?.reason ?? ""))?.state?.waiting;
}
function getActiveStatus(job, pods, lastEvent) {
	if (findCondition(job, "Suspended")) return {
		phase: "waiting",
		stat: "Suspended"
	};
	if (job.status?.ready || pods.some(({ status }) => status?.phase === "Running")) return {
		phase: "running",
		stat: "Running"
	};
	const creationError = !job.status?.active && lastEvent?.reason === "FailedCreate" ? lastEvent : void 0;
	const cause = pods.map(findBlockingCause).find(Boolean) ?? creationError;
	if (cause) return {
		phase: "blocked",
		stat: "Pending",
		reason: cause.reason ?? void 0,
		detail: cause.message ?? void 0
	};
	return pods.length > 0 && pods.every(({ status }) => status?.phase !== "Pending") ? {
		phase: "running",
		stat: "Running"
	} : {
		phase: "waiting",
		stat: "Pending"
	};
}
function toJobRow(job, pods, lastEvent) {
	const identity = {
		id: job.metadata.name,
		identity: job.metadata.uid ?? void 0
	};
	const failed = findCondition(job, "Failed");
	const ending = failed ?? findCondition(job, "Complete");
	if (ending) {
		const runMs = Date.parse(ending.lastTransitionTime ?? "") - Date.parse(job.status?.startTime ?? "");
		return {
			...identity,
			...failed ? getFailedStatus(failed.reason, pods) : COMPLETE,
			runMs: runMs >= 0 ? runMs : void 0
		};
	}
	const failing = findCondition(job, "FailureTarget");
	const statusIfGone = failing ? getFailedStatus(failing.reason, pods) : findCondition(job, "SuccessCriteriaMet") && COMPLETE;
	if (statusIfGone) return {
		...identity,
		phase: "running",
		stat: "Terminating",
		statusIfGone
	};
	return {
		...identity,
		...getActiveStatus(job, pods, lastEvent)
	};
}
function toEventRow({ involvedObject, reason }) {
	const status = reason === "Completed" ? COMPLETE : FAILURE_EVENT.test(reason ?? "") && getFailedStatus(reason, []);
	return status && involvedObject?.name ? [{
		id: involvedObject.name,
		identity: involvedObject.uid ?? void 0,
		...status
	}] : [];
}
function parseListing$2(stdout) {
	const [jobList, ...otherLists] = stdout.split(/^(?=\{)/m).filter((text) => text.startsWith("{")).map((text) => decodeList(text));
	if (!jobList || Option.isNone(jobList)) return {
		rows: [],
		unparsedLines: [`not a JSON list of jobs: ${splitLines(stdout.slice(0, 200))[0] ?? "no output"}`]
	};
	const newestFirst = otherLists.flatMap((list) => Option.isSome(list) ? list.value.items : []).reverse().sort((a, b) => Date.parse(getTimestamp(b)) - Date.parse(getTimestamp(a)));
	const { Pod: pods = [], Event: events = [] } = Object.groupBy(newestFirst, ({ kind }) => kind ?? "");
	const podsByJob = Map.groupBy(pods, ({ metadata }) => metadata.ownerReferences?.[0]?.uid ?? "");
	const eventsByName = Map.groupBy(events, ({ involvedObject }) => involvedObject?.name);
	const jobRows = jobList.value.items.map((job) => {
		const { name, uid } = job.metadata;
		const lastEvent = eventsByName.get(name)?.find(({ involvedObject }) => involvedObject?.uid === uid);
		eventsByName.delete(name);
		return toJobRow(job, podsByJob.get(uid ?? name) ?? [], lastEvent);
	});
	const deletedRows = [...eventsByName.values()].flatMap((jobEvents) => jobEvents.flatMap(toEventRow).filter((row) => row.identity === jobEvents[0].involvedObject?.uid).slice(0, 1));
	return {
		rows: [...jobRows, ...deletedRows],
		isComplete: true
	};
}
function buildScript$1(ids, args) {
	const connectionArgs = omitListOptions(args, "get");
	const podSelector = ids.length > 0 && ids.length <= MAX_SELECTOR_IDS ? `job-name in (${ids.join(",")})` : "job-name";
	const buildCall = (...words) => joinPortableWords([
		"kubectl",
		"get",
		...words,
		"-o",
		"json"
	]);
	const listEvents = buildCall("events", ...connectionArgs, "--field-selector", "involvedObject.kind=Job");
	const listPods = buildCall("pods", ...connectionArgs, "-l", podSelector);
	return `${buildCall("jobs", ...args)} && ${listPods} && ${listEvents}`;
}
const kubernetes = {
	canonicalizeId: (id) => /^(?:jobs?(?:\.batch)?\/)?([a-z\d](?:[a-z\d.-]{0,61}[a-z\d])?)$/.exec(id)?.[1],
	queue: {
		command: buildScript$1,
		parse: parseListing$2,
		ignoredMessages: /^Error from server \(Forbidden\): (?:pods|events) is forbidden/
	},
	output: podLogs
};
// src/domain/watch/presets/pbs.ts
const STATES$1 = createStateTable({
	waiting: "Q H W T S U",
	running: "R E B",
	ended: "F X C"
});
const MEMBER_ENDINGS = new Map([
	["Subjob finished", "succeeded"],
	["Subjob failed", "failed"],
	["Subjob terminated", "cancelled"]
]);
const DELETED_SUBSTATE = "91";
const EXCEEDED_LIMITS = new Map([
	[-24, "ncpus"],
	[-25, "ncpus"],
	[-26, "virtual memory"],
	[-27, "memory"],
	[-28, "CPU time"],
	[-29, "walltime"]
]);
const JOB_NOT_FOUND = /Unknown Job Id|Job has finished, use -x/i;
const canonicalizeId = (id) => /^\d+(?:\[\d+\])?(?=(?:\[\])?(?:[.@]|$))/.exec(id)?.[0];
function getEndedStatus(stat, attributes, isMember) {
	const exitCode = parseInteger(attributes.get("exit_status"));
	const limit = EXCEEDED_LIMITS.get(exitCode);
	if (limit) return {
		phase: "failed",
		stat: `${limit} limit exceeded`,
		exitCode
	};
	if (isMember && exitCode === 0 && !attributes.has("exec_host") && !attributes.has("resources_used.walltime") || attributes.get("substate") === DELETED_SUBSTATE) return {
		phase: "cancelled",
		stat: "deleted"
	};
	if (exitCode !== void 0) return {
		phase: exitCode === 0 ? "succeeded" : "failed",
		stat,
		exitCode
	};
	return {
		phase: MEMBER_ENDINGS.get(attributes.get("comment")) ?? "ended",
		stat
	};
}
function toRow(listedId, attributes) {
	const { id, indexes } = splitMemberId(listedId);
	const stat = attributes.get("job_state") ?? "";
	const phase = lookUpPhase(STATES$1, stat);
	return {
		id,
		indexes,
		...phase === "ended" ? getEndedStatus(stat, attributes, indexes !== void 0) : {
			phase,
			stat
		},
		name: attributes.get("job_name"),
		runMs: parseClockMs(attributes.get("resources_used.walltime")),
		limitMs: parseClockMs(attributes.get("resource_list.walltime"))
	};
}
function parseListing$1(stdout) {
	const jobs = [];
	const unparsedLines = [];
	for (const line of splitLines(stdout)) {
		const id = /^\s*Job Id: *(\S+)/.exec(line)?.[1];
		const [, name, value = ""] = /^ +([\w.]+) = (.*)/.exec(line) ?? [];
		if (id !== void 0) jobs.push({
			id: canonicalizeId(id) ?? id,
			attributes: new Map()
		});
		else if (jobs.length === 0) unparsedLines.push(line);
		else if (name) jobs.at(-1)?.attributes.set(name.toLowerCase(), value.trim());
	}
	return {
		rows: jobs.map(({ id, attributes }) => toRow(id, attributes)),
		unparsedLines
	};
}
const pbs = {
	submitter: "qsub",
	canonicalizeId,
	queue: {
		command: (_ids, args) => `set -f; own=$(${joinShellWords(["qselect", ...args])} -u "$(id -un)") && { [ -z "$own" ] || qstat -f -t $own; }`,
		parse: parseListing$1,
		ignoredMessages: JOB_NOT_FOUND
	},
	history: {
		command: (ids) => [
			"qstat",
			"-x",
			"-f",
			"-t",
			...ids.flatMap((id) => id.includes("[") ? [id] : [id, `${id}[]`])
		],
		parse: parseListing$1,
		ignoredMessages: JOB_NOT_FOUND,
		unavailable: /not configured to maintain job history|^<(?:\?xml|Data>)/
	}
};
// src/domain/watch/presets/pid.ts
const BOOT_ID = /^boot ([\w-]*)$/m;
const OUTPUT_FILE = /^file (\d+) (.*)$/gm;
const PROC_STAT = /^(\d+) \((.*)\) (\S) (?:\S+ ){18}(\d+) /;
const PS_ROW = /^(\d+) +(\S)\S* +(\w+ +\w+ +\d+ [\d:]+ \d+) +(.*)$/;
const LIST_WITH_PROC = [
	"[ ! -d /proc/$p ] || cat /proc/$p/stat",
	"for f in /proc/$p/fd/1 /proc/$p/fd/2",
	"do [ ! -f $f ] || echo \"file $p $(readlink $f)\"",
	"done"
].join("; ");
const LIST_WITH_PS = ["LC_ALL=C TZ=UTC ps -o pid= -o stat= -o lstart= -o comm= -p $p", "lsof -a -p $p -d 1,2 -Ftn 2>/dev/null | sed -n \"/^tV*REG/{n;s/^n/file $p /p;}\""].join("; ");
const buildScript = (pids) => [
	"[ ! -r /proc/self/stat ] || echo \"boot $(cat /proc/sys/kernel/random/boot_id 2>/dev/null)\"",
	`for p in ${joinShellWords(pids)}`,
	`do if [ -r /proc/self/stat ]; then ${LIST_WITH_PROC}; else ${LIST_WITH_PS}; fi`,
	"done"
].join("; ");
function parseListing(stdout) {
	const bootId = BOOT_ID.exec(stdout)?.[1];
	const files = [...stdout.matchAll(OUTPUT_FILE)].filter(([, , path]) => /^\/.*(?<! \(deleted\))$/.test(path));
	const filesByPid = Map.groupBy(files, ([, id]) => id);
	const parseProcess = (line) => {
		const proc = PROC_STAT.exec(line);
		const [, id, state, startTime, name] = proc ? [
			line,
			proc[1],
			proc[3],
			proc[4],
			proc[2]
		] : PS_ROW.exec(line) ?? [];
		if (id === void 0) return void 0;
		const paths = filesByPid.get(id)?.map(([, , path]) => path);
		return {
			id,
			phase: state === "Z" ? "left" : "running",
			name,
			pid: Number(id),
			identity: bootId ? `${bootId} ${startTime}` : startTime,
			logs: paths && [...new Set(paths)]
		};
	};
	return parseEachLine(parseProcess)(stdout.replace(BOOT_ID, "").replace(OUTPUT_FILE, ""));
}
const pid = {
	program: "sh",
	submitter: "nohup",
	isHostLocal: true,
	namedOnly: true,
	hasLogs: true,
	hasProcesses: true,
	canonicalizeId: (id) => /^0*[1-9]\d{0,8}$/.test(id) ? String(Number(id)) : void 0,
	queue: {
		command: buildScript,
		parse: parseListing,
		ignoredMessages: /^cat: \/proc\/\d+\/stat: No such |^ps: process id too large/
	}
};
// src/domain/watch/presets/slurm-log-paths.ts
const NO_INDEX = "4294967294";
const NO_FILE = new Set([
	"",
	"(null)",
	"N/A",
	"/dev/null"
]);
const NO_NODE = new Set([
	"",
	"n/a",
	"(null)"
]);
const NUMERIC_SYMBOLS = "AabJjnrt";
const MAX_PADDING = 10;
const MAX_PATH_CHARS = 4096;
const escapePercent = (text) => text.includes("%") ? text.replaceAll("%", "%%") : text;
const validatePath = (path) => path.length <= MAX_PATH_CHARS && !path.includes("\0") ? path : void 0;
function expandLogPath(reported, directory, values) {
	if (!directory.startsWith("/") || NO_FILE.has(reported)) return void 0;
	let path = reported.startsWith("/") ? "" : `${escapePercent(directory)}/`;
	if (reported.includes("\\")) return validatePath(path + escapePercent(reported.replaceAll("\\", "")));
	const parts = reported.split(/%(\d{0,2})(.?)/);
	for (let index = 1; index < parts.length; index += 3) {
		const width = parts[index];
		const symbol = parts[index + 1];
		const value = values[symbol];
		path += parts[index - 1];
		if (value !== void 0) path += escapePercent(value.padStart(NUMERIC_SYMBOLS.includes(symbol) ? Math.min(Number(width), MAX_PADDING) : 0, "0"));
		else if (symbol === "a") path += `%${width}a`;
		else if (symbol in values) return void 0;
		else path += symbol === "%" ? "%%" : `%%${width}${symbol}`;
	}
	return validatePath(path + parts.at(-1));
}
function getLogPaths(row, fields) {
	const { directory, stdout, stderr, rawId, node, hostname = node } = fields;
	const index = row.isHeterogeneous ? void 0 : row.indexes;
	const hasNode = !NO_NODE.has(node);
	const hasStarted = Boolean(row.runMs) || !isQueued(row) && (row.phase !== "cancelled" || hasNode);
	if (row.isHeterogeneous ? row.indexes !== "0" : index !== void 0 && !hasStarted && !isQueued(row)) return void 0;
	const ownId = index === void 0 || hasStarted ? rawId : void 0;
	const values = {
		n: "0",
		t: "0",
		s: "batch",
		S: void 0,
		N: void 0,
		A: row.id,
		a: index === void 0 ? NO_INDEX : void 0,
		j: ownId,
		J: ownId,
		u: fields.user,
		x: row.name,
		r: fields.restartCount,
		b: (index ?? "4294967294").at(-1)
	};
	const nodeNames = !hasStarted || !hasNode ? [void 0] : hostname === node ? [node] : [hostname, node];
	const patterns = [];
	for (const path of stdout === stderr ? [stdout] : [stdout, stderr]) {
		const isDefault = index !== void 0 && path === `${directory}/slurm-${rawId}.out`;
		for (const nodeName of nodeNames) {
			values.N = nodeName;
			const pattern = expandLogPath(isDefault ? "slurm-%A_%a.out" : path, directory, values);
			if (pattern !== void 0 && !patterns.includes(pattern)) patterns.push(pattern);
		}
	}
	if (patterns.length === 0) return void 0;
	return {
		logs: index === void 0 || hasStarted ? patterns.map((pattern) => expandIndexPattern(pattern, index ?? "4294967294")) : void 0,
		logPatterns: index === void 0 ? void 0 : patterns
	};
}
// src/domain/watch/presets/slurm.ts
const STATES = new Map([...COMMON_STATES, ["PREEMPTED", "failed"]]);
const QUEUE_FIELDS = "JobArrayID State exit_code TimeUsed JobID UserName DerivedEC SubmitTime StartTime TimeLimit BatchHost RestartCnt Dependency".split(" ");
const TEXT_SEPARATOR = "|~|";
const QUEUE_FORMAT = [
	...QUEUE_FIELDS.map((field) => `${field}:|`),
	...[
		"Reason",
		"WorkDir",
		"STDOUT",
		"STDERR"
	].map((field) => `${field}:${TEXT_SEPARATOR}`),
	"Name:"
].join(",");
const ACCOUNTING_FORMAT = "JobID,State,ExitCode,Elapsed,JobIDRaw,DerivedExitCode,Submit,Start,JobName";
const ACCOUNTING_TAIL = /^(?:(\d+)\|(\d+:\d+|)\|(\w*)\|(\w*)\|)?(.*)$/s;
const OWN_JOBS = "-u \"$(id -u)\"";
const EPOCH_TIMES = "SLURM_TIME_FORMAT=%s";
const NO_FILTERS = "unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS";
const LISTED_ID = /^\d+(?:[_+]\S+)?$/;
const ANY_ID = /^(\d{1,10})(?:([_+]\d{1,10})|_\*|_\[[\d,:%-]+\])?(?:\.(?:\d+(?:\+\d+)?|batch|extern|interactive))?(;[\w.-]+)?$/;
const NODE_LINE = /^node (\S+) (\S+)\r?$/gm;
function parseExitStatus(text = "") {
	const [first, signal] = text.split(":").map(parseInteger);
	if (first === void 0 || signal !== void 0) return {
		exitCode: first,
		signal
	};
	return {
		exitCode: first >> 8,
		signal: first & 127
	};
}
function parseEpochMs(seconds) {
	return (parseInteger(seconds) ?? 0) * 1e3 || void 0;
}
function parseStatus(stat, exitStatus, stepStatus) {
	const phase = lookUpPhase(STATES, stat);
	if (phase !== "failed" && phase !== "succeeded") return {
		phase,
		stat
	};
	const { exitCode, signal } = parseExitStatus(exitStatus);
	if (signal && stat === "FAILED") return {
		phase,
		stat: `${stat} by signal ${signal}`
	};
	if (phase === "failed") return {
		phase,
		stat,
		exitCode: exitCode || void 0
	};
	const step = parseExitStatus(stepStatus);
	return {
		phase,
		stat,
		exitCode,
		failedStep: step.signal ? { signal: step.signal } : step.exitCode ? { exitCode: step.exitCode } : void 0
	};
}
function createRow(status, { listedId, rawId, name, used, submitted, start }) {
	const { id, indexes } = splitMemberId(listedId);
	return {
		id,
		indexes,
		rawId: indexes === void 0 ? void 0 : rawId,
		isHeterogeneous: indexes !== void 0 && listedId.includes("+") || void 0,
		phase: status.phase,
		stat: status.stat,
		exitCode: status.exitCode,
		failedStep: status.failedStep,
		name,
		runMs: parseClockMs(used),
		submittedAt: parseEpochMs(submitted),
		startAt: parseEpochMs(start)
	};
}
function parseQueueRow(line, hostnames) {
	const [head = "", directory = "", stdout = "", stderr = "", ...nameParts] = line.split(TEXT_SEPARATOR);
	const fields = splitFields(head, QUEUE_FIELDS.length + 1);
	const [listedId = "", stat, exit, used, rawId, user, stepExit, submitted, start, limit, node = ""] = fields;
	if (!stat || !LISTED_ID.test(listedId)) return void 0;
	const [restartCount, dependency, reason] = fields.slice(-3);
	const name = nameParts.join(TEXT_SEPARATOR).trim();
	const row = createRow(parseStatus(stat, exit, stepExit), {
		listedId,
		rawId,
		name,
		used,
		submitted,
		start
	});
	row.limitMs = parseClockMs(limit);
	if (row.phase === "waiting") {
		row.reason = reason === "None" ? void 0 : reason;
		row.dependency = dependency;
		if (needsIntervention(stat, reason)) row.phase = "blocked";
	}
	const paths = getLogPaths(row, {
		directory: directory.trim(),
		stdout: stdout.trim(),
		stderr: stderr.trim(),
		rawId,
		user,
		restartCount,
		node,
		hostname: hostnames.get(node)
	});
	row.logs = paths?.logs;
	row.logPatterns = paths?.logPatterns;
	return row;
}
function parseQueue(stdout) {
	const hostnames = new Map(stdout.matchAll(NODE_LINE).map(([, node, hostname]) => [node, hostname.split(".")[0]]));
	const listing = parseEachLine((line) => parseQueueRow(line, hostnames))(stdout.replace(NODE_LINE, ""));
	return {
		...listing,
		rows: markBrokenChains(listing.rows)
	};
}
function parseAccountingRow(line) {
	const [listedId = "", stat, exit, used, tail = ""] = splitFields(line, 5);
	if (!stat || !LISTED_ID.test(listedId)) return void 0;
	const [, rawId, stepExit, submitted, start, name] = ACCOUNTING_TAIL.exec(tail);
	return createRow(parseStatus(stat, exit, stepExit), {
		listedId,
		rawId,
		name,
		used,
		submitted,
		start
	});
}
function buildQueueCommand(args) {
	const squeue = joinShellWords([
		"squeue",
		...args,
		"-h",
		"-a",
		"-r",
		"-t",
		"all",
		"-O",
		QUEUE_FORMAT
	]);
	const clusterArgs = args.flatMap((arg, index) => /^(?:-M|--clusters?=)./.test(arg) || args[index - 1] === "-M" ? arg : []).slice(-1).flatMap((arg) => arg.startsWith("-") ? arg : ["-M", arg]);
	const sinfo = joinShellWords([
		"sinfo",
		...clusterArgs,
		"-h",
		"-a",
		"-N",
		"-o",
		"node %N %n"
	]);
	return [
		NO_FILTERS,
		`rows=$(${EPOCH_TIMES} ${squeue} ${OWN_JOBS})`,
		"status=$?",
		`printf '%s\\n' "$rows"`,
		`case $rows in *%N*) ${sinfo} 2>/dev/null | awk '$2 == $3 { next } 1';; esac`,
		"exit $status"
	].join("; ");
}
// src/domain/watch/provider.ts
const PRESETS = {
	slurm: {
		program: "squeue",
		submitter: "sbatch",
		hasLogs: true,
		retentionMs: 24e4,
		canonicalizeId(id) {
			const [, job, member = "", cluster = ""] = ANY_ID.exec(id) ?? [];
			return job && `${job}${member === `_4294967294` ? "" : member}${cluster}`;
		},
		selectCluster: (name) => ["-M", name],
		queue: {
			command: (_ids, args) => buildQueueCommand(args),
			parse: parseQueue,
			unavailable: /Could not establish a configuration source/
		},
		history: {
			command(ids, args) {
				const jobs = [...new Set(ids.map((id) => splitMemberId(id).id))].join(",");
				const options = [
					"-n",
					"-X",
					"-P",
					"-o",
					ACCOUNTING_FORMAT,
					"-j",
					jobs
				];
				return `SLURM_BITSTR_LEN=0 ${EPOCH_TIMES} ${joinShellWords([
					"sacct",
					...args,
					...options
				])} ${OWN_JOBS}`;
			},
			parse: parseEachLine(parseAccountingRow),
			unavailable: /accounting storage is disabled|Access\/permission denied/
		}
	},
	tmux,
	pid,
	lsf,
	pbs,
	kubernetes,
	github
};
const Word = Schema.String.check(Schema.isPattern(/^[^\0]*$/));
const Text$1 = Schema.optionalKey(Word);
const Words = Schema.optionalKey(Schema.Array(Word));
const ProviderConfig = Schema.Struct({
	id: Text$1,
	label: Text$1,
	preset: Text$1,
	args: Words,
	command: Text$1,
	linePattern: Text$1,
	runningStates: Words,
	doneStates: Words,
	succeededStates: Words,
	failedStates: Words,
	emptyExitCodes: Schema.optionalKey(Schema.Array(Schema.Int)),
	harmlessStderr: Text$1,
	ssh: Text$1,
	sshArgs: Words,
	setup: Text$1
});
const isLocalProvider = ({ lister, ssh }) => lister.isHostLocal === true && ssh === void 0;
const AUTOMATIC_PROVIDERS = Object.entries(PRESETS).filter(([, lister]) => lister.program !== void 0).map(([id, lister]) => ({
	id,
	label: id,
	lister,
	automatic: true
}));
function readProviders(entries) {
	const providers = [];
	const faults = [];
	for (const [index, entry] of entries.entries()) {
		const presentEntries = Predicate.isObject(entry) ? Object.entries(entry).filter(([, value]) => value !== null) : void 0;
		const config = presentEntries && Object.fromEntries(presentEntries.map(([key, value]) => [key, stringifyNumbers(key, value)]));
		const name = [config?.id, config?.preset].find(Predicate.isString) ?? `number ${index + 1}`;
		const decoded = Schema.decodeUnknownResult(ProviderConfig)(config ?? entry).pipe(Result$1.mapError(({ message }) => message.replace(/\s+/g, " ")), Result$1.flatMap(toProvider));
		if (Result$1.isFailure(decoded)) faults.push({
			name,
			cause: decoded.failure,
			usable: false
		});
		else if (providers.some(({ id }) => id === decoded.success.id)) faults.push({
			name,
			cause: "an earlier provider has the same id",
			usable: false
		});
		else providers.push(decoded.success);
		const unknownKeys = Object.keys(config ?? {}).filter((key) => !Object.hasOwn(ProviderConfig.fields, key));
		if (unknownKeys.length > 0) faults.push({
			name,
			cause: `unknown key ${unknownKeys.join(", ")}`,
			usable: true
		});
	}
	return {
		providers,
		faults
	};
}
function stringifyNumbers(key, value) {
	if (key === "emptyExitCodes") return value;
	if (Array.isArray(value)) return value.map((item) => stringifyNumbers(key, item));
	return typeof value === "number" ? String(value) : value;
}
const toProvider = (config) => Result$1.gen(function* () {
	const id = (config.id ?? config.preset?.toLowerCase())?.trim();
	const ssh = config.ssh?.trim();
	if (!id || id === "?") return yield* Result$1.fail("id is required");
	if (ssh !== void 0 && !/^[^\s-]\S*$/.test(ssh)) return yield* Result$1.fail("ssh must be one host, such as user@login1, with any options in sshArgs");
	const harmlessStderr = config.harmlessStderr ? yield* compilePattern("harmlessStderr", config.harmlessStderr) : void 0;
	return {
		...config,
		id,
		label: config.label || id,
		ssh,
		harmlessStderr,
		lister: yield* toLister(config)
	};
});
function toLister(config) {
	const { command, linePattern } = config;
	const preset = config.preset?.trim().toLowerCase();
	if (preset !== void 0) {
		if (command !== void 0 || linePattern !== void 0) return Result$1.fail("a preset takes no command or linePattern");
		return Object.hasOwn(PRESETS, preset) ? Result$1.succeed(PRESETS[preset].applyArgs?.(config.args ?? []) ?? PRESETS[preset]) : Result$1.fail(`the preset must be one of ${Object.keys(PRESETS).join(", ")}`);
	}
	if (!command?.trim() || !linePattern) return Result$1.fail("it needs a preset, or both command and linePattern");
	return Result$1.flatMap(compilePattern("linePattern", linePattern), (pattern) => new RegExp(`|${linePattern}`).exec("").length > 1 ? Result$1.succeed(createPatternLister(command, pattern, config)) : Result$1.fail("linePattern needs a group for the id, such as (?<id>\\S+)"));
}
const compilePattern = (key, source) => Result$1.try({
	try: () => new RegExp(source),
	catch: (error) => `${key} is invalid (${String(error)})`
});
// src/domain/watch/register.ts
const MAX_JOBS = 2e4;
const MAX_NOTE_CHARS = 300;
const isInBatch = (job, batch) => job.batch?.startsWith(batch) === true;
function createJob({ jobId, providers, group }, registration, now) {
	const { sessionId, batch, host, wake, note, etaMinutes = 0, adopted } = registration;
	const only = providers.length === 1 && !adopted ? providers[0] : void 0;
	return {
		jobId: only?.lister.canonicalizeId(jobId) ?? jobId,
		provider: only?.id ?? "?",
		candidates: only ? void 0 : providers.map(({ id }) => id),
		sessionId,
		batch: group === void 0 ? batch : `${batch}/${group}`,
		host,
		wake,
		adopted,
		note: note?.trim() ? truncateText(note.trim(), MAX_NOTE_CHARS) : void 0,
		etaMinutes: etaMinutes > 0 ? etaMinutes : void 0,
		state: "running",
		registeredAt: now,
		startedAt: now,
		acked: false
	};
}
function mergeRegistration(earlier, job) {
	if (earlier?.state !== "running" || isTentative(earlier)) return job;
	const { sessionId, batch, host, wake, registeredAt, candidates, givenId } = job;
	const isSameSession = sessionId === earlier.sessionId;
	return {
		...earlier,
		sessionId,
		batch,
		host,
		wake,
		registeredAt,
		candidates,
		givenId,
		adopted: void 0,
		note: job.note ?? (isSameSession ? earlier.note : void 0),
		etaMinutes: job.etaMinutes ?? earlier.etaMinutes,
		wakes: void 0,
		told: isSameSession ? earlier.told : void 0
	};
}
function registerJobs$1(ledger, requests, registration, now) {
	if (requests.length === 0) return Result$1.succeed(ledger);
	const jobs = new Map(ledger.jobs);
	for (const { jobId, providers, group } of requests) {
		const isHolder = ({ id, lister }) => jobs.get(getJobKey({
			provider: id,
			jobId: lister.canonicalizeId(jobId) ?? jobId
		}))?.state === "running";
		const holders = providers.length > 1 || registration.adopted ? providers.filter(isHolder) : [];
		const unresolvedKey = getJobKey({
			provider: "?",
			jobId
		});
		if (registration.adopted && (holders.length > 0 || jobs.has(unresolvedKey))) continue;
		const job = createJob({
			jobId,
			providers: holders.length === 1 ? holders : providers,
			group
		}, registration, now);
		const key = getJobKey(job);
		const earlier = jobs.get(key);
		jobs.delete(unresolvedKey);
		jobs.set(key, mergeRegistration(earlier, job));
	}
	const unfinishedCount = jobs.values().reduce((count, job) => count + Number(!hasEnded(job)), 0);
	if (unfinishedCount <= 2e4) return Result$1.succeed({
		...ledger,
		jobs
	});
	const message = `That would make ${unfinishedCount} unfinished watched jobs, and the limit is ${MAX_JOBS}. Clear some first.`;
	return Result$1.fail(new ValidationError(message));
}
function listUnclaimedJobs(ledger, provider, { queue }) {
	const providers = [provider];
	const requests = [];
	queue.forEach((rows, jobId) => {
		const key = getJobKey({
			provider: provider.id,
			jobId
		});
		const known = ledger.jobs.get(key);
		if (known && !hasEnded(known) || jobId.length > 200 || !rows.some(isActive)) return;
		requests.push({
			jobId,
			providers,
			group: rows[0]?.stat === void 0 ? key : provider.id
		});
	});
	return requests;
}
const acknowledgeJobs = (ledger, isSelected, now) => mapJobs(ledger, (job) => hasEnded(job) && !job.acked && isSelected(job) ? {
	...job,
	acked: true,
	ackedAt: now
} : job);
const removeJobs = (ledger, isSelected) => mapJobs(ledger, (job) => isSelected(job) ? void 0 : job);
const pruneJobs = (ledger, now, pruneMs) => removeJobs(ledger, (job) => (job.acked || isTentative(job)) && now - (job.ackedAt ?? job.registeredAt) >= pruneMs);
function listTakenOverJobs(before, after) {
	if (before.jobs === after.jobs) return [];
	const isTakenOver = (job, key) => {
		if (after.jobs.get(key)?.sessionId === job.sessionId) return false;
		if (job.batch === void 0 || isTentative(job) || job.told?.includes("end")) return false;
		const successors = [key, ...(job.candidates ?? []).map((provider) => getJobKey({
			provider,
			jobId: job.jobId
		}))].flatMap((candidateKey) => after.jobs.get(candidateKey) ?? []);
		return successors.length > 0 && successors.every(({ sessionId }) => sessionId !== job.sessionId);
	};
	const takenOver = [];
	before.jobs.forEach((job, key) => isTakenOver(job, key) && takenOver.push(job));
	return takenOver;
}
// src/domain/watch/apply-poll.ts
const MAX_BANNER_LINES = 200;
const MAX_CHANGES_KEPT = 100;
const ADOPTION_WINDOW_MS = 12e4;
const RECENT_POLL_MS = 6e4;
function groupJobsByProvider(ledger) {
	const groups = new Map();
	for (const [key, job] of ledger.jobs) {
		if (hasEnded(job)) continue;
		for (const id of getProviderIds(job)) groups.set(id, (groups.get(id) ?? new Map()).set(key, job));
	}
	return groups;
}
function coversJob({ polledJobs }, job, key) {
	const polled = polledJobs.get(key);
	return polled !== void 0 && polled.batch === job.batch && polled.seenAt === job.seenAt;
}
const listsAtOnce = (provider) => provider.lister.namedOnly === true || isLocalProvider(provider);
const getRules = (provider, { graceMs, missingMeans }) => ({
	graceMs,
	missingMeans,
	listsAtOnce: listsAtOnce(provider)
});
function applyPoll(ledger, poll, rules) {
	const { provider, result, at: now } = poll;
	const providerRules = getRules(provider, rules);
	const next = mapJobs(ledger, (job, key) => job.provider === provider.id && coversJob(poll, job, key) ? stepJob(job, result, now, providerRules) : job);
	const banner = new Set([...result.banner ?? [], ...getProviderState(ledger, provider.id).banner]);
	const providerState = {
		id: provider.id,
		banner: [...banner].slice(0, MAX_BANNER_LINES),
		refusal: listClusterResults(result).find(({ cause }) => cause === "login")?.error
	};
	return {
		...setProviderState(next, providerState),
		lastPollAt: now,
		lastPollOk: next.jobs.values().every((job) => !job.stale) && (!result.error || isProviderAbsent(poll)),
		lastPollMs: poll.durationMs,
		lastChanges: diffLedgers(ledger, next).slice(0, MAX_CHANGES_KEPT)
	};
}
const applyLoginError = (ledger, providerId, error, now) => mapJobs(setProviderState(ledger, {
	...getProviderState(ledger, providerId),
	refusal: error
}), (job) => hasEnded(job) || !getProviderIds(job).includes(providerId) ? job : applyOutage(job, {
	absence: "unproven",
	error
}, now));
const isProviderAbsent = ({ provider, result }) => provider.automatic === true && result.cause === "unavailable";
function diffLedgers(before, after) {
	const changes = [];
	for (const [key, { jobId, provider, state, stat, outcome }] of after.jobs) {
		const previous = before.jobs.get(key);
		if (!previous || previous.state === state && previous.outcome === outcome) continue;
		changes.push({
			jobId,
			provider,
			from: previous.state,
			to: state,
			stat,
			outcome
		});
	}
	return changes;
}
const getListedId = ({ provider }, { jobId }) => provider.lister.canonicalizeId(jobId) ?? jobId;
function listsJob(poll, job, key, now) {
	const { queue, history } = selectOwnRows(job, poll.result, getListedId(poll, job));
	if (coversJob(poll, job, key)) return queue.length + history.length > 0;
	return now - poll.at < RECENT_POLL_MS && (queue.some(isActive) || history.some(isActive));
}
function locateJobs(ledger, polls, now, rules) {
	const conflicts = [];
	const located = [];
	const rest = mapJobs(ledger, (job, key) => {
		if (!isUnlisted(job)) return job;
		const latestPolls = getProviderIds(job).map((id) => polls.get(id)).filter((poll) => poll !== void 0);
		const matches = latestPolls.filter((poll) => listsJob(poll, job, key, now));
		const [match, otherMatch] = matches;
		if (!match) return job.provider === "?" ? stepUnresolved(job, key, latestPolls, now, rules) : job;
		if (otherMatch) {
			if (!isTentative(job)) conflicts.push({
				job,
				providers: matches.map(({ provider }) => provider.id)
			});
			return;
		}
		const jobId = getListedId(match, job);
		const givenId = jobId === job.jobId ? void 0 : job.jobId;
		const applyMatch = (next) => stepJob(next, match.result, match.at, getRules(match.provider, rules));
		if (job.provider === match.provider.id && givenId === void 0) return applyMatch(job);
		const resolved = {
			...job,
			provider: match.provider.id,
			jobId,
			givenId,
			candidates: void 0
		};
		const earlier = job.provider === "?" ? ledger.jobs.get(getJobKey(resolved)) : void 0;
		if (!(job.adopted && earlier?.state === "running")) located.push(applyMatch(mergeRegistration(earlier, resolved)));
	});
	if (located.length === 0) return {
		ledger: rest,
		conflicts
	};
	const jobs = new Map(rest.jobs);
	for (const job of located) jobs.set(getJobKey(job), job);
	return {
		ledger: {
			...rest,
			jobs
		},
		conflicts
	};
}
function stepUnresolved(job, key, polls, now, rules) {
	const covering = polls.filter((poll) => coversJob(poll, job, key));
	if (isTentative(job)) return covering.length > 0 && now - job.registeredAt > ADOPTION_WINDOW_MS ? void 0 : job;
	if (covering.length === 0) return job;
	const present = covering.filter((poll) => !isProviderAbsent(poll));
	const failure = present.map(({ result }) => selectClusterResult(result, job.jobId)).find(({ absence }) => absence === "unproven");
	if (failure) return applyOutage(job, failure, now);
	const isFinal = covering.length === getProviderIds(job).length && present.length > 0 && present.every(({ provider }) => listsAtOnce(provider));
	const next = applyNeverListed({
		...job,
		stale: void 0
	}, now, {
		...rules,
		listsAtOnce: isFinal
	});
	return next.state === job.state && !hasEnded(next) && !job.stale ? job : next;
}
const markOrphans = (ledger, providers) => mapJobs(ledger, (job) => {
	if (hasEnded(job) || providers.some(({ id }) => getProviderIds(job).includes(id))) return job;
	return applyOutage(job, {
		absence: "unproven",
		error: `the config has no valid provider ${getProviderIds(job).join(" or ")}`,
		isLong: true
	}, job.seenAt ?? job.registeredAt);
});
// src/domain/watch/archive.ts
const MAX_ENDED_WEIGHT = 200;
const RETAINED_WEIGHT = 150;
const MAX_JOBS_PER_SHARD = 400;
const getWeight = ({ memberLogs = [], memberRuns = "", lastLines = [] }) => 1 + (memberLogs.length + lastLines.length) / 20 + memberRuns.length / 2e3;
const getPriority = (job) => job.acked ? 0 : isFailure(job.outcome) ? 2 : 1;
const compareByRetention = (a, b) => getPriority(b) - getPriority(a) || (b.endedAt ?? b.startedAt) - (a.endedAt ?? a.startedAt);
function selectJobsToArchive(ledger) {
	const ended = [...ledger.jobs.values()].filter(hasEnded);
	if (ended.reduce((total, job) => total + getWeight(job), 0) <= MAX_ENDED_WEIGHT) return [];
	let weight = 0;
	return ended.sort(compareByRetention).filter((job, index) => (weight += getWeight(job)) > RETAINED_WEIGHT && index > 0);
}
function getShardIndex(key) {
	let hash = 0x811c9dc5;
	for (let index = 0; index < key.length; index++) hash = Math.imul(hash ^ key.charCodeAt(index), 16777619);
	return (hash >>> 0) % 128;
}
function addToShard(shard, added) {
	const jobs = new Map([...shard.jobs, ...added.map((job) => [getJobKey(job), job])]);
	const excess = jobs.size > MAX_JOBS_PER_SHARD ? [...jobs.values()].sort(compareByRetention) : [];
	for (const job of excess.slice(MAX_JOBS_PER_SHARD)) jobs.delete(getJobKey(job));
	return {
		...shard,
		jobs
	};
}
// src/domain/watch/messages.ts
const MAX_ITEMS = 8;
const MAX_CAUSES = 8;
const MAX_INDEX_CHARS = 900;
const MIN_QUEUE_TIME_SHOWN_MS = 5e3;
const formatId = (id) => isValidId(id) ? id : quoteText(id, 80);
const formatList = (items) => items.slice(0, MAX_ITEMS).join(", ") + (items.length > MAX_ITEMS ? ` and ${items.length - MAX_ITEMS} more` : "");
const formatJobName = ({ jobId, provider }) => provider === "?" ? formatId(jobId) : `${formatId(jobId)} on ${provider}`;
function toEnding(job) {
	const { outcome, exitCode, phase, stat } = job;
	if (!outcome) return void 0;
	if (phase !== "left") return {
		outcome,
		exitCode,
		detail: stat
	};
	return job.seenAt === void 0 ? {
		outcome,
		detail: "never listed",
		reason: "never-listed"
	} : {
		outcome,
		detail: "no longer listed",
		reason: "no-longer-listed"
	};
}
function describeDuration({ runMs, queuedMs = 0, startedAt, endedAt }) {
	if (runMs === void 0) return endedAt === void 0 ? "" : ` within ${formatElapsed(endedAt - startedAt + 999)} of registration`;
	const queueTime = queuedMs >= MIN_QUEUE_TIME_SHOWN_MS && `queued for ${formatElapsed(queuedMs)}`;
	return appendParenthetical(` after ${formatElapsed(runMs)}`, [queueTime]);
}
function describeEnd(job, ending) {
	if (ending.reason === "never-listed") return "does not exist (never listed): it has ended already, or the id is wrong";
	const step = job.failedStep && !job.members ? `, but ${describeFailedStep(job.failedStep)}` : "";
	return describeEnding(ending) + describeDuration(job) + step;
}
function describeBlock({ stat, reason }) {
	if (reason === void 0 ? /^PEND/i.test(stat ?? "") : reason === "DependencyNeverSatisfied") return "will never start: it depends on a job that did not end as required";
	return appendParenthetical("is blocked, and will not start without intervention", [stat, reason]);
}
const PHASE_LABELS = {
	running: "running",
	waiting: "waiting",
	blocked: "unable to start",
	odd: "in an unknown state",
	failed: "failed",
	cancelled: "cancelled",
	left: "ended with an unknown outcome",
	ended: "ended with an unknown outcome",
	succeeded: "succeeded"
};
function formatMemberCounts({ members, isHeterogeneous }) {
	if (!members) return void 0;
	const parts = [...Map.groupBy(members, ({ phase }) => PHASE_LABELS[phase])].map(([word, groups]) => `${countMembers(groups)} ${word}`);
	return `${formatCount(countMembers(members), isHeterogeneous ? "component" : "member")}: ${parts.join(", ")}`;
}
function formatMembers({ jobId, isHeterogeneous }, { indexes, count }) {
	if (isHeterogeneous) return formatList(expandIndexes(indexes).map((index) => formatMemberId(jobId, index, true)));
	if (indexes.length <= MAX_INDEX_CHARS) return `--array=${indexes}`;
	return `--array=${indexes.slice(0, indexes.lastIndexOf(",", MAX_INDEX_CHARS))} and more, ${count} in all`;
}
function describeMemberFailures(job) {
	const causes = job.members?.filter(({ phase, failedStep }) => isFailure(phase) || phase === "blocked" || failedStep) ?? [];
	const lines = causes.slice(0, MAX_CAUSES).map((group) => {
		const { phase, stat = phase, exitCode, reason, failedStep } = group;
		const result = failedStep ? describeFailedStep(failedStep) : exitCode !== void 0 && `exit code ${exitCode}`;
		return `${appendParenthetical(normalizeStat(stat), [result, reason && normalizeStat(reason)])}: ${formatMembers(job, group)}`;
	});
	return causes.length > MAX_CAUSES ? [...lines, `and ${formatCount(causes.length - MAX_CAUSES, "more cause")}`] : lines;
}
function describeState({ outcome, state, seenAt, phase = "running" }) {
	if (outcome) return outcome === "unknown" ? PHASE_LABELS.ended : outcome;
	if (state === "unknown") return state;
	return seenAt === void 0 ? "not listed yet" : PHASE_LABELS[phase];
}
function formatJobCounts(jobs) {
	return [...Map.groupBy(jobs, describeState)].map(([word, group]) => `${group.length} ${word}`).join(", ");
}
// src/domain/watch/outbox-message.ts
const MAX_JOBS_NAMED = 20;
function describeOverrun({ jobId, timeLimit, overrunEndAt }, now) {
	const formatUntil = (at = now) => formatElapsed(at - now);
	return `is not expected to finish within its time limit: ${timeLimit?.member === void 0 ? "its" : `member ${formatMemberId(jobId, timeLimit.member)}'s`} ETA is ${formatUntil(overrunEndAt)}, and the limit ends it in ${formatUntil(timeLimit?.at)}`;
}
function describeItem({ job, topic }, now) {
	const ending = toEnding(job);
	if (ending) return describeEnd(job, ending);
	if (topic === "blocked") return describeBlock(job);
	if (topic === "limit") return describeOverrun(job, now);
	if (topic === "moved") return "was registered by another session, so this session will not be told of its end";
	if (topic === "doubt") return `is in an unknown state: ${job.doubt}`;
	return `has a ${job.members?.some(({ phase }) => isFailure(phase)) ? "failed" : "blocked"} ${job.isHeterogeneous ? "component" : "member"}, and goes on`;
}
const formatIds = (jobs) => formatList(jobs.map(({ jobId }) => formatId(jobId)));
function composeMessage(ledger, items, archivedJobs, now) {
	const listJobs = (topic) => items.filter((item) => item.topic === topic).map(({ job }) => job);
	const events = items.filter(({ topic }) => topic !== "adopted" && topic !== "outage").sort((a, b) => Number(a.job.outcome === "succeeded") - Number(b.job.outcome === "succeeded"));
	const named = events.slice(0, MAX_JOBS_NAMED);
	const outages = [...Map.groupBy(listJobs("outage"), (job) => job.provider)];
	const adopted = listJobs("adopted").filter((job) => !hasEnded(job));
	const batches = new Set(events.map(({ job }) => job.batch));
	const siblings = [...listVisibleJobs(ledger), ...archivedJobs].filter(({ batch }) => batches.has(batch));
	const notes = new Set(named.flatMap(({ job }) => job.note ?? []));
	const [headline = `Now watching ${formatIds(listJobs("adopted"))}, which has ended.`, ...remarks] = [
		...events.length > 1 ? [`News of ${formatCount(events.length, "watched job")}: ${formatJobCounts(events.map(({ job }) => job))}.`] : [],
		...named.flatMap((item) => [`Watched job ${formatJobName(item.job)} ${describeItem(item, now)}.`, ...item.job.members ? [`${formatMemberCounts(item.job)}.`, ...describeMemberFailures(item.job)] : []]),
		...events.length > named.length ? [`job_watch with action "list" has the other ${events.length - named.length}.`] : [],
		...siblings.length > events.length ? [`All the jobs registered together: ${formatJobCounts(siblings)}.`] : [],
		...[...notes].map((note) => `Your note: ${note}`),
		...outages.map(([, jobs]) => describeOutage(ledger, jobs, now)),
		...[...Map.groupBy(adopted, (job) => job.provider)].map(([provider, jobs]) => `Now watching ${formatIds(jobs)} on ${provider}. You will be told of the end, so do not poll.`)
	];
	const withLogs = events.flatMap(({ job, topic }) => topic !== "moved" && mayHaveOutput(job) ? job : []);
	const logJob = withLogs.find((job) => isFailure(job.outcome)) ?? withLogs.find(hasOwnLog) ?? withLogs[0];
	const quoted = [...named.flatMap(({ job }) => job.detail ? `${formatId(job.jobId)}: ${job.detail}` : []), ...outages.map(([provider, [job]]) => truncateText(`${provider}: ${job?.stale?.error}`, 500))];
	const jobKeys = [...new Set((events.length > 0 ? events : items).map(({ job }) => getJobKey(job)))];
	return {
		headline,
		quoted,
		remarks,
		logOf: logJob && getJobKey(logJob),
		jobKeys
	};
}
const mayHaveOutput = (job) => job.logs ? hasOwnLog(job) : hasEnded(job) && job.seenAt !== void 0;
function describeOutage(ledger, jobs, now) {
	const job = jobs[0];
	const source = getProviderIds(job).join(" or ");
	const consequence = `so nothing new is known of ${formatIds(jobs)}`;
	return getLoginError(ledger, job) ? `The ssh login for ${source} was refused, ${consequence}. Polling has stopped: ask the user to restore the login, then refresh.` : `${source} has not answered for ${formatElapsed(now - (job.stale?.since ?? now))}, ${consequence}. Polling goes on.`;
}
// src/domain/watch/outbox-entries.ts
const MAX_WAKES_PER_BATCH = 2;
const TOPICS = [
	"end",
	"failure",
	"limit",
	"blocked",
	UNKNOWN_STATE_TOPIC,
	"outage",
	"moved",
	"adopted"
];
const isUnreported = (job, topic) => !job.told?.includes(topic);
function getTopic(job) {
	if (hasEnded(job)) return "end";
	if (job.doubt !== void 0) return UNKNOWN_STATE_TOPIC;
	if (job.phase === "blocked") return "blocked";
	return job.members?.some(({ phase }) => isFailure(phase) || phase === "blocked") ? "failure" : void 0;
}
const isExpectedToEnd = (job) => (getTopic(job) ?? "failure") === "failure";
const hasRecovered = (job) => hasEnded(job) && job.outcome !== "cancelled" && !(isUnreported(job, "doubt") && isUnreported(job, "blocked"));
function listBatchItems(batch) {
	const events = batch.flatMap((job) => {
		const topic = getTopic(job);
		return topic && isUnreported(job, topic) ? [{
			job,
			topic
		}] : [];
	});
	const wakeCount = batch.reduce((most, job) => Math.max(most, job.wakes ?? 0), 0);
	if (wakeCount === 0 && events.some(({ job, topic }) => topic !== "end" || isFailure(job.outcome)) || !batch.some(isExpectedToEnd)) {
		const isRecovery = events.some(({ job }) => hasRecovered(job));
		const mayWake = wakeCount < MAX_WAKES_PER_BATCH + Number(isRecovery) || isRecovery && batch.every(hasEnded);
		return events.map((event) => ({
			...event,
			wake: event.job.wake === true && mayWake
		}));
	}
	return events.filter(({ topic }) => topic === "doubt" || topic === "blocked").map((it) => ({
		...it,
		wake: false
	}));
}
function listJobItems(ledger, job) {
	const items = [];
	const wake = job.wake === true;
	if (job.adopted && isUnreported(job, "adopted")) items.push({
		job,
		topic: "adopted",
		wake: false
	});
	if (isUnreachable(ledger, job) && isUnreported(job, "outage")) items.push({
		job,
		topic: "outage",
		wake
	});
	if (job.overrunEndAt !== void 0 && job.timeLimit && isUnreported(job, "limit")) items.push({
		job,
		topic: "limit",
		wake
	});
	return items;
}
function createOutboxEntries(ledger, input) {
	const jobs = listVisibleJobs(ledger).filter((job) => job.batch !== void 0);
	const batchItems = [...Map.groupBy(jobs, (job) => job.batch).values()].flatMap(listBatchItems);
	const items = [...batchItems, ...jobs.flatMap((job) => listJobItems(ledger, job))];
	const conflictItems = input.conflicts.map(({ job, providers }) => {
		const doubt = `${providers.join(" and ")} both list it, so it is not watched. Register it again with a provider`;
		return {
			job: {
				...job,
				doubt
			},
			topic: UNKNOWN_STATE_TOPIC,
			wake: job.wake === true
		};
	});
	if (items.length + conflictItems.length === 0) return ledger;
	const next = addEntries(ledger, [...items, ...conflictItems], input);
	const itemsByJob = Map.groupBy(items, ({ job }) => job);
	const wokenBatches = new Set(batchItems.filter((item) => item.wake).map(({ job }) => job.batch));
	return mapJobs(next, (job) => {
		const topics = itemsByJob.get(job)?.map(({ topic }) => topic) ?? [];
		const hasWoken = wokenBatches.has(job.batch);
		if (topics.length === 0 && !hasWoken) return job;
		return {
			...job,
			told: [...job.told ?? [], ...topics],
			wakes: (job.wakes ?? 0) + Number(hasWoken)
		};
	});
}
const addTakeoverEntries = (ledger, input) => addEntries(ledger, input.takenOver.map((job) => ({
	job,
	topic: hasEnded(job) ? "end" : "moved",
	wake: job.wake === true
})), {
	...input,
	idPrefix: `${input.idPrefix}-moved`
});
function addEntries(ledger, items, input) {
	if (items.length === 0) return ledger;
	const entries = [...Map.groupBy(items, ({ job }) => job.sessionId)].map(([sessionId, own], index) => {
		const topic = TOPICS.find((candidate) => own.some((item) => item.topic === candidate));
		return {
			id: `${input.idPrefix}-${index}`,
			sessionId,
			urgency: topic === "end" ? "ending" : "news",
			wake: own.some((item) => item.wake),
			...composeMessage(ledger, own, input.listArchivedJobs(), input.now),
			topic,
			writtenAt: input.now,
			host: own[0]?.job.host
		};
	});
	return {
		...ledger,
		outbox: [...ledger.outbox, ...entries]
	};
}
// src/domain/watch/outbox.ts
const OWNER_TIMEOUT_MS = 15e4;
const RETENTION_MS = 2592e6;
const mayRelayEntry = (entry, host, isOwnerAlive, now) => entry.host === host || !isOwnerAlive || now - entry.writtenAt > OWNER_TIMEOUT_MS;
function removeOutboxEntries(ledger, isSelected) {
	const outbox = ledger.outbox.filter((entry) => !isSelected(entry));
	return outbox.length === ledger.outbox.length ? ledger : {
		...ledger,
		outbox
	};
}
const pruneOutbox = (ledger, now) => removeOutboxEntries(ledger, ({ writtenAt }) => now - writtenAt >= RETENTION_MS);
const listAwaitedJobs = (ledger) => [...ledger.jobs.values()].filter((job) => job.wake && isExpectedToEnd(job) && !isUnreachable(ledger, job));
// src/domain/watch/state-machine.ts
function register(before, requests, options, context) {
	return Result$1.map(registerJobs$1(before, requests, options, context.now), (ledger) => addTakeoverEntries(ledger, {
		...context,
		conflicts: [],
		takenOver: listTakenOverJobs(before, ledger)
	}));
}
function settle(before, polls, callerBatch, context) {
	const { now, settings } = context;
	const { ledger: located, conflicts } = locateJobs(before, new Map(polls.map((poll) => [poll.provider.id, poll])), now, settings);
	const { returned = [], reported = [] } = Object.groupBy(conflicts, ({ job }) => job.batch === callerBatch ? "returned" : "reported");
	const input = {
		...context,
		conflicts: reported,
		takenOver: listTakenOverJobs(before, located)
	};
	const ledger = createOutboxEntries(addTakeoverEntries(located, input), input);
	return {
		ledger: pruneOutbox(pruneJobs(ledger, now, settings.pruneMs), now),
		conflicts: returned
	};
}
function updateJob(ledger, job, fields) {
	const current = findCurrentJob(ledger, job);
	return mapJobs(ledger, (other) => other === current ? {
		...other,
		...fields
	} : other);
}
function removeArchivedJobs(ledger, jobs) {
	const archived = new Map(jobs.map((job) => [getJobKey(job), job]));
	return {
		...removeJobs(ledger, (job) => {
			const copy = archived.get(getJobKey(job));
			return copy !== void 0 && copy.batch === job.batch && copy.acked === job.acked && copy.endedAt === job.endedAt;
		}),
		archiveRevision: (ledger.archiveRevision ?? 0) + 1
	};
}
function reduceLedger(ledger, event, context) {
	const accept = (next) => Result$1.succeed({ ledger: next });
	const report = (next) => settle(next, [], void 0, context).ledger;
	switch (event.type) {
		case "registered": return Result$1.flatMap(register(ledger, event.requests, event.registration, context), accept);
		case "claimed": {
			const registered = registerJobs$1(ledger, event.polls.flatMap(({ provider, result }) => listUnclaimedJobs(ledger, provider, result)), event.registration, context.now);
			return Result$1.map(registered, (next) => settle(next, event.polls, void 0, context));
		}
		case "polled": return accept(applyPoll(ledger, event.poll, context.settings));
		case "settled": return Result$1.succeed(settle(ledger, event.polls, event.callerBatch, context));
		case "loginRefused": return accept(report(applyLoginError(ledger, event.providerId, event.error, context.now)));
		case "overrunPredicted": return accept(report(updateJob(ledger, event.job, { overrunEndAt: event.endAt })));
		case "lastLinesRead": return accept(updateJob(ledger, event.job, { lastLines: event.lines }));
		case "relayed": return accept(removeOutboxEntries(ledger, ({ id }) => id === event.entryId));
		case "acknowledged": return accept(acknowledgeJobs(ledger, event.isSelected, context.now));
		case "removed": return accept(removeJobs(ledger, event.isSelected));
		case "restored": return accept({
			...ledger,
			jobs: new Map([[getJobKey(event.job), event.job], ...ledger.jobs])
		});
		case "archived": return accept(removeArchivedJobs(report(ledger), event.jobs));
	}
}
const runWatchEvent = Effect.fnUntraced(function* (event, context, transact) {
	let outcome;
	yield* transact((before) => {
		outcome = Result$1.map(reduceLedger(before, event, context), (step) => ({
			before,
			conflicts: [],
			...step
		}));
		return Result$1.isSuccess(outcome) ? outcome.success.ledger : before;
	});
	return yield* Effect.fromResult(outcome);
});
// src/services/watch/archive.ts
const createArchive = Effect.fnUntraced(function* (ledgerPath) {
	const jsonStores = yield* JsonStores;
	const stores = new Map();
	const shards = new Map();
	function getStore(index) {
		const spec = {
			path: `${ledgerPath}.ended/${index}.json`,
			version: 3,
			schema: Ledger,
			empty: EMPTY_LEDGER
		};
		return stores.get(index) ?? stores.set(index, jsonStores.open(spec)).get(index);
	}
	const updateShard = (index, change) => Effect.map(getStore(index).update(change), (shard) => void shards.set(index, shard));
	return {
		getJob: (key) => shards.get(getShardIndex(key))?.jobs.get(key),
		listJobs(ledger) {
			const jobs = [];
			for (const shard of shards.values()) shard.jobs.forEach((job, key) => ledger.jobs.has(key) || jobs.push(job));
			return jobs;
		},
		load: Effect.gen(function* () {
			for (let index = 0; index < 128; index++) shards.set(index, yield* getStore(index).read);
		}),
		add: Effect.fnUntraced(function* (jobs) {
			const stored = [];
			for (const [index, added] of Map.groupBy(jobs, (job) => getShardIndex(getJobKey(job)))) {
				yield* updateShard(index, (shard) => addToShard(shard, added));
				if ((yield* getStore(index).getWriteError) !== void 0) break;
				stored.push(...added);
			}
			return stored;
		}),
		update: Effect.fnUntraced(function* (change) {
			let hasChanged = false;
			for (const [index, shard] of shards) {
				if (change(shard) === shard) continue;
				yield* updateShard(index, change);
				hasChanged = true;
			}
			return hasChanged;
		})
	};
});
// src/domain/watch/alerts.ts
function createConfigAlert({ name, cause, usable }) {
	const [effect, effectZh] = usable ? ["has a mistake", "配置有误"] : ["is not used", "未启用"];
	return {
		key: `watch-config:${name}:${cause}`,
		message: `The job-watch provider ${name} ${effect}: ${cause}.`,
		messageZh: `job-watch 的 provider ${name} ${effectZh}。${cause}`
	};
}
function createOutageAlerts(ledger, providers) {
	const stale = listVisibleJobs(ledger).filter((job) => job.stale);
	return [...Map.groupBy(stale, (job) => job.provider)].map(([id, jobs]) => {
		const job = jobs[0];
		const provider = providers.find((provider) => provider.id === id);
		const label = provider?.label ?? job.candidates?.join(" / ") ?? id;
		const loginError = getLoginError(ledger, job);
		const login = `ssh ${provider?.ssh ?? "HOST"}`;
		const messages = loginError ? {
			message: `The ssh login for ${label} was refused (${loginError}). Polling has stopped, so that the account is not locked. Make "${login}" work without a prompt, by loading the key or opening a master connection, and then refresh.`,
			messageZh: `${label} 的 ssh 登录被拒绝（${loginError}）。为避免账号被锁定，轮询已停止。请加载密钥或建立主连接，使“${login}”无需输入即可登录，然后刷新。`
		} : {
			message: `${label} is not answering (${job.stale?.error}). Its jobs keep their last known state.`,
			messageZh: `${label} 没有响应（${job.stale?.error}），其作业保持最后已知的状态。`
		};
		return {
			key: `watch-outage:${id}`,
			sessions: [...new Set(jobs.map((job) => SessionId(job.sessionId)))],
			...messages
		};
	});
}
// src/services/watch/askpass.ts
const installAskpass = Effect.gen(function* () {
	if ((yield* Environment).platform === "win32") return void 0;
	const fs = yield* FileSystem.FileSystem;
	const path = (yield* Home).path("longrun", "askpass.sh");
	if ((yield* Effect.orElseSucceed(fs.readFileString(path), () => "")) === "#!/bin/sh\n# dsh-longrun has ssh run this in place of a prompt.\ncase \"$1\" in 'Enter passphrase'* | 'Enter PIN'* | 'Confirm user presence'* | *'(yes/no'*) exit 1 ;; esac\necho 'Permission denied (password).' >&2\nkill -KILL $PPID\n") return path;
	yield* fs.makeDirectory((yield* Path.Path).dirname(path), { recursive: true });
	yield* fs.writeFileString(path, ASKPASS_SCRIPT, { mode: 448 });
	return path;
}).pipe(Effect.catch(({ message }) => Effect.as(Effect.logWarning(`The SSH_ASKPASS script was not written: ${message}`), void 0)));
// src/services/watch/setup.ts
var WatchSetup = class WatchSetup extends Context.Service()("longrun/WatchSetup") {
	static layer = (config) => Layer.effect(WatchSetup, Effect.gen(function* () {
		const alerts = yield* Alerts;
		const home = yield* Home;
		const { providers, faults } = readProviders(config.providers ?? []);
		const configAlerts = faults.map(createConfigAlert);
		for (const alert of configAlerts) yield* Effect.acquireRelease(alerts.raise(alert), () => alerts.clear(alert.key));
		const askpass = providers.some(({ ssh }) => ssh) ? yield* installAskpass : void 0;
		const configured = providers.map((provider) => ({
			...provider,
			askpass
		}));
		return {
			settings: resolveSettings(config),
			providers: config.providers?.length ? configured : yield* findInstalledProviders,
			configErrors: configAlerts.map(({ message }) => message),
			ledgerPath: config.statePath?.trim().replace(/^~(?=[\\/])/, homedir) || home.path("job-watch.json"),
			host: (yield* Environment).pid
		};
	}));
};
const findInstalledProviders = Effect.gen(function* () {
	const { platform } = yield* Environment;
	const usable = AUTOMATIC_PROVIDERS.filter(({ id }) => platform !== "win32" || id === "github");
	return yield* Effect.filter(usable, ({ lister }) => isOnPath(lister.program), { concurrency: "unbounded" });
});
// src/services/watch/ledger.ts
const ALERT_KEY = "watch-ledger";
const ARCHIVE_PRUNE_INTERVAL_MS = 36e5;
const logFailure = (effect) => Effect.asVoid(effect).pipe(Effect.catch(({ message }) => Effect.logWarning(`job_watch: ${message}`)), Effect.catchDefect(Effect.logError));
const createWatchLedger = Effect.gen(function* () {
	const { ledgerPath, providers, settings } = yield* WatchSetup;
	const alerts = yield* Alerts;
	const { generateId } = yield* Ids;
	const spec = {
		path: ledgerPath,
		version: 3,
		schema: Ledger,
		empty: EMPTY_LEDGER
	};
	const store = (yield* JsonStores).open(spec);
	const archive = yield* createArchive(ledgerPath);
	const state = yield* SubscriptionRef.make(EMPTY_LEDGER);
	const current = () => SubscriptionRef.getUnsafe(state);
	const withLock = Semaphore.makeUnsafe(1).withPermits(1);
	const withArchiveLock = Semaphore.makeUnsafe(1).withPermits(1);
	let stored = EMPTY_LEDGER;
	let loadedRevision;
	let archivePrunedAt = -1e400;
	const publish = (access) => access.pipe(Effect.tap((ledger) => ledger === stored ? Effect.void : SubscriptionRef.set(state, markOrphans(stored = ledger, providers))), Effect.tapError(({ message }) => alerts.raise({
		key: ALERT_KEY,
		message
	})));
	const transact = Effect.fnUntraced(function* (change) {
		const before = yield* publish(store.read);
		const after = change(before);
		if (after === before) return;
		yield* publish(store.update((ledger) => ledger === before ? after : change(ledger)));
		yield* alerts.clear(ALERT_KEY);
	}, withLock);
	const listArchivedJobs = () => archive.listJobs(current());
	const dispatch = Effect.fnUntraced(function* (event) {
		const now = yield* Clock.currentTimeMillis;
		return yield* runWatchEvent(event, {
			now,
			idPrefix: generateId(),
			settings,
			listArchivedJobs
		}, transact);
	});
	const loadArchive = Effect.gen(function* () {
		const { archiveRevision } = current();
		if (archiveRevision !== loadedRevision) yield* archive.load;
		loadedRevision = archiveRevision;
	});
	const commitArchive = Effect.fnUntraced(function* (jobs) {
		const { before, ledger } = yield* dispatch({
			type: "archived",
			jobs
		});
		if (before.archiveRevision === loadedRevision) loadedRevision = ledger.archiveRevision;
	});
	const updateArchive = Effect.fnUntraced(function* (change) {
		yield* loadArchive;
		if (yield* archive.update(change)) yield* commitArchive([]);
	});
	const maintainArchive = Effect.gen(function* () {
		yield* loadArchive;
		const moved = yield* archive.add(selectJobsToArchive(current()));
		if (moved.length > 0) yield* commitArchive(moved);
		const isSuperseded = (job) => (current().jobs.get(getJobKey(job)) ?? job).startedAt !== job.startedAt;
		const superseded = new Set([...current().jobs.keys()].flatMap((key) => archive.getJob(key) ?? []).filter(isSuperseded));
		const now = yield* Clock.currentTimeMillis;
		if (superseded.size === 0 && Math.abs(now - archivePrunedAt) < ARCHIVE_PRUNE_INTERVAL_MS) return;
		archivePrunedAt = now;
		yield* updateArchive((shard) => pruneJobs(removeJobs(shard, (job) => superseded.has(job)), now, settings.pruneMs));
	});
	const follow = (react) => SubscriptionRef.changes(state).pipe(Stream.runForEachArray(() => Effect.catchDefect(react, Effect.logError)), Effect.forkScoped, Effect.asVoid);
	yield* Effect.addFinalizer(() => alerts.clear(ALERT_KEY));
	yield* logFailure(publish(store.read));
	yield* follow(logFailure(withArchiveLock(maintainArchive)));
	const read = Effect.map(withLock(publish(store.read)), current);
	return {
		current,
		read,
		dispatch,
		getWriteError: store.getWriteError,
		follow,
		awaitValue: (select) => SubscriptionRef.changes(state).pipe(Stream.map(() => select(current())), Stream.filter((value) => value !== void 0), Stream.runHead, Effect.map(Option.getOrThrow)),
		getArchivedJob: archive.getJob,
		listAllJobs: Effect.andThen(read, withArchiveLock(loadArchive)).pipe(Effect.map(() => [...listArchivedJobs(), ...listVisibleJobs(current())]), Effect.tap(Effect.yieldNow)),
		updateArchive: (change) => withArchiveLock(updateArchive(change))
	};
});
var WatchLedger = class WatchLedger extends Context.Service()("longrun/WatchLedger") {
	static layer = Layer.effect(WatchLedger, createWatchLedger);
};
// src/domain/watch/final-lines.ts
const TAIL_LINE_COUNT = 15;
const TRACEBACK_HEAD_LINE_COUNT = 5;
const MAX_TRACEBACK_LINES = 30;
const TRACEBACK_START = /Traceback \(most recent call last\):$/;
const FRAME = /(?:^|\s)File ".*", line \d+/;
function selectFinalLines(lines) {
	const tailStart = Math.max(0, lines.length - TAIL_LINE_COUNT);
	const start = lines.findLastIndex((line) => TRACEBACK_START.test(line.trimEnd()));
	const lastFrame = lines.findLastIndex((line) => FRAME.test(line));
	const hasTraceback = start >= 0 && lines.length - Math.max(start, lastFrame) <= MAX_TRACEBACK_LINES;
	const selected = lines.slice(hasTraceback ? Math.min(start, tailStart) : tailStart);
	const leftOut = selected.length - MAX_TRACEBACK_LINES - TRACEBACK_HEAD_LINE_COUNT;
	if (leftOut <= 0) return {
		quoted: selected,
		hasTraceback
	};
	return {
		quoted: [
			...selected.slice(0, TRACEBACK_HEAD_LINE_COUNT),
			{ leftOut },
			...selected.slice(-30)
		],
		hasTraceback
	};
}
// src/domain/watch/log-target.ts
const MAX_SAMPLED_MEMBERS = 32;
const NO_LONGER_WATCHED = {
	outcome: "unknown",
	detail: "no longer watched",
	reason: "no-longer-watched"
};
function findTargetJob(ledger, { job, index }) {
	const current = findCurrentJob(ledger, job) ?? (hasEnded(job) ? job : void 0);
	return current && index !== void 0 ? getMemberJobs(current).get(index) : current;
}
function getTargetEnding(ledger, target) {
	const job = findTargetJob(ledger, target);
	return job?.sessionId === target.job.sessionId ? toEnding(job) : NO_LONGER_WATCHED;
}
function listSampledMembers(job) {
	if (!job.memberLogs) return [];
	const running = [...getMemberJobs(job)].filter(([, { phase, logs }]) => phase === "running" && logs);
	running.sort(([, a], [, b]) => Number(b.timeLimit !== void 0) - Number(a.timeLimit !== void 0));
	return running.slice(0, MAX_SAMPLED_MEMBERS).map(([index]) => ({
		job,
		index
	}));
}
// src/domain/watch/sweep-facts.ts
function combineProgress({ members = [] }, sampled) {
	const percents = sampled.flatMap(({ progress }) => progress?.percent ?? []);
	if (percents.length === 0) return void 0;
	const totalCount = countMembers(members);
	const endedCount = countMembers(members.filter(({ phase }) => getOutcome(phase)));
	const runningCount = countMembers(members.filter(({ phase }) => phase === "running"));
	const meanPercent = percents.reduce((total, percent) => total + percent, 0) / percents.length;
	const percent = Math.round((endedCount * 100 + runningCount * meanPercent) / totalCount * 10) / 10;
	const withEta = sampled.flatMap(({ progress }) => progress?.etaMs === void 0 ? [] : progress);
	if (withEta.length < totalCount - endedCount) return { percent };
	const { etaMs, etaSource } = withEta.reduce((slowest, other) => other.etaMs > slowest.etaMs ? other : slowest);
	return {
		percent,
		etaMs,
		etaSource
	};
}
function combineMemberFacts(job, shown, sampled) {
	const readable = sampled.filter(({ lineCount }) => lineCount !== void 0);
	if (readable.length === 0) return { readError: shown.readError };
	const { lastOutputAt, lastContentAt, lastLine } = readable.reduce((latest, other) => (other.lastOutputAt ?? 0) > (latest.lastOutputAt ?? 0) ? other : latest);
	const { lineCount = 0, readError } = shown;
	return {
		lineCount,
		readError,
		lastOutputAt,
		lastContentAt,
		lastLine,
		progress: combineProgress(job, readable)
	};
}
// src/domain/watch/remote-log.ts
const MAX_FIRST_READ_BYTES = 65536;
const MIN_FIRST_READ_BYTES = 4096;
const MAX_BYTES_PER_FILE = 1048576;
const MAX_BYTES_PER_CALL = 4194304;
const MAX_COMMAND_BYTES = 8e4;
const READ_FUNCTION = [
	"r() { p=$1; s=$2; shift 2; for a do f=$p${a#*:}$s; o=${a%%:*}; m=$max; test -n \"$o\" || { o=0; m=$first; }",
	"if test $left -le 0; then echo @deferred",
	"elif test -f \"$f\" && test -r \"$f\"; then n=$(($(wc -c <\"$f\"))); test $n -ge $o || o=0",
	"test $((n-o)) -le $m || o=$((n-m)); left=$((left-n+o))",
	"if test $n -eq $o; then echo \"@$o:0\"; else echo \"@$o:$((now - $(date -r \"$f\" +%s 2>/dev/null || echo $now)))\"",
	"tail -c +$((o+1)) \"$f\" | head -c $((n-o)) | base64; fi",
	"elif test -e \"$f\"; then echo @unreadable; else echo @missing; fi; done; }"
].join("; ");
function splitPath(path) {
	const first = path.slice(path.lastIndexOf("/") + 1).search(/\d/);
	const start = first < 0 ? path.search(/\d|$/) : path.lastIndexOf("/") + 1 + first;
	const end = Math.max(start, path.search(/(?<=\d)\D*$/));
	return [
		path.slice(0, start),
		path.slice(start, end),
		path.slice(end)
	];
}
function buildReadLogsCommand(requests) {
	const groups = new Map();
	let byteCount = 0;
	for (const request of requests) {
		const [prefix, middle, suffix] = splitPath(request.path);
		const call = joinShellWords([
			"r",
			prefix,
			suffix
		]);
		const word = joinShellWords([`${request.offset ?? ""}:${middle}`]);
		byteCount += new TextEncoder().encode(groups.has(call) ? word : call + word).length + 3;
		if (byteCount > MAX_COMMAND_BYTES) break;
		const group = groups.get(call) ?? groups.set(call, {
			requests: [],
			words: []
		}).get(call);
		group.requests.push(request);
		group.words.push(word);
	}
	const share = Math.floor(MAX_BYTES_PER_CALL / requests.length);
	const limits = `left=${MAX_BYTES_PER_CALL} max=${MAX_BYTES_PER_FILE} first=${Math.max(MIN_FIRST_READ_BYTES, Math.min(MAX_FIRST_READ_BYTES, share))} now=$(date +%s)`;
	const calls = [...groups].map(([call, { words }]) => `${call} ${words.join(" ")}`);
	return {
		command: [
			limits,
			READ_FUNCTION,
			...calls
		].join("; "),
		included: [...groups.values()].flatMap((group) => group.requests)
	};
}
function parseLogSlices(stdout) {
	return stdout.split("@").slice(1).map((part) => {
		const [header, from, ageSeconds] = /^(\d+):(-?\d+)/.exec(part) ?? [];
		if (header === void 0) return ["missing", "deferred"].find((it) => part.startsWith(it)) ?? "unreadable";
		return {
			from: Number(from),
			base64: part.slice(header.length),
			ageMs: Math.max(0, Number(ageSeconds) * 1e3)
		};
	});
}
// src/services/watch/provider-command.ts
const createProviderCommandRunner = Effect.gen(function* () {
	const { settings } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const shell = yield* Shell;
	return Effect.fnUntraced(function* (provider, command) {
		const { refusal } = getProviderState(ledger.current(), provider.id);
		if (refusal !== void 0) return yield* new ExternalError(refusal);
		const request = {
			...buildInvocation(provider, command),
			timeoutMs: settings.commandTimeoutMs
		};
		const result = stripLoginOutput(provider, yield* shell.run(request));
		if (result.failure === void 0 && result.exitCode === 0) return result.stdout;
		const { error = "", cause } = describeFailure(result);
		if (cause === "login") yield* ledger.dispatch({
			type: "loginRefused",
			providerId: provider.id,
			error
		});
		return yield* new ExternalError(error);
	});
});
// src/services/watch/remote-logs.ts
const MAX_SHARED_FILES = 128;
const MAX_CATCH_UP_CALLS = 32;
function setReadError(file, readError) {
	if (readError !== void 0 && readError !== file.readError) file.buffer.report(readError);
	file.readError = readError;
}
function applySlice(file, slice, now) {
	setReadError(file, slice === "unreadable" ? `${file.path} is not a file that can be read` : void 0);
	const { buffer, offset = 0, nextRead } = file;
	Object.assign(file, {
		offset,
		isMissing: slice === "missing",
		nextRead: Deferred.makeUnsafe()
	});
	if (typeof slice !== "string") {
		if (slice.from !== offset) file.decoder = new TextDecoder();
		const bytes = Buffer.from(slice.base64, "base64");
		const decoded = file.decoder.decode(bytes, { stream: true });
		const gapBefore = slice.from > 0 && slice.from !== offset;
		const text = slice.from < offset ? `\n${decoded}` : decoded;
		if (text !== "") buffer.publish({
			chunks: [{
				text,
				channel: "stdout",
				gapBefore
			}],
			writtenAt: now - slice.ageMs
		});
		file.offset = slice.from + bytes.length;
		if (!file.hasUndecodedText && isUndecoded(gapBefore ? text.slice(text.indexOf("\n")) : text)) {
			file.hasUndecodedText = true;
			buffer.report("some of its text is not valid utf-8, and a pattern may miss it");
		}
	}
	Deferred.doneUnsafe(nextRead, Effect.void);
}
const createRemoteReader = Effect.fnUntraced(function* (provider) {
	const runCommand = yield* createProviderCommandRunner;
	const clock = yield* createSteadyClock;
	const withLock = Semaphore.makeUnsafe(1).withPermits(1);
	const files = new Set();
	const unread = new Set();
	const sharedByPath = new Map();
	let attemptedAt = -1e400;
	let readAt = -1e400;
	const readFiles = Effect.fnUntraced(function* (run, selected = files) {
		const requested = [...selected];
		if (requested.length === 0) return;
		const { command, included } = buildReadLogsCommand(requested);
		const startedAt = attemptedAt = clock.now();
		const slices = yield* Effect.match(run(command), {
			onSuccess: parseLogSlices,
			onFailure: ({ message }) => message
		});
		if (typeof slices === "string" || slices.length !== included.length) {
			const cause = typeof slices === "string" ? slices : "the reply was incomplete";
			for (const file of requested) setReadError(file, `it cannot be read just now (${cause})`);
			return unread.clear();
		}
		readAt = startedAt;
		for (const file of requested) if (files.has(file)) unread.add(file);
		for (const [index, file] of included.entries()) {
			const slice = slices[index];
			if (slice === "deferred" || !files.delete(file)) continue;
			files.add(file);
			unread.delete(file);
			applySlice(file, slice, clock.toWall(clock.now()));
			if (file.buffer.isFull() || index % 64 === 63) yield* Effect.yieldNow;
		}
	});
	const catchUp = (maxAgeMs) => Effect.suspend(() => {
		const cutoff = clock.now() - maxAgeMs;
		const run = (command) => runCommand(provider, command);
		return withLock(Effect.gen(function* () {
			if (attemptedAt < cutoff) yield* readFiles(run);
			for (let calls = 0; unread.size > 0 && calls < MAX_CATCH_UP_CALLS; calls++) yield* readFiles(run, unread);
		}));
	});
	const addFile = (path) => Effect.acquireRelease(Effect.sync(() => {
		const file = {
			path,
			buffer: createOutputBuffer(Effect.void),
			decoder: new TextDecoder(),
			nextRead: Deferred.makeUnsafe()
		};
		files.add(file);
		unread.add(file);
		return file;
	}), (file) => Effect.sync(() => [files, unread].forEach((set) => set.delete(file))));
	const shared = yield* RcMap.make({ lookup: (path) => Effect.tap(addFile(path), (file) => Effect.acquireRelease(Effect.sync(() => sharedByPath.set(path, file)), () => Effect.sync(() => sharedByPath.delete(path)))) });
	return {
		open: Effect.fnUntraced(function* (path, fromStart) {
			const isShared = sharedByPath.has(path) || sharedByPath.size < MAX_SHARED_FILES;
			const file = yield* isShared ? RcMap.get(shared, path) : addFile(path);
			if (!isShared) file.buffer.setHistoryLimit(0);
			if (fromStart) file.offset ??= 0;
			return {
				source: file.buffer.source,
				isMissing: Effect.sync(() => file.isMissing === true),
				awaitNextRead: Effect.suspend(() => Deferred.await(file.nextRead))
			};
		}),
		catchUp,
		readWith: (run) => withLock(readFiles(run)),
		getReadAgeMs: () => clock.now() - readAt
	};
});
var RemoteLogs = class RemoteLogs extends Context.Service()("longrun/RemoteLogs") {
	static layer = Layer.effect(RemoteLogs, Effect.gen(function* () {
		const readers = new Map();
		for (const provider of (yield* WatchSetup).providers) if (provider.ssh && provider.lister.hasLogs) readers.set(provider.id, yield* createRemoteReader(provider));
		return readers;
	}));
};
// src/services/watch/log-inputs.ts
const BEFORE_CREATION = {
	inode: "",
	offset: 0,
	mark: 0
};
const mapSourceReads = (source, transform) => ({ open: Effect.match(source.open, {
	onSuccess: (it) => ({
		...it,
		earlier: transform(it.earlier),
		reads: Stream.map(it.reads, transform)
	}),
	onFailure: ({ message }) => ({
		earlier: transform({
			chunks: [],
			offset: 0,
			readError: message
		}),
		reads: Stream.empty
	})
}) });
const createLogInputs = Effect.gen(function* () {
	const logFiles = yield* LogFiles;
	const remoteLogs = yield* RemoteLogs;
	const fs = yield* FileSystem.FileSystem;
	return ({ provider, sessionId, logs = [] }, fromStart = false) => Effect.forEach(logs, (path, index) => {
		const channel = index === 0 ? "stdout" : "stderr";
		const reader = remoteLogs.get(provider);
		if (reader) return Effect.map(reader.open(path, fromStart), (log) => ({
			...log,
			channel
		}));
		const resume = fromStart ? BEFORE_CREATION : void 0;
		return Effect.succeed({
			source: logFiles.source({
				session: SessionId(sessionId),
				path,
				isHostPath: true,
				resume
			}),
			channel,
			isMissing: Effect.match(fs.exists(path), {
				onSuccess: (exists) => !exists,
				onFailure: () => false
			}),
			awaitNextRead: Effect.void
		});
	});
});
// src/domain/watch/poll-schedule.ts
const FIRST_POLL_MS = 5e3;
const FIRST_RETRY_MS = 15e3;
const SHARE_OF_DISTANCE = .1;
const MIN_INTERVAL_MS = 2e3;
const GAPS_WHILE_FOLLOWED = 3;
const createPollState = (now) => ({
	createdAt: now,
	failureCount: 0,
	failingSince: now,
	roundCount: 0,
	followerCount: 0
});
function reducePollState(state, event) {
	switch (event.type) {
		case "requested": return {
			...state,
			request: event.isForced ? "forced" : state.request ?? "soon"
		};
		case "started": {
			const failingSince = state.failureCount === 0 ? event.at : state.failingSince;
			return {
				...state,
				polledAt: event.at,
				failingSince,
				request: void 0
			};
		}
		case "finished": {
			const failureCount = event.hasFailed ? state.failureCount + 1 : 0;
			return {
				...state,
				failureCount,
				hasHistory: event.hasHistory ?? state.hasHistory
			};
		}
		case "systemResumed": return {
			...state,
			request: state.request ?? "soon",
			failureCount: 0
		};
		case "roundOpened":
		case "roundClosed": return {
			...state,
			roundCount: state.roundCount + (event.type === "roundOpened" ? 1 : -1)
		};
		case "followed":
		case "unfollowed": return {
			...state,
			followerCount: state.followerCount + (event.type === "followed" ? 1 : -1)
		};
	}
}
const isLongOutage = ({ polledAt = 0, failingSince }, settings) => polledAt - failingSince >= settings.longOutageMs;
const getEarliestPollAt = ({ polledAt = -1e400 }, provider, settings) => polledAt + (isLocalProvider(provider) ? 0 : settings.minPollGapMs);
function getNextPollAt(state, input) {
	const { provider, jobs, settings } = input;
	const { polledAt, request, failureCount } = state;
	if (jobs.length === 0 || state.roundCount > 0 || input.isLoginRefused && request !== "forced") return 1e400;
	const earliestAt = getEarliestPollAt(state, provider, settings);
	if (request) return earliestAt;
	if (polledAt === void 0) return state.createdAt + FIRST_POLL_MS;
	let intervalMs = settings.pollMs;
	if (state.hasHistory === false) intervalMs = Math.min(intervalMs, provider.lister.retentionMs ?? 1e400);
	if (failureCount > 0) intervalMs = Math.min(intervalMs, FIRST_RETRY_MS * 2 ** (failureCount - 1));
	else {
		if (state.followerCount > 0) intervalMs = Math.min(intervalMs, settings.minPollGapMs * GAPS_WHILE_FOLLOWED);
		for (const job of jobs) intervalMs = Math.min(intervalMs, getJobIntervalMs(job, polledAt, input));
	}
	return Math.max(polledAt + intervalMs, earliestAt);
}
function getJobIntervalMs(job, polledAt, { provider, settings, wallOffsetMs }) {
	const isAwaited = job.seenAt === void 0 && job.state === "running";
	if (provider.command !== void 0 && !isAwaited) return 1e400;
	const eventTimes = [
		job.registeredAt,
		job.launchedAt,
		job.missingSince,
		getExpectedEndAt(job),
		job.timeLimit?.at
	];
	const distanceMs = Math.min(...eventTimes.map((at) => Math.abs(polledAt + wallOffsetMs - (at ?? 1e400))));
	return Math.max(distanceMs * SHARE_OF_DISTANCE, Math.min(MIN_INTERVAL_MS, settings.minPollGapMs));
}
// src/domain/watch/command-batch.ts
function buildBatchCommand(commands, separator) {
	return ["true", ...commands.map((command) => `(${typeof command === "string" ? command : joinShellWords(command)})`)].map((part) => `${part}; echo ${separator}$?; echo ${separator}0 >&2`).join("; ");
}
function splitBatchResult(result, count, separator) {
	const pattern = new RegExp(`${separator}(\\d+)\\r?\\n`);
	const [loginStdout = "", , ...stdoutParts] = result.stdout.split(pattern);
	const [loginStderr = "", , ...stderrParts] = result.stderr.split(pattern);
	return Array.from({ length: count }, (_, index) => {
		const exitCode = stdoutParts[index * 2 + 1];
		const stderr = loginStderr + (stderrParts[index * 2] ?? "");
		if (exitCode !== void 0) return {
			stdout: loginStdout + stdoutParts[index * 2],
			stderr,
			exitCode: Number(exitCode)
		};
		const failure = result.failure ?? (stdoutParts.length > 0 ? `exited with ${result.exitCode}` : void 0);
		return {
			...result,
			stdout: loginStdout,
			stderr,
			failure
		};
	});
}
// src/services/watch/poll-commands.ts
const MAX_BATCHED_IDS = 1e3;
const createPollRunner = Effect.gen(function* () {
	const { settings } = yield* WatchSetup;
	const shell = yield* Shell;
	const remoteLogs = yield* RemoteLogs;
	const { generateId } = yield* Ids;
	const run = (invocation) => shell.run({
		...invocation,
		timeoutMs: settings.commandTimeoutMs
	});
	const runBatch = Effect.fnUntraced(function* (provider, commands) {
		const separator = `end-${generateId()}-`;
		const results = splitBatchResult(yield* run(buildInvocation(provider, buildBatchCommand(commands, separator))), commands.length, separator);
		return new Map(commands.map((command, index) => [String(command), results[index]]));
	});
	return Effect.fnUntraced(function* (provider, jobs, hints) {
		const { lister, args = [] } = provider;
		const getIds = (selected) => selected.flatMap((job) => lister.canonicalizeId(job.jobId) ?? []);
		const ids = getIds(jobs);
		const reader = remoteLogs.get(provider.id);
		let batched;
		if (reader && ids.length <= MAX_BATCHED_IDS) {
			const arrayIds = getIds(jobs.filter(({ members, jobId }) => members && !splitClusterId(jobId).cluster));
			const queueCommand = lister.queue.command(ids, args);
			const historyCommands = lister.history && arrayIds.length > 0 ? [lister.history.command(arrayIds, args)] : [];
			yield* reader.readWith(Effect.fnUntraced(function* (logCommand) {
				batched = yield* runBatch(provider, [
					queueCommand,
					logCommand,
					...historyCommands
				]);
				const result = stripLoginOutput(provider, batched.get(logCommand));
				if (result.failure === void 0 && result.exitCode === 0) return result.stdout;
				return yield* new ExternalError(describeFailure(result).error ?? "");
			}));
			if (!batched && historyCommands.length > 0) batched = yield* runBatch(provider, [queueCommand, ...historyCommands]);
		}
		const result = yield* pollProvider(provider, ids, hints, (invocation, command) => {
			const batchedResult = batched?.get(String(command));
			return batchedResult ? Effect.as(Effect.yieldNow, batchedResult) : run(invocation);
		});
		if (reader && ids.length > MAX_BATCHED_IDS && result.error === void 0) yield* reader.catchUp(0);
		return result;
	});
});
// src/domain/watch/remote-activity.ts
const SAMPLE_INTERVAL_SECONDS = 2;
const SAMPLE = `if [ -r /proc/self/stat ]; then echo @stat; cat /proc/[0-9]*/stat; echo @io; grep -H . /proc/[0-9]*/io; else echo @ps; LC_ALL=C ${joinShellWords(PS_COMMAND)}; fi`;
const ACTIVITY_SCRIPT = `exec 2>/dev/null; ${SAMPLE}; sleep ${SAMPLE_INTERVAL_SECONDS}; echo @next; ${SAMPLE}; true`;
function parseSample(text, rootPid, at) {
	const sections = splitSections(text);
	const getLines = (name) => sections.find(({ header }) => header[0] === name)?.lines ?? [];
	const processes = [...getLines("stat").flatMap((line) => parseProcStat(line) ?? []), ...parsePs(getLines("ps").join("\n"))];
	const ioLines = Map.groupBy(getLines("io"), (line) => Number(line.split("/")[2]));
	const getIo = (pid) => parseProcIo((ioLines.get(pid) ?? []).join("\n").replace(/^\/proc\/\d+\/io:/gm, ""));
	return {
		at,
		processes: selectProcessTree(processes, rootPid).map((usage) => ({
			...usage,
			io: getIo(usage.pid)
		}))
	};
}
function parseActivity(stdout, rootPid) {
	const [before, after] = stdout.split(/^@next$/m, 2).map((text, index) => parseSample(text, rootPid, index * SAMPLE_INTERVAL_SECONDS * 1e3));
	return before?.processes.length && after?.processes.length ? classifyActivity(before, after) : { state: "unmeasured" };
}
// src/services/watch/job-activity.ts
const QUIET_AFTER_MS = 1e3;
const createJobActivity = Effect.gen(function* () {
	const { settings } = yield* WatchSetup;
	const table = yield* ProcessTable;
	const clock = yield* createSteadyClock;
	const runCommand = yield* createProviderCommandRunner;
	function createRemoteProbe(provider, getPid) {
		let last;
		const getRecent = () => last && clock.now() - last.at < settings.minPollGapMs ? last : void 0;
		const getCachedActivity = (quietSince) => Effect.sync(() => quietSince < (getRecent()?.at ?? 0) ? last?.activity : void 0);
		return {
			getCachedActivity,
			measureActivity: Effect.fnUntraced(function* (quietSince) {
				const pid = getPid();
				if (pid !== void 0 && !getRecent() && clock.now() - quietSince >= QUIET_AFTER_MS) {
					const activity = yield* runCommand(provider, ACTIVITY_SCRIPT).pipe(Effect.map((stdout) => parseActivity(stdout, pid)), Effect.orElseSucceed(() => ({ state: "unmeasured" })));
					last = {
						at: clock.now(),
						activity
					};
				}
				return yield* getCachedActivity(quietSince);
			})
		};
	}
	return Effect.fnUntraced(function* (provider, getJob, getPrompt) {
		const pid = () => getJob().pid;
		const scope = yield* Effect.scope;
		const probe = provider.ssh === void 0 ? createActivityProbe({
			table,
			clock,
			scope,
			pid
		}) : createRemoteProbe(provider, pid);
		return Effect.fnUntraced(function* (isFresh, quietSince) {
			const job = getJob();
			if (job.pid === void 0 || hasEnded(job) || job.phase !== "running" || job.stale) return void 0;
			const activity = yield* isFresh ? probe.measureActivity(quietSince) : probe.getCachedActivity(quietSince);
			const prompt = getPrompt();
			return prompt !== void 0 && activity?.state !== "working" && clock.now() - quietSince >= QUIET_AFTER_MS ? {
				state: "prompt",
				prompt
			} : activity;
		});
	});
});
// src/services/watch/preset-output.ts
const INTERVAL_MS = 3e3;
const STARTUP_INTERVAL_MS = 1e3;
const STARTUP_MS = 6e4;
const MAX_CONCURRENT_READS = 4;
function toRequest({ getJob, lastUpdate }) {
	const { jobId, pid, phase } = getJob();
	return {
		jobId,
		pid,
		phase,
		cursor: lastUpdate?.cursor
	};
}
const createPresetOutput = Effect.gen(function* () {
	const { settings, providers } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const clock = yield* createSteadyClock;
	const signals = yield* Signals;
	const runCommand = yield* createProviderCommandRunner;
	const openActivity = yield* createJobActivity;
	function applyUpdate(follower, update) {
		const { text, gapBefore, writtenAt } = update;
		Object.assign(follower, {
			lastUpdate: update,
			readAt: clock.now(),
			readError: void 0
		});
		if (text === "") return;
		follower.lastOutputAt = Math.min(clock.now(), writtenAt === void 0 ? 1e400 : clock.fromWall(writtenAt));
		follower.buffer.publish({
			chunks: [{
				text,
				channel: "stdout",
				gapBefore
			}],
			writtenAt
		});
	}
	function reportError(follower, message) {
		if (follower.readError !== message) follower.buffer.report(`it cannot be read just now (${message})`);
		follower.readError = message;
	}
	function createReader(provider, query) {
		const followers = new Set();
		const readBatch = (batch) => Effect.gen(function* () {
			const requests = batch.map(toRequest);
			for (const follower of batch) follower.attemptedAt = clock.now();
			const stdout = yield* runCommand(provider, query.buildCommand(requests, provider.args ?? []));
			for (const [index, follower] of batch.entries()) applyUpdate(follower, query.parse(stdout, requests[index]));
			const incomplete = batch.filter(({ lastUpdate }) => lastUpdate?.needsReread);
			if (incomplete.length > 0) yield* readBatch(incomplete);
		}).pipe(Effect.catch(({ message }) => Effect.sync(() => batch.forEach((follower) => reportError(follower, message)))));
		const withLock = Semaphore.makeUnsafe(1).withPermits(1);
		const read = Effect.fnUntraced(function* (selected, maxAgeMs) {
			const cutoff = clock.now() - maxAgeMs;
			const isReadable = (follower) => followers.has(follower) && query.isReadable(toRequest(follower));
			yield* withLock(Effect.suspend(() => {
				const due = [...selected].filter((follower) => follower.attemptedAt <= cutoff && isReadable(follower));
				if (due.length === 0) return Effect.void;
				const batches = query.isBatched ? [[...followers].filter(isReadable)] : due.map((follower) => [follower]);
				return Effect.forEach(batches, readBatch, {
					concurrency: MAX_CONCURRENT_READS,
					discard: true
				});
			}));
		});
		return {
			followers,
			read,
			readAndPoll: Effect.gen(function* () {
				const isStarting = ({ getJob }) => clock.now() - clock.fromWall(getJob().startedAt) < STARTUP_MS;
				yield* Effect.sleep(followers.values().some(isStarting) ? STARTUP_INTERVAL_MS : INTERVAL_MS);
				const findChanged = () => followers.values().find(({ lastUpdate }) => lastUpdate?.needsPoll);
				const changedEarlier = findChanged();
				yield* read(followers, STARTUP_INTERVAL_MS / 2);
				yield* (findChanged() ?? changedEarlier)?.requestPoll ?? Effect.void;
			})
		};
	}
	const readers = new Map(providers.flatMap((provider) => provider.lister.output ? [[provider.id, createReader(provider, provider.lister.output)]] : []));
	const readLoops = yield* RcMap.make({ lookup: (providerId) => Effect.forkScoped(Effect.forever(logFailure(readers.get(providerId).readAndPoll))) });
	const pollAtExit = Effect.fnUntraced(function* (job, requestPoll) {
		if (job.pid === void 0 || hasEnded(job)) return;
		do
			yield* Effect.sleep(INTERVAL_MS);
		while (signals.isAlive(job.pid));
		yield* requestPoll;
	});
	return {
		supports: ({ lister }) => lister.output !== void 0 || lister.hasProcesses === true,
		readAfterPoll(provider) {
			const reader = readers.get(provider.id);
			return reader?.read(reader.followers, settings.minPollGapMs / 2) ?? Effect.void;
		},
		open: Effect.fnUntraced(function* (job, provider, requestPoll) {
			let latestJob = job;
			function getJob() {
				const stored = ledger.current().jobs.get(getJobKey(job));
				return latestJob = stored?.startedAt === job.startedAt ? stored : latestJob;
			}
			const follower = {
				getJob,
				buffer: createOutputBuffer(Effect.void),
				requestPoll,
				attemptedAt: -1e400,
				readAt: -1e400,
				lastOutputAt: clock.fromWall(job.startedAt)
			};
			const getActivity = yield* openActivity(provider, getJob, () => follower.lastUpdate?.prompt);
			const reader = readers.get(provider.id);
			const refresh = (maxAgeMs) => reader?.read([follower], maxAgeMs) ?? Effect.void;
			reader?.followers.add(follower);
			yield* Effect.addFinalizer(() => Effect.sync(() => reader?.followers.delete(follower)));
			if (isLocalProvider(provider)) yield* reader ? RcMap.get(readLoops, provider.id) : Effect.forkScoped(pollAtExit(job, requestPoll));
			yield* refresh(0);
			return {
				source: reader && follower.buffer.source,
				refresh,
				getReadAgeMs: () => clock.now() - follower.readAt,
				end(ending) {
					reader?.followers.delete(follower);
					follower.buffer.end(ending);
				},
				getActivity: (isFresh, quietSince = follower.lastOutputAt) => getActivity(isFresh, quietSince)
			};
		})
	};
});
var PresetOutput = class PresetOutput extends Context.Service()("longrun/PresetOutput") {
	static layer = Layer.effect(PresetOutput, createPresetOutput);
};
// src/services/watch/poller.ts
const IDLE_HEARTBEAT_MS = 6e4;
const SLEEP_DRIFT_MS = 9e4;
const createPoller = Effect.gen(function* () {
	const { settings, providers } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const presetOutput = yield* PresetOutput;
	const runPoll = yield* createPollRunner;
	const clock = yield* createSteadyClock;
	const fork = yield* FiberSet.makeRuntime();
	const reschedule = Latch.makeUnsafe();
	const pollers = providers.map((provider) => ({
		provider,
		withLock: Semaphore.makeUnsafe(1).withPermits(1),
		state: createPollState(clock.now()),
		nextPollAt: 1e400
	}));
	const findPoller = (id) => pollers.find(({ provider }) => provider.id === id);
	const applyEvent = (poller, event) => void (poller.state = reducePollState(poller.state, event));
	const applyAndReschedule = (selected, event) => Effect.sync(() => {
		for (const poller of selected) applyEvent(poller, event);
		if (selected.length > 0) reschedule.openUnsafe();
	});
	const selectPollers = (ids) => pollers.filter(({ provider }) => ids.includes(provider.id));
	const pollNow = Effect.fnUntraced(function* (poller) {
		const { provider } = poller;
		const startedAt = clock.now();
		applyEvent(poller, {
			type: "started",
			at: startedAt
		});
		const before = yield* ledger.read;
		const polledJobs = groupJobsByProvider(before).get(provider.id) ?? new Map();
		const hints = {
			banner: getProviderState(before, provider.id).banner,
			hasHistory: poller.state.hasHistory
		};
		const result = yield* runPoll(provider, [...polledJobs.values()], hints);
		const hasFailed = listClusterResults(result).some(({ absence }) => absence === "unproven");
		applyEvent(poller, {
			type: "finished",
			hasFailed,
			hasHistory: result.hasHistory
		});
		poller.latestPoll = {
			provider,
			polledJobs,
			result: {
				...result,
				isLong: isLongOutage(poller.state, settings)
			},
			at: yield* Clock.currentTimeMillis,
			durationMs: clock.now() - startedAt
		};
		yield* ledger.dispatch({
			type: "polled",
			poll: poller.latestPoll
		});
		if (result.error === void 0) fork(logFailure(presetOutput.readAfterPoll(provider)));
	});
	function pollWithin(poller, { timeoutMs, mayShare }, isForced) {
		const previousPoll = poller.latestPoll;
		return poller.withLock(Effect.gen(function* () {
			if (mayShare && poller.latestPoll !== previousPoll) return void 0;
			if (isForced) applyEvent(poller, {
				type: "requested",
				isForced
			});
			const delayMs = getEarliestPollAt(poller.state, poller.provider, settings) - clock.now();
			if (delayMs > timeoutMs) return delayMs;
			if (delayMs > 0) yield* Effect.sleep(delayMs);
			yield* pollNow(poller);
		}));
	}
	const settle = (callerBatch) => ledger.dispatch({
		type: "settled",
		polls: pollers.flatMap(({ latestPoll }) => latestPoll ?? []),
		callerBatch
	});
	const runRound = Effect.fnUntraced(function* (selected, request, isForced) {
		for (const poller of selected) applyEvent(poller, { type: "roundOpened" });
		yield* Effect.addFinalizer(() => applyAndReschedule(selected, { type: "roundClosed" }));
		const delays = yield* Effect.forEach(selected, (poller) => pollWithin(poller, request, isForced), { concurrency: "unbounded" });
		return {
			polls: selected.flatMap(({ latestPoll }) => latestPoll ?? []),
			deferred: selected.flatMap(({ provider }, index) => delays[index] ? {
				provider,
				delayMs: delays[index]
			} : []),
			conflicts: (yield* settle(request.callerBatch)).conflicts
		};
	}, Effect.scoped);
	let previousOffsetMs = 0;
	const runSchedulerTick = Effect.gen(function* () {
		reschedule.closeUnsafe();
		const wallOffsetMs = clock.toWall(0);
		if (wallOffsetMs - previousOffsetMs > SLEEP_DRIFT_MS) for (const poller of pollers) applyEvent(poller, { type: "systemResumed" });
		previousOffsetMs = wallOffsetMs;
		if (pollers.every(({ state }) => state.roundCount === 0)) yield* logFailure(settle());
		const jobsByProvider = groupJobsByProvider(ledger.current());
		for (const poller of pollers) {
			const { provider, state } = poller;
			poller.nextPollAt = getNextPollAt(state, {
				provider,
				jobs: [...jobsByProvider.get(provider.id)?.values() ?? []],
				isLoginRefused: getProviderState(ledger.current(), provider.id).refusal !== void 0,
				wallOffsetMs,
				settings
			});
		}
		const now = clock.now();
		const { due, later = [] } = Object.groupBy(pollers, ({ nextPollAt }) => nextPollAt <= now ? "due" : "later");
		if (due) fork(logFailure(runRound(due, {
			timeoutMs: 0,
			mayShare: true
		}, false)));
		const heartbeatMs = Math.max(settings.heartbeatMs, jobsByProvider.size > 0 ? 0 : IDLE_HEARTBEAT_MS);
		yield* Effect.timeoutOption(reschedule.await, Math.min(heartbeatMs, ...later.map((it) => it.nextPollAt - now)));
	});
	yield* Effect.forkScoped(Effect.forever(runSchedulerTick));
	return {
		poll: (ids, request) => runRound(selectPollers(ids), request, true),
		requestPoll: (id) => applyAndReschedule(selectPollers([id]), {
			type: "requested",
			isForced: false
		}),
		reschedule: Effect.asVoid(reschedule.open),
		refreshStaleProviders: Effect.suspend(() => {
			const jobsByProvider = groupJobsByProvider(ledger.current());
			const isStale = ({ provider, state: { request, createdAt, polledAt = createdAt } }) => !request && jobsByProvider.has(provider.id) && clock.now() - polledAt >= settings.requestStaleMs;
			return applyAndReschedule(pollers.filter(isStale), {
				type: "requested",
				isForced: false
			});
		}),
		addFollower: (id) => Effect.acquireRelease(applyAndReschedule(selectPollers([id]), { type: "followed" }), () => applyAndReschedule(selectPollers([id]), { type: "unfollowed" })),
		getPollTimes(id) {
			const { latestPoll, nextPollAt = 1e400 } = findPoller(id) ?? {};
			const isScheduled = Number.isFinite(nextPollAt);
			return {
				lastPollAt: latestPoll?.at,
				nextPollAt: isScheduled ? Math.round(clock.toWall(nextPollAt)) : void 0
			};
		},
		listAvailableProviders: () => pollers.flatMap(({ provider, latestPoll }) => latestPoll && isProviderAbsent(latestPoll) ? [] : provider)
	};
});
var Poller = class Poller extends Context.Service()("longrun/Poller") {
	static layer = Layer.effect(Poller, createPoller);
};
// src/services/watch/job-logs.ts
const MAX_FOLLOWED_LOGS = 64;
const IDLE_TIME_TO_LIVE_MS = 6e4;
const REFRESH_TIMEOUT_MS = 1500;
const STORED_LINES = {
	unrepeatable: 40,
	failed: 10
};
const MAX_STORED_LINE_CHARS = 300;
function createStoredSource(lines) {
	const buffer = createOutputBuffer();
	buffer.append({
		text: lines.map((line) => `${line}\n`).join(""),
		channel: "stdout"
	});
	return buffer.source;
}
const createJobLogs = Effect.gen(function* () {
	const { settings, providers } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const poller = yield* Poller;
	const presetOutput = yield* PresetOutput;
	const remoteLogs = yield* RemoteLogs;
	const openInputs = yield* createLogInputs;
	const clock = yield* Effect.clockWith(Effect.succeed);
	const openLogs = new Map();
	const requested = new Map();
	const findProvider = (job) => providers.find(({ id }) => id === job.provider);
	const findJob = (target) => findTargetJob(ledger.current(), target);
	const getLogId = memoize((job) => JSON.stringify([
		getJobKey(job),
		job.startedAt,
		job.sessionId,
		job.logs
	]));
	function hasOutput(job) {
		const provider = findProvider(job);
		if (provider === void 0 || job.seenAt === void 0) return false;
		return job.logs ? hasOwnLog(job) : presetOutput.supports(provider);
	}
	const storeLastLines = Effect.fnUntraced(function* (job, view) {
		const count = job.logs ? job.outcome === "failed" ? STORED_LINES.failed : 0 : STORED_LINES.unrepeatable;
		const { lineCount = 0 } = yield* view.facts;
		if (job.lastLines || count === 0 || lineCount === 0) return;
		const { lines } = yield* view.lines(Math.max(0, lineCount - count), lineCount);
		const stored = lines.map((line) => truncateText(line, MAX_STORED_LINE_CHARS));
		yield* logFailure(ledger.dispatch({
			type: "lastLinesRead",
			job,
			lines: stored
		}));
	});
	const openLog = Effect.fnUntraced(function* (id) {
		const { target, job } = requested.get(id);
		const provider = findProvider(job);
		const scope = yield* Effect.scope;
		const remote = job.logs && remoteLogs.get(provider.id);
		const storedLines = job.logs ? void 0 : job.lastLines;
		const merged = createMergedSource();
		const view = yield* Effect.orDie(openOutputView(merged.source, { startedAt: job.runStartedAt ?? job.startedAt }));
		const inputs = yield* openInputs(job);
		const preset = presetOutput.supports(provider) && !storedLines ? yield* presetOutput.open(job, provider, poller.requestPoll(provider.id)) : void 0;
		const presetSource = storedLines ? createStoredSource(storedLines) : preset?.source;
		let lastOutputAt;
		const recordOutputTime = (read) => {
			const { chunks, writtenAt = clock.currentTimeMillisUnsafe() } = read;
			if (chunks.some(({ text }) => text !== "")) lastOutputAt = Math.max(lastOutputAt ?? writtenAt, writtenAt);
			return read;
		};
		for (const input of presetSource ? [{ source: presetSource }] : inputs) yield* merged.add({
			...input,
			source: mapSourceReads(input.source, recordOutputTime)
		});
		const readAgain = (maxAgeMs) => Effect.all([
			remote?.catchUp(maxAgeMs) ?? Effect.void,
			preset?.refresh(maxAgeMs) ?? Effect.void,
			view.catchUp
		]);
		let isLoaded = false;
		const isNeeded = Latch.makeUnsafe(!remote || !target.job.members);
		const loading = yield* Effect.raceFirst(Effect.andThen(isNeeded.await, readAgain(1e400)), Latch.isOpen(isNeeded) ? Effect.never : Effect.andThen(inputs[0].awaitNextRead, view.catchUp)).pipe(Effect.map(() => void (isLoaded = true)), Effect.forkScoped);
		const awaitLoaded = Effect.asVoid(Effect.andThen(isNeeded.open, Fiber.await(loading)));
		yield* Effect.forkScoped(Effect.gen(function* () {
			const ending = yield* ledger.awaitValue((current) => getTargetEnding(current, target));
			yield* target.index === void 0 ? awaitLoaded : Fiber.await(loading);
			if (!hasEnded(job) && target.index === void 0) yield* readAgain(0);
			preset?.end(ending);
			yield* merged.end(ending);
			yield* view.drained;
			const ended = findJob(target);
			if (ended && target.index === void 0) yield* storeLastLines(ended, view);
		}));
		const getFacts = Effect.fnUntraced(function* (isFresh) {
			const isLive = getTargetEnding(ledger.current(), target) === void 0;
			const isLocal = isLocalProvider(provider);
			if (isFresh) {
				yield* isNeeded.open;
				const maxAgeMs = isLocal ? 0 : settings.minPollGapMs;
				const reading = isLive ? yield* Effect.forkIn(readAgain(maxAgeMs), scope) : loading;
				yield* Effect.timeoutOption(Fiber.await(reading), REFRESH_TIMEOUT_MS);
			}
			const facts = yield* view.facts;
			if (!isLoaded && !facts.lineCount) return { log: "loading" };
			const isMissing = !facts.lineCount && inputs.length > 0 && (yield* Effect.forEach(inputs, (input) => input.isMissing)).every(Boolean);
			const readAgeMs = remote?.getReadAgeMs() ?? (preset?.source && !isLocal ? preset.getReadAgeMs() : 0);
			const isUnobserved = isLive && readAgeMs > 2 * settings.minPollGapMs || !facts.lineCount && (facts.readError !== void 0 || !presetSource && inputs.length === 0);
			const quietSince = presetSource ? void 0 : view.quietSince();
			const activity = isLive && preset ? yield* preset.getActivity(isFresh, quietSince) : void 0;
			return {
				log: isMissing ? "missing" : presetSource || inputs.length > 0 ? "available" : "none",
				output: {
					...facts,
					activity,
					...isUnobserved ? {
						lineCount: void 0,
						lastOutputAt: void 0
					} : { lastOutputAt }
				}
			};
		});
		const log = {
			source: merged.source,
			view,
			awaitLoaded,
			getFacts
		};
		openLogs.set(id, log);
		yield* Effect.addFinalizer(() => Effect.sync(() => [openLogs, requested].forEach((map) => map.delete(id))));
		return log;
	});
	const logs = yield* RcMap.make({
		lookup: openLog,
		idleTimeToLive: IDLE_TIME_TO_LIVE_MS
	});
	const open = (target) => Effect.suspend(() => {
		const job = findJob(target);
		if (!job || !hasOutput(job)) return Effect.undefined;
		const id = getLogId(job);
		requested.set(id, {
			target,
			job
		});
		return RcMap.get(logs, id);
	});
	const getLogFacts = Effect.fnUntraced(function* (target, isFresh) {
		const job = findJob(target);
		if (!job) return {};
		if (!hasOutput(job)) return { log: !hasEnded(job) && findProvider(job)?.lister.hasLogs ? "not-started" : "none" };
		if (isFresh) return yield* Effect.scoped(Effect.flatMap(open(target), (log) => log?.getFacts(true) ?? Effect.succeed({})));
		return yield* openLogs.get(getLogId(job))?.getFacts(false) ?? Effect.succeed({ log: "loading" });
	});
	const holders = yield* FiberMap.make();
	yield* ledger.follow(Effect.gen(function* () {
		const running = listVisibleJobs(ledger.current()).filter((job) => !hasEnded(job) && hasOutput(job));
		running.sort((a, b) => Number(Boolean(a.logs)) - Number(Boolean(b.logs)) || b.startedAt - a.startedAt);
		const newest = running.slice(0, MAX_FOLLOWED_LOGS);
		const targets = [...newest.map((job) => ({ job })), ...newest.flatMap(listSampledMembers)];
		const followed = new Map(targets.slice(0, MAX_FOLLOWED_LOGS).map((target) => [getLogId(findJob(target)), target]));
		for (const [id] of Array.from(holders)) if (!followed.has(id)) yield* FiberMap.remove(holders, id);
		for (const [id, target] of followed) yield* FiberMap.run(holders, id, Effect.scoped(Effect.andThen(open(target), Effect.never)), { onlyIfMissing: true });
	}));
	return {
		open,
		hasOutput,
		getFacts: Effect.fnUntraced(function* (target, isFresh) {
			const job = findJob(target);
			if (!job?.memberLogs || hasEnded(job)) return yield* getLogFacts(target, isFresh);
			const targets = [target, ...listSampledMembers(job)];
			const concurrency = isFresh ? "unbounded" : 1;
			const [shown, ...members] = yield* Effect.forEach(targets, (it) => getLogFacts(it, isFresh), { concurrency });
			const sampled = members.flatMap(({ output }) => output ?? []);
			return {
				...shown,
				output: combineMemberFacts(job, shown?.output ?? {}, sampled)
			};
		})
	};
});
var JobLogs = class JobLogs extends Context.Service()("longrun/JobLogs") {
	static layer = Layer.effect(JobLogs, createJobLogs);
};
// src/services/watch/outbox-relay.ts
const LOG_TIMEOUT_MS = 15e3;
const RETRY_INTERVAL_MS = 6e4;
const MAX_NOTICE_TASKS = 1e3;
const CAUSES = {
	end: "ended",
	failure: "failure",
	limit: "time-limit",
	blocked: "blocked",
	outage: "outage"
};
const toNoticeTask = (id, job) => ({
	id,
	name: job?.name ?? job?.jobId,
	outcome: job?.outcome,
	exitCode: job?.exitCode
});
const createOutboxRelay = Effect.gen(function* () {
	const { host } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const logs = yield* JobLogs;
	const queue = yield* NotificationQueue;
	const sessions = yield* Sessions;
	const registry = yield* TaskRegistry;
	const checkExpectedEnd = yield* createExpectedEndCheck;
	const { isAlive } = yield* Signals;
	const relays = yield* FiberMap.make();
	const firstAttempts = new Map();
	const postedIds = new Set();
	const findJob = (key) => ledger.current().jobs.get(key) ?? ledger.getArchivedJob(key);
	const isInOutbox = (id) => ledger.current().outbox.some((entry) => entry.id === id);
	const listUnpostedWakes = () => ledger.current().outbox.filter(({ id, wake }) => wake && !postedIds.has(id));
	const checkFiniteWait = Effect.fnUntraced(function* (session) {
		for (const job of listAwaitedJobs(ledger.current())) {
			if (job.sessionId !== session) continue;
			const task = yield* registry.get(getJobKey(job));
			if (!task || (yield* Effect.flatMap(task.record, checkExpectedEnd))) return true;
		}
		return listUnpostedWakes().some(({ sessionId }) => sessionId === session);
	});
	const expectations = yield* FiberMap.make();
	const updateExpectations = Effect.gen(function* () {
		const waiting = new Set([...listAwaitedJobs(ledger.current()), ...listUnpostedWakes()].map((it) => it.sessionId));
		for (const [session] of Array.from(expectations)) if (!waiting.has(session)) yield* FiberMap.remove(expectations, session);
		for (const session of waiting) {
			const expectWake = Effect.andThen(queue.expectWake(SessionId(session), checkFiniteWait(session)), Effect.never);
			yield* FiberMap.run(expectations, session, Effect.scoped(expectWake), { onlyIfMissing: true });
		}
	});
	const readFinalLines = Effect.fnUntraced(function* (job) {
		const log = yield* logs.open({ job });
		if (!log) return { quoted: [] };
		yield* hasEnded(job) ? log.view.drained : Effect.andThen(log.awaitLoaded, log.getFacts(true));
		const { lineCount = 0, readError } = yield* log.view.facts;
		const { lines } = yield* log.view.lines(Math.max(0, lineCount - 300), lineCount);
		if (lines.length === 0) return {
			quoted: [],
			remark: readError && `Its log is not shown: ${readError}`
		};
		const { quoted, hasTraceback } = selectFinalLines(lines);
		const finding = hasTraceback && job.outcome !== "failed" ? ", and they end with a traceback" : "";
		return {
			quoted,
			remark: `Those are the last lines of ${getJobKey(job)}${finding}. job_inspect has more.`
		};
	}, Effect.scoped, Effect.timeoutOrElse({
		duration: LOG_TIMEOUT_MS,
		orElse: () => Effect.succeed({
			quoted: [],
			remark: "Its log could not be read in time."
		})
	}), Effect.catchDefect((defect) => Effect.as(Effect.logError(defect), {
		quoted: [],
		remark: void 0
	})));
	const createNotice = Effect.fnUntraced(function* (entry) {
		const { id, sessionId, urgency, topic, wake, headline, quoted, remarks, logOf, jobKeys } = entry;
		const job = logOf === void 0 ? void 0 : findJob(logOf);
		const final = job?.sessionId === sessionId ? yield* readFinalLines(job) : void 0;
		const tasks = jobKeys?.slice(0, MAX_NOTICE_TASKS).map((key) => toNoticeTask(key, findJob(key)));
		return {
			session: SessionId(sessionId),
			key: `watch:${id}`,
			urgency: urgency === "ending" ? urgency : "alert",
			wake,
			cause: topic ? CAUSES[topic] : urgency === "ending" ? "ended" : void 0,
			tasks,
			headline,
			quoted: [...quoted, ...final?.quoted ?? []],
			remarks: [...final?.remark ? [final.remark] : [], ...remarks]
		};
	});
	const postEntry = Effect.fnUntraced(function* (entry) {
		const isOwnerAlive = entry.host !== void 0 && isAlive(entry.host);
		if (!mayRelayEntry(entry, host, isOwnerAlive, yield* Clock.currentTimeMillis)) return false;
		if ((yield* sessions.getState(SessionId(entry.sessionId))) === "deleted") return false;
		const notice = yield* createNotice(entry);
		if (!isInOutbox(entry.id)) return false;
		const isStored = yield* queue.post(notice);
		postedIds.add(entry.id);
		yield* updateExpectations;
		return isStored;
	});
	const relayEntry = Effect.fnUntraced(function* (entry, firstAttempt) {
		yield* Effect.addFinalizer(() => Effect.sync(() => [firstAttempts, postedIds].forEach((ids) => ids.delete(entry.id))));
		while (isInOutbox(entry.id)) {
			if (yield* Effect.ensuring(postEntry(entry), firstAttempt.open)) yield* logFailure(ledger.dispatch({
				type: "relayed",
				entryId: entry.id
			}));
			if (isInOutbox(entry.id)) yield* Effect.sleep(RETRY_INTERVAL_MS);
		}
		yield* firstAttempt.open;
	}, Effect.scoped);
	const startRelays = Effect.gen(function* () {
		for (const entry of ledger.current().outbox) {
			if (firstAttempts.has(entry.id)) continue;
			const firstAttempt = Latch.makeUnsafe();
			firstAttempts.set(entry.id, firstAttempt);
			yield* FiberMap.run(relays, entry.id, relayEntry(entry, firstAttempt));
		}
	});
	const deliverTo = Effect.fnUntraced(function* (session) {
		yield* startRelays;
		for (const { id, sessionId } of ledger.current().outbox) if (sessionId === session) yield* firstAttempts.get(id)?.await ?? Effect.void;
	});
	yield* ledger.follow(Effect.andThen(updateExpectations, startRelays));
	yield* queue.beforeStep(({ session }) => deliverTo(session));
	return { deliverTo };
});
var OutboxRelay = class OutboxRelay extends Context.Service()("longrun/OutboxRelay") {
	static layer = Layer.effect(OutboxRelay, createOutboxRelay);
};
// src/services/watch/watches.ts
const GAP_TIMEOUT_MS = 3e3;
function selectLateJobs(poll, earlier, claimedAt) {
	const queue = poll.result.queue.entries().filter(([id, [row]]) => !earlier?.result.queue.has(id) && (row?.submittedAt ?? 0) <= claimedAt);
	return {
		...poll,
		result: {
			...poll.result,
			queue: new Map(queue)
		}
	};
}
const createWatches = Effect.gen(function* () {
	const { host } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const poller = yield* Poller;
	const queue = yield* NotificationQueue;
	const { generateId } = yield* Ids;
	const fork = yield* FiberSet.makeRuntime();
	const createRegistration = (options) => ({
		...options,
		batch: generateId().slice(0, 13),
		host
	});
	const listBatchJobs = ({ batch }) => [...ledger.current().jobs.values()].filter((job) => isInBatch(job, batch));
	const claimListed = Effect.fnUntraced(function* (polls, options) {
		const registration = createRegistration(options);
		yield* Effect.ensuring(ledger.dispatch({
			type: "claimed",
			polls,
			registration
		}), poller.reschedule);
		return listBatchJobs(registration);
	});
	const claimLater = Effect.fnUntraced(function* ({ polls, deferred }, options) {
		const claimedAt = yield* Clock.currentTimeMillis;
		if (options.wake) yield* queue.expectWake(SessionId(options.sessionId), Effect.succeed(true));
		yield* Effect.sleep(Math.max(...deferred.map(({ delayMs }) => delayMs)));
		const round = yield* poller.poll(deferred.map(({ provider }) => provider.id), {
			timeoutMs: GAP_TIMEOUT_MS,
			mayShare: true
		});
		const findEarlier = ({ provider }) => polls.find((poll) => poll.provider === provider);
		yield* claimListed(round.polls.map((poll) => selectLateJobs(poll, findEarlier(poll), claimedAt)), {
			...options,
			adopted: true
		});
	}, Effect.scoped);
	const countSelectedJobs = (isSelected) => Effect.map(ledger.listAllJobs, (jobs) => jobs.filter(isSelected).length);
	const watches = {
		register: Effect.fnUntraced(function* (requests, options) {
			const registration = createRegistration(options);
			yield* ledger.dispatch({
				type: "registered",
				requests,
				registration
			});
			const providerIds = [...new Set(listBatchJobs(registration).flatMap(getProviderIds))];
			const round = yield* poller.poll(providerIds, {
				timeoutMs: GAP_TIMEOUT_MS,
				callerBatch: registration.batch
			});
			const jobs = (yield* ledger.listAllJobs).filter((job) => isInBatch(job, registration.batch));
			return {
				...round,
				jobs
			};
		}),
		claim: Effect.fnUntraced(function* (providers, options) {
			const round = yield* poller.poll(providers.map(({ id }) => id), { timeoutMs: GAP_TIMEOUT_MS });
			if (round.deferred.length > 0) fork(logFailure(claimLater(round, options)));
			return {
				...round,
				jobs: yield* claimListed(round.polls, options)
			};
		}),
		refresh: Effect.fnUntraced(function* (providerIds) {
			const before = yield* ledger.read;
			const ids = [...groupJobsByProvider(before).keys()].filter((id) => providerIds?.includes(id) ?? true);
			return {
				...yield* poller.poll(ids, {
					timeoutMs: GAP_TIMEOUT_MS,
					mayShare: true
				}),
				changes: diffLedgers(before, ledger.current())
			};
		}),
		acknowledge: Effect.fnUntraced(function* (isSelected) {
			const count = yield* countSelectedJobs((job) => hasEnded(job) && !job.acked && isSelected(job));
			if (count === 0) return 0;
			const now = yield* Clock.currentTimeMillis;
			yield* ledger.dispatch({
				type: "acknowledged",
				isSelected
			});
			yield* ledger.updateArchive((shard) => acknowledgeJobs(shard, isSelected, now));
			return count;
		}),
		remove: Effect.fnUntraced(function* (isSelected) {
			const count = yield* countSelectedJobs(isSelected);
			yield* ledger.dispatch({
				type: "removed",
				isSelected
			});
			yield* ledger.updateArchive((shard) => removeJobs(shard, isSelected));
			return count;
		})
	};
	yield* (yield* Sessions).subscribe(({ type, session }) => type === "userSpoke" ? logFailure(watches.acknowledge((job) => job.sessionId === session)) : Effect.void);
	return watches;
});
var Watches = class Watches extends Context.Service()("longrun/Watches") {
	static layer = Layer.effect(Watches, createWatches);
};
// src/services/watch/adoption.ts
const MAX_COMMAND_CHARS = 65536;
const MAX_SUBSTITUTIONS = 100;
const AGE_TOLERANCE_MS = 2e3;
const maySubmit = (command) => command.length <= MAX_COMMAND_CHARS && /sbatch|bsub|qsub|tmux|nohup|setsid|workflow run/.test(command) && command.split("$(").length <= MAX_SUBSTITUTIONS;
const layer$3 = Layer.effectDiscard(Effect.gen(function* () {
	const { settings, providers } = yield* WatchSetup;
	if (!settings.adoptSubmissions) return;
	const watches = yield* Watches;
	const relay = yield* OutboxRelay;
	const hostJobs = yield* HostJobs;
	const sessions = yield* Sessions;
	const clock = yield* createSteadyClock;
	const runCommand = yield* createProviderCommandRunner;
	const fork = yield* FiberSet.makeRuntime();
	const steps = new Map();
	const loadParsers = yield* Effect.cached(Effect.promise(() => import("./submission.js")));
	const findDetachedProcesses = Effect.fnUntraced(function* ({ session, command, startedAt }, output) {
		const { LIST_PROCESSES_SCRIPT, findDetachedLaunches, selectDetachedPids } = yield* loadParsers;
		const isSandboxed = (yield* sessions.getSandboxMode(session)) !== "danger-full-access";
		const launches = findDetachedLaunches(command, providers).filter(({ provider }) => provider.ssh || !isSandboxed);
		return (yield* Effect.forEach(launches, ({ provider, calls }) => runCommand(provider, LIST_PROCESSES_SCRIPT).pipe(Effect.map((listing) => {
			const maxAgeMs = clock.now() - startedAt + AGE_TOLERANCE_MS;
			return selectDetachedPids(listing, calls, maxAgeMs, command.includes("$!") ? output : "").map((jobId) => ({
				jobId,
				providers: [provider],
				group: jobId
			}));
		}), Effect.catch((error) => Effect.as(logFailure(Effect.fail(error)), []))))).flat();
	});
	const adopt = Effect.fnUntraced(function* (call, output, hasSucceeded) {
		const { findSubmissions } = yield* loadParsers;
		const requests = [...hasSucceeded ? findSubmissions(call.command, output, providers) : [], ...yield* findDetachedProcesses(call, output)];
		if (requests.length === 0) return;
		yield* watches.register(requests, {
			sessionId: call.session,
			wake: true,
			adopted: true
		});
		yield* relay.deliverTo(call.session);
	});
	const adoptWhenEnded = Effect.fnUntraced(function* (call, jobId) {
		const source = (yield* hostJobs.all).find(({ id }) => id === jobId)?.output;
		if (!source) return;
		const { earlier, reads } = yield* source.open;
		const { output, hasSucceeded } = yield* Stream.runFold(Stream.concat(Stream.make(earlier), reads), () => ({
			output: "",
			hasSucceeded: false
		}), (state, { chunks, ending }) => ({
			output: (state.output + chunks.map(({ text }) => text).join("")).slice(-262144),
			hasSucceeded: ending?.outcome === "succeeded"
		}));
		yield* adopt(call, output, hasSucceeded);
	}, Effect.scoped);
	yield* sessions.subscribe((event) => Effect.sync(() => {
		if (event.type === "unloaded") steps.delete(event.session);
		if (event.type !== "shellReturned" || !maySubmit(event.command)) return;
		const { session, command, output, exitCode, jobId } = event;
		const step = steps.get(session) ?? {
			startedAt: clock.now(),
			adoptions: []
		};
		steps.set(session, step);
		const call = {
			session,
			command,
			startedAt: step.startedAt
		};
		if (jobId !== void 0) fork(logFailure(adoptWhenEnded(call, jobId)));
		else step.adoptions.push(fork(logFailure(adopt(call, output.slice(-262144), !exitCode))));
	}));
	yield* (yield* NotificationQueue).beforeStep(Effect.fnUntraced(function* ({ session }) {
		yield* Effect.yieldNow;
		const adoptions = steps.get(session)?.adoptions ?? [];
		steps.set(session, {
			startedAt: clock.now(),
			adoptions: []
		});
		yield* Fiber.awaitAll(adoptions);
	}));
}));
// src/services/watch/outage-alerts.ts
const layer$2 = Layer.effectDiscard(Effect.gen(function* () {
	const { providers } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const alerts = yield* Alerts;
	let raisedKeys = [];
	const showOutages = Effect.fnUntraced(function* (outages) {
		const keys = outages.map(({ key }) => key);
		for (const key of raisedKeys) if (!keys.includes(key)) yield* alerts.clear(key);
		raisedKeys = keys;
		for (const outage of outages) yield* alerts.raise(outage);
	});
	yield* Effect.addFinalizer(() => showOutages([]));
	yield* ledger.follow(Effect.suspend(() => showOutages(createOutageAlerts(ledger.current(), providers))));
}));
// src/domain/watch/pid-check.ts
const RESERVED_PIDS = 300;
const PF_KTHREAD = 2097152;
const PRINTS_PIDS = /\$[!$]|\$\{!\}|BASHPID|getpid|\b(?:pgrep|pidof|ps|jobs)\b/;
const findPrintedPids = (command, output) => PRINTS_PIDS.test(command) ? (output.slice(-65536).match(/\b\d{1,7}\b/g) ?? []).slice(-200) : [];
function getPidRejectionReason(pid, { stat, isSandboxed, wasPrintedInSandbox }) {
	const isKernelThread = (Number(stat?.slice(stat.lastIndexOf(")") + 2).split(" ")[6]) & PF_KTHREAD) !== 0;
	if (isSandboxed && (stat === void 0 || isKernelThread || wasPrintedInSandbox || Number(pid) < RESERVED_PIDS)) return "a pid from a sandboxed shell call names no process outside it, and the sandbox kills that process when the call returns. Start the command with run_in_background instead";
	return isKernelThread ? "it is a kernel thread" : void 0;
}
// src/services/watch/pid-guard.ts
const createPidGuard = Effect.gen(function* () {
	const sessions = yield* Sessions;
	const fs = yield* FileSystem.FileSystem;
	const { platform } = yield* Environment;
	const printedPids = new Map();
	const checkSandboxed = (session) => Effect.map(sessions.getSandboxMode(session), (mode) => mode !== "danger-full-access");
	yield* sessions.subscribe(Effect.fnUntraced(function* (event) {
		if (event.type === "unloaded") printedPids.delete(event.session);
		const pids = event.type === "shellReturned" ? findPrintedPids(event.command, event.output) : [];
		if (pids.length === 0 || !(yield* checkSandboxed(event.session))) return;
		printedPids.set(event.session, [...printedPids.get(event.session) ?? [], ...pids].slice(-1e3));
	}));
	return { getRejectionReason: Effect.fnUntraced(function* (session, pid) {
		if (platform !== "linux") return void 0;
		return getPidRejectionReason(pid, {
			stat: yield* Effect.orElseSucceed(fs.readFileString(`/proc/${pid}/stat`), () => void 0),
			isSandboxed: yield* checkSandboxed(session),
			wasPrintedInSandbox: printedPids.get(session)?.includes(pid) ?? false
		});
	}) };
});
var PidGuard = class PidGuard extends Context.Service()("longrun/PidGuard") {
	static layer = Layer.effect(PidGuard, createPidGuard);
};
// src/services/watch/time-limits.ts
const CHECK_INTERVAL_MS = 3e3;
const listLimitedJobs = (ledger) => [...ledger.jobs.values()].filter(({ timeLimit, overrunEndAt, logs }) => timeLimit && logs && overrunEndAt === void 0);
const layer$1 = Layer.effectDiscard(Effect.gen(function* () {
	const ledger = yield* WatchLedger;
	const logs = yield* JobLogs;
	let exceededSinceByKey = new Map();
	yield* Effect.gen(function* () {
		yield* ledger.awaitValue((current) => listLimitedJobs(current)[0]);
		yield* Effect.sleep(CHECK_INTERVAL_MS);
		const now = yield* Clock.currentTimeMillis;
		const previous = exceededSinceByKey;
		exceededSinceByKey = new Map();
		for (const job of listLimitedJobs(ledger.current())) {
			const { output } = yield* logs.getFacts({
				job,
				index: job.timeLimit.member
			}, false);
			const etaMs = output?.lineCount === void 0 ? void 0 : output.progress?.etaMs;
			const key = getJobKey(job);
			const { exceededSince, isConfirmed } = stepOverrunCheck(previous.get(key), job.timeLimit, etaMs, now);
			exceededSinceByKey.set(key, exceededSince);
			if (isConfirmed) yield* logFailure(ledger.dispatch({
				type: "overrunPredicted",
				job,
				endAt: now + etaMs
			}));
		}
	}).pipe(logFailure, Effect.forever, Effect.forkScoped);
}));
// src/domain/watch/views.ts
const COLORS = {
	failed: "#ef4444",
	running: "#ec4899",
	unknown: "#f59e0b",
	done: "#22c55e"
};
const MARK_PRECEDENCE = [
	"failed",
	"running",
	"unknown",
	"done"
];
const getDocumentedState = (job) => isUnlisted(job) ? encodeStatus("unlisted", "watch") : job.state;
function summarizeJob(job) {
	const { jobId, provider, outcome, stat, reason, exitCode, name, stale } = job;
	return {
		jobId,
		provider,
		state: getDocumentedState(job),
		listed: job.seenAt === void 0 ? false : void 0,
		outcome,
		stat,
		reason,
		exitCode,
		name,
		members: formatMemberCounts(job),
		stale: stale && {
			since: stale.since,
			error: stale.error
		}
	};
}
function computeSessionMarks(jobs) {
	const unacknowledged = jobs.filter((job) => !job.acked && !isTentative(job));
	return Object.fromEntries([...Map.groupBy(unacknowledged, (job) => job.sessionId)].map(([sessionId, own]) => {
		const states = new Set(own.map((job) => isFailure(job.outcome) ? "failed" : getDocumentedState(job)));
		return [sessionId, {
			state: MARK_PRECEDENCE.find((state) => states.has(state)),
			jobs: own.map(summarizeJob)
		}];
	}));
}
function getPhase(job) {
	if (hasEnded(job)) return "ended";
	if (isUnlisted(job)) return "unlisted";
	if (job.state === "unknown") return "unknown";
	if (job.missingSince !== void 0 && !job.members) return "accounting";
	return job.phase === "waiting" ? "pending" : job.phase === "blocked" ? "blocked" : "running";
}
function getUnknownReason({ phase, doubt, seenAt, outcome }) {
	if (phase === "left") return seenAt === void 0 ? "never-listed" : "no-longer-listed";
	if (doubt === void 0) return seenAt === void 0 && outcome === void 0 ? "not-listed-yet" : void 0;
	return phase === "odd" ? "unrecognised-state" : seenAt === void 0 ? "never-listed" : "ambiguous-listing";
}
function toTaskRecord(job, live = {}) {
	const { output, log, lastPollAt, nextPollAt, isProcess, localPid } = live;
	const { jobId, provider, state, members, stale } = summarizeJob(job);
	const id = getJobKey(job);
	const phase = getPhase(job);
	const record = {
		id,
		kind: "watch",
		session: SessionId(job.sessionId),
		label: job.name ?? jobId,
		...getRunInterval(job),
		ending: toEnding(job),
		phase: phase === "unlisted" ? phase : phase === "pending" || phase === "blocked" ? "pending" : void 0,
		stale,
		errorLine: job.outcome === "succeeded" ? void 0 : findErrorLine(job.lastLines ?? []),
		...output,
		watch: {
			provider,
			jobId,
			state,
			phase,
			rawState: job.stat,
			reason: job.reason,
			unknownReason: getUnknownReason(job),
			failedStep: job.failedStep,
			note: job.note,
			members,
			memberGroups: job.members,
			memberIdTemplate: job.memberLogs && getJobKey({
				provider,
				jobId: formatMemberId(jobId, "{}")
			}),
			queuedMs: job.queuedMs,
			expectedStartAt: job.expectedStartAt,
			expectedEndAt: output?.progress?.etaMs === void 0 ? getExpectedEndAt(job) : void 0,
			timeLimitAt: job.timeLimit?.at,
			acknowledged: job.acked,
			log,
			lastPollAt,
			nextPollAt,
			isProcess,
			localPid
		}
	};
	if (job.acked || !record.ending) return record;
	const cause = record.ending.outcome === "cancelled" ? "failed" : record.ending.outcome;
	return {
		...record,
		attention: {
			cause,
			at: job.endedAt ?? job.startedAt
		}
	};
}
// src/services/watch/job-output.ts
const MAX_CONCURRENT_OPENS = 8;
const yieldAfterBatch = (count) => count % MAX_CONCURRENT_OPENS === 0 ? Effect.yieldNow : Effect.void;
function createEarlierRunFilter(job) {
	let isChecked = hasOwnLog(job);
	return (read) => {
		if (isChecked || read.chunks.length === 0) return read;
		isChecked = true;
		return (read.writtenAt ?? 1e400) < (job.submittedAt ?? job.startedAt) ? {
			...read,
			chunks: []
		} : read;
	};
}
function createErrorFilter() {
	let previousError;
	return (read) => {
		const error = read.readError?.replace(/\d+/g, "0");
		const isRepeat = error !== void 0 && error === previousError;
		if (error !== void 0 || read.chunks.length > 0) previousError = error;
		return isRepeat ? {
			...read,
			readError: void 0
		} : read;
	};
}
const createJobOutput = Effect.gen(function* () {
	const ledger = yield* WatchLedger;
	const poller = yield* Poller;
	const logs = yield* JobLogs;
	const remoteLogs = yield* RemoteLogs;
	const openInputs = yield* createLogInputs;
	const open = Effect.fnUntraced(function* (target) {
		const scope = yield* Effect.scope;
		const findJob = () => findTargetJob(ledger.current(), target) ?? target.job;
		const merged = createMergedSource();
		const filterErrors = createErrorFilter();
		const withOpenPermit = Semaphore.makeUnsafe(MAX_CONCURRENT_OPENS).withPermits(1);
		const followedPaths = new Set();
		const closedPaths = new Set();
		const memberEnds = new Map();
		const allOpened = Latch.makeUnsafe(true);
		let openingCount = 0;
		const followLog = Effect.fnUntraced(function* (job, fromStart, index) {
			const member = index === void 0 ? void 0 : job.jobId;
			const catchUps = [];
			const inputs = yield* openInputs(job, fromStart && hasOwnLog(job));
			const presetLog = job.logs ? void 0 : yield* logs.open(target);
			for (const input of presetLog ? [presetLog] : inputs) {
				const filtered = mapSourceReads(mapSourceReads(input.source, createEarlierRunFilter(job)), filterErrors);
				const source = { open: Effect.tap(filtered.open, ({ catchUp }) => Effect.sync(() => catchUp && catchUps.push(catchUp))) };
				yield* withOpenPermit(Effect.andThen(Effect.yieldNow, merged.add({
					...input,
					source,
					member
				})));
			}
			if (--openingCount === 0) allOpened.openUnsafe();
			if (index === void 0) return yield* Effect.never;
			yield* memberEnds.get(index)?.await ?? Effect.void;
			yield* Effect.all([...inputs.map((input) => input.awaitNextRead).slice(0, 1), ...catchUps], { discard: true });
		}, Effect.scoped);
		const withFollowLock = Semaphore.makeUnsafe(1).withPermits(1);
		const followNewLogs = Effect.fnUntraced(function* (fromStart) {
			const job = findJob();
			const withOutput = (job.memberLogs ? [...getMemberJobs(job)] : [[void 0, job]]).filter(([, unit]) => unit.logs ?? logs.hasOutput(unit));
			let changeCount = 0;
			const sharedPaths = new Set(job.memberLogs?.flatMap(({ indexes, patterns }) => /\D/.test(indexes) ? patterns.join("\0") : []));
			for (const [index, unit] of withOutput) {
				const paths = unit.logs?.join("\0") ?? "";
				if (index !== void 0 && hasEnded(unit)) {
					memberEnds.get(index)?.openUnsafe();
					if (memberEnds.delete(index)) yield* yieldAfterBatch(++changeCount);
				}
				const isRequeued = !hasEnded(unit) && closedPaths.delete(paths);
				if (followedPaths.has(paths) && !isRequeued) continue;
				if (index !== void 0 && !hasEnded(unit)) memberEnds.set(index, Latch.makeUnsafe());
				followedPaths.add(paths);
				openingCount++;
				allOpened.closeUnsafe();
				const following = followLog(unit, fromStart, sharedPaths.has(paths) ? void 0 : index);
				yield* Effect.forkIn(Effect.map(following, () => closedPaths.add(paths)), scope);
				yield* yieldAfterBatch(++changeCount);
			}
		}, withFollowLock);
		const readRemoteLogs = Effect.fnUntraced(function* (maxAgeMs) {
			yield* allOpened.await;
			yield* remoteLogs.get(findJob().provider)?.catchUp(maxAgeMs) ?? Effect.void;
		});
		const loadLogs = Effect.andThen(followNewLogs(false), readRemoteLogs(1e400));
		const hadEnded = getTargetEnding(ledger.current(), target) !== void 0;
		const followToEnd = Effect.gen(function* () {
			yield* ledger.follow(followNewLogs(true));
			yield* ledger.awaitValue((current) => getTargetEnding(current, target) ?? (findJob().candidates ? void 0 : true));
			yield* poller.addFollower(findJob().provider);
			const ending = yield* ledger.awaitValue((current) => getTargetEnding(current, target));
			yield* followNewLogs(true);
			yield* readRemoteLogs(hadEnded ? 1e400 : 0);
			yield* (findJob().logs ? void 0 : yield* logs.open(target))?.view.drained ?? Effect.void;
			yield* merged.end(ending);
		}).pipe(Effect.scoped);
		if (findJob().memberLogs) {
			const subscription = yield* merged.source.open;
			yield* Effect.forkScoped(Effect.andThen(loadLogs, followToEnd));
			return subscription;
		}
		yield* (yield* logs.open(target))?.awaitLoaded ?? Effect.void;
		yield* loadLogs;
		yield* hadEnded ? followToEnd : Effect.forkScoped(followToEnd);
		return yield* merged.source.open;
	});
	return (target) => ({ open: open(target) });
});
// src/services/watch/watch-tasks.ts
const MAX_RESTORABLE_JOBS = 50;
const PUTS_PER_YIELD = 200;
const createWatchTasks = Effect.gen(function* () {
	const { providers } = yield* WatchSetup;
	const ledger = yield* WatchLedger;
	const poller = yield* Poller;
	const watches = yield* Watches;
	const logs = yield* JobLogs;
	const getOutput = yield* createJobOutput;
	const cachedRecords = new WeakMap();
	const dismissed = new Map();
	const getRecord = Effect.fnUntraced(function* (target, lastKnown, isFresh) {
		const { log, output } = yield* logs.getFacts(target, isFresh);
		const job = findTargetJob(ledger.current(), target) ?? lastKnown;
		const pollTimes = hasEnded(job) ? void 0 : poller.getPollTimes(getProviderIds(job)[0]);
		const provider = providers.find(({ id }) => id === job.provider);
		const isProcess = provider?.lister.hasProcesses;
		const localPid = isProcess && provider.ssh === void 0 ? job.pid : void 0;
		const createRecord = () => toTaskRecord(job, {
			log,
			output,
			...pollTimes,
			isProcess,
			localPid
		});
		if (output) return createRecord();
		const signature = `${log} ${pollTimes?.lastPollAt} ${pollTimes?.nextPollAt}`;
		if (cachedRecords.get(job)?.signature !== signature) cachedRecords.set(job, {
			signature,
			record: createRecord()
		});
		return cachedRecords.get(job).record;
	});
	const dismissJob = Effect.fnUntraced(function* (job) {
		const key = getJobKey(job);
		dismissed.set(key, findCurrentJob(ledger.current(), job) ?? job);
		if (dismissed.size > MAX_RESTORABLE_JOBS) dismissed.delete(dismissed.keys().next().value);
		yield* watches.remove((other) => getJobKey(other) === key);
	});
	const restoreJob = Effect.fnUntraced(function* (job) {
		yield* ledger.dispatch({
			type: "restored",
			job
		});
		dismissed.delete(getJobKey(job));
		yield* poller.reschedule;
	});
	function createTask(target, job = target.job) {
		const key = getJobKey(job);
		const unresolvedKey = getJobKey({
			provider: "?",
			jobId: job.givenId ?? job.jobId
		});
		const useView = (use, fallback) => Effect.scoped(Effect.flatMap(logs.open(target), (log) => log ? use(log.view) : Effect.succeed(fallback)));
		const mayHaveOutput = providers.some(({ id, lister }) => getProviderIds(job).includes(id) && (lister.hasLogs ?? lister.output));
		return {
			cachedRecord: getRecord(target, job, false),
			record: getRecord(target, job, true),
			...logs.hasOutput(job) && {
				lines: (...range) => useView((view) => view.lines(...range), {
					first: 0,
					lines: []
				}),
				timeline: useView((view) => view.timeline, {
					startAt: job.startedAt,
					spanMs: 1e3,
					amounts: []
				})
			},
			...mayHaveOutput && {
				output: getOutput(target),
				reportProgress: (report) => useView((view) => view.reportProgress(report), void 0)
			},
			refresh: Effect.asVoid(watches.refresh(getProviderIds(job))),
			dismiss: target.index === void 0 ? dismissJob(job) : void 0,
			acknowledge: Effect.asVoid(watches.acknowledge((other) => getJobKey(other) === key)),
			aliases: job.givenId === void 0 ? [job.jobId] : [job.jobId, job.givenId],
			previousId: ledger.current().jobs.has(unresolvedKey) ? void 0 : unresolvedKey,
			survivesRestart: true
		};
	}
	function findTarget(id, isVisible) {
		const named = providers.find((provider) => id.startsWith(`${provider.id}:`));
		const givenId = named ? id.slice(named.id.length + 1) : id;
		const findJob = (provider, jobId) => {
			const key = getJobKey({
				provider,
				jobId
			});
			const job = ledger.current().jobs.get(key) ?? ledger.getArchivedJob(key);
			return job && (named !== void 0 || isVisible(job)) ? job : void 0;
		};
		for (const { id: provider, lister } of named ? [named] : providers) {
			const jobId = lister.canonicalizeId(givenId) ?? givenId;
			const job = findJob(provider, jobId);
			if (job) return { job };
			const { id: localId, cluster } = splitClusterId(jobId);
			const { id: arrayId, indexes } = splitMemberId(localId);
			const array = indexes && findJob(provider, cluster === void 0 ? arrayId : `${arrayId};${cluster}`);
			if (array) return {
				job: array,
				index: expandIndexes(indexes)[0]
			};
		}
		const unresolved = ledger.current().jobs.get(getJobKey({
			provider: "?",
			jobId: givenId
		}));
		return unresolved && isVisible(unresolved) ? { job: unresolved } : void 0;
	}
	const resolve = Effect.fnUntraced(function* (id, session) {
		const isVisible = (job) => session === void 0 || job.sessionId === session;
		const dismissedJob = dismissed.get(id);
		const target = findTarget(id, isVisible);
		if (!target) {
			if (!dismissedJob || session !== void 0) return void 0;
			return {
				record: Effect.succeed(toTaskRecord(dismissedJob)),
				restore: restoreJob(dismissedJob)
			};
		}
		if (!isVisible(target.job)) return yield* new AccessError(`${id} is watched by another session.`);
		const job = findTargetJob(ledger.current(), target);
		if (!job) return yield* new NotFoundError(`${getJobKey(target.job)} has no member ${target.index}.`);
		const task = createTask(target, job);
		const awaitEnd = Effect.andThen(ledger.awaitValue((current) => getTargetEnding(current, target)), task.cachedRecord);
		return {
			...task,
			awaitEnd
		};
	});
	const { put, remove } = yield* (yield* TaskRegistry).openProvider({ resolve });
	const signatures = new Map();
	yield* ledger.follow(Effect.gen(function* () {
		const current = ledger.current();
		const leaving = new Set(selectJobsToArchive(current));
		let putCount = 0;
		for (const [key, job] of current.jobs) {
			if (isTentative(job) || leaving.has(job) && !signatures.has(key)) continue;
			const { sessionId, startedAt, state, phase, outcome, acked, stale, lastLines } = job;
			const signature = [
				sessionId,
				startedAt,
				state,
				phase,
				outcome,
				acked,
				!stale,
				!lastLines,
				logs.hasOutput(job)
			].join();
			if (signatures.get(key) === signature) continue;
			signatures.set(key, signature);
			yield* put(createTask({ job }));
			if (++putCount % PUTS_PER_YIELD === 0) yield* Effect.yieldNow;
		}
		for (const key of signatures.keys()) if (!current.jobs.has(key) && signatures.delete(key)) yield* remove(key);
	}));
	return { getRecord: (job, isFresh) => getRecord({ job }, job, isFresh) };
});
var WatchTasks = class WatchTasks extends Context.Service()("longrun/WatchTasks") {
	static layer = Layer.effect(WatchTasks, createWatchTasks);
};
// src/services/watch/layer.ts
const layer = Layer.mergeAll(layer$3, WatchTasks.layer, layer$1, layer$2).pipe(Layer.provideMerge(Layer.mergeAll(OutboxRelay.layer, Watches.layer, PidGuard.layer)), Layer.provideMerge(JobLogs.layer), Layer.provideMerge(Poller.layer), Layer.provideMerge(Layer.merge(RemoteLogs.layer, PresetOutput.layer)), Layer.provideMerge(WatchLedger.layer));
// src/plugin/rows/watch/guidance.ts
const createPromptSection = (adoptsSubmissions) => ({
	name: "plugin:dsh-job-watch",
	orderOffset: 46,
	text: "After submitting a job to a scheduler or another host, register it with job_watch" + (adoptsSubmissions ? " unless a notice says it is watched" : "") + ". Never poll for it."
});
const skill = {
	name: "job-watch",
	description: "Follow cluster, CI and remote jobs with job_watch.",
	content: `# Watching jobs outside DSH

Run local work with run_in_background. DSH's default sandbox kills whatever a shell call leaves behind when it returns,
and pids printed there mean nothing outside it. job_watch is for work that something else keeps alive: a scheduler, a CI
service, another host, or a process that the user started.

1. Submit the job. After sbatch, bsub or qsub, a notice may say that it is watched already.
2. Otherwise call job_watch with jobIds. Register an array by its bare id, a job on another Slurm cluster as
   ID;CLUSTER, and a GitHub Actions run by its URL. For a process, give provider "pid". Register a watched job again to
   add a note or an ETA. The action list names the providers, and refresh polls first.
3. Put the next step in note, since it comes back with the ending, perhaps hours later.
4. End your turn. Waiting costs nothing, and you are woken. job_wait waits inside the turn instead.

Give etaMinutes only from evidence, such as an earlier run. Report the expected time that the tool prints, or say that
there is none.

## Reading the result

| You see | It means |
|---|---|
| succeeded, failed, cancelled | The provider said so. The raw state and exit code follow. |
| ended with an unknown outcome | It is no longer listed. Check its last lines or results before you call it a success. |
| not listed yet | No provider has listed the id so far. |
| not found, does not exist | Check the id and the provider. |
| STALE | The provider is not answering. The state is its last answer, and the job may well be running. |
| will never start, is blocked | It stays queued until someone changes, releases or cancels it. |
| not expected to finish within its time limit | The ETA in its log is past the limit. There is still time to act. |

An array, or the ids of one call, wake you at the first failure and when all have ended. Failed members are given as
--array=..., ready to submit again. Register jobs in separate calls to hear of each by itself.

## Logs

job_inspect with a watched job's id shows its screen and progress, and job_monitor with its id wakes you on a pattern
such as loss=nan. A monitor on a Slurm array reads every member's log. Inspect one member as ID_INDEX.

## On another host, or with full access

Only there do tmux, nohup and setsid outlive the call. They are usually watched automatically. A tmux session vanishes
when its command ends, so keep its exit status and last lines with:

    tmux new -d -s NAME 'COMMAND' \\; set -t NAME remain-on-exit on

## When a provider is missing or refused

Hosts and commands come only from the user's config, in the job-watch row. Suggest an entry such as
providers: [{ id: hpc, preset: slurm, ssh: login1 }]. After a refused ssh login polling stops, because repeated failures
lock accounts: ask the user to restore the login, and only then refresh.
`
};
// src/domain/watch/report.ts
const MAX_JOBS_LISTED = 50;
function describeEndOrEta(job, record, now, formatTime) {
	const { ending, progress, watch } = record;
	if (ending) return job.seenAt === void 0 ? describeEnd(job, ending) : `finished: ${describeEnd(job, ending)}`;
	if (job.doubt !== void 0) return `${job.seenAt === void 0 ? "not found" : "state unknown"}: ${job.doubt}`;
	if (watch?.phase === "blocked") return describeBlock(job);
	if (watch?.phase === "accounting") return "has left the queue, and accounting has no outcome yet";
	if (progress?.etaMs !== void 0) return `expected at ${formatTime(now + progress.etaMs)}, ETA ${formatElapsed(progress.etaMs)} from its log`;
	const endAt = watch?.expectedEndAt;
	if (endAt === void 0) return job.etaMinutes ? `expected to run for ${job.etaMinutes} min` : "no ETA";
	if (endAt < now) return `overdue by ${formatElapsed(now - endAt)}`;
	const isPastLimit = endAt > (watch?.timeLimitAt ?? 1e400);
	return `expected at ${formatTime(endAt)}, in ${Math.ceil((endAt - now) / 6e4)} min${isPastLimit ? ", which is after its time limit" : ""}`;
}
function describeJob(job, record, now, formatTime) {
	const { jobId, provider, stat, reason, name, stale } = job;
	const state = job.state === "running" ? isUnlisted(job) ? "not listed yet" : record.phase ?? job.state : job.state;
	const heading = appendParenthetical(`${formatId(jobId)} [${provider}] ${state}`, [stat, reason]);
	return joinParts([
		joinParts([heading, name && quoteText(name, 80)], " "),
		record.watch?.members,
		...describeMemberFailures(job),
		describeEndOrEta(job, record, now, formatTime),
		...record.ending ? [] : describeSchedule(record.watch, now),
		job.detail && quoteText(job.detail, 200),
		stale && `STALE for ${formatElapsed(now - stale.since)}: ${quoteText(stale.error, 200)}`,
		job.note && `note: ${job.note}`
	], "; ");
}
const describePollErrors = (polls) => [...new Set(polls.filter((poll) => !isProviderAbsent(poll)).flatMap(({ provider, result }) => listClusterResults(result).flatMap(({ error, warning, cause }) => {
	const pause = cause === "login" ? " Polling has stopped until the user restores the login and you refresh." : "";
	return error ?? warning ? `${provider.id}: ${error ?? warning}${pause}` : [];
})))];
const getRank = (job) => job.acked ? 4 : isFailure(job.outcome) ? 0 : job.state === "unknown" ? 1 : hasEnded(job) ? 3 : 2;
function selectListedJobs(jobs) {
	const sorted = Object.values(Object.groupBy(jobs, getRank)).flat();
	return {
		listed: sorted.slice(0, MAX_JOBS_LISTED),
		omitted: sorted.slice(MAX_JOBS_LISTED)
	};
}
function reportJobs(records, omitted, now, formatTime) {
	const lines = [...records].map(([job, record]) => describeJob(job, record, now, formatTime));
	if (omitted.length > 0) lines.push(`And ${omitted.length} more: ${formatJobCounts(omitted)}. jobIds selects among them.`);
	const lacksEta = ([job, { progress }]) => job.state === "running" && job.etaMinutes === void 0 && progress?.etaMs === void 0;
	if (records.entries().some(lacksEta)) lines.push("For an ETA, measure the progress in the job's log, and register it again with etaMinutes.");
	return lines;
}
// src/plugin/rows/watch/routes.ts
const AckBody = Schema.Struct({ sessionId: Schema.NonEmptyString });
const listSessionMarks = WatchLedger.use(({ listAllJobs }) => listAllJobs.pipe(Effect.map(computeSessionMarks), Effect.tap(Effect.yieldNow)));
const getState = Effect.gen(function* () {
	const { settings } = yield* WatchSetup;
	const sessions = yield* listSessionMarks;
	const ledger = (yield* WatchLedger).current();
	return {
		colors: COLORS,
		sessions,
		pollMinutes: settings.pollMinutes,
		lastPollAt: ledger.lastPollAt ?? null,
		lastPollOk: ledger.lastPollOk ?? null,
		lastPollMs: ledger.lastPollMs ?? null,
		providers: (yield* Poller).listAvailableProviders().map(({ id, label }) => ({
			id,
			label
		}))
	};
});
const refreshProviders = Effect.gen(function* () {
	const startedAt = yield* Clock.currentTimeMillis;
	const { polls, deferred, changes } = yield* (yield* Watches).refresh();
	return {
		ok: polls.every(({ result }) => result.error === void 0),
		reason: polls.length === 0 ? "nothing is watched" : deferred.length > 0 ? "minPollGapSeconds" : "refresh",
		ms: Math.max(0, (yield* Clock.currentTimeMillis) - startedAt),
		changes,
		errors: [...describePollErrors(polls), ...(yield* WatchSetup).configErrors],
		providers: polls.map(({ provider, result }) => ({
			id: provider.id,
			seen: result.queue.size
		})),
		state: yield* getState
	};
});
const registerRoutes = Effect.gen(function* () {
	const poller = yield* Poller;
	const watches = yield* Watches;
	yield* registerRoute("/api/job-watch/state", { GET: () => Effect.tap(getState, poller.refreshStaleProviders) });
	yield* registerRoute("/api/job-watch/refresh-stale", { GET: () => Effect.as(poller.refreshStaleProviders, { ok: true }) });
	yield* registerRoute("/api/job-watch/refresh", { POST: () => refreshProviders });
	yield* registerRoute("/api/job-watch/ack", { POST: ({ body }) => body(AckBody).pipe(Effect.flatMap(({ sessionId }) => watches.acknowledge((job) => job.sessionId === sessionId)), Effect.map((cleared) => ({
		ok: true,
		cleared
	}))) });
});
// src/plugin/rows/watch/actions.ts
const listWarnings = ({ polls, deferred }) => [...describePollErrors(polls).map((error) => `Warning: ${quoteText(error, 600)}`), ...deferred.map(({ provider, delayMs }) => `${provider.id} was asked moments ago, and will be asked again in ${formatElapsed(delayMs)}.`)];
const describeProviders = Effect.gen(function* () {
	const ids = (yield* Poller).listAvailableProviders().map(({ id }) => id);
	return [ids.length > 0 ? `Providers: ${ids.join(", ")}.` : "No provider is available. The user can add one to the config of the job-watch row.", ...(yield* WatchSetup).configErrors];
});
const isSameName = (a, b) => normalizeJobId(a).toLowerCase() === normalizeJobId(b).toLowerCase();
function createJobFilter({ jobIds = [], provider }, providers) {
	const given = jobIds.flatMap((id) => [id, ...splitIds(id)]);
	const spellings = new Map(providers.map(({ id, lister }) => [id, new Set(given.map(lister.canonicalizeId))]));
	const ids = new Set(given);
	return (job) => (!provider?.trim() || isSameName(job.provider, provider)) && (ids.size === 0 || ids.has(job.jobId) || ids.has(getJobKey(job)) || spellings.get(job.provider)?.has(job.jobId) === true);
}
const rejectOwnTasks = Effect.fnUntraced(function* (jobIds, session) {
	const tasks = (yield* (yield* TaskRegistry).list(session)).filter(({ kind }) => kind !== "watch");
	const ownIds = new Set(tasks.map(({ id }) => id.toLowerCase()));
	const { rejected = [], rest = [] } = Object.groupBy(jobIds.flatMap(splitIds), (id) => ownIds.has(id.toLowerCase()) ? "rejected" : "rest");
	return {
		rest,
		ownTaskError: rejected.length > 0 && `Refused ${formatList(rejected)}: job_watch is for jobs outside DSH, and this runs inside it. Its end is announced already. Use job_wait to wait for it, job_monitor for a pattern in its output, or job_inspect for its state.`
	};
});
const rejectInvalidPids = Effect.fnUntraced(function* (requests, session) {
	const guard = yield* PidGuard;
	const reasons = yield* Effect.forEach(requests, ({ jobId, providers: [provider] }) => provider?.lister === pid && provider.ssh === void 0 ? guard.getRejectionReason(session, pid.canonicalizeId(jobId)) : Effect.undefined);
	const groups = Map.groupBy(requests, (_request, index) => reasons[index]);
	const pidErrors = [...groups].flatMap(([reason, rejected]) => reason ? `Refused pid ${formatList(rejected.map(({ jobId }) => jobId))}: ${reason}.` : []);
	return {
		accepted: groups.get(void 0) ?? [],
		pidErrors
	};
});
const registerJobs = Effect.fnUntraced(function* (args, sessionId) {
	const { jobIds = [], provider: name = "", note, etaMinutes, wake = true } = args;
	const { providers } = yield* WatchSetup;
	const watches = yield* Watches;
	const { rest: externalIds, ownTaskError } = yield* rejectOwnTasks(jobIds, sessionId);
	if (ownTaskError && externalIds.length === 0) return {
		lines: ["Nothing was registered.", ownTaskError],
		jobs: []
	};
	const named = providers.find(({ id }) => id === name) ?? providers.find(({ id }) => isSameName(id, name));
	const candidates = named ? [named] : name.trim() ? [] : providers.filter(({ lister }) => !lister.namedOnly);
	const { requests, rejected } = partitionIds(externalIds, candidates, name.trim() ? candidates : providers);
	if (candidates.length === 0 && requests.length === 0) return {
		lines: [`Nothing was registered: ${name.trim() ? `there is no provider ${quoteText(name, 80)}` : "no provider can be searched"}.`, ...yield* describeProviders],
		jobs: []
	};
	const options = {
		sessionId,
		note,
		etaMinutes,
		wake
	};
	const wakeNote = wake ? "You will be told of the end, so do not poll." : "The end will be told in a later turn.";
	if (jobIds.length === 0) {
		if (named?.lister.namedOnly) return {
			lines: [`Nothing was claimed: ${named.id} needs jobIds.`],
			jobs: []
		};
		const { jobs, ...round } = yield* watches.claim(candidates, options);
		const warnings = listWarnings(round);
		const emptySummary = warnings.length > 0 ? "Nothing was claimed." : "No unwatched job is running.";
		const deferralNote = round.deferred.length > 0 && "Jobs submitted since it was last asked are claimed then, and a notice names them.";
		return {
			lines: [
				jobs.length > 0 ? `Claimed ${formatCount(jobs.length, "job")}. ${wakeNote}` : emptySummary,
				...warnings,
				deferralNote
			],
			jobs
		};
	}
	const { accepted, pidErrors } = yield* rejectInvalidPids(requests, sessionId);
	const problems = [
		ownTaskError,
		rejected.length > 0 && `Rejected, as not ${named ? `ids of ${named.id}` : "job ids"}: ${formatList(rejected.map((id) => quoteText(id, 60)))}.` + (named?.lister.idHint ? ` Give ${named.lister.idHint}.` : ""),
		...pidErrors
	];
	if (accepted.length === 0) return {
		lines: ["Nothing was registered.", ...problems],
		jobs: []
	};
	const { jobs, ...round } = yield* watches.register(accepted, options);
	const conflicts = [...Map.groupBy(round.conflicts, (conflict) => conflict.providers.join(" and "))].map(([providerNames, group]) => `Refused ${formatList(group.map(({ job }) => formatId(job.jobId)))}: listed by ${providerNames}. Name the provider.`);
	const count = jobs.filter((job) => job.seenAt !== void 0 || !hasEnded(job)).length;
	return {
		lines: [
			count > 0 ? `Watching ${formatCount(count, "job")}. ${wakeNote}` : "Nothing was registered.",
			...problems,
			...conflicts,
			...listWarnings(round)
		],
		jobs
	};
});
const listJobs = Effect.fnUntraced(function* (args, sessionId) {
	const all = yield* (yield* WatchLedger).listAllJobs;
	const own = all.filter((job) => job.sessionId === sessionId);
	const otherCount = all.length - own.length;
	const summary = `This session watches ${formatCount(own.length, "job")}${otherCount > 0 ? `, and other sessions ${otherCount}` : ""}.`;
	const jobs = own.filter(createJobFilter(args, (yield* WatchSetup).providers));
	return {
		lines: [summary, ...yield* describeProviders],
		jobs
	};
});
const ACTIONS = {
	register: registerJobs,
	list: listJobs,
	refresh: Effect.fnUntraced(function* (args, sessionId) {
		const { changes, ...round } = yield* (yield* Watches).refresh();
		const { lines, jobs } = yield* listJobs(args, sessionId);
		const ownKeys = new Set(changes.length > 0 ? jobs.map(getJobKey) : []);
		const changed = changes.filter((change) => ownKeys.has(getJobKey(change))).map(({ jobId, from, to, outcome }) => `${formatId(jobId)} ${from} -> ${to}${outcome ? ` (${outcome})` : ""}`);
		return {
			lines: [
				changed.length > 0 ? `Changed: ${formatList(changed)}.` : "No change.",
				...listWarnings(round),
				...lines
			],
			jobs
		};
	}),
	clear: Effect.fnUntraced(function* (args, sessionId) {
		const isSelected = createJobFilter(args, (yield* WatchSetup).providers);
		const hasIds = Boolean(args.jobIds?.length);
		const count = yield* (yield* Watches).remove((job) => job.sessionId === sessionId && (hasIds || !job.acked) && isSelected(job));
		return {
			lines: [`Cleared ${formatCount(count, "job")}.`],
			jobs: []
		};
	})
};
// src/plugin/rows/watch/tool.ts
const Action = Schema.Literals([
	"register",
	"list",
	"refresh",
	"clear"
]);
const Args = Schema.Struct({
	action: defineParameter(Action, "Default register. clear kills nothing."),
	jobIds: defineParameter(Schema.Array(Schema.String), "Omit to claim all unwatched running jobs."),
	provider: defineParameter(Schema.String, "Default: search all. A process needs \"pid\"."),
	note: defineParameter(Schema.String, "Returned with the ending."),
	etaMinutes: defineParameter(Schema.Finite, "Expected total run time."),
	wake: defineParameter(Schema.Boolean, "false: tell me in a later turn.")
});
const Text = Schema.optionalKey(Schema.String);
const Result = Schema.Struct({
	action: Action,
	message: Schema.String,
	jobs: Schema.Array(Schema.Struct({
		jobId: Schema.String,
		provider: Schema.String,
		state: JobState,
		listed: Schema.optionalKey(Schema.Boolean),
		outcome: Schema.optionalKey(OutcomeSchema),
		stat: Text,
		reason: Text,
		exitCode: Schema.optionalKey(Schema.Finite),
		name: Text,
		members: Text,
		stale: Schema.optionalKey(Schema.Struct({
			since: Schema.Finite,
			error: Schema.String
		})),
		sessionId: Text
	}))
});
const formatTime = (epochMs) => new Date(epochMs).toLocaleString("sv", {
	dateStyle: "short",
	timeStyle: "short"
});
const TITLES = {
	register: "Watch",
	list: "List",
	refresh: "Refresh",
	clear: "Stop watching"
};
const jobWatch = {
	name: "job_watch",
	description: "Watch jobs outside DSH (Slurm, LSF, PBS, Kubernetes, GitHub Actions, tmux, a pid; here or over ssh). Wakes you with the outcome, even after a restart.",
	parameters: Args,
	result: Result,
	render: ({ message }) => message,
	getCallTitle: ({ action = "register", jobIds }) => `${TITLES[action]} ${jobIds?.length ? formatList(jobIds) : action === "register" ? "all running jobs" : "watched jobs"}`,
	run: Effect.fn("job_watch")(function* (args, session) {
		const { action = "register", jobIds = [] } = args;
		if (session === void 0) return yield* new ValidationError("job_watch needs a session.");
		if (jobIds.length > 2e4) return yield* new ValidationError(`jobIds has ${jobIds.length} ids, and the limit is ${MAX_JOBS}.`);
		const { lines, jobs } = yield* ACTIONS[action](args, session);
		const tasks = yield* WatchTasks;
		const { listed, omitted } = selectListedJobs(jobs);
		const records = yield* Effect.forEach(listed, (job) => Effect.map(tasks.getRecord(job, action !== "register" && !hasEnded(job)), (record) => [job, record]), { concurrency: "unbounded" });
		const writeError = yield* (yield* WatchLedger).getWriteError;
		const warning = writeError && `Warning: ${writeError}. Watches work from memory, and a restart would lose the latest.`;
		const report = reportJobs(new Map(records), omitted, yield* Clock.currentTimeMillis, formatTime);
		yield* Effect.yieldNow;
		const summaries = jobs.map((job) => Object.assign(summarizeJob(job), { sessionId: job.sessionId }));
		yield* Effect.yieldNow;
		return {
			action,
			message: [
				...lines,
				warning,
				...report
			].filter(Boolean).join("\n"),
			jobs: summaries
		};
	})
};
// src/plugin/rows/watch/index.ts
const name = "job-watch";
const registerEndpoints = Effect.gen(function* () {
	const { settings } = yield* WatchSetup;
	yield* registerTool(jobWatch);
	yield* registerRoutes;
	yield* registerPromptSection(createPromptSection(settings.adoptSubmissions));
	yield* registerSkill(skill);
});
const createLayer = (config) => Layer.effectDiscard(registerEndpoints).pipe(Layer.provide(layer), Layer.provide(WatchSetup.layer(config)));
const apply = (ctx, config) => mountRow(ctx, name, withConfig(WatchConfig, config, createLayer));
export { apply, name };
