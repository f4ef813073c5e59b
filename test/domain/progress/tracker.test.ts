import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { createTranscript, getOutputFacts, writeOutput } from '../../../src/domain/output/transcript.ts'
import { describeProgress } from '../../../src/domain/progress/messages.ts'
import { parseProgressGroups, validateProgressGroups } from '../../../src/domain/progress/report.ts'
import { emptyTracker, getProgress, observeReport, type Tracker } from '../../../src/domain/progress/tracker.ts'
import { observeLines, readRecordings, scoreRecording } from '../../support/progress-recordings.ts'
import { renderWithScreen } from '../../support/terminals.ts'

const SECOND = 1000

const getProgressAt = (tracker: Tracker, now: number) => getProgress(tracker, now, now)

/** Each view is one observation of the screen, a second after the last. */
const observeViews = (views: ReadonlyArray<string>, stepMs = SECOND, from: Tracker = emptyTracker): Tracker =>
  views.reduce((tracker, view, index) => observeLines(tracker, view.split('\n'), index * stepMs), from)
const getProgressAfter = (...views: string[]) => getProgressAt(observeViews(views), (views.length - 1) * SECOND)
const getPercentAfter = (...views: string[]) => getProgressAfter(...views)?.percent

const formatBar = (name: string, done: number, total: number) =>
  `${name}: ${Math.round((100 * done) / total)}%|███   | ${done}/${total} [00:01<00:02, 9.9it/s]`
const PRINTED_ETA = { etaMs: 2000, etaSource: 'program' }
const formatFrames = (...percents: number[]) => percents.map((percent) => `Progress: ${percent}%`)

describe('recordings', () => {
  const recordings = readRecordings().filter(({ set }) => set === 'tuned')
  // The reader would have to guess what these numbers count.
  const unread = [
    'vitest',
    'catboost',
    'sklearn-grid',
    'fastqc',
    'muscle',
    'scrub',
    'hadoop',
    'lammps',
    'mrbayes',
    'ffmpeg-duration',
    'alphafold-colab',
    'planetiler',
    'diamond',
    'hive-tez',
    'json-progress-field',
    'madgraph-jobs',
    'mmaction-json',
    'nix-build',
    'pgbackrest',
    'stylegan',
    'unreal-cook',
    'xgboost-announced',
  ]
  // These print the ETA above the figure, without a label, or in whole minutes, which the reader counts down.
  const unusedEtas = ['hashcat', 'nerfstudio', 'r-cli', 'svt-av1']
  // The text does not show that `3/5` is a last index, that `3/30` counts from zero, or that `3/14` is a date.
  const misread = ['lightning-rich', 'swin', 'git-blame-dates']

  it.each(recordings.filter(({ name }) => !misread.includes(name)))(
    '$name is read correctly, or not at all',
    (recording) => {
      const { verdict, hasPrintedEta = true, last } = scoreRecording(recording)
      const expected = unread.includes(recording.name) ? 'missed' : recording.percent === null ? 'silent' : 'found'
      expect({ verdict, hasPrintedEta }, JSON.stringify(last)).toEqual({
        verdict: expected,
        hasPrintedEta: !unusedEtas.includes(recording.name),
      })
    },
  )

  // Its `Epoch 3/5` names the last index of six epochs, and looks like a loop of five.
  it('lightning-rich is read correctly once its total is announced', () => {
    const recording = recordings.find(({ name }) => name === 'lightning-rich')!
    expect(scoreRecording({ ...recording, events: [[0, 'max_epochs=6\r\n'], ...recording.events] }).verdict).toBe(
      'found',
    )
  })
})

