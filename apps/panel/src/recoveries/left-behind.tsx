import type { ReactNode } from 'react';
import { type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import type { Missed } from '../missed/use-missed';
import { Notice } from '../parts/states';

interface Props {
  readonly endpointId: string;
  readonly missed: Missed | undefined;
  readonly since: string;
}

/** Warns that a recovery from `since` would leave out older events: missed ones, or ones that wait for a retry. */
export function LeftBehind({ endpointId, missed, since }: Props): ReactNode {
  const { data: page } = useRead<Schemas['DeliveryPage']>(
    withParams('/v1/deliveries', { endpoint_id: endpointId, status: 'pending', until: since }),
    () => false,
  );
  // No recovery sends a test event.
  const pending = page?.data.find(({ type }) => type !== 'webhook.test');
  const older =
    missed?.since && Date.parse(missed.since) < Date.parse(since) ? missed.since : pending?.created_at;
  if (!older) return null;
  const time = dateTime(older);
  return (
    <Notice tone="warn">
      {say(
        `Some older events did not arrive either (one is from ${time}). Start earlier to include them.`,
        `Hay eventos anteriores que tampoco llegaron (uno es del ${time}). Elige una fecha anterior para incluirlos.`,
      )}
    </Notice>
  );
}
