import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import type { LineRange } from '../../../domain/output/scrollback.ts'
import { findInScreen, MAX_SEARCH_MATCHES, type SearchMatch } from '../../../domain/ui/find.ts'
import { CopyButton, IconButton } from '../controls.tsx'
import { DownIcon, SearchIcon, UpIcon } from '../host.tsx'
import { useText } from '../page.tsx'
import { ScreenLines } from './screen-lines.tsx'

const END_TOLERANCE_PX = 8

const getMatchKey = (match: SearchMatch | undefined) => match && `${match.line}.${match.start}`

/** Follows the end of the output. While the user reads further up the text is frozen, but a search reads it live. */
export function Screen(props: { readonly live: LineRange; readonly title: string; readonly isRunning: boolean }) {
  const { live, title, isRunning } = props
  const text = useText().screen
  const scroller = useRef<HTMLDivElement>(null)
  const lastScrollTop = useRef(0)
  const [frozen, setFrozen] = useState<LineRange>()
  const [query, setQuery] = useState('')
  const [selectedKey, setSelectedKey] = useState<string>()
  const range = query === '' ? (frozen ?? live) : live
  const matches = useMemo(() => findInScreen(range, query), [range, query])
  // The newest match is selected, and stays selected as newer ones arrive.
  const current = matches.find((match) => getMatchKey(match) === selectedKey) ?? matches.at(-1)
  const currentKey = getMatchKey(current)
  if (currentKey !== selectedKey) setSelectedKey(currentKey)
  const isFollowing = !frozen && !current

  useLayoutEffect(() => {
    if (!isFollowing && currentKey === undefined) return undefined
    const element = scroller.current!
    function scrollToTarget(): void {
      const mark = element.querySelector<HTMLElement>('[data-current="true"]')
      element.scrollTop = mark ? mark.offsetTop - element.clientHeight / 2 : element.scrollHeight
      lastScrollTop.current = element.scrollTop
    }
    scrollToTarget()
    const observer = new ResizeObserver(scrollToTarget)
    observer.observe(element)
    return () => observer.disconnect()
  }, [isFollowing && range, currentKey])

  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!
    const isAtEnd = scrollHeight - scrollTop - clientHeight < END_TOLERANCE_PX
    if (isAtEnd) setFrozen(undefined)
    else if (scrollTop < lastScrollTop.current) setFrozen(range)
    lastScrollTop.current = scrollTop
  }

  function startSearch(nextQuery: string): void {
    setQuery(nextQuery)
    setSelectedKey(undefined)
    setFrozen(undefined)
  }

  const moveSelection = (offset: number) =>
    setSelectedKey(getMatchKey(current && matches.at((matches.indexOf(current) + offset) % matches.length)))

  function onSearchKey(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Enter') moveSelection(event.shiftKey ? 1 : -1)
    if (event.key !== 'Escape' || query === '') return
    // DSH reads Escape as Stop.
    event.stopPropagation()
    startSearch('')
  }

  return (
    <div className="lr-screen">
      <div className="lr-screen-bar">
        <span className="lr-muted lr-grow">
          {!isFollowing && (isRunning || range !== live) ? (
            <Button size="sm" className="lr-follow" icon={<DownIcon size={14} />} onClick={() => startSearch('')}>
              {text.follow}
            </Button>
          ) : range.first > 0 ? (
            `${title} · ${text.newest(range.lines.length)}`
          ) : (
            title
          )}
        </span>
        {query !== '' && (
          <>
            <span className="lr-muted" role="status">
              {current
                ? `${matches.indexOf(current) + 1} / ${matches.length}${matches.length === MAX_SEARCH_MATCHES ? '+' : ''}`
                : text.notFound}
            </span>
            <IconButton icon={UpIcon} label={text.previous} disabled={!current} onClick={() => moveSelection(-1)} />
            <IconButton icon={DownIcon} label={text.next} disabled={!current} onClick={() => moveSelection(1)} />
          </>
        )}
        <Input
          className="lr-find"
          icon={<SearchIcon size={14} />}
          aria-label={text.find}
          placeholder={text.find}
          value={query}
          onChange={(event) => startSearch(event.target.value)}
          onKeyDown={onSearchKey}
        />
        <CopyButton label={text.copy} getValue={() => live.lines.join('\n')} />
      </div>
      {query !== '' && range.first > 0 && <p className="lr-muted">{text.notSearched(range.first)}</p>}
      <div
        ref={scroller}
        className="lr-lines"
        data-following={isFollowing}
        data-finding={query !== ''}
        role="log"
        aria-live="off"
        aria-label={text.title}
        tabIndex={0}
        onScroll={onScroll}
      >
        <ScreenLines range={range} matches={matches} current={current} />
      </div>
    </div>
  )
}
