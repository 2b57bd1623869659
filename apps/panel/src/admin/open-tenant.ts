import { addressOf, type Realm } from '../session/address';
import { wantedPage } from '../session/wanted-page';

/** Goes to a page of a tenant. */
export function useOpenTenant(): (realm: Realm, to?: string) => void {
  return (realm, to = wantedPage()) => location.assign(addressOf(realm, to));
}
