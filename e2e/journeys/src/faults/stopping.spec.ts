import {
  allDelivered,
  arrivals,
  blocked,
  committedEvents,
  complaints,
  eventually,
  gate,
  holding,
  probed,
  publishMany,
  range,
  SERVICES,
  useInstallation,
} from '@aviso/harness';

const CRASHING = { AVISO_KAFKA_SESSION_TIMEOUT: '6s', AVISO_SWEEP_INTERVAL: '1s' };

const graceful = useInstallation({ layout: [SERVICES] });
const killedSending = useInstallation({ layout: [SERVICES], env: CRASHING });
const killedStoring = useInstallation({ layout: [SERVICES], env: CRASHING });

test.concurrent('on SIGTERM, attempts in flight finish and are recorded, and no others start', async () => {
  const [process] = graceful.processes;
  const [success, failure] = [gate(), gate()];
  const backlogged = await graceful.customer({ max_concurrency: 5, timeout_seconds: 60 }, success.behaviour);
  const failing = await graceful.customer({ retry_schedule: ['2s'], timeout_seconds: 60 }, failure.behaviour);
  const ids = await publishMany(backlogged.tenant, 20);
  const failedId = await failing.tenant.publish();
  await Promise.all([backlogged.receiver.received(5), failing.receiver.received(1)]);

  const exited = process.stop('SIGTERM');
  await probed(graceful, process, 503, { status: 'stopping' });
  // It hands on its partitions first. A lane that it then closes says so on the topic.
  await graceful.topics.find('deliveries', backlogged.endpoint.id, { count: 2 });
  failing.receiver.behaviour = 200;
  success.open(200);
  failure.open(500);
  expect(await exited).toBe(0);
  expect(backlogged.receiver.requests).toHaveLength(5);

  // The sweeper is off: the next process learns of the rest from the topics alone.
  await process.start();
  await allDelivered(backlogged.tenant, 20);
  expect(arrivals(backlogged.receiver)).toEqual(ids.sort());
  const { attempts } = await failing.tenant.delivery(failedId);
  expect(attempts).toMatchObject([{ status_code: 500 }, { status_code: 200 }]);
  expect(complaints([process])).toEqual([]);
});

test.concurrent('after SIGKILL, only the attempts in flight are made again, and none is spent', async () => {
  const { tenant, receiver } = await killedSending.customer({
    max_concurrency: 5,
    timeout_seconds: 5,
    retry_schedule: [],
  });
  const doneIds = await publishMany(tenant, 5);
  await allDelivered(tenant, 5);
  receiver.behaviour = 'silence';
  const pendingIds = await publishMany(tenant, 15);
  const inFlightIds = (await receiver.received(10)).slice(5).map(({ eventId }) => eventId);

  await killedSending.processes[0].stop('SIGKILL');
  receiver.behaviour = 200;
  await killedSending.processes[0].start();

  await allDelivered(tenant, 20);
  expect(arrivals(receiver)).toEqual([...doneIds, ...pendingIds, ...inFlightIds].sort());
  expect(await tenant.deliveries()).toMatchObject(range(20).map(() => ({ attempt_count: 1 })));
});

test.concurrent('a record that was stored just as its fan-out died is one event, with one id', async () => {
  const aviso = killedStoring;
  const { tenant, receiver } = await aviso.customer();
  const storedIds = async () =>
    (await aviso.database.query('SELECT id FROM ledger.events')).map(({ id }) => id);

  // PostgreSQL is made to pause inside the commit, and finishes it after the process is gone. The pause turns off the
  // two limits that would end it sooner.
  await holding(aviso, async (client) => {
    await client.query(`
      SELECT pg_advisory_lock(1);
      CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
        SET lock_timeout = 0 SET client_connection_check_interval = 0
        AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
      CREATE CONSTRAINT TRIGGER pause AFTER INSERT ON ledger.events INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION pause()`);
    await aviso.topics.produce('events', [tenant.event()]);
    await blocked(aviso);
    await aviso.processes[0].stop('SIGKILL');
  });
  await eventually(async () => expect(await storedIds()).toHaveLength(1));
  const [id] = await storedIds();
  expect(await committedEvents(aviso)).toBe(0);

  await aviso.processes[0].start();
  await eventually(async () => expect(await committedEvents(aviso)).toBe(1));
  await tenant.delivery(id);
  expect(await storedIds()).toEqual([id]);
  expect(arrivals(receiver)).toEqual([id]);
});
