import { addressOf, type Realm } from '../address/address';
import { place } from '../address/place';
import { browserStorage, type PanelStorage, tabStorage } from '../storage';
import { createStore } from '../store';

export type { Realm };

/** In `tabStorage` this is the tab's credential, and in `browserStorage` the latest link. */
const NAME = 'aviso.credential';
/** This changes at each sign-out, which ends even a tab that was asleep or closed at the time. */
const ERA = 'aviso.era';
/** In `browserStorage` this is the session of a member of staff, which holds in every realm. */
const STAFF = `${NAME}:staff`;

interface Credential {
  readonly token?: string;
  readonly isLink?: boolean;
  /** The address of a link's realm, once it is known. */
  readonly home?: string;
  readonly era?: string;
  /** Why there is no token, if the API refused the last one. */
  readonly refusal?: 'invalid' | 'forbidden' | 'ended';
}

function currentEra(): string | undefined {
  return browserStorage.getItem(ERA) ?? undefined;
}

function kept(storage: PanelStorage, name: string): Credential | undefined {
  const found = JSON.parse(storage.getItem(name) ?? '{}') as Credential;
  return found.token && found.era === currentEra() ? found : undefined;
}

function linkName(realm: Realm | undefined): string {
  return realm ? `${NAME}:${addressOf(realm)}` : NAME;
}

function forgetLinks(isMeant: (name: string) => boolean): void {
  for (const name of browserStorage.names())
    if (name.startsWith(NAME) && isMeant(name)) browserStorage.removeItem(name);
}

function restore(): Credential {
  const own = kept(tabStorage, NAME);
  const shared = kept(browserStorage, STAFF) ?? kept(browserStorage, linkName(place.get()));
  const wasMadeForAnother = own?.isLink && place.get() && own.home !== addressOf(place.get());
  return (wasMadeForAnother ? (shared ?? own) : (own ?? shared)) ?? {};
}

/** An API key is kept only for its tab. A link's token expires by itself, so it is also kept for new tabs of its realm. */
export const credential = createStore<Credential>({}, (next) =>
  tabStorage.setItem(NAME, JSON.stringify(next)),
);

export function signIn(token: string, isLink = false): void {
  credential.set({ token, isLink, era: currentEra() });
}

/** A session expires by itself and can be revoked, so it is also kept for new tabs. */
export function signInAsStaff(token: string): void {
  signIn(token);
  browserStorage.setItem(STAFF, JSON.stringify(credential.get()));
}

function isSession(token: string | undefined): boolean {
  return token?.startsWith('ss_') ?? false;
}

/** Asks the API to end a session. If the request is lost, the session lasts until it expires, with no browser holding it. */
function endSession(token: string | undefined): void {
  if (!isSession(token)) return;
  const request = { method: 'POST', headers: { Authorization: `Bearer ${token}` }, keepalive: true };
  void fetch('/panel/sign-out', request).catch(() => undefined);
}

/** Offers this tab's link to new tabs, once the API has said whose it is. */
export function shareLink(realm: Realm): void {
  const own = credential.get();
  if (!own.isLink || own.era !== currentEra()) return;
  const link = JSON.stringify({ ...own, home: addressOf(realm) });
  tabStorage.setItem(NAME, link);
  for (const name of [linkName(realm), NAME]) browserStorage.setItem(name, link);
}

export function refuse(token: string | undefined, refusal: Credential['refusal']): void {
  forgetLinks((name) => kept(browserStorage, name)?.token === token);
  if (credential.get().token === token) credential.set({ refusal: isSession(token) ? 'ended' : refusal });
}

export function signOutEverywhere(): void {
  new Set([credential.get().token, kept(browserStorage, STAFF)?.token]).forEach(endSession);
  browserStorage.setItem(ERA, String(crypto.getRandomValues(new Uint32Array(2))));
  forgetLinks(() => true);
  credential.set({});
}

/** Signs in with the token in a link's fragment, and takes it out of the address and the history. */
function takeLinkToken(): void {
  const token = /^#token=(\w+)/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  signIn(token, true);
}

function followSignOut(): void {
  const { token, era } = credential.get();
  if (!token || era === currentEra()) return;
  endSession(token);
  credential.set({});
}

export function startSession(): void {
  credential.set(restore());
  takeLinkToken();
  addEventListener('hashchange', takeLinkToken);
  // A page that Back brings out of the browser's cache has heard no storage events.
  for (const event of ['storage', 'pageshow']) addEventListener(event, followSignOut);
}
