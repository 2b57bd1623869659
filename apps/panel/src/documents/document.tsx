import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link, Navigate } from 'react-router';
import { callForText, withParams } from '../api/client';
import { useList } from '../api/queries';
import { EventDeliveries, type TimelineEvent, WhyUnsent } from '../deliveries/event-fate';
import { sayPurged } from '../deliveries/search-results';
import { type DocumentName, queryOf, sayOwnAccount, sayTaxpayer } from '../parts/taxpayer';
import { useMatches } from '../deliveries/use-matches';
import { EvidenceSection } from '../evidence/evidence-section';
import { say } from '../language/language';
import { PartnerNotice } from '../deliveries/partner-notice';
import { Page, Section } from '../parts/page';
import { Loaded, Notice } from '../parts/states';
import { More } from '../parts/table';
import { Code, When } from '../parts/values';
import { useSession } from '../session/session';
import { DocumentsTable } from './documents-table';
import { readState } from './state';

/** The subject goes in queries and never in a path, where a browser would resolve `.` and `..`. */
export function Document(name: DocumentName): ReactNode {
  const { subject, origin_tenant_id: origin } = name;
  const { may, realm } = useSession();
  const timeline = useList<TimelineEvent>('/v1/timeline', queryOf(name));
  // A second document in the answer shows that the subject is that of several taxpayers.
  const url = withParams('/v1/subjects', { ...queryOf(name), limit: 2 });
  // The state is read anew whenever another event heads the timeline, so it is never the older of the two. It needs no
  // polling of its own, which spares a slow link a whole invoice each time.
  const state = useQuery({
    queryKey: [url, timeline.data?.[0]?.id],
    queryFn: async () => readState(await callForText('GET', url)),
    enabled: !timeline.isLoading,
    gcTime: 0,
  });

  const found = state.data;
  if (!origin && found?.origin_tenant_id && !found.hasNamesakes)
    return <Navigate to={withParams('/documents', queryOf(found))} replace />;
  // Until the state has told whose document is meant, the timeline may be that of several.
  const isInDoubt = !origin && timeline.data?.some(({ origin_tenant_id }) => origin_tenant_id);
  const whose = origin === realm?.tenantId ? sayOwnAccount() : origin;

  return (
    <Page
      title={subject}
      lead={whose && `${sayTaxpayer()}: ${whose}`}
      back={['/documents', say('Documents', 'Documentos')]}
    >
      <PartnerNotice subject={subject} />
      {found === null ? (
        <NoSuchDocument text={subject} origin={origin} />
      ) : found?.hasNamesakes ? (
        <>
          <p>
            {say(
              'Several taxpayers have a document with this id. Choose one.',
              'Varios contribuyentes tienen un documento con este id. Elige uno.',
            )}
          </p>
          <DocumentsTable subject={subject} />
        </>
      ) : isInDoubt ? (
        <Loaded query={state}>{() => null}</Loaded>
      ) : (
        <div className="columns">
          <div className="stack">
            <Section title={say('Timeline', 'Cronología')}>
              <Loaded query={timeline}>
                {(events) =>
                  events.length > 0 ? <Events events={events} /> : state.data && <p>{sayPurged()}</p>
                }
              </Loaded>
              <More list={timeline} />
            </Section>
            {may('webhooks:read') && <EvidenceSection key={url} {...name} />}
          </div>
          <Section title={say('Current state', 'Estado actual')}>
            <Loaded query={state}>
              {(latest) =>
                latest && (
                  <>
                    <div className="row spread">
                      <span className="type">{latest.type}</span>
                      <When time={latest.occurred_at} exact />
                    </div>
                    <Code label={say('Data of its latest event', 'Datos de su último evento')}>
                      {latest.data}
                    </Code>
                  </>
                )
              }
            </Loaded>
          </Section>
        </div>
      )}
    </Page>
  );
}

function Events({ events }: { events: readonly TimelineEvent[] }): ReactNode {
  return (
    <ol className="timeline">
      {events.map((event) => (
        <li key={event.id}>
          <div className="row spread">
            <h3 className="type">{event.type}</h3>
            <When time={event.occurred_at} exact />
          </div>
          <EventDeliveries event={event} />
          <WhyUnsent event={event} />
        </li>
      ))}
    </ol>
  );
}

/** Leads on to what the text does stand for, such as the same UUID in the other case. */
function NoSuchDocument({ text, origin }: { text: string; origin?: string | null }): ReactNode {
  const mayRead = useSession().may('webhooks:read');
  return (
    <Loaded query={useMatches(text)}>
      {({ data: matches }) => {
        const subject = matches.find(({ kind, id }) => kind === 'subject' && id !== text)?.id;
        if (subject)
          return <Navigate to={withParams('/documents', { subject, origin_tenant_id: origin })} replace />;
        return (
          <Notice tone="warn">
            {origin
              ? say(
                  'This taxpayer has no document with this id here.',
                  'Este contribuyente no tiene aquí ningún documento con este id.',
                )
              : say(
                  'No document has this id in this account and environment.',
                  'Ningún documento tiene este id en esta cuenta y este entorno.',
                )}
            {mayRead && matches.length > 0 && (
              <Link to={withParams('/deliveries', { search: text })}>
                {say('Find it among the deliveries', 'Buscarlo entre las entregas')}
              </Link>
            )}
          </Notice>
        );
      }}
    </Loaded>
  );
}
