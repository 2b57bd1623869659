import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Endpoint } from '../api/client';
import { explainAttempt } from '../deliveries/explanations';
import { dateTime } from '../language/format';
import { say } from '../language/language';
import { MissedNotice } from '../recoveries/missed-notice';
import { Notice } from '../parts/states';
import { useSession } from '../session/session';
import { EnableButton } from './lifecycle';
import type { HealthReport } from './use-health';

interface Props {
  readonly endpoint: Endpoint;
  readonly report: HealthReport;
}

function headlineOf({ endpoint, report: { health, stats } }: Props): string | undefined {
  switch (endpoint.disabled_reason) {
    case 'manual':
      return say(
        'This endpoint is disabled, and gets no events.',
        'Este endpoint está desactivado y no recibe eventos.',
      );
    case 'gone':
      return say(
        'This endpoint was disabled because your server answered 410.',
        'Este endpoint se desactivó porque tu servidor respondió 410.',
      );
    case 'failing':
      return say(
        'This endpoint was disabled after days of failures.',
        'Este endpoint se desactivó tras días de fallos.',
      );
  }
  if (!stats?.failing_since) return undefined;
  const since = dateTime(stats.failing_since);
  if (health === 'failing')
    return say(`Every attempt has failed since ${since}`, `Todos los intentos fallan desde el ${since}`);
  const recent = stats.recent_statuses.length;
  const taken = stats.recent_statuses.filter((status) => status === 'delivered').length;
  return say(
    `It took ${taken} of its last ${recent} events, but the latest attempt failed.`,
    `Aceptó ${taken} de sus últimos ${recent} eventos, pero el intento más reciente falló.`,
  );
}

/** Says that an endpoint is failing or disabled, explains why, and says what it has missed. */
export function Trouble({ endpoint, report }: Props): ReactNode {
  const mayOperate = useSession().may('webhooks:operate');
  const headline = headlineOf({ endpoint, report });
  const failure = report.stats?.last_failure;
  const isFaltering = report.health === 'faltering';

  return (
    <>
      {headline && (
        <Notice tone={isFaltering || endpoint.disabled_reason === 'manual' ? 'warn' : 'bad'}>
          <strong>{headline}</strong>
          {failure && (
            <p>
              {failure.status_code && `HTTP ${failure.status_code}: `}
              {explainAttempt({ ...failure, succeeded: false })}{' '}
              <Link to={`/deliveries/${failure.delivery_id}`}>
                {say('See the attempt', 'Ver el intento')}
              </Link>
            </p>
          )}
          {mayOperate && !isFaltering && (
            <p>
              {say(
                'When it is ready, send a test and then recover the missed events.',
                'Cuando esté listo, envía una prueba y luego recupera los eventos perdidos.',
              )}
            </p>
          )}
          {mayOperate && endpoint.status === 'disabled' && <EnableButton endpointId={endpoint.id} />}
        </Notice>
      )}
      <MissedNotice endpointId={endpoint.id} />
    </>
  );
}
