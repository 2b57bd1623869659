import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Schemas, withParams } from '../api/client';
import { useRead } from '../api/queries';
import { count } from '../language/format';
import { say } from '../language/language';
import { Page } from '../parts/page';
import { Loaded, Notice, type Tone } from '../parts/states';
import { type Column, Table } from '../parts/table';
import { Badge, When } from '../parts/values';
import { useSession } from '../session/session';
import { SourceProblem } from './source-problem';

type Source = Schemas['SourceView'];

type Label = [Tone, english: string, spanish: string];

const STATUSES: Record<Source['status'], Label> = {
  current: ['good', 'Up to date', 'Al día'],
  waiting: ['plain', 'Records waiting', 'Registros en espera'],
  behind: ['warn', 'Behind', 'Con retraso'],
  unreadable: ['bad', 'Cannot be read', 'No se puede leer'],
  unknown: ['warn', 'Not known', 'Sin datos'],
};
const REJECTING: Label = ['warn', 'Recent rejections', 'Rechazos recientes'];
const UNCOUNTED: Label = ['warn', 'Rejections not known', 'Rechazos sin datos'];
const PARTLY_COUNTED: Label = ['plain', 'Nothing waiting', 'Nada en espera'];

/** The alert AvisoSourceRejecting lasts as long. */
const RECENT_MS = 15 * 60_000;

const notKnown = (): string => say('Not known', 'Sin datos');

export function SourcesPage(): ReactNode {
  const { data, error, refetch } = useRead<Schemas['SourceList']>('/v1/sources');
  const columns: Column<Source>[] = [
    [say('Source', 'Fuente'), ({ name }) => <code>{name}</code>, 'wide'],
    [say('Kind', 'Tipo'), ({ kind }) => (kind === 'topic' ? 'Topic' : say('Table', 'Tabla'))],
    [say('Status', 'Estado'), (source) => <Status source={source} />],
    [
      say('Waiting', 'En espera'),
      ({ waiting }) => (waiting === null ? notKnown() : count(waiting)),
      'number',
    ],
    [say('Oldest', 'El más antiguo'), (source) => <Oldest source={source} />, 'number'],
    [say('Rejected', 'Rechazados'), (source) => <Rejections {...source} />, 'number'],
  ];
  return (
    <Page
      title={say('Sources', 'Fuentes')}
      lead={say(
        'The topics and tables that events are taken from. A rejected record counts for as long as it is kept, even once it has been published again.',
        'Los topics y las tablas de donde se toman los eventos. Un registro rechazado cuenta mientras se conserve, aunque ya se haya publicado de nuevo.',
      )}
    >
      <div className="card stack">
        {error?.status === 404 ? (
          <Notice tone="warn">
            {say(
              'This address does not lead to a fan-out that reports its sources, so their state is not known here. Run',
              'Esta dirección no lleva a un fan-out que informe de sus fuentes, así que aquí no se conoce su estado. Ejecuta',
            )}{' '}
            <code>aviso doctor</code>.
          </Notice>
        ) : (
          // An older answer is not kept in sight, because it could call a source up to date that no longer is.
          <Loaded query={{ data: error ? undefined : data, error, refetch }}>
            {(list) => (
              <>
                {list.data.map((source) => (
                  <SourceProblem key={source.name} source={source} />
                ))}
                <Table
                  rows={list.data}
                  columns={columns}
                  keyOf={({ name }) => name}
                  empty={
                    <p>
                      {say(
                        'No source is set up in the fan-out that answered.',
                        'No hay ninguna fuente configurada en el fan-out que respondió.',
                      )}
                    </p>
                  }
                />
              </>
            )}
          </Loaded>
        )}
      </div>
    </Page>
  );
}

function Status({ source }: { source: Source }): ReactNode {
  const [tone, english, spanish] = labelOf(source);
  return (
    <>
      <Badge tone={tone}>{say(english, spanish)}</Badge>
      {source.inspected_at && (
        <div>
          {say('checked', 'revisada')} <When time={source.inspected_at} />
        </div>
      )}
    </>
  );
}

/** A source that rejects all its records has none waiting. It is up to date only if it is known not to be rejecting. */
function labelOf({ status, rejected, inspected_at }: Source): Label {
  if (status !== 'current') return STATUSES[status];
  if (!rejected) return UNCOUNTED;
  const { last_at, is_exact } = rejected;
  if (inspected_at && last_at && Date.parse(inspected_at) - Date.parse(last_at) < RECENT_MS) return REJECTING;
  return is_exact ? STATUSES.current : PARTLY_COUNTED;
}

function Oldest({ source: { waiting, waiting_since } }: { source: Source }): ReactNode {
  if (waiting_since) return <When time={waiting_since} />;
  return waiting === 0 ? '–' : notKnown();
}

function Rejections({ name, rejected }: Source): ReactNode {
  const mayRead = useSession().may('staff:operate');
  if (!rejected || (rejected.count === 0 && !rejected.is_exact)) return notKnown();
  if (!rejected.last_at) return count(0);
  const total = (rejected.is_exact ? '' : say('At least ', 'Al menos ')) + count(rejected.count);
  return (
    <>
      {mayRead ? <Link to={withParams('/rejected', { search: `sources/${name}/` })}>{total}</Link> : total}
      <div>
        {say('the last ', 'el último ')}
        <When time={rejected.last_at} />
      </div>
    </>
  );
}
