import { expectInvalid } from '@aviso/harness/problems';
import { DELIVERED, FAILED, RETRY_IN_AN_HOUR } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../../test/use-history';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const { clock, ledger, newRealm } = useHistory();
let realm, api, endpoint;

const days = async (zone) => bodyOf(await api.get(`/v1/stats?interval=day&time_zone=${zone}`));
const attempt = (fate) => realm.attempt(endpoint, fate, { startedAtMs: clock.nowMs() });
const advanceTo = (time) => ledger.advance(Date.parse(time) - clock.nowMs());

beforeEach(async () => {
  ({ realm, api } = newRealm());
  endpoint = await realm.addEndpoint();
});

test("a month of deliveries around each zone's midnight falls on the reader's days, across a clock change", async () => {
  const zones = ['Europe/Madrid', 'America/El_Salvador', 'Asia/Kolkata', 'Asia/Kathmandu'];
  const times = ['05:59', '06:00', '18:14', '18:20', '18:30', '22:30'];
  const made = [];
  // Madrid's clocks go back on the 28th of October of this year.
  for (const day of [0, 1, 2, 3, 14, 22, 23, 24, 31, 32]) {
    const date = new Date(Date.parse('2040-10-05') + day * DAY_MS).toISOString().slice(0, 10);
    for (const time of times) {
      await advanceTo(`${date}T${time}:00Z`);
      await realm.publish({ to: [endpoint] });
      const fate = made.length % 5 === 0 ? FAILED : DELIVERED;
      await attempt(fate);
      made.push({ atMs: clock.nowMs(), status: fate.status });
    }
  }
  await realm.publish({ to: [endpoint] });
  made.push({ atMs: clock.nowMs(), status: 'pending' });

  for (const timeZone of zones) {
    const dateOf = (time) => new Date(time).toLocaleDateString('sv', { timeZone });
    const { series, totals, since, until } = await days(timeZone);
    expect(new Set(series.map(({ start }) => dateOf(start))).size).toBe(30);
    expect(dateOf(series.at(-1).start)).toBe(dateOf(clock.nowMs()));
    for (const { start, ...figures } of series) {
      const count = (status) =>
        made.filter((each) => dateOf(each.atMs) === dateOf(start) && each.status === status).length;
      const [delivered, failed, pending] = ['delivered', 'failed', 'pending'].map(count);
      const expected = { delivered, failed, pending, attempts: delivered + failed, failed_attempts: failed };
      expect({ timeZone, start, ...figures }).toMatchObject({ timeZone, start, ...expected });
    }
    const listed = bodyOf(
      await api.get(`/v1/deliveries?status=delivered&since=${since}&until=${until}&limit=250`),
    );
    expect(listed.data).toHaveLength(totals.delivered);
  }
}, 60_000);

test('an attempt counts on the day that it was made, even if its delivery is older than the period', async () => {
  await realm.publish({ to: [endpoint] });
  await attempt(RETRY_IN_AN_HOUR);
  await ledger.advance(35 * DAY_MS);
  await attempt(FAILED);

  const { series, totals, data } = await days('America/El_Salvador');
  expect(series.at(-1)).toMatchObject({ attempts: 1, failed_attempts: 1, mean_latency_ms: 50 });
  expect(totals).toMatchObject({ attempts: 1, failed: 0 });
  expect(data).toMatchObject([{ failing_since: expect.any(String) }]);
});

test('an hour that an older release tallied is counted once, in the day in which it begins', async () => {
  await advanceTo('2041-03-01T18:40:00Z');
  await realm.publish({ to: [endpoint] }, { to: [endpoint] });
  await attempt(FAILED);
  await ledger.database.orm.query(
    'UPDATE ledger.tallies SET from_minute_15 = NULL, from_minute_30 = NULL, epoch = NULL WHERE endpoint_id = $1',
    [endpoint.id],
  );
  const [{ id }] = await realm.deliveries();
  bodyOf(await api.post(`/v1/deliveries/${id}/resend`), 202);
  await ledger.advance(MINUTE_MS);
  await attempt(DELIVERED);

  expect((await days('Asia/Kolkata')).series.slice(-2)).toMatchObject([
    { failed: 1, delivered: 0, attempts: 2 },
    { failed: 0, delivered: 1, attempts: 1 },
  ]);
});

test('an unknown time zone is refused', async () => {
  expectInvalid(await api.get('/v1/stats?interval=day&time_zone=Madrid'), 'time_zone', 'IANA');
});
