import { Readable } from 'node:stream';
import type { AvisoClient, Schemas } from '@aviso/client';
import { note, showProgress } from '../process/terminal';
import { partsOf } from './parts';
import { type ImportRow, ROW_KINDS, type RowKind } from './rows';

/** A row, and what Aviso did or would do with it. */
export type RowResult = Schemas['ImportResult'] & { readonly row: ImportRow };

type Mode = Pick<Schemas['ImportRows'], 'dry_run' | 'overwrite'>;

/** This hides a slow link's round trips, and leaves most of Aviso's connections to PostgreSQL to its other callers. */
const REQUESTS_AT_ONCE = 3;

/** Where no terminal shows progress in place, as in a log, it gets a line this often. */
const PROGRESS_LINE_MS = 5000;

/** Gives the results in the order of the rows. The faults that were found in reading a row are among its result's. */
export async function sendRows(
  client: AvisoClient,
  rows: readonly ImportRow[],
  mode: Mode,
): Promise<RowResult[]> {
  const answers = new Map<ImportRow, Schemas['ImportResult']>();
  const progress = progressOf(mode.dry_run ? 'Checked' : 'Imported', rows.length);
  await Readable.from(partsOf(rows.filter(({ kind }) => kind))).forEach(
    async (part: ImportRow[]) => {
      const rowsOf = (kind: RowKind): ImportRow[] => part.filter((row) => row.kind === kind);
      const lists = ROW_KINDS.map((kind) => [`${kind}s`, rowsOf(kind).map(({ fields }) => fields)]);
      const answer = await client.request('POST /v1/import', {
        body: { ...mode, ...Object.fromEntries(lists) },
      });
      for (const kind of ROW_KINDS) {
        const own = rowsOf(kind);
        answer[`${kind}s`].forEach((result, at) => answers.set(own[at] as ImportRow, result));
      }
      progress(answers.size);
    },
    { concurrency: REQUESTS_AT_ONCE },
  );
  showProgress('');
  return rows.map((row) => resultOf(row, answers.get(row)));
}

function resultOf(row: ImportRow, answer: Schemas['ImportResult'] | undefined): RowResult {
  if (answer && row.faults.length === 0) return { ...answer, row };
  // A field that could not be read was not sent, and Aviso may have missed it.
  const others = answer?.errors.filter(({ field }) => row.faults.every((fault) => fault.field !== field));
  return {
    row,
    outcome: 'refused',
    changed: [],
    kept: [],
    warnings: [],
    errors: [...row.faults, ...(others ?? [])],
  };
}

function progressOf(verb: string, total: number): (done: number) => void {
  let lastLineMs = performance.now();
  return (done) => {
    const line = `${verb} ${done} of ${total} rows.`;
    if (process.stderr.isTTY) return showProgress(line);
    if (done < total && performance.now() - lastLineMs < PROGRESS_LINE_MS) return;
    lastLineMs = performance.now();
    note(line);
  };
}