describe('one line', () => {
  it.each([
    ['[300/800] Building CXX object a.o', 37.5],
    ['[ 45%] Building C object a.o', 45],
    ['2026-03-10 12:00:01 [INFO] [3/4] Linking', 75],
    ['tests/test_a.py ......F..    [ 45%]', 45],
    ['Epoch 3/10', 30],
    ['Epoch 3/10 - loss: 0.31 - accuracy: 91%', 30],
    ['Epoch [3/10], Step [300/600], Loss: 0.41', 25],
    ['step 1,500/6,000 | acc 93% | ETA 2h', 25],
    ['Step 3/12 : RUN make', 25],
    ['#8 [builder 3/6] RUN make', 50],
    ['a1b2c3d4e5f6: Downloading [=====>     ]  512kB/2.048MB', 25],
    ['#5 sha256:0a1b2c 10.5MB / 42MB 0.3s', 25],
    ['Downloading 45,5 %', 45.5],
    ['45% complete', 45],
    ['Info : [ 45%] Meshing surface 2', 45],
    ['a.tif: 0...10...20...30..', 30],
    ['25%... 50%... 75%...', 75],
    ['45 percent done', 45],
    ['level=info progress=45%', 45],
    ['level=info progress=0.45', 45],
    ['Total steps: 800 | Completed: 200', 25],
    ['200 done, 600 left', 25],
    ['{"epoch": "3/10", "iter": "50/100"}', 25],
    ['Processed 01:00/04:00', 25],
    ['2026-03-10 12:00:01 app.worker INFO: [3/4] Linking', 75],
    ['[3/4] fetched (retries: 0)', 75],
    ['<=====--------> 45% EXECUTING [3s]', 45],
    ['part a 45%, 12 seconds left', 45],
    ['[3/10] Load model', 30],
    ['Computing accuracy:  40%|████      | 4/10 [00:01<00:02, 3it/s]', 40],
    ['acc=91%:  40%|████      | 4/10 [00:01<00:02, 3it/s]', 40],
    [' 469/1876 ━━━━━━━━━━━━━━━━━━━━ 3s 2ms/step - accuracy: 0.91 - loss: 0.3', 25],
    ['Processed 30 of 120 files, CPU 93%', 25],
    ['下载进度：４５％', 45],
    ['进度：37%', 37],
    ['第 3/10 轮', 30],
    ['第３／１０轮', 30],
    ['第3轮/共10轮', 30],
    ['第 3 轮，共 10 轮', 30],
    ['已完成 30 个文件（共 120 个）', 25],
    ['接收对象中:  50% (31/62), 1.37 MiB | 500.00 KiB/s', 50],
  ])('%j is %d%%', (line, percent) => {
    expect(getPercentAfter(line)).toBe(percent)
  })

  it.each([
    'CPU #%',
    'GPU0 util: #% mem #/100',
    'Mem [||||||||||      ] #%',
    'disk  ████████░░░░ #%',
    'TOTAL      800    200    #%',
    'coverage: #% of statements',
    'Statements   : #% ( #/100 )',
    'Test set: Accuracy: #/100 (#%)',
    'Evaluating: val_acc #%',
    '准确率：#%',
    '正在运行，内存占用 #%',
    'WARNING: /var is #% full',
    'Retrying (#/20)',
    'attempt # of 20',
    '[03/#] backup ok',
    '| #%   45C    P2   100W / 250W |  #MiB / 11264MiB |     #%   Default |',
    'Scaling to #%',
    'ready in #...2...1...',
    'quantiles 0% 25% 50% 75% #',
    'Sampling #% of requests',
    'Players online: #/20',
    '[#/20] Download failed, retrying',
    '100 packets transmitted, #% packet loss',
    '#/12/2026 started',
    '#/28 09:00 backup ok',
    'GET /page/#/20 200',
    'GET /a#%20b',
    'route 10.0.0.#/24 added',
    'HTTP/1.#/2 client v1.#/20',
    'app   #% 1#MiB / 2GiB',
    'web-1 #/12 Running',
    'members #/12',
    'Heating bed, power #%',
    'Tuning: gain #%',
    'killed #/20 mutants',
    'Coverage: edges #/20 (#%)',
    'health check failed (#/20)',
    'EarlyStopping counter: # out of 20',
    '#/12 nodes are ready',
    'Starting: #/12 pods ready',
    '#/12 个就绪',
  ])('%j is no progress, even if it rises', (template) => {
    const lines = [7, 8, 9, 10, 11].map((n) => template.replaceAll('#', String(n)))
    expect(getProgressAfter(...lines)).toBeUndefined()
  })

  it.each(['\r', '\x1b[H'])('gives a percentage after 10,000 frames that start with %j', (home) => {
    const lines = renderWithScreen(Array.from({ length: 10_000 }, (_, n) => `${home}copying ${Math.floor(n / 200)}%`))
    expect(getPercentAfter(lines.join('\n'))).toBe(49)
  })
})

