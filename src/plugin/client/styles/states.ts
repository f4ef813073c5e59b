/** A mask: `cutOut` is stroked out of `shape`. */
const createMask = (shape: string, cutOut = ''): string =>
  `url("data:image/svg+xml,${encodeURIComponent(
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 14 14" stroke-linecap="round" stroke-linejoin="round"><mask id="m"><g fill="#fff">${shape}</g><path d="${cutOut}" fill="none" stroke="#000" stroke-width="1.4"/></mask><rect width="14" height="14" mask="url(#m)"/></svg>`,
  )}")`

const DISC = '<circle cx="7" cy="7" r="6"/>'
const RING = '<circle cx="7" cy="7" r="5.4" fill="none" stroke="#fff" stroke-width="1.2"/>'
const TRIANGLE = '<path d="M7 2 12.6 11.8H1.4z" stroke="#fff" stroke-width="1.6"/>'
const OCTAGON = '<path d="M4.7 1.5h4.6l3.2 3.2v4.6l-3.2 3.2H4.7L1.5 9.3V4.7z" stroke="#fff"/>'
const createStroke = (path: string): string => `<path d="${path}" fill="none" stroke="#fff" stroke-width="1.2"/>`

/** Each state has a shape as well as a colour. The sidebar's colours are those that dsh-job-watch's users know. */
export const statesCss = /* css */ `
.lr-state {
  display: inline-block;
  flex: none;
  width: 14px;
  height: 14px;
  background: var(--lr-color, var(--dsw-alias-label-tertiary));
  mask: var(--lr-glyph, ${createMask(RING + createStroke('M7 4v3l2 1.3'))}) center / contain no-repeat;
}
:is([role='treeitem'], .lr-state):is([data-mark='running'], [data-status='running']) {
  --lr-color: #ec4899;
  --lr-glyph: ${createMask(`<circle cx="7" cy="7" r="6" opacity=".25"/><circle cx="7" cy="7" r="3.4"/>`)};
}
:is([role='treeitem'], .lr-state):is([data-mark='succeeded'], [data-status='succeeded']) {
  --lr-color: #22c55e;
  --lr-glyph: ${createMask(DISC, 'm4.4 7.2 1.8 1.8 3.4-3.8')};
}
:is([role='treeitem'], .lr-state):is([data-mark='warning'], [data-status='matched'], [data-status='prompt'], [data-status='hang'], [data-status='blocked'], [data-status='stale'], [data-status='unlisted']) {
  --lr-color: #f59e0b;
  --lr-glyph: ${createMask(TRIANGLE, 'M7 5.2v2.8M7 10.3v.1')};
}
:is([role='treeitem'], .lr-state):is([data-mark='failed'], [data-status='failed']) {
  --lr-color: #ef4444;
  --lr-glyph: ${createMask(OCTAGON, 'm5 5 4 4m0-4L5 9')};
}
:is([role='treeitem'], .lr-state):is([data-mark='unknown'], [data-status='unknown']) {
  --lr-color: var(--dsw-alias-label-secondary);
  --lr-glyph: ${createMask(RING + createStroke('M5.5 5.6A1.5 1.5 0 1 1 7 7.1v.6M7 9.7v.1'))};
}
.lr-state.lr-state[data-status='running'] { --lr-color: var(--dsw-alias-state-business-primary); }
.lr-state[data-status='cancelled'] { --lr-glyph: ${createMask(RING + createStroke('M4.8 7h4.4'))}; }

[role='treeitem'][data-job-watch][data-job-watch] {
  background-image: linear-gradient(var(--lr-color), var(--lr-color));
  background-position: 2px center;
  background-size: 2px 16px;
  background-repeat: no-repeat;
}
.lr-mark { margin-right: 6px; }
button[data-mark] { position: relative; }
button[data-mark] > .lr-mark { position: absolute; top: 7px; right: 2px; }
@media (prefers-reduced-motion: no-preference) {
  .lr-mark[data-mark='running'] { animation: lr-pulse 1.6s ease-in-out infinite; }
}
@keyframes lr-pulse { 50% { opacity: 0.4; } }
@media (forced-colors: active) {
  .lr-state { forced-color-adjust: none; }
}
.lr-overview-icon { position: relative; display: inline-flex; }
.lr-overview-icon > .lr-state { position: absolute; top: -5px; right: -6px; width: 11px; height: 11px; }
.lr-hover { display: grid; gap: 4px; font: var(--dsw-font-xxs-12); color: #cfd3d6; overflow-wrap: anywhere; }
`
