import { type Actor, demand, may } from '@aviso/access';

/** Ids, types and times are shown both with deliveries and in the feed, so either scope that reads may see them. */
export function demandReader({ caller }: Actor): void {
  if (!may(caller, 'events:read')) demand(caller, 'webhooks:read');
}
