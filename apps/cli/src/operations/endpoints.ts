import type { Command } from 'commander';
import { type Method, route } from '../client/api';
import { parseSeconds } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { note, sayResource } from '../client/terminal';
import { UsageError } from '../failure';
import { fieldsOf, withSettings } from './endpoint-settings';
import { list } from './listing';
import { testEndpoint } from './test-endpoint';

interface Endpoint {
  readonly id: string;
  readonly url: string;
  readonly events: string[];
  readonly profile: string;
  readonly environment: string;
  readonly status: string;
  readonly disabled_reason: string | null;
}

export function register(program: Command): void {
  const endpoints = clientCommand(program, 'endpoints').description("manage a tenant's endpoints");
  const options = endpoints.opts<ClientOptions>();
  const subcommand = (usage: string, description: string): Command =>
    endpoints.command(usage).description(description);
  const show = async (method: Method, path: string, body?: object): Promise<void> => {
    const api = await connect(options, 'tenant');
    const answer = await api.json<{ warnings?: { message: string }[] }>(method, path, { body });
    sayResource(options.json ? answer : { ...answer, warnings: undefined }, options);
    for (const { message } of answer.warnings ?? []) note(`Warning: ${message}`);
  };

  endpoints
    .command('list', { isDefault: true })
    .description('list them')
    .action(async () =>
      list<Endpoint>(await connect(options, 'tenant'), options, {
        path: '/v1/endpoints',
        columns: {
          ID: ({ id }) => id,
          ENVIRONMENT: ({ environment }) => environment,
          STATUS: ({ status, disabled_reason }) =>
            disabled_reason ? `${status} (${disabled_reason})` : status,
          PROFILE: ({ profile }) => profile,
          EVENTS: ({ events }) => events.join(',') || '*',
          URL: ({ url }) => url,
        },
      }),
    );
  subcommand('show <id>', 'show one').action((id: string) => show('GET', route`/v1/endpoints/${id}`));

  withSettings(subcommand('create <url>', 'create one, and print its secret')).action(
    (url: string, settings: object) => show('POST', '/v1/endpoints', { url, ...fieldsOf(settings) }),
  );
  withSettings(subcommand('update <id> [url]', 'change its URL or its settings')).action(
    (id: string, url: string | undefined, settings: object) => {
      if (!url && Object.keys(settings).length === 0)
        throw new UsageError('Give a new URL, or a setting to change.');
      return show('PATCH', route`/v1/endpoints/${id}`, { url, ...fieldsOf(settings) });
    },
  );
  subcommand('enable <id>', 'enable it; `aviso recover` then sends what it missed').action((id: string) =>
    show('PATCH', route`/v1/endpoints/${id}`, { status: 'enabled' }),
  );
  subcommand('disable <id>', 'disable it, which fails its pending deliveries').action((id: string) =>
    show('PATCH', route`/v1/endpoints/${id}`, { status: 'disabled' }),
  );
  subcommand('delete <id>', 'delete it').action(async (id: string) => {
    const api = await connect(options, 'tenant');
    await api.bytes('DELETE', route`/v1/endpoints/${id}`);
    sayResource({ id, deleted: true }, options);
  });

  subcommand('secret <id>', 'reveal its secret, where the profile allows').action((id: string) =>
    show('GET', route`/v1/endpoints/${id}/secret`),
  );
  subcommand('roll-secret <id>', 'replace its secret')
    .option('--overlap <duration>', 'also sign with the old one for this long (standard only)', parseSeconds)
    .action((id: string, { overlap }: { overlap?: number }) =>
      show('POST', route`/v1/endpoints/${id}/roll-secret`, { overlap_seconds: overlap }),
    );
  subcommand('test <id>', 'send a test event, and show how its first attempt went').action((id: string) =>
    testEndpoint(id, options),
  );
}
