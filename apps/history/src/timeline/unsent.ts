import { setImmediate as nextLoop } from 'node:timers/promises';
import type { PastEndpoint } from '@aviso/directory';
import { FilteredData, PatternIndex } from '@aviso/patterns';

export const UNSENT_REASONS = [
  'type_not_matched',
  'filter_not_matched',
  'endpoint_disabled',
  'unknown',
] as const;
export type UnsentReason = (typeof UNSENT_REASONS)[number];

export interface Unsent {
  readonly endpoint_id: string;
  readonly reason: UnsentReason;
}

/**
 * Says why each of these endpoints, as it was when an event was accepted, got no delivery of it. `endpoint_disabled` is
 * kept for those that would otherwise have got one. A change bears the time at which it was written, and counts only from
 * its commit. An event that came between the two can seem to have been wanted, and its reason is then `unknown`.
 *
 * `readData` is called only if a filter needs it, and gives undefined if the event has been purged meanwhile.
 */
export async function explainUnsent(
  endpoints: readonly PastEndpoint[],
  type: string,
  readData: () => Promise<Buffer | undefined>,
): Promise<Unsent[]> {
  const index = new PatternIndex<PastEndpoint>();
  for (const endpoint of endpoints) index.add(endpoint.patterns, endpoint);
  const subscribed = new Set(index.match(type));
  const bytes = [...subscribed].some(({ filter }) => filter) ? await readData() : undefined;
  const data = bytes && new FilteredData(bytes.toString());

  async function reasonOf(endpoint: PastEndpoint): Promise<UnsentReason> {
    if (!subscribed.has(endpoint)) return 'type_not_matched';
    if (endpoint.filter) {
      // A hundred long filters on a whole invoice would otherwise keep other tenants' requests waiting.
      await nextLoop();
      if (!data) return 'unknown';
      if (!data.matches(endpoint.filter)) return 'filter_not_matched';
    }
    return endpoint.isEnabled ? 'unknown' : 'endpoint_disabled';
  }

  const unsent: Unsent[] = [];
  for (const endpoint of endpoints)
    unsent.push({ endpoint_id: endpoint.id, reason: await reasonOf(endpoint) });
  return unsent;
}
