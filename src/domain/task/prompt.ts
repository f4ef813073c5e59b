/**
 * Whether an unfinished last line asks for input. A colon alone does not: `Building: ` is how many programs begin a
 * line that they finish later.
 */

/** Only the end of a line can be a prompt. */
const MAX_PROMPT_CHARS = 200

const FIELD_NAMES = String.raw`pass(?:word|phrase|code)|user ?name|login|e-?mail|token|api[ _]key|access key|otp|pin|(?:verification|auth\w*|2fa) code|choice|selection|name|answer`
const CHINESE_FIELD_NAMES = '密码|口令|用户名|账号|帐号|邮箱|验证码|令牌|密钥|选项|姓名'

/** A field to fill in, unless the line says that the program is processing it. */
const FIELDS = [
  new RegExp(String.raw`\b(?:${FIELD_NAMES})\b(?: (?:for|of|again|id)\b.*| ?[[(].*[\])])?:(?: \(.*\))?$`, 'i'),
  new RegExp(String.raw`(?:${CHINESE_FIELD_NAMES})(?: ?[[(].*[\])])?:$`),
  // A default in brackets, as `adduser` and `openssl req` offer it.
  /^\p{Lu}.*[\p{L})] \[(?![\d ]+\/)[^\]]*\]:$/u,
  /^your \w+(?: \w+)?:$/i,
]
const STATUS_LINE = /^(?!existing|warning)[a-z]{3,}ing [^:]*:$|^正在/i

const PROMPTS = [
  // A question, perhaps with its default or a cursor after it.
  /[\p{L}\d'")\]’”] ?\?(?: ?[[(][^\])]*[\])])?[ :>›»]*$/u,
  // A list of answers: [Y/n], (yes/no/[fingerprint]), ([y]/n), [y,n,q,a,d,?], [是/否].
  /[[(]\[?(?:y(?:es)?|是)\]? ?[/|,] ?\[?(?:no?|否)(?![a-z])[^ ]*(?: \[[^\]]*\])?[ :?>.]*$/i,
  /\[[A-Z]\] ?\w+.*\(default is "\w+"\):$|\[y\]es, \[n\]o.*:$/,
  /(?:^|[.:!?,] +|\bplease |^\W+)(?:re-?)?(?:enter|type|input|choose|select|pick|provide|confirm|specify|paste) (?!check|shape|size).*[:>]$/i,
  /请(?:再次|重新)?(?:输入|选择|确认|填写)|是否(?:继续|覆盖|删除)$/,
  /\b(?:press|hit) (?:any key|a key|[[<]?(?:enter|return|space)\b)|按(?:下)? ?(?:任意键|回车|enter)/i,
  // inquirer and similar libraries, pagers, debuggers and interpreters.
  /^\? \S/,
  /^(?::|.*\(END\)|--More--.*|\((?:Pdb\+*|gdb|lldb)\)|>>>|>|In \[\d+\]:|[a-z][\w-]*(?: \[.*\])?>|\w+=[#>]|PS .*>)$/,
  /^(?:\(.*\) )?(?:\[?[\w.-]+@[\w.-]+[: ].*|(?:ba|z)?sh-[\d.]+)[$#]$|^\$$/,
]

export function isPromptLine(unfinishedLine: string): boolean {
  // NFKC turns the full-width punctuation of Chinese prompts into ASCII.
  const line = unfinishedLine.trimEnd().slice(-MAX_PROMPT_CHARS).normalize('NFKC').trim()
  const matchesLine = (pattern: RegExp) => pattern.test(line)
  return PROMPTS.some(matchesLine) || (FIELDS.some(matchesLine) && !matchesLine(STATUS_LINE))
}
