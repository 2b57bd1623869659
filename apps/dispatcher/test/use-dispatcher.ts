import { setImmediate as nextLoop } from 'node:timers/promises';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { accept } from '@aviso/ledger-intake';
import { BUILT_IN_PROFILES, Profiles } from '@aviso/profiles';
import { Logger } from '@nestjs/common';
import { Courier } from '../src/attempts/courier';
import { Lanes } from '../src/lanes/lanes';
import { Pump } from '../src/pump/pump';
import { Recorder } from '../src/pump/recorder';

const ANSWER = { askedWaitMs: 0, statusCode: null, error: null, excerpt: Buffer.alloc(0), durationMs: 0 };
const unheard = new Proxy({}, { get: () => () => undefined }) as never;

/**
 * The real pump, lanes and courier on a real ledger, under a clock that the test moves. Receivers stand in for the
 * transport, and wakes wait on that clock in place of Kafka. Each test gets a new dispatcher and an empty queue.
 */
export function useDispatcher() {
  const clock = new ManualClock();
  const ledger = useLedger({ clock });
  const profiles = new Profiles(BUILT_IN_PROFILES);
  const receivers = new Map();
  let lanes: Lanes, recorder: Recorder, pump: Pump;

  const waker = {
    wake(wakes) {
      const owner = lanes;
      for (const wake of wakes) {
        if (wake.dueAtMs <= clock.nowMs()) owner.wake(wake, 0);
        else clock.after(wake.dueAtMs - clock.nowMs(), () => owner.wake(wake, 0));
      }
    },
  };
  const transport = {
    async send(message, { url }) {
      const receiver = receivers.get(url);
      receiver.attempts.push({ atMs: clock.nowMs(), ...message });
      const answer = typeof receiver.answer === 'function' ? await receiver.answer() : receiver.answer;
      return { ...ANSWER, ...(typeof answer === 'string' ? { kind: answer } : answer) };
    },
  };

  beforeEach(async () => {
    Logger.overrideLogger(false);
    await ledger.database.orm.query(
      'DELETE FROM ledger.queue; DELETE FROM ledger.failing_endpoints; DELETE FROM ledger.outbox',
    );
    lanes = new Lanes(waker as never, clock);
    recorder = new Recorder(ledger.database, lanes, waker as never, unheard, unheard, clock);
    const courier = new Courier(
      profiles,
      { open: (text) => text } as never,
      transport as never,
      unheard,
      clock,
    );
    pump = new Pump(lanes, courier, recorder, clock);
  });

  /** Runs the pump until it has nothing more to do at the present time. */
  async function work() {
    for (let isBusy = true; isBusy;) {
      isBusy = false;
      lanes.onReady = () => void (isBusy = true);
      const wantsMore = await pump.runRound();
      await nextLoop();
      isBusy ||= wantsMore || !recorder.isEmpty;
    }
  }

  /** An endpoint with these options, whose receiver gives `answer`: a kind, part of an answer, or a function for either. */
  async function endpoint(options, answer: unknown = 'accepted') {
    const url = `https://erp.test/${receivers.size}`;
    const { id, tenant_id: tenantId, ordered } = await ledger.addEndpoint({ sealed_url: url, ...options });
    const receiver = {
      id,
      answer,
      attempts: [],
      /** Publishes one event for each subject, and lets the dispatcher work. */
      async publish(...subjects: string[]) {
        const event = {
          tenantId,
          environment: 'live',
          kind: 'published',
          type: 'a.b',
          data: Buffer.from('{}'),
        } as const;
        const routed = subjects.map((subject) => ({
          event: { ...event, subject },
          endpoints: [{ id, ordered }],
          faults: [],
        }));
        waker.wake((await accept(ledger.database, [routed])).wakes);
        await work();
      },
      wakeEarly: () => lanes.wake({ endpointId: id, tenantId, deliveryIds: [], dueAtMs: clock.nowMs() }, 0),
      deliveries: () =>
        ledger.database.orm.query(
          'SELECT status, reason, attempt_count FROM ledger.deliveries WHERE endpoint_id = $1 ORDER BY position',
          [id],
        ),
      /** The records about this endpoint that wait in the outbox for a topic. */
      async outbox(topic: string) {
        const rows = await ledger.database.orm.query(
          'SELECT value FROM ledger.outbox WHERE topic = $1 AND key = $2 ORDER BY id',
          [topic, id],
        );
        return rows.map(({ value }) => JSON.parse(value));
      },
    };
    receivers.set(url, receiver);
    return receiver;
  }

  /** Lets time pass, and then lets the dispatcher work. */
  async function pass(durationMs: number) {
    await ledger.advance(durationMs);
    await work();
  }

  return {
    clock,
    ledger,
    profiles,
    waker,
    endpoint,
    pass,
    lanes: () => lanes,
    runRound: () => pump.runRound(),
    bytesInUse: () => lanes.scheduler.room.inUse.bytes,
  };
}
