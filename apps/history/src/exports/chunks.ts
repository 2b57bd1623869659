import type { ExportedDelivery } from '@aviso/ledger-history';
import type { ExportFormat } from './formats';

/**
 * The text of an export, in chunks of which only the last ends with a whole row. Every other one stops after the first
 * character of a row, so that what a client has saved of an export that was cut short never looks like a whole file.
 */
export async function* chunksOf(
  pages: AsyncIterable<readonly ExportedDelivery[]>,
  format: ExportFormat,
): AsyncGenerator<string, void> {
  let heldBack = format.head;
  for await (const rows of pages) {
    if (rows.length === 0) continue;
    const lastRow = format.write(rows.slice(-1));
    yield heldBack + format.write(rows.slice(0, -1)) + lastRow.slice(0, 1);
    heldBack = lastRow.slice(1);
  }
  yield heldBack;
}
