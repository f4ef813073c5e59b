export const settingsCss = /* css */ `
.lr-settings { max-width: 720px; color: var(--dsw-alias-label-primary); font: var(--dsw-font-s-14); }
.lr-settings h2 { margin: 0; font: var(--dsw-font-base-strong-16); }
.lr-settings h3 { margin: 20px 0 2px; font: var(--dsw-font-s-strong-14); }
.lr-settings > p { margin: 12px 0 4px; color: var(--dsw-alias-label-tertiary); }
.lr-settings small { display: block; color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); }
.lr-setting {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 24px;
  padding: 14px 0;
  border-bottom: 1px solid var(--dsw-alias-border-l2);
}
.lr-legend { display: flex; flex-wrap: wrap; gap: 4px 16px; margin-top: 8px; }
.lr-legend code {
  padding: 1px 5px;
  border-radius: 5px;
  background: var(--dsw-alias-interactive-bg-hover);
  color: var(--dsw-alias-label-primary);
}
.lr-template { display: grid; gap: 6px; margin-top: 16px; }
.lr-template label { font: var(--dsw-font-xs-strong-13); }
.lr-template textarea {
  box-sizing: border-box;
  width: 100%;
  max-height: 240px;
  padding: 8px 10px;
  border: 1px solid var(--dsw-alias-border-l2);
  border-radius: 8px;
  outline: none;
  background: var(--dsw-alias-bg-layer-1);
  color: inherit;
  font: var(--dsw-font-xs-13);
  resize: vertical;
  field-sizing: content;
}
.lr-template textarea:focus { border-color: var(--dsw-alias-brand-primary); }
.lr-template small { display: flex; gap: 8px; overflow-wrap: anywhere; white-space: pre-wrap; }
.lr-template b { flex: none; color: var(--dsw-alias-label-secondary); font-weight: 500; }
.lr-settings-foot {
  position: sticky;
  bottom: -24px;
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 8px;
  margin: 16px 0 -24px;
  padding: 12px 0 16px;
  border-top: 1px solid var(--dsw-alias-border-l2);
  background: var(--dsw-alias-bg-layer-2);
}
.lr-settings-foot button, .lr-setting > button { flex: none; }
.lr-settings-foot > .lr-grow { flex-basis: 120px; }
/* Beside DSH's list of sections, a phone's width leaves 100 px. While ours is open, the list becomes a row above it. */
@media (max-width: 600px) {
  [role='dialog']:has(.lr-settings) { flex-direction: column; }
  [role='dialog']:has(.lr-settings) > nav { flex: none; width: auto; padding-bottom: 0; }
  [role='dialog']:has(.lr-settings) > nav > :has(> button) { flex-direction: row; overflow-x: auto; }
  [role='dialog']:has(.lr-settings) > nav button { flex: none; width: auto; }
  [role='dialog']:has(.lr-settings) > nav + div { min-height: 0; }
  [role='dialog']:has(.lr-settings) > nav + div > :first-child { position: absolute; top: 0; right: 0; }
  .lr-settings { padding-top: 16px; }
  .lr-settings-foot { justify-content: end; gap: 4px; }
  .lr-settings-foot > .lr-grow { flex-basis: 100%; }
  .lr-settings-foot button { padding-inline: 10px; }
}
`
