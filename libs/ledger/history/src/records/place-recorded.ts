import type { AttemptFacts } from '@aviso/evidence';
import { toDeliveryUuid } from '@aviso/ledger-core';
import type { Session } from '@aviso/postgres';
import type { Log } from '../log/log';
import { type Place, placeAttempts } from '../log/places';

type Sought = Pick<AttemptFacts, 'deliveryId' | 'number' | 'startedAtMs'>;

/** Looks for each item's attempt in the feed's log, and gives the item back with its place. */
export async function placeRecorded<Item extends { readonly attempt: Sought }>(
  session: Session,
  feedId: number,
  items: readonly Item[],
): Promise<{ log: Log | undefined; placed: (Item & { place: Place })[] }> {
  const sought = items.map(({ attempt: { deliveryId, number, startedAtMs } }) => ({
    deliveryUuid: toDeliveryUuid(deliveryId) as string,
    number,
    startedAtMs,
  }));
  const { log, places } = await placeAttempts(session, feedId, sought);
  return { log, placed: items.map((item, at) => ({ ...item, place: places[at] as Place })) };
}
