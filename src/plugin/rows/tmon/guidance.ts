/** Policy is stated here, ranges on the tool's parameters, and everything else in the skill. */
export const TMON_SECTION = [
  'tmon runs a command in a terminal that the user can watch and type into.',
  'When you have full access (no sandbox), wrap any command that might take over ten seconds, print without bound or',
  'wait on the outside world: `tmon "<the whole command as one string>"`. Under a sandbox, use a background job instead.',
  "Do not wrap tmon's own subcommands. Check on a task with tmon_tasks, and wait with job_monitor, never with sleep.",
  'If tmon is wanted and missing, tell the user to run `npm install -g @qiu745/tmon`, and do not retry.',
  'The tmon skill has the details.',
].join(' ')

/** Replaces the section where there is no tmon. */
export const POINTER_SECTION =
  'Run long commands as background jobs: job_wait waits for them, job_inspect shows their screen and whether they are working.'

export const TMON_SKILL = {
  name: 'tmon',
  description: 'Running long commands under tmon: background runs, progress reports, prompts, failures and its CLI.',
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
`,
}
