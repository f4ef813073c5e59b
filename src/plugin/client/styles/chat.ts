export const chatCss = /* css */ `
.lr-notice {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
  padding: 10px 14px 8px;
  border: 1px solid var(--dsw-alias-border-l2);
  border-radius: 12px;
  color: var(--dsw-alias-label-secondary);
  font: var(--dsw-font-xs-13);
}
.lr-notice strong { font-weight: 500; overflow-wrap: anywhere; }
.lr-notice summary { width: fit-content; cursor: pointer; }
.lr-notice-task {
  max-width: 100%;
  margin-right: 8px;
  padding: 0;
  overflow: hidden;
  border: 0;
  background: none;
  color: var(--dsw-alias-label-primary);
  font: var(--dsw-font-xs-strong-13);
  text-overflow: ellipsis;
  vertical-align: bottom;
  white-space: nowrap;
}
.lr-notice-task:enabled:hover { text-decoration: underline; cursor: pointer; }
:is(.lr-notice, .lr-tool) pre {
  max-height: 198px;
  margin: 6px 0 0;
  padding: 8px 12px;
  overflow-y: auto;
  border-radius: 8px;
  background: var(--dsw-alias-markdown-code-block);
  color: var(--dsw-alias-label-primary);
  font: 12px/18px var(--ds-font-family-code), monospace;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lr-tool-subject { min-width: 0; margin-left: 8px; overflow: hidden; color: var(--dsw-alias-label-tertiary); font-size: 14px; text-overflow: ellipsis; white-space: nowrap; }
.lr-tool-subject:not(:empty)::before { content: '·'; margin-right: 8px; }
.lr-tool[data-failed='true'] .lr-tool-subject { color: var(--dsw-alias-state-error-primary); }
`
