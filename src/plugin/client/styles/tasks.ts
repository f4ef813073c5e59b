/** xterm's 16 colours, adjusted for contrast. On a light background the whites are greys. */
const LIGHT_PALETTE =
  '24292f c62828 1a7f37 8a6100 0b5cd5 8b3fc7 0b7285 6e7781 57606a d93636 238636 9a6700 2f6feb a04ddb 0c8599 7d858f'
const DARK_PALETTE =
  '6e7681 ff7b72 4ac26b e3b341 6cb0ff c79bff 4cc9d6 c4cbd3 8b949e ffa198 6fdd8b f2cc60 8cc4ff d9b8ff 70dbe6 ffffff'
const declarePalette = (colors: string): string =>
  colors
    .split(' ')
    .map((color, index) => `--lr-ansi-${index}: #${color};`)
    .join('')

export const tasksCss = /* css */ `
.lr-lines { ${declarePalette(LIGHT_PALETTE)} }
[data-ds-dark-theme] .lr-lines { ${declarePalette(DARK_PALETTE)} }
.lr-summary, .lr-controls { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 16px; }
.lr-summary { flex: 1 1 auto; }
.lr-controls label, .lr-budget { display: flex; align-items: center; gap: 6px; font-variant-numeric: tabular-nums; }
.lr-controls label { cursor: pointer; }
.lr-budget[data-over='true'] { --lr-color: currentColor; color: var(--dsw-alias-state-error-primary); }
.lr-warnings { display: grid; flex: none; gap: 6px; max-height: 30%; padding: 8px 12px 0; overflow-y: auto; }
.lr-warnings:empty { display: none; }

.lr-split { display: grid; flex: 1; grid-template: minmax(0, 1fr) / clamp(280px, 34%, 420px) minmax(0, 1fr); min-height: 0; }
.lr-list { display: flex; flex-direction: column; padding: 8px 4px 8px 12px; overflow-y: auto; }
.lr-list > * { flex: none; }
.lr-list ul { margin: 0; padding: 0; list-style: none; }
.lr-row { margin-bottom: 2px; border-radius: 10px; }
.lr-row:hover, .lr-row[data-selected='true'] { background: var(--dsw-alias-interactive-bg-hover); }
.lr-row > button {
  display: grid;
  grid-template-columns: 14px minmax(0, 1fr);
  align-items: center;
  gap: 1px 8px;
  width: 100%;
  padding: 8px;
  border: 0;
  border-radius: inherit;
  background: none;
  color: inherit;
  font: inherit;
  text-align: start;
  cursor: pointer;
}
.lr-row-label, .lr-row-line, .lr-row-session > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.lr-row-label { font-weight: 500; }
.lr-row-line, .lr-row-title, .lr-row .lr-progress { grid-column: 2; }
.lr-row-title { display: flex; align-items: center; gap: 8px; }
.lr-row-title > .lr-muted { flex: none; margin-left: auto; }
.lr-unseen { flex: none; padding: 0 6px; border-radius: 8px; background: color-mix(in srgb, currentColor 14%, transparent); color: var(--dsw-alias-state-business-primary); font-size: 11px; line-height: 17px; }
.lr-list > p { margin: 8px; text-align: center; }
.lr-undo { position: absolute; bottom: calc(var(--dsh-composer-height, 0px) + 12px); left: 20px; display: flex; align-items: center; gap: 12px; max-width: min(420px, 80%); overflow-wrap: anywhere; }
.lr-undo > button { flex: none; }
.lr-row-line { color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 18px; font-variant-numeric: tabular-nums; }
.lr-row code.lr-row-line { font-size: 11px; color: var(--dsw-alias-label-secondary); }
.lr-row [data-tone='failed'] { color: var(--dsw-alias-state-error-primary); }
.lr-row :is([data-tone='prompt'], [data-tone='hang'], [data-tone='blocked'], [data-tone='stale'], [data-tone='unlisted'], [data-tone='silent']) {
  color: var(--dsw-alias-state-warn-label);
}
.lr-row > .lr-row-session {
  display: flex;
  gap: 4px;
  width: auto;
  max-width: calc(100% - 34px);
  margin: -8px 0 0 26px;
  padding: 2px 4px 6px;
  color: var(--dsw-alias-state-business-primary);
  font-size: 12px;
}
.lr-row > .lr-row-session[data-archived] { color: var(--dsw-alias-label-tertiary); }
button.lr-row-session:hover { text-decoration: underline; }

.lr-progress {
  display: flex;
  flex: none;
  align-items: center;
  gap: 8px;
  color: var(--dsw-alias-label-secondary);
  font: var(--dsw-font-xxs-12);
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.lr-progress > span { flex: 1; height: 4px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
.lr-progress > span > span { display: block; height: 100%; background: var(--dsw-alias-state-business-primary); }
.lr-progress[data-scope='stage'] > span > span { mask: repeating-linear-gradient(90deg, #000 0 6px, #0000 0 9px); }
.lr-progress[data-running='false'] > span > span { background: var(--dsw-alias-label-caption); }

.lr-detail { display: flex; flex-direction: column; gap: 10px; padding: 10px 20px 12px 12px; overflow-y: auto; }
.lr-detail > header { display: flex; flex: none; align-items: center; gap: 8px; min-height: 28px; }
.lr-detail > header > button { flex: none; }
.lr-detail h3 { flex: 1; margin: 0; overflow: hidden; font: var(--dsw-font-s-strong-14); text-overflow: ellipsis; white-space: nowrap; }
.lr-detail > p.lr-muted { margin: 0; }
.lr-detail .lr-command { flex: none; align-items: start; padding: 0 2px 0 12px; }
.lr-detail .lr-command code { flex: 1; max-height: 54px; margin: 5px 0; overflow-y: auto; line-height: 18px; white-space: pre-wrap; overflow-wrap: anywhere; }
.lr-detail .lr-command code:focus { max-height: 40vh; }
.lr-members { display: grid; flex: none; gap: 4px; max-height: 128px; margin: 0; padding: 0; overflow-y: auto; }
.lr-members li { display: flex; flex-wrap: wrap; align-items: center; gap: 4px; }
.lr-members span { margin-right: 4px; }
.lr-members button { min-width: 24px; padding: 0 5px; border: 1px solid var(--dsw-alias-border-l2); border-radius: 6px; background: none; color: inherit; font: var(--dsw-font-xxs-12); cursor: pointer; }
.lr-members button[aria-pressed='true'] { border-color: currentColor; background: color-mix(in srgb, currentColor 14%, transparent); color: var(--dsw-alias-state-business-primary); }
.lr-facts { display: flex; flex-wrap: wrap; gap: 6px 24px; margin: 0; }
.lr-facts dt { color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); }
.lr-facts dd { margin: 0; overflow-wrap: anywhere; font-variant-numeric: tabular-nums; }
.lr-facts :is([data-fact='pattern'], [data-fact='id']) dd { font-family: var(--ds-font-family-code), monospace; font-size: 12px; }
.lr-confirm-label { display: block; max-height: 96px; overflow: auto; overflow-wrap: anywhere; color: var(--dsw-alias-label-secondary); }

.lr-timeline { flex: none; margin: 0; }
.lr-timeline svg { display: block; width: 100%; height: 24px; border-bottom: 1px solid var(--dsw-alias-border-l2); }
.lr-timeline path { fill: var(--dsw-alias-state-business-primary); opacity: 0.5; }
.lr-timeline rect { fill: var(--dsw-alias-state-warn-primary); opacity: 0.16; }
.lr-timeline rect[data-unobserved] { fill: var(--dsw-alias-label-tertiary); }
.lr-timeline span[data-unobserved]::before { content: ''; display: inline-block; width: 8px; height: 8px; margin-right: 4px; background: currentColor; opacity: 0.3; }
.lr-timeline figcaption {
  display: flex;
  justify-content: space-between;
  padding-top: 3px;
  color: var(--dsw-alias-label-tertiary);
  font: var(--dsw-font-xxxs-11);
}

.lr-screen, .lr-no-output { border-radius: 12px; background: var(--dsw-alias-markdown-code-block); }
.lr-no-output { margin: 0; padding: 24px; color: var(--dsw-alias-label-tertiary); text-align: center; }
.lr-screen { display: flex; flex: 1 0 160px; flex-direction: column; min-height: 0; }
.lr-screen-bar { display: flex; align-items: center; gap: 4px; padding: 6px 6px 4px 14px; white-space: nowrap; }
.lr-screen-bar .lr-find { box-sizing: border-box; width: clamp(100px, 30%, 180px); height: 26px; }
.lr-screen-bar .lr-find input { font-size: 12px; }
.lr-screen-bar .lr-find input::placeholder { color: var(--dsw-alias-label-tertiary); }
.lr-screen-bar .lr-follow { margin-left: -10px; color: var(--dsw-alias-state-business-primary); }
.lr-screen > p { margin: 0; padding: 0 14px 4px; }
.lr-gap { display: flex; align-items: center; gap: 8px; color: var(--dsw-alias-state-warn-label); font: var(--dsw-font-xxs-12); }
.lr-gap::before, .lr-gap::after { content: ''; flex: 1; border-top: 1px dashed; }
.lr-lines {
  position: relative;
  flex: 1 1 0;
  padding: 0 14px 10px;
  overflow-y: auto;
  border-radius: 0 0 12px 12px;
  font: 12px/18px var(--ds-font-family-code), monospace;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lr-lines[data-following='true'] { overflow-anchor: none; }
/* A flood replaces every line each second. The last blocks always have their true height, so the end is exact. */
.lr-lines[data-finding='false'] > div:nth-last-child(n + 4) { content-visibility: auto; contain-intrinsic-height: auto 900px; }
.lr-lines mark { border-radius: 2px; background: color-mix(in srgb, var(--dsw-alias-state-warn-primary) 28%, transparent); color: inherit; }
.lr-lines mark[data-current='true'] { background: var(--dsw-alias-state-warn-primary); color: #000; }

@container (max-width: 660px) {
  .lr-split { display: block; overflow-y: auto; }
  .lr-list { max-height: 168px; padding-right: 12px; border-bottom: 1px solid var(--dsw-alias-border-l1); }
  .lr-detail { padding-left: 20px; overflow: visible; }
  .lr-screen { flex-basis: 260px; }
}
`
