import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import { ATTENTION_CAUSES, Alerts, Cordis, ExternalError, Features, Home, HostJobs, Ids, InspectResult, JsonStores, Leases, LogFiles, NOTICE_CAUSES, NotificationQueue, OutcomeSchema, ProcessTable, RecordDirectories, SHARED, SessionId, Sessions, Shell, StorageError, TaskQuery, TaskRegistry, TaskSummary, URGENCIES, ValidationError, WaitRelease, addWhileInScope, callHost, composeMessage, createJobTable, createSteadyClock, defineParameter, describeEnding, describeLastWake, describeReleaseReason, describeTask, detectLanguage, filterRecentBytes, filterRecentWakes, findEnabledRow, findMaskingProgram, formatCount, formatElapsed, formatQuotation, getByteLength, getErrorMessage, getMessageByteLimit, getTaskStatus, getVerdict, getWakeLimit, groupByPriority, hashKey, inspectTasks, isTeardownReason, joinParts, onHostEvent, provideJobTasks, quoteText, readLastLines, registerRoute, registerScoped, registerTool, renderInspectResult, resolvePath, runWithServices, selectHighestUrgency, subscribeScoped, summarizeTask, truncateQuotation, truncateText, tryStat, waitUntil, withHostService } from "./shared.js";
import * as Clock from "effect/Clock";
import * as Fiber from "effect/Fiber";
import * as Ref from "effect/Ref";
import { memoize } from "effect/Function";
import * as Stream from "effect/Stream";
import * as FiberHandle from "effect/FiberHandle";
import * as FiberMap from "effect/FiberMap";
import * as Semaphore from "effect/Semaphore";
import * as Result from "effect/Result";
import * as Duration from "effect/Duration";
import * as FiberSet from "effect/FiberSet";
import * as Latch from "effect/Latch";
import * as Schedule from "effect/Schedule";
import * as Option from "effect/Option";
import * as PubSub from "effect/PubSub";
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem";
import * as NodePath from "@effect/platform-node/NodePath";
import { ChildProcessSpawner, make } from "effect/process/ChildProcessSpawner";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
// src/domain/ui/protocol.ts
const FEED_PATH = "/dsh-longrun/api/feed";
const NOTICES_PATH = "/dsh-longrun/api/notices";
const ACTION_PATH = "/dsh-longrun/api/action";
const TASK_ACTIONS = [
	"stop",
	"refresh",
	"dismiss"
];
function getEntryKey(entry) {
	switch (entry.type) {
		case "task": return `task:${entry.value.id}`;
		case "wakes": return `wakes:${entry.value.session}`;
		case "alert": return `alert:${entry.value.key}`;
		default: return entry.type;
	}
}
const createChangeLog = (epoch) => ({
	epoch,
	revision: 0,
	floor: 0,
	entries: new Map(),
	removals: new Map()
});
const serializeValue = memoize((value) => JSON.stringify(value));
function recordEntries(log, current) {
	const revision = log.revision + 1;
	const previous = log.entries;
	log.entries = new Map();
	for (const entry of current) {
		const key = getEntryKey(entry);
		const known = previous.get(key);
		const json = serializeValue(entry.value);
		if (known?.json === json) {
			log.entries.set(key, known);
			continue;
		}
		log.entries.set(key, {
			entry,
			json,
			revision
		});
		log.removals.delete(key);
		log.revision = revision;
	}
	for (const key of previous.keys()) {
		if (log.entries.has(key)) continue;
		log.removals.set(key, revision);
		log.revision = revision;
	}
	for (const [key, removedAt] of log.removals) {
		if (log.removals.size <= 1e3) break;
		log.removals.delete(key);
		log.floor = removedAt;
	}
}
function getChangesSince(log, cursor) {
	const [epoch, position] = cursor?.split(".") ?? [];
	const seen = Number(position);
	const reset = !(epoch === log.epoch && seen >= log.floor && seen <= log.revision);
	return {
		cursor: `${log.epoch}.${log.revision}`,
		reset,
		changed: [...log.entries.values()].filter(({ revision }) => reset || revision > seen).map(({ entry }) => entry),
		removed: reset ? [] : [...log.removals].filter(([, revision]) => revision > seen).map(([key]) => key)
	};
}
// src/domain/ui/attention.ts
function getDisplayStatus(task) {
	const { ending, activity, attention, stale, watch } = task;
	if (ending) return ending.outcome;
	if (stale) return "stale";
	if (activity?.state === "prompt") return "prompt";
	if (attention?.cause === "hang") return "hang";
	if (watch?.phase === "blocked") return "blocked";
	if (watch?.state === "done") return "unknown";
	return watch?.state === "unknown" ? "unlisted" : getTaskStatus(task);
}
const PRIORITY = {
	prompt: 0,
	failed: 1,
	warning: 2,
	silent: 3,
	running: 4,
	unseenSuccess: 5,
	ended: 6
};
function getPriority(task, now) {
	const status = getDisplayStatus(task);
	const cause = task.attention?.cause;
	if (status === "prompt") return PRIORITY.prompt;
	if (cause === "failed") return PRIORITY.failed;
	if (cause === "succeeded") return PRIORITY.unseenSuccess;
	if (cause || status === "stale" || status === "blocked" || status === "hang") return PRIORITY.warning;
	if (task.ending) return PRIORITY.ended;
	return getVerdict(task, now) === "silent-long" && !task.monitor ? PRIORITY.silent : PRIORITY.running;
}
const compareByPriority = (getTaskPriority) => (a, b) => getTaskPriority(a) - getTaskPriority(b) || b.startedAt - a.startedAt || Number(a.id > b.id) - Number(a.id < b.id);
const createEndedTasks = () => ({
	byId: new Map(),
	bySession: new Map()
});
const compareEnded = compareByPriority((task) => getPriority(task, 0));
function findSortedIndex(sorted, task) {
	let low = 0;
	for (let high = sorted.length; low < high;) {
		const middle = low + high >> 1;
		if (compareEnded(sorted[middle], task) < 0) low = middle + 1;
		else high = middle;
	}
	return low;
}
function updateEndedTask({ byId, bySession }, id, next) {
	const previous = byId.get(id);
	if (previous) {
		const sorted = bySession.get(previous.session ?? "");
		sorted.splice(findSortedIndex(sorted, previous), 1);
		if (sorted.length === 0) bySession.delete(previous.session ?? "");
		byId.delete(id);
	}
	if (!next?.ending) return;
	const sorted = bySession.get(next.session ?? "") ?? [];
	sorted.splice(findSortedIndex(sorted, next), 0, next);
	bySession.set(next.session ?? "", sorted);
	byId.set(id, next);
}
function selectEndedTasks({ bySession }) {
	const groups = [...bySession];
	const countListed = (limit) => groups.reduce((sum, [, tasks]) => sum + Math.min(tasks.length, limit), 0);
	let limit = 200;
	while (limit > 1 && countListed(limit) > 2e3) limit--;
	return {
		tasks: groups.flatMap(([, tasks]) => tasks.slice(0, limit)),
		omittedCounts: Object.fromEntries(groups.filter(([, tasks]) => tasks.length > limit).map(([session, tasks]) => [session, tasks.length - limit]))
	};
}
// src/domain/ui/screen-window.ts
const MAX_SCREEN_LINES = 2e3;
const REDRAWABLE_LINES = 100;
const getScreenStamp = ({ lineCount = 0, lastOutputAt = 0, endedAt = 0 }) => `${lineCount}.${lastOutputAt}.${endedAt}`;
function selectLinesToSend(lineCount, seen) {
	const oldest = Math.max(0, lineCount - MAX_SCREEN_LINES);
	const seenCount = Number.parseInt(seen ?? "", 10);
	const from = seenCount <= lineCount ? Math.max(oldest, seenCount - REDRAWABLE_LINES) : oldest;
	return {
		from,
		whole: from === oldest
	};
}
// src/services/ui/task-entries.ts
const MAX_LISTED_LABEL_CHARS = 300;
const toEntry = (record) => ({
	type: "task",
	value: record.label.length > MAX_LISTED_LABEL_CHARS ? {
		...record,
		label: truncateText(record.label, MAX_LISTED_LABEL_CHARS)
	} : record
});
const createTaskEntryLister = Effect.gen(function* () {
	const registry = yield* TaskRegistry;
	const endedTasks = createEndedTasks();
	let endedEntries;
	let previousRunning = [];
	function updateTask(id, record) {
		if (record?.ending || endedTasks.byId.has(id)) endedEntries = void 0;
		updateEndedTask(endedTasks, id, record);
	}
	function listEndedEntries() {
		const { tasks, omittedCounts } = selectEndedTasks(endedTasks);
		return [...tasks.map(toEntry), {
			type: "omitted",
			value: omittedCounts
		}];
	}
	const changes = yield* registry.subscribe;
	for (const record of yield* registry.list(void 0)) updateTask(record.id, record);
	yield* changes.pipe(Stream.runForEach(({ type, record }) => Effect.sync(() => updateTask(record.id, type === "removed" ? void 0 : record))), Effect.forkScoped);
	return Effect.gen(function* () {
		const running = yield* registry.listRunning;
		const runningIds = new Set(running.map(({ id }) => id));
		if (previousRunning.some(({ id }) => !runningIds.has(id) && !endedTasks.byId.has(id))) yield* Effect.yieldNow;
		previousRunning = running;
		return [...endedEntries ??= listEndedEntries(), ...running.map(toEntry)];
	});
});
const readTaskDetail = Effect.fnUntraced(function* (task, seen) {
	const record = yield* task.record;
	const detail = {
		record,
		actions: TASK_ACTIONS.filter((action) => task[action] && !(action !== "dismiss" && record.ending)),
		timeline: task.timeline && (yield* task.timeline)
	};
	const stamp = getScreenStamp(record);
	if (!task.lines || record.lineCount === void 0 || stamp === seen) return detail;
	const { from, whole } = selectLinesToSend(record.lineCount, seen);
	yield* Effect.yieldNow;
	return yield* Effect.match(Effect.tap(task.lines(from, record.lineCount, { styled: true }), Effect.yieldNow), {
		onSuccess: (range) => ({
			...detail,
			screen: {
				...range,
				stamp,
				whole: whole || range.first > from
			}
		}),
		onFailure: ({ message }) => ({
			...detail,
			screenError: message
		})
	});
});
// src/services/ui/feed.ts
const MAX_CLAIMS = 1e3;
const MAX_PENDING_READS = 8;
const ENTRIES_PER_YIELD = 1e3;
const DETAIL_TIMEOUT_MS = 700;
const toSessionId = (session) => session === void 0 ? void 0 : SessionId(session);
function evictOldest(collection, maxSize) {
	const [oldest = ""] = collection.keys();
	if (collection.size > maxSize) collection.delete(oldest);
}
const createFeed = Effect.gen(function* () {
	const registry = yield* TaskRegistry;
	const notices = yield* NotificationQueue;
	const alerts = yield* Alerts;
	const features = yield* Features;
	const scope = yield* Effect.scope;
	const listTaskEntries = yield* createTaskEntryLister;
	const log = createChangeLog(crypto.randomUUID().slice(0, 8));
	const claims = new Set();
	const listEntries = Effect.gen(function* () {
		return [
			...yield* listTaskEntries,
			...(yield* notices.statuses).map((value) => ({
				type: "wakes",
				value
			})),
			...(yield* alerts.all).map((value) => ({
				type: "alert",
				value
			})),
			{
				type: "features",
				value: yield* features.views
			}
		];
	});
	const pendingReads = new Map();
	const readDetailWithTimeout = Effect.fnUntraced(function* (id, { session, seen }) {
		const key = JSON.stringify([
			id,
			session,
			seen
		]);
		const read = pendingReads.get(key) ?? (yield* registry.find(id, toSessionId(session)).pipe(Effect.flatMap((task) => readTaskDetail(task, seen)), Effect.orElseSucceed(() => void 0), Effect.forkIn(scope)));
		pendingReads.delete(key);
		return yield* Effect.timeoutOrElse(Fiber.join(read), {
			duration: DETAIL_TIMEOUT_MS,
			orElse: () => Effect.sync(() => evictOldest(pendingReads.set(key, read), MAX_PENDING_READS)).pipe(Effect.as(void 0))
		});
	});
	function claimKey(key) {
		if (claims.has(key)) return false;
		evictOldest(claims.add(key), MAX_CLAIMS);
		return true;
	}
	return {
		read: Effect.fnUntraced(function* (query) {
			if (query.language === "en" || query.language === "zh") yield* Ref.set(features.pageLanguage, query.language);
			const detail = query.task === void 0 ? void 0 : yield* readDetailWithTimeout(query.task, query);
			const entries = yield* listEntries;
			for (const [index, { value }] of entries.entries()) {
				serializeValue(value);
				if ((index + 1) % ENTRIES_PER_YIELD === 0) yield* Effect.yieldNow;
			}
			recordEntries(log, entries);
			const changes = getChangesSince(log, query.since);
			if (changes.changed.length >= ENTRIES_PER_YIELD) yield* Effect.yieldNow;
			return {
				...changes,
				detail,
				now: yield* Clock.currentTimeMillis
			};
		}),
		runAction: Effect.fnUntraced(function* (request) {
			if (request.action === "claim") return { granted: request.keys.filter(claimKey) };
			const session = toSessionId(request.session);
			if (request.action === "pause") yield* notices.setPaused(SessionId(request.session), request.paused);
			else if (request.action === "acknowledge") yield* registry.acknowledge(session, request.task);
			else yield* (yield* registry.find(request.task, session))[request.action] ?? new ValidationError(`Task ${request.task} has no "${request.action}" action now.`);
			return {};
		})
	};
});
var Feed = class Feed extends Context.Service()("longrun/Feed") {
	static layer = Layer.effect(Feed, createFeed);
};
// src/plugin/rows/core/feed-routes.ts
const Name = Schema.NonEmptyString.check(Schema.isMaxLength(512));
const ActionBody = Schema.Union([
	Schema.Struct({
		action: Schema.Literals([...TASK_ACTIONS, "restore"]),
		task: Name,
		session: Schema.optionalKey(Name)
	}),
	Schema.Struct({
		action: Schema.Literal("acknowledge"),
		task: Schema.optionalKey(Name),
		session: Schema.optionalKey(Name)
	}),
	Schema.Struct({
		action: Schema.Literal("pause"),
		session: Name,
		paused: Schema.Boolean
	}),
	Schema.Struct({
		action: Schema.Literal("claim"),
		keys: Schema.Array(Name).check(Schema.isMaxLength(200))
	})
]);
const layer$12 = Layer.effectDiscard(Effect.gen(function* () {
	const feed = yield* Feed;
	const notices = yield* NotificationQueue;
	yield* registerRoute(FEED_PATH, { GET: ({ query }) => feed.read(Object.fromEntries(query)) });
	yield* registerRoute(NOTICES_PATH, { GET: ({ query }) => notices.getDelivered(SessionId(query.get("session") ?? "")) });
	yield* registerRoute(ACTION_PATH, { POST: ({ body }) => Effect.map(Effect.flatMap(body(ActionBody), feed.runAction), (reply) => ({
		ok: true,
		...reply
	})) });
})).pipe(Layer.provide(Feed.layer));
const MAX_HISTORY_BYTES = 16777216;
const MAX_STORED_LINE_BYTES = 16e3;
const MAX_STORED_LABEL_CHARS = 8e3;
const MAX_STORED_PROCESSES = 64;
const optional$1 = Schema.optional;
const Processes = Schema.Array(Schema.Struct({
	pid: Schema.Int,
	name: Schema.String,
	startTime: Schema.String
}));
const StoredRecord = Schema.Struct({
	id: Schema.String,
	kind: Schema.Literals([
		"job",
		"monitor",
		"tmon",
		"watch"
	]),
	session: optional$1(Schema.String),
	label: Schema.String,
	description: optional$1(Schema.String),
	startedAt: Schema.Finite,
	endedAt: optional$1(Schema.Finite),
	ending: optional$1(Schema.Struct({
		outcome: OutcomeSchema,
		exitCode: optional$1(Schema.Finite),
		detail: optional$1(Schema.String),
		reason: optional$1(Schema.String)
	})),
	interrupted: optional$1(Schema.Boolean),
	survivors: optional$1(Processes),
	attention: optional$1(Schema.Struct({
		cause: Schema.Literals(ATTENTION_CAUSES),
		at: Schema.Finite
	})),
	lineCount: optional$1(Schema.Finite),
	lastLine: optional$1(Schema.String),
	lastOutputAt: optional$1(Schema.Finite),
	errorLine: optional$1(Schema.String),
	monitor: optional$1(Schema.Struct({
		target: Schema.String,
		pattern: optional$1(Schema.String),
		matches: Schema.Finite,
		heldBack: Schema.Finite
	}))
});
const HistoryEntry = Schema.Struct({
	version: Schema.Literal(1),
	savedAt: Schema.Finite,
	record: StoredRecord,
	lines: Schema.Array(Schema.String),
	hostId: optional$1(Schema.String),
	survivesRestart: optional$1(Schema.Boolean),
	isWakePromised: optional$1(Schema.Boolean),
	processes: optional$1(Processes)
});
function createHistoryEntry({ record, lines, processes, ...fields }) {
	let remainingBytes = MAX_STORED_LINE_BYTES;
	const firstIndex = lines.findLastIndex((line) => (remainingBytes -= getByteLength(line) + 1) < 0) + 1;
	return {
		...fields,
		version: 1,
		record: Schema.decodeSync(StoredRecord)({
			...record,
			label: record.label.slice(0, MAX_STORED_LABEL_CHARS)
		}),
		lines: lines.slice(firstIndex),
		processes: processes?.slice(0, MAX_STORED_PROCESSES)
	};
}
function toHistoryHeader(entry) {
	const { lines: _lines, ...header } = entry;
	return {
		...header,
		byteCount: getByteLength(JSON.stringify(entry))
	};
}
const toTaskRecord = ({ record }) => record;
function selectExpiredKeys(headers, now) {
	let remainingBytes = MAX_HISTORY_BYTES;
	const getAge = ({ record, savedAt }) => now - (record.endedAt ?? savedAt);
	return [...headers].toSorted(([, a], [, b]) => getAge(a) - getAge(b)).filter(([, header], index) => (remainingBytes -= header.byteCount) < 0 || index >= 1e3 || getAge(header) > 6048e5).map(([key]) => key);
}
function closeInterruptedEntry(entry, survivors) {
	const { record, savedAt, isWakePromised } = entry;
	const { endedAt = savedAt } = record;
	const needsAttention = record.kind === "job" && (!record.ending || isWakePromised || survivors.length > 0);
	const ending = record.ending ? {
		outcome: "cancelled",
		detail: "DSH shut down",
		reason: "host-exit"
	} : {
		outcome: "unknown",
		detail: "DSH exited while it ran",
		reason: "host-exit"
	};
	return {
		version: 1,
		savedAt,
		lines: entry.lines,
		record: {
			...record,
			ending,
			endedAt,
			interrupted: true,
			survivors: survivors.length > 0 ? survivors.slice(0, MAX_STORED_PROCESSES) : void 0,
			attention: needsAttention ? {
				cause: "unknown",
				at: endedAt
			} : record.attention
		}
	};
}
function createRestartNotice(key, { record, lines }, wake) {
	const { id, kind, session, label, description, startedAt, endedAt = startedAt, ending, survivors = [] } = record;
	if (kind !== "job" || session === void 0) return void 0;
	const name = description ?? label;
	const event = ending?.outcome === "cancelled" ? "was stopped when DSH shut down" : `${survivors.length > 0 ? "was running" : "ended"} when DSH exited, and its outcome is unknown`;
	const survivorNames = survivors.slice(0, 10).map(({ pid, name }) => `${truncateText(name, 40)} (pid ${pid})`);
	return {
		session: SessionId(session),
		key: `restart:${key}`,
		urgency: "ending",
		cause: "restart",
		wake,
		tasks: [{
			id,
			name,
			outcome: ending?.outcome
		}],
		headline: joinParts([`${id} ${quoteText(name, 80)} ${event}.`, `It had run for at least ${formatElapsed(endedAt - startedAt)}.`], " "),
		quoted: lines.slice(-10),
		remarks: [joinParts([survivors.length > 0 && `${formatCount(survivors.length, "process", "processes")} of it survived: ${survivorNames.join(", ")}.`, `DSH has restarted, so job_output no longer has it${wake ? ", and any monitor on that id has ended" : ""}. job_inspect has its last screen.`], " ")]
	};
}
// src/services/task/history-recorder.ts
const SAVE_INTERVAL_MS = 2e3;
const HEARTBEAT_MS = 3e4;
const FOREGROUND_DELAY_MS = 1e4;
const SHUTDOWN_TIMEOUT_MS = 3e4;
const promisesWake = ({ monitor, ending, session }, job) => !ending && monitor?.wake === true && (monitor.target === job.id || session === job.session && ["file", "url"].includes(monitor.targetKind ?? ""));
const recordHistory = Effect.fnUntraced(function* (store, options) {
	const registry = yield* TaskRegistry;
	const leases = yield* Leases;
	const { generateId } = yield* Ids;
	const recordings = new Map();
	const withMutex = Semaphore.makeUnsafe(1).withPermits(1);
	const save = Effect.fnUntraced(function* (recording) {
		const { key, task, isWakePromised, processes } = recording;
		const current = recording.record.ending ? void 0 : yield* task.unsampledRecord ?? task.cachedRecord;
		const record = {
			...recording.record,
			...current
		};
		const { survivesRestart } = task;
		if (survivesRestart && !record.ending && !record.attention) return yield* store.remove(key);
		const savedAt = yield* Clock.currentTimeMillis;
		const { lineCount, lastOutputAt, endedAt, attention, session } = record;
		const heartbeat = record.ending ? 0 : Math.floor(savedAt / HEARTBEAT_MS);
		const stamp = String([
			lineCount,
			lastOutputAt,
			endedAt,
			attention?.at,
			session,
			isWakePromised,
			heartbeat
		]);
		if (stamp === recording.stamp && store.headers.has(key)) return;
		recording.stamp = stamp;
		const restartFields = !survivesRestart && (!record.ending || record.interrupted) && {
			hostId: yield* leases.acquireHostId,
			isWakePromised,
			processes
		};
		const lines = yield* readLastLines(task, record, 100);
		yield* store.put(key, createHistoryEntry({
			record,
			lines,
			savedAt,
			survivesRestart,
			...restartFields
		}));
	}, Effect.uninterruptible, withMutex);
	const refresh = Effect.fnUntraced(function* (recording) {
		const now = yield* Clock.currentTimeMillis;
		const isNew = now - recording.record.startedAt < 5 * SAVE_INTERVAL_MS;
		if (recording.task.listProcesses && (isNew || now - (recording.processesListedAt ?? 0) >= HEARTBEAT_MS)) {
			const processes = yield* recording.task.listProcesses;
			if (processes.length !== (recording.processes?.length ?? 0)) delete recording.stamp;
			Object.assign(recording, {
				processes,
				processesListedAt: now
			});
		}
		recording.isWakePromised = options.isResident() && recordings.values().some(({ record }) => promisesWake(record, recording.record));
		yield* save(recording);
	});
	yield* Effect.addFinalizer(() => Effect.forEach([...recordings.values()], (recording) => recording.stamp === void 0 || recording.task.survivesRestart ? Effect.void : save(recording)));
	const savers = yield* FiberMap.make();
	const startRecording = Effect.fnUntraced(function* (task, record) {
		if (!record.foreground) yield* options.loaded;
		const isSameTask = (stored) => stored.id === record.id && (task.survivesRestart || Math.abs(stored.startedAt - record.startedAt) <= 1e3);
		const [key = generateId(), header] = record.foreground ? [] : store.headers.entries().find(([, { record }]) => isSameTask(record)) ?? [];
		const recording = {
			key,
			task,
			record
		};
		recordings.set(record.id, recording);
		if (header?.record.attention) yield* registry.raiseAttention(record.id, header.record.attention.cause);
		return recording;
	});
	const applyChange = Effect.fnUntraced(function* ({ type, record }) {
		const { id } = record;
		let recording = recordings.get(id);
		if (type === "archived") return;
		if (type === "removed") {
			recordings.delete(id);
			if (!record.interrupted) yield* FiberMap.remove(savers, id);
			return yield* recording && record.foreground && !record.interrupted ? store.remove(recording.key) : Effect.void;
		}
		const task = (yield* registry.get(id)) ?? recording?.task;
		if (!task || task.acknowledge) return;
		recording = Object.assign(recording ?? (yield* startRecording(task, record)), {
			task,
			record
		});
		if (type === "added" && (record.ending || task.survivesRestart)) return;
		if (!record.ending && !task.survivesRestart) {
			const saver = Effect.forever(Effect.andThen(refresh(recording), Effect.sleep(SAVE_INTERVAL_MS)));
			yield* FiberMap.run(savers, id, Effect.delay(saver, record.foreground ? FOREGROUND_DELAY_MS : 0));
			const target = record.monitor && recordings.get(record.monitor.target);
			return yield* type === "added" && target?.stamp ? refresh(target) : Effect.void;
		}
		yield* FiberMap.remove(savers, id);
		if (record.foreground && !(record.interrupted && recording.stamp)) return;
		yield* save(recording);
		if (type !== "ended") return;
		yield* store.removeExpired;
		const markReported = store.update(recording.key, (entry) => ({
			...entry,
			hostId: void 0
		}));
		if (record.interrupted) yield* FiberMap.run(savers, id, Effect.delay(markReported, SHUTDOWN_TIMEOUT_MS));
	});
	const changes = yield* registry.subscribe;
	yield* Effect.forkScoped(Stream.runForEach(changes, (change) => Effect.catchDefect(applyChange(change), Effect.logError)));
});
// src/services/task/history-store.ts
const openHistoryStore = Effect.gen(function* () {
	const path = (yield* Home).path("longrun", "history");
	const directory = (yield* RecordDirectories).open({
		path,
		version: 1,
		schema: HistoryEntry
	});
	const archive = yield* (yield* TaskRegistry).openProvider({ isArchive: true });
	const headers = new Map();
	const archivedIds = new Map();
	function createArchivedTask(key, header, id) {
		const record = Effect.succeed({
			...toTaskRecord(header),
			id
		});
		const { lineCount = 0 } = header.record;
		return {
			record,
			cachedRecord: record,
			aliases: [header.record.id],
			lines: Effect.fnUntraced(function* (from, to) {
				const entry = yield* directory.get(key);
				if (!entry) return yield* new StorageError(`The stored screen of ${id} is missing from ${path}.`);
				const firstStored = lineCount - entry.lines.length;
				const first = Math.max(from, firstStored);
				return {
					first,
					lines: entry.lines.slice(first - firstStored, Math.max(0, to - firstStored))
				};
			}),
			acknowledge: update(key, (entry) => ({
				...entry,
				record: {
					...entry.record,
					attention: void 0
				}
			}))
		};
	}
	function index(key, entry) {
		const header = toHistoryHeader(entry);
		headers.set(key, header);
		if (!entry.record.ending) return Effect.void;
		if (!archivedIds.has(key)) {
			const isTaken = archivedIds.values().some((id) => id === entry.record.id);
			archivedIds.set(key, isTaken ? `${entry.record.id}~${key.slice(0, 4)}` : entry.record.id);
		}
		return archive.put(createArchivedTask(key, header, archivedIds.get(key)));
	}
	const put = (key, entry) => Effect.andThen(directory.put(key, entry), () => index(key, entry));
	function update(key, change) {
		return Effect.flatMap(directory.get(key), (entry) => entry ? put(key, change(entry)) : Effect.void);
	}
	const remove = Effect.fnUntraced(function* (key) {
		if (!headers.delete(key)) return;
		const id = archivedIds.get(key);
		archivedIds.delete(key);
		if (id !== void 0) yield* archive.remove(id);
		yield* directory.remove(key);
	});
	return {
		headers,
		get: directory.get,
		put,
		update,
		remove,
		load: Effect.gen(function* () {
			for (const key of yield* directory.listKeys) {
				const entry = yield* directory.get(key);
				if (entry && !headers.has(key)) yield* index(key, entry);
			}
		}),
		removeExpired: Effect.flatMap(Clock.currentTimeMillis, (now) => Effect.forEach(selectExpiredKeys(headers, now), remove, { discard: true }))
	};
});
// src/services/task/history.ts
const MAINTENANCE_INTERVAL_MS = 36e5;
const createHistory = Effect.gen(function* () {
	const registry = yield* TaskRegistry;
	const sessions = yield* Sessions;
	const jobs = yield* HostJobs;
	const queue = yield* NotificationQueue;
	const leases = yield* Leases;
	const table = yield* ProcessTable;
	const store = yield* openHistoryStore;
	let isResident = false;
	const reserveIds = Effect.suspend(() => jobs.reserveIds(Array.from(store.headers.values(), ({ record }) => record.id)));
	const loaded = Fiber.join(yield* Effect.forkScoped(Effect.all([
		store.load,
		store.removeExpired,
		reserveIds
	])));
	yield* recordHistory(store, {
		loaded: Effect.asVoid(loaded),
		isResident: () => isResident
	});
	const reportInterrupted = Effect.fnUntraced(function* (key, hostId) {
		if (yield* leases.isOtherLiveHost(hostId)) return;
		const entry = yield* store.get(key);
		if (entry?.hostId === void 0 || (yield* registry.get(entry.record.id))) return;
		const closed = closeInterruptedEntry(entry, yield* table.findSurvivors(entry.processes ?? []));
		const notice = createRestartNotice(key, closed, entry.isWakePromised ?? false);
		if (!notice || (yield* queue.post(notice))) yield* store.put(key, closed);
	});
	const removeSession = (session) => Effect.forEach([...store.headers], ([key, { record }]) => record.session === session ? store.remove(key) : Effect.void);
	yield* sessions.subscribe(({ type, session }) => {
		if (type === "deleted") return Effect.asVoid(removeSession(session));
		if (type !== "userSpoke") return Effect.void;
		return Effect.catch(registry.acknowledge(session), ({ message }) => Effect.logError(message));
	});
	return { runAsResident: Effect.gen(function* () {
		isResident = true;
		yield* loaded;
		const earlierHeaders = [...store.headers];
		while (true) {
			for (const [key, { hostId }] of earlierHeaders) if (hostId !== void 0) yield* reportInterrupted(key, hostId);
			for (const session of new Set(store.headers.values().flatMap(({ record }) => [record.session ?? []].flat()))) yield* sessions.getState(SessionId(session));
			yield* Effect.sleep(MAINTENANCE_INTERVAL_MS);
			yield* store.removeExpired;
		}
	}) };
});
var TaskHistory = class TaskHistory extends Context.Service()("longrun/TaskHistory") {
	static layer = Layer.effect(TaskHistory, createHistory);
};
// src/domain/task/wait.ts
const MAX_WAIT_IDS = 50;
const DEFAULT_WAIT_MS = 6e5;
const MAX_WAIT_MS = 864e5;
const FAILURE_TAIL_LINES = 20;
const BRIEF_TAIL_LINES = 3;
const MAX_QUOTED_BYTES = 16e3;
const WaitArguments = Schema.Struct({
	ids: Schema.Array(Schema.String),
	until: defineParameter(Schema.Literals(["all", "any"]), "Default all."),
	timeout_ms: defineParameter(Schema.Finite, `Default ${DEFAULT_WAIT_MS}.`)
});
function parseWaitArguments({ ids: givenIds, until, timeout_ms: timeoutMs = DEFAULT_WAIT_MS }) {
	const ids = givenIds.flatMap((id) => id.split(/[,，]/)).flatMap((id) => id.trim() || []);
	if (ids.length === 0 || ids.length > MAX_WAIT_IDS) return Result.fail(new ValidationError(`ids must have 1 to ${MAX_WAIT_IDS} task ids, and has ${ids.length}.`));
	if (timeoutMs < 0 || timeoutMs > MAX_WAIT_MS) return Result.fail(new ValidationError(`timeout_ms must be from 0 to ${MAX_WAIT_MS}, and is ${timeoutMs}.`));
	return Result.succeed({
		ids,
		until,
		timeoutMs
	});
}
const WaitCause = Schema.Literals([
	"done",
	"failure",
	"timeout",
	"released"
]);
const WaitResult = Schema.Struct({
	cause: WaitCause,
	reason: Schema.optionalKey(Schema.String),
	waitedMs: Schema.Finite,
	tasks: Schema.Array(Schema.Struct({
		...TaskSummary.fields,
		tail: Schema.optionalKey(Schema.Array(Schema.String))
	}))
});
const hasFailed = ({ ending, errorLine }) => ending?.outcome === "failed" || ending?.outcome === "succeeded" && errorLine !== void 0;
function getTailLineCount(record, cause) {
	if (!record.ending) return cause === "done" ? 0 : BRIEF_TAIL_LINES;
	if (record.ending.outcome !== "succeeded" || hasFailed(record)) return FAILURE_TAIL_LINES;
	return record.piped && findMaskingProgram(record.label) ? BRIEF_TAIL_LINES : 0;
}
function getWaitCause(records, wasReported, until = "all") {
	const newlyFinished = records.flatMap((record, index) => record && !wasReported[index] ? [record] : []);
	if (!records.includes(void 0) || until === "any" && newlyFinished.length > 0) return "done";
	return newlyFinished.some(hasFailed) ? "failure" : void 0;
}
function renderWaitResult({ cause, reason, waitedMs, tasks }) {
	const runningCount = tasks.filter(({ settled }) => !settled).length;
	const explanation = {
		done: "",
		failure: ", and returned early because a task failed",
		timeout: ", and reached timeout_ms",
		released: `, and returned early because ${reason}`
	}[cause];
	const quotedCount = tasks.filter(({ tail }) => tail).length;
	const rows = tasks.flatMap((task) => [
		describeTask(task),
		task.note && `  ${truncateText(task.note, 500)}`,
		...formatQuotation(truncateQuotation(task.tail ?? [], MAX_QUOTED_BYTES / quotedCount))
	]);
	const header = joinParts([
		`Waited ${formatElapsed(waitedMs)}${explanation}.`,
		runningCount > 0 && `Still going: ${runningCount} of ${tasks.length}. Nothing was stopped.`,
		quotedCount > 0 && `Lines after "| " are a task's last output.`
	], " ");
	return joinParts([header, ...rows], "\n");
}
// src/services/task/wait.ts
const waitForTasks = Effect.fn("job_wait")(function* (args, session) {
	const registry = yield* TaskRegistry;
	const jobs = yield* HostJobs;
	const queue = yield* NotificationQueue;
	const release = yield* WaitRelease;
	const { ids: givenIds, until, timeoutMs } = yield* Effect.fromResult(parseWaitArguments(args));
	const found = yield* Effect.forEach(givenIds, (id) => registry.find(id, session));
	const tasks = [...new Map(found.map((task) => [task.id, task])).values()];
	const ids = tasks.map(({ id }) => id);
	const finalRecords = ids.map(() => void 0);
	const wasReported = yield* Effect.forEach(ids, registry.isEndReported);
	const suppressedIds = new Set();
	const awaitEndings = Stream.fromIterable(ids.entries()).pipe(Stream.mapEffect(([index, id]) => Effect.map(registry.awaitEnd(id, session), (record) => {
		finalRecords[index] = record;
		return getWaitCause(finalRecords, wasReported, until);
	}), {
		concurrency: "unbounded",
		unordered: true
	}), Stream.filter((cause) => cause !== void 0), Stream.runHead, Effect.flatMap((cause) => cause._tag === "Some" ? Effect.succeed({ cause: cause.value }) : Effect.never));
	const wait = Effect.gen(function* () {
		for (const job of yield* jobs.all) {
			if (job.ending || job.kind === "monitor" || !ids.includes(job.id)) continue;
			yield* jobs.suppressCompletionNotice(job.id);
			suppressedIds.add(job.id);
		}
		return yield* Effect.raceAllFirst([
			awaitEndings,
			Effect.as(Effect.sleep(timeoutMs), { cause: "timeout" }),
			Effect.map(release.awaitRelease(session, ids), (reason) => ({
				cause: "released",
				reason: describeReleaseReason(reason)
			}))
		]);
	}).pipe(Effect.scoped);
	const createResult = Effect.fnUntraced(function* ([duration, stop]) {
		const summaries = yield* Effect.forEach(tasks, Effect.fnUntraced(function* (task, index) {
			const finalRecord = finalRecords[index];
			const current = yield* Effect.orElseSucceed(registry.find(finalRecord?.id ?? task.id, session), () => task);
			const record = yield* current.record;
			const tail = yield* readLastLines(current, record, getTailLineCount(record, stop.cause));
			return {
				...summarizeTask(record, yield* Clock.currentTimeMillis),
				...tail.length > 0 && { tail }
			};
		}), { concurrency: "unbounded" });
		const endedIds = summaries.filter(({ settled }) => settled).map(({ id }) => id);
		yield* queue.suppressEndings(session, endedIds);
		yield* Effect.forEach(endedIds, registry.markEndReported);
		return {
			...endedIds.length === tasks.length ? { cause: "done" } : stop,
			waitedMs: Math.round(Duration.toMillis(duration)),
			tasks: summaries
		};
	});
	const postUnreportedEndings = Effect.gen(function* () {
		for (const { id, label, description = label, ending } of yield* jobs.all) {
			if (!ending || !suppressedIds.has(id)) continue;
			const headline = `${id} ${describeEnding(ending)}`;
			const task = {
				id,
				name: description,
				outcome: ending.outcome,
				exitCode: ending.exitCode
			};
			yield* queue.post({
				session,
				urgency: "ending",
				wake: true,
				cause: "ended",
				tasks: [task],
				headline
			});
		}
	});
	return yield* Effect.timed(wait).pipe(Effect.flatMap(createResult), Effect.onError(() => postUnreportedEndings));
});
// src/plugin/rows/core/tools.ts
const requireSession = (toolName, session) => session === void 0 ? Effect.fail(new ValidationError(`${toolName} needs a calling session.`)) : Effect.succeed(session);
const registerInspectTool = registerTool({
	name: "job_inspect",
	description: "Shows a task's screen, outcome, progress, ETA and what it waits on: a job, monitor, watched job or tmon task, also from before a restart. Leaves job_output unread.",
	parameters: TaskQuery,
	result: InspectResult,
	run: (query, caller) => Effect.flatMap(requireSession("job_inspect", caller), (session) => inspectTasks(query, session)),
	render: renderInspectResult,
	getCallTitle: ({ id }) => id?.trim() ? `Inspect ${id.trim()}` : "List tasks"
});
const registerWaitTool = registerTool({
	name: "job_wait",
	description: "Waits in this turn for tasks of any kind to end, and gives their outcomes. Returns early at a failure, hang or notice.",
	parameters: WaitArguments,
	result: WaitResult,
	run: (args, caller) => Effect.flatMap(requireSession("job_wait", caller), (session) => waitForTasks(args, session)),
	render: renderWaitResult,
	getCallTitle: ({ ids, until }) => `Wait for ${ids.join(until === "any" ? " or " : ", ")}`
});
// src/plugin/rows/core/tasks.ts
const start = Effect.gen(function* () {
	const history = yield* TaskHistory;
	yield* provideJobTasks;
	yield* registerInspectTool;
	yield* registerWaitTool;
	const run = yield* FiberHandle.makeRuntime();
	yield* withHostService("webServer", () => {
		run(history.runAsResident);
		return () => {};
	});
});
const layer$11 = Layer.provide(Layer.effectDiscard(start), TaskHistory.layer);
// src/domain/notice/delivery.ts
const MAX_WAITING = 200;
const MAX_WAITING_IN_ALL = 2e3;
const SUPPRESSION_MS = 6e4;
const FAILURES_BEFORE_ALERT = 4;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 3e5;
const EMPTY_WAKE_RECORD = {
	total: 0,
	unattended: [],
	stopped: false,
	paused: false
};
const createDeliveryState = (record) => ({
	waiting: [],
	inFlight: [],
	droppedCount: 0,
	sent: [],
	record,
	reportedEndings: [],
	isInTurn: false,
	isWaitReleased: false,
	isArchived: false,
	failureCount: 0
});
function reduceDelivery(state, input, context) {
	const updateRecord = (changes) => ({ state: {
		...state,
		record: {
			...state.record,
			...changes
		}
	} });
	switch (input.type) {
		case "posted": return addNotice(state, input.queued, context.now);
		case "removed": {
			const { kept = [], removed = [] } = Object.groupBy(state.waiting, (queued) => input.isRemoved(queued) ? "removed" : "kept");
			return {
				state: {
					...state,
					waiting: kept
				},
				removed
			};
		}
		case "endingsReported": return suppressEndings(state, input.taskIds, context.now);
		case "turnStarted": return { state: {
			...state,
			isInTurn: true,
			isArchived: false
		} };
		case "idle": return { state: {
			...state,
			isInTurn: false,
			isWaitReleased: false
		} };
		case "archived": return { state: {
			...state,
			isArchived: true
		} };
		case "waitReleased": return { state: {
			...state,
			isWaitReleased: true
		} };
		case "turnStopped": return updateRecord({ stopped: true });
		case "userSpoke": return state.record.stopped || state.record.unattended.length > 0 ? updateRecord({
			stopped: false,
			unattended: []
		}) : { state };
		case "pauseSet": return updateRecord({ paused: input.paused });
		case "stepStarted": {
			const isWake = state.isWaitReleased && canWake(state, context);
			const transition = takeMessage({
				...state,
				isWaitReleased: false
			}, context, isWake);
			return isWake ? {
				...transition,
				state: countWake(transition.state, context)
			} : transition;
		}
		case "wakeRequested": return !state.isInTurn && canWake(state, context) ? takeMessage(state, context, true) : { state };
		case "wakeStarted": return { state: countWake(state, context) };
		case "recorded": return confirmMessage(state, input.message, context.now);
		case "failed": {
			const requeued = {
				...state,
				waiting: [...state.inFlight, ...state.waiting],
				inFlight: []
			};
			if (state.record.stopped) return { state: requeued };
			return { state: {
				...requeued,
				failureCount: state.failureCount + 1,
				lastError: input.error
			} };
		}
	}
}
const isEndingOf = ({ cause, tasks = [] }, taskIds) => cause === "ended" && tasks.length > 0 && tasks.every(({ id }) => taskIds.includes(id));
const listReportedEndings = (state, now) => state.reportedEndings.filter(({ at }) => now - at < SUPPRESSION_MS);
function suppressEndings(state, taskIds, now) {
	const reportedEndings = [...listReportedEndings(state, now), ...taskIds.map((taskId) => ({
		taskId,
		at: now
	}))];
	const reportedIds = reportedEndings.map(({ taskId }) => taskId);
	const { waiting = [], settled = [] } = Object.groupBy(state.waiting, ({ notice }) => isEndingOf(notice, reportedIds) ? "settled" : "waiting");
	return {
		state: {
			...state,
			waiting,
			reportedEndings
		},
		settled
	};
}
function addNotice(state, queued, now) {
	if (state.inFlight.some(({ id }) => id === queued.id)) return { state };
	const index = state.waiting.findIndex(({ id }) => id === queued.id);
	if (index >= 0) return { state: {
		...state,
		waiting: state.waiting.with(index, queued)
	} };
	const reportedIds = listReportedEndings(state, now).map(({ taskId }) => taskId);
	if (isEndingOf(queued.notice, reportedIds)) return {
		state,
		settled: [queued]
	};
	const position = state.waiting.findLastIndex(({ postedAt }) => postedAt <= queued.postedAt) + 1;
	const waiting = state.waiting.toSpliced(position, 0, queued);
	const dropped = waiting.length > MAX_WAITING ? selectNoticeToDrop(waiting) : void 0;
	if (!dropped) return { state: {
		...state,
		waiting
	} };
	return {
		state: {
			...state,
			waiting: waiting.filter((other) => other !== dropped),
			droppedCount: state.droppedCount + 1
		},
		settled: [dropped]
	};
}
function selectNoticeToDrop(waiting) {
	const { ending, alert, latestNews, olderNews, repeat } = groupByPriority(waiting);
	const group = [
		repeat,
		olderNews,
		...waiting.length > MAX_WAITING_IN_ALL ? [
			latestNews,
			alert,
			ending
		] : []
	].find(({ length }) => length > 0);
	return group?.[group.length >> 1];
}
const getHighestUrgency = (notices) => selectHighestUrgency(notices.map(({ notice }) => notice.urgency));
const countRecentWakes = ({ record }, { wallTime }) => filterRecentWakes(record.unattended, wallTime).length;
function takeMessage(state, context, isWake) {
	const { waiting, inFlight, droppedCount } = state;
	const { now, maxWakes } = context;
	const urgency = getHighestUrgency(waiting);
	const maxBytes = urgency ? getMessageByteLimit(state.sent, urgency, now) : 0;
	if (maxBytes === 0) return { state };
	const footer = isWake ? describeLastWake(countRecentWakes(state, context) + 1, maxWakes) : void 0;
	const message = composeMessage(waiting, {
		maxBytes,
		now,
		droppedCount,
		footer
	});
	const covered = new Set(message.covered);
	return {
		state: {
			...state,
			waiting: waiting.filter((queued) => !covered.has(queued)),
			inFlight: [...inFlight, ...covered],
			isArchived: false
		},
		message
	};
}
function confirmMessage(state, { covered, droppedCount, text }, now) {
	const ids = new Set(covered.map(({ id }) => id));
	const isPending = ({ id }) => !ids.has(id);
	return {
		state: {
			...state,
			waiting: state.waiting.filter(isPending),
			inFlight: state.inFlight.filter(isPending),
			droppedCount: Math.max(0, state.droppedCount - droppedCount),
			sent: [...filterRecentBytes(state.sent, now), {
				at: now,
				bytes: getByteLength(text)
			}],
			failureCount: 0,
			lastError: void 0
		},
		settled: covered
	};
}
function countWake(state, { wallTime }) {
	const { record } = state;
	const unattended = [...filterRecentWakes(record.unattended, wallTime), wallTime];
	return {
		...state,
		record: {
			...record,
			total: record.total + 1,
			unattended
		}
	};
}
const listWakingNotices = (state, ignoredTaskIds = []) => state.waiting.filter(({ notice }) => notice.wake && !isEndingOf(notice, ignoredTaskIds));
function getWakeBlocker(state, context, ignoredTaskIds) {
	const urgency = getHighestUrgency(listWakingNotices(state, ignoredTaskIds));
	if (!urgency) return "none";
	if (state.record.paused) return "paused";
	if (state.record.stopped) return "stopped";
	return countRecentWakes(state, context) < getWakeLimit(urgency, context.maxWakes) && getMessageByteLimit(state.sent, urgency, context.now) > 0 ? void 0 : "budget";
}
const canWake = (state, context, ignoredTaskIds) => getWakeBlocker(state, context, ignoredTaskIds) === void 0;
const isFailing = (state) => state.failureCount >= FAILURES_BEFORE_ALERT;
function getHoldReason(state, context) {
	const blocker = getWakeBlocker(state, context);
	if (blocker === "none" || state.isInTurn) return void 0;
	return blocker ?? (state.isArchived ? "archived" : isFailing(state) ? "undelivered" : void 0);
}
const getRetryDelayMs = ({ failureCount }) => Math.min(FIRST_RETRY_MS * 4 ** (failureCount - 1), MAX_RETRY_MS);
// src/services/host/agents.ts
var Agents = class extends Context.Service()("longrun/Agents") {};
// src/services/notice/expected-wakes.ts
const OPEN_ENDED_LIMIT_MS = {
	headless: 12e4,
	goal: 6e5
};
const GRACE_MS = 1e3;
const createExpectedWakes = Effect.gen(function* () {
	const sessions = yield* Sessions;
	const expectedWakes = new Set();
	const removals = yield* PubSub.unbounded();
	return {
		expectWake: (session, isFinite) => Effect.andThen(Effect.addFinalizer(() => PubSub.publish(removals, void 0)), addWhileInScope(expectedWakes, {
			session,
			isFinite
		})),
		awaitExpectedWakes: Effect.fnUntraced(function* (session, mode) {
			const parents = new Map();
			const listWakes = Effect.gen(function* () {
				const unknown = [...expectedWakes].filter((wake) => wake.session !== session && !parents.has(wake.session));
				yield* Effect.forEach(new Set(unknown.map((wake) => wake.session)), (other) => Effect.map(sessions.getParent(other), (parent) => parents.set(other, parent)), { concurrency: "unbounded" });
				return [...expectedWakes].filter((wake) => wake.session === session || parents.get(wake.session) === session);
			});
			const isEmpty = Effect.map(listWakes, ({ length }) => length === 0);
			while (!(yield* isEmpty)) {
				const emptied = yield* Effect.timeoutOption(waitUntil(removals, isEmpty), OPEN_ENDED_LIMIT_MS[mode]);
				if (Option.isSome(emptied)) yield* Effect.sleep(GRACE_MS);
				else if (!(yield* Effect.forEach(yield* listWakes, ({ isFinite }) => isFinite)).includes(true)) return;
			}
		})
	};
});
// src/domain/notice/schema.ts
const optional = Schema.optional;
const Cause = Schema.Literals(NOTICE_CAUSES);
const Quotation = Schema.Array(Schema.Union([
	Schema.String,
	Schema.Struct({ leftOut: Schema.Finite }),
	Schema.Struct({
		repeats: Schema.Finite,
		latest: Schema.String
	})
]));
const Tasks = Schema.Array(Schema.Struct({
	id: Schema.String,
	name: optional(Schema.String),
	outcome: optional(Schema.Literals([
		"succeeded",
		"failed",
		"cancelled",
		"unknown"
	])),
	exitCode: optional(Schema.Finite)
}));
const StoredNotice = Schema.Struct({
	version: Schema.Literal(1),
	at: Schema.Finite,
	hostId: optional(Schema.String),
	isUndeliverable: optional(Schema.Boolean),
	notice: optional(Schema.Struct({
		session: Schema.String.pipe(Schema.brand("SessionId")),
		key: optional(Schema.String),
		source: optional(Schema.String),
		urgency: Schema.Literals(URGENCIES),
		wake: Schema.Boolean,
		cause: optional(Cause),
		tasks: optional(Tasks),
		headline: Schema.String,
		quoted: optional(Quotation),
		remarks: optional(Schema.Array(Schema.String))
	}))
});
const StoredMessage = Schema.Struct({
	version: Schema.Literal(1),
	messageId: Schema.String,
	at: Schema.Finite,
	notices: Schema.Array(Schema.Struct({
		cause: Cause,
		tasks: Tasks,
		headline: Schema.String,
		postedAt: Schema.Finite,
		quoted: Quotation
	}))
});
const WakeRecord = Schema.Struct({
	total: Schema.Finite,
	unattended: Schema.Array(Schema.Finite),
	stopped: Schema.Boolean,
	paused: Schema.Boolean
});
const WakeFile = Schema.Struct({
	version: Schema.Literal(1),
	sessions: Schema.Record(Schema.String, WakeRecord)
});
// src/services/notice/message-log.ts
const WRITES_BETWEEN_PRUNES = 50;
const createMessageLog = Effect.gen(function* () {
	const path = (yield* Home).path("longrun", "messages");
	const directory = (yield* RecordDirectories).open({
		path,
		version: 1,
		schema: StoredMessage
	});
	const cache = new Map();
	let writeCount = 0;
	const listKeys = (session) => Effect.map(directory.listKeys, (keys) => {
		const suffix = session ? hashKey(session) : "";
		return [...new Set([...keys, ...cache.keys()])].filter((key) => key.endsWith(suffix)).toSorted();
	});
	const removeAll = (keys) => Effect.forEach(keys, (key) => Effect.map(directory.remove(key), () => cache.delete(key)), { discard: true });
	const readMessage = Effect.fnUntraced(function* (key) {
		const message = cache.get(key) ?? (yield* directory.get(key));
		if (message) cache.set(key, message);
		return message ? [message] : [];
	});
	return {
		append: Effect.fnUntraced(function* (session, message) {
			const key = `${String(message.at).padStart(15, "0")}-${message.messageId}-${hashKey(session)}`;
			cache.set(key, message);
			yield* directory.put(key, {
				version: 1,
				...message
			});
			if (writeCount++ % WRITES_BETWEEN_PRUNES === 0) yield* removeAll((yield* listKeys()).slice(0, -1e3));
		}),
		read: (session) => Effect.flatMap(listKeys(session), (keys) => Effect.map(Effect.forEach(keys.slice(-200), readMessage), (messages) => messages.flat())),
		removeSession: (session) => Effect.flatMap(listKeys(session), removeAll)
	};
});
// src/services/notice/notice-store.ts
const TOMBSTONE_RETENTION_MS = 36e5;
const NOTICE_RETENTION_MS = 2592e6;
const isExpired = ({ at, notice }, now) => now - at >= (notice ? NOTICE_RETENTION_MS : TOMBSTONE_RETENTION_MS);
const createNoticeStore = Effect.gen(function* () {
	const leases = yield* Leases;
	const path = (yield* Home).path("longrun", "notices");
	const directory = (yield* RecordDirectories).open({
		path,
		version: 1,
		schema: StoredNotice
	});
	const withMutex = Semaphore.makeUnsafe(1).withPermits(1);
	const owned = new Map();
	const save = Effect.fnUntraced(function* (id) {
		const hostId = yield* leases.acquireHostId;
		const record = owned.get(id);
		return record ? yield* directory.put(id, {
			...record,
			hostId
		}) : yield* Effect.as(directory.remove(id), true);
	}, withMutex, Effect.uninterruptible);
	const takeLease = Effect.fnUntraced(function* (id, expected, record, onOwned) {
		const leased = {
			...record,
			isUndeliverable: void 0,
			hostId: yield* leases.acquireHostId
		};
		let isOwned = false;
		const { isStored } = yield* directory.update(id, (current) => {
			if (current?.hostId !== expected?.hostId || current?.at !== expected?.at) return current;
			if (!isOwned) onOwned();
			isOwned = true;
			return leased;
		});
		return isStored;
	}, Effect.uninterruptible);
	return {
		save,
		set(id, record) {
			if (record) owned.set(id, record);
			else owned.delete(id);
		},
		markUndeliverable(id) {
			const record = owned.get(id);
			if (!record?.notice || record.isUndeliverable) return Effect.void;
			owned.set(id, {
				...record,
				isUndeliverable: true
			});
			return save(id);
		},
		claim: Effect.fnUntraced(function* (id, record, enqueue) {
			const hostId = yield* leases.acquireHostId;
			const known = owned.get(id);
			if (known?.notice) return yield* Effect.andThen(Effect.sync(enqueue), directory.put(id, {
				...record,
				hostId
			}));
			if (known && !isExpired(known, record.at)) return true;
			const current = yield* directory.get(id);
			if (current !== void 0 && !isExpired(current, record.at) && (!current.notice || (yield* leases.isOtherLiveHost(current.hostId)))) return true;
			return yield* takeLease(id, current, record, enqueue);
		}, withMutex),
		handOver: (id, record) => Effect.map(directory.update(id, (current) => current ?? record), ({ isStored }) => isStored),
		synchronize: Effect.fnUntraced(function* (host) {
			const now = yield* Clock.currentTimeMillis;
			const lostIds = new Set();
			const synchronizeRecord = Effect.fnUntraced(function* (id) {
				const known = owned.get(id);
				if (known && !known.isUndeliverable && (known.notice || !isExpired(known, now))) return;
				const record = yield* directory.get(id);
				if (known?.notice) {
					if (record?.hostId !== (yield* leases.acquireHostId) && owned.delete(id)) lostIds.add(id);
				} else if (!record || isExpired(record, now)) {
					owned.delete(id);
					if (record) yield* directory.remove(id);
				} else if (record.notice) {
					const isLoaded = yield* host.isLoaded(record.notice);
					if (!((yield* leases.isOtherLiveHost(record.hostId)) ? isLoaded && record.isUndeliverable : isLoaded || host.canLoadSessions) || record.hostId === (yield* leases.acquireHostId)) return;
					const { notice, at } = record;
					yield* takeLease(id, record, record, () => host.onAcquired(id, notice, at));
				}
			}, withMutex);
			yield* Effect.forEach(new Set([...yield* directory.listKeys, ...owned.keys()]), synchronizeRecord);
			return lostIds;
		})
	};
});
// src/services/notice/wake-records.ts
const MAX_SESSIONS = 2e3;
const createWakeRecords = Effect.gen(function* () {
	const alerts = yield* Alerts;
	const path = (yield* Home).path("longrun", "wakes.json");
	const empty = {
		version: 1,
		sessions: {}
	};
	const store = (yield* JsonStores).open({
		path,
		version: 1,
		schema: WakeFile,
		empty
	});
	const reportError = ({ message }) => alerts.raise({
		key: "wake-records",
		message
	});
	const stored = yield* Effect.catch(store.read, (error) => Effect.as(reportError(error), empty));
	const records = new Map(Object.entries(stored.sessions));
	return {
		get: (session) => records.get(session) ?? EMPTY_WAKE_RECORD,
		listSessions: () => records.keys(),
		set: (session, record) => record ? Boolean(records.set(session, record)) : records.delete(session),
		save: (session) => store.update(({ sessions }) => {
			const others = Object.entries(sessions).filter(([id]) => id !== session);
			const excessCount = others.length + 1 - MAX_SESSIONS;
			const kept = others.filter(([, { paused }], index) => paused || index >= excessCount);
			const record = records.get(session);
			return {
				version: 1,
				sessions: Object.fromEntries(record ? [...kept, [session, record]] : kept)
			};
		}).pipe(Effect.tapError(reportError), Effect.asVoid)
	};
});
// src/services/notice/session-queues.ts
const MAX_CARD_QUOTATION_BYTES = 8e3;
const MIN_CARD_QUOTATION_BYTES = 300;
const getDeliveryAlertKey = (session) => `delivery:${session}`;
const createSessionQueues = Effect.gen(function* () {
	const alerts = yield* Alerts;
	const clock = yield* createSteadyClock;
	const records = yield* createWakeRecords;
	const store = yield* createNoticeStore;
	const messageLog = yield* createMessageLog;
	const changes = yield* PubSub.unbounded();
	const fork = yield* FiberSet.makeRuntime();
	const states = new Map();
	const limits = { maxWakes: 20 };
	const startWrite = (write) => void fork(Effect.uninterruptible(write));
	const getState = (session) => states.get(session) ?? createDeliveryState(records.get(session));
	function getContext() {
		const now = clock.now();
		return {
			now,
			wallTime: clock.toWall(now),
			maxWakes: limits.maxWakes
		};
	}
	function dispatch(session, input) {
		const previous = getState(session);
		const context = getContext();
		const transition = reduceDelivery(previous, input, context);
		states.set(session, transition.state);
		if (transition.state.record !== previous.record) {
			records.set(session, transition.state.record);
			startWrite(Effect.ignore(records.save(session)));
		}
		for (const { id, notice } of transition.settled ?? []) store.set(id, notice.key === void 0 ? void 0 : {
			version: 1,
			at: context.wallTime
		});
		if (transition.settled?.length) startWrite(Effect.forEach(transition.settled, ({ id }) => store.save(id)));
		PubSub.publishUnsafe(changes, session);
		return transition;
	}
	const removeNotices = Effect.fnUntraced(function* (session, isRemoved) {
		const { removed = [] } = dispatch(session, {
			type: "removed",
			isRemoved
		});
		for (const { id } of removed) store.set(id, void 0);
		yield* Effect.forEach(removed, ({ id }) => store.save(id));
	}, Effect.uninterruptible);
	const toNoticeView = ({ notice, postedAt }) => ({
		cause: notice.cause ?? "other",
		tasks: notice.tasks ?? [],
		headline: notice.headline,
		postedAt: clock.toWall(postedAt)
	});
	function confirmMessage(session, message, messageId) {
		dispatch(session, {
			type: "recorded",
			message
		});
		const maxBytes = Math.max(MIN_CARD_QUOTATION_BYTES, MAX_CARD_QUOTATION_BYTES / message.shown.length);
		const notices = message.shown.map((queued) => ({
			...toNoticeView(queued),
			quoted: truncateQuotation(queued.notice.quoted ?? [], maxBytes)
		}));
		startWrite(alerts.clear(getDeliveryAlertKey(session)));
		startWrite(messageLog.append(session, {
			messageId,
			at: getContext().wallTime,
			notices
		}));
	}
	return {
		clock,
		store,
		records,
		messageLog,
		changes,
		states,
		limits,
		getState,
		getContext,
		dispatch,
		removeNotices,
		toNoticeView,
		addNotice(queued) {
			store.set(queued.id, {
				version: 1,
				at: clock.toWall(queued.postedAt),
				notice: queued.notice
			});
			dispatch(queued.notice.session, {
				type: "posted",
				queued
			});
		},
		takeMessage(session, type) {
			const { message } = dispatch(session, { type });
			if (!message) return void 0;
			const { text, summary } = message;
			return {
				text,
				summary,
				onRecorded: (messageId) => confirmMessage(session, message, messageId)
			};
		}
	};
});
// src/services/notice/waker.ts
const BUDGET_RECHECK_MS = 6e4;
const createWaker = Effect.fnUntraced(function* (queues, awaitClaims) {
	const agents = yield* Agents;
	const sessions = yield* Sessions;
	const alerts = yield* Alerts;
	const fibers = yield* FiberMap.make();
	const { getState, getContext, dispatch, store } = queues;
	const isBusy = (session) => getState(session).isInTurn ? Effect.succeed(true) : agents.isBusy(session);
	const getBlocker = (session) => getWakeBlocker(getState(session), getContext());
	const getRecheckDelayMs = (session) => getBlocker(session) === "budget" ? BUDGET_RECHECK_MS : void 0;
	const transferNotices = Effect.fnUntraced(function* (session, parent) {
		const { removed = [] } = dispatch(session, {
			type: "removed",
			isRemoved: () => true
		});
		for (const queued of removed) queues.addNotice({
			...queued,
			notice: {
				...queued.notice,
				session: parent
			}
		});
		yield* requestWake(parent);
		yield* Effect.forEach(removed, ({ id }) => store.save(id));
	}, Effect.uninterruptible);
	const attemptWake = Effect.fnUntraced(function* (session) {
		if (yield* isBusy(session)) return;
		if (getState(session).inFlight.length > 0) return yield* new ExternalError("the turn ended before it took the notice");
		if (getBlocker(session)) return getRecheckDelayMs(session);
		const sessionState = yield* sessions.getState(session);
		if (sessionState === "deleted") return yield* Effect.as(queues.removeNotices(session, () => true), void 0);
		if (sessionState === "archived") return void dispatch(session, { type: "archived" });
		const parent = sessionState === "stored" ? yield* sessions.getParent(session) : void 0;
		if (parent) return yield* Effect.as(transferNotices(session, parent), void 0);
		yield* agents.load(session);
		if (yield* isBusy(session)) return;
		yield* Effect.uninterruptible(startTurn(session));
		return getRecheckDelayMs(session);
	});
	const startTurn = Effect.fnUntraced(function* (session) {
		const message = queues.takeMessage(session, "wakeRequested");
		if (!message) return;
		yield* agents.startTurn(session, message);
		dispatch(session, { type: "wakeStarted" });
	});
	const handleFailure = Effect.fnUntraced(function* (session, { message: error }) {
		const { state } = dispatch(session, {
			type: "failed",
			error
		});
		if (state.record.stopped) return void 0;
		if (!isFailing(state)) return getRetryDelayMs(state);
		yield* alerts.raise({
			key: getDeliveryAlertKey(session),
			sessions: [session],
			message: `A notice could not be delivered to session ${session} (${error}). It waits for the next turn there.`,
			messageZh: `通知未能送达会话 ${session}（${error}），将在该会话的下一轮送出。`
		});
		for (const { id } of state.waiting) yield* store.markUndeliverable(id);
		return getRetryDelayMs(state);
	});
	const runAttempts = Effect.fnUntraced(function* (session) {
		yield* Effect.andThen(Effect.yieldNow, awaitClaims);
		while (true) {
			const delayMs = yield* Effect.catch(attemptWake(session), (error) => handleFailure(session, error));
			if (delayMs === void 0) return;
			yield* Effect.sleep(delayMs);
		}
	});
	const requestWake = (session) => Effect.asVoid(FiberMap.run(fibers, session, Effect.catchDefect(runAttempts(session), Effect.logError)));
	return requestWake;
});
// src/services/notice/delivery.ts
const FLUSH_TIMEOUT_MS = 3e3;
const CLAIM_TIMEOUT_MS = 250;
const SYNCHRONIZE_INTERVAL_MS = 6e4;
const MAX_QUOTATION_BYTES = 16e3;
// src/services/notice/layer.ts
const layer$9 = Layer.effect(NotificationQueue, Effect.gen(function* () {
	const agents = yield* Agents;
	const sessions = yield* Sessions;
	const alerts = yield* Alerts;
	const ids = yield* Ids;
	const queues = yield* createSessionQueues;
	const { clock, store, records, states, changes, getState, getContext, dispatch } = queues;
	const { expectWake, awaitExpectedWakes } = yield* createExpectedWakes;
	const fork = yield* FiberSet.makeRuntime();
	const claims = yield* FiberSet.make();
	const awaitClaims = Effect.gen(function* () {
		while ((yield* FiberSet.size(claims)) > 0) yield* Effect.andThen(FiberSet.awaitEmpty(claims), Effect.yieldNow);
	});
	const requestWake = yield* createWaker(queues, Effect.asVoid(Effect.timeoutOption(awaitClaims, CLAIM_TIMEOUT_MS)));
	const stepHooks = new Set();
	const post = Effect.fnUntraced(function* (posted) {
		const notice = {
			...posted,
			quoted: truncateQuotation(posted.quoted ?? [], MAX_QUOTATION_BYTES)
		};
		const { session, key } = notice;
		const id = key === void 0 ? ids.generateId() : hashKey(`${session}\n${key}`);
		const postedAt = clock.now();
		const record = {
			version: 1,
			at: clock.toWall(postedAt),
			notice
		};
		const decided = yield* Latch.make();
		function enqueue() {
			queues.addNotice({
				id,
				notice,
				postedAt
			});
			decided.openUnsafe();
			if (notice.wake) fork(requestWake(session));
		}
		if (agents.isHeadless && !(yield* isInThisRun(session))) return yield* store.handOver(id, record);
		if (key === void 0) return yield* Effect.andThen(Effect.sync(enqueue), store.save(id));
		yield* FiberSet.run(claims, decided.await);
		return yield* Effect.ensuring(store.claim(id, record, enqueue), decided.open);
	}, Effect.uninterruptible);
	const isInThisRun = Effect.fnUntraced(function* (session) {
		if (yield* agents.isLoaded(session)) return true;
		const parent = yield* sessions.getParent(session);
		return parent !== void 0 && (yield* agents.isLoaded(parent));
	});
	const synchronize = Effect.gen(function* () {
		const acquiredSessions = new Set();
		const lostIds = yield* store.synchronize({
			canLoadSessions: !agents.isHeadless,
			isLoaded: ({ session }) => agents.isLoaded(session),
			onAcquired(id, notice, postedAt) {
				queues.addNotice({
					id,
					notice,
					postedAt: clock.fromWall(postedAt)
				});
				acquiredSessions.add(notice.session);
			}
		});
		yield* Effect.forEach(acquiredSessions, requestWake);
		for (const session of lostIds.size > 0 ? states.keys() : []) {
			const { state } = dispatch(session, {
				type: "removed",
				isRemoved: ({ id }) => lostIds.has(id)
			});
			if (state.waiting.length === 0) yield* alerts.clear(getDeliveryAlertKey(session));
		}
	});
	let synchronization = fork(synchronize);
	fork(Effect.schedule(synchronize, Schedule.spaced(SYNCHRONIZE_INTERVAL_MS)));
	const handleIdle = Effect.fnUntraced(function* (session, isUnloaded) {
		const { waiting, inFlight, sent, reportedEndings } = dispatch(session, { type: "idle" }).state;
		if (waiting.length + inFlight.length > 0) yield* requestWake(session);
		else if (isUnloaded || sent.length + reportedEndings.length === 0) states.delete(session);
	});
	const deleteSession = Effect.fnUntraced(function* (session) {
		yield* queues.removeNotices(session, () => true);
		states.delete(session);
		if (records.set(session, void 0)) yield* Effect.ignore(records.save(session));
		yield* queues.messageLog.removeSession(session);
		yield* alerts.clear(getDeliveryAlertKey(session));
	});
	yield* sessions.subscribe(Effect.fnUntraced(function* (event) {
		const { type, session } = event;
		if (type === "turnStarted" || type === "userSpoke") dispatch(session, { type });
		else if (type === "turnEnded" && event.stoppedByUser) dispatch(session, { type: "turnStopped" });
		else if (type === "idle" || type === "unloaded") yield* handleIdle(session, type === "unloaded");
		else if (type === "loaded") synchronization = fork(Effect.andThen(Fiber.await(synchronization), synchronize));
		else if (type === "deleted") fork(deleteSession(session));
	}));
	const flushBeforeStep = Effect.fnUntraced(function* (step) {
		const reminders = new Map();
		const hooks = [...stepHooks];
		const runHook = (hook) => Effect.suspend(() => hook(step)).pipe(Effect.map((reminder) => reminders.set(hook, reminder)), Effect.catchDefect(Effect.logError));
		const fibers = [isFailing(getState(step.session)) ? fork(synchronize) : synchronization, ...hooks.map((hook) => fork(Effect.asVoid(runHook(hook))))];
		yield* Effect.timeoutOption(Effect.andThen(Fiber.awaitAll(fibers), awaitClaims), FLUSH_TIMEOUT_MS);
		return [queues.takeMessage(step.session, "stepStarted"), ...hooks.map((hook) => reminders.get(hook))].flatMap((one) => one ? [one] : []);
	});
	yield* agents.joinSteps(flushBeforeStep);
	const hasWakingNotice = (session, ignoredTaskIds) => Effect.sync(() => canWake(getState(session), getContext(), ignoredTaskIds));
	const holdTurn = Effect.fnUntraced(function* (session, mode) {
		yield* handleIdle(session, false);
		yield* awaitExpectedWakes(session, mode);
		const isFlushed = Effect.map(hasWakingNotice(session), (isWaiting) => !isWaiting);
		yield* Effect.timeoutOption(Effect.andThen(awaitClaims, waitUntil(changes, isFlushed)), FLUSH_TIMEOUT_MS);
	});
	yield* agents.holdTurns((session, mode) => Effect.ensuring(holdTurn(session, mode), Effect.sync(() => dispatch(session, { type: "turnStarted" }))));
	function getStatus(session) {
		const state = states.get(session);
		const { total: wakes, paused } = records.get(session);
		const heldBecause = state && getHoldReason(state, getContext());
		if (!heldBecause) return {
			session,
			wakes,
			paused,
			held: []
		};
		return {
			session,
			wakes,
			paused,
			held: listWakingNotices(state).map(queues.toNoticeView),
			heldBecause,
			...isFailing(state) && { deliveryError: state.lastError }
		};
	}
	return {
		post,
		withdraw: (source) => Effect.suspend(() => Effect.forEach([...states.keys()], (session) => queues.removeNotices(session, ({ notice }) => notice.source === source), { discard: true })),
		suppressEndings: (session, taskIds) => Effect.sync(() => void dispatch(session, {
			type: "endingsReported",
			taskIds
		})),
		beforeStep: (hook) => addWhileInScope(stepHooks, hook),
		expectWake,
		getHeadlessLimitMs: Effect.succeed(agents.isHeadless ? OPEN_ENDED_LIMIT_MS.headless : void 0),
		awaitWakingNotice: (session, ignoredTaskIds) => Effect.map(waitUntil(changes, hasWakingNotice(session, ignoredTaskIds)), () => void dispatch(session, { type: "waitReleased" })),
		limitWakes: (maxWakes) => Effect.acquireRelease(Effect.sync(() => void (queues.limits.maxWakes = maxWakes)), () => Effect.sync(() => queues.limits.maxWakes = 20)).pipe(Effect.andThen(Effect.suspend(() => Effect.forEach([...states.keys()], requestWake, { discard: true })))),
		setPaused: Effect.fnUntraced(function* (session, paused) {
			dispatch(session, {
				type: "pauseSet",
				paused
			});
			yield* requestWake(session);
			yield* records.save(session);
		}),
		statuses: Effect.sync(() => [...new Set([...records.listSessions(), ...states.keys()])].map(getStatus)),
		getDelivered: queues.messageLog.read
	};
})).pipe(Layer.provideMerge(Leases.layer), Layer.provideMerge(RecordDirectories.layer));
// src/services/output/layer.ts
const layer$8 = LogFiles.layer;
// src/services/platform/lazy-spawner.ts
const layer$7 = Layer.effect(ChildProcessSpawner, Effect.gen(function* () {
	const built = yield* Effect.promise(() => import("@effect/platform-node/NodeChildProcessSpawner")).pipe(Effect.flatMap((node) => Layer.build(node.layer)), Effect.provide(yield* Effect.context()), Effect.cached);
	const spawner = Effect.map(Effect.uninterruptible(built), Context.get(ChildProcessSpawner));
	return make((command) => Effect.flatMap(spawner, (loaded) => loaded.spawn(command)));
}));
// src/services/platform/layer.ts
const layer$6 = ProcessTable.layer.pipe(Layer.provideMerge(Shell.layer), Layer.provideMerge(layer$7), Layer.provideMerge(Layer.merge(NodeFileSystem.layer, NodePath.layer)));
// src/plugin/host/shapes.ts
const isFromPerson = (session, message) => message.source.kind === "user" && session.header.origin !== "subagent";
// src/plugin/host/agents.ts
const PLUGIN = "dsh-longrun";
const HEADLESS_ROW_ID = "headless-runner";
const MAX_SUMMARY_CHARS = 120;
function createSource({ header }, fullSummary) {
	const summary = (fullSummary.length > MAX_SUMMARY_CHARS ? `${fullSummary.slice(0, 119)}…` : fullSummary).toWellFormed();
	return header.version >= 4 ? {
		kind: `plugin:${PLUGIN}`,
		form: "notice",
		summary
	} : {
		kind: "plugin",
		plugin: PLUGIN,
		form: "notice",
		summary
	};
}
const layer$5 = Layer.effect(Agents, Effect.gen(function* () {
	const ctx = yield* Cordis;
	const registry = ctx.get("agents");
	const unrecorded = new WeakMap();
	const ids = yield* Ids;
	const isHeadless = findEnabledRow(ctx, HEADLESS_ROW_ID) !== void 0;
	const heldTurns = new WeakMap();
	function toHostMessage({ session }, { text, summary, onRecorded }) {
		const id = ids.generateId();
		if (onRecorded) unrecorded.set(session, (unrecorded.get(session) ?? new Map()).set(id, onRecorded));
		return {
			id,
			role: "user",
			content: [{
				type: "text",
				text: text.toWellFormed()
			}],
			source: createSource(session, summary)
		};
	}
	yield* onHostEvent("session/event", (session, event) => {
		if (event.type !== "user/message") return;
		unrecorded.get(session)?.get(event.data.id)?.(event.data.id);
		unrecorded.get(session)?.delete(event.data.id);
	});
	function getHoldMode(agent) {
		const { session, inbox } = agent;
		if (session.header.origin === "subagent" || inbox.nextTurn.length + inbox.nextStep.length > 0) return void 0;
		if (isHeadless) return "headless";
		const goal = ctx.get("goals")?.get(agent);
		return goal?.phase === "active" && goal.activation === "armed" ? "goal" : void 0;
	}
	function releaseTurn({ agent }) {
		const controller = heldTurns.get(agent);
		heldTurns.delete(agent);
		controller?.abort();
	}
	yield* onHostEvent("agent/inbox/inserted", releaseTurn);
	yield* onHostEvent("goal/changed", releaseTurn);
	return {
		isHeadless,
		isLoaded: (session) => Effect.sync(() => registry.get(session) !== void 0),
		isBusy: (session) => Effect.sync(() => {
			const agent = registry.get(session);
			if (!agent || heldTurns.has(agent)) return false;
			return agent.status === "running" || agent.inbox.nextTurn.some(({ id }) => unrecorded.get(agent.session)?.has(id));
		}),
		load: (session) => Effect.tryPromise({
			async try() {
				if (registry.get(session)) return;
				await ctx.get("loader")?.await();
				await ctx.get("typert")?.lookups.get("agent")?.resolve(session);
				if (!registry.get(session)) throw new Error("this profile cannot load a stored session");
			},
			catch: (error) => new ExternalError(getErrorMessage(error))
		}),
		startTurn: (session, message) => callHost(() => {
			const agent = registry.get(session);
			if (!agent) throw new Error("the session is not loaded");
			agent[heldTurns.has(agent) ? "steer" : "followup"](toHostMessage(agent, message));
		}),
		holdTurns: Effect.fnUntraced(function* (hold) {
			const fork = yield* FiberSet.makeRuntime();
			yield* onHostEvent("agent/turn-stopping", async (event) => {
				const { agent } = event;
				const mode = getHoldMode(agent);
				if (!mode) return;
				const controller = new AbortController();
				heldTurns.set(agent, controller);
				const fiber = fork(Effect.catchDefect(hold(SessionId(agent.id), mode), Effect.logError), { signal: AbortSignal.any([event.signal, controller.signal]) });
				await new Promise((resolve) => fiber.addObserver(resolve));
				heldTurns.delete(agent);
			});
		}, Effect.provideService(Cordis, ctx)),
		joinSteps: (getMessages) => onHostEvent("agent/pre-step", async ({ agent, turn, step }, next) => {
			const decision = await next();
			if (decision.kind !== "enter" || step === 1 && decision.messages.length === 0) return decision;
			const fromUser = decision.messages.some((message) => isFromPerson(agent.session, message));
			const ours = await Effect.runPromise(getMessages({
				session: SessionId(agent.id),
				turn,
				fromUser
			}).pipe(Effect.catchCause((cause) => Effect.as(Effect.logError(cause), []))));
			if (ours.length === 0) return decision;
			return {
				...decision,
				messages: [...decision.messages, ...ours.map((one) => toHostMessage(agent, one))]
			};
		}).pipe(Effect.provideService(Cordis, ctx))
	};
}));
// src/domain/output/unread.ts
const createUnread = () => ({
	parts: [],
	bytes: 0,
	droppedBytes: 0
});
function addUnread(unread, text, maxBytes) {
	unread.parts.push({
		text,
		bytes: getByteLength(text)
	});
	unread.bytes += unread.parts.at(-1).bytes;
	while (unread.bytes > maxBytes) {
		const oldest = unread.parts.shift();
		const cutAt = oldest.text.indexOf("\n", unread.bytes - maxBytes - 1) + 1;
		const kept = cutAt === 0 ? "" : oldest.text.slice(cutAt);
		const keptBytes = getByteLength(kept);
		if (kept !== "") unread.parts.unshift({
			text: kept,
			bytes: keptBytes
		});
		unread.bytes -= oldest.bytes - keptBytes;
		unread.droppedBytes += oldest.bytes - keptBytes;
	}
}
function takeUnread(unread) {
	const loss = unread.droppedBytes > 0 ? `[${unread.droppedBytes} bytes of older matches were dropped]\n` : "";
	const parts = unread.parts.splice(0);
	unread.bytes = unread.droppedBytes = 0;
	return loss + parts.map(({ text }) => text).join("");
}
// src/domain/output/redirection.ts
const MAX_COMMAND_CHARS = 4096;
const TOKEN = /'[^']*'|"(?:[^"\\]|\\.)*"|(?<![^\s])[12&*]?>>?[&|]?|>>?[&|]?|&&|\s+|[^\s'">&]+|./gs;
const OPERATOR = /^([12&*]?)>(>?)[&|]?$/;
function parseRedirections(command) {
	if (command.length > MAX_COMMAND_CHARS || !command.includes(">")) return [];
	const redirections = [];
	let directory = "";
	let words = [""];
	for (const token of command.trim().match(TOKEN) ?? []) if (token === "&&") {
		const [name, target, ...rest] = words.filter(Boolean);
		if (name !== "cd" || target === void 0 || rest.length > 0) return [];
		directory = joinPath(directory, target);
		words = [""];
	} else if (OPERATOR.test(token)) words.push(`\0${token}`, "");
	else if (/^['"]./s.test(token)) words.push(words.pop() + token.slice(1, -1));
	else if (/[;|&\n(`]|<</.test(token)) return [];
	else words.push(token.trim() === "" ? "" : words.pop() + token);
	words = words.filter(Boolean);
	for (const [index, word] of words.entries()) {
		const [, fd, append] = word.startsWith("\0") && OPERATOR.exec(word.slice(1)) || [];
		const target = words[index + 1];
		if (fd === void 0 || target === void 0 || word.endsWith("&") && /^[\d-]$/.test(target)) continue;
		const path = joinPath(directory, target);
		if (!/[$*?\0]/.test(path)) redirections.push({
			path,
			channel: fd === "2" ? "stderr" : "stdout",
			isAppend: append !== ""
		});
	}
	return redirections;
}
const joinPath = (directory, path) => directory === "" || /^([/\\~]|\w:)/.test(path) ? path : `${directory}/${path}`;
// src/services/output/named-redirects.ts
const listNamedRedirects = (command, directory) => parseRedirections(command).map(({ path: name, channel, isAppend }) => {
	const path = resolvePath(name, directory);
	return {
		path,
		channel,
		start: isAppend ? Number(tryStat(path)?.size ?? 0) : 0
	};
});
// src/plugin/host/spawn-tap.ts
const POWERSHELL_PREAMBLE = /^\[Console\]::OutputEncoding [^;]*; \$OutputEncoding [^;]*; /;
const tapSpawns = (onSpawn) => withHostService("subprocess", (proxy) => {
	const service = proxy[Symbol.for("cordis.original")];
	const { spawn } = service;
	let isTapped = true;
	const tapped = function(spec) {
		const command = spec.argv.at(-1)?.replace(POWERSHELL_PREAMBLE, "") ?? "";
		const namedRedirects = isTapped ? listNamedRedirects(command, spec.cwd) : [];
		let child;
		const recordChild = (message) => void (child = message.process);
		subscribe("child_process", recordChild);
		try {
			const handle = spawn.call(this, spec);
			if (isTapped) onSpawn({
				spec,
				handle,
				child,
				namedRedirects
			});
			return handle;
		} finally {
			unsubscribe("child_process", recordChild);
		}
	};
	service.spawn = tapped;
	return () => {
		isTapped = false;
		if (service.spawn === tapped) service.spawn = spawn;
	};
});
// src/plugin/host/jobs-0.1.ts
const layer$4 = Layer.effect(HostJobs, Effect.gen(function* () {
	const ctx = yield* Cordis;
	const host = ctx.get("jobs");
	const agents = ctx.get("agents");
	const { counters, store } = host;
	function reserveId(id) {
		const [, kind, digits] = /^(.+)-(\d{1,9})$/.exec(id) ?? [];
		if (kind === void 0) return void 0;
		counters?.set(kind, Math.max(counters.get(kind) ?? 0, Number(digits)));
		return Number(digits);
	}
	const table = yield* createJobTable({
		start(session, { id, kind, label, maxUnreadBytes }, hooks) {
			const owner = agents.get(session);
			if (!owner) throw new Error("the session is not loaded");
			const unread = createUnread();
			const run = () => ({
				...hooks,
				readOutput: () => takeUnread(unread)
			});
			const number = id === void 0 || store?.has(id) !== false ? void 0 : reserveId(id);
			const lastNumber = counters?.get(kind) ?? 0;
			if (number !== void 0) counters?.set(kind, number - 1);
			try {
				return {
					id: host.start({
						kind,
						label,
						owner,
						run
					}),
					write: (text) => addUnread(unread, text, maxUnreadBytes)
				};
			} finally {
				reserveId(`${kind}-${lastNumber}`);
			}
		},
		wait: (id, timeoutMs, session, signal) => host.wait(id, timeoutMs, agents.get(session), signal),
		kill: (id, session) => host.kill(id, session && agents.get(session)),
		reserveIds: (ids) => ids.forEach(reserveId)
	});
	let lastSpawn;
	yield* tapSpawns((spawn) => {
		table.recordSandbox(spawn);
		lastSpawn = spawn;
		queueMicrotask(() => lastSpawn = void 0);
	});
	function detectTeardown(job) {
		const record = store?.get(job.id);
		if (!record) return;
		const { cancel } = record;
		record.cancel = (reason) => {
			job.wasTornDown = isTeardownReason(reason);
			cancel(reason);
		};
	}
	function add(snapshot) {
		const spawn = lastSpawn;
		lastSpawn = void 0;
		const job = table.add(snapshot, snapshot.ownerSession, spawn?.handle.collected?.stdout !== void 0);
		if (spawn) table.attachProcess(job, spawn);
		detectTeardown(job);
		return job;
	}
	function refresh(owner) {
		const listedIds = new Set();
		for (const snapshot of host.list(owner)) {
			listedIds.add(snapshot.id);
			table.update(table.jobs.get(snapshot.id) ?? add(snapshot), snapshot);
		}
		for (const job of table.jobs.values()) if (job.session === owner?.id && !listedIds.has(job.id)) table.remove(job);
	}
	yield* registerScoped(() => host.onJobsChanged(refresh));
	agents.list().forEach(refresh);
	return table.service;
}));
// src/plugin/host/jobs-0.2.ts
function startWithId(store, id, start) {
	if (id === void 0 || !(store instanceof Map) || store.has(id)) return start();
	store.set = (_, job) => {
		Reflect.deleteProperty(store, "set");
		return store.set(id, Object.assign(job, { id }));
	};
	try {
		const newId = start();
		return store.has(id) ? id : newId;
	} finally {
		Reflect.deleteProperty(store, "set");
	}
}
const layer$3 = Layer.effect(HostJobs, Effect.gen(function* () {
	const ctx = yield* Cordis;
	const host = ctx.get("jobs");
	const offsets = new WeakMap();
	const table = yield* createJobTable({
		start(owner, { id, kind, label, maxUnreadBytes }, hooks) {
			let write;
			const run = (job) => {
				write = (text) => job.append(text);
				return hooks;
			};
			const start = () => host.start({
				kind,
				label,
				owner,
				outputLimitBytes: maxUnreadBytes,
				run
			});
			return {
				id: startWithId(host.store, id, start),
				write
			};
		},
		wait: (id, timeoutMs, session, signal) => host.wait(id, timeoutMs, session, signal),
		kill: (id, session) => host.kill(id, session)
	});
	const hasFailedToStart = (job) => job.pid === void 0 && job.buffer?.getLength() === 0;
	function copyOutput(job) {
		if (!job?.buffer || job.ending || job.taps && !hasFailedToStart(job)) return;
		const { chunks, next, lossy } = host.readAt(job.id, offsets.get(job) ?? 0, job.session);
		offsets.set(job, next);
		let isAfterGap = lossy;
		for (const { text, channel, gapBefore } of chunks) {
			isAfterGap ||= gapBefore === true;
			if (channel === "log") continue;
			job.buffer.append({
				text,
				channel: channel === "stderr" ? "stderr" : "stdout",
				gapBefore: isAfterGap
			});
			isAfterGap = false;
		}
	}
	function track(snapshot, cause) {
		const hasOutput = snapshot.kind !== "monitor" && snapshot.kind !== "subagent";
		const job = table.jobs.get(snapshot.id) ?? table.add(snapshot, snapshot.owner, hasOutput);
		job.wasTornDown ||= cause === "teardown";
		copyOutput(job);
		table.update(job, snapshot);
	}
	yield* registerScoped(() => host.events.subscribe({ owners: "all" }, (event) => {
		if (event.type === "output") return copyOutput(table.jobs.get(event.id));
		if (event.type !== "removed") return track(event.job, event.cause);
		const job = table.jobs.get(event.job.id);
		if (job) table.remove(job);
	}));
	for (const { id } of ctx.get("agents").list()) for (const snapshot of host.list(id)) track(snapshot);
	const olderJobs = new WeakSet(table.jobs.values());
	const isAwaitingProcess = (job) => /^(bash|pwsh)$/.test(job.kind) && !job.ending && !job.taps && !job.pid && !offsets.get(job) && !olderJobs.has(job);
	function findJob({ spec }) {
		const command = spec.argv.at(-1) ?? "";
		const session = spec.env?.DSH_SESSION_ID;
		const candidates = [...table.jobs.values()].filter((job) => isAwaitingProcess(job) && (session ?? job.session) === job.session && command.endsWith(job.label));
		return candidates.find(({ label }) => label === command) ?? candidates[0];
	}
	yield* tapSpawns((spawn) => queueMicrotask(() => {
		const job = findJob(spawn);
		table.recordSandbox(spawn);
		if (job) table.attachProcess(job, spawn);
	}));
	return table.service;
}));
// src/plugin/host/sessions.ts
const DELETION_CHECK_INTERVAL = "1 hour";
const getSystemLocale = () => Intl.DateTimeFormat().resolvedOptions().locale;
const getSettingsLocale = (settings) => settings.describe().find(({ ns }) => ns === "locale")?.value?.preference ?? getSystemLocale();
const layer$2 = Layer.effect(Sessions, Effect.gen(function* () {
	const ctx = yield* Cordis;
	const agents = ctx.get("agents");
	const events = yield* PubSub.unbounded();
	const publish = (event) => void PubSub.publishUnsafe(events, event);
	const openTurns = new WeakMap();
	const languages = new WeakMap();
	yield* onHostEvent("session/event", (host, event) => {
		const session = SessionId(host.header.id);
		if (event.type === "turn/start") publish({
			type: "turnStarted",
			session,
			turn: event.data.turn
		});
		else if (event.type === "turn/end") {
			const { turn, reason } = event.data;
			openTurns.delete(host);
			const stoppedByUser = reason?.kind === "aborted" && reason.reason?.kind === "user";
			publish({
				type: "turnEnded",
				session,
				turn,
				stoppedByUser
			});
		} else if (event.type === "user/message" && isFromPerson(host, event.data)) publish({
			type: "userSpoke",
			session
		});
	});
	yield* onHostEvent("agent/inbox/claimed", ({ agent, message }) => {
		if (!isFromPerson(agent.session, message)) return;
		const language = detectLanguage(message.content.map(({ text }) => text ?? "").join(" "));
		if (language) languages.set(agent.session, language);
	});
	for (const [name, type] of [["agent/created", "loaded"], ["agent/disposed", "unloaded"]]) yield* onHostEvent(name, ({ agent }) => publish({
		type,
		session: SessionId(agent.id)
	}));
	yield* onHostEvent("agent/pre-step", ({ agent, turn, signal }, next) => {
		openTurns.set(agent.session, {
			turn,
			signal
		});
		return next();
	});
	yield* onHostEvent("agent/status", ({ agent }) => {
		if (agent.status !== "idle") return;
		const session = SessionId(agent.id);
		const open = openTurns.get(agent.session);
		if (open) publish({
			type: "turnEnded",
			session,
			turn: open.turn,
			stoppedByUser: open.signal.reason?.kind === "user"
		});
		openTurns.delete(agent.session);
		publish({
			type: "idle",
			session
		});
	});
	yield* onHostEvent("tools/result", (call, { value }) => {
		const command = call.arguments?.command;
		if (!/^(bash|pwsh)$/.test(call.name) || !call.agent || !value || typeof command !== "string") return;
		const { jobId, exitCode, output, stdout, stderr } = typeof value === "string" ? { output: value } : value;
		publish({
			type: "shellReturned",
			session: SessionId(call.agent.id),
			command,
			output: output ?? [stdout?.text, stderr?.text].filter(Boolean).join("\n"),
			exitCode: exitCode ?? void 0,
			jobId
		});
	});
	let storedIds = new Set();
	let listing;
	const listHeaders = Effect.tryPromise(async () => {
		await ctx.get("loader")?.await();
		listing ??= ctx.get("sessionPersistence").list().finally(() => listing = void 0);
		const headers = (await listing).map((entry) => "header" in entry ? entry.header : entry);
		const ids = new Set(headers.map(({ id }) => id));
		for (const id of storedIds) if (!ids.has(id) && !agents.get(id)) publish({
			type: "deleted",
			session: SessionId(id)
		});
		storedIds = ids;
		return headers;
	});
	yield* listHeaders.pipe(Effect.ignore({ log: "Warn" }), Effect.delay(DELETION_CHECK_INTERVAL), Effect.forever, Effect.forkScoped);
	const findHeader = (session) => Effect.suspend(() => {
		const header = agents.get(session)?.session.header;
		return header ? Effect.succeed(header) : Effect.map(listHeaders, (all) => all.find(({ id }) => id === session));
	}).pipe(Effect.tapError(Effect.logWarning));
	const getHeader = (session) => Effect.orElseSucceed(findHeader(session), () => void 0);
	let locale;
	yield* onHostEvent("settings/document-updated", () => void (locale = void 0));
	const getSettingsLanguage = Effect.try(() => locale ??= getSettingsLocale(ctx.get("settings"))).pipe(Effect.orElseSucceed(getSystemLocale), Effect.map((name) => name.startsWith("zh") ? "zh" : "en"));
	return {
		subscribe: (handle) => subscribeScoped(events, handle),
		getState: Effect.fnUntraced(function* (session) {
			if (!(yield* Effect.orElseSucceed(findHeader(session), () => true))) {
				publish({
					type: "deleted",
					session
				});
				return "deleted";
			}
			if (ctx.get("workspaceRegistry")?.archivedSessionIds.includes(session)) return "archived";
			return agents.get(session) ? "loaded" : "stored";
		}),
		getWorkspace: (session) => Effect.map(getHeader(session), (header) => header?.cwd),
		getWorkingDirectory: (session) => Effect.sync(() => {
			const host = agents.get(session)?.session;
			return host && ctx.get("workingDirectory")?.get(host);
		}),
		getParent: (session) => Effect.map(getHeader(session), (header) => header?.origin === "subagent" && header.parentSession ? SessionId(header.parentSession) : void 0),
		getSandboxMode: (session) => Effect.sync(() => {
			return ctx.get("sandboxPolicy")?.resolve({ session: session && agents.get(session)?.session }).mode ?? "danger-full-access";
		}),
		getLanguage: (session) => Effect.suspend(() => {
			const host = session && agents.get(session)?.session;
			const language = host && languages.get(host);
			return language ? Effect.succeed(language) : getSettingsLanguage;
		})
	};
}));
// src/plugin/host/layer.ts
const jobs = Layer.unwrap(Cordis.useSync((ctx) => typeof ctx.get("jobs").readAt === "function" ? layer$3 : layer$4));
const home = Layer.effect(Home, Effect.map(Cordis, (ctx) => ({ path: ctx.get("dshHomePath") })));
const layer$1 = Layer.mergeAll(jobs, home, layer$5, layer$2);
// src/plugin/rows/core/shared-services.ts
const layer = Layer.merge(TaskRegistry.layer, WaitRelease.layer).pipe(Layer.provideMerge(Layer.merge(layer$9, layer$8)), Layer.provideMerge(JsonStores.layer), Layer.provideMerge(layer$1), Layer.provideMerge(Layer.mergeAll(layer$6, Alerts.layer, Features.layer)));
// src/plugin/rows/core/index.ts
const name = "longrun";
const apply = (ctx) => runWithServices(ctx, ["jobs", "agents"], (host) => Layer.merge(layer$11, layer$12).pipe(Layer.provideMerge(layer), Layer.build, Effect.map((built) => void host.provide(SHARED, { services: Context.omit(Layer.CurrentMemoMap, Cordis)(built) }))));
export { apply, name };
