import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Endpoint } from '../api/client';
import { useEndpoints } from '../api/queries';
import { duration } from '../language/format';
import { say } from '../language/language';
import { MissedNotice } from '../recoveries/missed-notice';
import { totalOf } from '../missed/use-missed';
import { describeMissed } from '../missed/wording';
import { nameOf } from '../parts/endpoint-name';
import { Page } from '../parts/page';
import { Loaded, Unknown } from '../parts/states';
import { type Column, Table } from '../parts/table';
import { Patterns } from '../parts/values';
import { useSession } from '../session/session';
import { ExpiryBadge } from './certificate-expiry';
import { HealthBadge } from './health';
import { SuccessRate } from './success-rate';
import { useHealth } from './use-health';

const SHOWN_PATTERNS = 2;
const NO_FIGURES = { delivered: 0, pending: 0, failed: 0 };

export function EndpointsPage(): ReactNode {
  const endpoints = useEndpoints();
  const reportOf = useHealth();
  const add = useSession().may('webhooks:write') && (
    <Link className="button primary" to="/new-endpoint">
      <Plus />
      {say('Add an endpoint', 'Añadir un endpoint')}
    </Link>
  );

  const columns: Column<Endpoint>[] = [
    [
      'Endpoint',
      (endpoint) => (
        <>
          <Link to={`/endpoints/${endpoint.id}`}>{nameOf(endpoint)}</Link>
          {endpoint.description && <small>{nameOf({ ...endpoint, description: null })}</small>}
        </>
      ),
      'wide',
    ],
    [
      say('Health', 'Estado'),
      (endpoint) => {
        const report = reportOf(endpoint);
        const { missed } = report;
        return (
          <>
            <span className="badges">
              <HealthBadge endpoint={endpoint} report={report} />
              <ExpiryBadge endpoint={endpoint} />
            </span>
            {missed && totalOf(missed) > 0 && <small>{describeMissed(missed)}</small>}
          </>
        );
      },
    ],
    [
      say('Events', 'Eventos'),
      ({ events }) => (
        <Patterns
          patterns={
            events.length > SHOWN_PATTERNS
              ? [...events.slice(0, SHOWN_PATTERNS), `+${events.length - SHOWN_PATTERNS}`]
              : events
          }
        />
      ),
    ],
    [
      say('Success, 30 days', 'Éxito, 30 días'),
      (endpoint) => {
        const { stats, missed, reads } = reportOf(endpoint);
        return (
          <SuccessRate
            as="span"
            figures={stats === null ? NO_FIGURES : stats}
            missed={missed && [missed]}
            reads={reads}
          />
        );
      },
      'number',
    ],
    [
      say('Latency', 'Latencia'),
      (endpoint) => {
        const { stats, reads } = reportOf(endpoint);
        return stats === undefined ? <Unknown query={reads} /> : duration(stats?.mean_latency_ms ?? null);
      },
      'number',
    ],
  ];
  const empty = (
    <p>
      {say(
        'No endpoints yet. Add the URL of your server, and events will be sent to it.',
        'Aún no hay endpoints. Añade la URL de tu servidor y se le enviarán los eventos.',
      )}
    </p>
  );

  return (
    <Page
      title="Endpoints"
      lead={say('The URLs that receive your events.', 'Las URL que reciben tus eventos.')}
      actions={add}
    >
      <MissedNotice />
      <div className="card stack">
        <Loaded query={endpoints}>
          {(rows) => <Table rows={rows} columns={columns} keyOf={({ id }) => id} empty={empty} />}
        </Loaded>
      </div>
    </Page>
  );
}
