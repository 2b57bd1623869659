import { isIPv4 } from 'node:net';
import { type Environment, ENVIRONMENTS, tenantIdRule } from '@aviso/contracts';
import { readLocalSettings } from '@aviso/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { KeptKeys } from '../dev/kept-keys';
import { UsageError } from '../failure';
import { Api } from './api';
import { readHttpUrl, variable } from './arguments';

export interface ClientOptions {
  readonly url?: string;
  readonly key?: string;
  readonly tenant?: string;
  readonly environment?: Environment;
  readonly json?: boolean;
}

type Caller =
  | { readonly kind: 'admin' }
  | { readonly kind: 'tenant'; readonly tenant_id: string; readonly environment: Environment };

/** The kind of key that a command needs. The admin key serves for all. */
export type Role = 'admin' | 'publisher' | 'tenant';

export const DEMO_TENANT = 'demo';

export function clientCommand(
  program: Command,
  name: string,
  tenantHelp = 'whom the admin key acts for',
): Command {
  return program
    .command(name)
    .option('--url <url>', "Aviso's address (default: AVISO_URL, or that of `npm start`)")
    .option('--key <key>', 'an API key (default: AVISO_KEY, or those of `npm start`)')
    .option('--tenant <id>', tenantHelp, parseTenant)
    .addOption(new Option('--environment <name>', "that tenant's environment").choices(ENVIRONMENTS))
    .option('--json', 'print JSON');
}

function parseTenant(text: string): string {
  const fault = tenantIdRule(text.trim());
  if (fault) throw new InvalidArgumentError(`It ${fault}.`);
  return text.trim();
}

export function givenKey(options: ClientOptions): string | undefined {
  // An unset shell variable must not turn into the kept admin key.
  if (options.key?.trim() === '') throw new UsageError('--key is empty.');
  return (options.key ?? variable('AVISO_KEY'))?.trim().replace(/^Bearer +/i, '');
}

export async function connect(options: ClientOptions, role: Role): Promise<Api> {
  const url = readHttpUrl(
    options.url ?? variable('AVISO_URL') ?? `127.0.0.1:${variable('AVISO_HTTP_PORT') ?? 8080}`,
    '--url',
  );
  const given = givenKey(options);
  const actsFor = role === 'tenant' && (options.tenant ?? options.environment) !== undefined;
  const key = given ?? keptKey(url, actsFor ? 'admin' : role);
  if (!/^[ -~]+$/.test(key))
    throw new UsageError('The key holds a character that no key has. Copy it again.');
  const tenant = options.tenant ?? (given === undefined ? DEMO_TENANT : undefined);
  const headers: Record<string, string> =
    actsFor && tenant ? { 'aviso-tenant': tenant, 'aviso-environment': options.environment ?? 'test' } : {};
  const base = url.origin + url.pathname.replace(/(\/v1)?\/*$/, '');
  if (actsFor && given !== undefined) await checkRealm(new Api(base, key, {}), options);
  return new Api(base, key, headers);
}

/** Aviso ignores the headers from a tenant's credential, so the command would act on another realm than was asked. */
async function checkRealm(api: Api, { tenant, environment }: ClientOptions): Promise<void> {
  const own = await api.json<Caller>('GET', '/v1/me');
  if (own.kind === 'admin') return;
  if ((tenant ?? own.tenant_id) !== own.tenant_id || (environment ?? own.environment) !== own.environment)
    throw new UsageError(
      `This key is of ${own.tenant_id} (${own.environment}). Only the admin key can act for another --tenant or --environment.`,
    );
}

export function isLoopback({ hostname }: URL): boolean {
  return (
    hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'))
  );
}

function keptKey(url: URL, role: Role): string {
  const remedy = 'Give --key, or set AVISO_KEY.';
  if (!isLoopback(url))
    throw new UsageError(
      `The keys of \`npm start\` are sent only to loopback, not to ${url.host}. ${remedy}`,
    );
  const { dataDir } = readLocalSettings(process.env);
  const key = (role === 'admin' ? variable('AVISO_ADMIN_KEY') : undefined) ?? new KeptKeys(dataDir).get(role);
  if (key === undefined)
    throw new UsageError(
      `No key was given, and \`npm start\` has left no ${role} key in ${dataDir}. ${remedy}`,
    );
  return key;
}