describe('a bare figure', () => {
  it('counts once it has risen twice, between observations or within one', () => {
    expect(getPercentAfter('shard 1/8', 'shard 2/8')).toBeUndefined()
    expect(getPercentAfter('shard 1/8', 'shard 2/8', 'shard 4/8')).toBe(50)
    expect(getPercentAfter(' 10%\n 20%\n 30%')).toBe(30)
  })

  it.each(['Running test #/8', '#/8 files', 'resize (#/8)', '第 #/8 页'])(
    'counts in %j, which describes work',
    (line) => {
      expect(getPercentAfter(...['1', '2', '4'].map((n) => line.replace('#', n)))).toBe(50)
    },
  )

  it('counts after a file name when it is redrawn, and not when it is listed', () => {
    const lines = ['a1.wav: 10%', 'a1.wav: 20%', 'a1.wav: 30%']
    expect([getPercentAfter(...lines), getPercentAfter(lines.join('\n'))]).toEqual([30, undefined])
  })

  it('counts beside a plain bar once that has moved, and never in a chart', () => {
    const bars = [10, 20, 30].map((n) => `[###         ] ${n}%`)
    const names = ['src', 'test', 'lib']
    expect([getPercentAfter(bars[0]!), getPercentAfter(...bars)]).toEqual([undefined, 30])
    expect(getPercentAfter(bars.map((one, n) => `${names[n]} ${one}`).join('\n'))).toBeUndefined()
    expect(getPercentAfter(bars.map((one, n) => `${one} ${names[n]}`).join('\n'))).toBeUndefined()
  })

  it('counts with no word for it once it has risen five times in place', () => {
    const lines = [1, 2, 4, 8, 16, 32].map((n) => `Total: ${n}%`)
    expect([getPercentAfter(...lines.slice(0, -1)), getPercentAfter(...lines)]).toEqual([undefined, 32])
    expect(getPercentAfter(lines.join('\n'))).toBeUndefined()
    expect(getPercentAfter(...lines.map((line) => `${line}\nEnd of report`))).toBeUndefined()
  })

  it('counts with no word for it in a list only if it goes in even steps', () => {
    const listed = (...counts: number[]) => counts.map((n) => `seed ${n}/40`).join('\n')
    expect(getPercentAfter(listed(5, 10, 15, 20, 25, 30))).toBe(75)
    expect(getPercentAfter(listed(5, 9, 15, 16, 25, 30))).toBeUndefined()
  })

  it('counts beside the name of each item in turn', () => {
    expect(getPercentAfter(...['add', 'sub', 'mul', 'div', 'mod', 'pow'].map((name, n) => `${name}    ${n}/10`))).toBe(
      50,
    )
  })

  it.each(['4445 (11%) failed', 'parse  45% ████████ 1.2s', '12:00:01 north ████████ 45%', 'TOTAL ████████░░ 85%'])(
    'does not count in %j, a line of a summary',
    (line) => expect(getPercentAfter(line, line, line)).toBeUndefined(),
  )

  it('does not count in a list of reports, which set other measures beside it', () => {
    const reports = [1, 2, 3, 4, 5, 6, 7].map((n) => `store: ${n}/20 files (3% stale), 70/80 blocks`)
    expect(getPercentAfter(reports.join('\n'))).toBeUndefined()
  })

  it('counts when workers report out of order, and never goes back', () => {
    expect(getPercentAfter(...[10, 12, 11, 14, 13].map((n) => `task ${n}/100`))).toBe(14)
  })

  it('counts although another candidate is printed after it', () => {
    expect(getPercentAfter(...[1, 2, 4].map((n) => `shard ${n}/8\nitem ${50 - n}/60`))).toBe(50)
  })

  it('counts beside a throughput or an elapsed time', () => {
    expect(getPercentAfter([3, 7, 20].map((n) => `vectors ${n}/40, 12 it/s`).join('\n'))).toBe(50)
  })

  it('does not count when it goes up and down', () => {
    expect(getPercentAfter(...[3, 1, 2, 4, 5].map((n) => `task ${n}/8`))).toBeUndefined()
    expect(getPercentAfter(...[1, 2, 3, 2].map((n) => `task ${n}/8`))).toBeUndefined()
  })
})

