export const baseCss = /* css */ `
.lr-view {
  position: relative;
  container-type: inline-size;
  display: flex;
  flex-direction: column;
  box-sizing: border-box;
  width: 100%;
  height: 100%;
  min-height: 0;
  color: var(--dsw-alias-label-primary);
  font: var(--dsw-font-xs-13);
}
[data-slot='conversation.view'] .lr-view { padding-bottom: var(--dsh-composer-height, 152px); }
.lr-view code, .lr-settings code, .lr-confirm-label { font-family: var(--ds-font-family-code), monospace; font-size: 12px; }
.lr-view :is(.lr-row > button, .lr-lines, summary, code, .lr-members button):focus-visible, .lr-switch:focus-visible {
  outline: 2px solid var(--dsw-alias-state-business-primary);
  outline-offset: -2px;
}
.lr-view [aria-busy='true'], .lr-settings [aria-busy='true'] { opacity: 0.5; cursor: progress; }
.lr-grow { flex: 1; min-width: 0; }
.lr-muted { color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); font-variant-numeric: tabular-nums; }
.lr-warning { color: var(--dsw-alias-state-warn-label); }
.lr-error { color: var(--dsw-alias-state-error-primary); font: var(--dsw-font-xxs-12); overflow-wrap: anywhere; }
.lr-view .lr-link { padding: 0; border: 0; background: none; color: var(--dsw-alias-state-business-primary); font: inherit; text-align: start; cursor: pointer; }
.lr-view .lr-link:hover { background: none; text-decoration: underline; }
.lr-view .lr-icon-button { flex: none; width: 28px; padding: 0; color: var(--dsw-alias-label-secondary); }

.lr-toolbar {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 8px;
  box-sizing: border-box;
  min-height: 44px;
  padding: 6px 20px;
  border-bottom: 1px solid var(--dsw-alias-border-l1);
  color: var(--dsw-alias-label-secondary);
}

.lr-switch {
  flex: none;
  width: 36px;
  height: 20px;
  padding: 2px;
  border: 0;
  border-radius: 10px;
  background: var(--dsw-alias-border-l3);
  cursor: pointer;
}
.lr-switch:focus-visible { outline-offset: 2px; }
.lr-switch::before { content: ''; display: block; width: 16px; height: 16px; border-radius: 50%; background: #fff; }
[data-ds-dark-theme] .lr-switch[aria-checked='false']::before { background: var(--dsw-alias-label-tertiary); }
.lr-switch[aria-checked='true'] { background: var(--dsw-alias-brand-primary); }
.lr-switch[aria-checked='true']::before { translate: 16px; background: var(--dsw-alias-label-primary-foreground); }

.lr-banner {
  display: flex;
  flex: none;
  gap: 8px;
  padding: 7px 12px;
  border-radius: 8px;
  background: var(--dsw-alias-state-warn-tertiary);
  overflow-wrap: anywhere;
}
.lr-banner[data-tone='error'] { background: var(--dsw-alias-interactive-bg-hover-danger); }
.lr-view > .lr-banner { margin: 8px 12px 0; }
.lr-banner > .lr-state { margin-top: 3px; }
.lr-banner summary { cursor: pointer; list-style: none; }
.lr-banner summary::after { content: '›'; display: inline-block; margin-left: 8px; color: var(--dsw-alias-label-tertiary); }
.lr-banner [open] summary::after { rotate: 90deg; }
.lr-banner ul { margin: 4px 0 0; padding-left: 16px; }

.lr-empty {
  display: flex;
  flex-direction: column;
  gap: 8px;
  box-sizing: border-box;
  width: min(580px, 100%);
  margin: auto;
  padding: 24px 20px;
  overflow-y: auto;
}
.lr-empty h3 { margin: 0; font: var(--dsw-font-base-strong-16); }
.lr-empty p { margin: 0 0 2px; color: var(--dsw-alias-label-secondary); }
.lr-command {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 8px;
  padding: 4px 4px 4px 12px;
  border-radius: 10px;
  background: var(--dsw-alias-markdown-code-block);
}
.lr-command + p { margin-top: 6px; }
.lr-view:not([data-longrun='tmon']) .lr-empty code { font: inherit; }
.lr-pairs { display: grid; grid-template-columns: auto 1fr; gap: 4px 16px; margin: 4px 0 8px; }
.lr-pairs dt { color: var(--dsw-alias-label-tertiary); }
.lr-pairs dd { margin: 0; overflow-wrap: anywhere; }
.lr-frame { flex: 1; min-height: 0; margin-bottom: 8px; border: 0; }

.lr-overview { display: flex; flex-direction: column; height: 100%; min-height: 0; }
.lr-overview h2 { margin: 0; padding: 16px 20px 0; color: var(--dsw-alias-label-primary); font: var(--dsw-font-base-strong-16); }
.lr-overview-dialog.lr-overview-dialog { width: min(1100px, 94vw); max-width: none; }
.lr-overview-dialog .lr-view { height: 72vh; }
.lr-overview-button {
  display: flex;
  align-items: center;
  gap: 8px;
  width: 100%;
  height: 36px;
  padding: 0 8px;
  border: 0;
  border-radius: 12px;
  background: none;
  color: var(--dsw-alias-label-primary);
  font: var(--dsw-font-s-14);
  cursor: pointer;
}
.lr-overview-button:hover { background: var(--dsw-alias-interactive-bg-hover); }

.lr-cards {
  position: absolute;
  right: 0;
  bottom: calc(100% + 8px);
  z-index: 1;
  display: flex;
  flex-direction: column;
  align-items: flex-end;
  gap: 6px;
  width: min(420px, 100%);
  pointer-events: none;
}
.lr-card {
  padding: 8px 14px 8px 12px;
  border: 1px solid var(--dsw-alias-border-l2);
  border-radius: 12px;
  background: var(--dsw-alias-bg-layer-2);
  box-shadow: var(--dsw-shadow-lv2);
  color: var(--dsw-alias-label-secondary);
  font: var(--dsw-font-xs-13);
}
.lr-card[data-card='deadline'] { --lr-color: var(--dsw-alias-state-warn-label); }
.lr-card[data-card='reply-error'] { --lr-color: var(--dsw-alias-state-error-primary); }
.lr-card[data-card^='reply'] strong { font-weight: 400; white-space: pre-wrap; overflow-wrap: anywhere; }
.lr-card-head { display: flex; align-items: center; gap: 8px; }
.lr-card-head > span:last-child:empty { display: none; }
.lr-card strong { color: var(--dsw-alias-label-primary); font-weight: 500; }
.lr-card p {
  display: -webkit-box;
  margin: 2px 0 0 22px;
  overflow: hidden;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 6;
}
@media (prefers-reduced-motion: no-preference) {
  .lr-card { animation: lr-rise 160ms ease-out; }
  .lr-switch::before { transition: translate 120ms ease; }
}
@keyframes lr-rise { from { opacity: 0; translate: 0 6px; } }
`
