import { isKeyOfSubject, toDeliveryUuid } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';

export const ID_KINDS = ['subject', 'event', 'delivery'] as const;

export interface KnownId {
  readonly kind: (typeof ID_KINDS)[number];
  readonly id: string;
}

const FIND_KNOWN = unprepared<KnownId>(
  `SELECT kind, text AS id FROM unnest($2::text[], $3::uuid[]) WITH ORDINALITY AS given (text, uuid, rank), LATERAL (
     (SELECT 'subject', 1 FROM ledger.subjects WHERE feed_id = $1 AND ${isKeyOfSubject('subject', 'given.text')} LIMIT 1)
     UNION ALL
     (SELECT 'event', 2 FROM ledger.events WHERE feed_id = $1 AND id = given.text LIMIT 1)
     UNION ALL
     (SELECT 'delivery', 3 FROM ledger.deliveries WHERE feed_id = $1 AND id = given.uuid LIMIT 1)
   ) found (kind, place)
   ORDER BY rank, place`,
);

/** What each text is the exact id of in a feed, in the order of `texts`. */
export function findKnownIds(session: Session, feedId: number, texts: readonly string[]): Promise<KnownId[]> {
  return session.run(FIND_KNOWN, [feedId, texts, texts.map((text) => toDeliveryUuid(text) ?? null)]);
}