describe('several displays', () => {
  it('fills in an outer bar from the one inside it', () => {
    expect(getProgressAfter(`${formatBar('runs', 1, 4)}\n${formatBar('items', 50, 100)}`)).toEqual({
      percent: 37.5,
      stage: 'runs',
      ...PRINTED_ETA,
    })
  })

  it('takes neither a finished bar nor an old frame for an outer bar', () => {
    expect(getPercentAfter(`${formatBar('load', 4, 4)}\n${formatBar('fit', 1, 10)}\n${formatBar('fit', 2, 10)}`)).toBe(
      20,
    )
  })

  it('remembers an epoch that has scrolled away, and does not fall back for validation', () => {
    const start = ['Epoch 3/10', formatBar('train', 50, 100)]
    expect(getProgressAfter(...start)).toEqual({ percent: 25, stage: 'Epoch 3/10' })
    expect(getPercentAfter(...start, formatBar('train', 100, 100), formatBar('validate', 1, 10))).toBe(30)
    expect(getPercentAfter(...start, `${formatBar('train', 100, 100)}\nEpoch 4/10`)).toBe(30)
  })

  it('takes an epoch named with its results as ended', () => {
    expect(getPercentAfter(`Epoch 3/10 loss 0.31\n${formatBar('train', 50, 100)}`)).toBe(35)
  })

  it('holds the end of the last epoch over repeated observations, until other work begins', () => {
    const ended = ['Epoch 10/10', formatBar('train', 100, 100), formatBar('train', 100, 100)]
    expect(getProgressAfter(...ended)).toEqual({ percent: 100, stage: 'Epoch 10/10' })
    expect(getProgressAfter(...ended, formatBar('export', 1, 4))).toEqual({
      percent: 25,
      stage: 'export',
      ...PRINTED_ETA,
    })
  })

  it.each([
    ['Epoch 999999999999999/999999999999999\n0% ETA', '88% 00:01<00:02'],
    ['Epoch 2/2 loss 0.3\nETA 0%', ''],
  ])('says the same at a second observation, as %j scrolls away', (first, second) => {
    const once = observeViews([first, second])
    expect(getProgressAt(observeLines(once, second.split('\n'), SECOND), SECOND)).toEqual(getProgressAt(once, SECOND))
  })

  it('handles epochs that count from zero', () => {
    expect(getPercentAfter('Epoch 0/10', `Epoch 1/10\n${formatBar('train', 50, 100)}`)).toBe(15)
  })

  it('adds up the layers of an image', () => {
    const layers = ['aaaaaaaaaaaa: Downloading [=>  ] 10MB/80MB', 'bbbbbbbbbbbb: Downloading [==> ] 15MB/20MB']
    expect(getPercentAfter(layers.join('\n'))).toBe(25)
  })

  it('forgets a finished bar once other output follows', () => {
    expect(getPercentAfter(formatBar('fetch', 4, 4))).toBe(100)
    expect(
      getPercentAfter(formatBar('fetch', 3, 4), `${formatBar('fetch', 4, 4)}\nStarting the server`),
    ).toBeUndefined()
  })

  it('keeps an unfinished display for a while after it scrolls away', () => {
    const tracker = observeViews(['[3/10] Linking', 'warning: unused'])
    expect(getProgressAt(tracker, 30 * SECOND)).toEqual({ percent: 30 })
    expect(getProgressAt(tracker, 300 * SECOND)).toBeUndefined()
  })
})

describe('the time left', () => {
  it('needs two steps over two seconds', () => {
    expect(getProgressAfter(...formatFrames(10, 20))).toEqual({ percent: 20 })
    expect(getProgressAt(observeViews(formatFrames(10, 20, 30, 40), 100), 300)).toEqual({ percent: 40 })
    expect(getProgressAfter(...formatFrames(10, 20, 30))).toEqual({
      percent: 30,
      percentPerMinute: 600,
      etaMs: 7000,
      etaSource: 'estimate',
    })
  })

  it('follows the recent rate', () => {
    const slowing = formatFrames(0, 20, 40, 41, 42, 43, 44, 45, 46, 47)
    expect(getProgressAt(observeViews(slowing, 10 * SECOND), 90 * SECOND)).toMatchObject({ etaMs: 530 * SECOND })
  })

  it('counts down between steps, and is withdrawn in a stall', () => {
    const tracker = observeViews(formatFrames(1, 2, 3), 60 * SECOND)
    expect(getProgressAt(tracker, 150 * SECOND)?.etaMs).toBe((97 * 60 - 30) * SECOND)
    expect(getProgressAt(tracker, 600 * SECOND)).toEqual({ percent: 3 })
  })

  it('starts a new estimate when the bar restarts or the clock goes back', () => {
    expect(getProgressAfter(...formatFrames(70, 80, 90, 5))).toEqual({ stagePercent: 5 })
    const tracker = observeLines(observeViews(formatFrames(10, 20, 30)), formatFrames(40), -3600 * SECOND)
    expect(getProgressAt(tracker, -3600 * SECOND)).toEqual({ percent: 40 })
  })

  it('survives a total that grows, and is not carried from one counter to another', () => {
    expect(getProgressAfter('[100/1000] cc', '[200/1010] cc', '[300/1020] cc')).toHaveProperty('etaMs')
    expect(getProgressAfter('[1/10] fetch', '[2/10] build', '[300/800] cc')).toEqual({ percent: 37.5 })
  })

  it('is right for any steady rate, from a bounded state', async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 30, max: 400 }), fc.integer({ min: 100, max: 600_000 }), (steps, stepMs) => {
        const tracker = observeViews(
          Array.from({ length: steps + 1 }, (_, n) => `[${n}/1000] cc`),
          stepMs,
        )
        expect(getProgressAt(tracker, steps * stepMs)?.etaMs).toBeCloseTo((1000 - steps) * stepMs, -1)
        expect(JSON.stringify(tracker).length).toBeLessThan(4000)
      }),
      { numRuns: 30 },
    )
  })
})

