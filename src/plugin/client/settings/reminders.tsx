import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useState } from 'react'
import { CONFIG_PATH, DEFAULT_SETTINGS } from '../../../domain/timer/settings.ts'
import { fillTemplate, TEMPLATE_KEYS, type TemplateKey, type Templates } from '../../../domain/timer/templates.ts'
import { RequestError, useRequest } from '../controls.tsx'
import { requestJson } from '../http.ts'
import { useText } from '../page.tsx'
import { SwitchRow } from './switch-row.tsx'

interface Draft {
  readonly toastOnPrompt: boolean
  readonly toastDetail: boolean
  readonly templates: Templates
}

type DraftEdits = Partial<Omit<Draft, 'templates'>> & { readonly templates?: Partial<Templates> }

const PREVIEW_PLAN = { every: 300, budget: 1200, overdueEvery: 120 }
const PREVIEW_LEFT_MS = { start: 1_200_000, before: 600_000, firstOverdue: -30_000, afterOverdue: -150_000 }

/** Only what was edited is sent, so that a save undoes nothing that another tab saved. */
function diffSettings(saved: Draft, draft: Draft): DraftEdits {
  const edited = TEMPLATE_KEYS.filter((key) => draft.templates[key] !== saved.templates[key])
  return {
    ...(draft.toastOnPrompt !== saved.toastOnPrompt && { toastOnPrompt: draft.toastOnPrompt }),
    ...(draft.toastDetail !== saved.toastDetail && { toastDetail: draft.toastDetail }),
    ...(edited.length > 0 && { templates: Object.fromEntries(edited.map((key) => [key, draft.templates[key]])) }),
  }
}

function TemplateField(props: {
  readonly name: TemplateKey
  readonly value: string
  readonly onChange: (value: string) => void
}) {
  const { name, value, onChange } = props
  const text = useText().settings
  const id = useId()
  const preview = fillTemplate(value, { key: name, plan: PREVIEW_PLAN, leftMs: PREVIEW_LEFT_MS[name] })
  return (
    <div className="lr-template" data-template={name}>
      <label htmlFor={id}>{text.template[name]}</label>
      <textarea id={id} rows={3} value={value} spellCheck={false} onChange={(event) => onChange(event.target.value)} />
      <small>
        <b>{text.preview}</b>
        <span>{preview.trim() === '' ? text.sendsNothing : preview}</span>
      </small>
    </div>
  )
}

/** DSH unmounts the section when its dialog closes. Unsaved edits are kept here until the page is reloaded. */
let unsavedEdits: DraftEdits = {}

export function ReminderSettings() {
  const { settings: text, language } = useText()
  const path = `${CONFIG_PATH}?language=${language}`
  const [form, setForm] = useState<{ saved: Draft; draft: Draft; defaults: Templates; justSaved?: boolean }>()
  const [lastOperation, setLastOperation] = useState<'load' | 'save'>('load')
  const { isBusy, failure, runRequest } = useRequest()

  function loadSettings(edits: DraftEdits): void {
    setLastOperation('load')
    runRequest(async () => {
      const { defaults, ...saved } = await requestJson<Draft & { readonly defaults: Templates }>(path)
      setForm({ saved, draft: { ...saved, ...edits, templates: { ...saved.templates, ...edits.templates } }, defaults })
    })
  }
  useEffect(() => loadSettings(unsavedEdits), [])
  useEffect(() => {
    if (form) unsavedEdits = diffSettings(form.saved, form.draft)
  }, [form])

  const errorMessage = failure && (
    <div role="alert" className="lr-error lr-grow">
      {text.failed[lastOperation]} <RequestError failure={failure} />
    </div>
  )
  const reloadButton = (
    <Button variant="outline" onClick={() => loadSettings(form ? {} : unsavedEdits)}>
      {text.reload}
    </Button>
  )
  if (!form)
    return (
      errorMessage && (
        <div className="lr-settings-foot">
          {errorMessage}
          {reloadButton}
        </div>
      )
    )

  const { saved, draft, defaults, justSaved } = form
  const edits = diffSettings(saved, draft)
  const isEdited = Object.keys(edits).length > 0
  const edit = (change: Partial<Draft>) => setForm({ saved, defaults, draft: { ...draft, ...change } })

  function saveSettings(): void {
    setLastOperation('save')
    runRequest(async () => {
      const stored = await requestJson<Draft>(path, { method: 'PUT', body: edits })
      // What was typed while the request was under way is kept.
      setForm((now) => ({
        defaults,
        saved: stored,
        draft: now && now.draft !== draft ? now.draft : stored,
        justSaved: true,
      }))
    })
  }

  return (
    <>
      <SwitchRow
        label={text.toastOnPrompt}
        hint={text.toastOnPromptHint}
        checked={draft.toastOnPrompt}
        onChange={(toastOnPrompt) => edit({ toastOnPrompt })}
      />
      <SwitchRow
        label={text.toastDetail}
        hint={text.toastDetailHint}
        checked={draft.toastDetail}
        onChange={(toastDetail) => edit({ toastDetail })}
      />
      <h3>{text.templates}</h3>
      <small>{text.templatesHint}</small>
      <div className="lr-legend">
        {text.placeholders.map((meaning, index) => (
          <small key={meaning}>
            <code>{`&t${index + 1}&`}</code> {meaning}
          </small>
        ))}
      </div>
      {TEMPLATE_KEYS.map((key) => (
        <TemplateField
          key={key}
          name={key}
          value={draft.templates[key]}
          onChange={(value) => edit({ templates: { ...draft.templates, [key]: value } })}
        />
      ))}
      <div className="lr-settings-foot">
        {errorMessage || (
          <small role="status" className="lr-grow">
            {isEdited ? text.unsaved : justSaved && text.saved}
          </small>
        )}
        <Button onClick={() => edit({ ...DEFAULT_SETTINGS, templates: defaults })}>{text.restore}</Button>
        {reloadButton}
        <Button variant="primary" disabled={!isEdited} aria-busy={isBusy} onClick={saveSettings}>
          {text.save}
        </Button>
      </div>
    </>
  )
}
