export const createPromptSection = (adoptsSubmissions: boolean) => ({
  name: 'plugin:dsh-job-watch',
  orderOffset: 46,
  text:
    'After submitting a job to a scheduler or another host, register it with job_watch' +
    (adoptsSubmissions ? ' unless a notice says it is watched' : '') +
    '. Never poll for it.',
})

export const skill = {
  name: 'job-watch',
  description: 'Follow cluster, CI and remote jobs with job_watch.',
  content: `# Watching jobs outside DSH

Run local work with run_in_background. DSH's default sandbox kills whatever a shell call leaves behind when it returns,
and pids printed there mean nothing outside it. job_watch is for work that something else keeps alive: a scheduler, a CI
service, another host, or a process that the user started.

1. Submit the job. After sbatch, bsub or qsub, a notice may say that it is watched already.
2. Otherwise call job_watch with jobIds. Register an array by its bare id, a job on another Slurm cluster as
   ID;CLUSTER, and a GitHub Actions run by its URL. For a process, give provider "pid". Register a watched job again to
   add a note or an ETA. The action list names the providers, and refresh polls first.
3. Put the next step in note, since it comes back with the ending, perhaps hours later.
4. End your turn. Waiting costs nothing, and you are woken. job_wait waits inside the turn instead.

Give etaMinutes only from evidence, such as an earlier run. Report the expected time that the tool prints, or say that
there is none.

## Reading the result

| You see | It means |
|---|---|
| succeeded, failed, cancelled | The provider said so. The raw state and exit code follow. |
| ended with an unknown outcome | It is no longer listed. Check its last lines or results before you call it a success. |
| not listed yet | No provider has listed the id so far. |
| not found, does not exist | Check the id and the provider. |
| STALE | The provider is not answering. The state is its last answer, and the job may well be running. |
| will never start, is blocked | It stays queued until someone changes, releases or cancels it. |
| not expected to finish within its time limit | The ETA in its log is past the limit. There is still time to act. |

An array, or the ids of one call, wake you at the first failure and when all have ended. Failed members are given as
--array=..., ready to submit again. Register jobs in separate calls to hear of each by itself.

## Logs

job_inspect with a watched job's id shows its screen and progress, and job_monitor with its id wakes you on a pattern
such as loss=nan. A monitor on a Slurm array reads every member's log. Inspect one member as ID_INDEX.

## On another host, or with full access

Only there do tmux, nohup and setsid outlive the call. They are usually watched automatically. A tmux session vanishes
when its command ends, so keep its exit status and last lines with:

    tmux new -d -s NAME 'COMMAND' \\; set -t NAME remain-on-exit on

## When a provider is missing or refused

Hosts and commands come only from the user's config, in the job-watch row. Suggest an entry such as
providers: [{ id: hpc, preset: slurm, ssh: login1 }]. After a refused ssh login polling stops, because repeated failures
lock accounts: ask the user to restore the login, and only then refresh.
`,
}
