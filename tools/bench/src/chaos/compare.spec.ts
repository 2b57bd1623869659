import { compare, isClean } from './compare';
import type { Arrival, Accounts, InjectedFault, RecordedDelivery } from './accounts';

const endpointId = 'ep';

function arrival(place: number, atMs: number, fields: Partial<Arrival> = {}): Arrival {
  const times = { signedAtMs: atMs, endsAtMs: atMs + 50 };
  return { endpointId, eventId: `evt_${place}`, sequence: place, taken: true, ...times, ...fields };
}

function record(place: number, fields: Partial<RecordedDelivery> = {}): RecordedDelivery {
  const ids = { id: `dlv_${place}`, endpointId, eventId: `evt_${place}` };
  return { ...ids, status: 'delivered', attempts: [], ...fields };
}

function kill(target: InjectedFault['target'], struckAtMs: number): InjectedFault {
  return { target, action: 'kill', struckAtMs, releasedAtMs: struckAtMs + 1_000 };
}

const first = arrival(1, 10_000);
const second = arrival(2, 20_000);
const secondTwice = [first, second, arrival(2, 40_000)];

/** Two events of one subject, both delivered in order, with `changes` laid over that. */
function judge(changes: Partial<Accounts>) {
  const findings = compare({
    endpoints: [{ id: endpointId, tenantId: 'acme', ordered: true }],
    accepted: [1, 2].map((place) => ({ eventId: `evt_${place}`, tenantId: 'acme', subject: 'doc', place })),
    arrivals: [first, second],
    ledger: [record(1), record(2)],
    deadLetters: new Set(),
    attempts: ['a', 'b'],
    leaves: ['b', 'a'],
    unsignedLogs: [],
    faults: [],
    ...changes,
  });
  const found = Object.entries(findings).filter(([, value]) => Array.isArray(value) && value.length > 0);
  return { clean: isClean(findings), ...Object.fromEntries(found) };
}

it.each<[string, string, Partial<Accounts>]>([
  ['lost', 'is not in the ledger', { arrivals: [first], ledger: [record(1)] }],
  ['lost', 'is called delivered but was refused', { arrivals: [first, { ...second, taken: false }] }],
  [
    'lost',
    'is called failed but was never sent',
    {
      arrivals: [first],
      ledger: [record(1), record(2, { status: 'failed' })],
      deadLetters: new Set(['dlv_2']),
    },
  ],
  ['stranded', 'is still pending', { ledger: [record(1), record(2, { status: 'pending' })] }],
  ['missingDeadLetters', 'failed unannounced', { ledger: [record(1), record(2, { status: 'failed' })] }],
  ['misordered', 'came first', { arrivals: [second, first] }],
  [
    'misordered',
    "overtook its predecessor's retry",
    { arrivals: [{ ...first, taken: false }, second, first] },
  ],
  ['misordered', 'has the wrong number', { arrivals: [first, { ...second, sequence: 3 }] }],
  ['duplicatedUnexplained', 'came twice with no fault', { arrivals: secondTwice }],
  [
    'duplicatedUnexplained',
    'came twice, having landed long before the fault',
    { arrivals: secondTwice, faults: [kill('dispatcher', 30_000)] },
  ],
  [
    'duplicatedUnexplained',
    'came twice around a fault of Kafka, which holds no outcome',
    { arrivals: secondTwice, faults: [kill('kafka', 20_010)] },
  ],
  [
    'duplicatedUnexplained',
    'no publisher was told of',
    { accepted: [{ eventId: 'evt_1', tenantId: 'acme', subject: 'doc', place: 1 }] },
  ],
])('fails the run as %s for an event that %s', (finding, _story, changes) => {
  expect(judge(changes)).toEqual({ clean: false, [finding]: ['evt_2 to ep'] });
});

it('counts and allows a duplicate of an attempt that was in flight at a kill', () => {
  expect(judge({ arrivals: secondTwice, faults: [kill('dispatcher', 20_010)] })).toEqual({
    clean: true,
    duplicatedAtFault: ['evt_2 to ep'],
  });
});

it('takes a request after a recorded timeout for a retry', () => {
  const ledger = [
    record(1),
    record(2, { attempts: [{ startedAtMs: 20_400, durationMs: 5_000, statusCode: null, error: 'timeout' }] }),
  ];
  expect(judge({ arrivals: secondTwice, ledger })).toEqual({ clean: true });
});

it.each<[string, Partial<Accounts>, object]>([
  ['an attempt has no leaf', { leaves: ['a'] }, { unsealed: ['b'] }],
  ['an attempt is sealed twice', { leaves: ['a', 'b', 'a'] }, { surplusLeaves: ['a'] }],
  ['a leaf has another hash', { leaves: ['a', 'c'] }, { unsealed: ['b'], surplusLeaves: ['c'] }],
  ['a log is not as it was signed', { unsignedLogs: ['acme'] }, { unsignedLogs: ['acme'] }],
])('fails a run in which %s', (_, changes, found) => {
  expect(judge(changes)).toEqual({ clean: false, ...found });
});
