import type { Schemas } from '@aviso/client';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseCount, parseFilled, parseList, readId } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';
import { UsageError } from '../process/failure';
import { sayResource } from '../process/terminal';

type Field = keyof Schemas['PatchTenant'];
type Flag = [value: string, help: string, parse: (text: string, earlier: never) => unknown];

/** Each field's flag has the field's name, with hyphens. */
const FLAGS: Record<Field, Flag> = {
  name: ['text', 'what people call it', parseFilled],
  contacts: [
    'addresses',
    'whom to mail, separated by commas; they replace the present ones',
    (text, earlier: string[] = []) => [...earlier, parseFilled(text)],
  ],
  locale: ['locale', 'the language of its mail: en or es, alone or as in es-SV', parseFilled],
  time_zone: ['zone', 'of the times in its mail, such as America/El_Salvador', parseFilled],
  default_profile: ['name', 'for new endpoints that name none', parseFilled],
  retention_days: ['days', 'how long its history is kept', parseCount],
  archive_years: ['years', 'how long the archive keeps what the purge removes', parseCount],
  legal_hold: ['true|false', 'stops its purge and its deletion', parseBoolean],
  partner_id: ['id', 'the tenant whose endpoints also get its events', parseFilled],
};

const flagOf = (field: string): string => field.replaceAll('_', '-');

export function addTenantsCommand(program: Command): void {
  const tenants = clientCommand(program, 'tenants').description(
    "list tenants, and read or change one's settings (admin)",
  );
  for (const option of tenants.options) option.hideHelp(['tenant', 'environment'].includes(option.name()));
  const options = tenants.opts<ClientOptions>();
  tenants.hook('preAction', () => {
    if (options.tenant ?? options.environment)
      throw new UsageError(
        'Settings hold in both environments. Name the tenant as in `aviso tenants get acme`.',
      );
  });

  tenants
    .command('list', { isDefault: true })
    .description('list the tenants')
    .option('--search <text>', 'part of the id, or words of the name', parseFilled)
    .action(async ({ search }: { search?: string }) => {
      const client = await connect(options, 'admin');
      return printList((limit) => client.pages('GET /v1/tenants', { query: { search, limit } }), options, {
        columns: {
          ID: (tenant) => tenant.id,
          NAME: (tenant) => tenant.name,
          PARTNER: (tenant) => tenant.partner_id,
          CONTACTS: (tenant) => tenant.contacts.join(',') || null,
        },
      });
    });

  tenants
    .command('get <id>')
    .description("show a tenant's settings")
    .action(async (id: string) => {
      const path = { id: readId(id) };
      const client = await connect(options, 'admin');
      sayResource(await client.request('GET /v1/tenants/{id}', { path }), options);
    });

  const set = tenants.command('set <id>').description('change the settings that are given, and no others');
  const flags = Object.entries(FLAGS).map(([field, [value, help, parse]]) => {
    const option = new Option(`--${flagOf(field)} <${value}>`, help).argParser(parse as () => unknown);
    set.addOption(option);
    return [field, option.attributeName()] as const;
  });
  set
    .option('--reset <settings>', 'put these back to their defaults, as in contacts,partner-id', parseList)
    .action(async (id: string, given: Record<string, unknown> & { reset?: string[] }) => {
      const values = flags.flatMap(([field, name]) => (name in given ? [[field, given[name]] as const] : []));
      const request = { path: { id: readId(id) }, body: withResets(Object.fromEntries(values), given.reset) };
      const client = await connect(options, 'admin');
      sayResource(await client.request('PATCH /v1/tenants/{id}', request), options);
    });
}

function withResets(values: Record<string, unknown>, names: readonly string[] = []): Schemas['PatchTenant'] {
  const body = { ...values };
  for (const name of names) {
    const field = name.replaceAll('-', '_');
    if (!Object.hasOwn(FLAGS, field))
      throw new UsageError(`--reset takes ${Object.keys(FLAGS).map(flagOf).join(', ')}.`);
    if (field in values) throw new UsageError(`--${flagOf(field)} is both given and reset.`);
    body[field] = field === 'legal_hold' ? false : null;
  }
  if (Object.keys(body).length === 0) throw new UsageError('Give a setting to change. --help lists them.');
  return body;
}

function parseBoolean(text: string): boolean {
  if (/^(true|false)$/i.test(text.trim())) return text.trim().toLowerCase() === 'true';
  throw new InvalidArgumentError('It must be true or false.');
}
