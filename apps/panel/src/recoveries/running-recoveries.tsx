import { type ReactNode, useState } from 'react';
import { type Schemas, withParams } from '../api/client';
import { useEndpoints, useRead } from '../api/queries';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import { useRecount } from '../missed/use-missed';
import { Dialog } from '../parts/dialog';
import { nameOf } from '../parts/endpoint-name';
import { Notice } from '../parts/states';
import { describeOutcomes, Progress } from './progress';
import { isInProgress, type Recovery } from './verdict';

const MOST_SHOWN = 5;

/** The newest recoveries that still have work, of one endpoint or of all. */
export function useRunningRecoveries(endpointId: string | undefined): Recovery[] {
  const { data: page } = useRead<Schemas['RecoveryPage']>(
    withParams('/v1/recoveries', { endpoint_id: endpointId, in_progress: 'true', limit: MOST_SHOWN }),
    ({ data }) => (data.length > 0 ? 3_000 : 10_000),
  );
  return page?.data.filter(isInProgress) ?? [];
}

/** Shows the recoveries that still have work, whoever started them, and opens their progress. */
export function RunningRecoveries({ endpointId }: { endpointId?: string }): ReactNode {
  const recoveries = useRunningRecoveries(endpointId);
  const endpoints = useEndpoints().data;
  const [followed, follow] = useState<Recovery>();
  useRecount(recoveries.map(({ id, queued, failed }) => `${id} ${queued} ${failed}`).join());

  function nameFor({ endpoint_id }: Recovery): string {
    const endpoint = endpoints?.find(({ id }) => id === endpoint_id);
    return endpoint ? nameOf(endpoint) : endpoint_id;
  }

  return (
    <>
      {recoveries.map((recovery) => (
        <Notice key={recovery.id} tone={recovery.failed > 0 ? 'warn' : 'plain'}>
          <strong>
            {say(
              `A recovery is under way at ${nameFor(recovery)}`,
              `Hay una recuperación en curso en ${nameFor(recovery)}`,
            )}
          </strong>
          <p>{describeOutcomes(recovery)}</p>
          <p>
            {say(`Started on ${dateTime(recovery.created_at)}`, `Empezó el ${dateTime(recovery.created_at)}`)}
          </p>
          <button onClick={() => follow(recovery)}>{say('See its progress', 'Ver su progreso')}</button>
        </Notice>
      ))}
      {followed && (
        <Dialog title={say('Recovery', 'Recuperación')} onClose={() => follow(undefined)}>
          <Progress id={followed.id} name={nameFor(followed)} />
        </Dialog>
      )}
    </>
  );
}
