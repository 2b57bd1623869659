import { setTimeout as sleep } from 'node:timers/promises';
import {
  about,
  bodyOf,
  inTurn,
  publishMany,
  range,
  sequenceOf,
  sequences,
  SERVICES,
  SlowAnswers,
  subjectOf,
  useInstallation,
} from '@aviso/harness';

const aviso = useInstallation({ layout: [SERVICES, ['fanout']] });

const upTo = (last) => range(last).map((index) => index + 1);
const eventIds = (requests) => requests.map(({ eventId }) => eventId);

async function resend(tenant, eventId) {
  const [{ id }] = await tenant.deliveries({ event_id: eventId });
  bodyOf(await tenant.api.post(`/v1/deliveries/${id}/resend`), 202);
}

test.concurrent("a subject's events go one at a time, in the order accepted, numbered from 1", async () => {
  const answers = new SlowAnswers(30, { kindOf: subjectOf });
  const { tenant, receiver } = await aviso.customer({ ordered: true }, answers.behaviour);

  // Each is dated before the one ahead of it: the order is that of acceptance.
  const ids = await publishMany(tenant, 40, (index) => ({
    ...about(index % 2 ? 'odd' : 'even'),
    occurred_at: new Date(Date.UTC(2026, 0, 31) - index * 60_000).toISOString(),
  }));
  const requests = await receiver.received(40);

  expect(sequences(requests)).toEqual({ even: upTo(20), odd: upTo(20) });
  expect(eventIds(requests.filter((one) => subjectOf(one) === 'odd'))).toEqual(ids.filter((_, n) => n % 2));
  expect(answers.mostOpen).toBe(1);
});

test.concurrent('a subject waits for the retries of its head', async () => {
  const { tenant, receiver } = await aviso.customer(
    { ordered: true, retry_schedule: ['1s', '2s'] },
    inTurn(500, 500, 200, 500, 200),
  );

  await publishMany(tenant, 3, () => about('doc'));

  expect((await receiver.received(6)).map(sequenceOf)).toEqual([1, 1, 1, 2, 2, 3]);
});

test.concurrent('other subjects do not wait, nor does the same subject at another endpoint', async () => {
  const { tenant, receiver } = await aviso.customer({ ordered: true, retry_schedule: ['1h'] }, (request) =>
    subjectOf(request) === 'stuck' ? 500 : 200,
  );
  const other = await aviso.receiver();
  await tenant.createEndpoint({ url: other.url, ordered: true });

  await publishMany(tenant, 100, () => about('stuck'));
  await receiver.received(1);
  await publishMany(tenant, 3, () => about('free'));

  expect(sequences(await other.received(103))).toEqual({ stuck: upTo(100), free: upTo(3) });
  expect(sequences(await receiver.received(4))).toEqual({ stuck: [1], free: upTo(3) });
});

test.concurrent('a head that fails for good lets the next go, and keeps its number when resent', async () => {
  const { tenant, receiver } = await aviso.customer(
    { ordered: true, retry_schedule: ['1s'] },
    inTurn(500, 500, 200),
  );
  const [head, next] = await publishMany(tenant, 2, () => about('doc'));
  await tenant.delivery(next);
  await tenant.delivery(head, { status: 'failed', reason: 'exhausted' });

  await resend(tenant, head);
  await tenant.delivery(head);
  await tenant.delivery(await tenant.publish(about('doc')));

  expect(receiver.requests.map(sequenceOf)).toEqual([1, 1, 2, 1, 3]);
});

test.concurrent('a repeat neither overtakes the head of its subject nor runs beside it', async () => {
  const { tenant, receiver } = await aviso.customer(
    { ordered: true, retry_schedule: ['1h'] },
    inTurn(200, 500, 200),
  );
  const [delivered, head, last] = await publishMany(tenant, 3, () => about('doc'));
  await tenant.delivery(head, { status: 'pending', attempt_count: 1 });

  for (const eventId of [last, delivered, head]) await resend(tenant, eventId);
  await tenant.delivery(last);

  expect(receiver.requests.map(sequenceOf)).toEqual([1, 2, 2, 1, 3]);
});

test.concurrent.each([
  ['with no subject', { ordered: true }, {}],
  ['for an endpoint that is not ordered', {}, about('doc')],
])('events %s go side by side, with no number', async (_, options, fields) => {
  const { tenant, receiver } = await aviso.customer({ ...options, timeout_seconds: 60 }, 'silence');

  await publishMany(tenant, 5, () => fields);

  for (const { headers } of await receiver.received(5)) expect(headers).not.toHaveProperty('aviso-sequence');
});

// The sweeper is off, and could not help anyway: a stranded successor has no due time.
test.concurrent('publishing just as a head finishes, on two replicas, strands no successor', async () => {
  const { tenant, receiver } = await aviso.customer({ ordered: true });
  const replicas = aviso.replicas('fanout').map((replica) => aviso.admin.at(replica));
  const subjects = range(8).map((index) => `doc_${index}`);
  const publish = async (subject, turn) =>
    bodyOf(await replicas[turn % 2].post('/v1/events', tenant.event(about(subject))), 202);
  const published = [];
  // Each arrival sets off its own successor, so that appending to a line races with finishing its only delivery.
  receiver.behaviour = async (request) => {
    const sequence = sequenceOf(request);
    if (sequence < 60) published.push(publish(subjectOf(request), sequence));
    return sleep(sequence % 6, 200);
  };

  await Promise.all(subjects.map(publish));
  const requests = await receiver.received(8 * 60, { timeoutMs: 60_000 });
  await Promise.all(published);

  expect(sequences(requests)).toEqual(Object.fromEntries(subjects.map((subject) => [subject, upTo(60)])));
});

test.concurrent('concurrent publishers of one subject get one unbroken sequence', async () => {
  const { tenant, receiver } = await aviso.customer({ ordered: true });
  const replicas = aviso.replicas('fanout').map((replica) => aviso.admin.at(replica));

  const idsByPublisher = await Promise.all(
    range(6).map(async (publisher) => {
      const ids = [];
      while (ids.length < 15) {
        ids.push(
          bodyOf(await replicas[publisher % 2].post('/v1/events', tenant.event(about('doc'))), 202).id,
        );
      }
      return ids;
    }),
  );
  const requests = await receiver.received(90);

  expect(requests.map(sequenceOf)).toEqual(upTo(90));
  for (const ids of idsByPublisher) expect(eventIds(requests).filter((id) => ids.includes(id))).toEqual(ids);
});
