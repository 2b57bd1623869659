import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { known, type Read } from '../api/queries';
import { SuccessRate } from '../endpoints/success-rate';
import { useStats } from '../endpoints/use-health';
import { count, duration } from '../language/format';
import { locale, say } from '../language/language';
import { useMissed } from '../missed/use-missed';
import { Page } from '../parts/page';
import { Empty, Loaded } from '../parts/states';
import { Chart } from './chart';
import { Troubles } from './troubles';

type Stats = Schemas['StatsView'];

export function OverviewPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const interval = params.get('interval') === 'day' ? 'day' : 'hour';
  const query = useStats(interval);
  const ranges = { hour: say('24 hours', '24 horas'), day: say('30 days', '30 días') };

  const chooser = (
    <div className="segments" role="group" aria-label={say('Period', 'Período')}>
      {Object.entries(ranges).map(([value, label]) => (
        <button
          key={value}
          aria-pressed={value === interval}
          onClick={() => setParams({ interval: value }, { replace: true })}
        >
          {label}
        </button>
      ))}
    </div>
  );
  return (
    <Page title={say('Overview', 'Resumen')} actions={chooser}>
      <Troubles />
      <Loaded query={query}>{(stats) => <Figures stats={stats} query={query} />}</Loaded>
    </Page>
  );
}

function Figures({ stats, query }: { stats: Stats; query: Read<Stats> }): ReactNode {
  const { totals, series: points, interval, data, since, until } = stats;
  const missed = useMissed();
  if (data.length === 0) {
    if (query.error) return null;
    return (
      <div className="card">
        <Empty>
          <p>{say('No deliveries in this period.', 'No hubo entregas en este período.')}</p>
          <Link className="button" to="/endpoints">
            {say('See the endpoints', 'Ver los endpoints')}
          </Link>
        </Empty>
      </div>
    );
  }
  const style: Intl.DateTimeFormatOptions =
    interval === 'day' ? { day: 'numeric', month: 'short' } : { timeStyle: 'short' };
  const chart = { points, formatTime: (time: string) => new Date(time).toLocaleString(locale(), style) };
  const [delivered, pending, failed] = [
    say('Delivered', 'Entregadas'),
    say('Pending', 'Pendientes'),
    say('Failed', 'Fallidas'),
  ];
  const tiles = [
    [delivered, 'delivered'],
    [pending, 'pending'],
    [failed, 'failed'],
  ] as const;

  return (
    <>
      <div className="tiles">
        {tiles.map(([label, status]) => (
          <Link key={status} className="card" to={withParams('/deliveries', { status, since, until })}>
            <span className="muted">{label}</span>
            <strong>{count(totals[status])}</strong>
          </Link>
        ))}
        <Link className="card" to={withParams('/deliveries', { since, until })}>
          <span className="muted">{say('Success rate', 'Tasa de éxito')}</span>
          <SuccessRate
            as="strong"
            figures={known(query)?.totals}
            missed={missed.all}
            reads={{ error: query.error ?? missed.query.error }}
          />
        </Link>
      </div>
      <Chart
        {...chart}
        title={say('Deliveries', 'Entregas')}
        listOf={(index) =>
          withParams('/deliveries', { since: points[index]?.start, until: points[index + 1]?.start ?? until })
        }
        format={count}
        measures={[
          { label: delivered, tone: 'good', of: (point) => point.delivered },
          { label: pending, tone: 'warn', of: (point) => point.pending },
          { label: failed, tone: 'bad', of: (point) => point.failed },
        ]}
      />
      <div className="columns">
        <Chart
          {...chart}
          title={say('Failures', 'Fallos')}
          format={count}
          measures={[
            {
              label: say('Failed attempts', 'Intentos fallidos'),
              tone: 'bad',
              of: (point) => point.failed_attempts,
            },
          ]}
        />
        <Chart
          {...chart}
          title={say('Latency', 'Latencia')}
          format={duration}
          measures={[
            {
              label: say('Mean time to answer', 'Tiempo medio de respuesta'),
              tone: 'accent',
              of: (point) => point.mean_latency_ms,
            },
          ]}
        />
      </div>
    </>
  );
}
