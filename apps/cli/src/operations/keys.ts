import type { Schemas } from '@aviso/client';
import { STAFF_ROLES, type StaffRole } from '@aviso/contracts';
import { type Command, Option } from 'commander';
import { parseExpiry, parseList, readId } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';
import { UsageError } from '../process/failure';
import { note, sayResource } from '../process/terminal';

type Scopes = NonNullable<Schemas['CreateKey']['scopes']>;

interface NewKeyFlags {
  readonly publisher?: boolean;
  readonly role?: StaffRole;
  readonly scopes?: Scopes;
  readonly name?: string;
  readonly expires?: string;
}

const TENANT_SCOPES: Scopes = ['webhooks:read', 'webhooks:write', 'events:read'];

export function addKeysCommand(program: Command): void {
  const keys = clientCommand(program, 'keys', 'whose keys').description(
    'list, create and revoke API keys (admin)',
  );
  const options = keys.opts<ClientOptions>();

  keys
    .command('list', { isDefault: true })
    .description("list every key, or a tenant's")
    .option('--staff', 'only those with a role')
    .action(async ({ staff }: { staff?: boolean }) => {
      if (options.environment)
        throw new UsageError('Keys are listed for both environments: leave out --environment.');
      const client = await connect(options, 'admin');
      const query = { tenant_id: options.tenant, staff: staff ? ('true' as const) : undefined };
      return printList((limit) => client.pages('GET /v1/keys', { query: { ...query, limit } }), options, {
        columns: {
          ID: (key) => key.id,
          TENANT: (key) => key.tenant_id,
          ENVIRONMENT: (key) => key.environment,
          SCOPES: (key) => key.scopes.join(','),
          CREATED: (key) => key.created_at,
          EXPIRES: (key) => key.expires_at,
          ROLE: (key) => key.role,
          NAME: (key) => key.name,
        },
      });
    });

  keys
    .command('create')
    .description("create a tenant's key (--tenant), a publisher's (--publisher) or one for staff (--role)")
    .addOption(
      new Option('--role <role>', 'a key for staff, which holds in every tenant').choices(STAFF_ROLES),
    )
    .option('--name <name>', 'who holds it, as the audit log will show')
    .option(
      '--expires <when>',
      'so long from now (90d), at the end of a local date, or at an RFC 3339 time',
      parseExpiry,
    )
    .option('--publisher', 'a key that only publishes, to both environments unless one is named')
    .option('--scopes <scopes>', `of a tenant's key (default: ${TENANT_SCOPES.join(',')})`, parseList)
    .action(async (flags: NewKeyFlags) => {
      const body = newKeyOf(flags, options);
      const client = await connect(options, 'admin');
      sayResource(await client.request('POST /v1/keys', { body }), options);
      note('Keep the key: it is never shown again.');
    });

  keys
    .command('revoke <id>')
    .description('revoke a key, by its id')
    .action(async (id: string) => {
      const client = await connect(options, 'admin');
      await client.request('DELETE /v1/keys/{id}', { path: { id: readId(id) } });
      sayResource({ id, revoked: true }, options);
    });
}

function newKeyOf(flags: NewKeyFlags, { tenant, environment }: ClientOptions): Schemas['CreateKey'] {
  const { publisher, role, scopes, name, expires: expires_at } = flags;
  if ([tenant, publisher, role].filter(Boolean).length !== 1)
    throw new UsageError('Give either --tenant, --publisher or --role.');
  if (role && !name) throw new UsageError('Give --name too, so that the audit log can say who used the key.');
  if (role) return { name, role, expires_at, scopes, environment };
  return {
    name,
    expires_at,
    tenant_id: tenant,
    environment: environment ?? (publisher ? undefined : 'test'),
    scopes: scopes ?? (publisher ? ['events:publish'] : TENANT_SCOPES),
  };
}
