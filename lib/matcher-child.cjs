// src/services/monitor/matcher-child.cts
const { readSync, writeSync } = process.getBuiltinModule("node:fs");
const { Script, createContext } = process.getBuiltinModule("node:vm");
const ORPHAN_TIMEOUT_MS = 1e4;
const TIMEOUT_PERIOD_MS = 1e3;
let buffer = Buffer.alloc(1048576);
let bufferedBytes = 0;
let isServing = false;
function readMore() {
	if (bufferedBytes === buffer.length) buffer = Buffer.concat([buffer], 2 * buffer.length);
	const count = readSync(0, buffer, bufferedBytes, buffer.length - bufferedBytes, null);
	if (count === 0) process.exit();
	bufferedBytes += count;
}
/** Reads one byte, which stays in `buffer` even if an expired timeout interrupts the script as the read returns. */
function awaitRequest() {
	if (buffer[0] === 0 && readSync(0, buffer, 0, 1, null) === 0) process.exit();
	bufferedBytes = 1;
}
function writeReply(value) {
	const bytes = Buffer.from(`${JSON.stringify(value)}\n`);
	for (let sent = 0; sent < bytes.length;) sent += writeSync(1, bytes, sent);
}
function readRequest() {
	let headerEnd;
	while ((headerEnd = buffer.subarray(0, bufferedBytes).indexOf(10)) < 0) readMore();
	const [source, flags, byteLength] = JSON.parse(buffer.toString("utf8", 0, headerEnd));
	while (bufferedBytes <= headerEnd + byteLength) readMore();
	return [
		source,
		flags,
		buffer.toString("utf8", headerEnd + 1, bufferedBytes)
	];
}
function matchLines([source, flags, text]) {
	const pattern = new RegExp(source, flags);
	const matches = [];
	const groups = {};
	const lines = text.replaceAll("\r", "\n");
	for (let start = 0, end; start < lines.length; start = end + 1) {
		end = lines.indexOf("\n", start);
		if (end < 0) end = lines.length;
		const match = end > start && pattern.exec(lines.slice(start, end));
		if (!match) continue;
		matches.push({
			start,
			end,
			matchIndex: start + match.index
		});
		for (const name in match.groups) groups[name] = match.groups[name] ?? groups[name];
	}
	return {
		matches,
		groups
	};
}
function serveRequests() {
	const endsAt = performance.now() + TIMEOUT_PERIOD_MS;
	do {
		isServing = true;
		writeReply(matchLines(readRequest()));
		buffer[0] = 0;
		isServing = false;
		awaitRequest();
	} while (performance.now() < endsAt);
}
const context = createContext({ serveRequests });
const script = new Script("serveRequests()");
writeReply({
	matches: [],
	groups: {}
});
while (true) {
	awaitRequest();
	try {
		script.runInContext(context, { timeout: ORPHAN_TIMEOUT_MS });
	} catch (error) {
		if (isServing || error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
	}
}
