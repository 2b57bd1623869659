import { bodyOf, Command, eventually, expectProblem, SERVICES, Topics, uniqueName } from '@aviso/harness';
import { useRig } from '../clusters/rig';

const rig = useRig();
const provider = new Topics(process.env.AVISO_TEST_KAFKA_BROKERS, uniqueName('provider'));
const AVRO_SCHEMA = JSON.stringify({
  type: 'record',
  name: 'a',
  fields: [{ name: 'folio', type: 'string' }],
});
afterAll(() => provider.deleteAll());

function sourcesFile(topic: string, environments: string): string {
  const event = `{ tenant_id: { header: tenant }, environment: { header: ambiente, map: { ${environments} } },
      type: { fixed: invoice.issued }, subject: { key: true } }`;
  return rig.file(
    uniqueName('sources'),
    `sources:
  - topic: ${provider.fullName('absent')}
    event: ${event}
  - name: invoices
    topic: ${topic}
    event: ${event}`,
  );
}

test("a provider's records become webhooks, wait for the registry, and are redriven by a corrected mapping", async () => {
  const topic = provider.fullName('invoices');
  const aviso = await rig.installation({ layout: [] }).start();
  let isRegistryUp = false;
  const registry = await aviso.receiver(() =>
    isRegistryUp ? { status: 200, body: JSON.stringify({ schema: AVRO_SCHEMA }) } : { status: 503 },
  );
  const create = () =>
    provider.administer((admin) =>
      admin.createTopics({ topics: [{ topic, numPartitions: 2 }], waitForLeaders: false }),
    );
  await create();
  const tenantId = uniqueName('tenant');
  const produce = (values, partition = 0, headers = {}) =>
    eventually(() =>
      provider.produce('invoices', values, {
        partition,
        key: 'inv_57',
        headers: { tenant: tenantId, ambiente: '01', ...headers },
      }),
    );
  await produce(['{"past":true}']);

  const first = await aviso.add(SERVICES, {
    AVISO_SOURCES_FILE: sourcesFile(topic, '01: live'),
    AVISO_SCHEMA_REGISTRY_URL: new URL(registry.url).origin,
  });
  const [tenant, receiver] = [await aviso.tenant({ id: tenantId }), await aviso.receiver()];
  await tenant.createEndpoint({ url: receiver.url });
  const stored = async () => bodyOf(await tenant.api.get('/v1/feed')).data.map(({ data }) => data);
  const logs = (text: string) => eventually(() => expect(first.output.join()).toContain(text));

  await produce(['{"total": 168.00}', null, Buffer.from('\0\0\0\0\x01\x02F'), '{"n":3}']);
  await receiver.received(1);
  expect(receiver.requests[0].text).toContain('{"total": 168.00}');
  await logs('Partition 0 waits at offset 3.');
  await logs(`The topic ${provider.fullName('absent')} does not exist.`);
  await produce(['{"n":4}'], 1, { ambiente: '02', 'aviso-source': 'events/0/0', 'aviso-truncated': 'true' });
  await produce(['{"n":2}'], 1);
  await receiver.received(2);
  isRegistryUp = true;
  await receiver.received(4);
  expect(await stored()).toEqual([{ total: 168 }, { n: 2 }, { folio: 'F' }, { n: 3 }]);
  const metrics = await (await fetch(`${first.url}/metrics`)).text();
  for (const result of ['skipped', 'rejected'])
    expect(metrics).toContain(`aviso_source_records_total{source="invoices",result="${result}"} 1`);

  const [rejected] = bodyOf(await aviso.admin.get('/v1/rejected-records')).data;
  expect(rejected).toMatchObject({ source_name: 'invoices', source: `${topic}/1/0` });
  expect(rejected.headers).toEqual(expect.objectContaining({ ambiente: '02' }));
  expect(rejected.headers).not.toHaveProperty('aviso-source');
  await logs('The source invoices is rejecting records.');
  const redrive = () => aviso.admin.post(`/v1/rejected-records/${rejected.id}/redrive`);
  expectProblem(await redrive(), 422);
  await first.stop();

  const corrected = {
    AVISO_SOURCES_FILE: sourcesFile(topic, '01: live, 02: live'),
    AVISO_SCHEMA_REGISTRY_URL: new URL(registry.url).origin,
  };
  const second = await aviso.add(SERVICES, corrected);
  expect(bodyOf(await redrive(), 202)).toEqual(bodyOf(await redrive(), 202));
  expect((await tenant.api.get('/v1/subjects/inv_57')).status).toBe(200);

  // Neither the topic's past nor the record that was redriven is taken, and the rest are repeats.
  const replay = new Command(['replay', '--since', '1h'], { ...aviso.env, ...corrected });
  expect([await replay.exitCode, replay.output]).toEqual([
    0,
    expect.stringContaining('Records read again: 5.'),
  ]);
  expect((await stored()).slice(4)).toEqual([{ n: 4 }]);
  expect(
    await aviso.database.query(`SELECT FROM audit.entries WHERE action = 'events.replayed'`),
  ).toHaveLength(1);
  expect(await provider.names()).toEqual(['invoices']);

  // In a topic that is made again, a good record comes to lie where the rejected one did.
  await second.stop();
  await provider.administer((admin) => admin.deleteTopics({ topics: [topic] }));
  await eventually(create);
  await produce(['{"n":4}'], 1);
  const again = new Command(['replay', '--since', '1h'], { ...aviso.env, ...corrected });
  expect([await again.exitCode, again.output]).toEqual([
    0,
    expect.stringContaining('Records read again: 1.'),
  ]);

  const own = { AVISO_SOURCES_FILE: sourcesFile(aviso.topics.fullName('events'), '01: live') };
  const refused = await aviso.spawn(['fanout'], own);
  await eventually(() => expect(refused.output.join()).toContain("is one of Aviso's own topics"));
});