describe('a task’s own report', () => {
  it('wins over the screen', () => {
    const tracker = observeViews(
      formatFrames(80),
      SECOND,
      observeReport(emptyTracker, { percent: 37, message: 'part 2' }, 0),
    )
    expect(getProgressAt(tracker, 0)).toEqual({ percent: 37, message: 'part 2' })
  })

  it('may give only a stage, and leave the percentage to the screen', () => {
    const tracker = observeReport(observeViews([formatBar('items', 1, 4)]), { stage: 'build' }, 0)
    expect(getProgressAt(tracker, 0)).toEqual({ percent: 25, stage: 'build', ...PRINTED_ETA })
  })

  it('is kept in range', () => {
    expect(getProgressAt(observeReport(emptyTracker, { percent: 250 }, 0), 0)).toEqual({ percent: 100 })
    expect(getProgressAt(observeReport(emptyTracker, { percent: Number.NaN }, 0), 0)).toBeUndefined()
  })
})

/** Writes each frame to a transcript, `stepMs` after the last, and returns the progress after each. */
function replayFrames(frames: ReadonlyArray<string>, stepMs = SECOND) {
  const transcript = createTranscript(0)
  return frames.map((text, index) => {
    writeOutput(transcript, { text, channel: 'stdout' }, index * stepMs)
    return getOutputFacts(transcript, index * stepMs, (time) => time).progress
  })
}
const replayLines = (lines: ReadonlyArray<string>, stepMs = SECOND) =>
  replayFrames(
    lines.map((line) => `${line}\n`),
    stepMs,
  ).at(-1)
const range = (start: number, end: number, step = 1) =>
  Array.from({ length: Math.floor((end - start) / step) + 1 }, (_, index) => start + index * step)

describe('scope', () => {
  it.each([
    ['a named stage', ['Phase mapping: 80% done']],
    ['a bare epoch', ['Epoch 3', formatBar('train', 80, 100)]],
    ['an epoch in the label', [formatBar('Epoch 3', 80, 100)]],
    ['a stage', ['[Stage 0:=============>      (160 + 8) / 200]']],
    ['a count that may be an outer loop', ['[2/10] build', formatBar('compile', 80, 100)]],
    ['a count above a download', ['[2/10] build', 'Progress (1): 80/100 kB']],
    ['a restart', [formatBar('train', 100, 100), formatBar('train', 80, 100)]],
    ['a bar of the same name and another size', [formatBar('part 1', 30, 30), formatBar('part 2', 40, 50)]],
  ])('is the stage after %s', (_, lines) => {
    const progress = replayLines(lines)
    expect(progress).toMatchObject({ stagePercent: 80 })
    expect([progress?.percent, progress?.etaMs]).toEqual([undefined, undefined])
  })

  it('is named in the description, with the origin of the ETA', () => {
    expect(describeProgress(replayLines([formatBar('Epoch 3', 80, 100)])!, true)).toBe(
      'stage progress 80% (stage ETA 2s as printed by the program), stage "Epoch 3"',
    )
    expect(describeProgress(replayLines(formatFrames(10, 20, 30))!, true)).toBe('progress 30% (600%/min, ETA 7s)')
    expect(describeProgress(replayLines(formatFrames(10, 20, 30))!, false)).toBe('progress 30%')
  })

  it('is the run for a count that continues across epochs', () => {
    expect(replayLines(['epoch 1 step 100/1000', 'epoch 2 step 200/1000'])).toEqual({ percent: 20 })
    expect(replayLines(['Epoch 1/4 step 200/1000', 'Epoch 2/4 step 300/1000'])).toEqual({ percent: 30 })
  })

  it('is the run for a bar beside records of metrics that name the epoch', () => {
    const lines = [formatBar('train', 25, 100), "{'eval_loss': 0.4, 'epoch': 1}", formatBar('train', 30, 100)]
    expect(replayLines(lines)).toMatchObject({ percent: 30 })
  })

  it('stays with an unfinished bar while a short one runs beside it', () => {
    const lines = [...[10, 20, 30].map((done) => formatBar('train', done, 100)), 'saving', formatBar('eval', 9, 10)]
    expect(replayLines(lines)).toMatchObject({ percent: 30 })
  })
})

