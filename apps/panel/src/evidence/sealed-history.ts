import type { Attempt } from '../api/client';
import type { ReceiptPage } from './receipt-pages';

/** What the log says of an attempt. */
interface Entry extends Attempt {
  readonly delivery_id: string;
  readonly event_id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly endpoint_id: string;
  readonly origin_tenant_id?: string;
}

export interface SealedAttempt extends Entry {
  readonly index: number;
}

export interface SealedDelivery extends Pick<
  Entry,
  'delivery_id' | 'event_id' | 'type' | 'subject' | 'endpoint_id' | 'origin_tenant_id'
> {
  readonly attempts: SealedAttempt[];
}

/** A document's receipts, as a report shows them. */
export interface SealedHistory {
  readonly deliveries: readonly SealedDelivery[];
  readonly unsealed: number;
  readonly altered: ReceiptPage['altered'];
  /** The latest, which covers every entry. Undefined if there is no receipt. */
  readonly checkpoint: string | undefined;
}

/** An entry that is not the one sealed is left out, so that nothing that it claims can reach the paper. */
export function toSealedHistory(pages: readonly ReceiptPage[]): SealedHistory {
  const receipts = pages.flatMap(({ data }) => data);
  const altered = pages.flatMap((page) => page.altered);
  const untrue = new Set(altered.filter(({ problem }) => problem !== 'body').map(keyOf));

  const deliveries = new Map<string, SealedDelivery>();
  for (const { entry, index } of receipts) {
    const attempt = { ...decodeEntry(entry), index };
    if (untrue.has(keyOf(attempt))) continue;
    const delivery: SealedDelivery = deliveries.get(attempt.delivery_id) ?? { ...attempt, attempts: [] };
    delivery.attempts.push(attempt);
    deliveries.set(attempt.delivery_id, delivery);
  }
  return {
    deliveries: [...deliveries.values()],
    unsealed: pages.reduce((sum, { unsealed }) => sum + unsealed, 0),
    altered,
    checkpoint: receipts.at(-1)?.checkpoint,
  };
}

function decodeEntry(base64: string): Entry {
  const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  return JSON.parse(new TextDecoder().decode(bytes)) as Entry;
}

export function keyOf({ delivery_id, number }: Pick<Entry, 'delivery_id' | 'number'>): string {
  return `${delivery_id}/${number}`;
}
