import { useLedger } from '@aviso/harness/ledger';
import { findFeed } from '@aviso/ledger-core';
import {
  listDeliveries,
  listOccurrences,
  listSubjectsByTime,
  listSubjects,
  positionBefore,
  readSlice,
  readTallies,
} from '@aviso/ledger-history';
import { fillLedger } from '@aviso/testbed';

const ledger = useLedger();
const STORED = 120_000;
const REALM = { tenantId: 'acme', environment: 'live' };
const ENDPOINTS = ['ep_0', 'ep_1', 'ep_2', 'ep_3', 'ep_4', 'ep_5'];
const PAST_MS = Date.now() - 15 * 86_400_000;
let feed;

beforeAll(async () => {
  await fillLedger((sql, values) => ledger.server.query(sql, values), {
    tenantId: 'acme',
    endpointIds: ENDPOINTS,
    count: STORED,
  });
  await ledger.server.query('ANALYZE');
  feed = await findFeed(ledger.database, REALM);
});

async function expectFewRowsRead(read, { most = STORED / 20, pool = 'transaction' } = {}) {
  const { rowsRead } = await ledger.measure(read, pool);
  expect(rowsRead).toBeGreaterThan(0);
  expect(rowsRead).toBeLessThan(most);
}

test.each([
  {},
  { untilMs: PAST_MS },
  { endpointId: 'ep_1' },
  { endpointId: 'ep_unused' },
  { status: 'pending' },
  { status: 'failed' },
  { status: 'delivered' },
  { type: 'invoice.cancelled' },
  { type: 'never.published' },
  { subject: 'doc_1234' },
  { eventId: 'evt_unknown' },
  { positions: [5, 60_000] },
  { endpointId: 'ep_1', status: 'pending' },
  { endpointId: 'ep_1', status: 'failed' },
  { type: 'invoice.cancelled', status: 'failed' },
  { type: 'invoice.cancelled', status: 'pending' },
  { type: 'invoice.issued', status: 'delivered', untilMs: PAST_MS },
  { endpointId: 'ep_0', type: 'invoice.updated' },
  { endpointId: 'ep_1', type: 'invoice.updated' },
  { endpointId: 'ep_1', type: 'invoice.updated', status: 'failed' },
])('a page of deliveries with %j reads few of them', (filter) =>
  expectFewRowsRead((session) => listDeliveries(session, REALM, filter, 26), { pool: 'unitOfWork' }),
);

test.each(
  Object.entries({
    feed: (session) =>
      readSlice(session, feed.id, { after: STORED / 2, through: STORED, patterns: [], limit: 25 }),
    'a time in the feed': (session) => positionBefore(session, feed, PAST_MS),
    subjects: (session) => listSubjects(session, feed.id, { after: 'doc_5' }, 25),
    'a subject of any origin': (session) =>
      listSubjects(session, feed.id, { subject: 'doc_5', after: '' }, 25),
    documents: (session) =>
      listSubjectsByTime(
        session,
        feed.id,
        { estado: 'SELLADO', after: { occurredAtMs: PAST_MS, key: '' } },
        25,
      ),
    stats: (session) => readTallies(session, feed.id, { boundsMs: [PAST_MS, PAST_MS + 86_400_000] }),
  }),
)('%s reads few rows', (_, read) => expectFewRowsRead(read));

test.each([{ subject: 'doc_1234' }, { eventId: 'evt_unknown' }])(
  'a timeline of %j reads few events',
  (filter) =>
    expectFewRowsRead(
      async (session) => [
        await findFeed(session, REALM),
        await listOccurrences(session, feed.id, filter, 26),
      ],
      { pool: 'unitOfWork' },
    ),
);

test('a type that is not in the feed is looked for in one window of it', () =>
  expectFewRowsRead(
    (session) => readSlice(session, feed.id, { after: 0, through: STORED, patterns: ['never.*'], limit: 25 }),
    { most: STORED / 4 },
  ));

test('a feed that has no copies from a tenant is not searched for them', async () => {
  const filter = { originTenantId: 'stranger' };
  const { rowsRead } = await ledger.measure(async (session) => {
    await listSubjects(session, feed.id, { ...filter, after: '' }, 25);
    await listDeliveries(session, REALM, filter, 25);
  }, 'unitOfWork');

  expect(rowsRead).toBeLessThan(100);
});
