/** The line that stands where output was lost. */
export const GAP_LINE = '[some output is missing here]'
