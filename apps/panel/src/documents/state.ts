import type { Schemas } from '../api/client';

export type State = Omit<Schemas['SubjectView'], 'data'> & {
  readonly data: string;
  /** Whether other taxpayers' documents have the same subject. */
  readonly hasNamesakes: boolean;
};

const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g;
/** The page holds the list, which holds the state, whose only object is its data. */
const DATA_DEPTH = 4;

/** The first state in a page of subjects, with its data as it was written. Parsing that would turn `168.00` into `168`. */
export function readState(page: string): State | null {
  const {
    data: [first, second],
    next_cursor,
  } = JSON.parse(page) as Schemas['SubjectsPage'];
  if (!first) return null;
  const state = { ...first, hasNamesakes: Boolean(second ?? next_cursor) };
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of page.matchAll(STRING_OR_BRACKET)) {
    if ('{['.includes(token) && ++depth === DATA_DEPTH) start = index;
    if ('}]'.includes(token) && depth-- === DATA_DEPTH)
      return { ...state, data: page.slice(start, index + 1) };
  }
  return { ...state, data: JSON.stringify(state.data) };
}
