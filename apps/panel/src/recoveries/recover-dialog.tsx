import { type ReactNode, useState } from 'react';
import { type Endpoint, type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { useWrite } from '../api/writes';
import { fromLocalInput } from '../language/format';
import { say } from '../language/language';
import { type MissedRead, totalOf, useMissed } from '../missed/use-missed';
import { describeMissed } from '../missed/wording';
import { CloseButton, Dialog } from '../parts/dialog';
import { nameOf } from '../parts/endpoint-name';
import { Field, onSubmit } from '../parts/form';
import { Failure, Loading, Notice, Unknown } from '../parts/states';
import { LeftBehind } from './left-behind';
import { describeOutcomes, Progress } from './progress';
import { useRunningRecoveries } from './running-recoveries';
import { SinceField } from './since-field';
import type { Recovery } from './verdict';

interface Props {
  readonly endpoints: readonly Endpoint[];
  readonly chosenId?: string | null;
  readonly onClose: () => void;
}

export function RecoverDialog({ endpoints, chosenId, onClose }: Props): ReactNode {
  const [followed, follow] = useState<Recovery>();
  const only = endpoints.length === 1 ? endpoints[0] : undefined;
  const given = only ?? endpoints.find(({ id }) => id === chosenId);
  const missed = useMissed(only?.id);
  const stats = useRead<Schemas['StatsView']>(!given && withParams('/v1/stats', { interval: 'day' }));
  // The form takes its endpoint once, so that the choice never changes under the reader's hand.
  const isReady = given !== undefined || (missed.query.isFetched && stats.isFetched);
  const followedAt = endpoints.find(({ id }) => id === followed?.endpoint_id);

  return (
    <Dialog title={say('Recover missed events', 'Recuperar eventos perdidos')} onClose={onClose}>
      {followed && (
        <Progress id={followed.id} name={followedAt ? nameOf(followedAt) : followed.endpoint_id} />
      )}
      {!followed && !isReady && <Loading />}
      {!followed && isReady && (
        <RecoverForm
          endpoints={endpoints}
          first={given ?? neediest(endpoints, missed, stats.data)}
          missed={missed}
          onFollow={follow}
        />
      )}
    </Dialog>
  );
}

/** Of the endpoints that have missed events or are failing, the one that has missed most. An enabled one goes first. */
function neediest(
  endpoints: readonly Endpoint[],
  missed: MissedRead,
  stats: Schemas['StatsView'] | undefined,
): Endpoint | undefined {
  const lack = ({ id }: Endpoint): number => totalOf(missed.of(id) ?? { failed: 0, unsent: 0 });
  const isFailing = ({ id }: Endpoint): boolean =>
    !!stats?.data.find(({ endpoint_id }) => endpoint_id === id)?.failing_since;
  const needy = endpoints
    .filter((endpoint) => lack(endpoint) > 0 || isFailing(endpoint))
    .toSorted((one, other) => lack(other) - lack(one));
  return needy.find(({ status }) => status === 'enabled') ?? needy[0];
}

interface FormProps {
  readonly endpoints: readonly Endpoint[];
  readonly first: Endpoint | undefined;
  readonly missed: MissedRead;
  readonly onFollow: (recovery: Recovery) => void;
}

function RecoverForm({ endpoints, first, missed: { query, of }, onFollow }: FormProps): ReactNode {
  const [endpointId, setEndpointId] = useState(first?.id ?? '');
  const [typed, setTyped] = useState<string>();
  const since = fromLocalInput(typed ?? null);
  const missed = of(endpointId);
  const running = useRunningRecoveries(endpointId).find(({ endpoint_id }) => endpoint_id === endpointId);
  const start = useWrite(
    (send) =>
      send<Recovery>('POST', '/v1/recoveries', { endpoint_id: endpointId, since, include_pending: true }),
    { onSuccess: onFollow },
  );

  return (
    <form className="stack" onSubmit={onSubmit(() => start.mutate())}>
      <p>
        {say(
          'Sends every event that the endpoint has not accepted: those that failed, those waiting for a retry, and those from while it was disabled.',
          'Envía todos los eventos que el endpoint no ha aceptado: los fallidos, los que esperan un reintento y los de cuando estaba desactivado.',
        )}
      </p>
      <Field
        label="Endpoint"
        hint={endpointId && (missed ? describeMissed(missed) : <Unknown query={query} />)}
      >
        {(props) => (
          <select
            {...props}
            required
            value={endpointId}
            onChange={({ target }) => setEndpointId(target.value)}
          >
            {!endpointId && <option value="">{say('Choose an endpoint', 'Elige un endpoint')}</option>}
            {endpoints.map((endpoint) => (
              <option key={endpoint.id} value={endpoint.id}>
                {nameOf(endpoint)}
              </option>
            ))}
          </select>
        )}
      </Field>
      {running && (
        <Notice tone="plain">
          <strong>
            {say('A recovery is already under way here.', 'Ya hay una recuperación en curso aquí.')}
          </strong>
          <p>{describeOutcomes(running)}</p>
          <button type="button" onClick={() => onFollow(running)}>
            {say('See its progress', 'Ver su progreso')}
          </button>
        </Notice>
      )}
      <SinceField missed={missed} value={typed} onChange={setTyped} />
      {endpointId && since && <LeftBehind endpointId={endpointId} missed={missed} since={since} />}
      <Failure error={start.error} />
      <div className="row end">
        <CloseButton />
        <button className="primary" disabled={start.isPending}>
          {say('Recover', 'Recuperar')}
        </button>
      </div>
    </form>
  );
}
