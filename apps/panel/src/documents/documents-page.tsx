import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { callForText, path, type Schemas, withParams } from '../api/client';
import { useList, useRead } from '../api/queries';
import { EndpointLink, StatusBadge } from '../deliveries/deliveries-table';
import { say } from '../language/language';
import { SearchForm } from '../parts/form';
import { Page, Section } from '../parts/page';
import { Loaded } from '../parts/states';
import { type Column, ListTable, More } from '../parts/table';
import { Code, When } from '../parts/values';
import { useSession } from '../session/session';

type State = Schemas['SubjectView'];

export function DocumentsPage(): ReactNode {
  const [params, setParams] = useSearchParams();
  const subject = params.get('subject');
  if (subject) return <Document subject={subject} />;
  return (
    <Page
      title={say('Documents', 'Documentos')}
      lead={say('The latest event of each document.', 'El último evento de cada documento.')}
    >
      <SearchForm
        label={say("A document's exact id", 'Id exacto de un documento')}
        value=""
        onSearch={(text) => setParams({ subject: text })}
      />
      <div className="card stack">
        <States />
      </div>
    </Page>
  );
}

function States(): ReactNode {
  const columns: Column<State>[] = [
    [
      say('Document', 'Documento'),
      ({ subject }) => <Link to={withParams('/documents', { subject })}>{subject}</Link>,
      'wide',
    ],
    [say('Latest event', 'Último evento'), ({ type }) => <span className="type">{type}</span>],
    [say('Occurred', 'Ocurrió'), ({ occurred_at }) => <When time={occurred_at} />, 'number'],
  ];
  return (
    <ListTable
      list={useList<State>('/v1/subjects')}
      columns={columns}
      keyOf={({ subject }) => subject}
      empty={<p>{say('No documents yet.', 'Aún no hay documentos.')}</p>}
    />
  );
}

function Document({ subject }: { subject: string }): ReactNode {
  const url = path`/v1/documents/${subject}`;
  const state = useQuery({ queryKey: [url], queryFn: () => callForText('GET', url) });
  return (
    <Page title={subject} back={['/documents', say('Documents', 'Documentos')]}>
      <Loaded query={state}>
        {(data) => (
          <div className="columns">
            <Section title={say('Timeline', 'Cronología')}>
              <Timeline subject={subject} />
            </Section>
            <Section title={say('Current state', 'Estado actual')}>
              <Code label={say('Data of its latest event', 'Datos de su último evento')}>{data}</Code>
            </Section>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Timeline({ subject }: { subject: string }): ReactNode {
  const mayRead = useSession().may('webhooks:read');
  const list = useList<Schemas['MilestoneView']>(path`/v1/subjects/${subject}/events`);
  const deliveries =
    useRead<Schemas['DeliveryPage']>(mayRead && withParams('/v1/deliveries', { subject, limit: 250 })).data
      ?.data ?? [];
  return (
    <>
      <Loaded query={list}>
        {(events) => (
          <ol className="timeline">
            {events.length === 0 && (
              <li>
                {say(
                  'Its events are older than the history that is kept.',
                  'Sus eventos son anteriores al historial que se conserva.',
                )}
              </li>
            )}
            {events
              .toSorted((one, other) => other.occurred_at.localeCompare(one.occurred_at))
              .map(({ id, type, occurred_at, deliver }) => (
                <li key={id}>
                  <div className="row spread">
                    <h3 className="type">{type}</h3>
                    <When time={occurred_at} exact />
                  </div>
                  {!deliver && (
                    <p className="muted">{say('Recorded without a webhook.', 'Registrado sin webhook.')}</p>
                  )}
                  {deliveries
                    .filter(({ event_id }) => event_id === id)
                    .map((delivery) => (
                      <div key={delivery.id} className="row">
                        <Link to={`/deliveries/${delivery.id}`}>
                          <StatusBadge delivery={delivery} />
                        </Link>
                        <EndpointLink id={delivery.endpoint_id} />
                      </div>
                    ))}
                </li>
              ))}
          </ol>
        )}
      </Loaded>
      <More list={list} />
    </>
  );
}
