import { type ReactNode, useState } from 'react';
import { useSearchParams } from 'react-router';
import { known, useList } from '../api/queries';
import { say } from '../language/language';
import { ApiText } from '../parts/api-text';
import { SearchForm } from '../parts/form';
import { Page } from '../parts/page';
import { Loaded, Notice } from '../parts/states';
import { type Column, More, Table } from '../parts/table';
import { When } from '../parts/values';
import { environmentName } from '../session/doorway';
import type { Rejected } from './rejected/draft';
import { OutcomeBadge } from './rejected/outcome';
import { RecordDialog } from './rejected/record-dialog';

export function RejectedPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const search = params.get('search') ?? '';
  const list = useList<Rejected>('/v1/rejected-records', { q: search }, false);
  const [openId, open] = useState<string>();
  const columns: Column<Rejected>[] = [
    [
      say('Reason', 'Motivo'),
      ({ id, reason }) => (
        <button className="link" onClick={() => open(id)}>
          <ApiText text={reason || id} />
        </button>
      ),
      'wide',
    ],
    [say('Status', 'Estado'), ({ event }) => <OutcomeBadge event={event} />],
    [say('Tenant', 'Cliente'), (record) => <Tenant record={record} />],
    [say('Type', 'Tipo'), ({ event, type }) => <Label text={event?.type ?? type} />],
    [
      say('Source', 'Fuente'),
      ({ source_name, source }) => (
        <>
          {source_name && <div>{source_name}</div>}
          <code>{source}</code>
        </>
      ),
    ],
    [say('Rejected', 'Rechazado'), ({ rejected_at }) => <When time={rejected_at} />, 'number'],
  ];
  const empty = search
    ? say('No rejected record has that text.', 'Ningún registro rechazado tiene ese texto.')
    : say('There are no rejected records.', 'No hay registros rechazados.');
  const isKnownWhole = known(list) !== undefined && !list.hasNextPage;
  return (
    <Page
      title={say('Rejected records', 'Registros rechazados')}
      lead={say(
        "Kafka records and tables' rows that could not be events.",
        'Registros de Kafka y filas de tablas que no pudieron convertirse en eventos.',
      )}
    >
      <div className="card stack">
        <SearchForm
          label={say('Tenant, type or any text', 'Cliente o texto')}
          value={search}
          onSearch={(text) => setParams(text ? { search: text } : {}, { replace: true })}
        />
        <Loaded query={list}>
          {(rows) =>
            (rows.length > 0 || isKnownWhole) && (
              <Table rows={rows} columns={columns} keyOf={({ id }) => id} empty={<p>{empty}</p>} />
            )
          }
        </Loaded>
        {search && list.hasNextPage && (
          <Notice tone="warn">
            {say(
              'Only the newest records have been searched so far. “Show more” searches older ones.',
              'Hasta ahora solo se buscó en los registros más recientes. «Mostrar más» busca en los anteriores.',
            )}
          </Notice>
        )}
        <More list={list} />
      </div>
      {openId && <RecordDialog id={openId} onClose={() => open(undefined)} />}
    </Page>
  );
}

/** Once the record is an event, that event's tenant counts, since a correction may have named another. */
function Tenant({ record }: { record: Rejected }): ReactNode {
  const { tenant_id, environment } = record.event ?? record;
  return (
    <>
      <Label text={tenant_id} />
      {/* A rejected record may name an environment that does not exist. */}
      <div>
        {environment === 'live' || environment === 'test' ? environmentName({ environment }) : environment}
      </div>
    </>
  );
}

function Label({ text }: { text: string | null }): ReactNode {
  return text ? <code>{text}</code> : <span className="unknown">{say('Unknown', 'Se desconoce')}</span>;
}
