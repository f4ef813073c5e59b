/** The nouns that programs count, as sources of regular expressions. Each is in the singular. */

/** Synonyms, which share one announced total. */
export const STEP_NAMES = '(?:time ?)?step|(?:sub)?iter(?:ation)?|update'
/** The iterations of an inner loop. */
export const STEP_UNITS = `${STEP_NAMES}|generation|episode|cycle|sweep|frame`
/** The iterations of an outer loop. */
export const LOOP_UNITS = 'epoch|fold|round|trial'
/** The items that a job works through. */
export const ITEM_UNITS =
  'file|item|test|case|page|shard|task|job|record|row|image|sample|block|segment|fragment|module|package|table|doc|document|object|target|tuple|question|example|video|url|prompt|chunk'
