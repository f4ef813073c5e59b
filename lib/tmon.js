import { Alerts, Environment, ExternalError, Features, Fetch, GAP_MARK, Home, HostJobs, InspectResult, JsonStores, NotificationQueue, ProcessTable, STATUSES, ScrollbackBudget, SessionId, Sessions, StorageError, TaskQuery, TaskRegistry, ValidationError, appendLines, clearScrollback, cloneScreen, copyString, createActivityProbe, createOutputBuffer, createOutputView, createScrollback, createSteadyClock, getLineCount, getQueryId, inspectTask, inspectTaskList, isNotFound, isOnPath, isPromptLine, isShellJob, mountRow, normalizeId, quoteText, readLines, registerPromptSection, registerRoute, registerSkill, registerTool, renderInspectResult, renderLines, selectTasks, truncateText, withConfig } from "./shared.js";
import { homedir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Schema from "effect/Schema";
import * as Context from "effect/Context";
import * as Data from "effect/Data";
import * as FileSystem from "effect/FileSystem";
import * as Path from "effect/Path";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import * as Stream from "effect/Stream";
import * as Latch from "effect/Latch";
import * as RcRef from "effect/RcRef";
import * as Fiber from "effect/Fiber";
import * as Option from "effect/Option";
import * as FiberSet from "effect/FiberSet";
import * as Schedule from "effect/Schedule";
import * as Clock from "effect/Clock";
import * as FiberMap from "effect/FiberMap";
// src/domain/tmon/task.ts
const TMON_SCREEN = {
	columns: 120,
	rows: 30
};
const isTmonId = (id) => /^[0-9a-f]{8}$/.test(id);
const ExitCode = Schema.optionalKey(Schema.NullOr(Schema.Int));
const TmonTask = Schema.Struct({
	id: Schema.String,
	cmd: Schema.String,
	status: Schema.Literals(STATUSES),
	startedAt: Schema.Finite,
	endedAt: Schema.optionalKey(Schema.NullOr(Schema.Finite)),
	exitCode: ExitCode,
	pid: Schema.optionalKey(Schema.NullOr(Schema.Int))
});
const FORGOTTEN_ENDING = {
	outcome: "unknown",
	reason: "tmonForgotten",
	detail: "tmon no longer has this task"
};
function toEnding(task) {
	const code = typeof task.exitCode === "number" ? { exitCode: task.exitCode } : {};
	switch (task.status) {
		case "running": return;
		case "success": return {
			outcome: "succeeded",
			...code
		};
		case "failed": return {
			outcome: "failed",
			...code
		};
		case "killed": return {
			outcome: "cancelled",
			reason: "tmonKilled",
			detail: "by request, or by a signal such as a crash"
		};
		case "error": return "exitCode" in code ? {
			outcome: "unknown",
			reason: "tmonError",
			detail: "tmon reported an error",
			...code
		} : {
			outcome: "unknown",
			reason: "tmonLostContact",
			detail: "tmon lost contact with it, so it may have finished or may still run"
		};
	}
}
function toTaskRecord(task) {
	const ending = toEnding(task);
	return {
		id: task.id,
		kind: "tmon",
		label: task.cmd,
		startedAt: task.startedAt,
		...ending && { ending },
		...ending && typeof task.endedAt === "number" && { endedAt: task.endedAt }
	};
}
// src/services/tmon/api.ts
const REQUEST_TIMEOUT_MS = 1500;
var TmonDirectory = class extends Context.Service()("longrun/TmonDirectory") {};
var TmonUnavailableError = class extends Data.TaggedError("TmonUnavailableError") {};
const createJsonDecoder = (schema) => Schema.decodeUnknownEffect(Schema.fromJsonString(schema));
const decodeHealth = createJsonDecoder(Schema.Struct({
	ok: Schema.Literal(true),
	version: Schema.String
}));
const decodeList = createJsonDecoder(Schema.Struct({ tasks: Schema.Array(TmonTask) }));
const decodeTask = createJsonDecoder(Schema.Struct({ task: TmonTask }));
const decodeError = createJsonDecoder(Schema.Struct({ error: Schema.String }));
var TmonApi = class TmonApi extends Context.Service()("longrun/TmonApi") {
	static layer = Layer.effect(TmonApi, Effect.gen(function* () {
		const fs = yield* FileSystem.FileSystem;
		const send = yield* Fetch;
		const portFile = (yield* Path.Path).join(yield* TmonDirectory, "port");
		const readPort = Effect.gen(function* () {
			const createError = (code, message) => new TmonUnavailableError({
				code,
				port: null,
				message
			});
			const text = yield* Effect.mapError(fs.readFileString(portFile), ({ reason, message }) => reason._tag === "NotFound" ? createError("notRunning", `tmon is not running: there is no ${portFile}.`) : createError("badPortFile", message));
			const port = Number(text);
			return Number.isInteger(port) && port > 0 && port < 65536 ? port : yield* createError("badPortFile", `${portFile} holds no port.`);
		});
		const getJson = Effect.fnUntraced(function* (path, decode) {
			const port = yield* readPort;
			const createError = (code, cause) => new TmonUnavailableError({
				code,
				port,
				message: `tmon at port ${port} ${cause}.`
			});
			const { status, body } = yield* Effect.tryPromise({
				try: async (signal) => {
					const response = await send(`http://127.0.0.1:${port}${path}`, {
						signal,
						redirect: "manual"
					});
					return {
						status: response.status,
						body: await response.text()
					};
				},
				catch: (error) => createError("noConnection", `does not answer (${getRootCause(error)})`)
			}).pipe(Effect.timeoutOrElse({
				duration: REQUEST_TIMEOUT_MS,
				orElse: () => Effect.fail(createError("timeout", `did not answer within ${REQUEST_TIMEOUT_MS / 1e3} s`))
			}));
			const decoded = decode(status, body);
			if (decoded === void 0) return yield* createError("httpStatus", `answered HTTP ${status}`);
			return {
				port,
				value: yield* Effect.mapError(decoded, ({ message }) => createError("badReply", `gave a reply of an unexpected shape (${truncateText(message, 160)})`))
			};
		});
		const getVersion = getJson("/api/health", (status, body) => status === 200 ? Effect.map(decodeHealth(body), (health) => health.version) : void 0);
		return {
			getVersion,
			listTasks: getJson("/api/tasks", (status, body) => status === 200 ? Effect.map(decodeList(body), ({ tasks }) => tasks) : void 0),
			findTask: (id) => isTmonId(id) ? getJson(`/api/tasks/${id}`, (status, body) => {
				if (status === 404) return Effect.as(decodeError(body), void 0);
				return status === 200 ? Effect.map(decodeTask(body), ({ task }) => task) : void 0;
			}) : Effect.map(getVersion, ({ port }) => ({
				port,
				value: void 0
			}))
		};
	}));
};
const getRootCause = (error) => error instanceof Error ? error.cause === void 0 ? error.message : getRootCause(error.cause) : String(error);
// src/domain/tmon/checkpoints.ts
const MAX_CHECKPOINTS = 128;
const INITIAL_STRIDE_BYTES = 131072;
const createCheckpoint = ({ screen, scrollback, erasures }, offset) => ({
	offset,
	line: scrollback.end,
	erasures,
	screen: cloneScreen(screen)
});
const createCheckpointIndex = (transcript) => ({
	checkpoints: [createCheckpoint(transcript, 0)],
	strideBytes: INITIAL_STRIDE_BYTES
});
function addCheckpoint(index, transcript, offset) {
	if (offset - index.checkpoints.at(-1).offset < index.strideBytes) return;
	index.checkpoints.push(createCheckpoint(transcript, offset));
	if (index.checkpoints.length > MAX_CHECKPOINTS) halveCheckpoints(index);
}
function halveCheckpoints(index) {
	index.checkpoints = index.checkpoints.filter((_, position) => position % 2 === 0);
	index.strideBytes *= 2;
}
function replayLines({ checkpoints }, transcript, readChunks, { from, to }) {
	const checkpoint = checkpoints.findLast(({ erasures, line }) => erasures < transcript.erasures || line <= from);
	const erasures = transcript.erasures - checkpoint.erasures;
	return renderLines(readChunks(checkpoint.offset), () => cloneScreen(checkpoint.screen)).pipe(Stream.mapAccum(() => erasures, (pending, { erasedScrollback, lines }) => {
		const remaining = erasedScrollback ? pending - 1 : pending;
		return [remaining, remaining > 0 ? [] : lines];
	}), Stream.drop(from - (erasures > 0 ? 0 : checkpoint.line)), Stream.take(to - from), Stream.map(copyString), Stream.runCollect);
}
// src/domain/tmon/events.ts
const ts = Schema.Finite;
const StoredEvent = Schema.Union([
	Schema.Struct({
		type: Schema.Literal("output"),
		ts,
		data: Schema.String
	}),
	Schema.Struct({
		type: Schema.Literal("progress"),
		ts,
		pct: Schema.optionalKey(Schema.NullOr(Schema.Finite)),
		msg: Schema.optionalKey(Schema.NullOr(Schema.String))
	}),
	Schema.Struct({
		type: Schema.Literal("stage"),
		ts,
		name: Schema.String
	}),
	Schema.Struct({
		type: Schema.Literal("status"),
		ts,
		status: Schema.Literals(STATUSES),
		exitCode: ExitCode
	})
]);
const isStoredEvent = Schema.is(StoredEvent);
const isOtherEvent = Schema.is(Schema.Struct({ type: Schema.String.check(Schema.isPattern(/^(?!output$)/)) }));
const DAMAGED = { type: "damaged" };
function parseEvents(text) {
	const events = [];
	for (const line of text.split("\n")) {
		if (line.trim() === "") continue;
		const json = parseJson(line);
		if (isStoredEvent(json)) events.push(json);
		else if (!isOtherEvent(json)) events.push(DAMAGED);
	}
	return events;
}
function parseJson(line) {
	try {
		return JSON.parse(line);
	} catch {
		return;
	}
}
function toOutputChunk(event) {
	if (event.type === "damaged") return {
		text: "",
		channel: "stdout",
		gapBefore: true
	};
	return event.type === "output" ? {
		text: event.data,
		channel: "stdout"
	} : void 0;
}
function toReport(event) {
	if (event.type === "stage") return { stage: event.name };
	if (event.type !== "progress") return void 0;
	return {
		percent: typeof event.pct === "number" && event.pct >= 0 && event.pct <= 100 ? event.pct : void 0,
		message: event.msg ?? void 0
	};
}
const MIN_GROUP_SPAN_MS = 250;
const GROUP_SPAN_PER_AGE = 1 / 30;
function groupEvents(events, now, convertTime) {
	const groups = [];
	let groupEnd = -1e400;
	for (const event of events) {
		const [chunk, report] = [toOutputChunk(event), toReport(event)];
		if (!chunk && !report) continue;
		const at = "ts" in event ? convertTime(event.ts) : groups.at(-1)?.at;
		if (groups.length === 0 || at !== void 0 && at > groupEnd) {
			groups.push({
				chunks: [],
				reports: []
			});
			if (at !== void 0) groupEnd = at + Math.max(MIN_GROUP_SPAN_MS, GROUP_SPAN_PER_AGE * (now - at));
		}
		const group = groups.at(-1);
		group.at = at;
		if (chunk) group.chunks.push(chunk);
		if (report) group.reports.push(report);
	}
	return groups;
}
// src/services/tmon/streams.ts
const BATCH_BYTES = 98304;
const MAX_EVENT_BYTES = 4194304;
const MAX_CONCURRENT_READS = 2;
const NEWLINE = 10;
var TmonStreams = class TmonStreams extends Context.Service()("longrun/TmonStreams") {
	static layer = Layer.effect(TmonStreams, Effect.gen(function* () {
		const fs = yield* FileSystem.FileSystem;
		const paths = yield* Path.Path;
		const directory = yield* TmonDirectory;
		const readers = yield* Semaphore.make(MAX_CONCURRENT_READS);
		const utf8 = new TextDecoder();
		const withFile = (id, use) => isTmonId(id) ? Effect.mapError(use(paths.join(directory, "tasks", id, "stream.jsonl")), ({ message }) => new StorageError(message)) : Effect.fail(new ValidationError(`${JSON.stringify(id)} is not a tmon id.`));
		const readWholeLines = Effect.fnUntraced(function* (path, offset, end) {
			const file = yield* fs.open(path);
			for (let length = BATCH_BYTES;; length = Math.min(4 * length, MAX_EVENT_BYTES)) {
				const bytes = new Uint8Array(Math.min(length, end - offset));
				const bytesRead = yield* file.read(bytes, { position: BigInt(offset) });
				const wholeLength = bytes.lastIndexOf(NEWLINE) + 1;
				if (wholeLength > 0) return {
					events: parseEvents(utf8.decode(bytes.subarray(0, wholeLength))),
					next: offset + wholeLength
				};
				if (bytesRead < length) return {
					events: [],
					next: offset
				};
				if (length === 4194304) return {
					events: [DAMAGED],
					next: offset + length
				};
			}
		}, Effect.scoped, readers.withPermits(1));
		return {
			getSize: (id) => withFile(id, (path) => fs.stat(path).pipe(Effect.map(({ size }) => Number(size)), Effect.catchIf(isNotFound, () => Effect.succeed(0)))),
			readBatch: (id, offset, end) => offset < end ? withFile(id, (path) => readWholeLines(path, offset, end)) : Effect.succeed({
				events: [],
				next: offset
			})
		};
	}));
};
// src/services/tmon/log-reader.ts
const LINES_AROUND_PAGE = 500;
const STALLED_READER_MS = 5e3;
const RESET = {
	text: "\x1Bc\x1B[3J",
	channel: "stdout"
};
const createLogReader = Effect.fnUntraced(function* ({ id, startedAt }, { clock, buffer, onStatus, onGrowth }) {
	const streams = yield* TmonStreams;
	const budget = yield* ScrollbackBudget;
	const scope = yield* Effect.scope;
	const withLock = (yield* Semaphore.make(1)).withPermits(1);
	const { view, applyRead, transcript } = yield* createOutputView({
		clock,
		size: TMON_SCREEN,
		startedAt: Math.min(startedAt, clock.toWall(clock.now()))
	});
	const replayed = createScrollback();
	let index = createCheckpointIndex(transcript);
	let offset = 0;
	let lastRead = {
		at: clock.now(),
		drift: clock.toWall(0)
	};
	budget.join(replayed);
	yield* Effect.addFinalizer(() => Effect.sync(() => budget.leave(replayed)));
	function toSteadyTime(wallTime) {
		const earliest = clock.toWall(0) === lastRead.drift ? transcript.timeline.startAt : lastRead.at;
		return Math.min(clock.now(), Math.max(earliest, clock.fromWall(wallTime)));
	}
	const readNewEvents = Effect.gen(function* () {
		const size = yield* streams.getSize(id);
		const { erasures } = transcript;
		if (size < offset) {
			offset = 0;
			applyRead({
				chunks: [RESET],
				offset
			});
			index = createCheckpointIndex(transcript);
		}
		for (let batch; (batch = yield* streams.readBatch(id, offset, size)).next > offset;) {
			for (const { at, chunks, reports } of groupEvents(batch.events, clock.now(), toSteadyTime)) {
				const read = {
					chunks,
					reports,
					offset: batch.next,
					writtenAt: at === void 0 ? at : clock.toWall(at)
				};
				applyRead(read);
				buffer.publish(read);
				yield* buffer.isFull() ? buffer.awaitCapacity(STALLED_READER_MS) : Effect.yieldNow;
			}
			for (const event of batch.events) if (event.type === "status") onStatus(event);
			offset = batch.next;
			addCheckpoint(index, transcript, offset);
			onGrowth();
		}
		if (transcript.erasures !== erasures) clearScrollback(replayed);
		lastRead = {
			at: clock.now(),
			drift: clock.toWall(0)
		};
	});
	const readChunks = (start) => Stream.paginate(start, (position) => Effect.map(streams.readBatch(id, position, offset), ({ events, next }) => [events.flatMap((event) => event.type === "damaged" ? GAP_MARK : toOutputChunk(event) ?? []), next > position ? Option.some(next) : Option.none()]));
	const getOlderLines = Effect.fnUntraced(function* (from, to) {
		if (replayed.first <= from && to <= replayed.end) return readLines(replayed, from, to);
		const range = {
			from: Math.max(0, from - LINES_AROUND_PAGE),
			to: Math.min(to + LINES_AROUND_PAGE, transcript.scrollback.end)
		};
		const lines = yield* replayLines(index, transcript, readChunks, range);
		clearScrollback(replayed, range.from);
		appendLines(replayed, lines);
		budget.enforce();
		return lines.slice(from - range.from, to - range.from);
	});
	return {
		view,
		transcript,
		getLines: Effect.fnUntraced(function* (...[from, to, options]) {
			const held = yield* view.lines(from, to, options);
			const end = Math.min(to, held.first);
			const older = end > from ? yield* getOlderLines(from, end) : [];
			const styles = held.styles && [...older.map(() => []), ...held.styles];
			return {
				first: from,
				lines: [...older, ...held.lines],
				...styles && { styles }
			};
		}, withLock),
		toSteadyTime,
		getIndex: () => index,
		getOffset: () => offset,
		readNewEvents: Effect.flatMap(Effect.forkIn(withLock(readNewEvents), scope), Fiber.join),
		closeView: (ending, endedAt) => applyRead({
			chunks: [],
			offset,
			ending,
			writtenAt: clock.toWall(endedAt)
		})
	};
});
// src/services/tmon/follower.ts
const POLL_MS = {
	withReaders: 100,
	withoutReaders: 1e3
};
const STATUS_INTERVAL_MS = {
	withReaders: 2e3,
	withoutReaders: 5e3,
	max: 6e4
};
const WRAPPER_EXIT_MS = 300;
const openLog = Effect.fnUntraced(function* (initial, clock, onGrowth) {
	const api = yield* TmonApi;
	const scope = yield* Effect.scope;
	const hasEnded = Latch.makeUnsafe();
	const hasReaders = Latch.makeUnsafe();
	let status = initial;
	let hasReadStatus = false;
	let isForgotten = false;
	let statusReadAt = clock.now();
	let stale;
	let readError;
	let endedAt;
	let readerCount = 0;
	let isFollowed = false;
	const buffer = createOutputBuffer(Effect.suspend(() => poll));
	const reader = yield* createLogReader(initial, {
		clock,
		buffer,
		onGrowth,
		onStatus({ ts, ...event }) {
			hasReadStatus = event.status !== "running";
			if (status.status === "running") status = {
				...status,
				status: event.status,
				exitCode: event.exitCode,
				endedAt: ts
			};
		}
	});
	const { view, transcript } = reader;
	const table = yield* ProcessTable;
	const probe = createActivityProbe({
		table,
		clock,
		scope,
		pid: () => initial.pid ?? void 0,
		rootIsWrapper: true
	});
	const getEnding = () => toEnding(status) ?? (isForgotten ? FORGOTTEN_ENDING : void 0);
	const setStatus = (latest) => {
		if (latest.status !== "running" || status.status === "running") status = latest;
	};
	const refreshStatus = Effect.match(api.findTask(initial.id), {
		onSuccess({ value }) {
			statusReadAt = clock.now();
			stale = void 0;
			if (value) setStatus(value);
			else isForgotten = true;
		},
		onFailure({ message }) {
			statusReadAt = clock.now();
			if (!stale) buffer.report(message);
			stale = {
				since: stale?.since ?? clock.toWall(statusReadAt),
				error: message
			};
		}
	});
	const readOutput = Effect.gen(function* () {
		const known = getEnding();
		yield* Effect.match(reader.readNewEvents, {
			onSuccess: () => void (readError = void 0),
			onFailure({ message }) {
				if (readError === void 0) buffer.report(message);
				readError = message;
			}
		});
		return known ?? (hasReadStatus ? getEnding() : void 0);
	});
	function publishEnding(ending) {
		if (!ending || endedAt !== void 0) return;
		endedAt = typeof status.endedAt === "number" ? reader.toSteadyTime(status.endedAt) : clock.now();
		reader.closeView(ending, endedAt);
		buffer.end(ending);
		hasEnded.openUnsafe();
	}
	const poll = Effect.map(readOutput, publishEnding);
	const pollUntilEnded = Effect.gen(function* () {
		while (!(yield* readOutput)) {
			yield* Effect.sleep(POLL_MS.withReaders);
			if (readerCount === 0) yield* Effect.timeoutOption(hasReaders.await, POLL_MS.withoutReaders - POLL_MS.withReaders);
			const outageMs = stale ? clock.now() - clock.fromWall(stale.since) : 0;
			const usualMs = STATUS_INTERVAL_MS[readerCount > 0 ? "withReaders" : "withoutReaders"];
			const intervalMs = Math.min(STATUS_INTERVAL_MS.max, Math.max(usualMs, outageMs / 2));
			if (clock.now() - statusReadAt >= intervalMs) yield* refreshStatus;
		}
		yield* Effect.sleep(WRAPPER_EXIT_MS);
		yield* poll;
	});
	const follower = yield* RcRef.make({ acquire: Effect.andThen(Effect.acquireRelease(Effect.sync(() => isFollowed = true), () => Effect.sync(() => isFollowed = false)), Effect.forkScoped(pollUntilEnded)) });
	const countReader = (change) => Effect.sync(() => (readerCount += change) > 0 ? hasReaders.openUnsafe() : hasReaders.closeUnsafe());
	const output = { open: Effect.gen(function* () {
		yield* poll;
		yield* Effect.acquireRelease(countReader(1), () => countReader(-1));
		const subscription = yield* buffer.source.open;
		if (endedAt === void 0) yield* RcRef.get(follower);
		return subscription;
	}) };
	const getPrompt = () => [view.getCursorLine()].find(isPromptLine);
	const getRecord = Effect.fnUntraced(function* (method) {
		const shouldPoll = method === "measureActivity";
		if (shouldPoll) yield* poll;
		const quietSince = view.quietSince();
		const measured = getEnding() ? void 0 : yield* probe[method](quietSince, yield* view.facts);
		if (measured && shouldPoll) yield* poll;
		const activity = view.quietSince() === quietSince && !getEnding() ? measured : void 0;
		const prompt = activity?.state === "idle" ? getPrompt() : void 0;
		const ending = getEnding();
		return {
			...toTaskRecord(status),
			startedAt: clock.toWall(transcript.timeline.startAt),
			...ending ? { ending } : stale && { stale },
			...endedAt !== void 0 && { endedAt: clock.toWall(endedAt) },
			...readError === void 0 ? yield* view.facts : { readError },
			...activity && { activity: prompt ? {
				...activity,
				state: "prompt",
				prompt
			} : activity }
		};
	});
	return {
		task: {
			record: getRecord("measureActivity"),
			lines: reader.getLines,
			timeline: view.timeline,
			output,
			reportProgress: view.reportProgress
		},
		cachedRecord: getRecord("getCachedActivity"),
		getStatus: () => status,
		setStatus,
		refreshStatus,
		followUntilEnded: Effect.scoped(Effect.andThen(RcRef.get(follower), hasEnded.await)),
		isFollowed: () => isFollowed,
		getPromptLineIndex: () => getPrompt() === void 0 ? void 0 : getLineCount(transcript),
		getOffset: reader.getOffset,
		getIndex: reader.getIndex
	};
});
const IN_USE_MS = 5e3;
const MAX_TOTAL_CHECKPOINTS = 512;
var TmonLogs = class TmonLogs extends Context.Service()("longrun/TmonLogs") {
	static layer = Layer.effect(TmonLogs, Effect.gen(function* () {
		const services = yield* Effect.context();
		const rowScope = yield* Effect.scope;
		const clock = yield* createSteadyClock;
		const withLock = (yield* Semaphore.make(1)).withPermits(1);
		const entries = new Map();
		function capCheckpoints() {
			const indexes = Array.from(entries.values(), ({ log }) => log.getIndex());
			while (indexes.reduce((total, { checkpoints }) => total + checkpoints.length - 1, 0) > MAX_TOTAL_CHECKPOINTS) halveCheckpoints(indexes.reduce((a, b) => b.checkpoints.length > a.checkpoints.length ? b : a));
		}
		const openEntry = Effect.fnUntraced(function* (status) {
			const scope = yield* Scope.fork(rowScope);
			return {
				scope,
				log: yield* Scope.provide(openLog(status, clock, capCheckpoints), scope)
			};
		}, Effect.provideContext(services));
		return { getLog: Effect.fnUntraced(function* (status) {
			const entry = entries.get(status.id) ?? (yield* openEntry(status));
			entries.delete(status.id);
			entries.set(status.id, {
				...entry,
				usedAt: clock.now()
			});
			for (const [id, { log, scope, usedAt }] of entries) {
				if (entries.size <= 128 || clock.now() - usedAt < IN_USE_MS) break;
				if (!log.isFollowed() && entries.delete(id)) yield* Scope.close(scope, Exit.void);
			}
			entry.log.setStatus(status);
			return entry.log;
		}, withLock) };
	}));
};
// src/services/tmon/inspect.ts
const TmonResult = Schema.Struct({
	reachable: Schema.Boolean,
	port: Schema.NullOr(Schema.Finite),
	...InspectResult.fields
});
const describeOutage = ({ port, message }) => ({
	reachable: false,
	port,
	reason: message
});
const inspectAll = Effect.fnUntraced(function* (query) {
	const logs = yield* TmonLogs;
	const { port, value } = yield* (yield* TmonApi).listTasks;
	const newestFirst = value.toSorted((a, b) => b.startedAt - a.startedAt);
	const { shown, totals } = selectTasks(newestFirst, ({ status }) => status, query);
	const records = shown.map((status) => Effect.flatMap(logs.getLog(status), ({ task }) => task.record));
	return {
		reachable: true,
		port,
		...yield* inspectTaskList(records, totals)
	};
});
const inspectOne = Effect.fnUntraced(function* (id, query) {
	const { port, value } = yield* (yield* TmonApi).findTask(id);
	const createErrorResult = (reason) => ({
		reachable: true,
		port,
		tasks: [],
		reason
	});
	if (value === void 0) {
		const hint = isTmonId(id) ? "Without an id, tmon_tasks lists them." : "Its ids are 8 hex digits.";
		return createErrorResult(`tmon has no task ${quoteText(id, 60)}. ${hint}`);
	}
	const { task } = yield* (yield* TmonLogs).getLog(value);
	return yield* Effect.match(inspectTask(task, query), {
		onSuccess: (result) => ({
			reachable: true,
			port,
			...result
		}),
		onFailure: ({ message }) => createErrorResult(message)
	});
});
const inspectTmon = Effect.fnUntraced(function* (query) {
	const id = getQueryId(query);
	return id ? yield* inspectOne(normalizeId(id), query) : yield* inspectAll(query);
}, Effect.catch((error) => Effect.succeed({
	...describeOutage(error),
	tasks: []
})));
const getTmonStatus = TmonApi.use((api) => Effect.match(api.getVersion, {
	onSuccess: ({ port, value }) => ({
		reachable: true,
		port,
		version: value
	}),
	onFailure: (error) => ({
		...describeOutage(error),
		version: null,
		reasonCode: error.code
	})
}));
// src/services/tmon/presence.ts
const STAT_TIMEOUT_MS = 2e3;
const findTmon = Effect.fnUntraced(function* (dataDirectory) {
	if (yield* isOnPath("tmon")) return "command";
	return yield* (yield* FileSystem.FileSystem).stat(dataDirectory).pipe(Effect.timeout(STAT_TIMEOUT_MS), Effect.match({
		onSuccess: ({ type }) => type === "Directory" ? "directory" : "absent",
		onFailure: () => "absent"
	}));
});
// src/services/tmon/owners.ts
const ALERT_KEY = "tmon-owners";
const Owners = Schema.Struct({
	version: Schema.Literal(1),
	tasks: Schema.Array(Schema.Struct({
		id: Schema.String,
		session: Schema.String,
		at: Schema.Finite
	}))
});
const openOwnerStore = Effect.gen(function* () {
	const alerts = yield* Alerts;
	const store = (yield* JsonStores).open({
		path: (yield* Home).path("longrun", "tmon-owners.json"),
		version: 1,
		schema: Owners,
		empty: {
			version: 1,
			tasks: []
		}
	});
	const raiseAlert = ({ message }) => alerts.raise({
		key: ALERT_KEY,
		message,
		messageZh: `无法保存 tmon 任务所属的会话。${message}`
	});
	const stored = yield* store.read.pipe(Effect.map(({ tasks }) => tasks.map(({ id, session }) => ({
		id,
		session: SessionId(session)
	}))), Effect.catch((error) => Effect.as(raiseAlert(error), [])));
	let ids = stored.map(({ id }) => id);
	return {
		stored,
		hasOwner: (id) => ids.includes(id),
		addOwner: Effect.fnUntraced(function* (id, session) {
			ids = [...ids, id].slice(-500);
			const at = yield* Clock.currentTimeMillis;
			yield* store.update((owners) => owners.tasks.some((task) => task.id === id) ? owners : {
				...owners,
				tasks: [...owners.tasks, {
					id,
					session,
					at
				}].slice(-500)
			});
			yield* alerts.clear(ALERT_KEY);
		}, Effect.catch(raiseAlert))
	};
});
// src/services/tmon/prompts.ts
const CHECK_INTERVAL_MS = 1e3;
const SAMPLE_INTERVAL_MS = 2e3;
const reportPrompts = Effect.fnUntraced(function* (id, session, log) {
	const notices = yield* NotificationQueue;
	const registry = yield* TaskRegistry;
	const alerts = yield* Alerts;
	const alertKey = `tmon-prompt:${id}`;
	const reportUntilAnswered = Effect.fnUntraced(function* (prompt, label) {
		const lineIndex = log.getPromptLineIndex();
		const quoted = quoteText(prompt, 120);
		yield* notices.post({
			session,
			key: `${alertKey}:${log.getOffset()}`,
			urgency: "alert",
			wake: true,
			cause: "prompt",
			tasks: [{
				id,
				name: label
			}],
			headline: `tmon task ${id} is idle, and its last line reads as a prompt`,
			quoted: [prompt],
			remarks: [`Its command is ${quoteText(label, 120)}. The user can type an answer in the Terminal tab.`]
		});
		yield* registry.raiseAttention(id, "prompt");
		yield* alerts.raise({
			key: alertKey,
			sessions: [session],
			message: `tmon task ${id} is waiting at a prompt: ${quoted}. You can answer in the Terminal tab.`,
			messageZh: `tmon 任务 ${id} 正在等待输入：${quoted}。可在“命令终端”标签页中回答。`
		});
		while (log.getPromptLineIndex() === lineIndex) yield* Effect.sleep(CHECK_INTERVAL_MS);
	}, Effect.ensuring(Effect.andThen(alerts.clear(alertKey), registry.clearAttention(id, "prompt"))));
	return yield* Effect.gen(function* () {
		yield* Effect.sleep(CHECK_INTERVAL_MS);
		if (log.getPromptLineIndex() === void 0) return;
		const { activity, label } = yield* log.task.record;
		if (activity?.prompt !== void 0) yield* reportUntilAnswered(activity.prompt, label);
		else if (activity) yield* Effect.sleep(SAMPLE_INTERVAL_MS);
	}).pipe(Effect.forever);
});
// src/domain/tmon/started-line.ts
const STARTED = /tmon: task ([0-9a-f]{8}) started/g;
const MAX_PARTIAL_CHARS = 26;
const findStartedIds = (text) => Array.from(text.matchAll(STARTED), ([, id]) => id);
function scanStarted(carry, text) {
	const boundary = carry + text.slice(0, MAX_PARTIAL_CHARS);
	return {
		carry: (text.length > MAX_PARTIAL_CHARS ? text : boundary).slice(-26),
		ids: [...findStartedIds(boundary), ...findStartedIds(text)]
	};
}
// src/services/tmon/starts.ts
const subscribeToStarts = Effect.fnUntraced(function* (claim) {
	const jobs = yield* HostJobs;
	const scanners = yield* FiberMap.make();
	const claimAll = (ids, session) => Effect.forEach(ids, (id) => claim(id, session), { discard: true });
	const scanJob = Effect.fnUntraced(function* ({ output, session }) {
		if (output === void 0 || session === void 0) return;
		const { earlier, reads } = yield* output.open;
		const carries = {
			stdout: "",
			stderr: ""
		};
		yield* Stream.runForEach(Stream.concat(Stream.make(earlier), reads), ({ chunks }) => {
			const startedIds = chunks.flatMap(({ text, channel, gapBefore }) => {
				const { carry, ids } = scanStarted(gapBefore ? "" : carries[channel], text);
				carries[channel] = carry;
				return ids;
			});
			return claimAll(startedIds, session);
		});
	}, Effect.scoped, Effect.catch(({ message }) => Effect.logWarning(`Cannot search a job's output for tmon tasks: ${message}`)));
	const startScan = (job) => isShellJob(job) ? Effect.asVoid(FiberMap.run(scanners, job.id, scanJob(job), { onlyIfMissing: true })) : Effect.void;
	yield* (yield* Sessions).subscribe((event) => event.type === "shellReturned" ? claimAll(findStartedIds(event.output), event.session) : Effect.void);
	yield* jobs.subscribe(({ type, job }) => {
		if (type === "started") return startScan(job);
		return type === "removed" ? FiberMap.remove(scanners, job.id) : Effect.void;
	});
	for (const job of yield* jobs.all) if (job.ending === void 0) yield* startScan(job);
});
// src/services/tmon/session-tasks.ts
const CONFIRM_SCHEDULE = Schedule.exponential(100);
const CONFIRM_TIMEOUT_MS = 9e3;
const RESTORE_SCHEDULE = Schedule.spaced(6e4);
const MAX_UNCONFIRMED = 64;
const provideTmonTasks = Effect.gen(function* () {
	const api = yield* TmonApi;
	const logs = yield* TmonLogs;
	const owners = yield* openOwnerStore;
	const fork = yield* FiberSet.makeRuntime();
	const unconfirmedIds = new Set();
	const resolve = Effect.fnUntraced(function* (id) {
		if (!isTmonId(id)) return void 0;
		const response = yield* Effect.catch(api.findTask(id), ({ message }) => owners.hasOwner(id) ? new ExternalError(`Cannot look up ${id}: ${message}`) : Effect.undefined);
		if (!response?.value) return void 0;
		const { task, followUntilEnded } = yield* logs.getLog(response.value);
		return {
			...task,
			awaitEnd: Effect.andThen(followUntilEnded, task.record)
		};
	});
	const provider = yield* (yield* TaskRegistry).openProvider({ resolve });
	function putTask(status, session, cachedRecord) {
		const withLog = (use) => Effect.flatMap(logs.getLog(status), use);
		const addSession = Effect.map((record) => ({
			...record,
			session
		}));
		return provider.put({
			survivesRestart: true,
			cachedRecord: addSession(cachedRecord),
			record: withLog((log) => addSession(status.status === "running" ? Effect.andThen(log.refreshStatus, log.task.record) : log.task.record)),
			lines: (...args) => withLog((log) => log.task.lines(...args)),
			timeline: withLog((log) => log.task.timeline),
			output: { open: withLog((log) => log.task.output.open) },
			reportProgress: (report) => withLog((log) => log.task.reportProgress(report))
		});
	}
	const followTask = Effect.fnUntraced(function* (status, session) {
		const log = yield* logs.getLog(status);
		yield* putTask(status, session, log.cachedRecord);
		yield* Effect.raceFirst(log.followUntilEnded, reportPrompts(status.id, session, log));
		yield* putTask(log.getStatus(), session, Effect.succeed(yield* log.cachedRecord));
	});
	const confirmTask = Effect.fnUntraced(function* (id, session) {
		const status = yield* api.findTask(id).pipe(Effect.flatMap(({ value }) => Effect.fromNullishOr(value)), Effect.retry(CONFIRM_SCHEDULE), Effect.timeout(CONFIRM_TIMEOUT_MS), Effect.orElseSucceed(() => void 0));
		if (status) yield* owners.addOwner(id, session);
		unconfirmedIds.delete(id);
		if (status) yield* followTask(status, session);
	});
	const claimTask = (id, session) => Effect.sync(() => {
		if (owners.hasOwner(id) || unconfirmedIds.has(id) || unconfirmedIds.size >= MAX_UNCONFIRMED) return;
		unconfirmedIds.add(id);
		fork(confirmTask(id, session));
	});
	const restoreTasks = Effect.gen(function* () {
		const { value } = yield* Effect.retry(api.listTasks, RESTORE_SCHEDULE);
		const statuses = new Map(value.map((status) => [status.id, status]));
		for (const { id, session } of owners.stored) {
			const status = statuses.get(id);
			if (status?.status === "running") fork(followTask(status, session));
			else if (status) yield* putTask(status, session, Effect.succeed(toTaskRecord(status)));
		}
	});
	if (owners.stored.length > 0) yield* Effect.forkScoped(restoreTasks);
	yield* subscribeToStarts(claimTask);
});
// src/plugin/rows/tmon/guidance.ts
const TMON_SECTION = [
	"tmon runs a command in a terminal that the user can watch and type into.",
	"When you have full access (no sandbox), wrap any command that might take over ten seconds, print without bound or",
	"wait on the outside world: `tmon \"<the whole command as one string>\"`. Under a sandbox, use a background job instead.",
	"Do not wrap tmon's own subcommands. Check on a task with tmon_tasks, and wait with job_monitor, never with sleep.",
	"If tmon is wanted and missing, tell the user to run `npm install -g @qiu745/tmon`, and do not retry.",
	"The tmon skill has the details."
].join(" ");
const POINTER_SECTION = "Run long commands as background jobs: job_wait waits for them, job_inspect shows their screen and whether they are working.";
const TMON_SKILL = {
	name: "tmon",
	description: "Running long commands under tmon: background runs, progress reports, prompts, failures and its CLI.",
	content: `# tmon

## Starting a task

tmon passes the command's output through and exits with its exit code. It first prints \`tmon: task ID started\` on
stderr. tmon_tasks, job_inspect and job_monitor all take that ID.

To go on working meanwhile, start the same \`tmon "..."\` call as a background job. A foreground call that times out
takes the task down with it.

The command runs in \`/bin/sh\` (\`cmd.exe\` on Windows), in a terminal of 120 by 30. Separate arguments lose their
quoting. Piped input never arrives, so redirect inside the string: \`tmon "sort < names.txt"\`.

## Reporting progress

Ordinary progress bars are recognised without help. A script that runs under tmon can also report for itself, which
counts as a sign of life:

    tmon stage training
    tmon progress 40 "epoch 4 of 10"

Both fail outside a task. Test for \`TMON_TASK_ID\` if the script must run there too.

## Reading a task

- \`verdict\` is only the time since the last output or report: \`active\` under 30 s, \`silent\` from then,
  \`silent-long\` from 2 min. Beside it comes what the task's processes were seen to do.
- When a task of yours waits at a prompt, you are told once. Only the user can answer it, in the Terminal tab, so prefer
  flags such as \`--yes\` that avoid prompts.
- \`killed\` covers a request to stop and a crash by signal alike.
- \`error\` means that tmon lost the task, as when its server restarts. The command may have gone on and succeeded, so
  check its results before running it again.

## Under a sandbox

The call exits with 1 before the command starts, with \`forkpty(3) failed\` or a permission error for tmon's directory
(\`~/.tmon\`). Nothing has run, and repeating the call changes nothing.

## CLI

| Command | Does |
|---|---|
| \`tmon ls\`, \`tmon last\`, \`tmon status ID\` | lists tasks, gives the newest ID, gives one task's state |
| \`tmon wait ID --timeout=SECONDS\` | blocks until the end, and exits with the task's code, or 124 at the time-out |
| \`tmon kill ID\` | sends SIGINT, and SIGKILL 5 s later |
| \`tmon show ID --tail N\` | prints output, but misses the end of a long log: use tmon_tasks |
| \`tmon serve\` | runs the server, which any other command starts when needed |
`
};
// src/plugin/rows/tmon/layer.ts
const SECTION_ORDER = 3;
const TmonConfig = Schema.Struct({ offer: Schema.Literals([
	"auto",
	"always",
	"never"
]).pipe(Schema.withDecodingDefaultKey(Effect.succeed("auto"))) });
const registerTasksTool = registerTool({
	name: "tmon_tasks",
	description: "Lists tmon's tasks from all sessions, or shows one (its id is 8 hex digits) with its status, silence, progress and a page of its output, however old.",
	parameters: TaskQuery,
	result: TmonResult,
	run: inspectTmon,
	render: renderInspectResult
});
const startRow = Effect.fnUntraced(function* ({ offer }) {
	const presence = offer === "auto" ? yield* findTmon(yield* TmonDirectory) : offer === "always" ? "command" : "absent";
	if (presence !== "absent") yield* registerTasksTool;
	if (presence === "command") {
		yield* registerSkill(TMON_SKILL);
		yield* registerPromptSection({
			name: "tool:tmon",
			orderOffset: SECTION_ORDER,
			text: TMON_SECTION
		});
	} else yield* registerPromptSection({
		name: "tool:job_inspect",
		orderOffset: SECTION_ORDER,
		text: POINTER_SECTION
	});
	yield* provideTmonTasks;
	yield* registerRoute("/tmon/status", { GET: () => getTmonStatus });
	yield* (yield* Features).announce(Effect.succeed({ tmon: true }));
});
const getDataDirectory = Effect.gen(function* () {
	const { TMON_DATA_DIR, TMON_HOME } = (yield* Environment).variables;
	return TMON_DATA_DIR || TMON_HOME || join(homedir(), ".tmon");
});
const layer = (config) => Layer.effectDiscard(startRow(config)).pipe(Layer.provide(TmonLogs.layer), Layer.provide(Layer.merge(TmonApi.layer, TmonStreams.layer)), Layer.provide(Layer.effect(TmonDirectory, getDataDirectory)));
// src/plugin/rows/tmon/index.ts
const name = "longrun-tmon";
const apply = (ctx, config) => mountRow(ctx, name, withConfig(TmonConfig, config, layer));
export { apply, name };
