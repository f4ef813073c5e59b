import { fileURLToPath } from "node:url";
import * as Layer from "effect/Layer";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { ChildProcessSpawner } from "effect/process/ChildProcessSpawner";
import * as Scope from "effect/Scope";
import * as Semaphore from "effect/Semaphore";
import { parseRegExpLiteral, visitRegExpAST } from "@eslint-community/regexpp";
import * as Result$1 from "effect/Result";
import { AccessError, Alerts, Environment, ExternalError, Fetch, Home, HostJobs, Ids, JsonStores, Leases, LogFiles, MAX_QUOTED_LINE_CHARS, MonitorSpec, NotificationQueue, SessionId, Sessions, TaskRegistry, ValidationError, assembleLines, copyString, createExpectedEndCheck, createScreen, createSteadyClock, defineParameter, describeEnding, describeEvidence, describeHeldOutput, describeProgress, describePythonBuffering, encodeStatus, escapeForRegExp, findCharacterStart, findLineEnd, findLineStart, formatCount, formatElapsed, formatQuotation, getByteLength, getScreenLines, joinParts, matchesNoLine, mountRow, openOutputView, parseProgressGroups, quoteText, registerPromptSection, registerTool, takePrefix, truncateQuotation, truncateText, validateProgressGroups, withConfig, withHostService, writeScreen } from "./shared.js";
import * as Channel from "effect/Channel";
import * as ChildProcess from "effect/process/ChildProcess";
import * as Pull from "effect/Pull";
import * as Queue from "effect/Queue";
import * as Stream from "effect/Stream";
import * as Schema from "effect/Schema";
import * as FiberSet from "effect/FiberSet";
import * as Clock from "effect/Clock";
import * as ScopedRef from "effect/ScopedRef";
import * as Hash from "effect/Hash";
import * as Deferred from "effect/Deferred";
import * as Latch from "effect/Latch";
import * as FiberHandle from "effect/FiberHandle";
import * as Path from "effect/Path";
import * as SchemaTransformation from "effect/SchemaTransformation";
import { connect } from "node:net";
// src/domain/monitor/dialect.ts
const INLINE_FLAGS = /^\(\?(?<flags>[ims]+)\)(?<source>.+)$/;
const REGEX_LITERAL = /^\/(?=.*[|^$*+?[\\].*\/\w*$|.*\/g?i\w*$)(?<source>(?:[^\\/]|\\.)+)\/(?<flags>g?i?g?m?)$/;
const TOKEN$1 = /\\.|\[(?:[^\\\]]|\\.)*\]|\(\?P<|[^]/g;
const ALTERNATIVE_START = /^(?:[\p{L}\p{N}^[]|\\[<b[(])/u;
const GREP_OPERATOR = /^\\[|+?{}]$/;
function translatePattern(written) {
	const { source = written, flags = "" } = (INLINE_FLAGS.exec(written) ?? REGEX_LITERAL.exec(written))?.groups ?? {};
	for (const [token] of source.matchAll(/\\.|\[:(?:alnum|alpha|blank|x?digit|lower|punct|space|upper|word):\]/g)) {
		if (token.startsWith("[")) throw new Error(`it has no ${token}. Use \\d, \\s, \\w or a range.`);
		if (/[AZz]/.test(token)) throw new Error(`it has no ${token}. Use ^ and $, or \\\\ for a backslash.`);
	}
	const tokens = source.match(TOKEN$1) ?? [];
	const hasGrepAlternation = isGrepAlternation(tokens);
	if (hasGrepAlternation) unescapeGrepGroups(tokens);
	return {
		source: tokens.map((token, index) => {
			if (token === "(?P<") return "(?<";
			if (token === "\\<" && /^[\w([]|^\\[wd]/.test(tokens[index + 1] ?? "")) return "\\b";
			if (token === "\\>" && /[\w)\]+*]$/.test(tokens[index - 1] ?? "")) return "\\b";
			return hasGrepAlternation && GREP_OPERATOR.test(token) ? token.slice(1) : token;
		}).join(""),
		ignoresCase: flags.includes("i"),
		hasGrepAlternation
	};
}
const isGrepAlternation = (tokens) => tokens.includes("\\|") && !tokens.includes("|") && tokens.every((token, index) => token !== "\\|" || index > 0 && ALTERNATIVE_START.test(tokens[index + 1] ?? ""));
function unescapeGrepGroups(tokens) {
	const openIndexes = [];
	for (const [index, token] of tokens.entries()) {
		if (token === "\\(") openIndexes.push(index);
		const start = token === "\\)" ? openIndexes.pop() : void 0;
		if (start === void 0 || !tokens.slice(start, index).includes("\\|")) continue;
		tokens[start] = "(";
		tokens[index] = ")";
	}
}
// src/domain/monitor/pattern.ts
const MAX_PATTERN_CHARS = 2e3;
const MAX_STEPS_IN_HOST = 256;
const MIN_USEFUL_LITERAL = 2;
const compilePattern = (written, caseSensitive, parameter = "pattern") => Result$1.try({
	try() {
		const { source, ignoresCase, hasGrepAlternation } = translatePattern(written);
		const unicode = /\\[pPu]\{/.test(source) ? "u" : "";
		const flags = (caseSensitive && !ignoresCase ? "" : "i") + unicode;
		const line = new RegExp(source, flags);
		const { pattern } = parseRegExpLiteral(line);
		const groupNames = [];
		visitRegExpAST(pattern, { onCapturingGroupEnter: ({ name }) => void groupNames.push(...name ? [name] : []) });
		const required = findRequiredLiterals(pattern.alternatives);
		const isUseful = getMinLength(required) >= MIN_USEFUL_LITERAL && required.join("").length <= MAX_STEPS_IN_HOST;
		const common = {
			parameter,
			source,
			flags,
			groupNames,
			hasGrepAlternation
		};
		if (estimateCost(pattern.alternatives).steps <= MAX_STEPS_IN_HOST) return {
			...common,
			runsIn: "host",
			scan: new RegExp(source, `gm${flags}`),
			line
		};
		const scan = isUseful ? new RegExp(required.map(escapeForRegExp).join("|"), `gi${unicode}`) : void 0;
		return {
			...common,
			runsIn: "child",
			scan
		};
	},
	catch: (error) => new ValidationError(`${parameter} is not a valid JavaScript regular expression: ${error.message}`)
});
function scanLines(block, scan, line) {
	const matches = [];
	scan.lastIndex = 0;
	for (let candidate; candidate = scan.exec(block);) {
		const { index } = candidate;
		const start = findLineStart(block, index);
		const end = findLineEnd(block, index);
		const column = line ? block.slice(start, end).search(line) : 0;
		if (end > start && column >= 0) matches.push({
			start,
			end,
			matchIndex: start + column
		});
		scan.lastIndex = end + 1;
	}
	return matches;
}
function matchInHost({ scan, line, groupNames }, block) {
	const matches = scanLines(block, scan, line);
	const groups = {};
	for (const { start, end } of groupNames.length > 0 ? matches : []) {
		const captured = line.exec(block.slice(start, end)).groups;
		for (const name of groupNames) groups[name] = captured[name] ?? groups[name];
	}
	return {
		matches,
		groups
	};
}
function selectCandidates(block, scan) {
	const shifts = new Map();
	let candidateText = "";
	for (const { start, end } of scanLines(block, scan)) {
		shifts.set(candidateText.length, start - candidateText.length);
		candidateText += `${block.slice(start, end)}\n`;
	}
	const restorePositions = ({ matches, groups }) => ({
		groups,
		matches: matches.map(({ start, end, matchIndex }) => {
			const shift = shifts.get(start);
			return {
				start: start + shift,
				end: end + shift,
				matchIndex: matchIndex + shift
			};
		})
	});
	return {
		candidateText,
		restorePositions
	};
}
const UNBOUNDED = {
	paths: 1e400,
	steps: 1e400
};
const concatenateCosts = (a, b) => ({
	paths: a.paths * b.paths,
	steps: a.steps + a.paths * b.steps
});
function estimateCost(alternatives) {
	return alternatives.map(({ elements }) => elements.map(estimateElementCost).reduce(concatenateCosts, {
		paths: 1,
		steps: 1
	})).reduce((a, b) => ({
		paths: a.paths + b.paths,
		steps: a.steps + b.steps
	}));
}
function estimateElementCost(element) {
	switch (element.type) {
		case "Group": return element.modifiers ? UNBOUNDED : estimateCost(element.alternatives);
		case "CapturingGroup": return estimateCost(element.alternatives);
		case "Assertion": return element.kind === "lookahead" || element.kind === "lookbehind" ? UNBOUNDED : {
			paths: 1,
			steps: 1
		};
		case "Backreference": return UNBOUNDED;
		case "Quantifier": {
			if (element.max > MAX_STEPS_IN_HOST) return UNBOUNDED;
			const once = estimateElementCost(element.element);
			const optional = {
				paths: once.paths + 1,
				steps: once.steps
			};
			return Array.from({ length: element.max }, (_, index) => index < element.min ? once : optional).reduce(concatenateCosts, {
				paths: 1,
				steps: element.max === 0 ? once.steps : 0
			});
		}
		default: return {
			paths: 1,
			steps: /\\p\{/i.test(element.raw) ? 64 : 1
		};
	}
}
const getMinLength = (literals) => Math.min(...literals.map(({ length }) => length));
function findRequiredLiterals(alternatives) {
	return alternatives.flatMap(({ elements }) => {
		let best = [""];
		let run = "";
		for (const element of elements) {
			run = element.type === "Character" ? run + String.fromCodePoint(element.value) : "";
			const inner = element.type === "Quantifier" && element.min > 0 ? element.element : element;
			const candidate = inner.type === "Group" || inner.type === "CapturingGroup" ? findRequiredLiterals(inner.alternatives) : [run];
			if (getMinLength(candidate) > getMinLength(best)) best = candidate;
		}
		return best;
	});
}
// src/services/monitor/matcher-process.ts
const START_TIMEOUT_MS = 1e4;
const startMatcherProcess = Effect.fnUntraced(function* (script) {
	const { executablePath, variables } = yield* Environment;
	const requests = yield* Queue.unbounded();
	const child = yield* (yield* ChildProcessSpawner).spawn(ChildProcess.make(executablePath, [], {
		stdin: Stream.fromQueue(requests),
		stderr: "ignore",
		killSignal: "SIGKILL",
		detached: false,
		windowsHide: true,
		extendEnv: false,
		env: {
			SystemRoot: variables.SystemRoot,
			ELECTRON_RUN_AS_NODE: "1",
			NODE_OPTIONS: `--require ${JSON.stringify(script)}`
		}
	}));
	const lines = Stream.splitLines(Stream.decodeText(child.stdout));
	const readReply = (yield* Channel.toPullScoped(Stream.toChannel(lines), yield* Scope.Scope)).pipe(Pull.catchDone(() => Effect.fail(new ExternalError("it exited"))), Effect.mapError(({ message }) => new ExternalError(message)), Effect.flatMap(([line]) => Effect.try({
		try: () => JSON.parse(line),
		catch: () => new ExternalError("it is not a matcher")
	})));
	yield* Effect.timeoutOrElse(readReply, {
		duration: START_TIMEOUT_MS,
		orElse: () => Effect.fail(new ExternalError("it did not answer"))
	});
	const match = ({ source, flags }, text) => {
		const body = Buffer.from(text);
		const header = Buffer.from(`${JSON.stringify([
			source,
			flags,
			body.length
		])}\n`);
		return Effect.andThen(Queue.offer(requests, Buffer.concat([header, body])), readReply);
	};
	return match;
}, Effect.mapError(({ message }) => new ExternalError(`the process that runs such a pattern could not start (${message}). Plain words joined by | need none.`)));
// src/services/monitor/matchers.ts
const MATCH_TIMEOUT_MS = 1e3;
const GRACE_MS = 50;
const createMatchers = Effect.fnUntraced(function* (script) {
	const spawner = yield* ChildProcessSpawner;
	const mutex = Semaphore.makeUnsafe(1);
	let childScope;
	let match;
	let userCount = 0;
	const stopChild = Effect.suspend(() => {
		const scope = childScope;
		childScope = match = void 0;
		return scope ? Scope.close(scope, Exit.void) : Effect.void;
	});
	const getChild = Effect.suspend(() => match ? Effect.succeed(match) : startMatcherProcess(script).pipe(Scope.provide(childScope = Scope.makeUnsafe()), Effect.provideService(ChildProcessSpawner, spawner), Effect.map((started) => match = started)));
	const failAfterTimeout = ({ parameter }) => Effect.flatMap(Effect.andThen(Effect.sleep(MATCH_TIMEOUT_MS), Effect.sleep(GRACE_MS)), () => Effect.fail(new ValidationError(`${parameter} is too slow: it took over ${MATCH_TIMEOUT_MS} ms on one piece of output. Avoid nested repeats such as (a+)+ and a leading .*`)));
	const sendRequest = (pattern, text) => Effect.flatMap(getChild, (send) => Effect.raceFirst(send(pattern, text), failAfterTimeout(pattern))).pipe(Effect.onError(() => stopChild));
	const matchInChild = (pattern, text) => sendRequest(pattern, text).pipe(Effect.catchTag("ExternalError", () => sendRequest(pattern, text)), mutex.withPermits(1));
	return { open: Effect.fnUntraced(function* (pattern) {
		const { scan } = pattern;
		if (pattern.runsIn === "host") return (text) => Effect.succeed(matchInHost(pattern, text));
		yield* Effect.acquireRelease(Effect.sync(() => userCount++), () => --userCount === 0 ? stopChild : Effect.void);
		yield* matchInChild(pattern, "a\na\n");
		if (!scan) return (text) => matchInChild(pattern, text);
		return (text) => {
			const { candidateText, restorePositions } = selectCandidates(text, scan);
			return candidateText === "" ? Effect.succeed({
				matches: [],
				groups: {}
			}) : Effect.map(matchInChild(pattern, candidateText), restorePositions);
		};
	}) };
});
var Matchers = class Matchers extends Context.Service()("longrun/Matchers") {
	static layer = (script) => Layer.effect(Matchers, createMatchers(script));
};
// src/plugin/rows/monitor/config.ts
const defineInteger = (minimum, fallback) => Schema.Int.check(Schema.isGreaterThanOrEqualTo(minimum)).pipe(Schema.withDecodingDefaultKey(Effect.succeed(fallback)));
const StringList = Schema.Array(Schema.NonEmptyString).pipe(Schema.withDecodingDefaultKey(Effect.succeed([])));
const MonitorConfig = Schema.Struct({
	batchWindowMs: defineInteger(25, 100),
	maxBatchBytes: defineInteger(256, 8192),
	maxBufferedBytes: defineInteger(1024, 64e3),
	maxConsecutiveWakes: defineInteger(1, 20),
	followRoots: StringList,
	urlHosts: StringList
});
// src/domain/monitor/event.ts
const CONTEXT_LINES_AT_EACH_END = 14;
const MAX_CONTEXT_LINE_CHARS = 240;
const MAX_MATCH_COLUMN = 200;
const LONG_LINE_CHARS = 400;
const EXCERPT_MARGIN_CHARS = 70;
function createEvent(allLines, origin) {
	const hasContext = allLines.length > 1;
	const lines = hasContext ? allLines.filter((line) => isMatched(line) || line.text.trim() !== "") : allLines;
	const matchedLines = hasContext ? lines.filter(isMatched) : lines;
	const { member, isTrace, isRedraw, offset, matchedAt } = origin;
	return {
		member,
		isTrace,
		isRedraw,
		offset,
		matchedAt,
		lines,
		matchedLines
	};
}
const isMatched = ({ column }) => column !== void 0;
const getIdentityText = ({ isTrace, lines, matchedLines }) => lines.length === 1 ? lines[0].text : (isTrace ? lines : matchedLines).map(({ text }) => text).join("\n");
function formatLine({ text, column }, member) {
	if (column !== void 0 && member === void 0 && text.length <= LONG_LINE_CHARS) return text;
	const cut = (index) => findCharacterStart(text, index);
	const excerpt = column !== void 0 && column > MAX_MATCH_COLUMN && text.length > LONG_LINE_CHARS ? `${text.slice(0, cut(EXCERPT_MARGIN_CHARS))} … ${text.slice(cut(column - EXCERPT_MARGIN_CHARS))}` : text;
	const maxChars = column === void 0 ? MAX_CONTEXT_LINE_CHARS : MAX_QUOTED_LINE_CHARS;
	const shown = excerpt.length > maxChars ? `${excerpt.slice(0, findCharacterStart(excerpt, maxChars - 1))}…` : excerpt;
	return copyString(member === void 0 ? shown : `[${member}] ${shown}`);
}
function formatRepeat({ lines, matchedLines, member, isTrace }) {
	const [matched, last] = [matchedLines.at(-1), lines.at(-1)];
	const hasException = isTrace && matched !== last && /^\S/.test(last.text);
	return formatLine(matched, member) + (hasException ? ` … ${formatLine(last, void 0)}` : "");
}
function quoteEvent({ lines, member, isTrace }, maxContextLines = isTrace ? CONTEXT_LINES_AT_EACH_END : 1e400) {
	const quoted = [];
	let omittedCount = 0;
	for (const [index, line] of lines.entries()) if (!isMatched(line) && index >= maxContextLines && index < lines.length - maxContextLines) omittedCount++;
	else {
		if (omittedCount > 0 && maxContextLines > 0) quoted.push({ leftOut: omittedCount });
		omittedCount = 0;
		quoted.push(formatLine(line, member));
	}
	return quoted;
}
const CONTEXT_LEVELS = [
	void 0,
	3,
	0
];
function quoteAtEachLevel(event, maxBytes) {
	if (event.lines.length === 1) return [[formatLine(event.lines[0], event.member)]];
	return CONTEXT_LEVELS.map((lineCount, level) => {
		const quoted = quoteEvent(event, lineCount);
		return level === CONTEXT_LEVELS.length - 1 || quoted.length > 200 ? truncateQuotation(quoted, maxBytes) : quoted;
	});
}
const measureBytes = (quoted) => getByteLength(formatQuotation(quoted).join("\n")) + 1;
const getQuotation = ({ quotations }, level) => quotations[level] ?? quotations.at(-1);
function quoteBatch({ newEvents, variants, repeats, omitted }, maxBytes) {
	const events = [...newEvents, ...variants].sort((a, b) => a.sequence - b.sequence);
	const counts = repeats.map(({ repeats, latest }) => ({
		repeats,
		latest
	}));
	const members = [...new Set(events.flatMap(({ member }) => member ?? []))];
	if (omitted.newEvents + omitted.variants === 0) {
		const quoted = [...events.flatMap((event) => getQuotation(event, 0)), ...counts];
		if (measureBytes(quoted) <= maxBytes) return {
			quoted,
			members
		};
	}
	const hasOthers = variants.length + counts.length + omitted.variants > 0;
	const first = fitEvents(newEvents, omitted.newEvents, [], hasOthers ? maxBytes * .75 : maxBytes);
	const rest = fitEvents(variants, omitted.variants, counts, maxBytes - measureBytes(first));
	return {
		quoted: [...first, ...rest],
		members
	};
}
function fitEvents(events, omittedCount, counts, maxBytes) {
	const hasContext = events.some(({ quotations }) => quotations.length > 1);
	let quoted = [];
	for (const [firstLevel, level] of [
		[0, 0],
		[0, 1],
		[0, 2],
		[1, 2],
		[2, 2]
	]) {
		const parts = events.map((event, index) => getQuotation(event, index === 0 ? firstLevel : level));
		if (omittedCount > 0) parts.splice(100, 0, [{ leftOut: omittedCount }]);
		quoted = [...parts.flat(), ...counts];
		if (!hasContext || measureBytes(quoted) <= maxBytes) break;
		if (level === 2 && measureBytes(parts[0] ?? []) <= maxBytes / 3) break;
	}
	return truncateQuotation(quoted, maxBytes);
}
function omitSharedMember({ quoted, members }) {
	const prefix = `[${members[0]}] `;
	return members.length === 1 && quoted.every((item) => typeof item !== "string" || item.startsWith(prefix)) ? quoted.map((item) => typeof item === "string" ? item.slice(prefix.length) : item) : quoted;
}
// src/domain/monitor/fingerprint.ts
const MAX_KEY_CHARS = 400;
const MAX_QUANTITIES = 64;
const NAMED_DATE = String.raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:\d\d?[ /-])?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[ /-]+\d+`;
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d)*(?:[.,]\d+)?(?!\d)(?: ?[AP]M)?`;
const DATE = String.raw`\d{4}[-/年]\d\d?[-/月]\d\d?(?:[T ]${CLOCK})?`;
const TIME = String.raw`(?<![\d.]|[a-z]:|(?:^|\n) {2,8})${CLOCK}`;
const UUID = String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`;
const OPAQUE_ID = String.raw`\b\d{10,}(?:\.\d+)?\b|\b0x[\da-fA-F]+|\b(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[\da-f]{7,64}\b`;
const ADDRESS = String.raw`(\d+(?:\.\d+){3})`;
const UNIT = String.raw`(?: ?(?:[a-zA-Z]{1,8}/(?:s|it|step|batch)|[nuµm]?s|[kKMGT]i?B|B)\b)?`;
const NUMBER = String.raw`(\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:[eE][-+]?\d+)?)${UNIT}`;
const TOKEN_START = String.raw`(?=\d|\b[A-Wa-f])`;
const TOKEN = new RegExp(`${TOKEN_START}(?:${[
	NAMED_DATE,
	DATE,
	TIME,
	UUID,
	OPAQUE_ID,
	ADDRESS,
	NUMBER
].join("|")})`, "g");
const BAR = /(?<=%)\|[^|]{0,200}\|/g;
const UNKNOWN_RATE = /\?(?=[a-zA-Z]{1,8}\/s)/g;
const IN_NAME = /(?<=[A-Za-z_][-[(]?|#|(?:\.\w{1,8}|localhost|[\d\]]|\s):)/y;
const AFTER_LABEL = /(?<=(?:\b(?:port|rank|gpu|cuda|device|node|worker|line|test|case|ok|status|code|errno|signal|exit(?:ed)?(?: with)?|responded|returned)|状态码?|端口|错误码)["']?[ :：=(|]{0,3})/iy;
const AFTER_REQUEST = /(?<=(?:HTTP\S{0,8}|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) +\S{1,200}(?: -+>)?)["']?[ :=(|]{1,3})/y;
const STATUS_WITH_TEXT = /[1-5]\d\d (?:\||OK|Not|Bad|Internal|Service|Gateway|Forbidden|Unauthorized|Too|Moved|Found|Created)/y;
function computeFingerprint(line) {
	const text = line.includes("%|") ? line.replace(BAR, "").replace(UNKNOWN_RATE, "0") : line;
	const quantities = [];
	let template = "";
	let identifiers = "";
	let copiedLength = 0;
	TOKEN.lastIndex = 0;
	for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
		const { 0: token, 1: address, 2: number, index } = match;
		template += `${text.slice(copiedLength, index).trimEnd()}#`;
		copiedLength = TOKEN.lastIndex;
		if (number === void 0) {
			if (address || token.startsWith("0x") && testAt(AFTER_LABEL, text, index)) identifiers += `${token},`;
		} else if (quantities.length >= MAX_QUANTITIES || number === token && isIdentifier(number, text, index)) {
			identifiers += `${number},`;
			template += "#";
		} else quantities.push(Number(number.includes(",") ? number.replaceAll(",", "") : number));
	}
	return {
		template: limitKey(`${template}${text.slice(copiedLength)}\n`),
		identifiers: limitKey(identifiers),
		quantities
	};
}
const limitKey = (text) => text.length > MAX_KEY_CHARS ? copyString(text.slice(0, MAX_KEY_CHARS / 4)) + Hash.string(text) : text;
function testAt(expression, text, index) {
	expression.lastIndex = index;
	return expression.test(text);
}
const isIdentifier = (number, text, index) => !number.includes(".") && (testAt(IN_NAME, text, index) || testAt(AFTER_LABEL, text, index) || number.length === 3 && (testAt(AFTER_REQUEST, text, index) || testAt(STATUS_WITH_TEXT, text, index)));
const FIRST_REPEAT_DELAY_MS = 5e3;
const REPEAT_DELAY_GROWTH = 4;
const MAX_REPEAT_DELAY_MS = 216e5;
const MAX_IMMEDIATE_BATCHES = 8;
const MAX_ZERO_CHANGES = 6;
const OUTLIER_FACTOR = 100;
const MIN_QUIET_MS = 3e4;
const MAX_QUIET_MS = 18e5;
const QUIET_GAP_FACTOR = 5;
const GAP_SMOOTHING = .25;
const createDeduplication = () => ({
	templates: {
		recent: new Map(),
		older: new Map()
	},
	lines: {
		recent: new Map(),
		older: new Map()
	},
	redrawTemplate: void 0,
	templateCount: 0
});
function classifyEvent(state, event) {
	const now = event.matchedAt;
	const fingerprint = computeFingerprint(getIdentityText(event));
	const { quantities } = fingerprint;
	const words = event.isRedraw || state.redrawTemplate ? `\r${fingerprint.template.replace(/\P{L}+/gu, "")}` : void 0;
	const isRedraw = event.isRedraw || words !== void 0 && words === state.redrawTemplate;
	state.redrawTemplate = event.isRedraw ? words : void 0;
	const templateKey = isRedraw ? words : fingerprint.template;
	const template = getCached(state.templates, templateKey) ?? setCached(state.templates, templateKey, createTemplate(state.templateCount++, now));
	if (observeRecurrence(template, now)) Object.assign(template, {
		repeatDelayMs: FIRST_REPEAT_DELAY_MS,
		immediateBatchCount: 0
	});
	const lineKey = event.member === void 0 && fingerprint.identifiers === "" ? void 0 : `${template.id} ${fingerprint.identifiers} ${event.member ?? ""}`;
	const known = lineKey === void 0 ? template.plainLine : getCached(state.lines, lineKey);
	const line = known ?? createLine(now);
	if (lineKey === void 0) template.plainLine = line;
	else if (!known) setCached(state.lines, lineKey, line);
	const hasReturned = observeRecurrence(line, now);
	const change = observeQuantities(line, quantities, isRedraw);
	const distinctType = template.immediateBatchCount < MAX_IMMEDIATE_BATCHES ? "new" : "variant";
	return {
		type: change === "outlier" ? change : !known || hasReturned ? distinctType : change,
		template,
		line,
		quantities
	};
}
const getRepeatDueAt = ({ reportedAt, repeatDelayMs }) => reportedAt + repeatDelayMs;
function markTemplateReported(template, hadNewLine, now) {
	if (hadNewLine) template.immediateBatchCount++;
	else if (now >= getRepeatDueAt(template)) template.repeatDelayMs = Math.min(template.repeatDelayMs * REPEAT_DELAY_GROWTH, MAX_REPEAT_DELAY_MS);
	template.reportedAt = now;
}
function markLineReported(line) {
	for (const quantity of line.quantities) quantity.reportedMax = quantity.max;
}
const createLine = (now) => ({
	lastSeenAt: now,
	meanGapMs: 0,
	minQuietMs: MIN_QUIET_MS,
	quantities: [],
	zeroChangeCount: 0
});
const createTemplate = (id, now) => ({
	id,
	plainLine: void 0,
	lastSeenAt: now,
	meanGapMs: 0,
	minQuietMs: MIN_QUIET_MS,
	reportedAt: now,
	repeatDelayMs: FIRST_REPEAT_DELAY_MS,
	immediateBatchCount: 0
});
function observeRecurrence(state, now) {
	const gapMs = Math.max(0, now - state.lastSeenAt);
	const hasReturned = gapMs >= Math.max(state.minQuietMs, QUIET_GAP_FACTOR * state.meanGapMs);
	if (hasReturned) state.minQuietMs = Math.min(2 * state.minQuietMs, MAX_QUIET_MS);
	state.meanGapMs += GAP_SMOOTHING * (gapMs - state.meanGapMs);
	state.lastSeenAt = now;
	return hasReturned;
}
function observeQuantities(line, values, isRedraw) {
	let isOutlier = false;
	let hasZeroChange = false;
	let isDistinct = false;
	if (line.quantities.length !== values.length) line.quantities.length = 0;
	for (const [index, value] of values.entries()) {
		const quantity = line.quantities[index] ??= {
			value,
			step: 0,
			max: value,
			reportedMax: value
		};
		const step = value - quantity.value;
		if (step === 0) continue;
		const isCounter = step === quantity.step || isRedraw && Number.isInteger(value) && Number.isInteger(quantity.value);
		quantity.max = Math.max(quantity.max, value);
		if (!isCounter && quantity.reportedMax > 0 && value >= OUTLIER_FACTOR * quantity.reportedMax) {
			isOutlier = true;
			quantity.reportedMax = quantity.max;
		}
		hasZeroChange ||= value === 0 || quantity.value === 0;
		isDistinct ||= !isCounter;
		quantity.step = step;
		quantity.value = value;
	}
	if (isOutlier) return "outlier";
	if (isRedraw) return "redraw";
	if (hasZeroChange && line.zeroChangeCount++ < MAX_ZERO_CHANGES) return "new";
	return isDistinct ? "variant" : "repeat";
}
function getCached(cache, key) {
	const recent = cache.recent.get(key);
	if (recent) return recent;
	const older = cache.older.get(key);
	return older && setCached(cache, key, older);
}
function setCached(cache, key, value) {
	if (cache.recent.size >= 500) {
		cache.older = cache.recent;
		cache.recent = new Map();
	}
	cache.recent.set(key, value);
	return value;
}
// src/domain/monitor/severity.ts
const FATAL = /\b(?:fatal|panic(?:ked)?|critical|traceback|segfault|segmentation fault|core dumped|abort(?:ed)?|killed|out.?of.?memory|oom|nan|deadlock)\b|OutOfMemory|no space left|崩溃|致命|内存不足|显存不足/i;
const LEVEL = /(warn|deprecat|警告)|error|fail|exception|错误|失败|异常/i;
const SEVERITY = {
	warning: 0,
	other: 1,
	error: 2,
	fatal: 3
};
function getSeverity(text) {
	if (FATAL.test(text)) return SEVERITY.fatal;
	const level = LEVEL.exec(text);
	return level ? level[1] ? SEVERITY.warning : SEVERITY.error : SEVERITY.other;
}
// src/domain/monitor/batcher.ts
const PAUSE_SHARE = .4;
const BURST_GAP_MS = 400;
const BURST_WINDOW_UNIT_MS = 200;
const BURST_WINDOW_GROWTH = 4;
const MAX_BURST_WINDOW_MS = 3e5;
const MAX_RECENT_ALERTS = 2;
const MAX_SEVERITY_CHARS = 4e3;
const createPendingBatch = () => ({
	newEvents: [],
	variants: [],
	repeats: new Map(),
	shownQuantities: new Map(),
	templates: new Map(),
	matchCount: 0,
	omitted: {
		newEvents: 0,
		variants: 0
	},
	firstNewAt: void 0,
	severity: SEVERITY.warning,
	repeatDueAt: 1e400
});
const createBatcher = (windowMs, maxBytes, matchCount = 0) => ({
	windowMs,
	maxBytes,
	deduplication: createDeduplication(),
	pending: createPendingBatch(),
	matchCount,
	lastNewAt: -1e400,
	burstLevel: 0,
	recentSeverities: []
});
const getPauseMs = (windowMs) => Math.ceil(windowMs * PAUSE_SHARE);
function addEvent(state, event, modelRead) {
	const { pending } = state;
	const classification = classifyEvent(state.deduplication, event);
	const { type, template, line } = classification;
	const isNew = type === "new" || type === "outlier";
	const isSameLine = type === "redraw" && (pending.shownQuantities.has(line) || pending.repeats.has(line));
	if (isSameLine && !pending.repeats.has(line)) return;
	const isFirstInBatch = (isNew || type === "variant") && markShown(pending, classification);
	const count = isSameLine ? 0 : event.matchedLines.length;
	const matchedText = takePrefix(event.matchedLines.at(-1).text, MAX_QUOTED_LINE_CHARS);
	const isRead = modelRead !== void 0 && event.offset < modelRead.offset && modelRead.text.includes(matchedText);
	if (isNew || isFirstInBatch) {
		const quotations = quoteAtEachLevel(event, state.maxBytes);
		const { member, matchedLines } = event;
		const quoted = {
			sequence: pending.matchCount,
			member,
			matchCount: matchedLines.length,
			quotations,
			matchedText,
			isRead
		};
		const list = isNew ? "newEvents" : "variants";
		if (pending[list].push(quoted) > 200) pending.omitted[list] += pending[list].splice(100, 1)[0].matchCount;
	} else if (pending.repeats.size < 1e3 || pending.repeats.has(line)) {
		const repeats = (pending.repeats.get(line)?.repeats ?? 0) + count;
		pending.repeats.set(line, {
			repeats,
			latest: formatRepeat(event),
			matchedText,
			isRead
		});
	} else pending.omitted.variants += count;
	pending.matchCount += count;
	state.matchCount += count;
	if (pending.templates.size < 1e3 && (isNew || !pending.templates.has(template))) pending.templates.set(template, isNew);
	if (isNew) scheduleNewEvent(state, event, type === "outlier");
	else {
		const dueAt = Math.max(getRepeatDueAt(template), event.matchedAt + state.windowMs);
		pending.repeatDueAt = Math.min(pending.repeatDueAt, dueAt);
	}
}
function markShown({ shownQuantities }, { line, quantities }) {
	if (shownQuantities.size >= 1e3) return true;
	const shown = shownQuantities.get(line);
	if (shown?.some((other) => other.every((value, index) => value === quantities[index]))) return false;
	if (!shown) shownQuantities.set(line, [quantities]);
	else if (shown.length < 100) shown.push(quantities);
	return true;
}
function scheduleNewEvent(state, event, isOutlier) {
	const { pending } = state;
	if (pending.firstNewAt === void 0) {
		pending.firstNewAt = event.matchedAt;
		state.burstLevel = event.matchedAt - state.lastNewAt < BURST_GAP_MS ? state.burstLevel + 1 : 0;
	}
	state.lastNewAt = event.matchedAt;
	if (pending.severity === SEVERITY.fatal) return;
	const severity = isOutlier ? SEVERITY.fatal : getSeverity(getIdentityText(event).slice(0, MAX_SEVERITY_CHARS));
	pending.severity = Math.max(pending.severity, severity);
}
const isAlert = ({ pending: { severity }, recentSeverities }) => recentSeverities.length === 0 || severity > SEVERITY.warning && recentSeverities.filter((recent) => recent >= severity).length < MAX_RECENT_ALERTS;
function getBatchDueAt(state, lastOutputAt) {
	const { windowMs, burstLevel, lastNewAt } = state;
	const { firstNewAt, repeatDueAt } = state.pending;
	if (firstNewAt === void 0) return repeatDueAt;
	const pauseMs = getPauseMs(windowMs);
	if (burstLevel === 0 || isAlert(state)) return Math.min(firstNewAt + windowMs, lastOutputAt + pauseMs);
	const burstWindowMs = Math.min(BURST_WINDOW_UNIT_MS * BURST_WINDOW_GROWTH ** burstLevel, MAX_BURST_WINDOW_MS);
	return Math.min(firstNewAt + Math.max(windowMs, burstWindowMs), lastNewAt + Math.max(pauseMs, BURST_GAP_MS));
}
function markRead({ pending }, { text }) {
	for (const item of [
		...pending.newEvents,
		...pending.variants,
		...pending.repeats.values()
	]) item.isRead ||= text.includes(item.matchedText);
}
function takeBatch(state, now) {
	const { newEvents, variants, omitted, matchCount, severity, templates, shownQuantities } = state.pending;
	if (matchCount === 0) return void 0;
	const repeats = [...state.pending.repeats.values()];
	const hasNewEvents = newEvents.length > 0;
	const urgency = hasNewEvents ? isAlert(state) ? "alert" : "news" : "repeat";
	if (hasNewEvents) state.recentSeverities = [...state.recentSeverities, severity].slice(-8);
	for (const [template, isNew] of templates) markTemplateReported(template, isNew && state.burstLevel === 0, now);
	for (const line of [...shownQuantities.keys(), ...state.pending.repeats.keys()]) markLineReported(line);
	state.pending = createPendingBatch();
	return {
		urgency,
		matchCount,
		hasDistinctLines: hasNewEvents || variants.length > 0,
		isRead: omitted.newEvents === 0 && [
			...newEvents,
			...variants,
			...repeats
		].every(({ isRead }) => isRead),
		...quoteBatch({
			newEvents,
			variants,
			repeats,
			omitted
		}, state.maxBytes)
	};
}
function resetDeduplication(state) {
	state.deduplication = createDeduplication();
	state.recentSeverities = [];
	state.lastNewAt = -1e400;
}
const hasReportedError = ({ recentSeverities }) => recentSeverities.some((severity) => severity >= SEVERITY.error);
// src/domain/monitor/match-log.ts
const MAX_LOGGED_LINES = 200;
const MAX_LINE_CHARS = 500;
function appendMatches(log, lines) {
	const retained = lines.slice(-200);
	for (const line of retained) log.lines.push(takePrefix(line, 501));
	log.first += lines.length - retained.length + log.lines.splice(0, log.lines.length - MAX_LOGGED_LINES).length;
}
function readMatchLog(log, from, to = 1e400) {
	const { first, lines } = sliceRetainedLines(log, from, to);
	return {
		first,
		lines: lines.map((line) => truncateText(line, MAX_LINE_CHARS))
	};
}
const countLoggedLines = ({ first, lines }) => first + lines.length;
function sliceRetainedLines(retained, from, to) {
	const first = Math.max(from, retained.first);
	return {
		first,
		lines: retained.lines.slice(first - retained.first, Math.max(0, to - retained.first))
	};
}
// src/domain/monitor/messages.ts
const MAX_NAMED_MEMBERS = 5;
const formatMonitorName = (id, { description }, target) => joinParts([
	id,
	quoteText(description, 80),
	"on",
	truncateText(target, 200)
], " ");
function describeBatch({ matchCount, hasDistinctLines, members }) {
	if (!hasDistinctLines) return `${formatCount(matchCount, "repeat")} of lines already told`;
	const names = members.slice(0, MAX_NAMED_MEMBERS).map((member) => truncateText(member, 80));
	const others = members.length > names.length && `and ${members.length - names.length} more`;
	return joinParts([
		formatCount(matchCount, "matching line"),
		names.length > 0 && `in ${names.join(", ")}`,
		others
	], " ");
}
const describeLoss = (lossCount) => `Output was lost ${lossCount === 1 ? "once" : `${lossCount} times`} before it could be read. Matches in it were not seen.`;
const describeReadError = (readError) => `Reading the target: ${readError}.`;
function describeEnd(end, spec) {
	switch (end.type) {
		case "targetEnded": return `the target ${describeEnding(end.ending)}`;
		case "failed": return `the monitor failed, and the target was left alone: ${end.reason}`;
		case "matched": return "it ended at its first match";
		case "timedOut": return `the monitor timed out after ${formatElapsed(spec.timeoutMs ?? 0)}, and the target was left alone`;
		case "killed": return "it was stopped";
		case "replaced": return "it was replaced by a monitor with the same target and description";
		case "tornDown": return "it ended when DSH closed its session";
		case "closed": return "the monitor ended because dsh-longrun was reloaded or turned off, and the target was left alone";
	}
}
const END_ENCODINGS = {
	failed: {
		outcome: "failed",
		reason: "monitor-failed"
	},
	matched: {
		outcome: "succeeded",
		reason: "matched"
	},
	timedOut: {
		outcome: "cancelled",
		reason: "timeout"
	},
	killed: {
		outcome: "cancelled",
		reason: "stopped"
	},
	replaced: {
		outcome: "cancelled",
		reason: "replaced"
	},
	tornDown: {
		outcome: "cancelled",
		reason: "interrupted"
	},
	closed: {
		outcome: "cancelled",
		reason: "closed"
	}
};
const toEnding = (end, spec) => ({
	...end.type === "targetEnded" ? {
		outcome: end.ending.outcome,
		reason: "target-ended"
	} : END_ENCODINGS[end.type],
	detail: describeEnd(end, spec)
});
function toJobStatus(end) {
	if (end.type !== "targetEnded") return encodeStatus(END_ENCODINGS[end.type].outcome, "hostJob");
	return ["failed", "unknown"].includes(end.ending.outcome) ? "failed" : "completed";
}
const describeMonitorLimit = (limit, ownCount) => `DSH has ${limit} monitors on files and URLs across all sessions, which is the limit. ${ownCount > 0 ? `This session has ${ownCount}: end one with job_kill, or use one glob for several files.` : "None is this session's. Monitor a job by job_id instead, or ask the user to stop some in other sessions."}`;
// src/services/monitor/monitor-handle.ts
const RECENT_LINE_COUNT = 3;
const ENDED_LINE_COUNT = 50;
const openProvider = TaskRegistry.use((registry) => registry.openProvider());
var MonitorTasks = class MonitorTasks extends Context.Service()("longrun/MonitorTasks") {
	static layer = Layer.effect(MonitorTasks, openProvider);
};
const createMonitorHandle = Effect.fnUntraced(function* (options) {
	const { key, spec, settings, target, storage, state, stop } = options;
	const scope = yield* Scope.Scope;
	const hostJobs = yield* HostJobs;
	const queue = yield* NotificationQueue;
	const registry = yield* TaskRegistry;
	const tasks = yield* MonitorTasks;
	const wakeExpectation = yield* ScopedRef.make(() => {});
	const label = `${spec.description} ← ${target.name}`;
	const matchLog = {
		first: 0,
		lines: []
	};
	const fallbackId = `monitor-${key}`;
	let { session } = options;
	let id = storage.saved.id;
	let job;
	let hasEnded = false;
	const getId = () => id ?? fallbackId;
	const getRecentLines = () => readMatchLog(matchLog, countLoggedLines(matchLog) - RECENT_LINE_COUNT).lines;
	const getLines = target.screen?.lines ?? ((from, to) => Effect.sync(() => readMatchLog(matchLog, from, to)));
	const getOutputFacts = target.screen ? target.getFacts : Effect.map(target.getFacts, ({ lastOutputAt }) => ({
		lineCount: countLoggedLines(matchLog),
		lastLine: getRecentLines().at(-1),
		lastOutputAt
	}));
	const record = Effect.map(getOutputFacts, (output) => ({
		...output,
		id: getId(),
		kind: "monitor",
		session,
		label,
		description: spec.description,
		startedAt: spec.startedAt,
		monitor: {
			target: target.name,
			targetKind: target.kind,
			targetId: target.kind === "task" ? target.name : void 0,
			pattern: spec.pattern,
			wake: spec.wake,
			matches: state.batcher.matchCount,
			heldBack: state.heldBackCount,
			recentLines: getRecentLines(),
			url: target.getUrlFacts?.()
		}
	}));
	const putTask = Effect.suspend(() => tasks.put({
		record,
		cachedRecord: record,
		lines: getLines,
		timeline: target.screen?.timeline,
		stop: stop({ type: "killed" }),
		aliases: job && job.id !== id ? [job.id] : [],
		previousId: fallbackId,
		survivesRestart: storage.survivesRestart
	}));
	const isFinite = spec.once || spec.timeoutMs !== void 0 ? Effect.succeed(true) : target.isFinite;
	const register = Effect.suspend(() => Effect.andThen(putTask, spec.wake ? ScopedRef.set(wakeExpectation, queue.expectWake(session, isFinite)) : Effect.void));
	const postReport = Effect.fnUntraced(function* (original, end, index) {
		const { summary, remarks = [], ...report } = target.adaptReport?.(original) ?? original;
		const { progress, description, label } = yield* target.getFacts;
		const progressText = progress && index === 0 && report.cause !== "silence" && (!end || end.type === "timedOut") ? describeProgress(progress, true) : "";
		const { outcome, exitCode } = end?.type === "targetEnded" ? end.ending : {};
		const currentJob = job && job.id !== id ? ` (now job ${job.id})` : "";
		const { resume, batcher } = state;
		yield* queue.post({
			...report,
			session,
			source: key,
			key: end ? `${key}:end:${index}` : report.cause === "match" && resume ? `${key}:${batcher.matchCount}:${resume.offset}:${resume.mark}` : void 0,
			headline: `${formatMonitorName(getId() + currentJob, spec, target.name)}: ${summary}`,
			remarks: progressText === "" ? remarks : [...remarks, `Target: ${progressText}.`],
			tasks: [outcome ? {
				id: target.name,
				name: description ?? label,
				outcome,
				exitCode
			} : {
				id: getId(),
				name: spec.description
			}]
		});
	});
	const postReports = ({ reports, end }) => Effect.forEach(reports, (report, index) => postReport(report, end, index), {
		concurrency: "unbounded",
		discard: true
	});
	const recordMatches = Effect.fnUntraced(function* ({ matchedLines, reports }) {
		appendMatches(matchLog, matchedLines);
		if (job && matchedLines.length > 0) yield* job.write(`${matchedLines.join("\n")}\n`);
		const needsAttention = ({ cause }) => cause === "silence" || cause === "match" && (!spec.once || hasReportedError(state.batcher));
		if (reports.some(needsAttention)) yield* registry.raiseAttention(getId(), "matched");
	});
	return {
		getId,
		getSession: () => session,
		register,
		transferTo: (ownerSession) => Effect.suspend(() => (session = ownerSession, register)),
		publish: (output) => output.reports.length > 0 ? Effect.andThen(recordMatches(output), postReports(output)) : recordMatches(output),
		attachJob: Effect.gen(function* () {
			if (job || hasEnded) return;
			const attached = yield* hostJobs.start(session, {
				kind: "monitor",
				label,
				maxUnreadBytes: settings.maxBufferedBytes,
				id
			});
			job = attached;
			if (id === void 0) yield* storage.save({ id: id = attached.id });
			const onCancel = (cause) => {
				if (cause === "kill") return stop({ type: "killed" });
				return storage.survivesRestart ? Effect.sync(() => void (job = void 0)) : stop({ type: "tornDown" });
			};
			yield* Effect.forkIn(Effect.flatMap(attached.cancelled, onCancel), scope);
			yield* options.followModelReads(attached.modelReads);
			yield* register;
		}).pipe(Semaphore.makeUnsafe(1).withPermits(1)),
		finish: Effect.fnUntraced(function* (end, output) {
			hasEnded = true;
			if (output) yield* recordMatches(output);
			yield* job?.finish(toJobStatus(end), describeEnd(end, spec)) ?? Effect.void;
			if (!output) return;
			const current = yield* record;
			const lineCount = current.lineCount ?? 0;
			const lastLines = yield* Effect.orDie(getLines(Math.max(0, lineCount - ENDED_LINE_COUNT), lineCount));
			const interrupted = end.type === "tornDown" || void 0;
			const ended = {
				...current,
				interrupted,
				ending: toEnding(end, spec),
				endedAt: yield* Clock.currentTimeMillis
			};
			yield* tasks.put(createEndedTask(ended, lastLines, job ? [job.id] : []));
			yield* postReports(output);
		})
	};
});
const createEndedTask = (record, lastLines, aliases) => ({
	record: Effect.succeed(record),
	cachedRecord: Effect.succeed(record),
	lines: (from, to) => Effect.succeed(sliceRetainedLines(lastLines, from, to)),
	aliases
});
// src/services/monitor/monitor-table.ts
const CATCH_UP_TIMEOUT_MS = 500;
const createMonitorTable = Effect.gen(function* () {
	const hostJobs = yield* HostJobs;
	const rowScope = yield* Scope.Scope;
	const running = new Set();
	const endReported = new WeakSet();
	const caughtUpJobs = new WeakSet();
	const listInSession = (session) => [...running].filter(({ handle }) => handle.getSession() === session);
	const listOnTarget = ({ handle, target }) => listInSession(handle.getSession()).filter((other) => other.target.identity === target.identity);
	function claimEnd(monitor) {
		const others = listOnTarget(monitor).filter((other) => other !== monitor);
		if (endReported.has(monitor) || !monitor.spec.wake && others.some(({ spec }) => spec.wake)) return false;
		for (const other of others) endReported.add(other);
		return true;
	}
	yield* (yield* NotificationQueue).beforeStep(Effect.fnUntraced(function* ({ session, fromUser }) {
		const monitors = listInSession(session);
		if (monitors.length === 0) return;
		if (fromUser) yield* Effect.all(monitors.map(({ onUserMessage }) => onUserMessage));
		const endedJobs = (yield* hostJobs.all).filter((job) => job.ending && job.session === session && job.kind !== "monitor");
		const endedIds = new Set(endedJobs.map(({ id }) => id));
		const closing = monitors.filter((monitor) => endedIds.has(monitor.target.name) || monitor.isEnding() || endReported.has(monitor));
		yield* Effect.all(closing.map(({ awaitFinish }) => awaitFinish));
		if (endedJobs.every((job) => caughtUpJobs.has(job))) return;
		for (const job of endedJobs) caughtUpJobs.add(job);
		const polls = monitors.flatMap(({ catchUp }) => catchUp ?? []);
		yield* Effect.timeoutOption(Effect.all(polls, { concurrency: "unbounded" }), CATCH_UP_TIMEOUT_MS);
	}));
	return {
		listInSession,
		findDuplicates: (monitor) => listOnTarget(monitor).filter(({ spec }) => spec.description === monitor.spec.description),
		launch: Effect.fnUntraced(function* (prepare) {
			const scope = yield* Scope.fork(rowScope);
			const close = Scope.close(scope, Exit.void);
			const { monitor, confirm } = yield* Effect.onError(Effect.interruptible(Scope.provide(prepare, scope)), () => close);
			const prepared = {
				monitor,
				isRunning: yield* Effect.onError(confirm, () => close)
			};
			if (!prepared.isRunning) return yield* Effect.as(close, prepared);
			running.add(monitor);
			const remove = Effect.suspend(() => (running.delete(monitor), close));
			yield* Effect.forkIn(Effect.ensuring(monitor.run(() => claimEnd(monitor)), remove), rowScope, { startImmediately: true });
			return prepared;
		}, Effect.uninterruptible)
	};
});
// src/domain/monitor/trace-syntax.ts
const LINE_PREFIX = /^(?:\[rank\d+\]: ?|[a-z][\w.-]*[-_]\d+ +\| ?)/;
const TRACEBACK_HEADER = /^Traceback \(most recent call last\)/;
const CHAINED_EXCEPTION = /^(?:During handling of the above|The above exception was the direct)/;
const SECTION_HEADER = /^_+ [^_\s].* _+$/;
const SECTION_END = /^(?:(?:_+|={3,}) [^_\s]|FAILED )/;
const SECTION_ERROR = /^E {3}/;
const TEST_REPORT_START = /^ FAIL {2}\S|^- Expected\b/;
const TEST_REPORT_END = /^(?:⎯| ?(?:FAIL|PASS) |Test Suites:)/;
const GOROUTINE_HEADER = /^goroutine \d/;
const GO_FRAME = /^(?:created by |[\w./*()[\]-]+\(.*\)$)/;
const JVM_EXCEPTION = /^(?:[a-z]\w*\.)+[A-Z][\w$]*(?:Exception|Error)\b/;
const TRACE_LINE = /^(?:\s+(?:at \S|File "|from \S+:\d|\.\.\. \d+ |[\^~]+\s*$|--> |= \w+:|\/\S+\.go:\d)|\s*(?:Caused by|Suppressed):|>? *\d* +\|(?: |$)|(?:note|help|stack backtrace):|\S+:\d+: +(?:note:|required )|\[signal |goroutine \d|#\d+ +0x)/;
const DIAGNOSTIC_HEADER = /^(?:In file included from |\S+: +(?:In (?:\w+ ){1,4}['‘]|required ))/;
const TRACE_START = /Exception|Error\b|error(?:\[\w+\])?:|panic/;
const TIMESTAMPED = /^\[?(?:\d{4}[-/]\d\d|\d\d:\d\d:\d\d)/;
const MAX_BLANK_LINES = 2;
const removePrefix = (line) => line.replace(LINE_PREFIX, "");
const getIndent = (line) => line.search(/\S/);
function startTrace(firstLine) {
	const line = removePrefix(firstLine);
	return {
		mode: getFirstMode(line),
		baseIndent: getIndent(line),
		previousLine: line,
		blankLineCount: 0
	};
}
function getFirstMode(line) {
	if (TRACEBACK_HEADER.test(line)) return "traceback";
	if (SECTION_HEADER.test(line)) return "section";
	return TEST_REPORT_START.test(line) ? "testReport" : "start";
}
function extendTrace(state, nextLine) {
	if (state.mode !== "section" && TIMESTAMPED.test(nextLine)) return false;
	const line = removePrefix(nextLine);
	const indent = getIndent(line);
	if (indent < 0) return ++state.blankLineCount <= MAX_BLANK_LINES || state.mode === "section";
	const mode = getNextMode(state, line, indent > state.baseIndent);
	if (!mode) return false;
	state.mode = mode;
	state.previousLine = line;
	state.blankLineCount = 0;
	return true;
}
function getNextMode(state, line, isIndented) {
	const { mode, previousLine, blankLineCount } = state;
	if (mode === "section") return SECTION_END.test(line) ? void 0 : mode;
	if (mode === "testReport") return TEST_REPORT_END.test(line) ? void 0 : mode;
	if (mode === "traceback") return isIndented ? mode : "body";
	if (TRACEBACK_HEADER.test(line)) return mode === "start" || CHAINED_EXCEPTION.test(previousLine) ? "traceback" : void 0;
	if (TEST_REPORT_START.test(line)) return TEST_REPORT_END.test(line) ? void 0 : "testReport";
	if (GOROUTINE_HEADER.test(line)) return "goroutine";
	if (mode === "goroutine") return isIndented || GO_FRAME.test(line) ? mode : void 0;
	if (DIAGNOSTIC_HEADER.test(previousLine)) return "body";
	const followsFirstLine = mode === "start" && (blankLineCount > 0 ? /^\d+ /.test(line) : previousLine.endsWith(":") || JVM_EXCEPTION.test(line));
	return isIndented || followsFirstLine || TRACE_LINE.test(line) || CHAINED_EXCEPTION.test(line) ? "body" : void 0;
}
function predictContinuation({ mode, previousLine }) {
	if (mode === "traceback") return "certain";
	return mode !== "start" || TRACE_START.test(previousLine) ? "likely" : "unlikely";
}
function findLeadingLines(matchedLine, precedingLines) {
	if (TIMESTAMPED.test(matchedLine)) return [];
	const candidates = [];
	const matched = removePrefix(matchedLine);
	let isInSection = SECTION_ERROR.test(matched);
	let hasTraceLine = TRACE_LINE.test(matched);
	let needsHeader = hasTraceLine || getIndent(matched) !== 0;
	for (const original of precedingLines) {
		const line = removePrefix(original);
		const isTraceLine = TRACE_LINE.test(line);
		const isInner = isTraceLine || getIndent(line) !== 0;
		isInSection ||= SECTION_ERROR.test(line) && candidates.length <= 1;
		const isFrame = isInner && candidates.length === 0;
		if (!isInSection && !needsHeader && !isFrame && !DIAGNOSTIC_HEADER.test(line)) break;
		candidates.push(original);
		hasTraceLine ||= isTraceLine || DIAGNOSTIC_HEADER.test(line) || SECTION_HEADER.test(line);
		if (isInSection && SECTION_END.test(line)) break;
		needsHeader = isInner;
	}
	if (!hasTraceLine || candidates.length === 0) return [];
	candidates.reverse();
	const state = startTrace(candidates[0]);
	return [...candidates.slice(1), matchedLine].every((line) => extendTrace(state, line)) ? candidates : [];
}
const getSectionTitle = (line) => /^FAILED \S+?::(.+?)(?: - |$)/.exec(line)?.[1].replaceAll("::", ".");
function findSection(title, text) {
	const titleIndex = text.lastIndexOf(`_ ${title} _`);
	if (titleIndex < 0) return [];
	const lines = text.slice(text.lastIndexOf("\n", titleIndex) + 1).split(/\r*\n/);
	const end = lines.findIndex((line, index) => index > 0 && SECTION_END.test(line));
	return end < 0 ? lines : lines.slice(0, end);
}
const CONTINUATION_PAUSE_MS = {
	certain: 1e3,
	likely: 150,
	unlikely: 0
};
const MAX_OPEN_MS = 2e3;
const MAX_EVENT_LINES = 4e3;
const MAX_HISTORY_CHARS = 131072;
const MAX_TOTAL_HISTORY_CHARS = 4194304;
const createEventCollector = (contextLineCount, pauseMs, reportedPrefixes = {}) => ({
	contextLineCount,
	pauseMs,
	streams: new Map(),
	openStreams: new Set(),
	reportedPrefixes: new Map(Object.entries(reportedPrefixes))
});
function collectBlock(state, block, offset, now) {
	const { text, completeLength } = block;
	const stream = getStream(state, block);
	const events = [];
	const unfinishedSince = completeLength === 0 ? stream.unfinished?.matchedAt : void 0;
	stream.unfinished = void 0;
	stream.lastOutputAt = now;
	let cursor = 0;
	function consumeLines(limit) {
		while (stream.event && cursor < limit) {
			const end = findLineEnd(text, cursor);
			const line = text.slice(cursor, end);
			if (isOverwritten(text, end) || !acceptLine(stream.event, line)) closeEvent(stream, events);
			else {
				stream.event.lines.push({ text: line });
				cursor = skipLineBreak(text, end);
			}
		}
		if (cursor < limit) appendHistory(state, stream, text.slice(cursor, limit));
		cursor = limit;
	}
	for (const { start, end, matchIndex } of removeReportedLine(state, block)) {
		consumeLines(start);
		const line = {
			text: copyString(text.slice(start, end)),
			column: matchIndex - start
		};
		if (start < completeLength) {
			addMatch(state, stream, {
				line,
				matchedAt: now,
				isRedraw: isOverwritten(text, end),
				offset
			}, events);
			cursor = skipLineBreak(text, end);
		} else {
			const isRedraw = end < text.length || (start > 0 ? text[start - 1] === "\r" : stream.endsInReturn);
			stream.unfinished = {
				line,
				matchedAt: unfinishedSince ?? now,
				isRedraw,
				offset
			};
		}
	}
	consumeLines(completeLength);
	if (completeLength > 0) stream.endsInReturn = text[completeLength - 1] === "\r";
	state.openStreams[stream.event || stream.unfinished ? "add" : "delete"](stream);
	return events;
}
function getCollectorDueAt(state) {
	let dueAt = 1e400;
	for (const stream of state.openStreams) dueAt = Math.min(dueAt, getStreamDueAt(state, stream));
	return dueAt;
}
function closeDueEvents(state, now) {
	const events = [];
	for (const stream of state.openStreams) {
		if (getStreamDueAt(state, stream) > now) continue;
		if (stream.unfinished && (!stream.event || getUnfinishedDueAt(stream, stream.unfinished) <= now)) {
			state.reportedPrefixes.set(stream.key, stream.unfinished.line.text);
			addMatch(state, stream, stream.unfinished, events);
			stream.unfinished = void 0;
		}
		closeEvent(stream, events);
		if (!stream.unfinished) state.openStreams.delete(stream);
	}
	return events;
}
const getUnfinishedDueAt = ({ lastOutputAt }, { matchedAt }) => Math.min(lastOutputAt + 500, matchedAt + MAX_OPEN_MS);
function getStreamDueAt(state, stream) {
	const { event, unfinished, lastOutputAt } = stream;
	if (!event) return getUnfinishedDueAt(stream, unfinished);
	const continuation = event.trace ? predictContinuation(event.trace) : "likely";
	const pauseMs = Math.max(state.pauseMs, CONTINUATION_PAUSE_MS[continuation]);
	return Math.min(lastOutputAt + pauseMs, event.matchedAt + Math.max(state.pauseMs, MAX_OPEN_MS));
}
function getStream(state, { streamKey: key, member }) {
	let stream = state.streams.get(key);
	if (stream) return stream;
	if (state.streams.size >= 4096) state.streams.delete(state.streams.keys().next().value);
	stream = {
		key,
		member,
		history: [],
		historyChars: 0,
		lastOutputAt: 0,
		endsInReturn: false
	};
	state.streams.set(key, stream);
	return stream;
}
function removeReportedLine(state, block) {
	const { streamKey, text, completeLength, matches } = block;
	const prefix = state.reportedPrefixes.get(streamKey);
	if (prefix === void 0) return matches;
	const isReported = text.startsWith(prefix);
	if (completeLength > 0 || !isReported) state.reportedPrefixes.delete(streamKey);
	return isReported && matches[0]?.start === 0 ? matches.slice(1) : matches;
}
function addMatch(state, stream, match, events) {
	const { contextLineCount } = state;
	const { line, isRedraw } = match;
	if (stream.event?.trace && !isRedraw && acceptLine(stream.event, line.text)) return void stream.event.lines.push(line);
	closeEvent(stream, events);
	const context = isRedraw ? [] : findContextBefore(stream, line.text, contextLineCount);
	const lines = context.length > 0 ? [...context.map((text) => ({ text })), line] : [line];
	let trace = contextLineCount === void 0 ? startTrace(lines[0].text) : void 0;
	for (let index = 1; trace && index < lines.length; index++) if (!extendTrace(trace, lines[index].text)) trace = startTrace(lines[index].text);
	stream.event = {
		line,
		isRedraw,
		matchedAt: match.matchedAt,
		offset: match.offset,
		lines,
		trace,
		remainingLineCount: contextLineCount ?? 0
	};
	stream.history = [];
	stream.historyChars = 0;
	if (isRedraw || contextLineCount === 0) closeEvent(stream, events);
}
function findContextBefore(stream, line, contextLineCount) {
	const precedingLines = iterateBackwards(stream.history);
	if (contextLineCount !== void 0) return precedingLines.take(contextLineCount).toArray().reverse();
	const title = getSectionTitle(line);
	if (title === void 0 || stream.history.length > 0) stream.testReport = title && stream.history.join("");
	return title === void 0 ? findLeadingLines(line, precedingLines) : findSection(title, stream.testReport ?? "");
}
const acceptLine = (event, line) => event.trace ? event.lines.length < MAX_EVENT_LINES && extendTrace(event.trace, line) : event.remainingLineCount-- > 0;
function closeEvent(stream, events) {
	if (!stream.event) return;
	const { lines, trace, isRedraw, offset, matchedAt } = stream.event;
	events.push(createEvent(lines, {
		member: stream.member,
		isTrace: trace !== void 0,
		isRedraw,
		offset,
		matchedAt
	}));
	stream.event = void 0;
}
function appendHistory(state, stream, text) {
	const maxChars = Math.min(MAX_HISTORY_CHARS, MAX_TOTAL_HISTORY_CHARS / state.streams.size);
	const { history } = stream;
	const retained = text.length > 2 * maxChars ? copyString(text.slice(text.indexOf("\n", text.length - maxChars) + 1)) : text;
	history.push(retained);
	stream.historyChars += retained.length;
	while (stream.historyChars - history[0].length >= maxChars || history.length > MAX_EVENT_LINES) stream.historyChars -= history.shift().length;
}
function* iterateBackwards(history) {
	for (let index = history.length - 1; index >= 0; index--) {
		const text = history[index];
		for (let next = text.length; next > 0;) {
			if (text[next - 1] !== "\n") return;
			let end = next - 1;
			while (text[end - 1] === "\r") end--;
			next = findLineStart(text, end);
			yield text.slice(next, end);
		}
	}
}
function skipLineBreak(text, lineEnd) {
	let index = lineEnd;
	while (text[index] === "\r" && index < lineEnd + 2) index++;
	return text[index] === "\n" ? index + 1 : lineEnd + 1;
}
const isOverwritten = (text, lineEnd) => text[skipLineBreak(text, lineEnd) - 1] === "\r";
// src/domain/monitor/tail.ts
const TAIL_CHARS = 8192;
const TAIL_CHUNKS = 256;
function extendTail(tail, chunks) {
	for (const chunk of chunks) tail.push(chunk);
	let first = tail.length;
	for (let size = 0; first > 0 && size < TAIL_CHARS && tail.length - first < TAIL_CHUNKS;) size += tail[--first].text.length;
	if (first > 0) tail.splice(0, first);
}
function getLastLines(tail) {
	const screen = createScreen();
	return [...tail.flatMap((chunk) => writeScreen(screen, {
		...chunk,
		text: chunk.text.slice(-8192)
	})), ...getScreenLines(screen)].slice(-10);
}
// src/domain/monitor/reporting.ts
const MAX_REMARKS = 4;
const FIRST_LOSS_INTERVAL_MS = 6e5;
const LOSS_INTERVAL_GROWTH = 4;
const MAX_OPEN_EVENT_DELAY_MS = 200;
const MAX_BACKLOG_MS = 6e4;
const createReporting = (spec, settings, deadlineAt, checkpoint = {}) => ({
	spec,
	deadlineAt,
	collector: createEventCollector(spec.context, getPauseMs(settings.batchWindowMs), checkpoint.reportedPrefixes),
	batcher: createBatcher(settings.batchWindowMs, settings.maxBatchBytes, checkpoint.matches),
	tail: [],
	offset: 0,
	resume: checkpoint.resume,
	lastOutputAt: -1e400,
	backlogSince: void 0,
	modelRead: void 0,
	hasMatched: false,
	heldBackCount: 0,
	remarks: new Set(),
	warning: void 0,
	reportedWarnings: new Set(),
	loss: {
		count: 0,
		notBefore: -1e400,
		intervalMs: FIRST_LOSS_INTERVAL_MS
	}
});
function getReportingDueAt(state) {
	if (state.backlogSince !== void 0) return state.backlogSince + MAX_BACKLOG_MS;
	return Math.min(state.deadlineAt, getCollectorDueAt(state.collector), getReportDueAt(state));
}
function getReportDueAt({ batcher, collector, lastOutputAt, warning }) {
	const delayMs = collector.openStreams.size > 0 ? MAX_OPEN_EVENT_DELAY_MS : 0;
	return Math.min(getBatchDueAt(batcher, lastOutputAt) + delayMs, warning?.dueAt ?? 1e400);
}
const getCheckpoint = ({ batcher, collector, resume }) => batcher.pending.matchCount > 0 || collector.openStreams.size > 0 ? void 0 : {
	resume,
	matches: batcher.matchCount,
	reportedPrefixes: Object.fromEntries(collector.reportedPrefixes)
};
function reduceReporting(state, input, now) {
	const output = {
		matchedLines: [],
		reports: []
	};
	switch (input.type) {
		case "read":
			applyRead(state, input, now, output);
			break;
		case "modelRead":
			state.modelRead = input.modelRead;
			markRead(state.batcher, input.modelRead);
			break;
		case "silence":
			output.reports.push(createReport(state, now, input.summary, {
				...classifyWarning(state, "silence"),
				wake: true
			}));
			break;
		case "tick":
			if (now < getReportingDueAt(state)) break;
			state.backlogSince = void 0;
			addEvents(state, closeDueEvents(state.collector, now >= state.deadlineAt ? 1e400 : now), output);
			if (now >= state.deadlineAt) output.end ??= { type: "timedOut" };
			if (now >= getReportDueAt(state)) reportPending(state, now, output);
			break;
		default:
			addEvents(state, closeDueEvents(state.collector, 1e400), output);
			reportPending(state, now, output);
			if (input.type === "userSpoke") resetDeduplication(state.batcher);
	}
	return output;
}
function searchEarlierOutput(state, { read, blocks }, now) {
	const { collector, batcher } = state;
	const reportedPrefixes = [...collector.reportedPrefixes];
	const earlier = createBatcher(batcher.windowMs, batcher.maxBytes);
	for (const block of blocks) for (const event of collectBlock(collector, block, 0, now)) addEvent(earlier, event);
	for (const event of closeDueEvents(collector, 1e400)) addEvent(earlier, event);
	for (const [streamKey, prefix] of reportedPrefixes) collector.reportedPrefixes.set(streamKey, prefix);
	advancePosition(state, read, now);
	return takeBatch(earlier, now);
}
function finishReporting(state, end, now, isEndReported) {
	const output = {
		matchedLines: [],
		reports: []
	};
	addEvents(state, closeDueEvents(state.collector, 1e400), output);
	output.end = end;
	if ([
		"killed",
		"replaced",
		"tornDown"
	].includes(end.type)) return output;
	const batch = takeCountedBatch(state, now);
	const { matchCount } = state.batcher;
	const hasUnreadNews = batch !== void 0 && batch.urgency !== "repeat" && !batch.isRead;
	const isKnown = end.type === "targetEnded" ? isEndReported || end.ending.wasAskedFor === true : end.type === "matched";
	const wake = end.type !== "closed" && (hasUnreadNews || !isKnown);
	const details = {
		urgency: "ending",
		cause: batch ? "match" : end.type === "timedOut" ? "timeout" : "ended",
		wake
	};
	const ending = isEndReported ? [] : [describeEnd(end, state.spec), `${formatCount(matchCount, "match", "matches")} in all`];
	const summary = joinParts([batch && describeBatch(batch), ...ending], "; ");
	if (summary !== "") output.reports.push(createReport(state, now, summary, {
		...details,
		quoted: batch?.quoted
	}));
	const quoted = (end.type === "targetEnded" ? !isEndReported && !end.ending.wasAskedFor && (end.ending.outcome !== "succeeded" || matchCount === 0) : end.type === "timedOut") ? getLastLines(state.tail) : [];
	const shownLines = new Set(batch?.quoted.map((line) => typeof line === "string" && line.trim()));
	if (quoted.some((line) => typeof line !== "string" || !shownLines.has(line.trim()))) output.reports.push(createReport(state, now, "the target's last lines", {
		...details,
		quoted
	}));
	return output;
}
function advancePosition(state, { chunks, offset, resume, isBacklog }, now) {
	extendTail(state.tail, chunks);
	state.offset = offset;
	state.resume = resume ?? state.resume;
	state.backlogSince = isBacklog ? state.backlogSince ?? now : void 0;
	if (chunks.length > 0) state.lastOutputAt = now;
}
function applyRead(state, { read, blocks }, now, output) {
	const { chunks, readError, remark, ending } = read;
	for (const block of blocks) addEvents(state, collectBlock(state.collector, block, state.offset, now), output);
	advancePosition(state, read, now);
	for (const { gapBefore } of chunks) if (gapBefore && ++state.loss.count === 1) scheduleWarning(state, "output-lost", Math.max(now, state.loss.notBefore));
	if (readError) scheduleWarning(state, "outage", now);
	for (const text of [readError && describeReadError(readError), remark]) if (text && state.remarks.size < MAX_REMARKS) state.remarks.add(text);
	if (!ending) return;
	addEvents(state, closeDueEvents(state.collector, 1e400), output);
	output.end = {
		type: "targetEnded",
		ending
	};
}
function addEvents(state, events, output) {
	for (const event of events) {
		if (state.spec.once && state.hasMatched) return;
		state.hasMatched = true;
		if (state.spec.once) output.end = { type: "matched" };
		addEvent(state.batcher, event, state.modelRead);
		for (const line of event.matchedLines) output.matchedLines.push(event.member === void 0 ? line.text : formatLine(line, event.member));
	}
}
function scheduleWarning(state, kind, notBefore) {
	const dueAt = notBefore + state.batcher.windowMs;
	if (dueAt < (state.warning?.dueAt ?? 1e400)) state.warning = {
		kind,
		dueAt
	};
}
function classifyWarning(state, kind) {
	const isFirst = !state.reportedWarnings.has(kind);
	state.reportedWarnings.add(kind);
	return {
		cause: kind,
		urgency: isFirst ? "alert" : kind === "silence" ? "news" : "repeat"
	};
}
function takeCountedBatch(state, now) {
	const batch = takeBatch(state.batcher, now);
	for (const item of batch?.quoted ?? []) if (typeof item !== "string") state.heldBackCount += "leftOut" in item ? item.leftOut : item.repeats;
	state.heldBackCount = Math.min(state.heldBackCount, state.batcher.matchCount);
	return batch && {
		...batch,
		quoted: omitSharedMember(batch)
	};
}
function reportPending(state, now, output) {
	if (output.end) return;
	const batch = takeCountedBatch(state, now);
	const warning = state.warning && classifyWarning(state, state.warning.kind);
	if (batch) {
		const urgency = warning?.urgency === "alert" ? "alert" : batch.urgency;
		const wake = !batch.isRead || warning !== void 0;
		output.reports.push(createReport(state, now, describeBatch(batch), {
			urgency,
			cause: "match",
			wake,
			quoted: batch.quoted
		}));
	} else if (warning) output.reports.push(createReport(state, now, "it may miss matches", {
		...warning,
		wake: true
	}));
}
function createReport(state, now, summary, details) {
	const { loss } = state;
	const remarks = [...state.remarks, ...loss.count > 0 ? [describeLoss(loss.count)] : []];
	if (loss.count > 0 && now >= loss.notBefore) {
		loss.notBefore = now + loss.intervalMs;
		loss.intervalMs *= LOSS_INTERVAL_GROWTH;
	}
	loss.count = 0;
	state.remarks.clear();
	state.warning = void 0;
	return {
		...details,
		summary,
		remarks,
		wake: details.wake && state.spec.wake
	};
}
// src/services/monitor/matched-reads.ts
const ANY_LINE = String.raw`\S`;
const openMatchedReads = Effect.fnUntraced(function* (target, spec) {
	const matchers = yield* Matchers;
	const compile = (source, parameter) => Effect.fromResult(compilePattern(source, spec.caseSensitive, parameter));
	const pattern = matchesNoLine(spec) ? void 0 : yield* compile(target.pattern ?? spec.pattern ?? ANY_LINE, "pattern");
	const progress = spec.progress === void 0 ? void 0 : yield* compile(spec.progress, "progress");
	const progressError = progress && (target.reportProgress ? validateProgressGroups(progress.groupNames) : `progress cannot be used with ${target.name}.`);
	if (progressError) return yield* new ValidationError(progressError);
	const matchPattern = pattern && (yield* matchers.open(pattern));
	const matchProgress = progress && (yield* matchers.open(progress));
	const reportProgress = ({ text, completeLength }, match) => Effect.flatMap(match(text.slice(0, completeLength)), ({ groups }) => {
		const report = parseProgressGroups(groups);
		return report ? target.reportProgress(report) : Effect.void;
	});
	const matchRead = Effect.fnUntraced(function* ({ read, blocks }) {
		const matched = [];
		for (const block of blocks) {
			if (matched.length > 0) yield* Effect.yieldNow;
			if (matchProgress) yield* reportProgress(block, matchProgress);
			const { streamKey, member, text, completeLength } = block;
			const matches = matchPattern ? (yield* matchPattern(text)).matches : [];
			matched.push({
				streamKey,
				member,
				text,
				completeLength,
				matches
			});
		}
		return {
			read,
			blocks: matched
		};
	});
	const { earlier, reads } = target.output;
	const assembledReads = Stream.concat(Stream.succeed(earlier), reads).pipe(assembleLines, Stream.toChannel);
	const pull = yield* Channel.toPullScoped(Channel.flattenArray(assembledReads), yield* Scope.Scope);
	return {
		hasGrepAlternation: pattern?.hasGrepAlternation === true,
		readNext: Effect.flatMap(Pull.catchDone(pull, () => Effect.never), matchRead)
	};
});
// src/services/monitor/silence-watch.ts
const CONTENT_CHECK_INTERVAL_MS = 1e3;
const watchSilence = Effect.fnUntraced(function* (watch) {
	const { target, silenceMs } = watch;
	const clock = yield* createSteadyClock;
	const openedAt = clock.now();
	const getSilentMs = Effect.gen(function* () {
		const { lastContentAt, lastOutputAt, startedAt } = yield* target.getFacts;
		const contentAt = lastContentAt ?? lastOutputAt ?? startedAt;
		const ageMs = contentAt === void 0 ? 1e400 : (yield* Clock.currentTimeMillis) - contentAt;
		return startedAt === void 0 ? Math.min(ageMs, clock.now() - openedAt) : ageMs;
	});
	const awaitContent = Effect.gen(function* () {
		const reportedAt = clock.now();
		do
			yield* Effect.andThen(watch.awaitOutput, Effect.sleep(Math.min(silenceMs, CONTENT_CHECK_INTERVAL_MS)));
		while ((yield* getSilentMs) > clock.now() - reportedAt + silenceMs / 2);
		yield* watch.onContent;
	});
	if (watch.isReported) yield* awaitContent;
	while (true) {
		const remainingMs = silenceMs - (yield* getSilentMs);
		if (remainingMs > 0) {
			yield* Effect.sleep(remainingMs);
			continue;
		}
		const facts = yield* target.measureFacts;
		if ((yield* getSilentMs) < silenceMs) continue;
		const record = {
			id: target.name,
			kind: "monitor",
			label: target.name,
			startedAt: clock.toWall(openedAt),
			...facts
		};
		yield* watch.report(`silent for ${formatElapsed(silenceMs)}: ${describeEvidence(record, yield* Clock.currentTimeMillis)}`);
		yield* awaitContent;
	}
});
// src/services/monitor/running-monitor.ts
const createMonitor = Effect.fnUntraced(function* (options) {
	const { spec, settings, target, storage } = options;
	const scope = yield* Scope.Scope;
	const clock = yield* createSteadyClock;
	const { readNext, hasGrepAlternation } = yield* openMatchedReads(target, spec);
	const deadlineAt = clock.now() + spec.startedAt + (spec.timeoutMs ?? 1e400) - (yield* Clock.currentTimeMillis);
	const state = createReporting(spec, settings, deadlineAt, storage.saved);
	const earlierBatch = searchEarlierOutput(state, yield* readNext, clock.now());
	const ending = Deferred.makeUnsafe();
	const finished = Deferred.makeUnsafe();
	const rescheduled = Latch.makeUnsafe();
	const printed = Latch.makeUnsafe();
	const mutex = Semaphore.makeUnsafe(1);
	let scheduledAt = 1e400;
	let silenceToldAt = storage.saved.silenceToldAt;
	const stop = (end) => Effect.asVoid(Deferred.succeed(ending, end));
	const followModelReads = (reads) => reads ? Effect.asVoid(Effect.forkIn(Stream.runForEach(reads, (modelRead) => dispatch({
		type: "modelRead",
		modelRead
	})), scope, { startImmediately: true })) : Effect.void;
	const handle = yield* createMonitorHandle({
		...options,
		state,
		stop,
		followModelReads
	});
	function getSavedFields() {
		const checkpoint = getCheckpoint(state);
		const urlState = target.getUrlFacts?.().state;
		return checkpoint && {
			...checkpoint,
			silenceToldAt,
			urlState: urlState === "unknown" ? void 0 : urlState
		};
	}
	const applyOutput = Effect.fnUntraced(function* (output) {
		if (output.matchedLines.length > 0 || output.reports.length > 0) yield* handle.publish(output);
		if (output.end) return yield* stop(output.end);
		if (getReportingDueAt(state) < scheduledAt) rescheduled.openUnsafe();
		const fields = getSavedFields();
		if (fields) yield* output.reports.length > 0 ? storage.save(fields) : storage.saveLater(fields);
	});
	const dispatch = (input) => Effect.suspend(() => Deferred.isDoneUnsafe(ending) ? Effect.void : applyOutput(reduceReporting(state, input, clock.now()))).pipe(Effect.uninterruptible, mutex.withPermits(1));
	const followOutput = Effect.flatMap(readNext, (matched) => {
		if (matched.read.chunks.length > 0 && matched.read.offset !== silenceToldAt) printed.openUnsafe();
		return dispatch({
			type: "read",
			...matched
		});
	}).pipe(Effect.forever({ disableYield: true }), Effect.catch(({ message }) => Effect.succeed({
		type: "failed",
		reason: message
	})));
	const runTimer = Effect.forever(Effect.suspend(() => {
		scheduledAt = getReportingDueAt(state);
		rescheduled.closeUnsafe();
		const delayMs = scheduledAt - clock.now();
		if (delayMs <= 0) return dispatch({ type: "tick" });
		return delayMs === 1e400 ? rescheduled.await : Effect.raceFirst(rescheduled.await, Effect.sleep(delayMs));
	}));
	const reportSilences = (silenceMs) => watchSilence({
		target,
		silenceMs,
		isReported: silenceToldAt !== void 0,
		awaitOutput: Effect.andThen(printed.await, printed.close),
		report: (summary) => Effect.suspend(() => {
			silenceToldAt = state.offset;
			printed.closeUnsafe();
			return dispatch({
				type: "silence",
				summary
			});
		}),
		onContent: Effect.suspend(() => storage.save({ silenceToldAt: silenceToldAt = void 0 }))
	});
	const finish = Effect.fnUntraced(function* (end, claimEnd) {
		yield* stop(end);
		if (end.type === "closed" && storage.survivesRestart) yield* handle.finish(end, void 0);
		else {
			const isEndReported = end.type === "targetEnded" && !claimEnd();
			yield* handle.finish(end, finishReporting(state, end, clock.now(), isEndReported));
			yield* storage.remove;
		}
		yield* Deferred.succeed(finished, void 0);
	}, mutex.withPermits(1));
	const classifyEnd = (end) => end.type === "targetEnded" ? Effect.map(target.getFacts, ({ interrupted }) => interrupted ? { type: "tornDown" } : end) : Effect.succeed(end);
	const awaitFinish = Deferred.await(finished);
	const { catchUp } = target.output;
	return {
		...options,
		handle,
		getSavedFields,
		awaitFinish,
		isEnding: () => Deferred.isDoneUnsafe(ending),
		hasGrepAlternation,
		earlierBatch,
		getLastLines: () => getLastLines(state.tail),
		stop: (end) => Effect.andThen(stop(end), awaitFinish),
		onUserMessage: dispatch({ type: "userSpoke" }),
		catchUp: catchUp && Effect.raceFirst(Effect.all([
			catchUp,
			dispatch({ type: "flush" }),
			Effect.suspend(() => Deferred.isDoneUnsafe(ending) ? awaitFinish : Effect.void)
		]), awaitFinish),
		run: (claimEnd) => Effect.andThen(followModelReads(target.modelReads), Effect.raceAllFirst([
			Deferred.await(ending),
			followOutput,
			runTimer,
			spec.silenceMs === void 0 ? Effect.never : reportSilences(spec.silenceMs)
		])).pipe(Effect.flatMap(classifyEnd), Effect.catchDefect((defect) => Effect.succeed({
			type: "failed",
			reason: String(defect)
		})), Effect.onExit((exit) => finish(exit._tag === "Success" ? exit.value : { type: "closed" }, claimEnd)))
	};
});
// src/services/monitor/file-target.ts
const openFileTarget = Effect.fnUntraced(function* (path, record) {
	const { directory, encoding, resume } = record;
	const session = SessionId(record.session);
	const source = (yield* LogFiles).source({
		session,
		path,
		directory,
		encoding,
		resume
	});
	const output = yield* source.open;
	const view = yield* openOutputView(source);
	const base = directory ?? (yield* (yield* Sessions).getWorkspace(session)) ?? "";
	return {
		kind: "file",
		name: path,
		identity: (yield* Path.Path).resolve(base, path),
		output,
		reportProgress: view.reportProgress,
		getFacts: view.facts,
		measureFacts: view.facts,
		isFinite: Effect.succeed(false),
		screen: view
	};
});
// src/domain/output/position-schema.ts
const fields = {
	inode: Schema.String,
	offset: Schema.Natural,
	mark: Schema.Natural,
	modifiedAt: Schema.optional(Schema.Finite)
};
const ResumePositionSchema = Schema.Struct({
	...fields,
	isPrivate: Schema.optional(Schema.Boolean),
	members: Schema.optional(Schema.Record(Schema.String, Schema.Struct(fields)))
});
// src/services/monitor/monitor-records.ts
const MonitorRecord = Schema.Struct({
	id: Schema.optional(Schema.String),
	hostId: Schema.optional(Schema.String),
	session: Schema.String,
	heir: Schema.optional(Schema.String),
	path: Schema.optional(Schema.String),
	directory: Schema.optional(Schema.String),
	encoding: Schema.optional(Schema.String),
	url: Schema.optional(Schema.String),
	spec: MonitorSpec,
	resume: Schema.optional(ResumePositionSchema),
	matches: Schema.optional(Schema.Natural),
	reportedPrefixes: Schema.optional(Schema.Record(Schema.String, Schema.String)),
	silenceToldAt: Schema.optional(Schema.Natural),
	urlState: Schema.optional(Schema.Literals(["up", "down"]))
});
const MonitorFile = Schema.Struct({
	version: Schema.Literals([1, 2]).pipe(Schema.decodeTo(Schema.Literal(2), SchemaTransformation.transform({
		decode: () => 2,
		encode: (version) => version
	}))),
	monitors: Schema.Record(Schema.String, MonitorRecord)
});
const createMonitorRecords = Effect.gen(function* () {
	const alerts = yield* Alerts;
	const path = (yield* Home).path("longrun", "monitors.json");
	const version = 2;
	const store = (yield* JsonStores).open({
		path,
		version,
		schema: MonitorFile,
		empty: {
			version,
			monitors: {}
		}
	});
	const modify = (edit) => store.update((file) => {
		const monitors = edit(file.monitors);
		return monitors === file.monitors ? file : {
			version,
			monitors
		};
	});
	const alertOnFailure = (effect) => Effect.matchEffect(effect, {
		onFailure: ({ message }) => Effect.as(alerts.raise({
			key: "monitor-records",
			message
		}), void 0),
		onSuccess: (value) => Effect.as(alerts.clear("monitor-records"), value)
	});
	return {
		readAll: Effect.map(alertOnFailure(store.read), (file) => Object.entries(file?.monitors ?? {})),
		add: (key, record) => modify((monitors) => ({
			...monitors,
			[key]: record
		})),
		update: (getChanges) => alertOnFailure(modify((monitors) => {
			const changed = Object.entries(monitors).flatMap(([key, record]) => {
				const changes = getChanges(key, record);
				return changes ? [[key, {
					...record,
					...changes
				}]] : [];
			});
			return changed.length > 0 ? {
				...monitors,
				...Object.fromEntries(changed)
			} : monitors;
		})).pipe(Effect.map((file) => file?.monitors ?? {})),
		remove: (key) => Effect.asVoid(alertOnFailure(modify(({ [key]: _removed, ...others }) => others)))
	};
});
// src/domain/monitor/url.ts
const PROTOCOLS = [
	"http:",
	"https:",
	"tcp:"
];
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const WILDCARD_HOSTS = {
	"0.0.0.0": "127.0.0.1",
	"[::]": "[::1]"
};
const FIRST_SERVER_ERROR = 500;
const classifyStatus = (status) => ({
	state: status < FIRST_SERVER_ERROR ? "up" : "down",
	status
});
function describeProbeResult({ state, status, errorCode }) {
	const detail = status === void 0 ? errorCode : `status ${status}`;
	return detail === void 0 ? state : `${state} (${detail})`;
}
function parseMonitorUrl(written, allowedHosts) {
	const text = written.normalize("NFKC").trim();
	const url = URL.parse(text.includes("://") ? text : `http://${text}`);
	const reject = (reason) => Result$1.fail(new ValidationError(`url ${quoteText(written, 200)} ${reason}.`));
	if (!url || !PROTOCOLS.includes(url.protocol)) return reject("is not an http://, https:// or tcp:// URL");
	if (url.username !== "" || url.password !== "") return Result$1.fail(new ValidationError("url must not contain a user name or password."));
	if (url.protocol === "tcp:" && url.port === "") return reject("needs a port, as in tcp://127.0.0.1:5432");
	const normalized = URL.parse(`http://${url.hostname}`)?.hostname;
	if (normalized === void 0) return reject("has no valid host");
	url.hostname = Object.hasOwn(WILDCARD_HOSTS, normalized) ? WILDCARD_HOSTS[normalized] : normalized;
	const names = [url.hostname, `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`];
	if (LOOPBACK_HOST.test(url.hostname) || allowedHosts.some((host) => names.includes(host.trim().toLowerCase()))) return Result$1.succeed(url);
	return Result$1.fail(new AccessError(`url names ${url.hostname}, which is not loopback. The user can add it to urlHosts in the config of longrun-monitor.`));
}
// src/services/monitor/url-probe.ts
const PROBE_TIMEOUT_MS = 5e3;
const probeHttp = (url) => Fetch.use((fetch) => Effect.promise(async (signal) => {
	try {
		const response = await fetch(url, {
			redirect: "manual",
			signal
		});
		await response.body?.cancel();
		return classifyStatus(response.status);
	} catch (error) {
		return toFailure(error.cause);
	}
}));
const probeTcp = (url) => Effect.callback((resume, signal) => {
	const socket = connect({
		host: url.hostname.replace(/^\[|\]$/g, ""),
		port: Number(url.port),
		signal
	});
	socket.on("error", (error) => resume(Effect.succeed(toFailure(error))));
	socket.on("connect", () => {
		socket.destroy();
		resume(Effect.succeed({ state: "up" }));
	});
});
function toFailure(error) {
	const { code, message } = error ?? {};
	if (message === "bad port") return {
		state: "down",
		errorCode: BLOCKED_PORT
	};
	return {
		state: "down",
		errorCode: typeof code === "string" ? code : "no valid response"
	};
}
const BLOCKED_PORT = "blocked port";
const UrlProbe = Context.Reference("longrun/UrlProbe", { defaultValue: () => (url) => Effect.timeoutOrElse(url.protocol === "tcp:" ? probeTcp(url) : probeHttp(url), {
	duration: PROBE_TIMEOUT_MS,
	orElse: () => Effect.succeed({
		state: "down",
		errorCode: `no answer in ${PROBE_TIMEOUT_MS} ms`
	})
}) });
// src/services/monitor/url-target.ts
const PROBE_INTERVAL_MS = {
	down: 1e3,
	up: 5e3
};
const openUrlTarget = Effect.fnUntraced(function* (written, { spec, urlState }, allowedHosts) {
	const url = yield* Effect.fromResult(parseMonitorUrl(written, allowedHosts));
	const probe = (yield* UrlProbe)(url);
	let current = urlState ? { state: urlState } : yield* probe;
	let since = yield* Clock.currentTimeMillis;
	let changeCount = 0;
	if (current.errorCode === "blocked port") return yield* new ValidationError(`HTTP clients block port ${url.port}. Use tcp://${url.host} instead.`);
	const toRead = () => ({
		chunks: [{
			text: `${describeProbeResult(current)}\n`,
			channel: "stdout"
		}],
		offset: changeCount
	});
	const awaitChange = Effect.gen(function* () {
		const previous = current.state;
		while (current.state === previous) {
			yield* Effect.sleep(PROBE_INTERVAL_MS[previous]);
			const result = yield* probe;
			current = previous === "up" && result.state === "down" ? yield* probe : result;
		}
		since = yield* Clock.currentTimeMillis;
		changeCount++;
		return toRead();
	});
	return {
		kind: "url",
		name: url.href,
		identity: url.href,
		output: {
			earlier: toRead(),
			reads: Stream.fromEffectRepeat(awaitChange)
		},
		pattern: spec.once ? "^up" : void 0,
		getFacts: Effect.succeed({}),
		measureFacts: Effect.succeed({}),
		isFinite: Effect.succeed(false),
		getUrlFacts: () => ({
			state: current.state,
			status: current.status,
			since
		}),
		adaptReport(report) {
			const state = `it is ${describeProbeResult(current)}`;
			if (report.cause !== "match") return {
				...report,
				summary: `${report.summary}; ${state}`,
				quoted: void 0
			};
			const ending = report.urgency === "ending" ? ", and the monitor has ended" : "";
			const hasFlapped = report.quoted?.length !== 1;
			return {
				...report,
				cause: current.state,
				summary: state + ending,
				quoted: hasFlapped ? report.quoted : void 0
			};
		}
	};
});
// src/services/monitor/stored-monitors.ts
const MAX_STORED_MONITORS = 200;
const SAVE_DELAY_MS = 1e4;
const LEASE_CHECK_INTERVAL_MS = 6e4;
const getOwnerSession = ({ session, heir }) => SessionId(heir ?? session);
const createStoredMonitors = Effect.fnUntraced(function* (table, settings) {
	const sessions = yield* Sessions;
	const queue = yield* NotificationQueue;
	const leases = yield* Leases;
	const records = yield* createMonitorRecords;
	const restoreMutex = Semaphore.makeUnsafe(1);
	const startedKeys = new Set();
	const unsavedChanges = new Map();
	const saveChanges = Effect.uninterruptible(Effect.suspend(() => {
		const changes = new Map(unsavedChanges);
		unsavedChanges.clear();
		return changes.size > 0 ? Effect.asVoid(records.update((key) => changes.get(key))) : Effect.void;
	}));
	yield* Effect.addFinalizer(() => Effect.suspend(() => {
		for (const key of startedKeys) addChanges(key, { hostId: void 0 });
		return saveChanges;
	}));
	const saveTimer = yield* FiberHandle.make();
	const leaseTimer = yield* FiberHandle.make();
	const addChanges = (key, changes) => unsavedChanges.set(key, {
		...unsavedChanges.get(key),
		...changes
	});
	const saveAllLater = Effect.repeat(Effect.delay(saveChanges, SAVE_DELAY_MS), { while: () => unsavedChanges.size > 0 });
	const createStorage = (key, saved) => ({
		survivesRestart: true,
		saved,
		save: (changes) => Effect.suspend(() => (addChanges(key, changes), saveChanges)),
		saveLater: (changes) => Effect.suspend(() => (addChanges(key, changes), Effect.asVoid(FiberHandle.run(saveTimer, saveAllLater, { onlyIfMissing: true })))),
		remove: Effect.andThen(records.remove(key), Effect.sync(() => void startedKeys.delete(key)))
	});
	const open = Effect.fnUntraced(function* (key, record) {
		const { path = "", url, spec } = record;
		const target = url === void 0 ? yield* openFileTarget(path, record) : yield* openUrlTarget(url, record, settings.urlHosts);
		return yield* createMonitor({
			key,
			session: getOwnerSession(record),
			spec,
			settings,
			target,
			storage: createStorage(key, record)
		});
	});
	const services = yield* Effect.context();
	const tryAttachJob = ({ handle }) => Effect.catch(handle.attachJob, Effect.logDebug);
	const findOwnerSession = Effect.fnUntraced(function* (session) {
		const parent = (yield* sessions.getState(session)) === "stored" ? yield* sessions.getParent(session) : void 0;
		return parent ? yield* findOwnerSession(parent) : session;
	});
	const transferToParent = Effect.fnUntraced(function* (monitor) {
		const ownerSession = yield* findOwnerSession(monitor.handle.getSession());
		if (ownerSession === monitor.handle.getSession()) return;
		yield* monitor.handle.transferTo(ownerSession);
		yield* tryAttachJob(monitor);
		yield* monitor.storage.save({ heir: ownerSession });
	});
	const restoreMonitor = Effect.fnUntraced(function* (key, record) {
		const session = getOwnerSession(record);
		const sessionState = yield* sessions.getState(session);
		if (sessionState === "deleted") return yield* records.remove(key);
		startedKeys.add(key);
		const prepare = Effect.map(open(key, record), (monitor) => ({
			monitor,
			confirm: Effect.as(monitor.handle.register, true)
		}));
		yield* table.launch(prepare).pipe(Effect.flatMap(({ monitor }) => sessionState === "loaded" ? tryAttachJob(monitor) : transferToParent(monitor)), Effect.catch(({ message }) => {
			const { id = `monitor-${key}`, spec, path, url } = record;
			const headline = `${formatMonitorName(id, spec, url ?? path ?? "")}: ${describeEnd({
				type: "failed",
				reason: message
			}, spec)}`;
			const tasks = [{
				id,
				name: spec.description
			}];
			const notice = {
				session,
				key: `${key}:end:0`,
				urgency: "ending",
				cause: "ended",
				wake: spec.wake,
				headline,
				tasks
			};
			return Effect.andThen(queue.post(notice), createStorage(key, record).remove);
		}));
	});
	const claimAndRestore = Effect.fnUntraced(function* (session) {
		const candidates = (yield* records.readAll).filter(([key, record]) => !startedKeys.has(key) && (session === void 0 || getOwnerSession(record) === session));
		const unowned = new Map(yield* Effect.filter(candidates, ([, { hostId }]) => Effect.map(leases.isOtherLiveHost(hostId), (isOwned) => !isOwned)));
		if (unowned.size === 0) return candidates.length > 0;
		const hostId = yield* leases.acquireHostId;
		const claimed = yield* records.update((key, record) => unowned.has(key) && unowned.get(key).hostId === record.hostId ? { hostId } : void 0);
		for (const key of unowned.keys()) if (claimed[key]?.hostId === hostId) yield* restoreMonitor(key, claimed[key]);
		return candidates.some(([key]) => claimed[key] !== void 0 && claimed[key].hostId !== hostId);
	}, restoreMutex.withPermits(1), Effect.provide(services));
	const restoreAll = Effect.gen(function* () {
		if (!(yield* claimAndRestore(void 0))) return;
		const retry = Effect.repeat(Effect.delay(claimAndRestore(void 0), LEASE_CHECK_INTERVAL_MS), { while: (hasForeign) => hasForeign });
		yield* FiberHandle.run(leaseTimer, retry);
	});
	const listStored = (session) => table.listInSession(session).filter(({ key }) => startedKeys.has(key));
	yield* (yield* HostJobs).reserveIds((yield* records.readAll).flatMap(([, { id }]) => id ?? []));
	const attachJobs = (session) => Effect.suspend(() => Effect.forEach(listStored(session), tryAttachJob));
	yield* queue.beforeStep(({ session }) => Effect.asVoid(attachJobs(session)));
	yield* sessions.subscribe(Effect.fnUntraced(function* ({ type, session }) {
		if (type === "loaded") yield* Effect.andThen(claimAndRestore(session), attachJobs(session));
		if (type === "unloaded") yield* Effect.forEach(listStored(session), transferToParent);
		if (type === "deleted") yield* Effect.forEach(listStored(session), (monitor) => monitor.stop({ type: "killed" }));
	}));
	return {
		restoreAll,
		open,
		store: Effect.fnUntraced(function* (monitor, record) {
			const { key, session, storage } = monitor;
			if (startedKeys.size >= MAX_STORED_MONITORS) return yield* new ValidationError(describeMonitorLimit(MAX_STORED_MONITORS, listStored(session).length));
			startedKeys.add(key);
			yield* Effect.flatMap(leases.acquireHostId, (hostId) => records.add(key, {
				...record,
				...monitor.getSavedFields(),
				hostId
			})).pipe(Effect.andThen(monitor.handle.attachJob), Effect.onError(() => storage.remove));
		})
	};
});
// src/services/monitor/task-target.ts
const openTaskTarget = Effect.fnUntraced(function* (session, taskId) {
	const registry = yield* TaskRegistry;
	const { id, output, record, reportProgress } = yield* registry.find(taskId, session);
	if (!output) {
		const { ending } = yield* record;
		return yield* new ValidationError(ending ? `job_id ${id} has already ended. It ${describeEnding(ending)}. job_inspect shows what is known of it.` : `job_id ${id} has no output that can be followed. If it writes a log, give that as path.`);
	}
	return {
		kind: "task",
		name: id,
		identity: id,
		output: yield* output.open,
		modelReads: output.modelReads,
		reportProgress,
		getFacts: Effect.flatMap(registry.get(id), (task) => task?.cachedRecord ?? record),
		measureFacts: record,
		isFinite: Effect.flatMap(record, yield* createExpectedEndCheck)
	};
});
// src/services/monitor/monitors.ts
const NO_STORAGE = {
	survivesRestart: false,
	saved: {},
	save: () => Effect.void,
	saveLater: () => Effect.void,
	remove: Effect.void
};
const isMonitorNeeded = ({ target, spec, earlierBatch }) => !target.output.earlier.ending && !(spec.once && earlierBatch !== void 0 && target.kind !== "file");
const createMonitors = Effect.fnUntraced(function* (settings) {
	const sessions = yield* Sessions;
	const { generateId } = yield* Ids;
	const table = yield* createMonitorTable;
	const storedMonitors = yield* createStoredMonitors(table, settings);
	const openMonitor = Effect.fnUntraced(function* (session, request, spec) {
		const key = generateId().slice(0, 8);
		if ("taskId" in request) {
			const target = yield* openTaskTarget(session, request.taskId);
			const monitor = yield* createMonitor({
				key,
				session,
				spec,
				settings,
				target,
				storage: NO_STORAGE
			});
			return {
				monitor,
				attach: monitor.handle.attachJob
			};
		}
		const record = {
			...request,
			session,
			spec,
			directory: yield* sessions.getWorkingDirectory(session)
		};
		const monitor = yield* storedMonitors.open(key, record);
		return {
			monitor,
			attach: storedMonitors.store(monitor, record)
		};
	});
	const services = yield* Effect.context();
	const start = Effect.fnUntraced(function* (session, request, spec) {
		const replacedIds = [];
		const prepare = Effect.map(openMonitor(session, request, spec), ({ monitor, attach }) => ({
			monitor,
			confirm: Effect.gen(function* () {
				if (!isMonitorNeeded(monitor)) return false;
				for (const duplicate of table.findDuplicates(monitor)) {
					replacedIds.push(duplicate.handle.getId());
					yield* duplicate.stop({ type: "replaced" });
				}
				return yield* Effect.as(attach, true);
			})
		}));
		const { monitor, isRunning } = yield* table.launch(prepare);
		const { target, earlierBatch, hasGrepAlternation } = monitor;
		const { earlier } = target.output;
		return {
			id: isRunning ? monitor.handle.getId() : void 0,
			targetKind: target.kind,
			targetName: target.name,
			command: (yield* target.getFacts).label,
			replacedIds,
			hasGrepAlternation,
			earlier,
			earlierBatch,
			lastLines: monitor.getLastLines()
		};
	}, Effect.provide(services));
	return Monitors.of({
		start,
		restoreAll: storedMonitors.restoreAll
	});
});
var Monitors = class Monitors extends Context.Service()("longrun/Monitors") {
	static layer = (settings) => Layer.provide(Layer.effect(Monitors, createMonitors(settings)), MonitorTasks.layer);
};
// src/domain/monitor/start-message.ts
function describeWait({ targetKind }, spec, { isSubagent, headlessLimitMs }) {
	const isTask = targetKind === "task";
	if (isSubagent) return `You are a subagent and cannot be woken: when you end your turn, ${isTask ? "your jobs and this monitor are killed" : "this monitor passes to the agent that started you"}. To wait, use job_wait on this monitor.`;
	const events = joinParts([
		targetKind === "url" ? spec.once ? "its coming up" : "a change between up and down" : !matchesNoLine(spec) && "a match",
		spec.silenceMs !== void 0 && "a silence",
		isTask && "its end",
		spec.timeoutMs !== void 0 && "the time-out"
	], " or ");
	if (events === "") return "It only reads progress, which job_inspect shows. Nothing will wake you.";
	const promise = `You will ${spec.wake ? "be woken by" : "hear in your next turn of"} ${events}, so do not poll.`;
	if (headlessLimitMs === void 0) return promise;
	if (!spec.wake) return `${promise} This run is headless, and exits without waiting for it.`;
	if (spec.once || spec.timeoutMs !== void 0) return promise;
	const exception = isTask ? ", unless the job is still computing or advancing" : "";
	return `${promise} This run is headless: it waits at most ${formatElapsed(headlessLimitMs)} and then exits${exception}. Set once or timeout_ms to wait longer.`;
}
function describeEarlierOutput({ earlier, earlierBatch, targetKind, lastLines }, spec) {
	if (targetKind === "url") return [`It is ${lastLines.at(-1)}.`];
	const matchCount = earlierBatch?.matchCount ?? 0;
	const isPartial = earlier.chunks.some(({ gapBefore }) => gapBefore);
	const searched = isPartial ? "its latest output (older output was not searched)" : "its output so far";
	const tail = earlier.ending && (earlier.ending.outcome !== "succeeded" || matchCount === 0) ? lastLines : [];
	return [
		(matchCount > 0 || isPartial || earlier.ending !== void 0) && `${formatCount(matchCount, "matching line")} in ${searched}${matchCount > 0 ? `, as data after "| ":` : "."}`,
		...formatQuotation(earlierBatch?.quoted ?? []),
		targetKind === "file" && spec.once && matchCount > 0 && "That may be from an earlier run, so the monitor waits for a new match. If you need none, end it with job_kill.",
		tail.length > 0 && "Its last lines:",
		...formatQuotation(tail)
	];
}
function describeStart(result, spec, caller) {
	const { id, targetKind, targetName, command, replacedIds, earlier } = result;
	const reason = earlier.ending ? `has already ended. It ${describeEnding(earlier.ending)}` : targetKind === "url" ? "already answers" : "has already printed a match";
	const replacement = replacedIds.length > 0 ? `, in place of ${replacedIds.join(" and ")}` : "";
	const hasStdout = earlier.chunks.some(({ channel, text }) => channel === "stdout" && text !== "");
	const heldOutput = id !== void 0 && command !== void 0 && (describeHeldOutput(command) ?? (!hasStdout && !matchesNoLine(spec) && describePythonBuffering(command)));
	return joinParts([
		id ? `Started ${id} on ${targetName}${replacement}. ${describeWait(result, spec, caller)}` : `No monitor was started: ${targetName} ${reason}.`,
		result.hasGrepAlternation && String.raw`\| in pattern was read as "or", as grep does. For a literal bar, write [|].`,
		heldOutput && `Note: ${heldOutput}.`,
		earlier.readError && describeReadError(earlier.readError),
		earlier.remark,
		...describeEarlierOutput(result, spec)
	], "\n");
}
// src/plugin/rows/monitor/tool.ts
const MAX_TEXT_CHARS = 4096;
const MAX_CONTEXT_LINES = 100;
const OUTPUT_PARAMETERS = [
	"pattern",
	"progress",
	"context",
	"silence_ms"
];
const Text = Schema.String.check(Schema.isMaxLength(MAX_TEXT_CHARS));
const PatternText = Schema.String.check(Schema.isMaxLength(MAX_PATTERN_CHARS));
const Milliseconds = Schema.Int.check(Schema.isGreaterThanOrEqualTo(1));
const Parameters = Schema.Struct({
	job_id: defineParameter(Text, "A background, tmon or watched job."),
	path: defineParameter(Text, "Or a log file or glob, even a future one."),
	url: defineParameter(Text, "Or a loopback http(s):// or tcp:// URL: reports up/down."),
	description: Text.annotate({ description: "A short name. Reuse it to replace a monitor." }),
	pattern: defineParameter(PatternText, "JS regex per line, ignoring case by default. Omit for every line, or none with silence_ms."),
	case_sensitive: Schema.optionalKey(Schema.Boolean),
	context: defineParameter(Schema.Int.check(Schema.isBetween({
		minimum: 0,
		maximum: MAX_CONTEXT_LINES
	})), "Lines around a match. Default: its whole trace."),
	progress: defineParameter(PatternText, "Regex with named groups current and total."),
	once: defineParameter(Schema.Boolean, "End at the first match or up."),
	wake: defineParameter(Schema.Boolean, "false: hold for your next turn."),
	silence_ms: defineParameter(Milliseconds, "Report a silence this long."),
	timeout_ms: Schema.optionalKey(Milliseconds),
	encoding: defineParameter(Text, "Of path, such as gbk.")
});
const Result = Schema.Struct({
	jobId: Schema.optionalKey(Schema.String),
	targetJobId: Schema.optionalKey(Schema.String),
	path: Schema.optionalKey(Schema.String),
	url: Schema.optionalKey(Schema.String),
	earlierMatches: Schema.Finite,
	message: Schema.String
});
const trimToUndefined = (text) => text?.trim() || void 0;
const parseTarget = Effect.fnUntraced(function* (args) {
	const [taskId, path, url, encoding] = [
		args.job_id,
		args.path,
		args.url,
		args.encoding
	].map(trimToUndefined);
	if (taskId && path) return yield* new ValidationError("Give job_id or path, not both.");
	if (url && (taskId || path)) return yield* new ValidationError("Give url without job_id or path.");
	if (encoding) {
		if (!path && !/^utf-?8$/i.test(encoding)) return yield* new ValidationError("encoding applies only to path.");
		yield* Effect.try({
			try: () => new TextDecoder(encoding),
			catch: () => new ValidationError(`encoding ${JSON.stringify(encoding)} is not known. Examples: utf-8, gbk, big5, utf-16le.`)
		});
	}
	if (taskId) return { taskId };
	if (path) return {
		path,
		encoding
	};
	if (!url) return yield* new ValidationError("job_id must not be blank. For a log file give path instead, and for a server url.");
	const inapplicable = OUTPUT_PARAMETERS.find((name) => args[name] !== void 0 && args[name] !== "");
	if (inapplicable) return yield* new ValidationError(`${inapplicable} does not apply to url, whose body is never read.`);
	return { url };
});
const jobMonitor = {
	name: "job_monitor",
	description: "Get woken when a job or log prints a matching line, goes silent or ends. Returns earlier matches. End it with job_kill.",
	parameters: Parameters,
	result: Result,
	render: ({ message }) => message,
	getCallTitle: ({ description }) => `Monitor: ${description}`,
	run: Effect.fn("job_monitor")(function* (args, session) {
		const description = trimToUndefined(args.description);
		if (!session) return yield* new ValidationError("job_monitor needs a calling agent to notify.");
		if (!description) return yield* new ValidationError("description must not be blank.");
		if (args.pattern === "") return yield* new ValidationError("pattern must not be empty. Omit it to match every line.");
		const target = yield* parseTarget(args);
		const spec = {
			description,
			pattern: args.pattern,
			progress: args.progress || void 0,
			context: args.context,
			caseSensitive: args.case_sensitive ?? false,
			wake: args.wake ?? true,
			once: args.once ?? false,
			silenceMs: args.silence_ms,
			timeoutMs: args.timeout_ms,
			startedAt: yield* Clock.currentTimeMillis
		};
		const isSubagent = (yield* (yield* Sessions).getParent(session)) !== void 0;
		const headlessLimitMs = yield* (yield* NotificationQueue).getHeadlessLimitMs;
		const started = yield* (yield* Monitors).start(session, target, spec);
		return {
			jobId: started.id,
			targetJobId: trimToUndefined(args.job_id),
			path: trimToUndefined(args.path),
			url: trimToUndefined(args.url),
			earlierMatches: started.targetKind === "url" ? 0 : started.earlierBatch?.matchCount ?? 0,
			message: describeStart(started, spec, {
				isSubagent,
				headlessLimitMs
			})
		};
	})
};
// src/plugin/rows/monitor/layer.ts
const GUIDANCE = "To wait for an error or \"ready\", use run_in_background, call job_monitor on the job and end your turn. Never sleep or poll. Match failure too. Keep logs in the workspace.";
const layer = (config) => Layer.effectDiscard(Effect.gen(function* () {
	const monitors = yield* Monitors;
	const fork = yield* FiberSet.makeRuntime();
	yield* (yield* NotificationQueue).limitWakes(config.maxConsecutiveWakes);
	yield* (yield* LogFiles).allowRoots(config.followRoots);
	yield* registerTool(jobMonitor);
	yield* registerPromptSection({
		name: "tool:monitor",
		orderOffset: 1,
		text: GUIDANCE
	});
	yield* withHostService("webServer", () => {
		fork(monitors.restoreAll);
		return () => {};
	});
})).pipe(Layer.provide(Monitors.layer(config)));
// src/plugin/rows/monitor/index.ts
const name = "longrun-monitor";
function apply(ctx, config) {
	const matchers = Matchers.layer(fileURLToPath(new URL("matcher-child.cjs", import.meta.url)));
	return mountRow(ctx, name, Layer.provide(withConfig(MonitorConfig, config, layer), matchers));
}
export { apply, name };
