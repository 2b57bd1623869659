import type { Command } from 'commander';
import { route } from '../client/api';
import { parseList } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { note, sayResource } from '../client/terminal';
import { UsageError } from '../failure';
import { list } from './listing';

interface Key {
  readonly id: string;
  readonly tenant_id: string | null;
  readonly environment: string | null;
  readonly scopes: string[];
  readonly created_at: string;
}

const TENANT_SCOPES = ['webhooks:read', 'webhooks:write', 'events:read'];

export function register(program: Command): void {
  const keys = clientCommand(program, 'keys', 'whose keys').description(
    'list, create and revoke API keys (admin)',
  );
  const options = keys.opts<ClientOptions>();

  keys
    .command('list', { isDefault: true })
    .description("list every key, or a tenant's")
    .action(async () => {
      if (options.environment)
        throw new UsageError('Keys are listed for both environments: leave out --environment.');
      return list<Key>(await connect(options, 'admin'), options, {
        path: '/v1/keys',
        query: { tenant_id: options.tenant },
        columns: {
          ID: (key) => key.id,
          TENANT: (key) => key.tenant_id,
          ENVIRONMENT: (key) => key.environment,
          SCOPES: (key) => key.scopes.join(','),
          CREATED: (key) => key.created_at,
        },
      });
    });

  keys
    .command('create')
    .description("create a tenant's key (--tenant) or a publisher's (--publisher)")
    .option('--publisher', 'a key that only publishes, to both environments unless one is named')
    .option('--scopes <scopes>', `of a tenant's key (default: ${TENANT_SCOPES.join(',')})`, parseList)
    .action(async ({ publisher, scopes }: { publisher?: boolean; scopes?: string[] }) => {
      if (Boolean(publisher) === Boolean(options.tenant))
        throw new UsageError('Give either --tenant or --publisher.');
      const body = {
        tenant_id: options.tenant,
        environment: options.environment ?? (publisher ? undefined : 'test'),
        scopes: scopes ?? (publisher ? ['events:publish'] : TENANT_SCOPES),
      };
      const api = await connect(options, 'admin');
      sayResource(await api.json<Key>('POST', '/v1/keys', { body }), options);
      note('Keep the key: it is never shown again.');
    });

  keys
    .command('revoke <id>')
    .description('revoke a key, by its id')
    .action(async (id: string) => {
      const api = await connect(options, 'admin');
      await api.bytes('DELETE', route`/v1/keys/${id}`);
      sayResource({ id, revoked: true }, options);
    });
}
