import { useLedger } from '@aviso/harness/ledger';
import { claim, findOverdue, settleIn } from '@aviso/ledger-dispatch';
import { accept } from '@aviso/ledger-intake';

const ledger = useLedger();
const attempt = {
  number: 1,
  context: { url: 'https://erp.test/hook', profileJson: '{}', templateJson: null, chat: null },
  bodySha256: Buffer.alloc(32),
  startedAtMs: 0,
  durationMs: 1,
  statusCode: 200,
  error: null,
  excerpt: Buffer.alloc(0),
  epoch: 0,
  profile: 'standard',
  signature: 'v1,',
};
let serial = 0;

function acceptFor(session, endpointId, count) {
  const events = Array.from({ length: count }, () => ({
    tenantId: 'acme',
    environment: 'live',
    kind: 'published',
    type: 'invoice.issued',
    id: `evt_${++serial}`,
    subject: `doc_${serial}`,
    idempotencyKey: `key_${serial}`,
    data: Buffer.from('{}'),
  }));
  const endpoints = [{ id: endpointId, ordered: true }];
  return accept(session, [events.map((event) => ({ event, endpoints, faults: [] }))]);
}

/** Rows read to accept, claim and settle `count` ordered deliveries. */
async function costOf(endpointId, count) {
  const { rowsRead } = await ledger.measure(async (session) => {
    await acceptFor(session, endpointId, count);
    await findOverdue(session, 0);
  });
  const sending = await ledger.measure(async (session) => {
    const loads = await claim(session, [{ endpointId, slots: count, bytes: 2 ** 20 }]);
    const { deliveries } = loads.get(endpointId);
    expect(deliveries).toHaveLength(count);
    await settleIn(
      session,
      deliveries.map((held) => ({ claim: held, fate: { status: 'delivered' }, attempt })),
    );
  });
  return rowsRead + sending.rowsRead;
}

async function expectProbes() {
  const whenEmpty = await costOf('busy', 20);
  for (let round = 0; round < 10; round++)
    await ledger.database.transaction((session) => acceptFor(session, 'busy', 500));

  expect(whenEmpty).toBeGreaterThan(20);
  expect(await costOf('busy', 20)).toBeLessThan(2 * whenEmpty);
  expect(await costOf('other', 20)).toBeLessThan(2 * whenEmpty);
  expect(await costOf('busy', 500)).toBeLessThan(2 * 25 * whenEmpty);
}

describe('a statement reads no more once there is a backlog, and in step with its batch', () => {
  it('if it was prepared on an empty ledger', expectProbes);

  it.each([0, 1, 5])('if it was prepared after a vacuum that found %i pending', async (pending) => {
    const { orm } = ledger.database;
    await orm.query('DELETE FROM ledger.queue');
    if (pending > 0) await ledger.database.transaction((session) => acceptFor(session, 'idle', pending));
    await orm.query('VACUUM (ANALYZE, INDEX_CLEANUP ON)');
    await expectProbes();
  });
});
