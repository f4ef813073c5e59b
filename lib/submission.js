import { isValidId, parseClockMs, splitLines } from "./shared.js";
import { forEachChild, parse } from "unbash";
// src/domain/watch/shell-line.ts
const MAX_DEPTH = 4;
const MAX_WRAPPERS = 8;
const WRAPPERS = new Map([
	...[
		"command",
		"exec",
		"nohup",
		"setsid",
		"time"
	].map((name) => [name, void 0]),
	["env", /^(?:-[uC]|--unset|--chdir)$/],
	["nice", /^-n$/],
	["parallel", /^(?:-[jNP]|--jobs)$/],
	["sshpass", /^-[pfdP]$/],
	["stdbuf", /^-[ioe]$/],
	["sudo", /^-[ugCD]$/],
	["timeout", /^-[sk]$/],
	["xargs", /^-[adEILnPs]$/],
	...[
		"conda",
		"mamba",
		"micromamba",
		"pixi",
		"poetry",
		"uv"
	].map((name) => [`${name} run`, /^(?:-[npre]|--(?:name|prefix|cwd|environment|python|project|with))$/])
]);
const SHELLS = new Set([
	"sh",
	"bash",
	"zsh",
	"dash"
]);
const SSH_OPTION_WITH_VALUE = /^-[46AaCfGgKkMNnqsTtVvXxYy]*[BbcDEeFIiJLlmOoPpQRSWw]$/;
const getBaseName = (path) => path.slice(path.lastIndexOf("/") + 1).replace(/\.exe$/, "");
const getHostName = (destination) => destination.replace(/^ssh:\/\/(.*?)(?::\d+)?\/?$/, "$1").replace(/^.*@/s, "").toLowerCase();
function parseCalls(line, context = { depth: 0 }) {
	const calls = [];
	const pending = context.depth > MAX_DEPTH ? [] : [[parse(line), context]];
	for (let entry; entry = pending.pop();) {
		const [node, outer] = entry;
		const inner = enterNode(node, outer);
		if (inner.depth > MAX_DEPTH) continue;
		if (node.type === "Command") for (const call of getCommandCalls(node, inner)) calls.push(call);
		const children = [];
		forEachChild(node, (child) => {
			if (child.type !== "Word" || /[(`{]/.test(child.text)) children.push(child);
		});
		for (const child of children.reverse()) pending.push([child, inner]);
	}
	return calls;
}
function enterNode(node, outer) {
	if (node.type === "CommandExpansion" || node.type === "ProcessSubstitution") return {
		...outer,
		depth: outer.depth + 1
	};
	return node.type === "Statement" && node.background ? {
		...outer,
		isBackground: true
	} : outer;
}
function skipOptions(words, optionWithValue) {
	let index = 0;
	while (/^(?:-|\w+=)/.test(words[index] ?? "")) index += optionWithValue?.test(words[index]) ? 2 : 1;
	return words.slice(index);
}
function getCommandCalls(command, context) {
	if (!command.name) return [];
	let words = [command.name, ...command.args].map((word) => word.type === "Word" && /['"\\]/.test(word.text) ? word.value : word.text);
	let { isDetached } = context;
	for (let count = 0; count < MAX_WRAPPERS && words.length > 0; count++) {
		const name = getBaseName(words[0]);
		const wrapper = [name, `${name} ${words[1]}`].find((key) => WRAPPERS.has(key));
		if (wrapper === void 0 || name === "command" && /^-[vV]$/.test(words[1] ?? "")) break;
		isDetached ||= name === "setsid" || name === "nohup" && context.isBackground;
		words = skipOptions(words.slice(wrapper === name ? 1 : 2), WRAPPERS.get(wrapper));
		if (name === "timeout") words = words.slice(1);
	}
	const [path, ...args] = words;
	if (path === void 0) return [];
	const call = {
		program: getBaseName(path),
		args,
		host: context.host,
		isDetached
	};
	const input = command.redirects.findLast((redirect) => redirect.type === "HereDoc")?.body.text ?? "";
	const depth = context.depth + 1;
	if (SHELLS.has(call.program)) {
		const optionIndex = args.findIndex((word) => /^-[a-z]*c$/.test(word));
		return [call, ...parseCalls(optionIndex < 0 ? input : args[optionIndex + 1] ?? "", {
			...context,
			isDetached,
			depth
		})];
	}
	if (call.program !== "ssh") return [call];
	const [destination = "", ...operands] = skipOptions(args, SSH_OPTION_WITH_VALUE);
	const remoteLine = (operands[0]?.startsWith("-") ? skipOptions(operands, SSH_OPTION_WITH_VALUE) : operands).join(" ");
	return [call, ...parseCalls(/^(?:(?:\S*\/)?(?:ba|z)?sh(?: -[a-z-]+)*)?$/.test(remoteLine) ? input : remoteLine, {
		host: getHostName(destination),
		depth
	})];
}
const getProviderHost = ({ ssh, command = "" }) => ssh === void 0 ? parseCalls(command).find((call) => call.host !== void 0)?.host : getHostName(ssh);
// src/domain/watch/detached-processes.ts
const MAX_ADOPTED_PROCESSES = 100;
const PROCESS_ROW = /^ *(\d+) +(\d+) +([\d:-]+) +(.*)$/;
const LAUNCHER = /(?:^|[\s/;&('"])(?:nohup|setsid) /;
const LIST_PROCESSES_SCRIPT = "sleep 0.2; ps -ww -x -o pid= -o ppid= -o etime= -o args=";
function findDetachedLaunches(command, providers) {
	return [...Map.groupBy(/nohup|setsid/.test(command) ? parseCalls(command).filter((call) => call.isDetached) : [], (call) => call.host)].flatMap(([host, calls]) => {
		const provider = providers.find((candidate) => candidate.lister.submitter === "nohup" && getProviderHost(candidate) === host);
		return provider ? {
			provider,
			calls
		} : [];
	});
}
function matchesCall(commandLine, { program, args }) {
	const words = [program, ...args].filter((word) => !/[$`*?~{\n]/.test(word));
	let offset = 0;
	for (const word of words) {
		const index = commandLine.indexOf(word, offset);
		if (index < 0) return false;
		offset = index + word.length;
	}
	return words.length > 0;
}
function selectDetachedPids(listing, calls, maxAgeMs, printedText) {
	const processes = splitLines(listing).flatMap((line) => {
		const [, pid = "", parent = "", age, commandLine = ""] = PROCESS_ROW.exec(line) ?? [];
		return (parseClockMs(age) ?? 1e400) <= maxAgeMs && !commandLine.includes("-o etime=") ? {
			pid,
			parent,
			commandLine
		} : [];
	});
	const matching = processes.filter(({ commandLine }) => !LAUNCHER.test(commandLine) && calls.some((call) => matchesCall(commandLine, call)));
	const printedNumbers = new Set(printedText.match(/\b\d+\b/g));
	const selected = matching.length > 0 ? matching : processes.filter(({ pid }) => printedNumbers.has(pid));
	const pids = new Set(selected.map(({ pid }) => pid));
	return selected.filter(({ parent }) => !pids.has(parent)).map(({ pid }) => pid).slice(0, MAX_ADOPTED_PROCESSES);
}
// src/domain/watch/submission.ts
const MAX_BARE_NUMBERS = 20;
const PARSABLE_SBATCH_ID = /^(\d+)(?:;([\w.-]+))?$/;
const EMBEDDED_SBATCH_ID = /(?<![\w.:/-])(\d{1,10})(?:;([\w-]+))?(?![\w:/-]|\.\d)/g;
const ID_PATTERNS = new Map([
	["sbatch", [/\bSubmitted batch job (\d+)(?: on cluster ([\w.-]*\w))?/, PARSABLE_SBATCH_ID]],
	["bsub", [/\bJob <(\d+)> is submitted/]],
	["qsub", [/\bYour job(?:-array)? (\d+)/, /^(\d+(?:\[\d*\])?(?:\.[\w.-]+)?)$/]],
	["gh", [/^(https?:\/\/\S+\/actions\/runs\/\d+)$/]]
]);
function parseTmuxOptions(args, start, valueFlags) {
	const options = new Map();
	const pattern = new RegExp(`^-([^${valueFlags}]*)(.)?(.*)$`, "s");
	for (let index = start + 1; start >= 0 && args[index]?.startsWith("-"); index++) {
		const [, switches = "", flag, attachedValue] = pattern.exec(args[index]) ?? [];
		for (const letter of switches) options.set(letter, "");
		if (flag) options.set(flag, attachedValue || (args[++index] ?? ""));
	}
	return options;
}
function findTmuxSessions({ args }, lines) {
	const findSubcommand = (pattern) => args.findIndex((word) => pattern.test(word));
	const isLiteral = (name) => Boolean(name) && !/^[%@]|[$`]/.test(name);
	const created = parseTmuxOptions(args, findSubcommand(/^new(?:-session)?$/), "cefFnstxy");
	if (created.has("d")) {
		const name = created.get("s");
		if (isLiteral(name)) return [name];
		return created.has("P") ? lines.flatMap((line) => /^(\S+):$/.exec(line)?.[1] ?? []) : [];
	}
	const target = parseTmuxOptions(args, findSubcommand(/^send(?:-keys)?$/), "cNt").get("t")?.replace(/^=|:.*/gs, "");
	return isLiteral(target) && args.some((word) => /^(?:Enter|C-m)$/i.test(word)) ? [target] : [];
}
function findSubmittedJobs(call, lines) {
	if (call.program === "tmux") return findTmuxSessions(call, lines).map((id) => ({ id }));
	const toJobs = (matches) => matches.map(([, id, cluster]) => ({
		id,
		cluster
	})).filter(({ id }) => isValidId(id));
	const isParsable = call.args.includes("--parsable");
	for (const pattern of isParsable ? [PARSABLE_SBATCH_ID] : ID_PATTERNS.get(call.program) ?? []) {
		const jobs = toJobs(lines.map((line) => pattern.exec(line)).filter((match) => match !== null));
		if (jobs.length > 0) return jobs;
	}
	if (!isParsable || lines.length > MAX_BARE_NUMBERS) return [];
	return toJobs(lines.flatMap((line) => [...line.matchAll(EMBEDDED_SBATCH_ID)])).slice(0, MAX_BARE_NUMBERS);
}
const isSubmission = ({ program, args }) => program === "gh" ? args[0] === "workflow" && args[1] === "run" : program === "tmux" || ID_PATTERNS.has(program) && !args.includes("--test-only");
function selectProviders(call, providers) {
	const suitable = providers.filter(({ lister, command }) => lister.submitter === call.program || command !== void 0);
	const onSameHost = suitable.filter((provider) => getProviderHost(provider) === call.host);
	if (onSameHost.length > 0 || call.host === void 0 || call.program === "tmux") return onSameHost;
	return suitable.filter((provider) => provider.command !== void 0 || provider.ssh !== void 0);
}
function findSubmissions(command, output, providers) {
	const lines = splitLines(output).map((line) => line.trim());
	const getCallKey = (call) => call.program === "tmux" ? call : `${call.program} ${call.host} ${call.args.includes("--parsable")}`;
	const calls = new Map(parseCalls(command).filter(isSubmission).map((call) => [getCallKey(call), call]));
	const requests = new Map();
	for (const call of calls.values()) {
		const jobs = findSubmittedJobs(call, lines);
		for (const provider of jobs.length > 0 ? selectProviders(call, providers) : []) for (const { id, cluster } of jobs) {
			const jobId = cluster !== void 0 && provider.lister.selectCluster ? `${id};${cluster}` : id;
			const candidates = new Set(requests.get(jobId)?.providers).add(provider);
			requests.set(jobId, {
				jobId,
				providers: [...candidates],
				group: call.program === "tmux" ? jobId : void 0
			});
		}
	}
	return [...requests.values()];
}
export { LIST_PROCESSES_SCRIPT, findDetachedLaunches, findSubmissions, selectDetachedPids };
