import { notifyManager } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';
import type { ApiError } from '../api/client';
import { isGone, queryClient, refresh } from '../api/queries';
import { dateTime } from '../language/format';
import { say } from '../language/language';

function subscribe(listener: () => void): () => void {
  return queryClient.getQueryCache().subscribe(notifyManager.batchCalls(listener));
}

/** When the oldest thing on the screen whose refresh has failed was read, or Infinity if there is none. */
function oldestReadMs(): number {
  const times = queryClient
    .getQueryCache()
    .findAll({ type: 'active' })
    .filter(({ state: { data, error } }) => data !== undefined && error && !isGone(error as ApiError))
    .map(({ state }) => state.dataUpdatedAt);
  return Math.min(...times);
}

/** Says that the page is out of date, whichever of its reads has failed. */
export function OldData(): ReactNode {
  const readMs = useSyncExternalStore(subscribe, oldestReadMs);
  if (readMs === Infinity) return null;
  const time = dateTime(new Date(readMs).toISOString());
  return (
    <div className="old-data warn" role="status">
      <TriangleAlert />
      <span>
        {say(`Out of date: last read on ${time}`, `Datos desactualizados: última lectura el ${time}`)}
      </span>
      <button className="small" onClick={() => void refresh()}>
        {say('Refresh', 'Actualizar')}
      </button>
    </div>
  );
}
