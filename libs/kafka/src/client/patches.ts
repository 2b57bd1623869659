// These reach into kafkajs 2.2.4, which package.json pins. They are applied at run time because a
// patch to node_modules would not reach those who install Aviso as a package.
import { createRequire } from 'node:module';
import { type FetchedPartition, hideAbortedRecords } from './aborted-records';

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests(this: RequestQueue): void;
  scheduleRequestTimeoutCheck(): void;
}

interface SocketRequest {
  readonly requestTimeout: number;
  readonly entry: Record<'resolve' | 'reject', (result: unknown) => void>;
  send(this: SocketRequest): void;
  timeoutRequest(): void;
}

interface Broker {
  fetch(this: Broker, request: unknown): Promise<{ responses: { partitions: FetchedPartition[] }[] }>;
}

interface MetadataApi {
  protocol(version: unknown): (request: { topics: readonly string[] }) => { response: object };
}

function load<Exports>(path: string): Exports {
  return createRequire(__filename)(`kafkajs/src/${path}`) as Exports;
}

function prototypeOf<Instance>(path: string): Instance {
  return load<{ prototype: Instance }>(path).prototype;
}

/** With nothing pending, the queue would arm a timer with a negative delay, again and again. */
function letIdleQueuesRest(): void {
  const queue = prototypeOf<RequestQueue>('network/requestQueue');
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function () {
    if (this.pending.length > 0) schedule.call(this);
  };
}

/** Every connection would look for overdue requests ten times a second, even with none in flight. */
function timeEachRequest(): void {
  prototypeOf<RequestQueue>('network/requestQueue').scheduleRequestTimeoutCheck = () => undefined;
  const request = prototypeOf<SocketRequest>('network/requestQueue/socketRequest');
  const { send } = request;
  request.send = function () {
    send.call(this);
    const timer = setTimeout(() => this.timeoutRequest(), this.requestTimeout);
    for (const ending of ['resolve', 'reject'] as const) {
      const end = this.entry[ending];
      this.entry[ending] = (result) => {
        clearTimeout(timer);
        end(result);
      };
    }
  };
}

/** Also drops the partitions that brought nothing, each of which would go through the workers as a batch. */
function filterFetches(): void {
  const broker = prototypeOf<Broker>('broker');
  const fetch = broker.fetch;
  broker.fetch = async function (request) {
    const response = await fetch.call(this, request);
    for (const topic of response.responses) {
      topic.partitions = topic.partitions.filter(({ messages }) => messages.length > 0);
      topic.partitions.forEach(hideAbortedRecords);
    }
    return response;
  };
}

/** A listing of all topics would fail for one partition without a leader, even in a topic of someone else's. */
function listDespiteOfflinePartitions(): void {
  const api = load<MetadataApi>('protocol/requests/metadata');
  const { protocol } = api;
  const parse = (decoded: unknown): Promise<unknown> => Promise.resolve(decoded);
  api.protocol = (version) => (request) => {
    const exchange = protocol(version)(request);
    return request.topics.length > 0 ? exchange : { ...exchange, response: { ...exchange.response, parse } };
  };
}

export function patchKafkajs(): void {
  letIdleQueuesRest();
  timeEachRequest();
  filterFetches();
  listDespiteOfflinePartitions();
}
