import { memo } from 'react'
import type { MemberGroupFacts } from '../../../domain/task/watch-facts.ts'
import { expandIndexes } from '../../../domain/watch/indexes.ts'
import { useText } from '../page.tsx'
import { describeMemberGroup, MEMBER_STATUS } from '../text/describe.ts'

const MAX_MEMBERS_PER_GROUP = 1001

interface SelectionProps {
  readonly selectedIndex: number | undefined
  /** Absent where members have no logs. */
  readonly onSelect: ((index: number | undefined) => void) | undefined
}

const MemberButtons = memo(({ indexes, selectedIndex, onSelect }: SelectionProps & { readonly indexes: string }) =>
  expandIndexes(indexes)
    .slice(0, MAX_MEMBERS_PER_GROUP)
    .map((index) => (
      <button
        key={index}
        type="button"
        aria-pressed={index === selectedIndex}
        onClick={() => onSelect?.(index === selectedIndex ? undefined : index)}
      >
        {index}
      </button>
    )),
)

/** The members of a sweep, grouped by state. Pressing one shows its log. */
export function Members({
  groups,
  ...selection
}: SelectionProps & { readonly groups: ReadonlyArray<MemberGroupFacts> }) {
  const text = useText()
  return (
    <ul className="lr-members" aria-label={text.facts.members}>
      {groups.map((group, groupIndex) => (
        <li key={groupIndex}>
          <span className="lr-state" data-status={MEMBER_STATUS[group.phase]} />
          <span>{describeMemberGroup(group, text)}</span>
          {selection.onSelect ? <MemberButtons indexes={group.indexes} {...selection} /> : <code>{group.indexes}</code>}
          {selection.onSelect &&
            group.count > MAX_MEMBERS_PER_GROUP &&
            text.andMore(group.count - MAX_MEMBERS_PER_GROUP)}
        </li>
      ))}
    </ul>
  )
}