describe('combined levels', () => {
  it.each([
    [25, ['Training for 10 epochs', formatBar('Epoch 3', 50, 100)]],
    [25, ['max_epochs=10', formatBar('Epoch 0', 50, 100), formatBar('Epoch 2', 50, 100)]],
    [15, ['Epoch 0/9', 'Epoch 1/9', formatBar('train', 50, 100)]],
    [25, ['共训练 10 轮', formatBar('第 3 轮', 50, 100)]],
    [25, [formatBar('     3/10   3.41G   1.9   640', 40, 80)]],
    [25, ['Fold 2/5', 'Epoch 3/10', formatBar('train', 50, 100)]],
    [40, ['Fold 2/5', 'Epoch 10/10', formatBar('train', 100, 100), 'Fold 3/5']],
    [37.5, ['Stage 2/4: meshing', 'Progress: 50%']],
    [37.5, ['[1/4] a.bin', formatBar('copy', 100, 100), '[2/4] b.bin', formatBar('copy', 50, 100)]],
    [40, ['500000 steps,   1000.0 ps.', 'step 100000', 'step 200000']],
    [40, ["{'max_iters': 5_000, 'warmup_iters': 100}", 'iter 1000: loss 2.1', 'iter 2000: loss 1.9']],
    [25, ['[3/10][50/100] Loss_D: 0.4']],
    [25, [formatBar('Ep 3/10', 50, 100)]],
    [10, ['Number of time steps: 2000', 'Time step 100', 'iteration 1', 'Time step 200', 'iteration 1', 'iteration 2']],
    [20, ['Found 200 files', ...[10, 20, 30, 40].map((n) => `processed ${n} files`)]],
    [20, ['Running 20 tests', ...[1, 2, 3, 4].map((n) => `  ✓ ${n} adds an item`)]],
    [20, ['end time: 2.0', ...[1, 2, 3, 4].map((n) => `t = 0.${n}`)]],
    [30, ['Overall: 30% ETA 1:00', 'Epoch 1/2', formatBar('train', 90, 100)]],
    [30, ['Epochs: 10', 'epoch 2 loss 0.4', 'epoch 3 loss 0.3']],
  ])('give %d percent for %j', (percent, lines) => {
    expect(replayLines(lines)?.percent).toBe(percent)
  })

  it.each([
    'saving every 500 steps',
    'warmup_steps=500',
    'eval steps: 500',
    'stopping if there is no improvement for 500 steps',
    'max_steps=150',
  ])('do not take %j for the total', (line) => {
    expect(replayLines([line, 'step 100', 'step 200'])).toBeUndefined()
  })

  it('do not pair a total of items with the sizes of batches', () => {
    expect(
      replayLines(['Found 200 files', ...[10, 20, 15, 30, 40, 50].map((n) => `processed ${n} files`)]),
    ).toBeUndefined()
  })

  it('take no earlier epoch of a timestamped log for a restart', () => {
    const frames = range(1, 5).map((epoch) => `12:00:${epoch}0 Epoch ${epoch}/10\n12:00:${epoch}1 saving\n`)
    expect(replayFrames(frames, 10 * SECOND).at(-1)).toMatchObject({ percent: 50 })
  })

  it('use an announcement and an epoch that scrolled away between two observations', () => {
    const noise = 'some warning\n'.repeat(300)
    const output = `${noise}num_epochs: 10\n${noise}Epoch 0\n${noise}Epoch 2\n${noise}${formatBar('train', 50, 100)}`
    expect(replayFrames([output]).at(-1)?.percent).toBe(25)
  })

  it('follow any two nested loops, counted from zero or one, and estimate the whole run', async () => {
    const counts = fc.integer({ min: 2, max: 8 }).filter((count) => count % 5 !== 4)
    await fc.assert(
      fc.property(
        counts,
        fc.integer({ min: 3, max: 12 }),
        fc.nat(1),
        fc.boolean(),
        (epochs, steps, base, isAnnounced) => {
          const frames = range(0, epochs * steps - 2).map((index) => {
            const epoch = `Epoch ${Math.floor(index / steps) + base}${isAnnounced ? '' : `/${epochs}`}`
            const header = index === 0 && isAnnounced ? `Training for ${epochs} epochs\n` : ''
            return `${header}\r${formatBar(epoch, (index % steps) + 1, steps)}${(index + 1) % steps === 0 ? '\n' : ''}`
          })
          for (const [index, progress] of replayFrames(frames).entries()) {
            expect(progress?.percent).toBeCloseTo((100 * (index + 1)) / (epochs * steps), 0)
            if (index >= 2) expect(progress?.etaMs).toBeCloseTo((epochs * steps - index - 1) * SECOND, -1)
          }
        },
      ),
      { numRuns: 40 },
    )
  })
})

