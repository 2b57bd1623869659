import { ENDPOINT_ID, findMatching, nameMatcher } from '@aviso/contracts';
import {
  FAILING_PLACE,
  type FailingEndpoint,
  listFailingEndpoints,
  placeOfFailing,
} from '@aviso/ledger-history';
import type { Session } from '@aviso/postgres';
import { pageSize, readCursor, toPage } from '@aviso/rest';
import type { FailingEndpointPage, FailingEndpointsQuery } from './failing-shapes';

/** An earlier release's cursor is an endpoint's id. That is no place in this order, so the list starts again and skips nothing. */
const CURSOR = new RegExp(`${FAILING_PLACE.source}|${ENDPOINT_ID.source}`);

export async function pageOfFailing(
  session: Session,
  query: FailingEndpointsQuery,
): Promise<FailingEndpointPage> {
  const { environment, status, cause, tenant_id: tenantId, search } = query;
  const size = pageSize(query);
  const start = readCursor(query, CURSOR)?.match(FAILING_PLACE)?.[0];
  const readAfter = (last: FailingEndpoint | undefined, limit: number): Promise<FailingEndpoint[]> =>
    listFailingEndpoints(
      session,
      { environment, status, cause, tenantId },
      last ? placeOfFailing(last) : start,
      limit,
    );

  const matches = nameMatcher(search ?? '');
  const rows = search
    ? await findMatching(readAfter, (row) => matches(namesOf(row)), size + 1)
    : await readAfter(undefined, size + 1);
  return toPage(rows, size, placeOfFailing);
}

function namesOf({ tenant_id, tenant_name, endpoint_id, endpoint_name, url }: FailingEndpoint): string {
  return [tenant_id, tenant_name, endpoint_id, endpoint_name, url].join(' ');
}
