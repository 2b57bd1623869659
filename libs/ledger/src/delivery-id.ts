import { DELIVERY_ID } from '@aviso/contracts';
import { v7 as uuidV7 } from 'uuid';

/** Sorts by time of creation, then by the event's position, so that an id serves as a cursor and as a time bound. */
export function newDeliveryUuid(createdAtMs: number, position: number): string {
  return uuidV7({ msecs: createdAtMs, seq: position % 2 ** 32 });
}

/** Sorts before every delivery made at that time or later, and after all earlier ones. */
export function firstUuidAt(timeMs: number): string {
  return Math.max(0, timeMs).toString(16).padStart(12, '0').padEnd(32, '0');
}

export function createdAt(uuid: string): Date {
  return new Date(parseInt(uuid.replace('-', '').slice(0, 12), 16));
}

export function toDeliveryId(uuid: string): string {
  return `dlv_${uuid.replaceAll('-', '')}`;
}

/** PostgreSQL reads a UUID with or without its hyphens. */
export function toDeliveryUuid(id: string): string | undefined {
  return DELIVERY_ID.test(id) ? id.slice('dlv_'.length) : undefined;
}