describe('the ETA that a program prints', () => {
  it.each([
    ['eta: 1 day, 11:40:10', 128_410],
    ['ETA 00:04', 4],
    ['eta 1h20m', 4800],
    ['[eta 02m:05s]', 125],
    ['ETA 00h01m07s', 67],
    ['(~7 seconds remaining)', 7],
    ['remaining time: 2.5 hours', 9000],
    ['in 80s, 170s to go', 170],
    ['time to finish: 1 hour, 2 minutes and 3 seconds', 3723],
    ['[00:30<1:00:50, 1.0it/s]', 3650],
    ['预计剩余时间：1小时5分钟', 3900],
  ])('is read from %j, and takes precedence', (text, seconds) => {
    const lines = [1450, 1500, 1550].map((done) => `Iter [${done}/3000] ${text} time: 0.4s`)
    expect(replayLines(lines)).toMatchObject({ percent: 51.6, etaMs: seconds * SECOND, etaSource: 'program' })
  })

  it('may follow on the next line', () => {
    const lines = ['Completed : 25000 ( 5.0%)', 'Estimated time remaining:   3.5 hours.']
    expect(replayLines(lines)).toEqual({ percent: 5, etaMs: 12_600_000, etaSource: 'program' })
  })

  it('belongs to the run or to the stage, whichever its length fits', () => {
    const formatLines = (getEta: (done: number) => string) =>
      range(100, 400, 100).map((done) => `Epoch: [3] [${done}/800] eta: ${getEta(done)} loss: 0.4`)
    expect(replayLines(formatLines(() => '5:00:00'))).toMatchObject({ stagePercent: 50, etaMs: 18_000_000 })
    const perEpoch = replayLines(formatLines((done) => `0:00:0${(800 - done) / 100}`))
    expect([perEpoch?.etaMs, perEpoch?.stageEtaMs]).toEqual([undefined, 4000])
  })

  it('is given without a percentage beside a bare step count', () => {
    const lines = ['eta: 2:00:10  iter: 19  loss: 0.9', 'eta: 2:00:00  iter: 39  loss: 0.8']
    expect(replayLines(lines)).toEqual({ etaMs: 7_200_000, etaSource: 'program' })
    expect(replayLines(['lease: 40s remaining', 'lease: 30s remaining'])).toBeUndefined()
  })

  it('is taken from a finish time only if that agrees with the rate, since the time zone is unknown', () => {
    const tracker = observeViews(
      [10, 20, 30].map((percent) => `${percent}% done, will finish Mon Mar  2 11:20:40 2026`),
    )
    const finishAt = new Date(2026, 2, 2, 11, 20, 40).getTime()
    expect(getProgress(tracker, 2000, finishAt - 8000)).toMatchObject({ etaMs: 8000, etaSource: 'program' })
    expect(getProgress(tracker, 2000, finishAt - 3_608_000)).toMatchObject({ etaMs: 7000, etaSource: 'estimate' })
  })

  it('counts down, and is withdrawn in a stall even if it is still printed', () => {
    const lines = [1, 2, ...Array.from({ length: 15 }, () => 3)].map(
      (done, index) => `[${done}/100] eta ${900 + index}s`,
    )
    expect(getProgressAt(observeViews(lines.slice(0, 3)), 5000)?.etaMs).toBe(899_000)
    expect(replayLines(lines)).toEqual({ percent: 3 })
  })
})

