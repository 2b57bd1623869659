import type { Wake } from '@aviso/contracts';
import { MOST_IDS_KEPT } from './wake-record';

/** Joins each endpoint's wakes for new deliveries, given in order of time, as far as their ids fit in one record. */
export function mergeWakes(wakes: readonly Wake[]): Wake[] {
  const full: Wake[] = [];
  const open = new Map<string, Wake>();
  for (const wake of wakes) {
    const earlier = open.get(wake.endpointId);
    const fits = earlier && earlier.deliveryIds.length + wake.deliveryIds.length <= MOST_IDS_KEPT;
    if (earlier && !fits) full.push(earlier);
    open.set(wake.endpointId, fits ? joined(earlier, wake) : wake);
  }
  return [...full, ...open.values()];
}

function joined({ endpointId, tenantId, deliveryIds, bytes, dueAtMs }: Wake, later: Wake): Wake {
  return {
    endpointId,
    tenantId,
    deliveryIds: deliveryIds.concat(later.deliveryIds),
    bytes: bytes && later.bytes && bytes + later.bytes,
    dueAtMs,
  };
}
