import type { AvisoClient } from '@aviso/client';
import { chooseAccess, type ClientOptions, connect } from '../client/connection';
import { UsageError } from '../process/failure';
import { FeedPages } from './feed-pages';
import { outlastOutage, type Patience } from './outages';
import type { FeedPlace } from './place';
import type { FeedOwner, ListenState, StateFile } from './state-file';

export interface StartOptions extends ClientOptions {
  readonly events?: string[];
  readonly since?: string;
}

export interface Start {
  readonly pages: FeedPages;
  readonly from: FeedPlace;
  readonly keep: (place: FeedPlace) => Promise<void>;
}

/** A state's file, what it held at the start, and the secret that it is to hold. */
export interface Keeping {
  readonly file: StateFile;
  readonly saved: ListenState | undefined;
  readonly secret: string;
}

export async function startWithoutState(options: StartOptions, signal: AbortSignal): Promise<Start> {
  const pages = pagesOf(await connect(options, 'tenant'), options, { signal, isUnattended: false });
  return { pages, from: await pages.placeAt(options.since), keep: () => Promise.resolve() };
}

/** The place is on disk when this resolves, so a listener that dies before its first event misses nothing either. */
export async function startWithState(
  { file, saved, secret }: Keeping,
  options: StartOptions,
  signal: AbortSignal,
): Promise<Start> {
  const url = addressOf(options);
  if (saved && saved.url !== url)
    throw new UsageError(
      `The state ${file.path} is of the Aviso at ${saved.url}, not ${url}. If that installation has moved, change "url" in the file.`,
    );

  const patience: Patience = { signal, isUnattended: true };
  // After a power cut the network may come up later than the listener, so only a first start gives up at once.
  const meet = (): Promise<[AvisoClient, FeedOwner]> => identify(options, signal);
  const [client, owner] = await (saved ? outlastOutage(meet, patience) : meet());
  if (saved && (saved.tenant_id !== owner.tenant_id || saved.environment !== owner.environment))
    throw new UsageError(
      `The state ${file.path} is of ${saved.tenant_id} (${saved.environment}), not ${owner.tenant_id} (${owner.environment}). Give each its own --state.`,
    );

  const pages = pagesOf(client, options, patience);
  const from = saved?.place ?? (await pages.placeAt(options.since));
  const keep = (place: FeedPlace): Promise<void> => file.save({ ...owner, secret, place });
  await keep(from);
  return { pages, from, keep };
}

async function identify(options: ClientOptions, signal: AbortSignal): Promise<[AvisoClient, FeedOwner]> {
  const client = await connect(options, 'tenant');
  const { actFor } = chooseAccess(options, 'tenant');
  const own = await client.request('GET /v1/me', { signal });
  const tenant_id = own?.tenant_id ?? actFor?.tenant;
  const environment = own?.environment ?? actFor?.environment;
  if (tenant_id && environment) return [client, { url: addressOf(options), tenant_id, environment }];
  throw own?.kind === 'admin' || own?.kind === 'staff'
    ? new UsageError('With the admin key or a staff key, give --tenant.')
    : new Error("The answer is not Aviso's. Is --url right?");
}

function addressOf(options: ClientOptions): string {
  const { origin, pathname } = new URL(chooseAccess(options, 'tenant').url);
  return origin + pathname.replace(/\/+$/, '');
}

function pagesOf(client: AvisoClient, { events }: StartOptions, patience: Patience): FeedPages {
  return new FeedPages(client, events?.join(',') || undefined, patience);
}
