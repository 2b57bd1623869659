import { isIPv4 } from 'node:net';
import { AvisoClient, type AvisoClientOptions } from '@aviso/client';
import { type Environment, ENVIRONMENTS, tenantIdRule } from '@aviso/contracts';
import { readLocalSettings } from '@aviso/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../process/failure';
import { variable } from '../process/variables';
import { readHttpUrl } from './arguments';
import { KeptKeys } from './kept-keys';
import { retryWhenAsked } from './patience';

export interface ClientOptions {
  readonly url?: string;
  readonly key?: string;
  readonly tenant?: string;
  readonly environment?: Environment;
  readonly json?: boolean;
}

/** Where a command finds Aviso, with which key, and for whom it acts. */
export type ChosenAccess = Pick<AvisoClientOptions, 'url' | 'actFor'> & { readonly key: string };

/** The kind of key that a command needs. The admin key serves for all. */
export type Role = 'admin' | 'publisher' | 'tenant';

export const DEMO_TENANT = 'demo';
export const URL_HELP = "Aviso's address (default: AVISO_URL, or that of `npm start`)";
const TIMEOUT_MS = 60_000;

export function clientCommand(
  program: Command,
  name: string,
  tenantHelp = 'whom the admin key acts for',
): Command {
  return program
    .command(name)
    .option('--url <url>', URL_HELP)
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
  // An unset shell variable gives an empty --key. Falling back to a kept key could then act as the admin by accident.
  if (options.key?.trim() === '') throw new UsageError('--key is empty.');
  return (options.key ?? variable('AVISO_KEY'))?.trim().replace(/^Bearer +/i, '');
}

export async function connect(options: ClientOptions, role: Role): Promise<AvisoClient> {
  const access = chooseAccess(options, role);
  const client = new AvisoClient({ ...access, timeoutMs: TIMEOUT_MS, retry: retryWhenAsked });
  if (asksForRealm(options, role) && givenKey(options) !== undefined) await checkRealm(client, options);
  return client;
}

/** A client for the routes that need no credential. The client must be given a key, and those routes ignore it. */
export function connectAnonymously(options: ClientOptions): AvisoClient {
  return new AvisoClient({
    url: chooseUrl(options).href,
    key: 'none',
    timeoutMs: TIMEOUT_MS,
    retry: retryWhenAsked,
  });
}

/** Chooses from the flags, then the variables, then what `aviso dev` has kept in the data folder. */
export function chooseAccess(options: ClientOptions, role: Role): ChosenAccess {
  const url = chooseUrl(options);
  const given = givenKey(options);
  const actsFor = asksForRealm(options, role);
  const key = given ?? keptKey(url, actsFor ? 'admin' : role);
  if (!/^[ -~]+$/.test(key))
    throw new UsageError('The key holds a character that no key has. Copy it again.');
  const tenant = options.tenant ?? (given === undefined ? DEMO_TENANT : undefined);
  const actFor = actsFor && tenant ? { tenant, environment: options.environment ?? 'test' } : undefined;
  return { url: url.href, key, actFor };
}

function chooseUrl({ url }: ClientOptions): URL {
  return readHttpUrl(
    url ?? variable('AVISO_URL') ?? `127.0.0.1:${variable('AVISO_HTTP_PORT') ?? 8080}`,
    '--url',
  );
}

function asksForRealm({ tenant, environment }: ClientOptions, role: Role): boolean {
  return role === 'tenant' && (tenant ?? environment) !== undefined;
}

/**
 * Refuses a tenant's credential if the flags name another realm than its own. Aviso would ignore the flags, and the
 * command would silently act on the wrong realm.
 */
export async function checkRealm(client: AvisoClient, { tenant, environment }: ClientOptions): Promise<void> {
  const own = await client.request('GET /v1/me');
  if (own.kind !== 'tenant') return;
  if ((tenant ?? own.tenant_id) !== own.tenant_id || (environment ?? own.environment) !== own.environment)
    throw new UsageError(
      `This key is of ${own.tenant_id} (${own.environment}). Only the admin key or a staff key can act for another --tenant or --environment.`,
    );
}

function isLoopback({ hostname }: URL): boolean {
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
