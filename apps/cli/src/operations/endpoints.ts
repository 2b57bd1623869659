import type { AvisoClient } from '@aviso/client';
import type { Signing } from '@aviso/profiles';
import type { Command } from 'commander';
import { parseCount, parseSeconds, readId } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';
import { UsageError } from '../process/failure';
import { note, sayResource } from '../process/terminal';
import { requestFieldsOf, withSettings } from './endpoint-settings';
import { warnOfMissed } from './missed';
import { testEndpoint } from './test-endpoint';

const pathOf = (id: string): { id: string } => ({ id: readId(id) });

export function addEndpointsCommand(program: Command): void {
  const endpoints = clientCommand(program, 'endpoints').description("manage a tenant's endpoints");
  const options = endpoints.opts<ClientOptions>();
  const subcommand = (usage: string, description: string): Command =>
    endpoints.command(usage).description(description);
  const show = async (call: (client: AvisoClient) => Promise<object>): Promise<void> => {
    const answer: { warnings?: { message: string }[] } = await call(await connect(options, 'tenant'));
    // A person reads `trusted_authorities`, and not the lines of PEM that it sums up.
    sayResource(options.json ? answer : { ...answer, warnings: undefined, trusted_ca: undefined }, options);
    for (const { message } of answer.warnings ?? []) note(`Warning: ${message}`);
  };
  const edit = (id: string, body: object, ifVersion?: number): Promise<void> =>
    show((client) => client.request('PATCH /v1/endpoints/{id}', { path: pathOf(id), body, ifVersion }));

  endpoints
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () => {
      const client = await connect(options, 'tenant');
      await printList((limit) => client.pages('GET /v1/endpoints', { query: { limit } }), options, {
        columns: {
          ID: ({ id }) => id,
          ENVIRONMENT: ({ environment }) => environment,
          STATUS: ({ status, disabled_reason }) =>
            disabled_reason ? `${status} (${disabled_reason})` : status,
          PROFILE: ({ profile }) => profile,
          EVENTS: ({ events }) => events.join(',') || '*',
          URL: ({ url }) => url,
        },
      });
    });
  subcommand('show <id>', 'show one, and say what it has missed').action(async (id: string) => {
    await show((client) => client.request('GET /v1/endpoints/{id}', { path: pathOf(id) }));
    if (!options.json) await warnOfMissed(await connect(options, 'tenant'), readId(id));
  });

  withSettings(subcommand('create <url>', 'create one, and print its secret')).action(
    (url: string, settings: object) =>
      show((client) => client.request('POST /v1/endpoints', { body: { url, ...requestFieldsOf(settings) } })),
  );
  withSettings(subcommand('update <id> [url]', 'change its URL or its settings'))
    .option('--if-version <number>', 'only if it is still at this version', parseCount)
    .action((id: string, url: string | undefined, { ifVersion, ...settings }: { ifVersion?: number }) => {
      if (!url && Object.keys(settings).length === 0)
        throw new UsageError('Give a new URL, or a setting to change.');
      return edit(id, { url, ...requestFieldsOf(settings) }, ifVersion);
    });
  subcommand('enable <id>', 'enable it; `aviso recover` then sends what it missed').action((id: string) =>
    edit(id, { status: 'enabled' }),
  );
  subcommand('disable <id>', 'disable it, which fails its pending deliveries').action((id: string) =>
    edit(id, { status: 'disabled' }),
  );
  subcommand('delete <id>', 'delete it').action(async (id: string) => {
    const client = await connect(options, 'tenant');
    await client.request('DELETE /v1/endpoints/{id}', { path: pathOf(id) });
    sayResource({ id, deleted: true }, options);
  });

  subcommand('secret <id>', 'reveal its secret, where the profile allows').action((id: string) =>
    show((client) => client.request('GET /v1/endpoints/{id}/secret', { path: pathOf(id) })),
  );
  subcommand('roll-secret <id>', 'replace its secret')
    .option('--overlap <duration>', 'also sign with the old one for this long (standard only)', parseSeconds)
    .option('--signing <kind>', 'change to hmac or ed25519')
    .action((id: string, { overlap, signing }: { overlap?: number; signing?: Signing }) =>
      show((client) =>
        client.request('POST /v1/endpoints/{id}/roll-secret', {
          path: pathOf(id),
          body: { overlap_seconds: overlap, signing },
        }),
      ),
    );
  subcommand('test <id>', 'send a test event, and show how its first attempt went').action((id: string) =>
    testEndpoint(id, options),
  );
}
