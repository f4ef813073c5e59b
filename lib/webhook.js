import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ValidationError, WEBHOOK_FORMATS, inferFormat, mountRow, registerRoute, withConfig } from "./shared.js";
import * as Schema from "effect/Schema";
// src/plugin/rows/webhook/config.ts
const optional = Schema.optional;
const WebhookOptions = Schema.Struct({
	url: optional(Schema.String),
	format: optional(Schema.Literals(WEBHOOK_FORMATS)),
	secret: optional(Schema.String),
	includeOutput: optional(Schema.Boolean)
});
const WebhookConfig = Schema.Struct({ webhook: optional(Schema.Union([WebhookOptions, Schema.String])) });
const resolveSettings = Effect.fnUntraced(function* ({ webhook = {} }) {
	const options = typeof webhook === "string" ? { url: webhook } : webhook;
	if (!options.url?.trim()) return void 0;
	const url = URL.parse(options.url);
	if (url?.protocol !== "https:" && url?.protocol !== "http:") return yield* new ValidationError("Invalid config: webhook.url must be a URL that starts with https:// or http://.");
	const format = options.format ?? inferFormat(url);
	const secret = options.secret?.trim() || void 0;
	if (secret && (format === "slack" || format === "wecom")) return yield* new ValidationError(`Invalid config: the format ${format} takes no webhook.secret.`);
	if (secret && /[^ -~]/.test(secret)) return yield* new ValidationError("Invalid config: webhook.secret must be one line of ASCII characters.");
	return {
		url,
		format,
		secret,
		includeOutput: options.includeOutput ?? false
	};
});
// src/plugin/rows/webhook/index.ts
const name = "longrun-webhook";
const TEST_PATH = "/dsh-longrun/api/webhook/test";
const startRow = Effect.fnUntraced(function* (config) {
	const settings = yield* resolveSettings(config);
	if (!settings) return;
	const { startWebhook } = yield* Effect.promise(() => import("./webhook2.js"));
	const { sendTest } = yield* startWebhook(settings);
	yield* registerRoute(TEST_PATH, { POST: () => sendTest });
});
const apply = (ctx, config) => mountRow(ctx, name, withConfig(WebhookConfig, config, (decoded) => Layer.effectDiscard(startRow(decoded))));
export { apply, name };
