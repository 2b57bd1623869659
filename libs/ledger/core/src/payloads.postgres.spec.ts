import { createHash } from 'node:crypto';
import { LIMITS } from '@aviso/contracts';
import { SUBSCRIPTIONS_SCHEMA } from '@aviso/directory';
import { TestDatabase, uniqueName } from '@aviso/harness';
import { useLedger } from '@aviso/harness/ledger';
import { claim } from '@aviso/ledger-dispatch';
import { accept } from '@aviso/ledger-intake';
import { Database } from '@aviso/postgres';
import { VAULT_SCHEMA } from '@aviso/vault';
import fc from 'fast-check';
import {
  packsByDefault,
  payloadDigestOf,
  payloadSizeOf,
  sizeOfStored,
  storedPayloadOf,
  unpackPayload,
  withPacking,
} from './payloads';
import { LEDGER_SCHEMA } from './schema/schema';

const ledger = useLedger();
const invoice = (text) => Buffer.from(`{ "total": 168.00, "ñ": ${JSON.stringify(text)} }`);
let serial = 0;

async function store(data, { packsPayloads = true, id = `evt_${++serial}`, endpoints = [] } = {}) {
  const plain = { tenantId: 'acme', environment: 'live', kind: 'published', type: 'a.b', id, data };
  const event = packsPayloads ? withPacking(plain) : plain;
  const { verdicts } = await accept(ledger.database, [[{ event, endpoints, faults: [] }]]);
  return { id, ...verdicts[0] };
}

async function read(id) {
  const [row] = await ledger.database.orm.query(
    `SELECT data IS NULL AS "isPacked", ${storedPayloadOf('events')} AS stored, ${payloadSizeOf('events')} AS size,
            ${sizeOfStored(storedPayloadOf('events'))} AS "sizeOfStored", ${payloadDigestOf('events')} AS digest
     FROM ledger.events WHERE id = $1`,
    [id],
  );
  return row;
}

test('any payload comes back byte for byte, and SQL knows its size and its digest', async () => {
  const texts = fc.tuple(
    fc.string({ unit: 'binary', maxLength: 400, size: 'max' }),
    fc.integer({ min: 1, max: 150 }),
  );
  const property = fc.asyncProperty(texts, fc.boolean(), async ([text, times], packsPayloads) => {
    const data = invoice(text.repeat(times));

    const { stored, ...told } = await read((await store(data, { packsPayloads })).id);

    expect(unpackPayload(stored).equals(data)).toBe(true);
    expect(told).toEqual({
      isPacked: packsPayloads && data.length >= 2_000,
      size: data.length,
      sizeOfStored: data.length,
      digest: createHash('sha256').update(data).digest('hex'),
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('no changed bit of a packed payload gives other bytes', () => {
  const data = invoice(Array.from({ length: 700 }, (_, index) => index % 97).join());
  const packed = withPacking({ data }).readPacked();
  const results = new Set();

  for (let bit = 8; bit < 8 * packed.length; bit += 3) {
    const changed = Buffer.from(packed);
    changed[bit >> 3] ^= 1 << (bit % 8);
    try {
      results.add(unpackPayload(changed).equals(data) ? 'the same' : 'another');
    } catch {
      results.add('refused');
    }
  }

  expect(results).toContain('refused');
  expect(results).not.toContain('another');
});

test('the largest payload comes back, from a few bytes', async () => {
  const data = invoice('x'.repeat(LIMITS.dataBytes - invoice('').length));

  const { stored } = await read((await store(data)).id);

  expect(stored.length).toBeLessThan(1_000);
  expect(unpackPayload(stored).equals(data)).toBe(true);
});

test.each([true, false])(
  'a repeat is told from a conflict when the first was packed: %s',
  async (wasPacked) => {
    const data = invoice('x'.repeat(5_000));
    const { id } = await store(data, { packsPayloads: wasPacked });
    const again = { id, packsPayloads: !wasPacked };

    expect(await store(data, again)).toMatchObject({ accepted: true, ids: [id] });
    expect(await store(invoice('y'.repeat(5_000)), again)).toMatchObject({ cause: 'conflict' });
  },
);

test("a claim reads each event's payload once, and gives every delivery its own", async () => {
  const endpoints = [];
  while (endpoints.length < 3) endpoints.push(await ledger.addEndpoint({ tenant_id: 'acme' }));
  const sent = new Map();
  for (const [index, text] of ['a'.repeat(3_000), 'b', 'c'.repeat(90_000)].entries())
    sent.set((await store(invoice(text), { endpoints: endpoints.slice(index) })).id, invoice(text));

  const grants = endpoints.map(({ id }) => ({ endpointId: id, slots: 10, bytes: 2 ** 20 }));
  const claimed = [...(await claim(ledger.database, grants)).values()].flatMap(
    ({ deliveries }) => deliveries,
  );

  expect(claimed.map(({ eventId, readData }) => readData().equals(sent.get(eventId)))).toEqual(
    Array(6).fill(true),
  );
  expect(new Set(claimed.map(({ readData }) => readData())).size).toBe(3);
});

test('payloads are packed by default in a new database, and not in one that an earlier release has served', async () => {
  const schemas = [VAULT_SCHEMA, SUBSCRIPTIONS_SCHEMA, LEDGER_SCHEMA];
  const isEarlier = ({ name }) => name.slice(-13) < '1798990000000';
  const server = new TestDatabase(process.env.AVISO_TEST_DATABASE_URL, uniqueName('served'));
  await server.create();
  await Database.migrate(
    server.url,
    schemas.map(({ migrations }) => ({ migrations: migrations.filter(isEarlier) })),
  );
  const served = await Database.connect(server.url, []);
  await served.orm.query(`INSERT INTO vault.data_keys VALUES (1, '', now())`);

  await Database.migrate(server.url, schemas);

  const answers = [await packsByDefault(ledger.database), await packsByDefault(served)];
  await served.close();
  await server.drop();
  expect(answers).toEqual([true, false]);
});

test('a payload is packed once, however often it is read', () => {
  const { readPacked } = withPacking({ data: invoice('línea '.repeat(1_000)) });
  expect(readPacked()).toBe(readPacked());
});
