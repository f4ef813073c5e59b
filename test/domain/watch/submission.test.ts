import { expect, it } from 'vitest'
import { findSubmissions } from '../../../src/domain/watch/submission.ts'
import { createProvider } from '../../support/watch-model.ts'

const providers = [
  { id: 'slurm', preset: 'slurm' },
  { id: 'tmux', preset: 'tmux' },
  { id: 'hpc', preset: 'slurm', ssh: 'me@Login1' },
  { id: 'github', preset: 'github' },
  { id: 'lsf', preset: 'lsf' },
  { id: 'pbs', preset: 'pbs' },
  { id: 'lab', command: `ssh -p 22 lab "tmux ls -F '#{session_name}'"`, linePattern: '^(.+)$' },
].map(createProvider)

const findIds = (command, output) =>
  findSubmissions(command, output, providers).map(
    (job) => `${job.providers.map(({ id }) => id).join('/')}:${job.jobId}`,
  )

const RECEIPT = 'Submitted batch job 7\n'

it.each([
  'sbatch a.sh',
  'cd run && OMP_NUM_THREADS=4 /opt/slurm/bin/sbatch -J x a.sh 2>&1 | tee -a submit.log',
  'module load cuda\n# now submit it\nsbatch \\\n  a.sh',
  'for lr in 1 2; do sbatch --export=LR=$lr a.sh; done',
  'ls *.sh | xargs -n 1 sbatch',
  'timeout -s KILL 30 sbatch a.sh',
  'env -u SLURM_JOB_ID --chdir /work LR=1 sbatch a.sh',
  'env -i PATH=/bin sbatch a.sh',
  'conda run -n torch --no-capture-output sbatch a.sh',
  'micromamba run --prefix /envs/a env A=1 sbatch a.sh',
  'sudo -u me nice -n 5 sbatch a.sh',
  'ls *.sh | xargs -I {} sbatch {}',
  'case $x in a) sbatch a.sh;; esac',
  `bash -lc 'sbatch a.sh'`,
  `sbatch <<'EOF'\n#!/bin/sh\necho it's running\nEOF`,
  `cat > a.sh <<EOF\necho it's here\nEOF\nsbatch a.sh`,
  'out=$(sbatch a.sh); echo "$out"',
  'echo "$(sbatch a.sh)"',
])('finds a local submission in %j', (command) => {
  expect(findIds(command, `sbatch: note: 2 GPUs\r\n${RECEIPT}`)).toEqual(['slurm:7'])
})

it.each([
  'ssh login1 sbatch a.sh',
  'ssh -o BatchMode=yes -p 2222 -t you@login1 "cd run && sbatch a.sh"',
  `ssh -J gate login1 -- 'bash -lc "sbatch a.sh"'`,
  `ssh gate "ssh login1 'sbatch a.sh'"`,
  `ssh login1 bash -s <<'EOF'\ncd run\nsbatch a.sh\nEOF`,
  'ssh.exe login1 "sbatch a.sh"',
])('finds a remote submission in %j', (command) => {
  expect(findIds(command, RECEIPT)).toEqual(['hpc:7'])
})

it.each([
  'cat old.log',
  'cat sbatch.log',
  'grep sbatch history.txt',
  'echo "run: sbatch a.sh"; cat old.log',
  `echo 'x; sbatch a.sh; $(sbatch a.sh)'`,
  '# sbatch a.sh\ncat old.log',
  'cat > submit.sh <<EOF\nsbatch a.sh\nEOF\ncat old.log',
  'ssh login1 cat sbatch.log',
  'sbatch --test-only a.sh; cat old.log',
  'command -v sbatch; cat old.log',
  'tmux new -s train',
  'tmux ls',
  'tmux send-keys -t train C-c',
  'conda install sbatch',
  'ssh elsewhere tmux new -d -s train',
])('finds none in %j', (command) => {
  expect(findIds(command, RECEIPT)).toEqual([])
})

it.each([
  ['sbatch a.sh; sbatch b.sh', 'Submitted batch job 7 on cluster x\nSubmitted batch job 8', ['slurm:7;x', 'slurm:8']],
  ['sbatch --parsable a.sh', '7;cluster', ['slurm:7;cluster']],
  ['sbatch a.sh; sbatch --parsable b.sh', `${RECEIPT}8`, ['slurm:7', 'slurm:8']],
  [`sbatch a.sh | awk '{print $4}'`, '7', ['slurm:7']],
  ['id=$(sbatch -M x --parsable a.sh); echo "job $id"', 'job 7;x', ['slurm:7;x']],
  ['ssh login2 sbatch -M x a.sh', 'Submitted batch job 7 on cluster x', ['hpc:7;x', 'lab:7']],
  ['gh workflow run ci.yml', 'https://github.com/o/r/actions/runs/7', ['github:https://github.com/o/r/actions/runs/7']],
  ['tmux send-keys -t =train:0.1 "python a.py" C-m', '', ['tmux:train']],
  ['tmux new -d -s a; tmux send -ta make Enter', '', ['tmux:a']],
  ['id=$(sbatch --parsable a.sh); echo "job $id, lr 0.1."', 'job 7, lr 0.1.', ['slurm:7']],
  ['sbatch a.sh; wc -l < data.csv', `${RECEIPT}4096`, ['slurm:7']],
  ['ssh login2 sbatch a.sh', RECEIPT, ['hpc/lab:7']],
  ['bsub < a.lsf', 'Job <7> is submitted to queue <normal>.', ['lsf:7']],
  ['qsub -J 1-9 a.pbs', '7[].head.example', ['pbs:7[].head.example']],
  ['tmux new -d -s train "python a.py -s x"', '', ['tmux:train']],
  [`tmux -L x new-session -c /work -ds '训练 1' \\; set remain-on-exit on`, '', ['tmux:训练 1']],
  ['tmux new -dP ./run', '4:', ['tmux:4']],
  [`ssh lab "tmux new -strain -d"`, '', ['lab:train']],
])('reads the ids of %j', (command, output, expected) => {
  expect(findIds(command, output)).toEqual(expected)
})
