import { createHmac } from 'node:crypto';
import type { CustomerEndpoint } from './customers';
import type { RoundLoad, Stage } from './stage';
import { CONNECTIONS, dataOf, inParallel, Poster, secretOf, secureConnector, TYPES } from './workload';

export interface BareLoop {
  readonly posts: number;
  /** Whether it resumes TLS sessions. */
  readonly resumes?: boolean;
}

/** How many a second a bare loop signs and posts, storing nothing. It has the load's bodies, origins and receiver. */
export async function measureCeiling(stage: Stage, load: RoundLoad, loop: BareLoop): Promise<number> {
  const { receiver, customers } = stage;
  const { type = TYPES[1], data = dataOf, manner } = load;
  const posters = new Map<string, Poster>();
  const connect = secureConnector(receiver.ca, loop);
  const targets = customers.tenants.map((_, index) => {
    const endpoints = customers.endpointsOf(index, receiver);
    const { origin, path } = (endpoints.find(({ events }) => events.includes(type)) ??
      endpoints[0]) as CustomerEndpoint;
    const poster = posters.get(origin) ?? new Poster(origin, connect);
    posters.set(origin, poster);
    return { poster, path, key: Buffer.from(secretOf(path).slice('whsec_'.length), 'base64') };
  });

  const post = (serial: number): Promise<void> => {
    const { poster, path, key } = targets[serial % targets.length] as (typeof targets)[number];
    const id = `evt_${String(serial).padStart(32, '0')}`;
    const timestamp = String(Math.floor(Date.now() / 1000));
    const body = Buffer.from(
      `{"id":"${id}","type":"${type}","timestamp":"2026-10-12T16:15:04.000Z","data":${data(serial)}}`,
    );
    const signature = `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64')}`;
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      'webhook-signature': signature,
    };
    return poster.post(path, headers, body);
  };
  const time = async (posts: number): Promise<number> =>
    (await receiver.count({ expected: posts, manner }, () => inParallel(posts, CONNECTIONS, post))).perSecond;

  // Opening the connections is left out of the time, since Aviso starts most rounds with its own open.
  await time(Math.max(posters.size, CONNECTIONS));
  const perSecond = await time(loop.posts);
  await Promise.all([...posters.values()].map((poster) => poster.close()));
  return perSecond;
}
