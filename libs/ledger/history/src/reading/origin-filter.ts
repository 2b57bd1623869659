import { copyIdOf } from '@aviso/ledger-core';

export interface OriginFilter {
  /** Only the copies from this taxpayer, or with null only the feed's own events. By default, both. */
  readonly originTenantId?: string | null;
}

/** The ids that a feed may have an event under. Once the origin is named, a copy is also found by its original's id. */
export function eventIdsOf(eventId: string, { originTenantId }: OriginFilter): string[] {
  return originTenantId ? [eventId, copyIdOf(originTenantId, eventId)] : [eventId];
}
