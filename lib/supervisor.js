import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Clock from "effect/Clock";
import { HostJobs, NotificationQueue, ProcessTable, SessionId, Sessions, TaskRegistry, WaitRelease, classifyActivity, describeEvidence, describeHeldOutput, describeMaskedExitCode, describeReleaseReason, describeSurvivors, describeWait, diagnoseWait, formatElapsed, getOutputPhase, isShellJob, joinParts, mountRow, onHostEvent, quoteText, readLastLines, startsDetachedProcess, withConfig, withHostService } from "./shared.js";
import * as Schedule from "effect/Schedule";
import * as FiberMap from "effect/FiberMap";
import * as Stream from "effect/Stream";
import * as SubscriptionRef from "effect/SubscriptionRef";
import * as FiberSet from "effect/FiberSet";
import * as Schema from "effect/Schema";
// src/domain/supervisor/messages.ts
const MAX_NAME_CHARS = 60;
const MAX_PATH_CHARS = 200;
const MAX_NAMED_PATHS = 3;
const KILLED_WORKERS_NOTE = "Under the sandbox, a process started with `&`, nohup or tmux is killed when its shell exits. To keep one running, start it with run_in_background, without those.";
const describeRelease = (reason, waitedMs) => `This call returned early, after ${formatElapsed(waitedMs)}, because ${describeReleaseReason(reason)}. The job was not stopped.`;
const describeDiagnosis = (record, now, waitedMs) => `Diagnosis: ${describeEvidence(record, now, waitedMs)}.`;
function describeRedirection(id, paths = []) {
	const names = Array.from(paths, (path) => quoteText(path, MAX_PATH_CHARS));
	if (names.length === 0) return void 0;
	return `Output of ${id} is redirected to ${joinParts([...names.slice(0, MAX_NAMED_PATHS), names.length > MAX_NAMED_PATHS && "more"], " and ")}. job_inspect shows it, and job_output does not.`;
}
function describeHang(record, stalledMs, now) {
	const { id, description, label, activity } = record;
	return {
		headline: `${id} may be hung: ${activity?.wait ? describeWait(activity.wait, stalledMs) : `idle for ${formatElapsed(stalledMs)}`}`,
		remarks: [`Job ${id} (${quoteText(description ?? label, MAX_NAME_CHARS)}) is still running: ${describeEvidence(record, now)}.`, "If this wait is expected, leave it: it is reported only once. Otherwise fix the cause, or stop it with job_kill."]
	};
}
function describeEndingCaveats(record) {
	const caveats = joinParts([record.ending?.exitCode === 0 && describeMaskedExitCode(record.label, [record.errorLine ?? ""]), describeSurvivors(record.survivors)], "; ");
	return caveats ? `The shell of ${record.id} has exited, but ${caveats}.` : void 0;
}
// src/services/supervisor/sandbox-check.ts
const checkWorkersKilled = Effect.fnUntraced(function* (session, command) {
	if (!startsDetachedProcess(command) || !(yield* (yield* HostJobs).hasPrivateTemp)) return false;
	return (yield* (yield* Sessions).getSandboxMode(session)) !== "danger-full-access";
});
// src/services/supervisor/call-notes.ts
const DIAGNOSIS_TIMEOUT_MS = 5e3;
const diagnoseJob = Effect.fnUntraced(function* (id, reason) {
	const task = yield* (yield* TaskRegistry).get(id);
	if (!task) return void 0;
	const unsampled = task.unsampledRecord ?? task.cachedRecord;
	const stall = reason?.type === "idle" ? reason : void 0;
	const record = stall ? {
		...yield* unsampled,
		activity: stall.activity
	} : yield* Effect.timeoutOrElse(task.record, {
		duration: DIAGNOSIS_TIMEOUT_MS,
		orElse: () => unsampled
	});
	if (!record.piped || record.lineCount === void 0 || record.ending) return void 0;
	return describeDiagnosis(record, yield* Clock.currentTimeMillis, stall?.idleMs);
});
const getCallNotes = Effect.fnUntraced(function* (result) {
	const { session, jobId, hasWaited, release, succeeded } = result;
	const job = jobId === void 0 ? void 0 : (yield* (yield* HostJobs).all).find(({ id }) => id === jobId);
	const isRunning = job !== void 0 && !job.ending;
	const heldOutput = isRunning && !hasWaited && isShellJob(job) && describeHeldOutput(job.label);
	const maskedExitCode = succeeded?.outputs.map((text) => text.slice(-2e3).split(/\r?\n/).slice(-20)).map((lastLines) => describeMaskedExitCode(succeeded.command, lastLines)).find(Boolean);
	return [
		release && describeRelease(release.reason, release.waitedMs),
		isRunning && hasWaited && (yield* diagnoseJob(job.id, release?.reason)),
		heldOutput && `Note: ${heldOutput}.`,
		job && describeRedirection(job.id, job.outputPaths),
		maskedExitCode && `The command may have failed: ${maskedExitCode}.`,
		session && succeeded && (yield* checkWorkersKilled(session, succeeded.command)) && "Under the sandbox, a process started with `&`, nohup or tmux is killed when its shell exits. To keep one running, start it with run_in_background, without those."
	].filter((note) => typeof note === "string");
});
// src/services/supervisor/call-release.ts
const MIN_WAIT_MS = 2e3;
const MAX_START_CHECKS = 15;
const awaitCallRelease = Effect.fnUntraced(function* (session, jobId) {
	yield* Effect.sleep(MIN_WAIT_MS);
	const job = (yield* (yield* HostJobs).all).find(({ id }) => id === jobId);
	yield* Effect.repeat(Effect.void, {
		while: () => job?.isForeground === true && job.pid === void 0,
		schedule: Schedule.spaced(MIN_WAIT_MS),
		times: MAX_START_CHECKS
	});
	return yield* (yield* WaitRelease).awaitRelease(session, [jobId]);
});
// src/domain/supervisor/idleness.ts
const isSleeping = (wait, { isAnimated, printsClockLines = false }) => wait?.kind === "timer" && (!isAnimated || printsClockLines);
const INITIAL_IDLE_STATE = { hasWorked: false };
const getStalledMs = ({ sample, stalledSince }) => sample && stalledSince !== void 0 ? sample.at - stalledSince : 0;
const listPids = ({ processes }) => processes.map(({ pid }) => pid).join();
function reduceIdleState(state, observation, isExpected) {
	const { lastContentAt, phase, sample, activity, details = [] } = observation;
	const { sample: previous, baseline = previous } = state;
	const hasWorked = state.hasWorked || activity?.state === "working";
	if (!sample || !previous || !baseline || activity?.state !== "idle" || lastContentAt !== state.lastContentAt) return {
		lastContentAt,
		hasWorked,
		...sample && { sample }
	};
	const wait = diagnoseWait(baseline, sample, details, phase);
	const sockets = details.flatMap((detail) => [...detail.sockets.values()].map(({ local }) => local)).join();
	const next = {
		lastContentAt,
		hasWorked,
		sample,
		baseline,
		sockets,
		activity: {
			...activity,
			...wait && { wait }
		}
	};
	if (isExpected(wait, phase)) return next;
	const hasAdvanced = !phase.isAnimated && listPids(sample) !== listPids(previous) || sockets !== (state.sockets ?? sockets);
	const wasExpected = state.activity !== void 0 && state.stalledSince === void 0;
	return {
		...next,
		stalledSince: hasAdvanced || wasExpected ? sample.at : state.stalledSince ?? previous.at
	};
}
const MAX_SAMPLE_INTERVAL_MS = 1e4;
const MIN_SAMPLE_INTERVAL_MS = 500;
const SAMPLES_PER_THRESHOLD = 12;
const LONG_IDLE_INTERVAL_FACTOR = 3;
function getSampleDelayMs(state, thresholdMs) {
	const intervalMs = Math.min(MAX_SAMPLE_INTERVAL_MS, Math.max(MIN_SAMPLE_INTERVAL_MS, thresholdMs / SAMPLES_PER_THRESHOLD));
	const idleMs = state.sample && state.baseline ? state.sample.at - state.baseline.at : 0;
	const isNearingThreshold = state.stalledSince !== void 0 && getStalledMs(state) < thresholdMs;
	return idleMs > thresholdMs && !isNearingThreshold ? intervalMs * LONG_IDLE_INTERVAL_FACTOR : intervalMs;
}
// src/domain/supervisor/hang.ts
const USUAL_GAP_FACTOR = 10;
const AMBIGUOUS_WAITS = new Set([
	"peer",
	"event",
	"child"
]);
const REMOTE_WORK_CLIENT = /^(?:docker(?:-compose|-buildx)?|podman|kubectl|srun|salloc|sbatch|qsub|bsub|bazel)$/;
const FOLLOWING_COMMAND = /\b(?:tail|logs?|journalctl)\b[^|;&\n]{0,200} -\w*f\b|--(?:follow|watch)\b/i;
const isExpectedWait = (wait, phase) => wait?.kind === "listen" || wait?.kind === "fileEvents" || isSleeping(wait, phase);
function isHung({ idle, record, phase, beganInForeground }, thresholdMs) {
	if (getStalledMs(idle) < Math.max(thresholdMs, USUAL_GAP_FACTOR * (record.usualGapMs ?? 0))) return false;
	const wait = idle.activity?.wait;
	if (!wait || idle.sample?.processes.some(({ name }) => REMOTE_WORK_CLIENT.test(name))) return phase.isMidRun || !wait && phase.isAnimated;
	if (FOLLOWING_COMMAND.test(record.label)) return phase.isMidRun;
	if (beganInForeground || phase.wasSteady || phase.isMidRun || record.hasUnfinishedLine) return true;
	return !AMBIGUOUS_WAITS.has(wait.kind) && (idle.hasWorked || record.lastContentAt !== void 0);
}
const INITIAL_HANG_STATE = { isHung: false };
function reduceHangState(state, input, thresholdMs) {
	if (state.isHung) return getStalledMs(input.idle) > 0 ? [state, []] : [{
		...state,
		isHung: false
	}, ["resumed"]];
	const key = JSON.stringify([input.record.lastContentAt, input.idle.activity?.wait]);
	return key !== state.reportedKey && isHung(input, thresholdMs) ? [{
		isHung: true,
		reportedKey: key
	}, ["hung"]] : [state, []];
}
// src/services/supervisor/idle-stream.ts
const QUIET_AFTER_MS = 1e3;
const observeJob = Effect.fnUntraced(function* (job, record, state) {
	const table = yield* ProcessTable;
	const now = yield* Clock.currentTimeMillis;
	const { lastContentAt } = record;
	const unsampled = {
		lastContentAt,
		phase: getOutputPhase(record, now)
	};
	if (job.pid === void 0 || Math.abs(now - (lastContentAt ?? -1e400)) < QUIET_AFTER_MS) return unsampled;
	const sample = yield* table.sample(job.pid);
	if (sample.processes.length === 0) return unsampled;
	if (!state.sample || lastContentAt !== state.lastContentAt) return {
		...unsampled,
		sample
	};
	const activity = classifyActivity(state.sample, sample, unsampled.phase.isAnimated);
	return {
		...unsampled,
		sample,
		activity,
		details: activity.state === "idle" ? yield* table.readDetails(sample) : []
	};
});
const streamIdleStates = (job, thresholdMs, isExpected) => Stream.unfold(void 0, Effect.fnUntraced(function* (previous) {
	if (previous) yield* Effect.sleep(getSampleDelayMs(previous, thresholdMs));
	const task = yield* (yield* TaskRegistry).get(job.id);
	if (!task || job.ending) return void 0;
	const record = yield* task.unsampledRecord ?? task.cachedRecord;
	const observation = yield* observeJob(job, record, previous ?? INITIAL_IDLE_STATE);
	const idle = reduceIdleState(previous ?? INITIAL_IDLE_STATE, observation, isExpected);
	return [{
		idle,
		record,
		task,
		phase: observation.phase
	}, idle];
}));
// src/services/supervisor/hang-detector.ts
const QUOTED_LINES = 10;
const FIRST_SAMPLE_DELAY_MS = 2e3;
const reportHangs = Effect.fnUntraced(function* (thresholdMs) {
	const jobs = yield* HostJobs;
	const registry = yield* TaskRegistry;
	const queue = yield* NotificationQueue;
	const detectors = yield* FiberMap.make();
	const reportHang = Effect.fnUntraced(function* (session, task, record, idle) {
		const { id, description, label } = record;
		yield* registry.raiseAttention(id, "hang");
		yield* queue.post({
			session,
			source: `hang:${id}`,
			urgency: "alert",
			wake: true,
			cause: "hang",
			tasks: [{
				id,
				name: description ?? label
			}],
			quoted: yield* readLastLines(task, record, QUOTED_LINES),
			...describeHang({
				...record,
				activity: idle.activity
			}, getStalledMs(idle), yield* Clock.currentTimeMillis)
		});
	});
	const detectHangs = Effect.fnUntraced(function* (job, session) {
		yield* Effect.sleep(FIRST_SAMPLE_DELAY_MS);
		let isReported = false;
		const retractHang = Effect.suspend(() => {
			if (!isReported) return Effect.void;
			isReported = false;
			return Effect.andThen(registry.clearAttention(job.id, "hang"), queue.withdraw(`hang:${job.id}`));
		});
		yield* streamIdleStates(job, thresholdMs, isExpectedWait).pipe(Stream.mapAccum(() => INITIAL_HANG_STATE, (state, input) => {
			const [next, events] = reduceHangState(state, {
				...input,
				beganInForeground: job.beganInForeground === true
			}, thresholdMs);
			return [next, events.map((event) => ({
				event,
				...input
			}))];
		}), Stream.runForEach(({ event, task, record, idle }) => {
			if (event === "resumed") return retractHang;
			isReported = true;
			return reportHang(session, task, record, idle);
		}), Effect.ensuring(Effect.suspend(() => job.ending ? retractHang : Effect.void)));
	});
	const services = yield* Effect.context();
	const startDetector = (job) => job.session === void 0 || job.output === void 0 || job.ending ? Effect.void : detectHangs(job, job.session).pipe(Effect.catchDefect((defect) => Effect.logError(`Hang detection failed for ${job.id}`, defect)), Effect.provide(services), FiberMap.run(detectors, job.id, { onlyIfMissing: true }), Effect.asVoid);
	yield* jobs.subscribe(({ job }) => job.ending ? FiberMap.remove(detectors, job.id) : startDetector(job));
	yield* Effect.forEach(yield* jobs.all, startDetector);
});
// src/services/supervisor/idle-release.ts
const releaseIdleWaits = Effect.fnUntraced(function* (thresholdMs) {
	const jobs = yield* HostJobs;
	const services = yield* Effect.context();
	yield* (yield* WaitRelease).addTrigger(Effect.fnUntraced(function* (_, taskIds) {
		const stalls = (yield* jobs.all).filter(({ id }) => taskIds.includes(id)).map((job) => streamIdleStates(job, thresholdMs, isSleeping).pipe(Stream.map(({ idle }) => ({
			type: "idle",
			taskId: job.id,
			idleMs: getStalledMs(idle),
			activity: idle.activity
		})), Stream.filter(({ idleMs }) => idleMs >= thresholdMs)));
		const first = yield* Stream.runHead(Stream.mergeAll(stalls, { concurrency: "unbounded" }));
		return first._tag === "Some" ? first.value : yield* Effect.never;
	}, Effect.provide(services)));
});
// src/services/supervisor/job-endings.ts
const superviseJobEndings = Effect.gen(function* () {
	const jobs = yield* HostJobs;
	const registry = yield* TaskRegistry;
	const services = yield* Effect.context();
	const unreported = yield* SubscriptionRef.make([]);
	yield* jobs.subscribe(({ type, job }) => type === "ended" && job.output && !job.isForeground && job.ending?.outcome !== "cancelled" ? SubscriptionRef.update(unreported, (earlier) => [...earlier.slice(-199), job]) : Effect.void);
	yield* (yield* WaitRelease).addTrigger((session, taskIds) => SubscriptionRef.changes(unreported).pipe(Stream.filter((ended) => ended.some((job) => job.session === session && job.ending?.outcome === "failed" && !taskIds.includes(job.id))), Stream.runHead, Effect.as({ type: "notice" })));
	const getCaveats = Effect.fnUntraced(function* ({ id, session, outputPaths }) {
		const record = yield* registry.awaitEnd(id, session);
		const areWorkersKilled = session && !record.survivors && (yield* checkWorkersKilled(session, record.label));
		return [
			describeEndingCaveats(record),
			record.ending?.outcome === "failed" ? describeRedirection(id, outputPaths) : void 0,
			areWorkersKilled ? `${id}: ${KILLED_WORKERS_NOTE}` : void 0
		];
	}, Effect.provide(services), Effect.orElseSucceed(() => []));
	yield* (yield* NotificationQueue).beforeStep(Effect.fnUntraced(function* ({ session }) {
		const ended = yield* SubscriptionRef.modify(unreported, (all) => [all.filter((job) => job.session === session), all.filter((job) => job.session !== session)]);
		const caveats = (yield* Effect.forEach(ended, getCaveats, { concurrency: "unbounded" })).flat().filter((text) => text !== void 0);
		return caveats[0] === void 0 ? void 0 : {
			text: caveats.join("\n"),
			summary: caveats[0]
		};
	}));
});
// src/plugin/host/blocked-calls.ts
const SHELL_TOOL = /^(?:bash|pwsh)$/;
const PROMOTED_TEXT = /\[still running after \d+ms(?=; moved to background job [^\n]*\n[^\n]*$)/;
const isSupervised = ({ name }) => name === "job_output" || SHELL_TOOL.test(name);
const interceptBlockedCalls = Effect.fnUntraced(function* ({ awaitRelease, getNotes }) {
	const run = yield* FiberSet.makeRuntimePromise();
	const clock = yield* Clock.Clock;
	const runningCalls = new Set();
	const releases = new WeakMap();
	yield* onHostEvent("tools/execute", (call, next) => {
		if (!isSupervised(call)) return next();
		runningCalls.add(call);
		return next().finally(() => runningCalls.delete(call));
	});
	const findCall = (jobId, signal) => runningCalls.values().find((call) => call.signal === signal && (call.name !== "job_output" || call.arguments?.job_id === jobId));
	yield* withHostService("jobs", (proxy) => {
		const service = proxy[Symbol.for("cordis.original")];
		if (!service) return () => {};
		const { wait } = service;
		const wrapped = async function(jobId, timeoutMs, caller, signal) {
			const call = signal && findCall(jobId, signal);
			if (!call?.agent) return wait.call(this, jobId, timeoutMs, caller, signal);
			const startedAt = clock.monotonicTimeNanosUnsafe();
			const released = new AbortController();
			const finished = new AbortController();
			const session = SessionId(call.agent.id);
			const startRelease = () => void run(awaitRelease(session, jobId), { signal: finished.signal }).then((reason) => released.abort(reason), () => {});
			const timer = setTimeout(startRelease, 200);
			try {
				return await wait.call(this, jobId, timeoutMs, caller, AbortSignal.any([call.signal, released.signal]));
			} catch (error) {
				if (call.signal.aborted || !released.signal.aborted) throw error;
				const view = await wait.call(this, jobId, 1, caller, call.signal);
				const waitedMs = Number((clock.monotonicTimeNanosUnsafe() - startedAt) / 1000000n);
				if (view.status === "running") releases.set(call, {
					jobId,
					reason: released.signal.reason,
					waitedMs
				});
				return view;
			} finally {
				clearTimeout(timer);
				finished.abort("finished");
			}
		};
		service.wait = wrapped;
		return () => {
			if (service.wait === wrapped) service.wait = wait;
		};
	});
	yield* onHostEvent("tools/post-execute", async (call, result, next) => {
		const decision = await next();
		const release = releases.get(call);
		if (decision.kind !== "accept" || "value" in decision || result.isError || !isSupervised(call)) return decision;
		const isShell = SHELL_TOOL.test(call.name);
		const { kind, jobId, exitCode, stdout, stderr } = result.value ?? {};
		const notes = await run(getNotes({
			session: call.agent && !call.arguments?.sandbox_permissions ? SessionId(call.agent.id) : void 0,
			jobId: isShell ? kind === "promoted" ? jobId : release?.jobId : String(call.arguments?.job_id),
			hasWaited: isShell || call.arguments?.wait === true,
			release,
			succeeded: isShell && exitCode === 0 ? {
				command: String(call.arguments?.command),
				outputs: [stdout?.text ?? "", stderr?.text ?? ""]
			} : void 0
		})).catch(() => []);
		const content = decision.content ?? result.content;
		const last = content.at(-1);
		if (notes.length === 0 || last?.text === void 0) return decision;
		const text = release ? last.text.replace(PROMOTED_TEXT, `[still running after ${release.waitedMs}ms`) : last.text;
		return {
			...decision,
			content: content.with(-1, {
				...last,
				text: [text.trimEnd(), ...notes].join("\n")
			})
		};
	});
});
// src/plugin/rows/supervisor/config.ts
const MAX_SECONDS = 86400;
const enabledByDefault = Schema.Boolean.pipe(Schema.withDecodingDefaultKey(Effect.succeed(true)));
const createSecondsField = (fallback) => Schema.Finite.check(Schema.isBetween({
	minimum: 1,
	maximum: MAX_SECONDS
})).pipe(Schema.withDecodingDefaultKey(Effect.succeed(fallback)));
const SupervisorConfig = Schema.Struct({
	releaseCalls: enabledByDefault,
	releaseIdleSeconds: createSecondsField(60),
	reportHangs: enabledByDefault,
	hangSeconds: createSecondsField(120)
});
// src/plugin/rows/supervisor/index.ts
const name = "longrun-supervisor";
const startSupervisor = Effect.fnUntraced(function* (config) {
	yield* superviseJobEndings;
	if (config.reportHangs) yield* reportHangs(config.hangSeconds * 1e3);
	if (config.releaseCalls) yield* releaseIdleWaits(config.releaseIdleSeconds * 1e3);
	yield* interceptBlockedCalls({
		awaitRelease: config.releaseCalls ? awaitCallRelease : () => Effect.never,
		getNotes: getCallNotes
	});
});
const apply = (ctx, config) => mountRow(ctx, name, withConfig(SupervisorConfig, config, (decoded) => Layer.effectDiscard(startSupervisor(decoded))));
export { apply, name };
