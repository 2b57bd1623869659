import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { type Endpoint, path } from '../api/client';
import { useEndpoints } from '../api/queries';
import { count } from '../language/format';
import { say } from '../language/language';
import { hasMissedNothing, type Missed, totalOf, useMissed } from '../missed/use-missed';
import { describeKinds, describeMissed } from '../missed/wording';
import { nameOf } from '../parts/endpoint-name';
import { Notice } from '../parts/states';
import { useSession } from '../session/session';
import { RecoverDialog } from './recover-dialog';
import { RunningRecoveries } from './running-recoveries';

const MOST_NAMED = 3;

/** Says what one endpoint has missed, or any of them, and offers to recover it. Recoveries that are under way follow. */
export function MissedNotice({ endpointId }: { endpointId?: string }): ReactNode {
  const { query, all = [] } = useMissed(endpointId);
  const endpoints = useEndpoints().data ?? [];
  const [chosenId, choose] = useState<string>();
  const lacking = all
    .filter((missed) => !hasMissedNothing(missed))
    .toSorted((one, other) => totalOf(other) - totalOf(one));
  const more = lacking.length - MOST_NAMED;

  return (
    <>
      {query.error && (
        <Notice tone="warn">
          {say('Whether any events were missed is unknown.', 'No se sabe si hay eventos perdidos.')}
        </Notice>
      )}
      {lacking.length > 0 && (
        <Notice tone={lacking.some(totalOf) ? 'warn' : 'plain'}>
          <div className="stack">
            {lacking.slice(0, MOST_NAMED).map((missed) => (
              <MissedAt
                key={missed.endpoint_id}
                missed={missed}
                endpoint={endpoints.find(({ id }) => id === missed.endpoint_id)}
                isNamed={endpointId === undefined}
                onRecover={() => choose(missed.endpoint_id)}
              />
            ))}
            {more > 0 && (
              <Link to="/endpoints">
                {say(
                  `Other endpoints to check: ${count(more)}`,
                  `Otros endpoints por revisar: ${count(more)}`,
                )}
              </Link>
            )}
          </div>
        </Notice>
      )}
      <RunningRecoveries endpointId={endpointId} />
      {chosenId && (
        <RecoverDialog
          endpoints={endpoints.filter(({ id }) => id === chosenId)}
          onClose={() => choose(undefined)}
        />
      )}
    </>
  );
}

interface MissedAtProps {
  readonly missed: Missed;
  readonly endpoint: Endpoint | undefined;
  readonly isNamed: boolean;
  readonly onRecover: () => void;
}

function MissedAt({ missed, endpoint, isNamed, onRecover }: MissedAtProps): ReactNode {
  const mayOperate = useSession().may('webhooks:operate');
  const { endpoint_id: id } = missed;
  return (
    <div className="missed">
      <strong>
        {isNamed && (
          <>
            <Link to={path`/endpoints/${id}`}>{endpoint ? nameOf(endpoint) : id}</Link>
            {': '}
          </>
        )}
        {describeMissed(missed)}
      </strong>
      {totalOf(missed) > 0 && (
        <>
          <p>
            {describeKinds(missed)}{' '}
            {!mayOperate
              ? say(
                  'They are sent only by a recovery, which you may not start.',
                  'Solo se envían con una recuperación, y tú no puedes iniciarla.',
                )
              : endpoint?.status === 'disabled'
                ? say(
                    'Enable the endpoint, and then recover them.',
                    'Activa el endpoint y luego recupéralos.',
                  )
                : say('They are sent only if you recover them.', 'Solo se envían si los recuperas.')}
          </p>
          {mayOperate && endpoint?.status === 'enabled' && (
            <button onClick={onRecover}>{say('Recover them…', 'Recuperarlos…')}</button>
          )}
        </>
      )}
    </div>
  );
}
