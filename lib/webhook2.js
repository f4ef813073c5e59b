import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Latch from "effect/Latch";
import * as Ref from "effect/Ref";
import * as Schedule from "effect/Schedule";
import * as Schema from "effect/Schema";
import * as Stream from "effect/Stream";
import { Alerts, Features, Fetch, Home, RecordDirectories, SessionId, Sessions, TaskRegistry, addLines, createRequest, hashKey, joinParts, needsAction, parseFailure, toWebhookEvent } from "./shared.js";
import { createHmac } from "node:crypto";
// src/domain/webhook/rate-limit.ts
const MIN_INTERVAL_MS = 4e3;
const BURST_COUNT = 10;
const BURST_WINDOW_MS = 6e5;
const SUSTAINED_INTERVAL_MS = 6e4;
function recordRequest(requestTimes, now) {
	const recent = [...requestTimes.filter((at) => now - at < BURST_WINDOW_MS), now];
	return {
		requestTimes: recent,
		delayMs: recent.length < BURST_COUNT ? MIN_INTERVAL_MS : SUSTAINED_INTERVAL_MS
	};
}
// src/services/webhook/sender.ts
const REQUEST_TIMEOUT_MS = 1e4;
const MAX_RESPONSE_CHARS = 4096;
const computeHmac = (key, message) => createHmac("sha256", key).update(message).digest("base64");
async function readBody({ body }) {
	let text = "";
	for await (const part of body?.pipeThrough(new TextDecoderStream()) ?? []) {
		text += part;
		if (text.length >= MAX_RESPONSE_CHARS) break;
	}
	return text;
}
function toNetworkFailure(error) {
	const code = error.cause?.code;
	return {
		code: typeof code === "string" ? code : "network",
		isTransient: true
	};
}
const sendEvents = Effect.fnUntraced(function* (target, events, language) {
	const sendRequest = yield* Fetch;
	const now = yield* Clock.currentTimeMillis;
	const { url, headers, body } = createRequest(target, events, {
		language,
		now,
		computeHmac
	});
	const failure = yield* Effect.tryPromise({
		async try(signal) {
			const response = await sendRequest(url, {
				method: "POST",
				headers,
				body,
				redirect: "manual",
				signal
			});
			const retryAfter = response.headers.get("retry-after");
			return parseFailure(target.format, {
				status: response.status,
				retryAfter,
				body: await readBody(response)
			});
		},
		catch: toNetworkFailure
	});
	if (failure) return yield* Effect.fail(failure);
}, Effect.timeoutOrElse({
	duration: REQUEST_TIMEOUT_MS,
	orElse: () => Effect.fail({
		code: "timeout",
		isTransient: true
	})
}));
// src/services/webhook/webhook.ts
const MAX_PENDING_EVENTS = 200;
const OUTPUT_LINE_COUNT = 10;
const OUTPUT_TIMEOUT_MS = 5e3;
const RETRY_SCHEDULE = Schedule.exponential(5e3);
const MAX_RETRIES = 9;
const MAX_RETRY_AFTER_MS = 6e5;
const SHUTDOWN_TIMEOUT_MS = 2e3;
const ALERT_KEY = "webhook";
const EventClaim = Schema.Struct({ version: Schema.Literal(1) });
const createEventClaims = Effect.gen(function* () {
	const path = (yield* Home).path("longrun", "webhook");
	const claims = (yield* RecordDirectories).open({
		path,
		version: 1,
		schema: EventClaim
	});
	return Effect.fnUntraced(function* ({ at, type, taskId }) {
		const claim = { version: 1 };
		const key = `${String(Math.floor(at)).padStart(15, "0")}-${hashKey(`${type} ${taskId}`)}`;
		const { value } = yield* claims.update(key, (current) => current ?? claim);
		yield* Effect.forEach((yield* claims.listKeys).toSorted().slice(0, -500), claims.remove);
		return value === claim;
	});
});
const startWebhook = Effect.fnUntraced(function* (settings) {
	const registry = yield* TaskRegistry;
	const sessions = yield* Sessions;
	const alerts = yield* Alerts;
	const features = yield* Features;
	const claimEvent = yield* createEventClaims;
	const hasPending = yield* Latch.make();
	let view = { format: settings.format };
	let pending = [];
	let requestTimes = [];
	function dropEvents(dropped) {
		pending = pending.filter((event) => !dropped.includes(event));
		view = {
			...view,
			droppedCount: (view.droppedCount ?? 0) + dropped.length
		};
	}
	const readLastLines = Effect.fnUntraced(function* (taskId) {
		const task = yield* registry.find(taskId, void 0);
		const { lineCount = 0 } = yield* task.record;
		return task.lines ? (yield* task.lines(Math.max(0, lineCount - OUTPUT_LINE_COUNT), lineCount)).lines : [];
	}, Effect.timeout(OUTPUT_TIMEOUT_MS), Effect.catch((error) => Effect.as(Effect.logWarning(error.message), [])));
	const enqueueChange = Effect.fnUntraced(function* (change) {
		const event = toWebhookEvent(change);
		if (!event || change.record.kind === "watch" && !(yield* claimEvent(event))) return;
		const complete = settings.includeOutput ? addLines(event, yield* readLastLines(change.record.id)) : event;
		pending = [...pending, complete];
		if (pending.length > MAX_PENDING_EVENTS) dropEvents([pending.find((other) => !needsAction(other)) ?? complete]);
		yield* hasPending.open;
	});
	const sendAndRecord = Effect.fnUntraced(function* (events) {
		const session = events[0]?.session;
		const language = (session === void 0 ? yield* Ref.get(features.pageLanguage) : void 0) ?? (yield* sessions.getLanguage(session === void 0 ? session : SessionId(session)));
		const failure = yield* Effect.match(sendEvents(settings, events, language), {
			onFailure: (error) => error,
			onSuccess: () => void 0
		});
		const at = yield* Clock.currentTimeMillis;
		const { failure: _, ...rest } = view;
		view = failure ? {
			...rest,
			failure: {
				at,
				...describeFailure(failure)
			}
		} : {
			...rest,
			lastSuccessAt: at
		};
		if (!failure) yield* alerts.clear(ALERT_KEY);
		return failure;
	});
	let attempted = [];
	const sendPending = Effect.gen(function* () {
		attempted = pending;
		const failure = yield* sendAndRecord(attempted);
		if (!failure) pending = pending.filter((event) => !attempted.includes(event));
		return failure;
	});
	const sendAtAllowedRate = Effect.gen(function* () {
		const failure = yield* sendPending;
		const next = recordRequest(requestTimes, yield* Clock.currentTimeMillis);
		requestTimes = next.requestTimes;
		yield* Effect.sleep(Math.max(next.delayMs, Math.min(failure?.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS)));
		if (failure) return yield* Effect.fail(failure);
	});
	const reportLoss = Effect.fnUntraced(function* ({ status, code }) {
		dropEvents(attempted);
		const cause = joinParts([status !== void 0 && `HTTP ${status}`, code], ", ");
		yield* alerts.raise({
			key: ALERT_KEY,
			message: `A webhook message could not be sent (${cause}). Check the config of longrun-webhook.`,
			messageZh: `Webhook 消息发送失败（${cause}）。请检查 longrun-webhook 的配置。`
		});
	});
	yield* Effect.addFinalizer(() => Effect.andThen(pending.length > 0 ? Effect.timeoutOption(Effect.interruptible(sendPending), SHUTDOWN_TIMEOUT_MS) : Effect.void, alerts.clear(ALERT_KEY)));
	yield* features.announce(Effect.sync(() => ({ webhook: view })));
	yield* Effect.forkScoped(Stream.runForEach(yield* registry.subscribe, enqueueChange));
	yield* Effect.gen(function* () {
		hasPending.closeUnsafe();
		if (pending.length === 0) return yield* hasPending.await;
		yield* sendAtAllowedRate.pipe(Effect.retry({
			schedule: RETRY_SCHEDULE,
			times: MAX_RETRIES,
			while: ({ isTransient }) => isTransient
		}), Effect.catch(reportLoss));
	}).pipe(Effect.forever, Effect.forkScoped);
	return { sendTest: Effect.gen(function* () {
		const failure = yield* sendAndRecord([{
			type: "test",
			at: yield* Clock.currentTimeMillis,
			name: "Webhook"
		}]);
		return failure ? {
			ok: false,
			...describeFailure(failure)
		} : { ok: true };
	}) };
});
const describeFailure = ({ status, code }) => ({
	...status && { status },
	...code && { code }
});
export { EventClaim, startWebhook };
