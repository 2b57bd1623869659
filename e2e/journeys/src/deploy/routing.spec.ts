import { readFileSync } from 'node:fs';
import {
  Api,
  bodyOf,
  bufCurl,
  fillLedger,
  GRPC_METHODS,
  type Service,
  testWith,
  useInstallation,
} from '@aviso/harness';
import { render } from './manifests';
import { startProxy } from './proxy';

const SERVERS: Service[] = ['subscriptions', 'fanout', 'history'];
const PAGES = ['/', '/panel', '/panel/brand.json', '/docs', '/docs/swagger-ui.css', '/openapi.json'];
const INTERNAL = /^\/(v1\/(events|rejected-records|sources)|aviso\.v1\.EventService)(\/|$)/;

const OPERATIONS = Object.entries(JSON.parse(readFileSync('openapi.json', 'utf8')).paths).flatMap(
  ([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, '1')]),
);
const GRPC_PATHS = GRPC_METHODS.map((name) => `/aviso.v1.${name}`);

const aviso = useInstallation({ layout: SERVERS.map((service) => [service]) });

/** With no credential, a service answers 401 for a route of its own, or 200 if it is public, and 404 for any other. */
async function serves(target: { url: string }, method: string, path: string) {
  return [200, 401].includes((await aviso.anonymous.at(target).request(method, path)).status);
}

/** Where Kubernetes would send a path: the longest rule that matches whole segments, then its Service's pods. */
function destination(objects, path: string) {
  const [rule] = objects
    .filter(({ kind }) => kind === 'Ingress')
    .flatMap(({ spec }) => spec.rules.flatMap(({ http }) => http.paths))
    .filter(({ pathType, path: own }) =>
      pathType === 'Exact' ? path === own : `${path}/`.startsWith(own.replace(/\/?$/, '/')),
    )
    .sort((a, b) => b.path.length - a.path.length);
  if (!rule) return 'nowhere';

  const { name, port } = rule.backend.service;
  const { spec } = objects.find(({ kind, metadata }) => kind === 'Service' && metadata.name === name);
  const { targetPort } = spec.ports.find((each) => each.name === port.name);
  const pod = objects
    .filter(({ kind }) => kind === 'Deployment')
    .map((deployment) => deployment.spec.template)
    .find(({ metadata }) => Object.entries(spec.selector).every(([key, is]) => metadata.labels[key] === is));
  const [{ args, ports }] = pod.spec.containers;
  return `${args[1]}:${ports.find((each) => each.name === targetPort).containerPort}`;
}

testWith('kubectl')('the Ingress sends each route to its owner, but for the internal ones', async () => {
  const owners = Object.fromEntries(PAGES.map((path) => [path, 'subscriptions:8080']));
  for (const service of SERVERS) {
    const running = aviso.process(service);
    for (const [method, path] of OPERATIONS) {
      if (await serves(running, method, path)) owners[path] = `${service}:8080`;
    }
    const listed = bufCurl(running.grpcPort, '', '--list-services').split('\n');
    for (const path of GRPC_PATHS) if (listed.includes(path.split('/')[1])) owners[path] = `${service}:50051`;
  }
  const paths = [...PAGES, ...OPERATIONS.map(([, path]) => path), ...GRPC_PATHS];
  const objects = render('base');

  expect(paths.map((path) => [path, destination(objects, path)])).toEqual(
    paths.map((path) => [path, INTERNAL.test(path) ? 'nowhere' : owners[path]]),
  );
  for (const path of ['/metrics', '/readyz', '/healthz']) expect(destination(objects, path)).toBe('nowhere');
});

testWith('caddy')("Compose's proxy serves every route on one port, and no metrics", async () => {
  const proxy = await startProxy((service) => aviso.process(service));
  try {
    const unserved = [];
    for (const [method, path] of OPERATIONS) if (!(await serves(proxy, method, path))) unserved.push(path);
    expect(unserved).toEqual([]);

    for (const path of new Map(GRPC_PATHS.map((path) => [path.split('/')[1], path.slice(1)])).values()) {
      expect(() => bufCurl(proxy.port, path, '--schema', 'proto')).toThrow('unauthenticated');
    }
    const api = new Api(() => proxy.url);
    for (const path of PAGES) bodyOf(await api.get(path));
    for (const path of ['/metrics', '/metrics/', '/%6detrics']) bodyOf(await api.get(path), 404);
  } finally {
    await proxy.stop();
  }
});

testWith('caddy')("Compose's proxy does not hide that an export was cut short by a crash", async () => {
  const tenant = await aviso.tenant();
  const { id } = await tenant.createEndpoint({ url: 'http://127.0.0.1:9/' });
  // The export is larger than the buffers on its way, so it cannot end before it is read.
  await fillLedger((sql, values) => aviso.database.query(sql, values), {
    tenantId: tenant.id,
    endpointIds: [id],
    count: 20_000,
  });
  await aviso.database.query(`UPDATE ledger.attempts SET error = repeat('x', 1500)`);
  const proxy = await startProxy((service) => aviso.process(service));
  try {
    const answer = await fetch(`${proxy.url}/v1/exports/deliveries`, {
      headers: { authorization: `Bearer ${tenant.key}` },
    });
    await aviso.process('history').stop('SIGKILL');

    expect(answer.status).toBe(200);
    await expect(answer.text()).rejects.toThrow('terminated');
  } finally {
    await proxy.stop();
  }
});
