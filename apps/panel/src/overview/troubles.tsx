import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Endpoint } from '../api/client';
import { useEndpoints } from '../api/queries';
import { useHealth, useStats } from '../endpoints/use-health';
import { say } from '../language/language';
import { useMissed } from '../missed/use-missed';
import { MissedNotice } from '../recoveries/missed-notice';
import { nameOf } from '../parts/endpoint-name';
import { Notice, type Tone } from '../parts/states';

/** The endpoints that need attention. Saying nothing would mean that none does, so an unfinished or failed read is said too. */
export function Troubles(): ReactNode {
  const { data: endpoints = [], error, isLoading } = useEndpoints();
  const stats = useStats('day');
  const missed = useMissed().query;
  const reportOf = useHealth();
  const cutOff = endpoints.filter((endpoint) =>
    endpoint.disabled_reason
      ? endpoint.disabled_reason !== 'manual'
      : reportOf(endpoint).health === 'failing',
  );
  const faltering = endpoints.filter((endpoint) => reportOf(endpoint).health === 'faltering');
  return (
    <>
      {(isLoading || stats.isLoading || missed.isLoading) && (
        <Notice tone="plain">{say('Checking the endpoints…', 'Comprobando los endpoints…')}</Notice>
      )}
      {(error ?? stats.error) && (
        <Notice tone="warn">
          {say('Whether any endpoint is failing is unknown.', 'No se sabe si algún endpoint está fallando.')}
        </Notice>
      )}
      <Named tone="bad" endpoints={cutOff}>
        {say('Events are not getting through to:', 'Los eventos no están llegando a:')}
      </Named>
      <Named tone="warn" endpoints={faltering}>
        {say('The latest attempt failed at:', 'El intento más reciente falló en:')}
      </Named>
      <MissedNotice />
    </>
  );
}

function Named({
  tone,
  endpoints,
  children,
}: {
  tone: Tone;
  endpoints: Endpoint[];
  children: string;
}): ReactNode {
  if (endpoints.length === 0) return null;
  return (
    <Notice tone={tone}>
      <strong>{children}</strong>
      {endpoints.map((endpoint) => (
        <Link key={endpoint.id} to={`/endpoints/${endpoint.id}`}>
          {nameOf(endpoint)}
        </Link>
      ))}
    </Notice>
  );
}
