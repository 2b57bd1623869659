import { Receiver } from '@aviso/harness/receiver';
import { runInProcess } from '../../test/run-in-process';
import { addDeliveriesCommand } from './deliveries';

// The purge leaves a document's state, which the search finds, and nothing of an event or a delivery.
it.each([
  ['a document', [{ kind: 'subject', id: 'A-1001' }], 0],
  ['an id', [], 1],
])('points to the archive for %s with no events in the ledger', async (_, matches, code) => {
  const server = await Receiver.start(({ path }) => ({
    status: 200,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ data: path.startsWith('/v1/search') ? matches : [], next_cursor: null }),
  }));
  const result = await runInProcess(addDeliveriesCommand, ['deliveries', 'trace', 'A-1001'], {
    AVISO_URL: `http://127.0.0.1:${server.port}`,
    AVISO_KEY: 'a-key',
  }).finally(() => server.stop());

  expect(result).toEqual({
    code,
    output: expect.stringMatching(/purged or archived.*aviso evidence export/),
  });
});
