import type { AvisoClient } from '@aviso/client';
import { note } from '../process/terminal';

const UNKNOWN = 'Whether this endpoint has missed events is unknown';

/**
 * Warns of the events that an endpoint will get only by a recovery. It is silent only if there are certainly none. The
 * command has done its own work by now, so a failure to read them does not fail it.
 */
export async function warnOfMissed(client: AvisoClient, endpointId: string): Promise<void> {
  const list = await client
    .request('GET /v1/missed', { query: { endpoint_id: endpointId } })
    .catch((error: Error) => note(`${UNKNOWN}: ${error.message}`));
  for (const { failed, unsent, since, complete } of list?.data ?? []) {
    if (failed + unsent > 0) {
      const total = `${complete ? '' : 'at least '}${failed + unsent}`;
      note(
        `Missed events at this endpoint: ${total}, since ${since}. \`aviso recover ${endpointId}\` sends them.`,
      );
    } else if (!complete) note(`${UNKNOWN}: they are still being counted.`);
  }
}
