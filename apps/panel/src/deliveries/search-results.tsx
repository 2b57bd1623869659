import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { Delivery, Params } from '../api/client';
import { known, useList } from '../api/queries';
import { say } from '../language/language';
import { Section } from '../parts/page';
import { PartnerNotice } from './partner-notice';
import { Empty, Loaded } from '../parts/states';
import { More } from '../parts/table';
import { When } from '../parts/values';
import { DeliveriesTable } from './deliveries-table';
import { DocumentLink } from './document-link';
import { isMissed, type TimelineEvent, WhyUnsent } from './event-fate';
import { sayTaxpayer } from '../parts/taxpayer';
import { keyOfMatch, type Match, useChosenMatch } from './use-matches';

interface Props {
  readonly filters: Params;
  /** What to show if there are deliveries, and the filters leave none. */
  readonly empty: ReactNode;
}

const SHOW: Record<Match['kind'], [en: string, es: string]> = {
  subject: ['Show the document', 'Mostrar el documento'],
  event: ['Show the event', 'Mostrar el evento'],
  delivery: ['Show the delivery', 'Mostrar la entrega'],
};

export function SearchResults({ text, ...props }: Props & { text: string }): ReactNode {
  const [params, setParams] = useSearchParams();
  const { query, chosen } = useChosenMatch(text);
  const choose = (match: Match): void =>
    setParams({ ...Object.fromEntries(params), as: keyOfMatch(match) }, { replace: true });
  return (
    <Loaded query={query}>
      {({ data: matches }) => {
        if (!chosen) return <NothingFound />;
        const others = matches.filter((match) => match !== chosen);
        return (
          <>
            {others.length > 0 && (
              <div className="row">
                {say('Something else has this id too.', 'Hay algo más con este id.')}
                {others.map((match) => (
                  <button key={keyOfMatch(match)} title={match.id} onClick={() => choose(match)}>
                    {say(...SHOW[match.kind])}
                  </button>
                ))}
              </div>
            )}
            {chosen.kind === 'delivery' ? (
              <Deliveries {...props} filters={{ ...props.filters, id: chosen.id }} />
            ) : (
              <Events {...props} of={{ [chosen.kind === 'event' ? 'event_id' : 'subject']: chosen.id }} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function NothingFound(): ReactNode {
  return (
    <div className="card">
      <Empty>
        <p>
          {say(
            'No event, document or delivery has this id in this account and environment. Events are kept for a limited time.',
            'Ningún evento, documento o entrega tiene este id en esta cuenta y este entorno. Los eventos se conservan por un tiempo limitado.',
          )}
        </p>
      </Empty>
    </div>
  );
}

export function Deliveries({ filters, empty }: Props): ReactNode {
  return (
    <div className="card stack">
      <DeliveriesTable list={useList<Delivery>('/v1/deliveries', filters)} empty={empty} />
    </div>
  );
}

/** The deliveries of an event or a document, below those of its events that some endpoint was not sent. */
function Events({ of, filters, empty }: Props & { of: Params }): ReactNode {
  const timeline = useList<TimelineEvent>('/v1/timeline', {
    ...of,
    origin_tenant_id: filters.origin_tenant_id,
  });
  const events = known(timeline);
  const hasNoDelivery = !timeline.hasNextPage && events?.every(({ deliveries }) => deliveries?.length === 0);
  const isLacking = ({ deliver, deliveries, unsent }: TimelineEvent): boolean =>
    deliver &&
    (deliveries?.length === 0 ||
      (unsent?.some((each) => isMissed(each) || each.endpoint_id === filters.endpoint_id) ?? true));

  return (
    <>
      {events && <PartnerNotice subject={events[0]?.subject} />}
      <Loaded query={timeline}>
        {(all) => {
          const shown = hasNoDelivery ? all : all.filter(isLacking);
          if (shown.length === 0 && !hasNoDelivery && !timeline.hasNextPage) return null;
          return (
            <Section title={say('Not sent', 'Sin enviar')}>
              {all.length === 0 && (filters.origin_tenant_id ? empty : <p>{sayPurged()}</p>)}
              {timeline.hasNextPage && (
                <p className="muted">
                  {say(
                    `Among its latest ${all.length} events: ${shown.length}.`,
                    `Entre sus últimos ${all.length} eventos: ${shown.length}.`,
                  )}
                </p>
              )}
              <ol className="timeline">
                {shown.map((event) => (
                  <li key={event.id}>
                    <div className="row spread">
                      <h3 className="type">{event.type}</h3>
                      <When time={event.accepted_at} exact />
                    </div>
                    {event.subject &&
                      (!of.subject ||
                        event === shown.find((each) => each.origin_tenant_id === event.origin_tenant_id)) && (
                        <DocumentLink subject={event.subject} origin_tenant_id={event.origin_tenant_id} />
                      )}
                    {event.origin_tenant_id && (
                      <p className="muted">
                        {sayTaxpayer()}: {event.origin_tenant_id}
                      </p>
                    )}
                    <WhyUnsent event={event} />
                  </li>
                ))}
              </ol>
              <More list={timeline} />
            </Section>
          );
        }}
      </Loaded>
      {!timeline.isLoading && !hasNoDelivery && <Deliveries filters={{ ...filters, ...of }} empty={empty} />}
    </>
  );
}

export function sayPurged(): string {
  return say(
    'Its events are older than the history that is kept.',
    'Sus eventos son anteriores al historial que se conserva.',
  );
}
