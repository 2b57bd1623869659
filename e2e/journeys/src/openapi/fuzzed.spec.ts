import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bodyOf, testWith, useInstallation } from '@aviso/harness';
import { OPERATIONS } from '../../../../tools/openapi/test/description';

/** With no dispatcher, and only the harness's name server, a generated URL is neither dialled nor looked up outside. */
const aviso = useInstallation({ layout: [['subscriptions', 'fanout', 'history']] });

const folder = mkdtempSync(join(tmpdir(), 'aviso-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const { FUZZ_EXAMPLES = '10', FUZZ_SEED = '1' } = process.env;
const CHECKS = [
  'not_a_server_error',
  'status_code_conformance',
  'content_type_conformance',
  'response_schema_conformance',
];

/** Gives real ids to the routes that leave their resource in place, so that they get past their 404. */
async function configFor(tenant) {
  const endpoint = async (profile) =>
    (await tenant.createEndpoint({ url: 'http://127.0.0.1:9/', profile })).id;
  const [standard, sudte, bilteo] = await Promise.all(['standard', 'sudte', 'bilteo'].map(endpoint));
  const event = await tenant.publish({ subject: 'doc_57' });
  const [delivery] = await tenant.deliveries({ endpoint_id: sudte });
  const request = { endpoint_id: sudte, since: '2020-01-01T00:00:00Z' };
  const recovery = bodyOf(await tenant.api.post('/v1/recoveries', request), 202);
  const ids = {
    '/v1/endpoints/{id}': standard,
    '/v1/webhook-endpoints/{id}': sudte,
    '/api/v1/webhook-endpoints/{id}': bilteo,
    '/v1/deliveries/{id}': delivery.id,
    '/v1/recoveries/{id}': recovery.id,
    '/v1/feed/{event_id}': event,
    '/v1/documents/{id}': 'doc_57',
  };
  return Object.entries(ids).flatMap(([prefix, id]) =>
    OPERATIONS.filter(({ method, path }) => method !== 'DELETE' && path.startsWith(prefix)).map(
      ({ method, path }) =>
        `[[operations]]\ninclude-name = "${method} ${path}"\n` +
        `parameters = { "path.${/{(\w+)}/.exec(prefix)[1]}" = "${id}" }\n`,
    ),
  );
}

testWith('schemathesis')(
  'generated requests get no 5xx, and no answer that is not described',
  async () => {
    const tenant = await aviso.tenant();
    writeFileSync(join(folder, 'schemathesis.toml'), (await configFor(tenant)).join('\n'));
    const { url } = aviso.processes[0];
    const args = [
      ...['run', `${url}/openapi.json`, '--url', url, '--max-redirects', '0', '--no-color'],
      ...[
        '--checks',
        CHECKS.join(),
        '--phases',
        'examples,coverage,fuzzing',
        '--suppress-health-check',
        'all',
      ],
      ...['--seed', FUZZ_SEED, '--max-examples', FUZZ_EXAMPLES, '--generation-database', 'none'],
      ...['-H', `Authorization: Bearer ${aviso.adminKey}`],
      ...['-H', `Aviso-Tenant: ${tenant.id}`, '-H', `Aviso-Environment: ${tenant.environment}`],
    ];
    const options = { cwd: folder, env: { PATH: process.env.PATH }, timeout: 600_000 };
    const report = await new Promise((resolve, reject) =>
      execFile('schemathesis', args, options, (error, stdout, stderr) =>
        error ? reject(new Error(stdout + stderr)) : resolve(stdout),
      ),
    );
    expect(report).toContain(`Tested: ${OPERATIONS.length}`);
  },
  620_000,
);
