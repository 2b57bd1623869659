import { ManualClock } from '@aviso/harness/clock';
import { mergeWakes } from './merge-wakes';
import { NearbyWakes } from './nearby-wakes';
import { readWake } from './wake-record';
import { Waker } from './waker';

const idOf = (serial) => `dlv_${String(serial).padStart(32, '0')}`;
const wake = (endpointId, ...serials) => ({
  endpointId,
  tenantId: 'acme',
  deliveryIds: serials.map(idOf),
  bytes: 100 * serials.length,
  dueAtMs: 0,
});

let clock, sent, taken, nearby;
const newProcess = () =>
  new NearbyWakes(new Waker({ send: async (records) => sent.push(...records) }), clock);
const received = () => sent.map(({ value, headers = {} }) => ({ value: Buffer.from(value), headers }));

beforeEach(() => {
  [clock, sent, taken] = [new ManualClock(), [], []];
  nearby = newProcess();
  nearby.listen((each) => each.endpointId === 'ep_own' && taken.push(each) > 0);
});

it("sends another dispatcher's wake by Kafka at once", () => {
  nearby.wake([wake('ep_other', 1)]);

  expect(received().map(readWake)).toEqual([wake('ep_other', 1)]);
  expect([taken, nearby.hasHeard(received()[0])]).toEqual([[], false]);
});

it('hands its own over at once, and later sends a merged copy that only this process skips', () => {
  nearby.wake([wake('ep_own', 1)]);
  nearby.wake([wake('ep_own', 2)]);
  expect([taken.length, sent]).toEqual([2, []]);

  clock.advance(3_000);

  expect(received().map(readWake)).toEqual([wake('ep_own', 1, 2)]);
  expect([nearby, newProcess()].map((each) => each.hasHeard(received()[0]))).toEqual([true, false]);
});

it('sends the copies that wait when the process stops', () => {
  nearby.wake([wake('ep_own', 1)]);

  nearby.onApplicationShutdown();
  clock.advance(3_000);

  expect(sent).toHaveLength(1);
});

it('merges no more ids than a record keeps, and states no size unless it knows every part', () => {
  const many = wake('ep_own', ...Array(600).keys());

  expect(mergeWakes([many, many, wake('ep_own', 1)]).map(({ bytes }) => bytes)).toEqual([60_000, 60_100]);
  expect(mergeWakes([many, { ...wake('ep_own', 1), bytes: undefined }])[0].bytes).toBeUndefined();
});
