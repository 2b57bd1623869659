// These reach into kafkajs 2.2.4, which package.json pins. They are applied at run time because a
// patch to node_modules would not reach those who install Aviso as a package.
import { createRequire } from 'node:module';
import { type FetchedPartition, hideAbortedRecords } from './aborted-records';

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests(this: RequestQueue): void;
}

interface Broker {
  fetch(this: Broker, request: unknown): Promise<{ responses: { partitions: FetchedPartition[] }[] }>;
}

function prototypeOf<Instance>(path: string): Instance {
  return (createRequire(__filename)(`kafkajs/src/${path}`) as { prototype: Instance }).prototype;
}

/** With nothing pending, the queue would arm a timer with a negative delay, again and again. */
function letIdleQueuesRest(): void {
  const queue = prototypeOf<RequestQueue>('network/requestQueue');
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };
}

function filterFetches(): void {
  const broker = prototypeOf<Broker>('broker');
  const fetch = broker.fetch;
  broker.fetch = async function (request) {
    const response = await fetch.call(this, request);
    for (const { partitions } of response.responses) partitions.forEach(hideAbortedRecords);
    return response;
  };
}

export function patchKafkajs(): void {
  letIdleQueuesRest();
  filterFetches();
}
