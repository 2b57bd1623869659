import { createStore } from '../store';
import { addressOf, isSameRealm, parseAddress, type Realm } from './address';

/**
 * The realm that the address names. Going to another one loads the panel afresh, so nothing that was read, typed or
 * sent for one tenant can outlive its address.
 */
export const place = createStore<Realm | undefined>(parseAddress(location.pathname).realm, () => {});

/** The page that the admin asked for by an address that names no tenant. */
export const wantedPage = createStore<string | undefined>(undefined, () => {});

/** The page in the address, with its query. */
export function currentPage(): string {
  return parseAddress(location.pathname).page + location.search;
}

/** Rewrites the address without loading anything. This is only for moments when no page is shown. */
export function settleAt(realm: Realm | undefined, page: string): void {
  history.replaceState(history.state, '', addressOf(realm, page));
  place.set(realm);
}

/** Call this before the router starts, so that the router never hears of another realm's address. */
export function guardPlace(): void {
  settleAt(place.get(), currentPage() + location.hash);
  addEventListener('popstate', (event) => {
    if (isSameRealm(parseAddress(location.pathname).realm, place.get())) return;
    event.stopImmediatePropagation();
    document.body.hidden = true;
    location.reload();
  });
}