describe('a gauge that rises', () => {
  it('is no progress when it is redrawn under an unknown label', () => {
    expect(replayFrames(range(1, 12).map((value) => `\rSM ${5 * value}%`)).at(-1)).toBeUndefined()
  })

  it.each([
    'iter #0: loss 1.9, time 310ms, mfu #.00%',
    'Training step #, overlap #%, eta 2h',
    'Evaluating wer=#%',
    'Running kernel, occupancy: #%',
    'tank #%',
    'Training: success #%',
  ])('is no progress in %j', (template) => {
    const frames = range(11, 22).map((value) => `${template.replaceAll('#', String(value))}\n`)
    const percents = replayFrames(frames).map((progress) => progress?.percent ?? progress?.stagePercent)
    expect(new Set(percents)).toEqual(new Set([undefined]))
  })
})

describe('a slow job', () => {
  const MINUTE = 60 * SECOND

  it('has an ETA from one step every ten minutes, with other output in between', () => {
    const frames = range(0, 20).map((minute) => (minute % 10 ? 'solving\n'.repeat(30) : `step ${1 + minute / 10}/50\n`))
    expect(replayFrames(frames, MINUTE).at(-1)).toMatchObject({ percent: 6, etaMs: 470 * MINUTE })
  })

  it('has a rate that includes its periodic pauses', () => {
    // Five minutes of work, then five of checkpointing.
    const frames = range(0, 123).map((minute) => `\rstep ${5 * Math.floor(minute / 10) + Math.min(5, minute % 10)}/120`)
    expect((replayFrames(frames, MINUTE).at(-1)?.etaMs ?? 0) / MINUTE / 117).toBeCloseTo(1, 0.8)
  })

  it.each([
    (time: Date) => `${time.toISOString().replace('T', ' ').slice(0, 19)},123 INFO`,
    (time: Date) => `[${time.toISOString().slice(11, 19)}]`,
    (time: Date) => `I0302 ${time.toISOString().slice(11, 23)} 412 train.py:80]`,
  ])('has an ETA at once when it is opened late, from its timestamps across midnight (%#)', (formatTime) => {
    const lines = range(1, 40).map(
      (step) => `${formatTime(new Date(Date.UTC(2026, 2, 2, 20, 10 * step)))} step ${step}/100`,
    )
    const tracker = observeLines(emptyTracker, lines, 0)
    expect(getProgressAt(tracker, 4 * MINUTE)).toMatchObject({ percent: 40, etaMs: 596 * MINUTE })
    expect(getProgressAt(tracker, 120 * MINUTE)).toEqual({ percent: 40 })
  })
})

describe('the groups of a progress pattern', () => {
  const report = (...matches: Array<Record<string, string>>) =>
    getProgressAt(
      matches.reduce((tracker, groups) => observeReport(tracker, parseProgressGroups(groups) ?? {}, 0), emptyTracker),
      0,
    )

  it('give a percentage, also from separate lines and with units', () => {
    expect(report({ current: '1,500', total: '6e3' })).toEqual({ percent: 25 })
    expect(report({ total: '2 GiB' }, { current: '５１２ MiB' })).toEqual({ percent: 25 })
    expect(report({ percent: '12,5%' })).toEqual({ percent: 12.5 })
    expect(report({ current: 'abc', total: '10' }, { current: '1', total: '0' })).toBeUndefined()
  })

  it('describe a stage once the count has restarted', () => {
    expect(report({ current: '9', total: '10' }, { current: '2' })).toEqual({ stagePercent: 20 })
  })

  it('must be able to give a percentage', () => {
    expect(validateProgressGroups(['current'])).toContain('current and total')
    expect([validateProgressGroups(['total', 'current']), validateProgressGroups(['percent'])]).toEqual([
      undefined,
      undefined,
    ])
  })
})

describe('the first inner count of an epoch', () => {
  it('counts at once, although it is complete and other output follows it', () => {
    expect(getPercentAfter('Epoch 0/2', 'iter 2 GiB/2 GiB\n')).toBe(50)
  })
})

describe('observing the same lines again', () => {
  it.each([
    ['plain counts whose totals grow', ['0/6', 'eta: 1 day, |████░░░░|', '0/11\n0/20']],
    ['new work after the last iteration', ['loss Fold 45/45', '0/2\na1b2c3d4e5f6: Downloading 0%']],
  ])('changes nothing for %s', (_, views) => {
    expect(getProgressAfter(...views, views.at(-1))).toEqual(getProgressAfter(...views))
  })
})
